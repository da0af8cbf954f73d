"""The work that each op gave the devices, and how long it took."""

from __future__ import annotations

import re

import numpy as np

from mscodec._columns import Array, Columns, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.selected import all_communication, first_executions
from mscodec.analysis._host.calls import is_event_call
from mscodec.analysis._tasks import executions_of
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import task_origins
from mscodec.analysis._torch.trees import nearest, sum_up

_OPERATOR = re.compile(r"\w+::[\w.]+\Z")


class Work(Columns):
    """Operators, copies, events and communication ops: the slices that an arrow leads to."""

    #: The row among all executions; of a communication op, that of its first task.
    execution: Array
    #: Its kind; -1 for a communication op.
    kind: Array
    device: Array
    start: Array
    end: Array
    op: Array
    is_event: Array


@result
def work_of(analysis: Analysis) -> Work:
    """All of it, selected or not. A collective counts once, and not as its tasks."""
    executions, strings = executions_of(analysis), analysis.reader.strings
    tasks, kinds, launches = executions.tasks, executions.kinds, executions.launches
    call = take(launches.spans.code, take(launches.call, tasks.track))
    is_event = take(is_event_call(analysis), call, False)
    counts = kinds.is_described | strings.among(kinds.host_type, "MEMCPY_ASYNC")
    is_single = take(~kinds.is_outer & ~kinds.is_transfer, tasks.kind, False)
    rows = where(is_single & (is_event | take(counts, tasks.kind, False)))
    kind, op = take(tasks.kind, rows), task_origins(analysis).op
    times = take(tasks.start, rows), take(tasks.end, rows)
    single = Work(rows, kind, take(kinds.device, kind), *times, take(op, rows), is_event[rows])

    ops = all_communication(analysis).ops
    is_shown = ops.has_master & ~ops.is_fused
    ops, first = ops.take(is_shown), first_executions(analysis)[is_shown]
    no_kind, no_event = np.full(len(ops), -1, np.int32), np.zeros(len(ops), bool)
    joint = Work(first, no_kind, ops.device, ops.start, ops.end, take(op, first), no_event)
    return Work.concat([single, joint])


@result
def operators_of(analysis: Analysis) -> Array:
    """By op: the innermost operator, such as `aten::mm`, that is or holds it; else -1.

    Below an operator lies an op with the name of CANN's call, which says less to PyTorch's users.
    """
    ops = ops_of(analysis)
    is_operator = analysis.reader.strings.test(ops.kinds.name, lambda n: bool(_OPERATOR.match(n)))
    return nearest(ops.parent, take(is_operator, ops.kind, False))


def device_times(analysis: Analysis, counted: Array | None = None) -> tuple[Array, Array]:
    """By op: how long its own work took, and all below it. `counted` has a flag for each kind."""
    ops, work = ops_of(analysis), work_of(analysis)
    keep = (work.op >= 0) & analysis.reader.is_timed(work.device)
    work = work.take(keep if counted is None else keep & take(counted, work.kind, False))
    own = np.zeros(len(ops), np.int64)
    np.add.at(own, work.op, work.end - work.start)
    return own, sum_up(ops.parent, own)
