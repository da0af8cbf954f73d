"""One column as the caller gives it, checked and turned into what the records hold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Field, pack_many
from mscodec.errors import FieldError, FieldTypeError
from mscodec.records._machinery.anatomy import Anatomy
from mscodec.records._machinery.columns import to_columns
from mscodec.records._machinery.dtypes import TENSOR_DTYPE, item_dtype, item_shape


def is_flat(values: Any) -> bool:
    """Whether this is the items of all the rows in one array, as variable records have them."""
    return isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind != "O"


def checked(anatomy: Anatomy, field: Field, values: Any) -> tuple[NDArray[Any], Any]:
    """The column, and for an array how many items each row was given, if the values tell."""
    record = anatomy.layout.name
    if np.ma.is_masked(values):
        raise FieldError(f"{record}.{field.name} has masked values", record, field.name)
    if field is anatomy.tail and is_flat(values):
        return _converted(record, field, values), None
    is_array = hasattr(values, "__array__") or isinstance(values, memoryview)
    array = np.asarray(values) if is_array else None
    if array is not None and array.dtype.kind not in "OU":
        return _from_array(anatomy, field, array)
    if field in anatomy.counters:  # the constructor takes no count without its array
        return _counts(record, field, values), None
    return _row_by_row(anatomy, field, values)


def _counts(record: str, field: Field, values: Iterable[Any]) -> NDArray[Any]:
    counts = list(values)
    for row, count in enumerate(counts):
        if isinstance(count, bool) or not isinstance(count, int | np.integer):
            message = f"{record}.{field.name} must be an integer, not {type(count).__name__}"
            raise FieldTypeError(f"{message} (row {row})", record, field.name)
        if not 0 <= count <= field.high:
            message = f"{record}.{field.name} must be from 0 to {field.high}"
            raise FieldError(f"{message} (row {row})", record, field.name)
    return np.array(counts, item_dtype(field))


def _row_by_row(anatomy: Anatomy, field: Field, values: Iterable[Any]) -> tuple[NDArray[Any], Any]:
    """Python objects go through the constructor, so they get exactly its checks."""
    blank, records = anatomy.layout.unpack(anatomy.layout.template), []
    for row, value in enumerate(values):
        try:
            records.append(blank.replace(**{field.name: value}))
        except FieldError as error:
            raise type(error)(f"{error} (row {row})", error.record, error.field) from None
    columns = to_columns(anatomy, pack_many(records), filter(None, [field.name, field.count]))
    counts = columns[field.count] // field.unit if field.count else None
    return columns[field.name].astype(item_dtype(field), copy=False), counts


def _from_array(anatomy: Anatomy, field: Field, array: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    record, shape = anatomy.layout.name, item_shape(field)
    where = f"{record}.{field.name}"
    if array.ndim != 1 + len(shape):
        message = f"{where} must be an array of {1 + len(shape)} dimensions, not {array.ndim}"
        raise FieldTypeError(message, record, field.name)
    if shape and array.shape[1] > shape[0]:
        message = f"{where} has {array.shape[1]} items, and the limit is {shape[0]} a record"
        raise FieldError(message, record, field.name)
    column = _converted(record, field, array)
    if shape and column.shape[1] < shape[0] and field is not anatomy.tail:
        padded = np.zeros((len(column), *shape), column.dtype)
        padded[:, : column.shape[1]] = column
        column = padded
    return column, np.int64(array.shape[1]) if shape else None


def _converted(record: str, field: Field, array: NDArray[Any]) -> NDArray[Any]:
    dtype, where = item_dtype(field), f"{record}.{field.name}"
    if field.kind in ("unsigned", "signed", "float", "raw"):
        return _numbers(record, field, array)
    if field.kind == "text" and array.dtype.kind == "S":
        if array.itemsize > field.size and np.char.str_len(array).max(initial=0) > field.size:
            raise FieldError(f"{where} is limited to {field.size} bytes", record, field.name)
        return array.astype(dtype, copy=False)
    if array.dtype != dtype:
        wanted = "TENSOR_DTYPE" if dtype == TENSOR_DTYPE else dtype
        message = f"{where} must have the dtype {wanted}, not {array.dtype}"
        raise FieldTypeError(message, record, field.name)
    # numpy copies a struct field by field, and would drop its padding.
    return array.view(f"V{array.itemsize}")


def _numbers(record: str, field: Field, array: NDArray[Any]) -> NDArray[Any]:
    dtype, where = item_dtype(field), f"{record}.{field.name}"
    kinds = "iuf" if field.kind == "float" else "iub" if field.is_flag else "iu"
    if array.size and array.dtype.kind not in kinds:
        wanted = "numbers" if field.kind == "float" else "integers"
        raise FieldTypeError(f"{where} must hold {wanted}, not {array.dtype}", record, field.name)
    if array.size and dtype.kind in "iu" and array.dtype.kind != "b":
        own, limits = np.iinfo(array.dtype), np.iinfo(dtype)
        low, high = (
            (field.low, field.high) if field.kind == "unsigned" else (limits.min, limits.max)
        )
        # The engine checks limits that the type itself does not imply, but for bit fields.
        floor, ceiling = (low, high) if field.width else (limits.min, limits.max)
        if (own.min < floor and int(array.min()) < floor) or (
            own.max > ceiling and int(array.max()) > ceiling
        ):
            at = int(array.argmin() if int(array.min()) < floor else array.argmax())
            row = at // (array.size // len(array))
            message = f"{where} must be from {low} to {high}, not {array.flat[at]} (row {row})"
            raise FieldError(message, record, field.name)
    with np.errstate(over="ignore", invalid="ignore"):
        column = array.astype(dtype, copy=False)
    if dtype.kind == "f" and array.itemsize > dtype.itemsize:
        too_large = np.isinf(column) & np.isfinite(array)
        if too_large.any():
            row = np.nonzero(too_large)[0][0]
            limit = f"{np.finfo(dtype).max:.1e}".replace("+", "")
            message = f"{where} must fit a {8 * field.size}-bit float, up to {limit} (row {row})"
            raise FieldError(message, record, field.name)
    return column
