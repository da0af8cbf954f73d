"""Cells as torch_npu prints them: what is missing is empty."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from mscodec._columns import NULL, Array, Numbers, Strings, intern_rows
from mscodec._text import cell
from mscodec.export._csv.cells import CsvTable
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Texts


def table_of(columns: Mapping[str, Part]) -> CsvTable:
    parts = list(columns.values())
    count = len(parts[0].values)
    return CsvTable(
        [*columns], count, lambda rows: [p._replace(values=p.values[rows]) for p in parts]
    )


def texts(strings: Strings, codes: Array, shown: Callable[[str], str] = str) -> Part:
    places, first = intern_rows(codes)
    cells = (cell(shown(strings.text(code) or "")) for code in codes[first].tolist())
    return Part("text", places, b",", b",", Texts(cells))


def integers(values: Array) -> Part:
    return Part("integer", values, b",", b",")


def stamps(ns: Array) -> Part:
    """The tab keeps a spreadsheet from rounding them."""
    return Part("micros", ns, b"\t,", b",")


def micros(ns: Array, is_known: bool = True) -> Part:
    """A sum of nothing is `0`."""
    if not is_known:
        return integers(np.full(len(ns), NULL))
    return Part("short", np.where(ns == 0, np.nan, ns / 1000), b",", b"0,")


def sizes(size: Array, unit: int) -> Part:
    return Part("real", np.where(size == NULL, np.nan, size / unit), b",", b",")


def or_null(column: Numbers) -> Array:
    values, valid, *_ = column.gathered()
    return values if valid is None else np.where(valid, values.astype(np.int64), NULL)
