"""CSV cells in the vendor's number formats, as parts for a `Printer`. Each ends in a comma."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mscodec._columns import NULL, Array, Names, Numbers, Strings, intern_rows
from mscodec._text import as_utf8, cell
from mscodec.export._text.chunks import Part, Parts
from mscodec.export._text.lines import Texts

MISSING = b"N/A"
#: Names of only these characters need no escaping, unless they start with a space or a dash.
_PLAIN = (string.ascii_letters + string.digits + "_/.:; ()<>[]-").encode()


@dataclass
class CsvTable:
    header: list[str]
    count: int
    #: The cells of some rows.
    parts: Callable[[slice], list[Part]]

    def lines(self, rows: slice, end: bytes) -> Parts:
        """The cells, with the end of the line in the place of the last comma."""
        *cells, last = self.parts(rows)
        suffix, missing = last.suffix[:-1] + end, last.missing[:-1] + end
        return [*cells, last._replace(suffix=suffix, missing=missing)]


def text(codes: Array, texts: Texts, suffix: bytes = b",") -> Part:
    return Part("text", codes, suffix, MISSING + suffix, texts)


def names(strings: Strings, codes: Array) -> Part:
    return text(*name_texts(strings, codes))


def name_texts(strings: Strings, codes: Array) -> tuple[Array, Texts]:
    """The distinct names as cells, and each row's place among them."""
    places, first = intern_rows(codes)
    return places, _texts([strings.texts[c] if c >= 0 else "N/A" for c in codes[first].tolist()])


def _texts(values: list[str]) -> Texts:
    """The names as cells. Few need escaping, so all are first tested at once."""
    lines = as_utf8("\n".join(["", *values]))
    others = lines.translate(None, _PLAIN)
    if len(others) == len(values) and b"\n " not in lines and b"\n-" not in lines:
        return Texts(lines.split(b"\n")[1:])
    return Texts(map(cell, values))


def number(style: str, values: Array, suffix: bytes = b",") -> Part:
    return Part(style, values, suffix, MISSING + b",")


def integer(values: Array) -> Part:
    return number("integer", values)


def optional(values: Array) -> Part:
    """Integers, of which the negative ones are missing."""
    return integer(np.where(values < 0, np.int64(NULL), values))


def stamp(ns: Array) -> Part:
    """A point in time. The tab keeps a spreadsheet from rounding it."""
    return number("micros", ns, b"\t,")


def duration(ns: Array) -> Part:
    return number("micros", ns)


def table_of(
    columns: Sequence[tuple[str, Numbers | Names]], count: int, strings: Strings
) -> CsvTable:
    """A table from complete columns, each with its header."""
    parts = [_part(column.gathered(), strings) for _, column in columns]
    header = [name for name, _ in columns]
    return CsvTable(header, count, lambda rows: [p._replace(values=p.values[rows]) for p in parts])


def _part(column: Numbers | Names, strings: Strings) -> Part:
    if isinstance(column, Names):
        return names(strings, column.codes)
    values, valid, _, style = column
    is_float = values.dtype.kind == "f"
    if valid is None and values.dtype == np.uint64:
        style = style or "unsigned"
    elif valid is not None:
        values = np.where(
            valid, values.astype("f8" if is_float else "i8"), np.nan if is_float else NULL
        )
    if style == "stamp":
        return stamp(values)
    return number(style or ("short" if is_float else "integer"), values)
