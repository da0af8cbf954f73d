"""CSV cells in the vendor's number formats, as parts for a `Printer`. Each ends in a comma."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mscodec._columns import NULL, Array, Names, Numbers, Strings, distinct, take
from mscodec._text import cell
from mscodec.export._text.chunks import Part, Parts
from mscodec.export._text.lines import Printer, Texts

MISSING = b"N/A"
#: Names of only these characters need no escaping, unless they start with a space or a dash.
_PLAIN = (string.ascii_letters + string.digits + "_/.:; ()<>[]-").encode()
_IS_PLAIN = np.bincount(list(_PLAIN), minlength=256) > 0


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
    places, used = strings.in_use(np.where(codes < 0, strings.codes(["N/A"]), codes))
    data, offsets = strings.texts.joined(used)
    if len(odd := _need_escaping(data, offsets)):
        used[odd] = strings.codes(cell(strings.texts[code]).decode() for code in used[odd].tolist())
        data, offsets = strings.texts.joined(used)
    return places, Texts.cut(data, offsets)


def _need_escaping(data: bytes, offsets: Array) -> Array:
    """Few names do, so all are first tested at once."""
    letters, starts = np.frombuffer(data, np.uint8), offsets[:-1][offsets[:-1] < len(data)]
    odd = starts[(letters[starts] == ord(" ")) | (letters[starts] == ord("-"))]
    if data.translate(None, _PLAIN):
        odd = np.append(odd, np.flatnonzero(~_IS_PLAIN[letters]))
    return distinct(np.searchsorted(offsets, odd, "right") - 1)


def repeated(parts: Sequence[Part], rows: int) -> Callable[[Array], list[Part]]:
    """Neighbouring cells that `rows` rows have by number. If they repeat, they are printed once.

    Where all are texts, a row may have the number -1, and then lacks them.
    """
    *first, last = parts
    if 2 * (count := len(last.values)) > rows:
        return lambda at: [p._replace(values=take(p.values, at)) for p in parts]
    # The last comma stays apart, as it may have to end the line.
    bare = last._replace(suffix=last.suffix[:-1], missing=last.missing[:-1])
    texts, missing = Printer().texts([*first, bare], count), b"".join(p.missing for p in parts)
    return lambda at: [Part("text", at, b",", missing, texts)]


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
