"""step_trace_time.csv. It follows the vendor's rules, as people compare these figures."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import NULL, Array, Intervals, take, where
from mscodec.analysis._internal import (
    EVER,
    Analysis,
    CommunicationOps,
    Overlap,
    all_communication,
    communication_ops,
    executions_of,
    launching_steps,
    ops_of,
    overlap_of,
    overlap_on,
    selected_executions,
    step_ranges,
    task_origins,
    work_of,
)
from mscodec.export._csv.cells import CsvTable
from mscodec.export._torch import cells

_FIGURES = (
    *("Computing", "Communication(Not Overlapped)", "Overlapped", "Communication", "Free"),
    *("Stage", "Bubble", "Communication(Not Overlapped and Exclude Receive)", "Preparing"),
)


class StepWindows:
    """On one device. A time belongs to the first step whose window holds it."""

    def __init__(self, number: Array, host_start: Array, start: Array, end: Array) -> None:
        #: NULL for the one window of a capture with no steps, as is `host_start` with no ops.
        self.number, self.host_start = number, host_start
        self.start, self.end = start, end

    def at(self, ns: Array) -> Array:
        """The row of the step that each time belongs to, or -1."""
        # Windows follow one another, so the first that ends later is the only one that can hold it.
        row = np.searchsorted(np.maximum.accumulate(self.end), ns, "right").astype(np.int32)
        return np.where(take(self.start, row, EVER[1]) <= ns, row, np.int32(-1))


def whole_time(analysis: Analysis) -> StepWindows:
    first_op = np.append(ops_of(analysis).start[:1], [NULL])[:1]
    return StepWindows(np.array([NULL]), first_op, np.array(EVER[:1]), np.array(EVER[1:]))


def step_windows(analysis: Analysis, device: int) -> StepWindows:
    """From the work that a step launched first to the work that it launched last."""
    if not len(ranges := step_ranges(analysis)):
        return whole_time(analysis)
    work = work_of(analysis)
    work = work.take((work.device == device) & (launching_steps(analysis)[work.execution] >= 0))
    step, asked = (
        launching_steps(analysis)[work.execution],
        task_origins(analysis).time[work.execution],
    )

    def extreme(function: np.ufunc, values: Array, rows: Array | slice, fill: int) -> Array:
        found = np.full(len(ranges), fill)
        function.at(found, step[rows], values[rows])
        return found

    first, last = (
        extreme(np.minimum, asked, slice(None), EVER[1]),
        extreme(np.maximum, asked, slice(None), EVER[0]),
    )
    start = extreme(np.minimum, work.start, asked == first[step], EVER[1])
    end = np.maximum(extreme(np.maximum, work.end, asked == last[step], EVER[0]), ranges.end)
    return StepWindows(
        ranges.number, ranges.start, np.where(start < EVER[1], start, ranges.start), end
    )


def receives_of(analysis: Analysis, ops: CommunicationOps, device: int) -> Intervals:
    """Not merged."""
    is_receive = analysis.reader.strings.start_with(ops.name, "hcom_receive")
    return Intervals(ops.start, ops.end).take(is_receive & (ops.device == device))


def step_figures(
    windows: StepWindows, overlap: Overlap, receives: Intervals
) -> tuple[Array, Array]:
    """The steps that got anything, and `_FIGURES` in ns. An interval counts whole, by its start."""
    count, sums = len(windows.number), []
    first_busy, first, last = (np.full(count, fill) for fill in (EVER[1], EVER[1], EVER[0]))
    for intervals in (*overlap, receives):
        step = windows.at(intervals.start)
        own, step = intervals.take(step >= 0), step[step >= 0]
        sums.append(np.zeros(count, np.int64))
        np.add.at(sums[-1], step, own.end - own.start)
        np.minimum.at(first, step, own.start)
        np.maximum.at(last, step, own.end)
        if intervals is overlap.computing or intervals is overlap.communication:
            np.minimum.at(first_busy, step, own.start)
    rows = where(first <= last)
    rows = rows[np.argsort(windows.number[rows], kind="stable")]
    computing, communication, exposed, free, bubble = (total[rows] for total in sums)
    began, first_busy = windows.host_start[rows], first_busy[rows]
    preparing = first_busy - np.where((began == NULL) | (first_busy == EVER[1]), first_busy, began)
    stage, without_bubble = last[rows] - first[rows] - bubble, np.maximum(exposed - bubble, 0)
    figures = computing, exposed, communication - exposed, communication, free
    return rows, np.array([*figures, stage, bubble, without_bubble, preparing])


def step_trace_time(analysis: Analysis) -> CsvTable:
    device, step, *figures = np.hstack(
        [np.zeros((2 + len(_FIGURES), 0), np.int64), *_rows(analysis)]
    )
    columns = {"Device_id": cells.integers(device), "Step": cells.integers(step)}
    return cells.table_of(columns | dict(zip(_FIGURES, map(cells.micros, figures), strict=True)))


def counts_all_work(analysis: Analysis) -> bool:
    """A step's figures draw on its neighbours' work, so choosing steps only chooses rows."""
    selection = analysis.selection
    return selection.bounds == EVER and selection.ranges is None and len(step_ranges(analysis)) > 0


def counted_work(analysis: Analysis) -> tuple[Array, CommunicationOps]:
    """The executions and the ops that the steps' figures are made of."""
    if not counts_all_work(analysis):
        return selected_executions(analysis), communication_ops(analysis)
    reader, ops = analysis.reader, all_communication(analysis).ops
    return where(executions_of(analysis).shown(reader)), ops.take(ops.shown(reader))


def _overlaps(analysis: Analysis) -> tuple[dict[int, Overlap], CommunicationOps]:
    if not counts_all_work(analysis):
        return overlap_of(analysis), communication_ops(analysis)
    reader, (rows, ops) = analysis.reader, counted_work(analysis)
    tasks = executions_of(analysis).tasks.take(rows)
    return {device: overlap_on(analysis, device, tasks, ops) for device in reader.devices}, ops


def _rows(analysis: Analysis) -> Iterator[Array]:
    overlaps, ops = _overlaps(analysis)
    for device, overlap in overlaps.items():
        if analysis.reader.times[device].has_rate:
            windows = step_windows(analysis, device)
            rows, figures = step_figures(windows, overlap, receives_of(analysis, ops, device))
            is_chosen = analysis.selection.has_steps(numbers := windows.number[rows])
            table = np.vstack([np.full(len(rows), device), numbers, figures])
            yield table[:, is_chosen | (numbers == NULL)]
