"""The devices' tasks, against the host's tracks.

Collection starts and stops while work is under way, so loose ends are normal at either edge of a
stream. In the middle they are not.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, Severity, counted
from mscodec.analysis._checks.places import place_of
from mscodec.analysis._columns import Array
from mscodec.analysis._device.flips import Flips
from mscodec.analysis._device.tasks import log_streams, read_flips, split_keys
from mscodec.analysis._native.gather import take, where
from mscodec.records import RuntimeTrack

_STREAMS = 1 << 16


def check(analysis: Analysis) -> Iterator[Finding]:
    for number in analysis.devices:
        if log_streams(analysis.source, number):
            device = _Device(analysis, number)
            yield from device.unpaired_logs()
            if analysis.capture.host:
                yield from device.tasks_without_tracks()
                yield from device.kernels_that_never_ran()
                yield from device.flips()


class _Extents:
    """By stream, the first and the last of some ticks."""

    def __init__(self, stream: Array, tick: Array) -> None:
        self.first = np.full(_STREAMS, 2**64 - 1, np.uint64)
        self.last = np.zeros(_STREAMS, np.uint64)
        np.minimum.at(self.first, stream, tick)
        np.maximum.at(self.last, stream, tick)


class _Device:
    def __init__(self, analysis: Analysis, number: int) -> None:
        self._analysis, self._number, self._source = analysis, number, analysis.source
        executions = analysis.executions
        self._kinds, self._tracks = executions.kinds, executions.launches.tracks
        own = take(self._kinds.device == number, executions.tasks.kind, False)
        self._tasks = executions.tasks.take(own)
        self._stream = take(self._kinds.stream, self._tasks.kind)
        #: By stream, whether the AI CPU queues its tasks, so that the host knows of none.
        self._is_expanded = analysis.expanded_streams.of_tasks != 0

    def unpaired_logs(self) -> Iterator[Finding]:
        logs = self._analysis.executions.strays[self._number]
        if not len(logs):
            return
        stream, task, _ = split_keys(np.ascontiguousarray(logs["key"]))
        tick, is_end = logs["tick"], logs["is_end"] == 1
        # A stream runs one task at a time. The logs of the wide chips do not say which it is.
        outer = (self._tasks.context < 0) & (not self._source.is_wide)
        begins = _Extents(self._stream[outer], self._tasks.begin_tick[outer])
        ends = _Extents(self._stream[outer], self._tasks.end_tick[outer])
        inner = np.where(is_end, ends.first[stream] < tick, begins.last[stream] > tick)
        columns, lost = (stream, task, tick), "such a task is left out"
        for chosen, fault in ((~is_end, "a begin but no end"), (is_end, "an end but no begin")):
            fault = f"with {fault}, in the middle of a stream"
            yield from self._found(inner & chosen, columns, "unpaired_log", fault, lost)
        for chosen, when in ((~is_end, "stopped"), (is_end, "started")):
            fault = f"under way when collection {when}"
            yield from self._found(~inner & chosen, columns, "running_task", fault, lost, "note")

    def tasks_without_tracks(self) -> Iterator[Finding]:
        tasks, stream = self._tasks, self._stream
        tick, known = tasks.begin_tick, tasks.track >= 0
        unknown = ~known & ~take(self._is_expanded, stream, False)
        if not unknown.any():
            return
        span = _Extents(stream[known], tick[known])
        first, last = span.first[stream], span.last[stream]
        inner = (first <= tick) & (tick <= last)
        # On a stream that the host never mentions, only the collector's own marks are expected.
        is_mark = self._source.strings.among(self._kinds.device_type, "PLACE_HOLDER_SQE")
        inner |= (first > last) & ~take(is_mark, tasks.kind, False)
        columns, effect = (stream, tasks.task, tick), "such a task has a time, but no name"
        yield from self._found(
            unknown & inner, columns, "task_without_track", "with no host record", effect
        )
        fault = "launched just before or after the host was recorded"
        yield from self._found(unknown & ~inner, columns, "edge_task", fault, effect, "note")

    def kernels_that_never_ran(self) -> Iterator[Finding]:
        tracks, ran = self._tracks, self._tasks.track[self._tasks.track >= 0]
        waiting = tracks.is_kernel()
        waiting[ran] = False
        rows = tracks.on_device(self._number)
        rows = rows[waiting[rows]]
        rows = rows[~tracks.is_static(rows)]  # a graph may be loaded and never run
        if not len(rows):
            return
        passed = (
            tracks.tick[rows]
            < _Extents(tracks.stream[ran], tracks.tick[ran]).last[tracks.stream[rows]]
        )
        cases: tuple[tuple[Array, Severity, str, str], ...] = (
            (rows[passed], "warning", "track_without_task", "though later tasks of the stream are"),
            (rows[~passed], "note", "queued_task", "as when collection stops before it is done"),
        )
        for chosen, severity, kind, why in cases:
            if count := len(chosen):
                yield Finding(
                    severity=severity,
                    kind=kind,
                    message=f"{counted(count, 'kernel')} launched on device {self._number} "
                    f"and not seen to run, {why}",
                    count=count,
                    **place_of(self._source, RuntimeTrack, int(chosen[0])),
                )

    def flips(self) -> Iterator[Finding]:
        if not self._source.counts_flips:
            return
        host, device = self._tracks.flips(self._number), read_flips(self._source, self._number)
        host_counts, device_counts = _counts(host), _counts(device)
        differs = host_counts != device_counts
        differs[: len(self._is_expanded)] &= ~self._is_expanded
        # A stream that is destroyed as the job ends is often seen by one side only.
        wraps = _counts(host.take(~host.destroys)) != _counts(device.take(~device.destroys))
        if len(streams := where(differs & wraps)):
            stream, count = streams[0], len(streams)
            yield Finding(
                kind="flip_count",
                message=f"{counted(count, 'stream')} with more flips on one side than on the other",
                effect="the vendor's analyser may give later tasks the names of others",
                count=count,
                example=f"stream {stream} of device {self._number} has {host_counts[stream]} "
                f"on the host and {device_counts[stream]} on the device",
            )
        if len(streams := where(differs & ~wraps)):
            stream, count = streams[0], len(streams)
            yield Finding(
                severity="note",
                kind="lone_destruction",
                message=f"{counted(count, 'stream')} whose destruction only one side saw",
                count=count,
                example=f"stream {stream} of device {self._number}",
            )

    def _found(
        self,
        chosen: Array,
        columns: tuple[Array, Array, Array],
        kind: str,
        fault: str,
        effect: str,
        severity: Severity = "error",
    ) -> Iterator[Finding]:
        if count := int(chosen.sum()):
            stream, task, tick = (column[chosen.argmax()] for column in columns)
            place = f"device {self._number}" + (f", stream {stream}" if stream >= 0 else "")
            yield Finding(
                severity=severity,
                kind=kind,
                message=f"{counted(count, 'task')} {fault}",
                effect=effect,
                count=count,
                example=f"{place}, task {task} at device tick {tick}",
            )


def _counts(flips: Flips) -> Array:
    return np.bincount(flips.stream, minlength=_STREAMS)
