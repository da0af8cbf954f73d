"""Launches that lack one of their three records: the span, the basic info or the track."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array, nowhere, put, take, where
from mscodec._lazy import cached_property
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._joining.kinds import CORE_TYPES
from mscodec.analysis._losses.edges import FEW, UnmatchedRows
from mscodec.analysis._reading.reader import Reader
from mscodec.records import TaskType

#: Operators of these types may be done without any task on a device.
_WITHOUT_TASKS = (TaskType.COMMUNICATION, TaskType.INVALID)


@dataclass
class UnmatchedRecords:
    """Records that have lost their partners."""

    count: int = 0
    #: "aging" or "unaging", if they are all the records of that half of their stream.
    whole_half: str | None = None


class IncompleteLaunches:
    """Masks are by node span. Unmatched records count only if a kernel lacks something too."""

    def __init__(self, reader: Reader, executions: Executions) -> None:
        self._reader, self._tasks, self._kinds = reader, executions.tasks, executions.kinds
        self._launches, self._nodes = executions.launches, executions.launches.nodes
        kinds = executions.kinds
        self._is_kernel = kinds.is_kernel & ~kinds.is_outer & ~kinds.is_transfer
        self._has_unmatched_kernels = bool(
            (self._is_kernel & (kinds.is_bare | ~kinds.has_host)).any()
        )

    @cached_property
    def is_launch(self) -> Array:
        spans, strings = self._launches.spans, self._reader.strings
        is_launch = strings.among(spans.type_names, "launch")
        names = strings.names(spans.calls["item_id"][is_launch])
        is_launch[is_launch] = ~strings.start_with(names, "Lccl")
        return take(is_launch, self._nodes.spans.code, False)

    def lacks_track(self) -> Array:
        nodes = self._nodes
        has_track = put(len(nodes.spans), self._launches.node) >= 0
        if nodes.spans.root is not None:  # the task of an outer launch may lie in an inner one
            has_track[nodes.spans.root[has_track]] = True
        return np.asarray(self._needs_track & ~has_track)

    def lacks_info(self) -> Array:
        holders = take(self._launches.node, where(self._launches.tracks.is_kernel()))
        lacks = self.is_launch & (put(len(self.is_launch), holders) >= 0)
        return np.asarray(lacks & (self._nodes.first_basic < 0) & (not self._reader.is_level_0))

    def spans_without_tracks(self) -> UnmatchedRecords:
        if (
            not self._has_unmatched_kernels or self._reader.is_partial
        ):  # a window reads only some tracks
            return UnmatchedRecords()
        nodes = self._nodes
        rows = where(self._needs_track)
        aging = nodes.records.basics.aging[nodes.first_basic[rows]]
        ticks = self._launches.spans.begin[nodes.spans.row[rows]]
        found = _unmatched(self.lacks_track()[rows], ticks, aging)
        if not (self._is_kernel & ~self._kinds.has_host).any():
            found.whole_half = None  # every kernel has its track, so the spans are misplaced
        return found

    def infos_without_spans(self) -> UnmatchedRecords:
        if not self._has_unmatched_kernels or self._reader.is_level_0:
            return UnmatchedRecords()
        basics = self._nodes.records.basics
        aging = take(basics.aging, basics.code, False)
        return _unmatched(self._nodes.spans.around(basics) < 0, basics.tick, aging)

    def kernels_without_infos(self) -> UnmatchedRecords:
        if not len(self._undescribed_nodes):
            return UnmatchedRecords()
        tracks, track = self._launches.tracks, self._tracks_of(self._is_kernel)
        track = track[take(self.is_launch, take(self._launches.node, track), False)]
        lacks = self.lacks_info()[self._launches.node[track]]
        return _unmatched(lacks, tracks.tick[track], ~tracks.is_static(track))

    def kernels_with_stray_contexts(self) -> int:
        """A context record moves the description to a sub-task, so there has to be one."""
        if not len(nodes := self._undescribed_nodes):
            return 0
        described = self._tasks.track[take(self._kinds.is_described, self._tasks.kind, False)]
        is_used = put(len(self.is_launch), take(self._launches.node, described)) >= 0
        is_stray = take(self._nodes.has_contexts, nodes, False) & ~is_used[nodes]
        return int(np.count_nonzero(is_stray & ~self.lacks_info()[nodes]))

    def kernels_of_other_types(self) -> int:
        """How many tasks have a kernel's name and ran on a core, but have another task type."""
        kinds = self._kinds
        is_odd = (kinds.kernel_name >= 0) & ~(kinds.is_kernel | kinds.is_described | kinds.is_outer)
        is_odd &= self._reader.strings.among(kinds.device_type, *CORE_TYPES) & ~kinds.is_transfer
        is_odd &= ~self._reader.strings.among(kinds.host_type, "FFTS_PLUS", "STARS_COMMON")
        return len(self._tracks_of(is_odd)) if is_odd.any() else 0

    @cached_property
    def _needs_track(self) -> Array:
        needs = ~np.isin(self._nodes.records.basics.distinct["task_type"], _WITHOUT_TASKS)
        return np.asarray(self.is_launch & take(needs, self._nodes.first_basic, False))

    @cached_property
    def _undescribed_nodes(self) -> Array:
        """The launch of each kernel that has one, and is still no operator."""
        kinds = self._is_kernel & self._kinds.has_host & ~self._kinds.is_described
        if not kinds.any():
            return nowhere(0)
        nodes = take(self._launches.node, self._tracks_of(kinds))
        return np.asarray(nodes[take(self.is_launch, nodes, False)])

    def _tracks_of(self, kinds: Array) -> Array:
        tasks = self._tasks.take(take(kinds, self._tasks.kind, False))
        device = take(self._kinds.device, tasks.kind)
        return np.asarray(
            tasks.track[self._reader.is_in_view(device, tasks.begin_tick, tasks.end_tick)]
        )


def _unmatched(is_unmatched: Array, tick: Array, aging: Array) -> UnmatchedRecords:
    """All count that lie between matched records. The others count only if there are many."""
    if not len(rows := where(is_unmatched)):
        return UnmatchedRecords()
    matched = tick[~is_unmatched]
    is_inner = np.ones(len(rows), bool)
    if len(matched):
        is_inner = (matched.min() < tick[rows]) & (tick[rows] < matched.max())
    is_aging = aging[rows[0]]
    # The edges may cut off a few launches, but not every launch of the graphs.
    if len(rows) > (FEW if is_aging else 1) and (is_unmatched == (aging == is_aging)).all():
        return UnmatchedRecords(len(rows), "aging" if is_aging else "unaging")
    return UnmatchedRecords(len(UnmatchedRows.of(rows, is_inner, ~is_inner).lost))
