"""One device's tasks against the host's tracks, stream by stream.

In the middle of a stream, whatever lacks its partner is lost. At its ends, the times tell whether
the start or the stop of collection can explain it.
"""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Intervals, packed, take, where
from mscodec._lazy import cached_property
from mscodec.analysis._device.steps import Step
from mscodec.analysis._device.tasks import device_type_name, split_keys
from mscodec.analysis._host.tracks import TrackStreams
from mscodec.analysis._joining.executions import Executions, Tasks
from mscodec.analysis._joining.kinds import CORE_TYPES
from mscodec.analysis._losses.edges import Extents, UnmatchedRows
from mscodec.analysis._losses.steps import kernels_of_empty_steps
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._reading.timebase import SKEW_NS
from mscodec.records import StepMark, WideStepMark

#: A stream with a queue begins its next task within so long.
_NEXT_TASK_NS = 10_000


class DeviceStreams:
    def __init__(
        self, reader: Reader, executions: Executions, device: int, is_expanded: Array
    ) -> None:
        self.device, self._reader, self._executions = device, reader, executions
        self._kinds, self._tracks = executions.kinds, executions.launches.tracks
        self._time, self.unpaired = reader.times[device], executions.unpaired[device]
        self._is_timed = self._time.is_anchored and reader.host_time.is_anchored
        #: By kind: the tasks that the host should know of.
        self.is_launched = self._kinds.device == device
        self.is_launched &= ~take(is_expanded, self._kinds.stream, False)
        self.is_kernel = self.is_launched & self._kinds.is_kernel & ~self._kinds.is_outer

    @cached_property
    def tasks(self) -> Tasks:
        tasks = self._executions.tasks
        rows = where(take(self._kinds.device == self.device, tasks.kind, False))
        return tasks[rows[0] : rows[-1] + 1] if len(rows) else tasks[:0]  # no copy

    @cached_property
    def stream(self) -> Array:
        """By task. On a wide chip, all that have no track count as the one stream -1."""
        return take(self._kinds.stream, self.tasks.kind)

    @cached_property
    def unpaired_ids(self) -> tuple[Array, Array]:
        """The stream and the task of each log that has no partner."""
        stream, task, _ = split_keys(np.ascontiguousarray(self.unpaired["key"]))
        if self._reader.is_wide and len(task):
            stream = TrackStreams(self._reader, self.device).of(task)
        return stream, task

    def is_unpaired_in_middle(self) -> Array:
        """By log with no partner: whether its stream ran other tasks on the missing side."""
        outer = self.tasks.context < 0
        begins = Extents(self.stream[outer], self.tasks.begin_tick[outer])
        ends = Extents(self.stream[outer], self.tasks.end_tick[outer])
        stream, tick = self._unpaired_streams, self.unpaired["tick"]
        return np.where(
            self.unpaired["is_end"], ends.first[stream] < tick, begins.last[stream] > tick
        )

    def was_busy(self, stream: Array) -> Array:
        """Whether collection began during the work of each stream: in a task, or between two."""
        is_end = self.unpaired["is_end"] == 1
        if not len(self.unpaired) or not len(self.tasks):  # no task was running at the edges
            return np.zeros(len(stream), bool)
        at_once = self.stream[self.tasks.start <= self._logged[0] + _NEXT_TASK_NS]
        return np.isin(stream, np.append(self._unpaired_streams[is_end], at_once))

    def unended_kernels(self) -> int:
        if not len(self.unpaired):
            return 0
        types = self.unpaired["type"][self.is_unpaired_in_middle() & (self.unpaired["is_end"] == 0)]
        names = self._reader.strings.labels(lambda t: device_type_name(self._reader, t), types)
        return int(np.count_nonzero(self._reader.strings.among(names, *CORE_TYPES)))

    def tasks_without_tracks(self, kinds: Array) -> UnmatchedRows:
        """The rows of `tasks` that are of these kinds and have no track."""
        if not (kinds := kinds & ~self._kinds.has_host).any():
            return _NONE
        tasks, known = self.tasks, self.tasks.track >= 0
        rows = where(take(kinds, tasks.kind, False) & (tasks.end >= self._time.begin_ns))
        ticks = tasks.begin_tick[rows], tasks.end_tick[rows]
        rows = rows[self._reader.is_in_view(np.full(len(rows), self.device), *ticks)]
        stream, tick = self.stream[rows], tasks.begin_tick[rows]
        if not known.any():  # unless this is a window, which may hold only what was queued before
            is_sure = np.full(len(rows), not self._reader.is_partial)
            return UnmatchedRows.of(rows, is_sure, ~is_sure)
        own = Extents(self.stream[known], tasks.begin_tick[known])
        earliest, latest = own.first.min(), own.last.max()
        is_unknown = own.first[stream] > own.last[stream]
        was_busy = self.was_busy(stream)
        if self._reader.is_wide:  # whose ids count up, and so show what was launched earlier
            launched = tasks.task[known & ~self._tracks.is_static(tasks.track)]
            was_busy &= tasks.task[rows] < launched.min(initial=2**32 - 1)
        is_early = tick < np.where(is_unknown, earliest, own.first[stream])
        is_early |= is_unknown & was_busy
        is_late = ~is_early & (tick > np.where(is_unknown, latest, own.last[stream]))
        # What was queued before the start keeps its stream busy from the first log on.
        first_run = self._time.ns(Extents(stream, tick).first[stream])
        is_backlog = was_busy | (first_run <= self._logged[0] + self._longest_pause)
        if not self._ran("PROFILING_ENABLE"):  # the host's first records may be lost
            is_backlog &= tasks.start[rows] <= self._first_idle_time() + self._longest_pause
        is_doubtful = is_early & ~is_backlog | is_late & (not self._ran("PROFILING_DISABLE"))
        return UnmatchedRows.of(
            rows, ~is_early & ~is_late, is_doubtful & (not self._reader.is_partial)
        )

    def kernels_without_tasks(self) -> UnmatchedRows:
        """Rows of tracks. Those of a graph do not count, as it may be loaded and never run."""
        return self._tracks_without_tasks(self._tracks.of_kernel)

    def graph_runs_without_tasks(self) -> int:
        """The host launches each run of a graph with one task."""
        if not self._ran("MODEL_EXECUTE"):
            return 0
        is_run = self._reader.strings.among(self._tracks.host_type, "MODEL_EXECUTE")
        return len(self._tracks_without_tasks(is_run).lost)

    def kernels_of_empty_steps(self, steps: list[Step]) -> int:
        steps = [s for s in steps if s.device == self.device]
        # Marks may begin before the collector turns the logs on, and go on after them.
        if self._ran("PROFILING_ENABLE"):
            steps = [s for s in steps if s.start > self._logged[0]]
        if self._ran("PROFILING_DISABLE"):
            steps = [s for s in steps if s.end < self._logged[1]]
        if not steps or not len(self.tasks):
            return 0
        in_graph = take(self.is_kernel, self.tasks.kind, False)
        in_graph &= self._tracks.is_static(self.tasks.track)
        return kernels_of_empty_steps(steps, self.tasks, in_graph)

    def _tracks_without_tasks(self, codes: Array) -> UnmatchedRows:
        tracks, host = self._tracks, self._reader.host_time
        rows = self._executions.unmatched_tracks[self.device]
        rows = rows[take(codes, tracks.code[rows], False) & ~tracks.is_static(rows)]
        if not len(rows):
            return _NONE
        known = self.tasks.take(self.tasks.track >= 0)
        stream, tick = tracks.stream[rows], tracks.tick[rows]
        known_stream = tracks.stream[known.track]
        own = Extents(known_stream, tracks.tick[known.track])
        is_late = tick > own.last[stream]
        is_early = ~is_late & (tick < own.first[stream])
        is_inner = ~is_early & ~is_late
        if not self._is_timed or not len(self.tasks):
            return UnmatchedRows.of(rows, is_inner, ~is_inner & (not len(self.tasks)))
        launched, (first_log, last_log) = host.ns(tick), self._logged
        is_inner |= is_early & (launched > first_log + SKEW_NS)
        is_doubtful = is_early & (launched > host.begin_ns) & (not self._ran("PROFILING_ENABLE"))

        # A stream's last kernels may still have been queued, unless it stood idle as others ran.
        idle_since = self._time.ns(Extents(known_stream, known.end_tick).last[stream])
        is_blocked = np.isin(stream, self._unpaired_streams[self.unpaired["is_end"] == 0])
        is_overdue = ~is_blocked & (
            np.maximum(launched, idle_since) + self._longest_pause < last_log
        )
        is_cut = self._logs_end_early(rows, known.track, is_blocked)
        return UnmatchedRows.of(rows, is_inner, is_doubtful | is_late & (is_overdue | is_cut))

    def _logs_end_early(self, rows: Array, finished: Array, is_blocked: Array) -> Array | bool:
        """For each of these tracks, whether other files show that its stream must have gone on."""
        if self._ran("PROFILING_DISABLE"):
            return False
        tracks, limit = self._tracks, self._logged[1] + self._longest_pause
        late = tracks.on_device(self.device)
        late = late[self._reader.host_time.ns(tracks.tick[late]) > limit]
        types = tracks.host_type[tracks.code[late]]
        mark = WideStepMark if self._reader.is_wide else StepMark
        marks = self._reader.columns(mark, ("timestamp",), self.device)["timestamp"]
        if (
            self._reader.strings.among(types, "PROFILING_DISABLE").any()
            or (self._time.ns(marks) > limit).any()
        ):
            return True
        # A wait, or a kernel never seen before, may hold its stream for any length of time.
        is_brief = np.isin(tracks.stream[rows], self._in_known_kernels(rows, finished))
        return (~is_blocked | is_brief) & bool(len(late))

    def _in_known_kernels(self, rows: Array, finished: Array) -> Array:
        """The streams that began one of these tracks, where an equal kernel finished before."""
        tracks, launches = self._tracks, self._executions.launches

        def description(own: Array) -> Array:
            return packed(
                tracks.code[own], take(launches.nodes.spans.code, take(launches.node, own))
            )

        begun = packed(*self.unpaired_ids)[self.unpaired["is_end"] == 0]
        rows = rows[np.isin(packed(tracks.stream[rows], tracks.task[rows]), begun)]
        return np.asarray(tracks.stream[rows[np.isin(description(rows), description(finished))]])

    def _first_idle_time(self) -> int:
        """When the device first stood idle. By then, all that was queued at the start has run."""
        unpaired_ends = self._time.ns(self.unpaired["tick"][self.unpaired["is_end"] == 1])
        since = unpaired_ends.max(initial=max(self._time.begin_ns, self._reader.host_time.begin_ns))
        busy = Intervals.merged(self.tasks.start, self.tasks.end + SKEW_NS)
        return int(next(iter(busy.end[busy.end > since]), since))

    @property
    def _unpaired_streams(self) -> Array:
        return self.unpaired_ids[0]

    @cached_property
    def _logged(self) -> tuple[int, int]:
        """The times of the device's first and last task."""
        return int(self.tasks.start.min()), int(self.tasks.end.max())

    @cached_property
    def _longest_pause(self) -> int:
        """How long a working device may go without a log."""
        kernels = self.tasks.take(take(self._kinds.is_kernel, self.tasks.kind, False))
        return min(2 * int((kernels.end - kernels.start).max(initial=0)) + SKEW_NS, 2**60)

    def _ran(self, host_type: str) -> bool:
        """Whether a task of this type ran. The collector's own tasks show a complete edge."""
        is_it = self._reader.strings.among(self._kinds.host_type, host_type)
        return bool((is_it & (self._kinds.device == self.device)).any())


_NONE = UnmatchedRows(np.zeros(0, np.int32), np.zeros(0, np.int32))
