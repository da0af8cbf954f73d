"""Small captures written record by record. One tick is one ns, and time 0 is `EPOCH`."""

import pytest

import mscodec as ms
from mscodec import records as r
from mscodec.analysis import load
from mscodec.capture import CaptureSettings

EPOCH = 1_700_000_000_000_000_000
_ZERO = 10**9
NONE = 2**32 - 1
KERNEL = r.RuntimeTaskType.KERNEL_AICORE
#: For a scene whose kernels run with no launch, because their names are beside the point.
nameless = pytest.mark.filterwarnings(
    "ignore:.*(with no host record|host/data has no records):mscodec.CaptureWarning"
)


def tick(time):
    return _ZERO + time


class Scene:
    def __init__(self, folder, **settings):
        clocks = dict.fromkeys(("monotonic_ns", "host_tick", "device_tick"), _ZERO)
        rates = {"host_frequency": "1000", "device_frequency": "1000", "core_frequency": "1000"}
        given = {"start_ns": EPOCH, "duration_ns": 10**7, **clocks, **rates, **settings}
        self.path = folder / "PROF_1"
        self.writer = ms.CaptureWriter(self.path, CaptureSettings(**given))
        self.name = self.writer.add_name
        self.thread, self.aging, self.device = 7, True, 0
        self._logs = {0: []}
        for level, kind, name in [
            (10000, 5, "launch"),
            (5500, 65537, "master"),
            (5500, 65538, "slave"),
        ]:
            self.writer.add_type_name(level, kind, name)

    def info(self, cls, time, **fields):
        record = cls(thread_id=self.thread, timestamp=tick(time), **fields)
        self.writer.add(record, aging=self.aging, device=self.device)

    def span(self, level, kind, begin, end, item=0):
        item = self.name(item) if isinstance(item, str) else item
        times = {"begin_time": tick(begin), "end_time": tick(end)}
        record = ms.Api(level=level, type=kind, thread_id=self.thread, item_id=item, **times)
        self.writer.add(record, aging=self.aging)

    def call(self, name, begin, end, level=20000):
        kind = 0x30000 + ms.hash_name(name) % 60000
        self.writer.add_type_name(level, kind, name)
        self.span(level, kind, begin, end)

    def model(self, model_id, begin, end, kind=2):
        for time in (begin, end):
            self.info(ms.Event, time, level=15000, type=kind, item_id=model_id)

    def basic(self, time, name, op_type="Type", **fields):
        names = {"op_name": self.name(name), "op_type": self.name(op_type)}
        self.info(ms.NodeBasicInfo, time, **names, **fields)

    def tensors(self, time, name, tensors):
        fields = {"op_name": self.name(name), "thread_id": self.thread, "timestamp": tick(time)}
        self.writer.extend(ms.split_tensors(tensors, **fields), aging=self.aging)

    def track(self, time, task, stream=1, kind=KERNEL, kernel=None, **fields):
        ids = {"device_id": self.device, "stream_id": stream, "task_id": task}
        kernel_name = self.name(kernel) if kernel else 0
        self.info(ms.RuntimeTrack, time, task_type=kind, kernel_name=kernel_name, **ids, **fields)

    def launch(self, time, name, task, stream=1, op_type="Type", kind=KERNEL, kernel=None, **basic):
        """A node span from `time` for 10 ns, with its basic info and its track."""
        self.span(10000, 5, time, time + 10, name)
        self.basic(time + 10, name, op_type, **basic)
        self.track(time + 5, task, stream, kind, kernel)

    def log(self, time, task, stream=1, is_end=False, context=None, kind=0):
        fields = {"function": int(is_end), "entry_type": kind}
        if context is not None:
            fields = {"function": 34 + is_end, "context_id": context, "sub_task_type": kind}
        log = r.StarsLog(stream_word=stream, task_word=task, timestamp=tick(time), **fields)
        self._logs.setdefault(self.device, []).append(log)

    def run(self, begin, end, task, stream=1, **details):
        self.log(begin, task, stream, **details)
        self.log(end, task, stream, is_end=True, **details)

    def note(self, cls, time, **fields):
        self.writer.add(cls(timestamp=tick(time), **fields), device=self.device)

    def mark(self, time, tag, model=1, index=0, stream=1):
        self.note(r.StepMark, time, tag_id=tag, model_id=model, index_id=index, stream_id=stream)

    def host_flip(self, time, number=1, task=0, stream=1):
        self.track(time, number << 16 | task, stream, r.RuntimeTaskType.FLIP_TASK)

    def device_flip(self, time, number=1, task=0, stream=1):
        self.note(r.TaskFlip, time, stream_id=stream, flip_num=number, task_id=task)

    def collective(self, time, name, transfers, group="world", **op):
        """Each transfer is (task, stream, fields of its HcclInfo); those on plane 0 are master."""
        end = time + 10 * len(transfers) + 10
        self.span(10000, 5, time, end, name)
        self.basic(end, name, name, task_type=ms.TaskType.COMMUNICATION)
        self.info(ms.HcclOpInfo, end, group_name=self.name(group), **op)
        for place, (task, stream, fields) in enumerate(transfers):
            at = time + 10 * place + 1
            self.span(5500, 65537 + (fields.get("plane_id", 0) != 0), at, at + 8, "Memcpy")
            names = {"item_id": self.name("Memcpy"), "group_name": self.name(group)}
            self.info(ms.HcclInfo, at + 8, ctx_id=NONE, **names, **fields)
            self.track(at + 4, task, stream, r.RuntimeTaskType.MEMCPY_ASYNC)

    def save(self, in_order=True):
        while self._logs:
            device, logs = self._logs.popitem()
            logs = sorted(logs, key=lambda log: log.timestamp) if in_order else logs
            self.writer.add_device(device)
            self.writer.extend(
                (x.replace(counter=i % 16) for i, x in enumerate(logs)), device=device
            )
        return self.writer.close()

    def load(self, **options):
        return load(self.save(), **options)


def rows(table, *names):
    """Tuples of these columns, or with one name its values. `start` is the scene's time."""
    columns = [
        [ns and ns - EPOCH for ns in table["start_ns"].to_pylist()]
        if name == "start"
        else table[name].to_pylist()
        for name in names
    ]
    return columns[0] if len(names) == 1 else list(zip(*columns, strict=True))
