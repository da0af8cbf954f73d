"""numpy columns as Arrow arrays, with no copy and no Python object for each row."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from mscodec._columns.arrays import NULL, Array
from mscodec._columns.gather import take, take_items, take_offsets
from mscodec._columns.interning import intern_rows
from mscodec._columns.strings import Strings
from mscodec._text import as_utf8
from mscodec.analysis._internal import Side

NAME = pa.dictionary(pa.int32(), pa.string())


def _bitmap(flags: Array | None) -> Any:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))


def _unless_all(valid: Array | None) -> Array | None:
    return None if valid is None or valid.all() else valid


def numbers(values: Array, valid: Array | None = None) -> Any:
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bitmap(_unless_all(valid)), data])


def optional(values: Array) -> Any:
    """Negative values are missing."""
    return numbers(values, values >= 0)


def times(values: Array) -> Any:
    return numbers(values, values != NULL)


def spread(values: Array, rows: Array, valid: Array | None = None) -> Any:
    """`values[rows]`. Whether any is missing is decided on the few values, not the many rows."""
    valid = _unless_all(valid)
    if valid is not None and not valid.any():
        return pa.nulls(len(rows), pa.from_numpy_dtype(values.dtype))
    # Untouched zeros cost no memory.
    taken = take(values, rows) if values.any() else np.zeros(len(rows), values.dtype)
    return numbers(taken, None if valid is None else take(valid, rows, False))


def texts(values: list[str]) -> Any:
    if (joined := "".join(values)).isascii():
        data, lengths = joined.encode(), map(len, values)
    else:
        encoded = list(map(as_utf8, values))
        data, lengths = b"".join(encoded), map(len, encoded)
    offsets = np.zeros(len(values) + 1, np.int32)
    np.cumsum(np.fromiter(lengths, np.int32, len(values)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def constant_name(text: str, count: int) -> Any:
    return pa.DictionaryArray.from_arrays(
        numbers(np.zeros(count, np.int32)), texts([text]), safe=False
    )


def constant_number(value: int | None, count: int) -> Any:
    return (
        pa.nulls(count, pa.int64()) if value is None else numbers(np.full(count, value, np.int64))
    )


def _dictionary(strings: Strings, codes: Array) -> tuple[Array, Any]:
    """The codes renumbered over only the texts that they use, and those texts."""
    known, indices = codes >= 0, np.zeros(len(codes), np.int32)
    indices[known], first = intern_rows(codes[known])
    return indices, texts(list(map(strings.texts.__getitem__, codes[known][first].tolist())))


def names(strings: Strings, codes: Array, rows: Array | None = None) -> Any:
    """The texts of `codes`, or of `codes[rows]`, dictionary-encoded."""
    indices, dictionary = _dictionary(strings, codes)
    column = numbers(indices, codes >= 0) if rows is None else spread(indices, rows, codes >= 0)
    return pa.DictionaryArray.from_arrays(column, dictionary, safe=False)


def lists(offsets: Array, values: Any, valid: Array | None = None) -> Any:
    buffers = [_bitmap(_unless_all(valid)), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(
        pa.list_(values.type), len(offsets) - 1, buffers, children=[values]
    )


def shapes(side: Side, sets: Array, offsets: Array) -> Any:
    """`offsets` are those of the tensors of `sets`, laid end to end."""
    stored = side.shape.values.astype(np.int64)
    dims = np.where(stored >= 2**32 - 2, stored - 2**32, stored)
    tensors = take_items(side.offsets, np.arange(len(side.shape), dtype=np.int32), sets)
    values = take_items(side.shape.offsets[side.offsets], dims, sets)
    return lists(
        offsets, lists(take_offsets(side.shape.offsets, tensors), numbers(values)), sets >= 0
    )


def name_lists(strings: Strings, side: Side, codes: Array, sets: Array, offsets: Array) -> Any:
    indices, dictionary = _dictionary(strings, codes)
    items = numbers(take_items(side.offsets, indices, sets))
    return lists(offsets, pa.DictionaryArray.from_arrays(items, dictionary, safe=False), sets >= 0)
