"""The devices' tasks, against the host's tracks."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._checks.places import place_of
from mscodec.analysis._communication.expansion import expanded_streams
from mscodec.analysis._device.flips import Flips
from mscodec.analysis._device.tasks import log_streams, read_flips
from mscodec.analysis._losses.streams import DeviceStreams
from mscodec.analysis._tasks import executions_of
from mscodec.records import RuntimeTrack

_STREAMS = 1 << 16


def check(analysis: Analysis) -> Iterator[Finding]:
    for number in analysis.reader.devices:
        if log_streams(analysis.reader, number):
            device = _Device(analysis, number)
            yield from device.unpaired_logs()
            if analysis.capture.host:
                yield from device.tasks_without_tracks()
                yield from device.kernels_that_never_ran()
                yield from device.flips()


class _Device:
    def __init__(self, analysis: Analysis, number: int) -> None:
        self._number, self._reader, executions = number, analysis.reader, executions_of(analysis)
        self._kinds, self._tracks = executions.kinds, executions.launches.tracks
        self._is_expanded = expanded_streams(analysis).of_tasks != 0
        self._streams = DeviceStreams(self._reader, executions, number, self._is_expanded)

    def unpaired_logs(self) -> Iterator[Finding]:
        logs = self._streams.unpaired
        if not len(logs):
            return
        stream, task = self._streams.unpaired_ids
        is_end, inner = logs["is_end"] == 1, self._streams.is_unpaired_in_middle()
        columns, lost = (stream, task, logs["tick"]), "such a task is left out"
        for chosen, fault in ((~is_end, "a begin but no end"), (is_end, "an end but no begin")):
            fault = f"with {fault}, in the middle of a stream"
            yield from self._found(where(inner & chosen), columns, "unpaired_log", fault, lost)
        for chosen, when in ((~is_end, "stopped"), (is_end, "started")):
            fault, rows = f"under way when collection {when}", where(~inner & chosen)
            yield from self._found(rows, columns, "running_task", fault, lost)

    def tasks_without_tracks(self) -> Iterator[Finding]:
        tasks, stream = self._streams.tasks, self._streams.stream
        is_placeholder = self._reader.strings.among(self._kinds.device_type, "PLACE_HOLDER_SQE")
        lost, explained = self._streams.tasks_without_tracks(self._streams.is_launched)
        rows = np.sort(np.append(lost, explained))
        # On a stream that the host never mentions, only the collector's placeholders are normal.
        is_unknown = ~np.isin(stream[rows], stream[tasks.track >= 0])
        is_unknown &= ~self._streams.was_busy(stream[rows])
        is_wrong = np.where(is_unknown, ~is_placeholder[tasks.kind[rows]], np.isin(rows, lost))
        if self._reader.is_wide:  # where no such task has a known stream
            is_wrong = ~is_placeholder[tasks.kind[rows]] & np.isin(rows, lost)
        columns = stream, tasks.task, tasks.begin_tick
        fault, effect = "with no host record", "such a task has a time, but no name"
        yield from self._found(rows[is_wrong], columns, "task_without_track", fault, effect)
        fault = "launched just before or after the host was recorded"
        yield from self._found(rows[~is_wrong], columns, "edge_task", fault, effect)

    def kernels_that_never_ran(self) -> Iterator[Finding]:
        lost, explained = self._streams.kernels_without_tasks()
        for chosen, kind, why in (
            (lost, "track_without_task", "though collection was under way"),
            (explained, "queued_task", "as when collection starts or stops meanwhile"),
        ):
            if count := len(chosen):
                fault = f"launched on device {self._number} and not seen to run, {why}"
                place = place_of(self._reader, RuntimeTrack, int(chosen[0]))
                yield finding(kind, count, "kernel", fault, "such a kernel has no row", **place)

    def flips(self) -> Iterator[Finding]:
        if not self._reader.counts_flips:
            return
        host, device = self._tracks.flips(self._number), read_flips(self._reader, self._number)
        host_counts, device_counts = _counts(host), _counts(device)
        differs = host_counts != device_counts
        differs[: len(self._is_expanded)] &= ~self._is_expanded
        # A stream that is destroyed as the job ends is often seen by one side only.
        wraps = _counts(host.take(~host.destroys)) != _counts(device.take(~device.destroys))
        if len(streams := where(differs & wraps)):
            fault = "with more flips on one side than on the other"
            effect = "the vendor's analyser may give later tasks the names of others"
            example = (
                f"stream {streams[0]} of device {self._number} has {host_counts[streams[0]]} "
                f"on the host and {device_counts[streams[0]]} on the device"
            )
            yield finding("flip_count", len(streams), "stream", fault, effect, example=example)
        if len(streams := where(differs & ~wraps)):
            fault = "whose destruction only one side saw"
            example = f"stream {streams[0]} of device {self._number}"
            yield finding("lone_destruction", len(streams), "stream", fault, example=example)

    def _found(
        self, rows: Array, columns: tuple[Array, Array, Array], kind: str, fault: str, effect: str
    ) -> Iterator[Finding]:
        if count := len(rows):
            stream, task, tick = (column[rows[0]] for column in columns)
            place = f"device {self._number}" + (f", stream {stream}" if stream >= 0 else "")
            example = f"{place}, task {task} at device tick {tick}"
            yield finding(kind, count, "task", fault, effect, example=example)


def _counts(flips: Flips) -> Array:
    return np.bincount(flips.stream, minlength=_STREAMS)
