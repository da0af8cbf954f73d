"""Communication tasks and ops, as the host launched them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    Strings,
    group_starts,
    intern_rows,
    put,
    rank_in_group,
    sort_by,
    sortable,
    take,
    where,
)
from mscodec.analysis._host.launches import DETAILS
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._reading.reader import Reader
from mscodec.records import HcclAlgorithm, HcclOpInfo, HcclOpInfoLegacy
from mscodec.records._internal import NONE

#: A plane outside 0 to this counts as damage.
MOST_PLANES = 4095


class CommunicationTasks(Columns):
    #: The row among all executions.
    execution: Array
    op: Array
    device: Array
    start: Array
    end: Array
    #: The hash of the group, or 0.
    group: Array
    plane: Array
    is_master: Array
    #: Whether it is part of computation fused with communication (MC2).
    is_fused: Array
    #: The row in the details, or -1.
    detail: Array
    #: In GB/s; 0 if its size or its time is not known.
    bandwidth: Array


class CommunicationOps(Columns):
    """Texts are codes of `Strings`, and -1 is missing."""

    device: Array
    start: Array
    end: Array
    #: An op with no master task has no extent, and is not shown.
    has_master: Array
    is_fused: Array
    name: Array
    op_type: Array
    group: Array
    #: Its place among the ops of its group, and how often it has run, as in its name.
    index: Array
    run: Array
    #: Its place among only the collectives of its group, which every rank makes; else -1.
    collective_index: Array
    #: The number of its node span.
    node: Array
    model_id: Array
    rank_size: Array
    relay: Array
    retry: Array
    data_type: Array
    algorithm: Array
    count: Array

    def shown(self, reader: Reader) -> Array:
        """Which ops belong to the capture, whatever is selected."""
        return np.asarray(self.has_master & (self.start >= reader.times.begin_ns(self.device)))


class Communication(NamedTuple):
    tasks: CommunicationTasks
    ops: CommunicationOps
    #: A column for each of `DETAILS`.
    details: dict[str, Array]


def host_communication(reader: Reader, executions: Executions) -> Communication:
    launches, kinds, strings = executions.launches, executions.kinds, reader.strings
    spans, nodes, infos = launches.spans, launches.nodes, launches.transfers.infos.distinct
    rows = where(take(kinds.is_transfer, executions.tasks.kind, False))
    launched = take(launches.tracks.tick, executions.tasks.track[rows])
    rows = rows[np.argsort(launched, kind="stable")]
    ran = executions.tasks.take(rows)
    device = take(kinds.device, ran.kind)
    transfer, node = take(launches.transfer, ran.track), take(launches.node, ran.track)
    detail = launches.transfers.info(transfer, ran.context)

    op_infos = _read_op_infos(reader)
    owners = nodes.spans.find(op_infos["thread_id"], op_infos["timestamp"], outermost=True)
    root = node if nodes.spans.root is None else take(nodes.spans.root, node)
    op_info = take(put(len(nodes.spans) if len(owners) else 0, owners, keep_first=True), root)
    group = take(infos["group_name"], detail, 0)
    group = np.where(group == 0, take(op_infos["group_name"], op_info, 0), group)

    node_name = strings.names(take(spans.calls["item_id"], take(nodes.spans.code, node), 0))
    began = take(spans.begin, take(nodes.spans.row, node))
    index, collective_index = reader.op_indices(device, began) or number_ops(
        strings, device, group, node_name, began, ran.start > reader.times.begin_ns(device)
    )
    run = rank_in_group(intern_rows(ran.track, ran.context)[0]) + 1
    run += reader.earlier_runs(device, take(kinds.stream, ran.kind), ran)
    op, first = intern_rows(device, group, node_name, index, run)

    type_names = take(spans.type_names, take(launches.transfers.spans.code, transfer))
    tasks = CommunicationTasks(
        execution=rows,
        op=op,
        device=device,
        start=ran.start,
        end=ran.end,
        group=group,
        plane=_planes(reader, take(infos["plane_id"].astype(np.int64), detail, NONE)),
        is_master=strings.among(type_names, "master"),
        is_fused=np.zeros(len(rows), bool),
        detail=detail,
        bandwidth=np.zeros(len(rows)),
    )
    basic = take(nodes.first_basic, node[first])
    op_type = strings.names(take(nodes.records.basics.distinct["op_type"], basic, 0))
    last_detail = take(detail, put(len(first), np.where(detail >= 0, op, np.int32(-1))))
    ops = CommunicationOps(
        device=device[first],
        **extents(tasks, len(first)),
        is_fused=np.zeros(len(first), bool),
        name=op_names(strings, node_name[first], group[first], index[first], run[first]),
        op_type=node_name[first] if reader.is_level_0 else op_type,
        group=group[first],
        index=index[first],
        run=run[first],
        collective_index=collective_index[first],
        node=node[first],
        model_id=take(kinds.model_id, ran.kind[first]),
        rank_size=take(infos["rank_size"].astype(np.int64), last_detail),
        **op_settings(op_infos, op_info[first]),
    )
    return Communication(tasks, ops, {name: np.ascontiguousarray(infos[name]) for name in DETAILS})


def extents(tasks: CommunicationTasks, op_count: int) -> dict[str, Array]:
    """An op lasts from the earliest start to the latest end of its master tasks."""
    masters = tasks.take(tasks.is_master)
    start, end = np.full(op_count, 2**62), np.full(op_count, -(2**62))
    np.minimum.at(start, masters.op, masters.start)
    np.maximum.at(end, masters.op, masters.end)
    return {"start": start, "end": end, "has_master": start <= end}


def op_names(strings: Strings, name: Array, group: Array, index: Array, run: Array) -> Array:
    def stem(name: int, group: int) -> str:
        return f"{strings.text(name) or 'N/A'}_{str(group)[-3:] if group else 'N/A'}"

    kind, first = intern_rows(name, group)
    stems = list(map(stem, name[first].tolist(), group[first].tolist()))
    rows = zip(kind.tolist(), index.tolist(), run.tolist(), strict=True)
    return strings.codes([f"{stems[kind]}_{index}_{run}" for kind, index, run in rows])


def op_settings(infos: dict[str, Array], rows: Array) -> dict[str, Array]:
    names = ("relay", "retry", "count", "data_type")
    numbers = {name: take(infos[name].astype(np.int64), rows) for name in names}
    return {**numbers, "algorithm": take(infos["algorithm"], rows)}


def _read_op_infos(reader: Reader) -> dict[str, Array]:
    def stages(value: int) -> str:
        used = [stage for shift in range(0, 16, 4) if (stage := value >> shift & 15)]
        return "-".join(map(HcclAlgorithm.label_of, used or [0]))

    current, legacy = reader.columns(HcclOpInfo), reader.columns(HcclOpInfoLegacy)
    current["algorithm"] = reader.strings.names(current.pop("alg_type"))
    legacy["algorithm"] = reader.strings.labels(stages, legacy.pop("alg_type"))
    return {name: np.concatenate([current[name], legacy[name]]) for name in current}


def _is_one_way(name: str) -> bool:
    return "send" in name.lower() or "receive" in name.lower()


def number_ops(
    strings: Strings, device: Array, group: Array, name: Array, began: Array, counts: Array
) -> tuple[Array, Array]:
    """`index` and `collective_index` of rows that are in order of launch."""
    apart = strings.test(name, lambda name: "AicpuKernel" in name)
    counter, one_way = intern_rows(device, group, apart)[0], strings.test(name, _is_one_way)
    index = _count_up(counter, began, counts)
    if not one_way.any():
        return index, index
    return index, np.where(one_way, np.int32(-1), _count_up(counter, began, counts & ~one_way))


def _count_up(counter: Array, began: Array, counts: Array) -> Array:
    """Each counter starts at -1, and goes up at a task that `counts` and is of a later op."""
    order = np.argsort(counter, kind="stable")
    counter = counter[order].astype(np.int64)
    recency = np.unique(began, return_inverse=True)[1][order] + 1
    latest = np.maximum.accumulate(counter << 32 | recency * counts[order])
    steps = np.cumsum(group_starts(latest) & counts[order])
    first = where(group_starts(counter))
    index = np.empty(len(order), np.int32)
    index[order] = steps - (steps[first] - counts[order][first])[counter] - 1
    return index


def _planes(reader: Reader, stored: Array) -> Array:
    if (is_damaged := (stored > MOST_PLANES) & (stored != NONE)).any():
        message = f"{is_damaged.sum()} communication tasks have a plane above {MOST_PLANES}"
        reader.report("bad_plane", message, "they count as having none", is_damaged.sum())
    return np.where(stored > MOST_PLANES, -1, stored).astype(np.int32)


def closing_reach(strings: Strings, names: Array) -> Array:
    """In ops of these names, how many tasks lie between RDMA payloads and their confirmation."""
    return np.where(strings.test(names, _is_one_way), np.uint8(1), np.uint8(3))


def stated_sizes(details: dict[str, Array], rows: Array) -> Array:
    """In bytes: 0 for a task with no record, and NaN where the record leaves it unset."""
    stated = details["data_size"]
    return take(np.where(stated != np.iinfo(stated.dtype).max, stated, np.nan), rows, 0)


def set_bandwidths(communication: Communication, strings: Strings) -> None:
    """Bandwidth is bytes over duration.

    An RDMA send returns before its data arrives. So a series of sends is timed together, up to
    the task that confirms it.
    """
    tasks, details = communication.tasks, communication.details
    size = stated_sizes(details, tasks.detail)
    is_known = (tasks.end > tasks.start) & ~np.isnan(size)
    np.divide(size, tasks.end - tasks.start, out=tasks.bandwidth, where=is_known)
    is_payload = take(details["rdma_type"] == 1, tasks.detail, False)
    if not is_payload.any():
        return
    lane, first = intern_rows(tasks.op, tasks.plane)
    order, _, offsets = sort_by(sortable(tasks.start), lane, len(first))
    lane, is_payload = lane[order], is_payload[order]
    is_start = group_starts(lane, is_payload)
    starts, series = where(is_start), np.cumsum(is_start) - 1
    names = take(communication.ops.name, tasks.op[order[starts]])
    closing = np.append(starts[1:], [len(order)]) + closing_reach(strings, names)
    is_closed = is_payload[starts] & (closing < offsets[lane[starts] + 1])
    lasted = tasks.end[order[np.where(is_closed, closing, starts)]] - tasks.start[order[starts]]
    rate = np.add.reduceat(size[order], starts) / np.maximum(lasted, 1)
    timed = (is_closed & (lasted > 0))[series]
    tasks.bandwidth[order[timed]] = np.nan_to_num(rate)[series[timed]]
