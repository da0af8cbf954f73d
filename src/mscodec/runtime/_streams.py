"""The devices of a fake NPU, and their streams."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from mscodec._arguments import U32_MAX, in_range, is_several
from mscodec._locks import new_lock
from mscodec.capture import CaptureSettings
from mscodec.capture._internal import number
from mscodec.errors import UsageError
from mscodec.records._internal import chip_of
from mscodec.runtime._chips import WIDE_ENTRY_TYPES
from mscodec.runtime._machine import Collector, Device, Queue

#: A device's logs have eleven bits for a stream.
MAX_STREAMS = 2048
#: The id 64 stands for the host.
_MAX_DEVICES = 64
LAST_TASK_ID = 65534


def period_ns(settings: CaptureSettings, name: str) -> int:
    period = 1000 / (number(getattr(settings, name)) or 1)
    if not 1 <= period <= 1000 or period != int(period):
        raise UsageError(f"on the fake NPU a tick is 1 to 1000 whole ns: change {name}")
    return int(period)


def device_ids(devices: int | Iterable[int]) -> list[int]:
    """`devices` is a count or a list of ids."""
    given: Any = devices
    if not is_several(devices):
        given = range(in_range("devices", devices, 1, _MAX_DEVICES))
    ids = [in_range("a device", device, 0, _MAX_DEVICES - 1) for device in given]
    if not ids or len(set(ids)) < len(ids):
        raise UsageError(f"devices must list one or more different ids, not {ids}")
    return ids


class Streams:
    def __init__(
        self,
        collector: Collector,
        settings: CaptureSettings,
        devices: int | Iterable[int],
        count: int,
        first_task_id: int,
    ) -> None:
        ids = device_ids(devices)
        count = in_range("streams", count, 1, MAX_STREAMS)
        is_wide = chip_of(settings.platform).is_wide
        last_task_id = U32_MAX if is_wide else LAST_TASK_ID
        first_task_id = in_range("first_task_id", first_task_id, 0, last_task_id)
        clock = settings.start_ns, settings.device_tick, period_ns(settings, "device_frequency")
        self.devices = {id: Device(collector, id, *clock) for id in ids}
        if is_wide:
            for device in self.devices.values():
                device.widen(first_task_id, WIDE_ENTRY_TYPES)
            first_task_id = 0
        self._queues = {
            id: [Queue(device, stream, first_task_id, None) for stream in range(count)]
            for id, device in self.devices.items()
        }
        self._default, self._first_task_id = ids[0], first_task_id
        self._lock = new_lock()

    def device(self, id: int | None) -> Device:
        """The device with this id; for None, the first device."""
        key = self._default if id is None else in_range("device", id, -(2**63))
        if key not in self.devices:
            known = ", ".join(map(str, self.devices))
            raise UsageError(f"the fake NPU has no device {key}, only {known}: see `devices=`")
        return self.devices[key]

    def queue(self, stream: int, device: int | None) -> Queue:
        queues = self._queues[self._default if device is None else self.device(device).id]
        if type(stream) is not int:
            stream = in_range("stream", stream, -(2**63))
        if not 0 <= stream < len(queues):
            raise UsageError(
                f"device {queues[0].device.id} has no stream {in_range('stream', stream, -(2**63))}"
                f", only 0 to {len(queues) - 1}: see `streams=`"
            )
        return queues[stream]

    def add(self, count: int, id: int | None, program: list[Any] | None = None) -> list[Queue]:
        """Add streams to a device. The streams of a graph keep their tasks in its `program`."""
        device = self.device(id)
        first_task_id = self._first_task_id if program is None else 0
        with self._lock:
            queues = self._queues[device.id]
            if len(queues) + count > MAX_STREAMS:
                raise UsageError(f"device {device.id} cannot have over {MAX_STREAMS} streams")
            new = [Queue(device, len(queues) + i, first_task_id, program) for i in range(count)]
            queues += new
        return new

    @property
    def end_ns(self) -> int:
        return max(device.end_ns for device in self.devices.values())
