"""Columns, and ways to make them, that several tables share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Names, Numbers, optional, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._steps import task_steps
from mscodec.analysis._tables.table import Column, Value
from mscodec.analysis._tasks import executions_of, kinds_of, launching_calls, of_kinds
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import task_origins
from mscodec.analysis._torch.reading import has_ops
from mscodec.records._internal import NONE

Make = Callable[[Analysis, Any], Any]


def times(analysis: Analysis, device: Array | None, ns: Array, style: str = "stamp") -> Numbers:
    """Points in time, or with the style "micros" durations. Null where their clock is unknown."""
    reader, known = analysis.reader, "is_anchored" if style == "stamp" else "has_rate"
    valid = ns != NULL
    if device is None:
        valid &= getattr(reader.host_time, known)
    elif unknown := [d for d in reader.devices if not getattr(reader.times[d], known)]:
        valid &= ~np.isin(device, unknown)
    return Numbers(ns, valid, style=style)


def unless_none(values: Array, rows: Array | None = None) -> Numbers:
    """Null for the format's own value of none."""
    return Numbers(values, values != NONE, rows)


def named(attribute: str) -> Make:
    return lambda analysis, rows: Names(getattr(rows, attribute))


def named_by_kind(attribute: str) -> Make:
    return lambda analysis, tasks: Names(getattr(kinds_of(analysis), attribute), tasks.kind)


def constant(text: str) -> Make:
    return lambda analysis, rows: Names(np.full(len(rows), analysis.reader.strings.code(text)))


def trimmed(attribute: str, per: float = 1000) -> Make:
    """For CSV: nanoseconds as microseconds, with no zeros at the end."""
    return lambda analysis, rows: Numbers(getattr(rows, attribute) / per, style="trim")


def _start(analysis: Analysis, rows: Any) -> Numbers:
    return times(analysis, getattr(rows, "device", None), rows.start)


def _duration(analysis: Analysis, rows: Any) -> Numbers:
    return times(analysis, getattr(rows, "device", None), rows.end - rows.start, "micros")


def _batch(analysis: Analysis, tasks: Any) -> Numbers:
    if analysis.reader.counts_flips or analysis.reader.is_wide:
        return optional(tasks.batch)
    return Numbers(tasks.batch, tasks.track >= 0)  # it stands only in the host's record


def _connection_id(analysis: Analysis, tasks: Any) -> Numbers:
    ids = analysis.reader.connection_ids(launching_calls(analysis, tasks.track))
    return optional(ids.astype(np.int64))


DEVICE = Column("device", "The number of the NPU")
TIME = Column("time_ns", "Unix time", _start)
START = Column("start_ns", "Unix time", _start)
DURATION = Column("duration_ns", "How long it lasted", _duration)

# Of rows that are executions.
TASK_IDS = (
    DEVICE,
    Column("stream", "The stream's id", lambda a, t: optional(kinds_of(a).stream, t.kind)),
    Column("task", "The task's id, which wraps at 16 bits on the chips before the 950"),
    Column("batch", "Counts the wraps of its stream's ids since collection began", _batch),
    Column("context", "Which part a sub-task is", lambda a, t: optional(t.context)),
)
KERNEL_NAME = Column("kernel_name", "The kernel's name in its track", named_by_kind("kernel_name"))
TASK_TYPE = Column(
    "task_type",
    "The operator's task type; else the host's, as at level 0; else the device's",
    named_by_kind("display_type"),
)
MODEL_ID = Column(
    "model_id", "The model or graph", lambda a, t: unless_none(kinds_of(a).model_id, t.kind)
)
CONNECTION_ID = Column("connection_id", "The row of `apis` that launched it", _connection_id)


def origin_columns(executions: Callable[[Analysis], Array]) -> tuple[Column, ...]:
    """What rows belong to, given their rows among all executions."""

    def ids(values: Array | None, analysis: Analysis, rows: Any) -> Numbers:
        if values is None:  # a column of nulls then takes no time and no memory
            return optional(np.full(1, -1, np.int64), np.zeros(len(rows), np.int32))
        return optional(take(values, executions(analysis)).astype(np.int64, copy=False))

    def op_ids(analysis: Analysis, rows: Any) -> Numbers:
        return ids(task_origins(analysis).op if has_ops(analysis) else None, analysis, rows)

    def op_names(analysis: Analysis, rows: Any) -> Names:
        if not has_ops(analysis):
            return Names(np.full(1, -1, np.int32), np.zeros(len(rows), np.int32))
        return Names(ops_of(analysis).of_kinds("name", op_ids(analysis, rows).values))

    return (
        Column("step", "[Its step](tables.md#steps)", lambda a, t: ids(task_steps(a), a, t)),
        Column("torch_op_id", "The row of `torch_ops` that launched it", op_ids),
        Column("torch_op", "That op's name", op_names),
    )


CORE_KIND = Column(
    "core_kind",
    "`cube` or `vector`",
    lambda a, rows: Names(a.reader.strings.codes(["cube", "vector"]), rows.core_kind.astype("i4")),
)
CORE_ID = Column("core_id", "The core's number", lambda a, rows: rows.core_id.astype(np.int32))

# Of rows that belong to an `execution`, which may be lost.
STREAM = Column(
    "stream", "The stream's id", lambda a, rows: optional(of_kinds(a, rows.execution, "stream"))
)
TASK = Column("task", "The task's id")
TASK_NAME = Column(
    "name", "The task's name in `tasks`", lambda a, rows: Names(of_kinds(a, rows.execution, "name"))
)
OP_NAME = Column(
    "op_name", "Its operator's name", lambda a, rows: Names(of_kinds(a, rows.execution, "op_name"))
)


def _task_start(analysis: Analysis, rows: Any) -> Numbers:
    start = take(executions_of(analysis).tasks.start, rows.execution, NULL)
    return times(analysis, rows.device, start)


TASK_START = Column(
    "task_start_ns", "The task's `start_ns`, which tells its runs apart", _task_start
)

#: How the vendor's files of totals end.
TOTALS_FORM: dict[str, Value] = {
    "Count": "count",
    "Total Time(us)": trimmed("total"),
    "Min Time(us)": trimmed("low"),
    "Avg Time(us)": trimmed("mean"),
    "Max Time(us)": trimmed("high"),
    "Ratio(%)": trimmed("ratio", 1),
}
