"""StepTraceTime of analysis.db. Its windows differ from those of step_trace_time.csv."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mscodec._columns import NULL, Array, Intervals, take
from mscodec.analysis._internal import (
    EVER,
    Analysis,
    Overlap,
    executions_of,
    step_ranges,
)
from mscodec.export._database.tasks import compute_kinds
from mscodec.export._database.writing import Database
from mscodec.export._torch.step_times import (
    StepWindows,
    counted_work,
    counts_all_work,
    receives_of,
    step_figures,
    whole_time,
)

_FIGURES = (
    *("computing", "communication_not_overlapped", "overlapped", "communication", "free"),
    *("stage", "bubble", "communication_not_overlapped_and_exclude_receive", "preparing"),
)


class StepRow(NamedTuple):
    device: int
    step: str | None
    #: `_FIGURES`, in ns.
    figures: Array


def node_windows(analysis: Analysis, device: int) -> StepWindows:
    """Around the tasks of the node spans that lie within each step's range."""
    executions, clock = executions_of(analysis), analysis.reader.host_time
    tasks, launches = executions.tasks, executions.launches
    span = take(launches.nodes.spans.row, take(launches.node, tasks.track))
    is_own = take(executions.kinds.device == device, tasks.kind, False) & (span >= 0)
    start, end, span = tasks.start[is_own], tasks.end[is_own], span[is_own]
    if not len(ranges := step_ranges(analysis)):
        windows = whole_time(analysis)
        if len(start):
            windows.start[0] = start.min()
        return windows
    step = ranges.at(clock.ns(launches.spans.begin[span]))
    is_within = clock.ns(launches.spans.end[span]) <= take(ranges.end, step, EVER[0])
    first, last = np.full(len(ranges), EVER[1]), ranges.end.copy()
    np.minimum.at(first, step[is_within], start[is_within])
    np.maximum.at(last, step[is_within], end[is_within])
    first = np.where(first < EVER[1], first, ranges.start)
    return StepWindows(ranges.number, ranges.start, first, last)


def step_rows(analysis: Analysis) -> list[StepRow]:
    reader = analysis.reader
    return [row for d in reader.devices if reader.times[d].has_rate for row in _rows(analysis, d)]


def add_step_table(database: Database, rows: list[StepRow]) -> None:
    micros = np.array([row.figures for row in rows]).reshape(-1, len(_FIGURES)).T / 1000
    devices, steps = np.array([row.device for row in rows], int), [row.step for row in rows]
    figures = dict(zip(_FIGURES, micros, strict=True))
    database.add("StepTraceTime", {"deviceId": devices, "step TEXT": steps, **figures})


def _rows(analysis: Analysis, device: int) -> Iterator[StepRow]:
    """Windows can overlap, and what starts in two counts in both."""
    executions, (rows, ops) = executions_of(analysis), counted_work(analysis)
    is_own = compute_kinds(analysis) & (executions.kinds.device == device)
    kernels = executions.tasks.take(rows[take(is_own, executions.tasks.kind[rows], False)])
    ops = ops.take(np.argsort(ops.start, kind="stable"))
    work = (
        Intervals(kernels.start, kernels.end).take(np.argsort(kernels.start, kind="stable")),
        Intervals(ops.start, ops.end).take(ops.device == device),
        receives_of(analysis, ops, device),
    )
    windows, selection = node_windows(analysis, device), analysis.selection
    bounds = np.column_stack([windows.start, windows.end])
    is_chosen = selection.has_steps(windows.number) | (windows.number == NULL)
    for row in np.flatnonzero(is_chosen).tolist():
        own = [part[slice(*np.searchsorted(part.start, bounds[row]))] for part in work]
        if any(map(len, own)) or not selection.cuts_time or counts_all_work(analysis):
            number = int(windows.number[row])
            figures = _figures(windows.host_start[row : row + 1], *own)
            yield StepRow(device, None if number == NULL else str(number), figures)


def _figures(host_start: Array, kernels: Intervals, ops: Intervals, receives: Intervals) -> Array:
    computing, communication = (Intervals.merged(own.start, own.end) for own in (kernels, ops))
    busy = computing | communication
    free = Intervals(busy.end[:-1], busy.start[1:])
    overlap = Overlap(computing, communication, communication - computing, free)
    window = StepWindows(np.zeros(1, int), host_start, np.array(EVER[:1]), np.array(EVER[1:]))
    return np.asarray(step_figures(window, overlap, receives)[1].sum(axis=1))
