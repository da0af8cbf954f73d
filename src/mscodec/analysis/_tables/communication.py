"""The tables `communication_ops`, `communication_tasks` and `communication_links`."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec import records as r
from mscodec._columns import Array, Columns, Names, Numbers, intern_rows, optional, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import (
    all_communication,
    communication_ops,
    communication_tasks,
    op_connection_ids,
    op_executions,
)
from mscodec.analysis._communication.transfers import sums, traffic_of
from mscodec.analysis._summary.statistics import by_device, totals
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tasks import executions_of
from mscodec.records._internal import NONE


def _labelled(attribute: str, enum: Any) -> c.Make:
    """The format's own values for "not set" become nulls."""

    def label(value: int) -> str | None:
        return None if value in (-1, 255, NONE) else enum.label_of(value)

    return lambda a, rows: Names(a.reader.strings.labels(label, getattr(rows, attribute)))


def _unless_unset(attribute: str) -> c.Make:
    def make(analysis: Analysis, tasks: Any) -> Numbers:
        values: Array = getattr(tasks, attribute)
        return Numbers(values, values != np.iinfo(values.dtype).max)

    return make


def _totals_by_type(analysis: Analysis) -> Columns:
    ops, reader = communication_ops(analysis), analysis.reader
    ops = ops.take(~ops.is_fused & reader.is_timed(ops.device))
    by, rows = {"device": ops.device, "op_type": ops.op_type}, np.arange(len(ops), dtype=np.int32)
    groups = totals(by.values(), np.ones(len(ops), bool), [(rows, ops.end - ops.start)])
    return by_device(groups, by, (ops.op_type < 0) | reader.is_level_0)


def _task_rows(analysis: Analysis) -> Columns:
    own, details = communication_tasks(analysis), all_communication(analysis).details
    ran = executions_of(analysis).tasks.take(own.execution)
    told = {name: take(column, own.detail) for name, column in details.items()}
    return Columns(**vars(ran) | vars(own) | told)


def _task_name(analysis: Analysis, tasks: Any) -> Names:
    hashes = np.where(tasks.detail >= 0, tasks.item_id, np.uint64(0))
    return Names(analysis.reader.strings.names(hashes))


def _bandwidth(analysis: Analysis, tasks: Any) -> Numbers:
    is_timed = analysis.reader.is_timed(tasks.device) & (tasks.detail >= 0)
    is_empty = (tasks.end > tasks.start) & (tasks.data_size == 0)
    return Numbers(tasks.bandwidth, is_timed & (is_empty | (tasks.bandwidth > 0)))


def _op_time(attribute: str) -> c.Make:
    def make(analysis: Analysis, ops: Any) -> Numbers:
        times = traffic_of(analysis).times
        is_known = times.is_known & analysis.reader.is_timed(ops.device)
        return Numbers(getattr(times, attribute), is_known, style="micros")

    return make


def _link_rows(analysis: Analysis) -> Columns:
    ops, moved = communication_ops(analysis), traffic_of(analysis).between_ranks
    keys = {"device": ops.device[moved.op], "group": ops.group[moved.op]} | {
        name: getattr(moved, name) for name in ("local_rank", "remote_rank", "link_type", "is_rdma")
    }
    link, first = intern_rows(*keys.values())
    count = len(first)
    size = sums(link, np.where(moved.is_sized, moved.size, np.inf), count)
    is_sized = size < 2**53  # beyond which a float is not exact, and a size is damage
    rows = Columns(
        **{name: column[first] for name, column in keys.items()},
        transfers=np.bincount(link, minlength=count),
        size=np.where(is_sized, size, 0).astype(np.int64),
        is_sized=is_sized,
        transit=sums(link, moved.duration, count),
    )
    return rows.take(np.lexsort([key[first] for key in reversed(keys.values())]).astype(np.int32))


def _link_bandwidth(analysis: Analysis, links: Any) -> Numbers:
    is_known = links.is_sized & (links.transit > 0) & analysis.reader.is_timed(links.device)
    return Numbers(links.size / np.maximum(links.transit, 1), is_known)


_LINK_TYPE = Column("link_type", "Such as `HCCS` or `ROCE`", _labelled("link_type", r.LinkType))
_GROUP = Column("group", "The communicator", lambda a, t: Names(a.reader.strings.names(t.group)))
_IS_MC2 = Column("is_mc2", "Whether it is fused with computation", "is_fused")
_DATA_TYPE = Column("data_type", "The elements' type", _labelled("data_type", r.HcclDataType))

Table(
    "communication_ops",
    "One row for each collective, send or receive.",
    communication_ops,
    [
        c.DEVICE,
        Column("name", "`<node>_<last digits of the group's hash>_<index>_<run>`", c.named("name")),
        Column("op_type", "Its type; at level 0, its node's name", c.named("op_type")),
        _GROUP,
        c.START._replace(meaning="The first start of its master tasks"),
        c.DURATION._replace(meaning="Up to their last end"),
        Column("index", "Counts the ops of that group on that device"),
        Column("run", "Counts the runs of an op in a graph, from 1"),
        _IS_MC2,
        Column(
            "rank_size",
            "The ranks in the group",
            lambda a, t: Numbers(t.rank_size, (t.rank_size > 0) & (t.rank_size != NONE)),
        ),
        _DATA_TYPE,
        Column("count", "How many elements", lambda a, t: optional(t.count)),
        Column("algorithm", "Its stages, such as `MESH-RING`", c.named("algorithm")),
        Column("relay", "Its relay flag", lambda a, t: Numbers(t.relay > 0, t.relay >= 0)),
        Column("retry", "Its retry flag", lambda a, t: Numbers(t.retry > 0, t.retry >= 0)),
        c.MODEL_ID._replace(value=lambda a, t: c.unless_none(t.model_id)),
        c.CONNECTION_ID._replace(value=lambda a, t: optional(op_connection_ids(a, t).astype("i8"))),
        *c.origin_columns(op_executions),
        Column(
            "transit_ns",
            "How long [its main plane](ranks.md#transit-and-wait) moved data between chips",
            _op_time("transit"),
        ),
        Column("wait_ns", "How long that plane waited for signals", _op_time("wait")),
        Column(
            "synchronization_ns",
            "The part of `wait_ns` before the first transfer",
            _op_time("synchronization"),
        ),
        Column("idle_ns", "The rest of that plane's time", _op_time("idle")),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(r.HcclOpInfo, r.HcclOpInfoLegacy, r.ProfilingDeviceCommResInfo, r.AicpuOpInfo),
    csv=[
        Form(
            "communication_statistic",
            {"Device_id": "device", "OP Type": "op_type", **c.TOTALS_FORM},
            _totals_by_type,
        )
    ],
)

Table(
    "communication_tasks",
    "One row for each copy, reduction or wait that a communication op consists of.",
    _task_rows,
    [
        *c.TASK_IDS,
        Column("name", "Such as `Memcpy` or `Notify_Wait`", _task_name),
        Column("op_name", "Its op", lambda a, t: Names(take(all_communication(a).ops.name, t.op))),
        _GROUP,
        Column("plane", "Its lane within the op", lambda a, t: optional(t.plane)),
        c.START,
        c.DURATION,
        Column("is_master", "Whether it runs on the op's main stream"),
        _IS_MC2,
        Column("bytes", "What it moves", _unless_unset("data_size")),
        Column("bandwidth", "Its speed, in GB/s", _bandwidth),
        Column(
            "estimated_us",
            "The library's own estimate of the duration",
            lambda a, t: Numbers(t.duration_estimated, t.detail >= 0),
        ),
        Column("local_rank", "Its own rank in the group", _unless_unset("local_rank")),
        Column("remote_rank", "The rank at the other end", _unless_unset("remote_rank")),
        Column("notify_id", "The signal that it sends or waits for", _unless_unset("notify_id")),
        _DATA_TYPE,
        _LINK_TYPE,
        Column("transport_type", "Such as `SDMA`", _labelled("transport_type", r.TransportType)),
        Column("rdma_type", "A payload or a notice", _labelled("rdma_type", r.RdmaType)),
        Column("reduce_op", "Such as `SUM`", _labelled("op_type", r.ReduceOp)),
        c.MODEL_ID,
        c.CONNECTION_ID,
    ],
    time="start_ns",
    selects_itself=True,
    reads=(r.HcclInfo,),
)

Table(
    "communication_links",
    "One row for each pair of ranks in a group and each link between them, over the selected ops.",
    _link_rows,
    [
        c.DEVICE,
        _GROUP,
        Column("local_rank", "Its own rank in the group"),
        Column("remote_rank", "The rank at the other end; its own for a copy on the chip"),
        _LINK_TYPE,
        Column("is_rdma", "Whether the transfers are RDMA sends, and not copies"),
        Column("transfers", "How many there were"),
        Column("bytes", "What they moved", lambda a, t: Numbers(t.size, t.is_sized)),
        Column(
            "transit_ns",
            "The sum of their durations",
            lambda a, t: c.times(a, t.device, t.transit, "micros"),
        ),
        Column("bandwidth", "Bytes over that time, in GB/s", _link_bandwidth),
    ],
    selects_itself=True,
)
