"""Records as numpy columns: checks what the caller gives, and hands the copying to the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Field, RecordBase, Tensor, Transposer, flat_bytes, pack_many
from mscodec._parallel import parallel_map
from mscodec.errors import FieldError, FieldTypeError, TruncatedError, UsageError
from mscodec.records import _registry
from mscodec.records._anatomy import TENSOR_DTYPE, Anatomy, item_dtype, item_shape

if TYPE_CHECKING:
    from mscodec._codec import _Bytes

Columns = dict[str, NDArray[Any]]

# Large enough that two threads seldom fault on one huge page of a column.
_BYTES_PER_TURN = 32 << 20
_NO_SPARE = np.zeros(0, np.intp), np.zeros(0, np.uint64)


def view(anatomy: Anatomy, buffer: _Bytes) -> NDArray[np.void]:
    layout, data = anatomy.layout, flat_bytes(buffer)
    if layout.variable:
        raise UsageError(f"{layout.name} records vary in size and have no view: use to_columns")
    if rest := len(data) % layout.size:
        reason = f"it needs {layout.size} bytes, but the input ends after {rest}"
        raise TruncatedError(reason, len(data) - rest, layout.name)
    return np.frombuffer(data, anatomy.dtype)


def to_columns(anatomy: Anatomy, buffer: _Bytes, names: Iterable[str] | None) -> Columns:
    layout, data = anatomy.layout, flat_bytes(buffer)
    names = [names] if isinstance(names, str) else names
    fields = [_field(anatomy, name) for name in (anatomy.shown if names is None else names)]
    tail = None
    if anatomy.tail:
        data, tail = _split_variable(anatomy, data)
    rows, rest = divmod(len(data), layout.size)
    fixed = [field for field in fields if field is not anatomy.tail]
    columns = {f.name: np.empty((rows, *item_shape(f)), item_dtype(f)) for f in fixed}
    plan = [(columns[f.name], f.offset, f.shift, f.width) for f in fixed]
    spare = anatomy.spare_words if names is None else _NO_SPARE
    transposer = Transposer(layout, rows, plan, data[: len(data) - rest], layout.template, *spare)
    if rest or not _run(transposer.gather, rows, layout.size):
        raise _registry.first_error(layout.cls._schema, data)
    for field in fixed:
        if field.is_flag:
            columns[field.name] = columns[field.name].astype(bool)
    if anatomy.tail in fields and anatomy.tail and tail is not None:
        columns[anatomy.tail.name] = tail
    if names is None and (transposer.saw_spare or layout.size < 8):
        matrix = np.frombuffer(data, np.uint8).reshape(rows, layout.size)
        bits = matrix.take(anatomy.spare_bytes, axis=1) & anatomy.spare_mask[anatomy.spare_bytes]
        if bits.any():
            columns["spare"] = bits
    return columns


def from_columns(anatomy: Anatomy, given: Mapping[str, Any]) -> bytes:
    layout = anatomy.layout
    if anatomy.tail:
        return _join_variable(anatomy, given)
    fields = {name: _field(anatomy, name) for name in given if name != "spare"}
    single = {name: given[name] for name, field in fields.items() if _is_single(field, given[name])}
    columns: Columns = {}
    for name, field in fields.items():
        if name not in single:
            columns |= _checked(anatomy, field, given)
    rows = _row_count(layout.name, {**columns, **{k: given[k] for k in given.keys() & {"spare"}}})
    # A count cannot be set apart from its array, so a single one becomes a column.
    for field in layout.fields:
        if field.count in single:
            count = np.full(rows, single.pop(field.count))
            columns[field.count] = _numbers(layout.name, fields[field.count], count)
    _derive_lengths(anatomy, columns, given, rows)

    plan = []
    if "spare" in given:  # first, so that bit fields are set over it
        plan += _spare_plan(anatomy, given["spare"], rows)
        for field in fields.values():
            if field.width and field.name in single:
                columns[field.name] = np.full(rows, single[field.name], item_dtype(field))
    plan += [
        (np.ascontiguousarray(columns[f.name]), f.offset, f.shift, f.width)
        for f in layout.fields
        if f.name in columns
    ]
    transposer = Transposer(layout, rows, plan, None, layout.cls(**single).pack(), *_NO_SPARE)
    if not _run(transposer.scatter, rows, layout.size):
        error = _registry.first_error(layout.cls._schema, transposer.output)
        message = f"{layout.name}.{error.reason} (row {error.offset // layout.size})"
        raise FieldError(message, layout.name, error.field)
    return transposer.output


def _run(step: Callable[[int, int], bool], rows: int, size: int) -> bool:
    turn = max(1, _BYTES_PER_TURN // size)
    return all(parallel_map(lambda first: step(first, first + turn), range(0, rows, turn)))


def _field(anatomy: Anatomy, name: str) -> Field:
    for field in anatomy.layout.fields:
        if field.name == name:
            return field
    record = anatomy.layout.name
    message = f"{record} has no field {name!r}; it has {', '.join(anatomy.shown)}"
    raise FieldTypeError(message, record, name)


def _is_single(field: Field, value: Any) -> bool:
    if isinstance(value, str | bytes | RecordBase | Tensor) or not hasattr(value, "__len__"):
        return True
    return not field.capacity and getattr(value, "ndim", 1) == 0


def _row_count(record: str, columns: Mapping[str, Any]) -> int:
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise FieldError(f"the columns of {record} differ in length: {listed}", record)
    return next(iter(lengths.values()), 1)


def _checked(anatomy: Anatomy, field: Field, given: Mapping[str, Any]) -> Columns:
    """The field's column as the records hold it, with its count column if that follows from it."""
    record, values = anatomy.layout.name, given[field.name]
    array = np.asarray(values) if hasattr(values, "__array__") else None
    if np.ma.is_masked(values):
        raise FieldError(f"{record}.{field.name} has masked values", record, field.name)
    if array is None or array.dtype.kind in "OU":
        column, counts = _row_by_row(anatomy, field, values)
    else:
        column, counts = _from_array(record, field, array)
    if field.counter is None:
        return {field.name: column}
    if field.counter.name not in given:
        counts = np.broadcast_to(counts * field.unit, len(column))
        return {field.name: column, field.counter.name: counts.astype(item_dtype(field.counter))}
    stated = _numbers(record, field.counter, np.atleast_1d(given[field.counter.name]))
    if len(stated) in (1, len(column)) and np.any(stated // field.unit > counts):
        name = field.counter.name
        message = f"{record}.{name} counts more items than {field.name} holds"
        raise FieldError(f"{message} (the limit is {field.capacity})", record, name)
    return {field.name: column}


def _row_by_row(anatomy: Anatomy, field: Field, values: Iterable[Any]) -> tuple[NDArray[Any], Any]:
    """Python objects go through the constructor, so they get exactly its checks."""
    cls, records = anatomy.layout.cls, []
    if any(other.counter is field for other in anatomy.layout.fields):
        return _numbers(anatomy.layout.name, field, np.array(list(values), ndmin=1)), 0
    blank = cls()
    for row, value in enumerate(values):
        try:
            records.append(blank.replace(**{field.name: value}))
        except FieldError as error:
            raise type(error)(f"{error} (row {row})", error.record, error.field) from None
    columns = to_columns(anatomy, pack_many(records), filter(None, [field.name, field.count]))
    counts = columns[field.count] // field.unit if field.count else 0
    return columns[field.name].astype(item_dtype(field), copy=False), counts


def _from_array(record: str, field: Field, array: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    shape, where = item_shape(field), f"{record}.{field.name}"
    if array.ndim != 1 + len(shape):
        message = f"{where} must be an array of {1 + len(shape)} dimensions, not {array.ndim}"
        raise FieldTypeError(message, record, field.name)
    if shape and array.shape[1] > shape[0]:
        message = f"{where} has {array.shape[1]} items, and the limit is {shape[0]} a record"
        raise FieldError(message, record, field.name)
    if field.kind in ("unsigned", "signed", "float", "raw"):
        column = _numbers(record, field, array)
    elif field.kind == "text" and array.dtype.kind == "S":
        if array.itemsize > field.size and np.char.str_len(array).max(initial=0) > field.size:
            raise FieldError(f"{where} is limited to {field.size} bytes", record, field.name)
        column = array.astype(item_dtype(field), copy=False)
    elif array.dtype == item_dtype(field):
        column = array
    else:
        wanted = "TENSOR_DTYPE" if item_dtype(field) == TENSOR_DTYPE else item_dtype(field)
        message = f"{where} must have the dtype {wanted}, not {array.dtype}"
        raise FieldTypeError(message, record, field.name)
    if column.dtype.names:  # numpy copies a struct field by field, and would drop its padding
        column = column.view(f"V{column.itemsize}")
    if shape and column.shape[1] < shape[0]:
        padded = np.zeros((len(column), *shape), column.dtype)
        padded[:, : column.shape[1]] = column
        column = padded
    return column, np.int64(array.shape[1] if shape else 0)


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
    return array.astype(dtype, copy=False)


def _derive_lengths(anatomy: Anatomy, columns: Columns, given: Mapping[str, Any], n: int) -> None:
    """Give each row the `data_len` that the constructor would."""
    layout = anatomy.layout
    field, length = layout.growing, layout.length
    if not field or not length or length.name in given or length.name in columns:
        return
    if field.count in columns:
        items = columns[field.count]
    elif field.name in columns and not field.capacity:
        data = np.ascontiguousarray(columns[field.name]).view(np.uint8).reshape(n, field.size)
        items = np.asarray(data.any(axis=1))
    else:
        return
    start = field.offset - layout.length_origin
    columns[length.name] = items.astype(np.uint32) * np.uint32(field.size) + np.uint32(start)


def _spare_plan(anatomy: Anatomy, spare: Any, rows: int) -> list[tuple[Any, int, int, int]]:
    offsets, record = anatomy.spare_bytes, anatomy.layout.name
    spare = np.asarray(spare)
    if spare.dtype != np.uint8 or spare.shape != (rows, len(offsets)):
        message = f"{record}.spare must be as to_columns gives it: {len(offsets)} uint8 a row"
        raise FieldTypeError(message, record, "spare")
    spare = spare & anatomy.spare_mask[offsets]
    runs = np.split(np.arange(len(offsets)), np.flatnonzero(np.diff(offsets) > 1) + 1)
    return [(spare.take(run, axis=1), int(offsets[run[0]]), 0, 0) for run in runs if len(run)]


def _split_variable(anatomy: Anatomy, data: memoryview) -> tuple[memoryview, NDArray[Any]]:
    """The fixed parts side by side, and the items of all the trailing arrays in one array."""
    layout, tail = anatomy.layout, anatomy.tail
    assert tail is not None
    heads, items = bytearray(), bytearray()
    for record in layout.cls.unpack_many(data):
        whole = memoryview(record)
        count = getattr(record, tail.count or "") // tail.unit
        heads += whole[: layout.size]
        items += whole[layout.size : layout.size + count * tail.size]
    return memoryview(heads), np.frombuffer(items, item_dtype(tail))


def _join_variable(anatomy: Anatomy, given: Mapping[str, Any]) -> bytes:
    layout, tail = anatomy.layout, anatomy.tail
    assert tail is not None and tail.count is not None
    values = dict(given)
    if isinstance(flat := values.get(tail.name), np.ndarray) and flat.dtype != object:
        values[tail.name] = _cut_items(anatomy, tail, flat, values.get(tail.count))
    columns = {k: v for k, v in values.items() if not _is_single(_field(anatomy, k), v)}
    rows = range(_row_count(layout.name, columns))
    return pack_many(layout.cls(**values | {k: v[row] for k, v in columns.items()}) for row in rows)


def _cut_items(anatomy: Anatomy, tail: Field, flat: NDArray[Any], counts: Any) -> Sequence[Any]:
    record = anatomy.layout.name
    counts = np.asarray([] if counts is None else counts, np.int64).ravel() // tail.unit
    if flat.dtype != item_dtype(tail) or flat.shape != (counts.sum(),):
        message = f"{record}.{tail.name} must be one flat array of all the items in {tail.count}"
        raise FieldError(message, record, tail.name)
    pieces = [piece.tobytes() for piece in np.split(flat, np.cumsum(counts))[:-1]]
    return [tail.read_items(piece) for piece in pieces]
