"""Tables that are made from a stream of samples, and ways to make their columns and forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, Names, Numbers, group_starts, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._reading.reader import Kind
from mscodec.analysis._reading.timebase import ClockName
from mscodec.analysis._samples.room import constant_column
from mscodec.analysis._samples.source import Source
from mscodec.analysis._tables.columns import DEVICE, TIME, Make
from mscodec.analysis._tables.table import TABLES, Column, Form, Table
from mscodec.records import Record
from mscodec.records._internal import second_versions

#: The vendor's MB/s, of 2**20 bytes, in one GB/s.
VENDOR_MB_S = 1e9 / 2**20


def _time(analysis: Analysis, rows: Any) -> Numbers:
    """Rows are in the order of their devices, and a device has all its times or none."""
    is_known = len(rows) and rows.device[0] == rows.device[-1] and rows.start[0] != NULL
    return Numbers(rows.start, None if is_known else rows.start != NULL, style="stamp")


def sample_table(
    name: str,
    meaning: str,
    kind: Kind,
    columns: Sequence[Column],
    clock: ClockName = "tick",
    limits: Mapping[str, int] | None = None,
    derive: Callable[[Any, Source], Any] = lambda rows, source: rows,
    fields: Sequence[str] | None = None,
    read: Callable[[Source], Any] | None = None,
    **forms: Any,
) -> Table:
    """A sample's `timestamp` on `clock` becomes `time_ns`. `columns` name its other fields.

    Of a device's samples, those with a field above its `limits` are damaged, and `derive` turns
    the `fields` of the others into the table's rows, which keep the time as `start`.
    A table may instead `read` its rows itself.
    """

    def derived(source: Source) -> Any:
        return derive(source.read(limits or {}, fields), source)

    if not isinstance(kind, str) and kind.record_family != "device":
        shared, build = [TIME], partial(_of_host, kind)
    else:
        shared = [DEVICE, TIME._replace(value=_time)]
        build = partial(_of_devices, kind, clock, read or derived)
    reads = [kind, *filter(None, [second_versions.get(kind)])]
    every = [*shared, *columns]
    return Table(
        name, meaning, result(build), every, "time_ns", reads=reads, optional=True, **forms
    )


def _of_host(cls: type[Record], analysis: Analysis) -> Columns:
    read = analysis.reader.columns(cls)
    return Columns(**read, start=analysis.reader.host_time.ns(read["timestamp"]))


def _of_devices(
    kind: Kind,
    clock: ClockName,
    read: Callable[[Source], Any],
    analysis: Analysis,
) -> Columns:
    parts = []
    for device in analysis.reader.devices or [-1]:  # with no device, there are still columns
        source = Source(analysis.reader, device, kind, clock)
        parts.append(rows := read(source))
        vars(rows).pop("losses", None)
        rows.device = constant_column(len(rows), device, np.int32)
        if not source.time.is_anchored:
            rows.start[:] = NULL
    return Columns.concat(parts)


def measured(attribute: str) -> Make:
    """A column of floats, with NaN as null."""
    return lambda analysis, rows: Numbers(values := getattr(rows, attribute), values == values)


def for_vendor(attribute: str, factor: float = 1) -> Make:
    """The same times `factor`, with 0 where it is unknown."""
    return lambda analysis, rows: np.nan_to_num(getattr(rows, attribute) * factor)


def labelled(attribute: str, label: Callable[[int], str | None]) -> Make:
    """A column of texts for a column of uint32."""

    def make(analysis: Analysis, rows: Any) -> Names:
        values, strings = getattr(rows, attribute), analysis.reader.strings
        if (largest := int(values.max(initial=0))) < 256:
            return Names(strings.codes(map(label, range(largest + 1))), values.view(np.int32))
        return Names(strings.labels(label, values))

    return make


def groups(rows: Any, keys: Array) -> Iterable[tuple[int, Any]]:
    """Each key in ascending order, with its rows."""
    order = np.argsort(keys, kind="stable")
    for own in np.split(order, where(group_starts(keys[order])))[1:]:
        yield int(keys[own[0]]), rows.take(own)


def report(
    name: str, table: str, headers: Sequence[str], lines: Callable[[Analysis, Any], Iterable[Any]]
) -> Form:
    """A short CSV file, of which `lines` gives the cells from each device's selected rows."""

    def build(analysis: Analysis) -> list[tuple[Any, ...]]:
        rows = TABLES[table].rows(analysis)
        by_device = groups(rows, rows.device)
        return [(device, *line) for device, own in by_device for line in lines(analysis, own)]

    def cells(place: int, analysis: Analysis, rows: list[tuple[Any, ...]]) -> Names:
        return Names(analysis.reader.strings.codes(_cell(row[place]) for row in rows))

    columns = {header: partial(cells, i) for i, header in enumerate(["Device_id", *headers])}
    return Form(name, columns, build)


def _cell(value: Any) -> str | None:
    """A float has up to three decimals, and at least one."""
    if not isinstance(value, float):
        return None if value is None else str(value)
    return None if np.isnan(value) else np.format_float_positional(value, 3, trim="0")
