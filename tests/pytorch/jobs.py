"""PyTorch captures: the sample, generated ones, and small ones written record by record."""

import csv
import json
import shutil
import struct
import subprocess
import sys
from collections import defaultdict

from scenes import EPOCH, Scene, tick

import mscodec as ms

from support import DATA, SHARED

#: With the answers of torch_npu's own analysis.
TORCH_SAMPLE = DATA / "made-torch"
(HOME,) = TORCH_SAMPLE.glob("*_ascend_pt")
OUTPUT = "ASCEND_PROFILER_OUTPUT"
MAIN, QUEUE, BACKWARD = 7, 8, 9


def copy_of_home(folder, name=HOME.name):
    return shutil.copytree(HOME, folder / name)


def generated(folder, *options):
    generator = SHARED / "tools" / "gen_torch_capture.py"
    command = [sys.executable, generator, folder, "--ops", 400, *options]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return folder


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def item(tag, data):
    data = data.encode() if isinstance(data, str) else data
    return struct.pack("<HI", tag, len(data)) + data


def split_items(data):
    found = []
    while data:
        size = 6 + struct.unpack_from("<I", data, 2)[0]
        found.append(data[:size])
        data = data[size:]
    return found


class Job(Scene):
    """A scene in an `*_ascend_pt` folder of the latest layout. Its process is its main thread."""

    def __init__(self, folder, **settings):
        self.home = folder / "job_ascend_pt"
        super().__init__(self.home, **settings)
        self.files, self._tasks, self._calls = defaultdict(bytearray), 0, 0

    def op(self, name, start, end, thread=MAIN, sequence=-1, forward=0, more=b""):
        fixed = struct.pack(
            "<3q4Q2x", tick(start), tick(end), sequence, MAIN, thread, thread, forward
        )
        self.files["op_range"] += item(1, fixed + item(2, name) + more)

    def queue_mark(self, time, kind, number, thread, name="call"):
        fixed = struct.pack("<q4Q", tick(time), kind, number, thread, MAIN)
        self.files["op_mark"] += item(2, fixed + item(1, name))

    def kernel(self, time, start, end, thread=MAIN, stream=1):
        """A launch at `time`, of a kernel that runs from `start` to `end`."""
        self._tasks += 1
        self.thread = thread
        self.launch(time, f"kernel{self._tasks}", self._tasks, stream)
        self.run(start, end, self._tasks, stream)

    def queued(self, asked, time, start, end, thread=MAIN, stream=1):
        """The same, on the queue's thread, for what `thread` enqueued at `asked`."""
        self._calls += 1
        self.queue_mark(asked, 0, 0, thread)
        self.queue_mark(asked + 1, 1, self._calls, thread)
        self.queue_mark(time - 1, 2, self._calls, QUEUE)
        self.queue_mark(time + 11, 3, self._calls, QUEUE)
        self.kernel(time, start, end, QUEUE, stream)

    def usage(self, time, kind, address, size=512, device=0, thread=MAIN, allocator=0):
        wide = struct.pack("<7q", address, tick(time), -size if kind else size, 1, 2, 3, 4)
        narrow = bytes([20, device, 0, kind, allocator]) + struct.pack("<2Q", thread, MAIN)
        self.files["memory_usage"] += item(3, wide + narrow)

    def python(self, time, kind, name="", thread=MAIN):
        key = ms.hash_name(name)
        self.files["python_tracer_func"] += struct.pack("<4QB", tick(time), thread, MAIN, key, kind)
        self.files["python_tracer_hash"] += item(4, struct.pack("<Q", key) + item(1, name))

    def save(self):
        if not self._tasks and not any(self._logs.values()):
            self.kernel(10**6, 10**6 + 100, 10**6 + 200)
        super().save()
        (self.home / "FRAMEWORK").mkdir()
        for name, data in self.files.items():
            (self.home / "FRAMEWORK" / f"torch.{name}").write_bytes(data)
        info = {
            "config": {"experimental_config": {"_profiler_level": "Level1"}},
            "start_info": {"syscnt_enable": False},
            "end_info": {"collectionTimeEnd": EPOCH, "MonotonicTimeEnd": tick(0)},
        }
        (self.home / "profiler_info.json").write_text(json.dumps(info))
        return self.home
