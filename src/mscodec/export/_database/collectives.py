"""COMMUNICATION_OP and COMMUNICATION_TASK_INFO. An opId is a row among all ops."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Names, Numbers, put, take, where
from mscodec.analysis._internal import (
    Analysis,
    all_communication,
    executions_of,
    op_connection_ids,
)
from mscodec.export._database.conventions import (
    ABSENT,
    INVALID,
    UNRECORDED,
    device_times,
    or_none,
)
from mscodec.export._database.writing import Database, Values
from mscodec.records._internal import NONE


def add_ops(database: Database, analysis: Analysis, rows: Array) -> None:
    ops = all_communication(analysis).ops.take(rows)
    columns: dict[str, Values] = {
        "opName": Names(ops.name),
        "startNs": device_times(analysis, ops.device, ops.start),
        "endNs": device_times(analysis, ops.device, ops.end),
        "connectionId": op_connection_ids(analysis, ops),
        "groupName": _group_names(analysis, ops.group, ops.is_fused),
        "opId INTEGER PRIMARY KEY": rows,
        "relay": ops.relay,
        "retry": ops.retry,
        "dataType": _enumerated(ops.data_type),
        "algType": Names(ops.algorithm),
        "count NUMERIC": ops.count,
        "opType": Names(ops.op_type),
        "deviceId": ops.device,
        "rankSize": np.where(ops.is_fused, or_none(ops.rank_size), np.maximum(ops.rank_size, 0)),
    }
    database.add("COMMUNICATION_OP", columns, ABSENT)


def add_tasks(database: Database, analysis: Analysis, executions: Array) -> None:
    tasks, ops, details = all_communication(analysis)
    is_written = put(len(executions_of(analysis).tasks), executions)[tasks.execution] >= 0
    rows = where(is_written & (tasks.start >= analysis.reader.times.begin_ns(tasks.device)))
    tasks = tasks.take(rows[np.argsort(tasks.execution[rows], kind="stable")])

    def told(name: str) -> Array:
        """-1 for a task with no record."""
        return take(details[name].astype(np.int64), tasks.detail)

    columns: dict[str, Values] = {
        "name": Names(ops.name, tasks.op),
        "globalTaskId": tasks.execution,
        "taskType": Names(analysis.reader.strings.names(details["item_id"]), tasks.detail),
        "planeId": or_none(tasks.plane),
        "groupName": _group_names(analysis, tasks.group, tasks.is_fused),
        "notifyId": told("notify_id"),
        "rdmaType": _enumerated(told("rdma_type")),
        "srcRank": or_none(told("local_rank")),
        "dstRank": or_none(told("remote_rank")),
        "transportType": _enumerated(told("transport_type")),
        "size": told("data_size"),
        "dataType": _enumerated(told("data_type")),
        "linkType": _enumerated(told("link_type")),
        "opId": tasks.op,
        "isMaster": tasks.is_master,
        "bandwidth": Numbers(tasks.bandwidth * 1e9, analysis.reader.is_timed(tasks.device)),
    }
    database.add_index("CommunicationTaskIndex", "COMMUNICATION_TASK_INFO", "globalTaskId")
    database.add("COMMUNICATION_TASK_INFO", columns, ABSENT)


def _enumerated(values: Array) -> Array:
    return np.select([values < 0, values == NONE], [UNRECORDED, INVALID], values)


def _group_names(analysis: Analysis, groups: Array, is_fused: Array) -> Names:
    strings = analysis.reader.strings

    def name(group: int, is_mc2: bool) -> str:
        return (strings.name(group) or ABSENT) + " Aicpu" * is_mc2

    return Names(strings.labels(name, groups, is_fused))
