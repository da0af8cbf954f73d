"""numpy columns as Arrow arrays, with no copy and no Python object for each row."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from mscodec._columns.arrays import Array, offsets_of
from mscodec._columns.gather import take
from mscodec._columns.strings import Strings
from mscodec._columns.values import Names, Numbers
from mscodec._text import as_utf8

_type_of = cache(pa.from_numpy_dtype)


def table(capture: str, rank: int | None, columns: Mapping[str, Any]) -> Any:
    """An Arrow table of `capture`, `rank` and then these Arrow arrays."""
    count = len(next(iter(columns.values())))
    origin = {
        "capture": _repeated(capture, count),
        "rank": _nulls(count) if rank is None else numbers(np.full(count, rank, "i8")),
    }
    return pa.Table.from_arrays([*origin.values(), *columns.values()], names=[*origin, *columns])


def array(column: Any, strings: Strings) -> Any:
    """The Arrow array of `Numbers` or `Names`. An Arrow array is returned unchanged."""
    if isinstance(column, Numbers):
        return _gathered(*column[:3])
    if isinstance(column, Names):
        return names(
            strings, column.codes, partial(_gathered, valid=column.codes >= 0, rows=column.rows)
        )
    return column


def numbers(values: Array, valid: Array | None = None) -> Any:
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(
        _type_of(values.dtype), len(values), [_bitmap(_unless_all(valid)), data]
    )


def names(strings: Strings, codes: Array, arrange: Callable[[Array], Any]) -> Any:
    """The texts of `codes`, dictionary-encoded. `arrange` makes the array of their indices."""
    indices, used = strings.in_use(codes)
    data, offsets = strings.texts.joined(used)
    lengths = np.diff(offsets)
    if not data.isascii():  # once escaped, two names may be one, and pandas wants each only once
        places: dict[bytes, int] = {}
        own = [places.setdefault(as_utf8(strings.texts[c]), len(places)) for c in used.tolist()]
        indices = take(np.array(own, np.int32), indices)
        data, lengths = b"".join(places), np.fromiter(map(len, places), np.int32, len(places))
    return _dictionary(arrange(np.maximum(indices, 0)), data, offsets_of(lengths))


def coded(texts: list[str], codes: Array) -> Any:
    """The same for places in a list of texts, or -1."""
    strings = Strings()
    return names(strings, take(strings.codes(texts), codes), partial(numbers, valid=codes >= 0))


def lists(offsets: Array, values: Any, valid: Array | None = None) -> Any:
    buffers = [_bitmap(_unless_all(valid)), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(
        pa.list_(values.type), len(offsets) - 1, buffers, children=[values]
    )


def structs(fields: Mapping[str, Numbers]) -> Any:
    return pa.StructArray.from_arrays([numbers(*field[:2]) for field in fields.values()], [*fields])


def _nulls(count: int) -> Any:
    """Of int64. `pa.nulls` would write to all their memory."""
    zeros = pa.py_buffer(np.zeros(count, np.int64))
    return pa.Array.from_buffers(pa.int64(), count, [zeros, zeros], count)


def _bitmap(flags: Array | None) -> Any:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))


def _unless_all(valid: Array | None) -> Array | None:
    return None if valid is None or np.count_nonzero(valid) == len(valid) else valid


def _gathered(values: Array, valid: Array | None, rows: Array | None) -> Any:
    if rows is None:
        return numbers(values, valid)
    valid = _unless_all(valid)
    if valid is not None and not valid.any():
        return pa.nulls(len(rows), _type_of(values.dtype))
    if valid is None and values.dtype == rows.dtype and (values == np.arange(len(values))).all():
        return numbers(rows)
    # Zeros take no memory until they are written to.
    taken = take(values, rows) if values.any() else np.zeros(len(rows), values.dtype)
    return numbers(taken, None if valid is None else take(valid, rows, False))


def _repeated(text: str, count: int) -> Any:
    data = as_utf8(text)
    return _dictionary(numbers(np.zeros(count, np.int32)), data, np.array([0, len(data)], np.int32))


def _dictionary(indices: Any, data: bytes, offsets: Array) -> Any:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    texts = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    return pa.DictionaryArray.from_arrays(indices, texts, safe=False)
