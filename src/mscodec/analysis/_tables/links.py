"""The tables `hccs`, `pcie`, `nic` and `roce`: the traffic into and out of a device."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import Array, Numbers
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._samples.blocks import in_stretches
from mscodec.analysis._samples.source import LARGEST_UNIT, Source
from mscodec.analysis._tables.columns import Make
from mscodec.analysis._tables.samples import VENDOR_MB_S, measured, report, sample_table
from mscodec.analysis._tables.table import Column, CounterForm, Form, Value
from mscodec.records import PcieSample

_WAYS = {"tx": "sent", "rx": "received"}


def _hccs(rows: Any, source: Source) -> Any:
    """A total that falls has wrapped or was reset, so that interval has no rate."""
    is_stray = np.zeros(len(rows), bool)
    for total in (rows.tx_bytes, rows.rx_bytes):
        before, own, after = total[:-2], total[1:-1], total[2:]
        is_stray[1:-1] |= (before <= after) & ((own < before) | (own > after))
    source.report(np.count_nonzero(is_stray), "a total that does not lie between its neighbours")
    rows = rows.take(~is_stray)
    interval = np.diff(rows.start)
    is_known = interval > 0
    for total in (rows.tx_bytes, rows.rx_bytes):
        is_known &= total[1:] >= total[:-1]
    for way in _WAYS:
        rates = np.full(len(rows), np.nan)
        np.divide(np.diff(getattr(rows, f"{way}_bytes")), interval, rates[1:], where=is_known)
        setattr(rows, f"{way}_bandwidth", rates)
    return rows


def _hccs_mb_s(way: str, analysis: Analysis, rows: Any) -> Any:
    return getattr(rows, f"{way}_bandwidth") * VENDOR_MB_S


def _hccs_lines(analysis: Analysis, rows: Any) -> Iterator[tuple[Any, ...]]:
    for way in _WAYS:
        rates = _hccs_mb_s(way, analysis, rows)
        if len(rates := rates[~np.isnan(rates)]):
            yield f"{way.title()} (MB/s)", rates.max(), rates.min(), rates.mean()


sample_table(
    "hccs",
    "One row for each sample of a device's HCCS links, which join it to other devices.",
    "hccs",
    [
        *(Column(f"{way}_bytes", f"The running total {verb}") for way, verb in _WAYS.items()),
        *(
            Column(
                f"{way}_bandwidth",
                f"GB/s {verb} since the sample before. Null for the first, and if a total fell",
                measured(f"{way}_bandwidth"),
            )
            for way, verb in _WAYS.items()
        ),
    ],
    "monotonic",
    derive=_hccs,
    csv=[report("hccs", "hccs", ("Mode", "Max", "Min", "Average"), _hccs_lines)],
    counters=[
        CounterForm("hccs", "HCCS", 20, way, f"{way}(MB/s)", partial(_hccs_mb_s, way.lower()))
        for way in ("Rx", "Tx")
    ],
)


_NO_MINIMUM = 0xFFFFF
_FIGURES = {"min": "Least", "max": "Most", "mean": "Mean"}
#: The vendor's name of each kind of transfer: in its table, and in its timeline.
_TRANSFERS = {
    "posted": ("p", "post"),
    "non_posted": ("np", "nonpost"),
    "completion": ("cpl", "cpl"),
}


def _pcie(rows: Any, source: Source) -> Any:
    minimums = [column for name, column in vars(rows).items() if name.endswith("_min")]
    rows.has_latency = rows.tx_latency_min != _NO_MINIMUM

    def clear(first: int, stop: int) -> None:
        for column in minimums:
            np.copyto(column[first:stop], 0, where=column[first:stop] == _NO_MINIMUM)

    in_stretches(clear, len(rows))
    return rows


def _pcie_columns() -> Iterator[Column]:
    for way, verb in _WAYS.items():
        for kind in _TRANSFERS:
            for figure, word in _FIGURES.items():
                field = f"{way}_{kind}_{figure}"
                meaning = f"{word} {verb} as {kind.replace('_', '-')} transfers"
                yield Column(f"{field}_bytes_per_us", meaning, field)
    for figure, word in _FIGURES.items():
        latency = partial(_latency, f"tx_latency_{figure}")
        yield Column(f"tx_latency_{figure}_ns", f"{word} latency. Null if none was taken", latency)


def _latency(field: str, analysis: Analysis, rows: Any) -> Numbers:
    return Numbers(getattr(rows, field), rows.has_latency)


def _in_vendor_unit(field: str, analysis: Analysis, rows: Any) -> Array:
    """MB/s, or for latency microseconds."""
    return np.asarray(getattr(rows, field) * (1 if "latency" in field else VENDOR_MB_S) / 1000)


def _pcie_lines(analysis: Analysis, rows: Any) -> Iterator[tuple[Any, ...]]:
    is_last_shown = analysis.capture.platform == 5
    rows = rows[-1:] if is_last_shown else rows.take(rows.tx_posted_max >= rows.tx_posted_min)
    for way in _WAYS if len(rows) else ():
        modes = {kind: f"{short}_avg(MB/s)" for kind, (short, _) in _TRANSFERS.items()}
        for kind, mode in (
            modes | {"latency": "latency_avg(us)"} if way == "tx" else modes
        ).items():
            figures = (_in_vendor_unit(f"{way}_{kind}_{f}", analysis, rows) for f in _FIGURES)
            yield f"{way.title()}_{mode}", *(figure.mean() for figure in figures)


def _pcie_counters() -> Iterator[CounterForm]:
    counter = partial(CounterForm, "pcie", "PCIe", 23)
    for kind, (_, name) in _TRANSFERS.items():
        for way in _WAYS:
            mean = partial(_in_vendor_unit, f"{way}_{kind}_mean")
            yield counter(f"PCIe_{name}", way.title(), mean)
    name, latency = "PCIe_nonpost_latency", partial(_in_vendor_unit, "tx_latency_mean")
    yield counter(name, "Tx", lambda a, r: Numbers(latency(a, r), r.has_latency), vendor=latency)
    yield counter(
        name, "Rx", lambda a, r: np.full(len(r), np.nan), vendor=lambda a, r: np.zeros(len(r))
    )


sample_table(
    "pcie",
    "One row for each sample of a device's PCIe bus.",
    PcieSample,
    list(_pcie_columns()),
    "monotonic",
    derive=_pcie,
    csv=[report("pcie", "pcie", ("Mode", "Min", "Max", "Avg"), _pcie_lines)],
    counters=list(_pcie_counters()),
)


def _ratio(part: str, whole: str, factor: float = 1) -> Make:
    """Null where the whole is 0, with the value 0 that the vendor shows there."""

    def make(analysis: Analysis, rows: Any) -> Numbers:
        divisor, values = getattr(rows, whole), np.zeros(len(rows))
        np.divide(getattr(rows, part) * float(factor), divisor, values, where=divisor != 0)
        return Numbers(values, divisor != 0)

    return make


def _network_columns(way: str, verb: str) -> list[Column]:
    utilization = _ratio(f"{way}_bytes_per_s", "link_mbit_s", 8 / 1e6)
    return [
        Column(f"{way}_packets_per_s", f"Packets {verb} in a second"),
        Column(f"{way}_bytes_per_s", f"Bytes {verb} in a second"),
        Column(f"{way}_utilization", "That as a part of the link's speed", utilization),
        Column(f"{way}_packets", f"Packets {verb}"),
        Column(f"{way}_bytes", f"Bytes {verb}"),
        Column(f"{way}_errors", "Packets with an error"),
        Column(f"{way}_dropped", "Packets that were dropped"),
    ]


def _network_counters(layer: str, process: str, index: int, way: str) -> Iterator[CounterForm]:
    efficiency = _ratio(f"{way}_bytes_per_s", "link_mbit_s", 8 / 2**20)
    errors, dropped = (_ratio(f"{way}_{name}", f"{way}_packets") for name in ("errors", "dropped"))
    #: Each value, and the vendor's.
    units: dict[str, tuple[Value, Make]] = {
        "Bandwidth Efficiency": (f"{way}_utilization", lambda a, r: efficiency(a, r)[0].round(3)),
        "Packets": (f"{way}_packets_per_s", lambda a, r: getattr(r, f"{way}_packets_per_s")),
        "Error Rate": (errors, lambda a, r: errors(a, r).values),
        "Dropped Rate": (dropped, lambda a, r: dropped(a, r).values),
    }
    for unit, (value, vendor) in units.items():
        names = f"Port {{port}}/{way.title()}", f"{way.title()} {unit}"
        shown = partial(_with_link_speed, vendor)
        yield CounterForm(layer, process, index, *names, value, by={"port": "port"}, vendor=shown)


def _with_link_speed(value: Make, analysis: Analysis, rows: Any) -> Numbers:
    return Numbers(value(analysis, rows), rows.link_mbit_s != 0)


def _network_table(tag: str, process: str, sort_index: int) -> None:
    speed = Column(
        "link_mbit_s",
        "The link's speed. Null if it is not stated",
        lambda analysis, rows: Numbers(rows.link_mbit_s, rows.link_mbit_s != 0),
    )
    columns = [Column("port", "Which port"), speed]
    columns += [column for way in ("rx", "tx") for column in _network_columns(way, _WAYS[way])]
    # The vendor's own files of these names are of no use, so these have the samples.
    cells = {"Device_id": "device", "Timestamp(us)": "time_ns", **{c.name: c.name for c in columns}}
    sample_table(
        tag,
        f"One row for each sample of a port of a device's {process}.",
        tag,
        columns,
        "monotonic",
        {"port": LARGEST_UNIT},
        csv=[Form(tag, cells)],
        counters=[
            c for way in ("rx", "tx") for c in _network_counters(tag, process, sort_index, way)
        ],
    )


_network_table("nic", "NIC", 21)
_network_table("roce", "RoCE", 22)
