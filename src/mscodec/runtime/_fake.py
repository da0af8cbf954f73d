"""FakeRuntime: a collector with devices behind it, and no hardware."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mscodec import _arguments
from mscodec._arguments import U32_MAX, flag, in_range, several
from mscodec.capture import CaptureSettings, CaptureWriter
from mscodec.errors import FieldError, UsageError
from mscodec.records import (
    CopyDirection,
    EntryType,
    KernelInfo,
    MemcpyInfo,
    RuntimeTaskType,
    SubTaskType,
    TaskType,
    TraceUserData,
)
from mscodec.records._internal import PlainInt, chip_of, type_names
from mscodec.runtime import _counters, _saving
from mscodec.runtime._arguments import member, record_bytes
from mscodec.runtime._chips import ChipName, chip_settings
from mscodec.runtime._collectives import Group
from mscodec.runtime._collector import Call, FakeCollector
from mscodec.runtime._graph import Graph
from mscodec.runtime._machine import HostClock, Queue, Task
from mscodec.runtime._streams import Streams, period_ns

#: For each type of kernel: the type of its track, of its queue entry, and of its sub-task or -1.
KERNELS = {
    TaskType.AI_CORE: (RuntimeTaskType.KERNEL_AICORE, EntryType.AI_CORE, -1),
    TaskType.AI_VECTOR_CORE: (RuntimeTaskType.KERNEL_AIVEC, EntryType.AI_CORE, -1),
    TaskType.AI_CPU: (RuntimeTaskType.KERNEL_AICPU, EntryType.AI_CPU, -1),
    TaskType.MIX_AIC: (RuntimeTaskType.KERNEL_MIX_AIC, EntryType.AI_CORE, SubTaskType.MIX_AIC),
    TaskType.MIX_AIV: (RuntimeTaskType.KERNEL_MIX_AIV, EntryType.AI_CORE, SubTaskType.MIX_AIV),
    TaskType.DSA_SQE: (RuntimeTaskType.STARS_COMMON, EntryType.DSA_SQE, -1),
}
TRACE_NS = 20
#: A code of CANN's runtime, not of its collector: the runtime handles the trace call.
_INVALID_PARAMETER = 107000
COPY_NS, COPY_BYTES_PER_NS = 1000, 25
_STOP_DELAY_NS = 1000


class FakeRuntime(FakeCollector):
    """An Ascend 910B or 950 and its collector, for tests and examples. Any thread may use it.

    `devices` is a count or a list of ids; each has the streams from 0 up to `streams`, whose task
    ids start at `first_task_id`. On the `virtual` clock equal input gives equal bytes. `settings`
    give the level, the rank and the clocks' origins. Records beyond about `memory_limit` bytes
    wait in a temporary file in `spool_dir`.
    """

    def __init__(
        self,
        *,
        chip: ChipName | None = None,
        devices: int | Iterable[int] = 1,
        streams: int = 64,
        clock: Literal["virtual", "real"] = "virtual",
        settings: CaptureSettings | None = None,
        first_task_id: int = 0,
        keep_calls: bool = False,
        memory_limit: int = 64 << 20,
        spool_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(clock, str) or clock not in ("virtual", "real"):
            raise UsageError(f"clock is 'virtual' or 'real', not {clock!r}")
        settings = chip_settings(chip, settings)
        if clock == "real":
            settings = replace(settings, start_ns=time.time_ns(), pid=os.getpid())
        host = HostClock(clock == "real", settings.host_tick, period_ns(settings, "host_frequency"))
        super().__init__(host, settings, keep_calls, memory_limit, spool_dir)
        self._settings = settings
        self._streams = Streams(self, settings, devices, streams, first_task_id)
        self._models: dict[int, int] = {}
        self._has_counters = False

    @property
    def settings(self) -> CaptureSettings:
        return self._settings

    @property
    def devices(self) -> tuple[int, ...]:
        return tuple(self._streams.devices)

    @property
    def models(self) -> dict[int, int]:
        """The device of each registered model."""
        return self._models.copy()

    def set_device(self, model_id: int, device_id: int) -> int:
        """Send the model's trace calls to this device, and not to the first."""
        model_id = in_range("model_id", model_id, 0, U32_MAX)
        device_id = self._streams.device(in_range("device_id", device_id)).id
        if not (code := self._next_code()):
            self._models[model_id] = device_id
        return self._log_call(Call("set_device", code, model_id=model_id, device_id=device_id))

    def unset_device(self, model_id: int, device_id: int) -> int:
        model_id = in_range("model_id", model_id, 0, U32_MAX)
        device_id = in_range("device_id", device_id, 0, U32_MAX)
        if not (code := self._next_code()):
            self._models.pop(model_id, None)
        return self._log_call(Call("unset_device", code, model_id=model_id, device_id=device_id))

    def trace(self, data: bytes | TraceUserData, stream: int | None = 0) -> int:
        """Queue a task that leaves a step mark when the stream gets to it.

        `data` has 1 to 18 bytes; the 24 of an aligned struct are refused, with code 107000.
        """
        data = record_bytes(data)
        mark = data[: TraceUserData.record_size].ljust(TraceUserData.record_size, b"\0")
        queue = self._trace_queue(TraceUserData.unpack(mark).model_id, stream)
        code = self._next_code() or (0 if 0 < len(data) <= len(mark) else _INVALID_PARAMETER)
        if not code:
            kind, entry = RuntimeTaskType.PROFILER_TRACE_EX, EntryType.PLACE_HOLDER_SQE
            queue.submit(kind, entry, TRACE_NS, mark=mark)
        return self._log_call(Call("trace", code, data=data, stream=queue.id))

    def launch(
        self,
        *,
        stream: int = 0,
        duration_ns: int = 10_000,
        device: int | None = None,
        name: str | bytes | None = None,
        task_type: TaskType | PlainInt = TaskType.AI_CORE,
        block_dim: int | None = None,
        counters: _counters.Counters | None = None,
        after: Task | Iterable[Task] | None = None,
        thread_id: int | None = None,
    ) -> Task:
        """Queue a kernel. It runs after the stream's earlier tasks, and after those of `after`.

        `duration_ns` is rounded to the device's tick. `name` and `block_dim` go into the track.
        `counters` has the busy share of pipes, such as `{"mac": 0.8}`, or counts by event id.
        """
        queue = self._streams.queue(stream, device)
        if type(task_type) is not TaskType:
            task_type = member(TaskType, task_type, "task_type")
        if task_type not in KERNELS:
            known = ", ".join(kind.name for kind in KERNELS)
            raise FieldError(f"a kernel's task_type is one of {known}; not {task_type}")
        if task_type is TaskType.DSA_SQE and chip_of(self._settings.platform).is_wide:
            raise FieldError("a 950 has no tasks of type DSA_SQE")
        kind, entry, sub_task_type = KERNELS[task_type]
        ext_info = records = None
        if block_dim is not None:
            block_dim = in_range("block_dim", block_dim, 0, 0x7FFFF)  # the ratio has three bits
            ext_info = KernelInfo(num_blocks=block_dim & 0xFFFF, ratio=block_dim >> 16).pack()
        if counters is not None:
            duration_ns = in_range("duration_ns", duration_ns)
            records = _counters.counter_records(
                self._settings, task_type, duration_ns, block_dim or 1, counters
            )
        task = queue.submit(
            kind,
            entry,
            duration_ns,
            after,
            name=name,
            thread_id=thread_id,
            call=type_names.LAUNCH_CALL,
            ext_info=ext_info,
            sub_task_type=sub_task_type,
            counters=records,
        )
        if records:
            self._has_counters = True
        return task

    def copy(
        self,
        size: int,
        direction: CopyDirection | int = CopyDirection.HOST_TO_DEVICE,
        *,
        stream: int = 0,
        device: int | None = None,
        duration_ns: int | None = None,
        after: Task | Iterable[Task] | None = None,
    ) -> Task:
        """Queue a copy of `size` bytes. By default it moves 25 GB a second."""
        queue = self._streams.queue(stream, device)
        size, direction = in_range("size", size), member(CopyDirection, direction, "direction")
        if duration_ns is None:
            duration_ns = COPY_NS + size // COPY_BYTES_PER_NS
        kind, entry = RuntimeTaskType.MEMCPY_ASYNC, EntryType.SDMA_SQE
        task = queue.submit(kind, entry, duration_ns, after, call=type_names.COPY_CALL)
        info = MemcpyInfo(
            thread_id=task.thread_id,
            timestamp=task.timestamp,
            data_size=size,
            max_size=size,
            direction=direction,
        )
        self._store(info, queue.program is None)
        return task

    def wait(
        self, after: Task | Iterable[Task], *, stream: int = 0, device: int | None = None
    ) -> Task:
        """Queue a task that blocks a stream until other tasks have ended."""
        kind, entry = RuntimeTaskType.EVENT_WAIT, EntryType.EVENT_WAIT_SQE
        queue = self._streams.queue(stream, device)
        return queue.submit(kind, entry, 0, after, call=type_names.WAIT_CALL, waits=True)

    def graph(self, *, streams: int = 1, device: int | None = None) -> Graph:
        """A new static graph, with streams of its own."""
        return Graph(self._streams, in_range("streams", streams, 1), device)

    def group(
        self,
        name: str | bytes = "hccl_world_group",
        *,
        devices: Iterable[int] | None = None,
        planes: int = 1,
        streams: Sequence[int] | None = None,
        size: int | None = None,
        first_rank: int = 0,
    ) -> Group:
        """A `Group` of some of this NPU's devices; by default, of all."""
        ids = self.devices if devices is None else several("devices", devices, "a list of ids")
        members = [(self, device) for device in ids]
        return Group(
            name, members, planes=planes, streams=streams, size=size, first_rank=first_rank
        )

    def time_ns(self) -> int:
        """The host's Unix time. Asking does not move the virtual clock."""
        return self._settings.start_ns + self._clock.elapsed_ns

    def advance(self, duration_ns: int) -> None:
        """Let time pass on the host. On the real clock, that is a sleep."""
        if left := self._clock.advance(duration_ns):
            time.sleep(left / 1e9)

    def synchronize(self, *, stream: int | None = None, device: int | None = None) -> None:
        """Wait on the host for a stream, a device, or by default for everything."""
        if stream is not None:
            end_ns = self._streams.queue(stream, device).free_ns
        else:
            end_ns = (self._streams if device is None else self._streams.device(device)).end_ns
        self.advance(max(0, end_ns - self.time_ns()))

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        lose: _saving.Losses | None = None,
        killed: bool = False,
    ) -> Path:
        """Write all records, also of queued tasks, as a new PROF folder in `path`. Return it.

        `lose` leaves records out: it maps a tag, such as `task_track`, to their positions.
        `killed` leaves the folder as if the process had died while writing.
        """
        folder, killed = _arguments.path("path", path), flag("killed", killed)
        _saving.require_no_capture(folder)
        return self._save_as(
            folder / _saving.folder_name(self._settings), self.devices, lose, killed
        )

    def _save_as(
        self, capture: Path, devices: Iterable[int], lose: _saving.Losses | None, killed: bool
    ) -> Path:
        # Records first: then the names and the end time cover them, even if other threads add more.
        recording, names = self._recording(), self._names.copy()
        lost = _saving.lost_rows(recording, {} if lose is None else lose)
        end_ns = max(self.time_ns(), self._streams.end_ns) + _STOP_DELAY_NS
        sample = _counters.usual_sample(self._settings) if self._has_counters else {}
        if any(stream.tag == "msproftx" for stream in recording.streams):
            sample["msproftx"] = "on"  # without it, the vendor's analyser reads no markers
        settings = replace(
            self._settings,
            duration_ns=end_ns - self._settings.start_ns,
            sample={**sample, **self._settings.sample},
        )
        with CaptureWriter(capture, settings) as writer:
            for device in devices:
                writer.add_device(device)
            _saving.write_dictionaries(writer, names, self._type_names.copy())
            _saving.write_streams(writer, recording, lost)
            return _saving.finish(writer, killed)

    def __repr__(self) -> str:
        clock = "real" if self._clock.real else "virtual"
        return f"<{type(self).__name__} with devices {list(self.devices)} on the {clock} clock>"

    def _trace_queue(self, model_id: int, stream: int | None) -> Queue:
        return self._streams.queue(0 if stream is None else stream, self._models.get(model_id))
