"""The figures of the communication files. An *entry* is an op, or a sum of ops."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Columns, distinct, intern_rows, put, take, where
from mscodec._lazy import cached_property
from mscodec.analysis._internal import (
    Analysis,
    OpTimes,
    Transfers,
    communication_ops,
    sums,
    traffic_of,
)
from mscodec.records import LinkType

#: The files have megabytes and milliseconds.
MEGA = 1e6
#: The first five are those of the bandwidth info, and only the matrix has the last.
TRANSPORTS = ("RDMA", "HCCS", "PCIE", "SDMA", "SIO", "LOCAL")
RDMA, HCCS, PCIE, SDMA, SIO, LOCAL = range(len(TRANSPORTS))
SLOTS = 5
_OF_LINKS = {
    LinkType.ON_CHIP: LOCAL,
    LinkType.HCCS: HCCS,
    LinkType.HCCS_SW: HCCS,
    LinkType.PCIE: PCIE,
    LinkType.SIO: SIO,
}
_LARGE_COPY, _LARGE_SEND = 32 * MEGA, MEGA / 2


class Transports(Columns):
    """`SLOTS` rows for each entry."""

    size: Array
    duration: Array
    large_ratio: Array


class Packets(Columns):
    """The transfers of one size, in order of `slot`: their row of `Transports`."""

    slot: Array
    size: Array
    count: Array
    duration: Array


class Links(Columns):
    """The transfers from one rank to another, in order of `entry`."""

    entry: Array
    source: Array
    target: Array
    #: That of the last transfer, or -1.
    transport: Array
    size: Array
    duration: Array


class Figures(NamedTuple):
    times: OpTimes
    transports: Transports
    packets: Packets


def ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole != 0).round(4)


def ops_by_device(analysis: Analysis) -> dict[int, Array]:
    """The rows among the selected ops, on each device that has some and whose clock is known."""
    device = communication_ops(analysis).device
    found = distinct(device[analysis.reader.is_timed(device)])
    return {number: where(device == number) for number in found.tolist()}


class Sheet:
    """The ops of one set of files. `rows` are among the selected ops, in the files' order."""

    def __init__(self, analysis: Analysis, rows: Array) -> None:
        self.strings, ops = analysis.reader.strings, communication_ops(analysis)
        self.name, self.start = ops.name[rows], ops.start[rows]
        #: The group's hash as a text, even where its name is known.
        self.group = self.strings.labels(lambda key: str(key or "N/A"), ops.group[rows])
        self._traffic, self._rows, self._place = traffic_of(analysis), rows, put(len(ops), rows)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def figures(self) -> Figures:
        """With an entry for each op."""
        return self.summed(np.arange(len(self), dtype=np.int32), len(self))

    @cached_property
    def links(self) -> Links:
        return self.summed_links(np.arange(len(self), dtype=np.int32))

    def summed(self, entries: Array, count: int) -> Figures:
        """`entries` has the entry of each op."""
        own = vars(self._traffic.times.take(self._rows))
        times = OpTimes(**{name: sums(entries, column, count) for name, column in own.items()})
        moved = self._traffic.transfers
        moved, entry = self._of_entries(moved.take(~moved.is_local), entries)
        transport = _transports(moved, SDMA)
        slot, slots = entry * SLOTS + transport, count * SLOTS
        is_large = moved.size > np.where(moved.is_rdma, _LARGE_SEND, _LARGE_COPY)
        large = np.bincount(slot[is_large & (transport != SDMA)], minlength=slots)
        transports = Transports(
            sums(slot, moved.size, slots),
            sums(slot, moved.duration, slots),
            ratio(large, np.bincount(slot, minlength=slots)),
        )
        for column in (transports.size, transports.duration):  # SDMA makes every copy
            column[SDMA::SLOTS] += sum(column[link::SLOTS] for link in (HCCS, PCIE, SIO))
        packet, first = intern_rows(slot, moved.size.view(np.int64))
        duration = sums(packet, moved.duration, len(first))
        packets = Packets(slot[first], moved.size[first], np.bincount(packet), duration)
        return Figures(times, transports, packets.take(np.argsort(packets.slot, kind="stable")))

    def summed_links(self, entries: Array) -> Links:
        moved, entry = self._of_entries(self._traffic.between_ranks, entries)
        link, first = intern_rows(entry, moved.local_rank, moved.remote_rank)
        links = Links(
            entry=entry[first],
            source=moved.local_rank[first],
            target=moved.remote_rank[first],
            transport=put(len(first), link, _transports(moved, -1)),
            size=sums(link, moved.size, len(first)),
            duration=sums(link, moved.duration, len(first)),
        )
        return links.take(np.argsort(links.entry, kind="stable"))

    def _of_entries(self, moved: Transfers, entries: Array) -> tuple[Transfers, Array]:
        entry = take(entries, self._place[moved.op])
        return moved.take(entry >= 0), entry[entry >= 0]


def _transports(moved: Transfers, other: int) -> Array:
    found = np.full(len(moved), other, np.int32)
    for link, transport in _OF_LINKS.items():
        found[moved.link_type == link] = transport
    found[moved.is_rdma] = RDMA
    return found
