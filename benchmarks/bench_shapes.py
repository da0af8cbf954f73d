"""Captures of odd shapes: the CPU time for each record must not grow with their size."""

from __future__ import annotations

import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import mscodec as ms
from benchmarks.harness import Report, seconds
from mscodec import records as r
from mscodec.capture import CaptureSettings
from mscodec.export import write_timeline

GROWTH, TARGET = 8, 1.3
_ZERO = 10**9
_SAME_CLOCKS: dict[str, Any] = {
    **dict.fromkeys(("monotonic_ns", "host_tick", "device_tick"), _ZERO),
    **dict.fromkeys(("host_frequency", "device_frequency"), "1000"),
}


class Launches(ms.CaptureWriter):
    """A capture with a launch in each microsecond. A tick is a nanosecond."""

    def __init__(self, folder: Path, count: int, run: int = 0) -> None:
        times = {"start_ns": 17 * 10**17 + run * 10**11, "duration_ns": (count + 2) * 1000}
        super().__init__(folder / f"PROF_{run}", CaptureSettings(**times, **_SAME_CLOCKS))
        self.index = np.arange(count)
        self.tick = _ZERO + 1000 * (self.index + 1)
        self.name = self.add_name("op")
        self.add_type_name(ms.Level.NODE, 5, "launch")
        self.add_type_name(ms.Level.COMMUNICATION, 65537, "master")

    def put(self, cls: Any, **columns: Any) -> None:
        self.write(cls.from_columns(**columns), cls.record_family, cls.record_tag)

    def span(self, level: int, kind: int, thread: Any, begin: int, end: int) -> None:
        ticks = {"begin_time": self.tick + begin, "end_time": self.tick + end}
        self.put(r.Api, level=level, type=kind, thread_id=thread, item_id=self.name, **ticks)

    def tasks(self, task: Any, thread: Any = 7, stream: Any = 1, **basic: Any) -> None:
        self.span(ms.Level.NODE, 5, thread, 0, 100)
        at = {"thread_id": thread, "timestamp": self.tick + 50}
        self.put(r.NodeBasicInfo, op_name=self.name, op_type=self.name, **at, **basic)
        self.put(r.RuntimeTrack, stream_id=stream, task_id=task, **at)
        log = np.arange(2 * len(self.tick))
        self.put(
            r.StarsLog,
            function=log % 2,
            counter=log % 16,
            stream_word=np.broadcast_to(stream, len(self.tick)).repeat(2),
            task_word=np.broadcast_to(task, len(self.tick)).repeat(2),
            timestamp=self.tick.repeat(2) + 200 + 300 * (log % 2),
        )

    def collectives(self, thread: Any = 7, link_type: Any = 0) -> None:
        self.tasks(self.index, thread, task_type=ms.TaskType.COMMUNICATION)
        self.span(ms.Level.COMMUNICATION, 65537, thread, 10, 90)
        at = {"thread_id": thread, "timestamp": self.tick + 90, "group_name": self.name}
        self.put(r.HcclOpInfo, **at)
        self.put(r.HcclInfo, ctx_id=2**32 - 1, data_size=4096, link_type=link_type, **at)


def many_threads(folder: Path, count: int) -> Callable[[], object]:
    with Launches(folder, count) as capture:
        capture.collectives(thread=capture.index + 1)
    return lambda: ms.load(folder, end="10us", jobs=1).communication_ops


def many_flips(folder: Path, count: int) -> Callable[[], object]:
    with Launches(folder, count) as capture:
        stream = capture.index % 16
        capture.tasks(0, stream=stream)
        at = {"stream_id": stream, "timestamp": capture.tick + 900}
        capture.put(r.RuntimeTrack, task_id=2**32 - 1, task_type=r.RuntimeTaskType.FLIP_TASK, **at)
        capture.put(r.TaskFlip, flip_num=0xFFFF, task_id=0xFFFF, **at)
    return lambda: ms.load(folder, end="10us", jobs=1).tasks


def many_steps(folder: Path, count: int) -> Callable[[], object]:
    with Launches(folder, count) as capture:
        capture.tasks(capture.index)
        for tag, at in ((60000, 0), (60001, 900)):
            capture.put(r.StepMark, tag_id=tag, index_id=capture.index, timestamp=capture.tick + at)
        for tick in capture.tick.tolist():
            samples = [r.PowerSample(timestamp=tick + i, value=800 + i) for i in range(16)]
            capture.add(r.PowerHistory(samples=samples))
    return lambda: write_timeline(ms.load(folder, step=range(count), jobs=1), folder / "t.pftrace")


def many_link_types(folder: Path, count: int) -> Callable[[], object]:
    with Launches(folder, count) as capture:
        capture.collectives(link_type=capture.index)
    return lambda: ms.load(folder, jobs=1).summary()


def shapes_with_one_sum(folder: Path, count: int) -> Callable[[], object]:
    """One dim grows as another shrinks, so a hash that adds up multiples of them is constant."""
    with Launches(folder, count) as capture:
        capture.tasks(capture.index)
        tensors = np.zeros((count, 5), r.TENSOR_DTYPE)
        dims = tensors.view(np.uint32).reshape(count, 5, -1)[:, :, 3:]
        dims[:, :, :4] = 1
        dims[:, 0, 3], dims[:, 1, 0] = capture.index + 1, 513 * (count - capture.index)
        at = {"thread_id": 7, "timestamp": capture.tick + 50}
        capture.put(r.TensorInfo, op_name=capture.name, tensor_num=2, tensors=tensors, **at)
    return lambda: ms.load(folder, jobs=1).operators


def many_runs(folder: Path, count: int) -> Callable[[], object]:
    for run in range(count):
        with Launches(folder, 2000, run) as capture:
            capture.collectives()
    return lambda: ms.load(folder, jobs=1).summary()


#: What writes the shape and gives the work on it, and the smaller size.
SHAPES = {
    "a window, a thread for each collective": (many_threads, 8000),
    "a window, a new stream for each launch": (many_flips, 50_000),
    "a timeline of chosen steps, with frequencies": (many_steps, 2000),
    "a summary, a link type for each transfer": (many_link_types, 8000),
    "operators, shapes with one weighted sum": (shapes_with_one_sum, 4000),
    "a summary of separate runs": (many_runs, 40),
}


def run(report: Report, options: Namespace) -> None:
    report.heading(f"Odd shapes: CPU time for each record at {GROWTH} times the size")
    for label, (shape, size) in SHAPES.items():
        count, rounds = (max(size // 1000, 1), 1) if options.quick else (size, 3)
        with tempfile.TemporaryDirectory() as folder:
            works = [shape(Path(folder, str(n)), n) for n in (count, GROWTH * count)]
            small, large = np.min([list(map(_cpu_time, works)) for _ in range(rounds)], axis=0)
        detail = f"{seconds(large)} : {seconds(small)}"
        report.ratio(label, large / small / GROWTH, detail, at_most=TARGET)


def _cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
