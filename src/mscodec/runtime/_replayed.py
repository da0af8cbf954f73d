"""ReplayedRuntime: the fake NPU for calls that another process has made, on a clock of its own."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mscodec.capture import CaptureSettings
from mscodec.records import EntryType, KernelInfo, RuntimeTaskType
from mscodec.records._internal import chip_of, type_names
from mscodec.runtime._fake import COPY_BYTES_PER_NS, COPY_NS, KERNELS, TRACE_NS, FakeRuntime
from mscodec.runtime._machine import task_delays_ns
from mscodec.runtime._streams import MAX_STREAMS, period_ns

_MEMORY_LIMIT = 8 << 20
#: By the type of its track: a task's queue entry, and its sub-task or -1.
_TASKS: dict[int, tuple[int, int]] = {
    **{track: (entry, sub_task) for track, entry, sub_task in KERNELS.values()},
    RuntimeTaskType.MEMCPY_ASYNC: (EntryType.SDMA_SQE, -1),
    RuntimeTaskType.PROFILER_TRACE_EX: (EntryType.PLACE_HOLDER_SQE, -1),
}


class DeviceFacts(NamedTuple):
    """What the other process must know to answer questions, and to wait long enough for tasks."""

    soc_version: str
    streams: int
    host_tick_ns: int
    device_tick_ns: int
    latency_ns: int
    gap_ns: int
    trace_ns: int = TRACE_NS
    copy_ns: int = COPY_NS
    copy_bytes_per_ns: int = COPY_BYTES_PER_NS


def device_facts(settings: CaptureSettings) -> DeviceFacts:
    host_ns, device_ns = (period_ns(settings, f"{side}_frequency") for side in ("host", "device"))
    soc_version = "Ascend950" if chip_of(settings.platform).is_wide else "Ascend910B1"
    return DeviceFacts(soc_version, MAX_STREAMS, host_ns, device_ns, *task_delays_ns(device_ns))


class ReplayedRuntime(FakeRuntime):
    """It makes no span and no name of its own: the other process has reported those."""

    def __init__(self, devices: Iterable[int], settings: CaptureSettings, spool_dir: Path) -> None:
        super().__init__(
            devices=devices,
            streams=MAX_STREAMS,
            settings=settings,
            memory_limit=_MEMORY_LIMIT,
            spool_dir=spool_dir,
        )
        known = type_names.registered_by("collector", "runtime")
        self._type_names = {key: name.encode() for key, name in known.items()}

    def move_clock_to(self, tick: int) -> None:
        self._clock.move_to(tick)

    def add_name(self, key: int, name: bytes) -> None:
        self._names.setdefault(name, key)

    def add_task(
        self,
        call_tick: int,
        mark: bytes,
        duration_ns: int,
        name_id: int,
        thread_id: int,
        track_type: int,
        device: int,
        stream: int,
        blocks: int,
        args_size: int,
        ratio: int,
    ) -> None:
        """Queue a task. Its track has the tick after `call_tick`, or after a flip the next one."""
        entry, sub_task_type = _TASKS[track_type]
        self._clock.move_to(call_tick)
        self._streams.queue(stream, device).submit(
            track_type,
            entry,
            duration_ns,
            name_id=name_id,
            thread_id=thread_id,
            ext_info=_kernel_info(blocks, args_size, ratio),
            sub_task_type=sub_task_type,
            mark=mark or None,
        )

    def save_as(self, capture: Path, devices: Iterable[int]) -> Path:
        return self._save_as(capture, devices, None, False)


@lru_cache(1024)
def _kernel_info(blocks: int, args_size: int, ratio: int) -> bytes:
    return KernelInfo(num_blocks=blocks, args_size=args_size, ratio=ratio).pack()
