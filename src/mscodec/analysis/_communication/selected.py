"""The builders of communication: all of it, and the ops and tasks that are selected."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, put, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.expansion import add_expanded, expanded_streams
from mscodec.analysis._communication.ops import (
    Communication,
    CommunicationOps,
    CommunicationTasks,
    host_communication,
    set_bandwidths,
)
from mscodec.analysis._tasks import executions_of
from mscodec.analysis._windows import is_work_selected


@result
def all_communication(analysis: Analysis) -> Communication:
    reader, executions = analysis.reader, executions_of(analysis)
    found = host_communication(reader, executions)
    if streams := expanded_streams(analysis):
        found = add_expanded(reader, executions, streams, found)
    set_bandwidths(found, reader.strings)
    return found


@result
def first_executions(analysis: Analysis) -> Array:
    """For each of all ops, the execution of the task that it launched first."""
    tasks, ops, _ = all_communication(analysis)
    return put(len(ops), tasks.op, tasks.execution, keep_first=True)


@result
def communication_rows(analysis: Analysis) -> Array:
    """The rows of the selected ops among all, in order of device and start."""
    ops = all_communication(analysis).ops
    rows = where(ops.has_master & _is_shown(analysis, ops, first_executions(analysis)))
    return np.asarray(rows[np.lexsort((ops.start[rows], ops.device[rows]))])


@result
def communication_ops(analysis: Analysis) -> CommunicationOps:
    """The selected ops."""
    return all_communication(analysis).ops.take(communication_rows(analysis))


def op_executions(analysis: Analysis) -> Array:
    """For each selected op, the execution of its first task."""
    return take(first_executions(analysis), communication_rows(analysis))


@result
def communication_tasks(analysis: Analysis) -> CommunicationTasks:
    """The selected tasks, in order of device and start. `op` is a row among all ops."""
    tasks = all_communication(analysis).tasks
    rows = where(_is_shown(analysis, tasks, tasks.execution))
    return tasks.take(rows[np.argsort(tasks.execution[rows], kind="stable")])


def op_connection_ids(analysis: Analysis, ops: CommunicationOps) -> Array:
    spans = executions_of(analysis).launches.nodes.spans
    return analysis.reader.connection_ids(take(spans.row, ops.node))


def _is_shown(
    analysis: Analysis, rows: CommunicationOps | CommunicationTasks, executions: Array
) -> Array:
    has_begun = rows.start >= analysis.reader.times.begin_ns(rows.device)
    return np.asarray(
        has_begun & is_work_selected(analysis, executions, rows.device, rows.start, rows.end)
    )
