"""Which executions, communication ops and calls a database has.

The clients join an op with its tasks, and with a TASK row of its connection id. So an op that a
selection of time cuts is written whole.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, intern_rows, put, take, where
from mscodec.analysis._internal import (
    Analysis,
    CommunicationOps,
    all_communication,
    communication_rows,
    executions_of,
    op_connection_ids,
    selected_calls,
    selected_executions,
    spans_of,
)
from mscodec.records import Level


class Rows(NamedTuple):
    #: Rows among all executions, all ops and all spans.
    executions: Array
    ops: Array
    calls: Array


def rows_of(analysis: Analysis) -> Rows:
    rows, calls = selected_executions(analysis), selected_calls(analysis)
    if not analysis.selection.cuts_time:
        return Rows(rows, communication_rows(analysis), where(calls))
    executions, (tasks, ops, _) = executions_of(analysis), all_communication(analysis)
    is_shown, is_kept = executions.shown(analysis.reader), put(len(executions.tasks), rows) >= 0
    is_touched = put(len(ops), communication_rows(analysis)) >= 0
    is_touched[tasks.op[is_kept[tasks.execution]]] = True
    is_kept[tasks.execution[is_touched[tasks.op]]] = True
    own = where(is_touched & ops.shown(analysis.reader))
    own = own[np.lexsort((ops.start[own], ops.device[own]))]
    is_kept[_launched_with(analysis, ops.take(own), is_kept & is_shown, is_shown)] = True
    rows = where(is_kept & is_shown)
    launching = take(executions.launches.call, executions.tasks.track[rows])
    nodes = take(executions.launches.nodes.spans.row, ops.node[own])
    calls = calls | (put(len(calls), np.append(launching, nodes)) >= 0) & spans_of(analysis).shown()
    return Rows(rows, own, where(calls))


def connection_ids(analysis: Analysis, tracks: Array) -> Array:
    """Of the tasks of these tracks, or -1. In the vendor's files a runtime call holds no task."""
    spans, calls = spans_of(analysis), take(executions_of(analysis).launches.call, tracks)
    calls[take(spans.calls["level"] == Level.RUNTIME, take(spans.code, calls), False)] = -1
    return analysis.reader.connection_ids(calls)


def _launched_with(
    analysis: Analysis, ops: CommunicationOps, is_kept: Array, is_shown: Array
) -> Array:
    """An execution for each connection id of `ops` that no kept one has: the last to start in time.

    The tasks that the AI CPU adds have no call, so this is the kernel that queued them.
    """
    tasks = executions_of(analysis).tasks
    ids = connection_ids(analysis, tasks.track)
    lacking = np.setdiff1d(op_connection_ids(analysis, ops), ids[is_kept])
    rows = where(
        is_shown & (ids >= 0) & np.isin(ids, lacking) & (tasks.start <= ops.end.max(initial=0))
    )
    rows = rows[np.argsort(-tasks.start[rows], kind="stable")]
    return np.asarray(rows[intern_rows(ids[rows])[1]])
