"""The tables `hbm`, `ddr` and `llc`: how fast a device's memories are read and written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from mscodec._columns import Array, Columns
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._samples.room import constant_column
from mscodec.analysis._samples.series import add_up
from mscodec.analysis._samples.source import LARGEST_COUNT, LARGEST_UNIT, Source
from mscodec.analysis._tables.samples import (
    VENDOR_MB_S,
    for_vendor,
    groups,
    labelled,
    measured,
    report,
    sample_table,
)
from mscodec.analysis._tables.table import Column, CounterForm
from mscodec.records import DdrSample, HbmSample, LlcSample

_ALL_MASTERS = np.uint32(0xFFFF_FFFF)
_ONE_SLOT = np.zeros(1, np.int8)
#: The platforms that move 32 bytes at a time, and not 16.
_WIDE_DDR = (1, 2, 3, 4)
#: By direction: the events that count lines, hits and requests.
_LLC_EVENTS = {
    "read": ((0x0, 0x1), (0x2, 0x13, 0x22, 0x36), (0x20, 0x34)),
    "write": ((0x0, 0x1), (0x3, 0x14, 0x23, 0x37), (0x21, 0x35)),
}
#: The vendor's weight. It seems to be that of a line of 64 bytes, applied twice.
_LLC_BYTES = 4096

_DIRECTION = Column(
    "direction", "`read` or `write`", labelled("event", lambda event: "write" if event else "read")
)
_BANDWIDTH = Column(
    "bandwidth", "In GB/s, since the sample before. Null for the first", measured("bandwidth")
)
_WAY = {"way": labelled("event", lambda event: "Write" if event else "Read")}
_HEADERS = ("Metric", "Read(MB/s)", "Write(MB/s)")


def _bandwidth_counter(layer: str, sort_index: int, name: str, unit: str, **by: str) -> CounterForm:
    def known(analysis: Analysis, rows: Any) -> Any:
        return rows.bandwidth * VENDOR_MB_S

    vendor = for_vendor("bandwidth", VENDOR_MB_S)
    place = layer, layer.upper(), sort_index
    return CounterForm(*place, name, unit, known, by={**by, **_WAY}, vendor=vendor)


def _mean(values: Array, factor: float = VENDOR_MB_S) -> float:
    """As the vendor's, it counts as 0 what is unknown, such as the first rate of a series."""
    return float(np.nan_to_num(values).mean() * factor) if len(values) else np.nan


def _both_means(rows: Any) -> tuple[float, float]:
    return _mean(rows.bandwidth[rows.event == 0]), _mean(rows.bandwidth[rows.event != 0])


def _hbm(rows: Any, source: Source) -> Columns:
    bandwidth = source.rates(rows, rows.count, rows.stack, rows.event, 32, None)
    return Columns(start=rows.start, stack=rows.stack, event=rows.event, bandwidth=bandwidth)


def _hbm_lines(analysis: Analysis, rows: Any) -> Iterator[tuple[Any, ...]]:
    stacks = [(stack, *_both_means(own)) for stack, own in groups(rows, rows.stack)]
    known = (means[~np.isnan(means)] for means in np.array(stacks).T[1:])
    yield "Average", *(f"{means.mean():.3f}" if len(means) else None for means in known)
    yield from stacks


sample_table(
    "hbm",
    "One row for each sample of the reads or the writes of a stack of HBM.",
    HbmSample,
    [Column("stack", "Which stack"), _DIRECTION, _BANDWIDTH],
    "offset",
    {"stack": LARGEST_UNIT, "count": LARGEST_COUNT},
    _hbm,
    csv=[report("hbm", "hbm", _HEADERS, _hbm_lines)],
    counters=[_bandwidth_counter("hbm", 24, "HBM {stack}/{way}", "{way}(MB/s)", stack="stack")],
)


def _over_controllers(rows: Any) -> Columns:
    event = np.minimum(rows.event, 1, out=rows.event)
    others = np.bitwise_xor(rows.master, _ALL_MASTERS, out=rows.master)  # only 0 has a slot
    first, (sums,), (members,) = add_up(rows.count, rows.start, event, others, 2, _ONE_SLOT, 1)
    found = Columns(start=rows.start, losses=rows.losses, event=event).take(first)
    return Columns(**vars(found), count=sums.copy(), controllers=members.astype("i4"))


def _ddr(source: Source) -> Columns:
    rows, _ = source.read_condensed({}, ("count", "event", "master"), _over_controllers)
    size = 32 if source.reader.capture.platform in _WIDE_DDR else 16
    units, origin = np.zeros(len(rows), np.uint32), source.time.clock.anchor_ns
    bandwidth = source.rates(rows, rows.count, units, rows.event, size, origin)
    found, controllers = (
        Columns(start=rows.start, event=rows.event, bandwidth=bandwidth),
        rows.controllers,
    )
    if (controllers == controllers[:1]).all():
        return found
    # Of the numbers of controllers in a sample, the usual one is that of the most records.
    is_whole = controllers >= np.bincount(controllers, controllers).argmax()
    source.report(np.count_nonzero(~is_whole), "fewer controllers than the others")
    return found.take(is_whole)


sample_table(
    "ddr",
    "One row for each sample of the reads or the writes of DDR memory, over all its controllers.",
    DdrSample,
    [_DIRECTION, _BANDWIDTH._replace(meaning="In GB/s, since the sample before")],
    "offset",
    read=_ddr,
    csv=[report("ddr", "ddr", _HEADERS, lambda a, rows: [("Average", *_both_means(rows))])],
    counters=[_bandwidth_counter("ddr", 26, "DDR/{way}", "{way}(MB/s)")],
)


def _over_events(direction: str, rows: Any) -> Columns:
    slots = np.full(64, -1, np.int8)
    for slot, events in enumerate(_LLC_EVENTS[direction]):
        slots[list(events)] = slot
    caches = int(rows.cache.max(initial=0)) + 1
    first, sums, members = add_up(rows.count, rows.start, rows.cache, rows.event, caches, slots, 3)
    found: Any = Columns(start=rows.start, losses=rows.losses, cache=rows.cache).take(first)
    (lines, hits, requests), members = sums, members.astype("i4", "C")
    found.lines, found.hit_rate = lines.copy(), hits / np.where(requests, requests, np.nan)
    found.events = members[0] + members[1] + members[2]
    found.is_whole = (members[0] == members[2]) & (members[1] == 2 * members[0])
    found.is_whole &= members[0] & 1 == 0  # two samples of one time count as one
    return cast(Columns, found)


def _llc(source: Source) -> Columns:
    direction = source.option("llc_profiling")

    def condense(rows: Any) -> Columns:
        nonlocal direction
        if direction not in _LLC_EVENTS:
            some = rows.event[:1000]
            direction = max(_LLC_EVENTS, key=lambda d: np.isin(some, _LLC_EVENTS[d][1]).sum())
        return _over_events(direction, rows)

    limits = {"cache": LARGEST_UNIT, "count": LARGEST_COUNT}
    rows, count = source.read_condensed(limits, ("count", "event", "cache"), condense)
    source.report(count - rows.events.sum(), f"an event that is not one of the {direction} events")
    event = constant_column(len(rows), direction == "write", np.uint32)
    bandwidth = source.rates(rows, rows.lines, rows.cache, event, _LLC_BYTES, None)
    source.report(np.count_nonzero(~rows.is_whole), "fewer than its eight events")
    return Columns(
        start=rows.start, cache=rows.cache, event=event, bandwidth=bandwidth, hit_rate=rows.hit_rate
    ).take(rows.is_whole)


def _rounded_hit_rate(analysis: Analysis, rows: Any) -> Array:
    return np.asarray(np.round(np.nan_to_num(rows.hit_rate), 3))


def _llc_lines(analysis: Analysis, rows: Any) -> Iterator[tuple[Any, ...]]:
    mode = "write" if rows.event[0] else "read"
    caches = [
        (cache, _mean(_rounded_hit_rate(analysis, own), 100), _mean(own.bandwidth))
        for cache, own in groups(rows, rows.cache)
    ]
    yield mode, "Average", *np.array(caches).mean(axis=0)[1:]
    yield from ((mode, *line) for line in caches)


_THROUGHPUT = _bandwidth_counter(
    "llc", 27, "LLC {cache} {way}/Throughput", "Throughput(MB/s)", cache="cache"
)

sample_table(
    "llc",
    "One row for each sample of a last-level cache.",
    LlcSample,
    [
        Column("cache", "Which cache"),
        _DIRECTION,
        _BANDWIDTH._replace(meaning=f"{_BANDWIDTH.meaning}. It is probably 64 times too high"),
        Column("hit_rate", "Hits for each request. Null if there was none", measured("hit_rate")),
    ],
    "offset",
    read=_llc,
    csv=[
        report(
            "llc_read_write", "llc", ("Mode", "Task", "Hit Rate(%)", "Throughput(MB/s)"), _llc_lines
        )
    ],
    counters=[
        _THROUGHPUT._replace(
            name="LLC {cache} {way}/Hit Rate",
            unit="Hit Rate(%)",
            value=lambda analysis, rows: 100 * rows.hit_rate,
            vendor=_rounded_hit_rate,  # a fraction, despite the unit
        ),
        _THROUGHPUT,
    ],
)
