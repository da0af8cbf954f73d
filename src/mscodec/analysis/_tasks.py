"""The builders that most tables need: executions, and the selected tasks and calls."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, put, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.columns import Counters
from mscodec.analysis._host.copies import find_copies
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._host.tensors import Side, split_sides
from mscodec.analysis._joining.executions import Executions, Tasks, find_executions
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._losses import report_losses
from mscodec.analysis._windows import is_selected, is_work_selected

_NOT_OPERATORS = ("WRITE_BACK", "INVALID", "HCCL_AI_CPU", "COMMUNICATION")


@result
def executions_of(analysis: Analysis) -> Executions:
    executions = find_executions(analysis)
    report_losses(analysis, executions)
    return executions


def kinds_of(analysis: Analysis) -> Kinds:
    return executions_of(analysis).kinds


@result
def _selected_rows(analysis: Analysis) -> Array | None:
    """The selected rows among all executions, or None if all are selected."""
    executions = executions_of(analysis)
    tasks, keep = executions.tasks, executions.shown(analysis.reader)
    if analysis.selection:
        device = take(executions.kinds.device, tasks.kind)
        keep &= is_work_selected(analysis, None, device, tasks.start, tasks.end)
    return None if keep.all() else where(keep)


def are_selected(analysis: Analysis, executions: Array) -> Array:
    """Whether each of these rows of all executions is selected. Row -1 is not."""
    if (rows := _selected_rows(analysis)) is None:
        return np.asarray(executions >= 0)
    return np.asarray(take(put(len(executions_of(analysis).tasks), rows), executions) >= 0)


def of_kinds(analysis: Analysis, executions: Array, attribute: str) -> Array:
    """A column of `Kinds` for these rows of all executions, and -1 for row -1."""
    kind = take(executions_of(analysis).tasks.kind, executions)
    return take(getattr(kinds_of(analysis), attribute), kind)


def selected_executions(analysis: Analysis) -> Array:
    """The rows of the selected tasks among all executions."""
    rows = _selected_rows(analysis)
    return np.arange(len(executions_of(analysis).tasks), dtype=np.int32) if rows is None else rows


@result
def selected_tasks(analysis: Analysis) -> Tasks:
    tasks, rows = executions_of(analysis).tasks, _selected_rows(analysis)
    return tasks if rows is None else tasks.take(rows)


@result
def operator_kinds(analysis: Analysis) -> Array:
    """Which kinds are operators. Kernels that only communicate count as communication ops."""
    kinds, strings = kinds_of(analysis), analysis.reader.strings
    on_cores = strings.among(kinds.task_type, "COMMUNICATION")
    on_cores[on_cores] = strings.end_with(kinds.op_name[on_cores], "AivKernel")
    computes = ~strings.among(kinds.task_type, *_NOT_OPERATORS)
    return np.asarray(kinds.is_described & (on_cores | computes))


@result
def selected_operators(analysis: Analysis) -> Array:
    """The rows of the selected operators among all executions."""
    rows = where(take(operator_kinds(analysis), selected_tasks(analysis).kind, False))
    selected = _selected_rows(analysis)
    return rows if selected is None else selected[rows]


@result
def selected_calls(analysis: Analysis) -> Array:
    """Which spans are selected: those in the selected time, and those that launched its tasks."""
    spans, time = spans_of(analysis), analysis.reader.host_time
    if not analysis.selection.cuts_time:
        return spans.shown()
    inside = is_selected(analysis, None, time.ns(spans.begin), time.ns(spans.end))
    launching = launching_calls(analysis, selected_tasks(analysis).track)
    inside[launching[launching >= 0]] = True
    return np.asarray(inside & spans.shown())


def launching_calls(analysis: Analysis, track: Array) -> Array:
    """For each of these tracks, the row of the span that launched it."""
    return take(executions_of(analysis).launches.call, track)


def tensor_sets_of(analysis: Analysis, executions: Array) -> Array:
    """For these rows of all executions, the number of their set of tensors, or -1."""
    return take(executions_of(analysis).tensor_sets.number, executions)


@result
def tensors_of(analysis: Analysis) -> tuple[Side, Side]:
    """The inputs and the outputs, by the number of a set."""
    return split_sides(executions_of(analysis).tensor_sets.raw(), analysis.reader.strings)


@result
def counters_of(analysis: Analysis) -> Counters:
    """The hardware counters, by row of all executions."""
    return pipe_counters(analysis).with_frequencies()


@result
def pipe_counters(analysis: Analysis) -> Counters:
    """The same, for those who ask only for ratios."""
    executions = executions_of(analysis)
    return Counters(analysis.reader, executions.tasks, executions.kinds)


@result
def copies_of(analysis: Analysis) -> tuple[Array, Array] | None:
    return find_copies(analysis.reader, executions_of(analysis).launches.tracks)
