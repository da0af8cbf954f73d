"""The L2 cache's counters of each kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    intern_rows,
    packed,
    rank_in_group,
    take,
    where,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.formulas import event_ids
from mscodec.analysis._samples.source import LARGEST_COUNT
from mscodec.analysis._tasks import are_selected, executions_of, of_kinds
from mscodec.capture._internal import counted
from mscodec.records import L2CacheProfile, SocProfile

_OF_THE_CACHE = 1


class CacheCounts(Columns):
    device: Array
    stream: Array
    task: Array
    execution: Array
    #: Floats, which are NaN if their events were not counted.
    requests: Array
    hits: Array
    victims: Array

    def per_request(self, counts: Array) -> Array:
        """NaN for no requests."""
        unknown = np.full(len(self), np.nan)
        return np.asarray(np.divide(counts, self.requests, out=unknown, where=self.requests > 0))


@result
def cache_counts_of(analysis: Analysis) -> CacheCounts:
    """A record has no time, so it is selected with its execution."""
    devices = analysis.reader.devices or [-1]
    counts = CacheCounts.concat([part for device in devices for part in _read(analysis, device)])
    if not analysis.selection.cuts_time or not len(counts):
        return counts
    return counts.take(are_selected(analysis, counts.execution))


def _read(analysis: Analysis, device: int) -> Iterator[CacheCounts]:
    reader, folder = analysis.reader, analysis.capture.devices.get(device)
    events = event_ids(folder and folder.sample.get("l2CacheTaskProfilingEvents"))
    for cls in (L2CacheProfile, SocProfile):
        read = reader.columns(cls, None, device)
        if cls is SocProfile:
            read = {name: column[read["kind"] == _OF_THE_CACHE] for name, column in read.items()}
        stream, task = read["stream_id"].astype(np.int32), read["task_id"].astype(np.uint32)
        execution = _executions(analysis, device, stream, task, cls is SocProfile)
        if cls is SocProfile and len(task):
            stream = np.where(execution >= 0, of_kinds(analysis, execution, "stream"), stream)
        counts = dict(zip(events, read["counters"].T, strict=False))
        sums = (_weighed(counts, weights, len(task)) for weights in reader.chip.cache_events)
        found = CacheCounts(np.full(len(task), device, np.int32), stream, task, execution, *sums)
        is_absurd = read["counters"][:, : len(events)].max(axis=1, initial=0) > LARGEST_COUNT
        if count := int(np.count_nonzero(is_absurd)):
            message = f"device {device} has {counted(count, 'impossible count')} of the L2 cache"
            reader.report("malformed", message, "those records are left out", count)
        yield found.take(~is_absurd)


def _weighed(counts: Mapping[int, Array], weights: Mapping[int, int], rows: int) -> Array:
    terms = (counts.get(event, np.nan) * float(weight) for event, weight in weights.items())
    return np.asarray(sum(terms, np.zeros(rows)))


def _executions(
    analysis: Analysis, device: int, stream: Array, task: Array, is_wide: bool
) -> Array:
    """The k-th record of an id goes to the k-th kernel that ran on a core under that id."""
    if not len(task):
        return np.zeros(0, np.int32)
    tasks, kinds, *_ = executions_of(analysis)
    strings = analysis.reader.strings
    on_cores = (kinds.device == device) & kinds.is_kernel & ~kinds.is_outer
    on_cores &= ~strings.among(kinds.device_type, "AI_CPU", "AICPU_H", "AICPU_D")
    on_cores &= ~strings.among(kinds.host_type, "KERNEL_AICPU")
    rows = where(take(on_cores, tasks.kind, False))
    ids = np.append(task, tasks.task[rows])
    streams = np.append(stream, take(kinds.stream, tasks.kind[rows]))
    group = intern_rows(ids)[0] if is_wide else intern_rows(streams, ids & 0xFFFF)[0]
    recorded, ran = group[: len(task)], group[len(task) :]
    turn = rank_in_group(recorded)
    # The very first kernel often has no record, which must not shift the later runs of its id.
    if len(rows) and np.count_nonzero(recorded == ran[0]) < np.count_nonzero(ran == ran[0]):
        turn += recorded == ran[0]
    return take(rows, KeyIndex(packed(ran, rank_in_group(ran))).find(packed(recorded, turn)))
