"""Durations summed by operator type, by communication op type and by call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from mscodec._columns import Array, Columns, accumulate, intern_rows, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._tasks import kinds_of, selected_calls, selected_tasks

_CHUNK = 1 << 16


class Totals(Columns):
    """The durations of each group that has rows, in ns. `member` is the group's first key."""

    member: Array
    count: Array
    total: Array
    low: Array
    high: Array
    #: As in the vendor's files, it is measured from the mean rounded to whole ns.
    variance: Array

    @property
    def mean(self) -> Array:
        return np.asarray(self.total / self.count)


def totals(by: Iterable[Array], counted: Array, chunks: Iterable[tuple[Array, Array]]) -> Totals:
    """Group (key, duration) rows by the columns `by`, which like `counted` are by key."""
    group, member = intern_rows(*by)
    group[~counted] = -1
    count, total, low, high, first = (np.zeros(len(member), np.int64) for _ in range(5))
    squares = np.zeros(len(member))
    for keys, durations in chunks:
        accumulate(take(group, keys), durations, count, total, low, high, first, squares)
    size = np.maximum(count, 1)
    offset, drift = np.round(total / size) - first, (total - count * first) / size
    variance = np.maximum(squares / size - 2 * offset * drift + offset**2, 0)
    return Totals(member, count, total, low, high, variance).take(count > 0)


def by_device(groups: Totals, by: Mapping[str, Array], hidden: Array) -> Columns:
    """The groups with their columns `by`, longest first on each device, and their `ratio` in per
    cent of that device's total. Hidden groups count in the total."""
    keys = {name: column[groups.member] for name, column in by.items()}
    device = keys["device"]
    ratio = 100 * (groups.total / np.maximum(np.bincount(device, groups.total), 1)[device])
    order = np.lexsort((-groups.total, device))
    rows = Columns(**vars(groups), **keys, mean=groups.mean, ratio=ratio)
    return rows.take(order[~hidden[groups.member[order]]])


def task_totals(
    analysis: Analysis, by: Iterable[Array], counted: Array, *, begun: bool = False
) -> Totals:
    """Totals over kinds; with `begun`, only of tasks that start after collection began."""
    tasks = selected_tasks(analysis)
    begins = analysis.reader.times.begin_ns(kinds_of(analysis).device)

    def chunks() -> Iterable[tuple[Array, Array]]:
        for at in range(0, len(tasks), _CHUNK):
            kind, start, end = (c[at : at + _CHUNK] for c in (tasks.kind, tasks.start, tasks.end))
            if begun:
                kind = np.where(start > take(begins, kind), kind, np.int32(-1))
            yield kind, end - start

    return totals(by, counted, chunks())


def call_totals(analysis: Analysis) -> Totals:
    """Totals by level and name. Their keys are the codes of `Spans.calls`."""
    spans, shown, time = spans_of(analysis), selected_calls(analysis), analysis.reader.host_time

    def chunks() -> Iterable[tuple[Array, Array]]:
        for at in range(0, len(spans), _CHUNK):
            columns = [c[at : at + _CHUNK] for c in (spans.code, spans.begin, spans.end)]
            keep = shown[at : at + _CHUNK]
            code, begin, end = columns if keep.all() else (c[keep] for c in columns)
            yield code, time.ns(end) - time.ns(begin)

    counted = np.full(len(spans.calls), time.has_rate)
    return totals((spans.calls["level"], spans.names), counted, chunks())
