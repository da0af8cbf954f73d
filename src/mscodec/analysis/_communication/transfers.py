"""What the selected communication ops moved over which link, and where their time went."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Columns, intern_rows, put, sort_by, sortable, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.ops import closing_reach, stated_sizes
from mscodec.analysis._communication.selected import (
    all_communication,
    communication_ops,
    communication_rows,
)
from mscodec.analysis._communication.walk import walk
from mscodec.records import LinkType, RdmaType, TransportType
from mscodec.records._internal import NONE


class Transfers(Columns):
    """Copies and RDMA transfers: op by op, and in an op plane by plane."""

    #: The row among the selected ops.
    op: Array
    #: Within the group. A copy on one chip has the same rank at both ends.
    local_rank: Array
    remote_rank: Array
    link_type: Array
    is_rdma: Array
    #: In bytes; as floats, whose sums cannot wrap. 0 unless all of its tasks state theirs.
    size: Array
    is_sized: Array
    duration: Array

    @property
    def is_local(self) -> Array:
        return np.asarray(~self.is_rdma & (self.link_type == LinkType.ON_CHIP))


class OpTimes(Columns):
    """In ns, on the main plane of each selected op."""

    elapsed: Array
    transit: Array
    wait: Array
    #: The part of `wait` before the first transfer.
    synchronization: Array
    #: Whether the plane's tasks say what they do. At level 0 they do not.
    is_known: Array

    @property
    def idle(self) -> Array:
        return np.asarray(self.elapsed - self.transit - self.wait)


class Traffic(NamedTuple):
    times: OpTimes
    transfers: Transfers
    #: Those of a known rank. A payload of no rank starts no transfer here, so they can differ.
    between_ranks: Transfers


@result
def traffic_of(analysis: Analysis) -> Traffic:
    """An op counts whole, also where its tasks reach beyond the selection."""
    planes = _Planes(analysis)
    last, rows, transfers = planes.walk(np.ones(len(planes.op), bool))
    has_rank = planes.told("local_rank", NONE) != NONE
    is_same = has_rank[planes.is_payload].all()
    ranked = transfers.take(has_rank[rows]) if is_same else planes.walk(has_rank)[2]
    return Traffic(planes.times(last, rows[~transfers.is_local]), transfers, ranked)


def sums(groups: Array, values: Array, count: int) -> Array:
    """The sum of `values` in each of `count` groups. Integers stay exact."""
    totals = np.zeros(count, values.dtype)
    np.add.at(totals, groups, values)
    return totals


class _Planes:
    """The tasks of the selected ops, plane by plane, each in order of start.

    A *lane* is one plane of one op. An op's lanes are in order of their first tasks.
    """

    def __init__(self, analysis: Analysis) -> None:
        tasks, ops, self._details = all_communication(analysis)
        strings, selected = analysis.reader.strings, communication_ops(analysis)
        self._op_count = len(selected)
        op = take(put(len(ops), communication_rows(analysis)), tasks.op)
        rows = sort_by(sortable(tasks.start), op, len(selected))[0]
        lane, first = intern_rows(op[rows], tasks.plane[rows])
        self._lane_op = op[rows[first]]
        is_master = tasks.is_master[rows]
        self._master_lane = put(len(selected), op[rows[is_master]], lane[is_master], True)
        self._reach = take(closing_reach(strings, selected.name), self._lane_op)

        order, _, self._offsets = sort_by(np.zeros(len(rows), np.uint64), lane, len(first))
        rows, self.lane = rows[order], lane[order]
        self.op, self.detail = op[rows], tasks.detail[rows]
        self.start, self.end = tasks.start[rows], tasks.end[rows]
        name = strings.names(self._details["item_id"])
        is_sdma = self._details["transport_type"] == TransportType.SDMA
        is_copy = strings.among(name, "Memcpy", "Reduce_Inline") & is_sdma
        self.is_copy = take(is_copy, self.detail, False)
        self.is_wait = take(strings.among(name, "Notify_Wait"), self.detail, False)
        self.is_payload = self.told("rdma_type", 0) == RdmaType.RDMA_SEND_PAYLOAD

    def told(self, name: str, fill: int, rows: Array | slice = slice(None)) -> Array:
        """A field of the tasks' `HcclInfo`."""
        return take(self._details[name], self.detail[rows], fill)

    def walk(self, may_start: Array) -> tuple[Array, Array, Transfers]:
        """The row with which each row ends, the rows that start a transfer, and the transfers."""
        sizes = stated_sizes(self._details, self.detail)
        last, sizes = walk(self._offsets, self._reach, self.is_payload, may_start, sizes)
        rows = where((last >= 0) & (self.is_copy | self.is_payload))
        local, remote = self.told("local_rank", 0, rows), self.told("remote_rank", 0, rows)
        transfers = Transfers(
            op=self.op[rows],
            local_rank=local,
            remote_rank=np.where(remote == NONE, local, remote),
            link_type=self.told("link_type", 0, rows),
            is_rdma=self.is_payload[rows],
            size=np.nan_to_num(sizes[rows]),
            is_sized=~np.isnan(sizes[rows]),
            duration=self.end[last[rows]] - self.start[rows],
        )
        return last, rows, transfers

    def times(self, last: Array, moves: Array) -> OpTimes:
        """`moves` are the rows that start a transfer to another chip."""
        lane, count, first = self.lane, len(self._lane_op), self._offsets[:-1]
        waits = where((last >= 0) & self.is_wait & ~self.is_payload)
        first_move = put(count, lane[moves], moves, keep_first=True)[lane[waits]]
        early = waits[(first_move < 0) | (waits < first_move)]
        transit, wait, synchronization = (
            sums(lane[rows], self.end[last[rows]] - self.start[rows], count)
            for rows in (moves, waits, early)
        )
        elapsed = np.maximum.reduceat(self.end, first) - self.start[first]
        is_known = np.logical_or.reduceat(self.detail >= 0, first)
        is_active = put(count, lane[np.append(moves, waits)]) >= 0
        return OpTimes(elapsed, transit, wait, synchronization, is_known).take(
            self._main_lanes(is_active)
        )

    def _main_lanes(self, is_active: Array) -> Array:
        """That of the first master task.

        Under FFTS+ it may hold only local copies. The first with the most tasks then stands in.
        """
        lengths = np.diff(self._offsets)
        by_length = sort_by(sortable(-lengths.astype(np.int64)), self._lane_op, self._op_count)
        longest = by_length[0][by_length[2][:-1]]
        own = self._master_lane
        return np.where(~is_active[own] & is_active[longest], longest, own)
