"""Tracks: the tasks that the host put on streams."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, distinct, take, where
from mscodec.analysis._device.flips import Flips, count_batches
from mscodec.analysis._reading.reader import Reader
from mscodec.records import Level, RuntimeTrack

_FIELDS = (
    "thread_id",
    "data_len",
    "device_id",
    "stream_id",
    "task_type",
    "kernel_name",
    "ext_info",
)


class Tracks:
    """A row for each track record. What repeats is in `records.distinct`, by `records.code`."""

    def __init__(self, reader: Reader) -> None:
        self.records = records = reader.interned(RuntimeTrack, _FIELDS, ("timestamp", "task_id"))
        known, stored = records.distinct, records.plain.pop("task_id")
        self.code, self.tick = records.code, records.tick
        #: This and `of_kernel` are by code.
        self.host_type = reader.strings.labels(
            lambda kind: reader.type_name(Level.RUNTIME, kind), known["task_type"]
        )
        self.of_kernel = reader.strings.start_with(self.host_type, "KERNEL")
        # A DPU has bits above the twelfth set, so its tracks match no device.
        self._device = known["device_id"].astype(np.int32)
        self._is_flip = reader.strings.among(self.host_type, "FLIP_TASK")
        self._is_task = ~self._is_flip & ~reader.strings.among(self.host_type, "MAINTENANCE")
        self.stream = take(known["stream_id"].astype(np.int32), self.code)
        if reader.is_wide:
            self.task, self.number = stored, np.zeros(len(stored), np.uint16)
        else:
            self.task, self.number = stored & np.uint32(0xFFFF), stored.view(np.uint16)[1::2].copy()
        self.batch = (
            np.zeros(len(self), np.int32) if reader.counts_flips else self.number.astype(np.int32)
        )
        for device in reader.devices if reader.counts_flips else ():
            own = np.where(self._device == device, known["stream_id"].astype(np.int32), -1)
            flips = self.flips(device)
            self.batch += count_batches(flips, take(own, self.code), self.tick, self.task)

    def __len__(self) -> int:
        return len(self.code)

    def devices(self) -> list[int]:
        """The NPUs that were given tasks."""
        return [d for d in distinct(self._device[self._is_task]).tolist() if d < 1 << 12]

    def device_ids(self) -> Array:
        return take(self._device, self.code)

    def is_task(self) -> Array:
        return take(self._is_task, self.code, False)

    def is_kernel(self) -> Array:
        return take(self.of_kernel, self.code, False)

    def on_device(self, device: int) -> Array:
        """The rows that are tasks of a device."""
        return where(take(self._is_task & (self._device == device), self.code, False))

    def flips(self, device: int) -> Flips:
        rows = where(take(self._is_flip & (self._device == device), self.code, False))
        return Flips(self.stream[rows], self.tick[rows], self.task[rows], self.number[rows])

    def is_static(self, rows: Array) -> Array:
        """Whether these are the tracks of a graph, which are written once and run many times."""
        return take(~self.records.aging, take(self.code, rows), False)


class TrackStreams:
    """The stream of each task id of a wide chip, from all tracks, in six bytes for each."""

    def __init__(self, reader: Reader, device: int) -> None:
        ids, streams = [np.zeros(0, np.uint32)], [np.zeros(0, np.uint16)]
        for stream in reader.streams(RuntimeTrack):
            for read in stream.iter_columns(RuntimeTrack, ("device_id", "task_id", "stream_id")):
                own = read["device_id"] == device
                ids.append(read["task_id"][own])
                streams.append(read["stream_id"][own])
        order = np.argsort(every_id := np.concatenate(ids), kind="stable")
        self._ids, self._streams = every_id[order], np.concatenate(streams)[order]
        self.last_id = int(every_id.max(initial=0))

    def of(self, tasks: Array) -> Array:
        """-1 for a task that has no track."""
        rows = np.searchsorted(self._ids, tasks, "right") - 1
        is_found = (rows >= 0) & (take(self._ids, rows) == tasks)
        return np.where(is_found, take(self._streams, rows).astype(np.int32), np.int32(-1))
