"""Links that are slower than others of their type, at transfers of about the same size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Columns, intern_rows, offsets_of, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._communication.transfers import traffic_of

#: A small transfer has a lower bandwidth on any link. Sizes of one class are within 9%.
_CLASSES_PER_DOUBLING = 8
#: A link is slow below this share of the others' bandwidth.
_SLOW = 0.8


class _Rates(Columns):
    """A row for each link and class of sizes."""

    link: Array
    link_type: Array
    is_rdma: Array
    size_class: Array
    size: Array
    duration: Array


class Links(NamedTuple):
    """Of one device."""

    #: For each link: its group, and the rank within that at the other end.
    ends: list[tuple[str | None, int]]
    #: The same of its own ends.
    places: set[tuple[str | None, int]]
    rates: _Rates


class SlowLink(NamedTuple):
    group: str | None
    remote_rank: int
    #: In GB/s: its own, and that of the others at the same transfers.
    bandwidth: float
    usual_bandwidth: float
    excess_ns: int


def links_of(analysis: Analysis, device: int) -> Links:
    ops, moved = communication_ops(analysis), traffic_of(analysis).between_ranks
    is_timed = (moved.size > 0) & (moved.duration > 0)
    moved = moved.take((ops.device[moved.op] == device) & is_timed & ~moved.is_local)
    group, strings = ops.group[moved.op], analysis.reader.strings
    link, first = intern_rows(group, moved.remote_rank)
    names = list(map(strings.name, group[first].tolist()))
    ends = list(zip(names, moved.remote_rank[first].tolist(), strict=True))
    places = set(zip(names, moved.local_rank[first].tolist(), strict=True))
    size_class = (np.log2(moved.size) * _CLASSES_PER_DOUBLING).astype(np.int32)
    keys = link, moved.link_type, moved.is_rdma, size_class
    row, first = intern_rows(*keys)
    sums = [np.bincount(row, column) for column in (moved.size, moved.duration)]
    return Links(ends, places, _Rates(*[key[first] for key in keys] + sums))


def slowest_links(devices: Sequence[Links | None]) -> list[SlowLink | None]:
    """For each device, the slow link that cost it most time."""
    parts = [links.rates for links in devices if links]
    if not sum(map(len, parts)):
        return [None] * len(devices)
    expected = iter(np.split(_usual_ns(_Rates.concat(parts)), np.cumsum(list(map(len, parts)))))
    return [links and _slowest(links, next(expected)) for links in devices]


def _usual_ns(rates: _Rates) -> Array:
    """What each row would take at the upper median of the others' bandwidths; with none, 0."""
    kind, _ = intern_rows(rates.link_type, rates.is_rdma, rates.size_class)
    bandwidth = rates.size / rates.duration
    order = np.lexsort((bandwidth, kind))
    counts, usual = np.bincount(kind), np.zeros(len(kind))
    middles = offsets_of(counts)[:-1] + (counts - 1) // 2
    places = where(counts[kind[order]] > 1)
    rows = order[places]
    middle = middles[kind[rows]]
    usual[rows] = rates.size[rows] / bandwidth[order[middle + (places <= middle)]]
    return usual


def _slowest(links: Links, usual_ns: Array) -> SlowLink | None:
    rates, compares = links.rates, usual_ns > 0
    size, took, usual = (
        np.bincount(rates.link, column * compares)
        for column in (rates.size, rates.duration, usual_ns)
    )
    excess = (took - usual) * (usual < _SLOW * took)
    if not excess.any():
        return None
    link = int(excess.argmax())
    bandwidths = float(size[link] / took[link]), float(size[link] / usual[link])
    return SlowLink(*links.ends[link], *bandwidths, round(excess[link]))
