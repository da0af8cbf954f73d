"""Columns back to records: what ties the columns together. The engine does the copying."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Field, RecordBase, Transposer, join_variable
from mscodec.errors import FieldError, FieldTypeError, MalformedError
from mscodec.records._machinery.anatomy import Anatomy
from mscodec.records._machinery.column_values import checked, is_flat
from mscodec.records._machinery.columns import NO_SPARE, Columns, in_turns
from mscodec.records._machinery.dtypes import item_dtype


def from_columns(anatomy: Anatomy, given: Mapping[str, Any]) -> bytes:
    layout, tail = anatomy.layout, anatomy.tail
    given = {name: list(v) if isinstance(v, Iterator) else v for name, v in given.items()}
    spare = given.pop("spare", None)
    single = {name: v for name, v in given.items() if _is_single(anatomy.field(name), v)}
    rows = _row_count(anatomy, {name: v for name, v in given.items() if name not in single}, spare)

    columns: Columns = {}
    counts = {}
    for name, values in given.items():
        field = anatomy.field(name)
        if name not in single:
            columns[name], counts[name] = checked(anatomy, field, values)
        elif field.width or field in anatomy.words or field in anatomy.counters or field is tail:
            # These share bytes or meaning with another column, so the template cannot hold them.
            column, counts[name] = checked(anatomy, field, [single.pop(name)])
            columns[name] = np.tile(column, rows)
    for field in layout.fields:
        if field.counter:
            _settle_count(anatomy, field, columns, counts.get(field.name, 0), rows)
    if layout.length and layout.length.name not in given:
        _derive_lengths(anatomy, layout.length, columns, rows)

    template = bytes(layout.cls(**single))[: layout.size]
    if not tail:
        return _scatter(anatomy, columns, template, spare, rows)
    items = np.ascontiguousarray(columns.pop(tail.name, np.zeros(0, np.uint8)))
    return _join(anatomy, tail, columns, items, template, spare, rows)


def _is_single(field: Field, value: Any) -> bool:
    if isinstance(value, str | bytes | RecordBase | Set | Mapping) or not isinstance(value, Sized):
        return True  # or no column at all, which the constructor will say
    if isinstance(value, bytearray | memoryview):
        return field.kind in ("raw", "text")
    return getattr(value, "ndim", 1) == 0


def _row_count(anatomy: Anatomy, columns: Mapping[str, Any], spare: Any) -> int:
    record, tail = anatomy.layout.name, anatomy.tail
    lengths = {name: len(column) for name, column in columns.items()}
    if tail and is_flat(columns.get(tail.name)):
        del lengths[tail.name]
    if not tail and getattr(spare, "ndim", 0) == 2:
        lengths["spare"] = len(spare)
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise FieldError(f"the columns of {record} differ in length: {listed}", record)
    return next(iter(lengths.values()), 1)


def _settle_count(anatomy: Anatomy, array: Field, columns: Columns, held: Any, rows: int) -> None:
    """Derive the count column from the items `held` in each row, or check it against them."""
    record, counter = anatomy.layout.name, array.counter
    assert counter is not None
    stated = columns.get(counter.name)
    if held is None:  # one flat array, which only the counts can cut
        if stated is None or (stated // array.unit).sum() != len(columns[array.name]):
            message = f"{record}.{array.name} as one flat array must hold just the items"
            raise FieldError(f"{message} that {counter.name} counts", record, array.name)
    elif stated is None:
        if array.name in columns:
            counts = np.asarray(held, item_dtype(counter)) * array.unit
            columns[counter.name] = np.broadcast_to(counts, rows).astype(item_dtype(counter))
    else:
        # A fixed array may hold leftovers past its count. A trailing one has no room for them.
        differs = np.not_equal if array is anatomy.tail else np.greater
        if len(wrong := np.flatnonzero(differs(stated // array.unit, held))):
            row = wrong[0]
            raise FieldError(
                f"{record}.{counter.name} is {stated[row]}, but {array.name} holds "
                f"{np.broadcast_to(held, rows)[row]} (the limit is {array.capacity}) (row {row})",
                record,
                counter.name,
            )


def _derive_lengths(anatomy: Anatomy, length: Field, columns: Columns, rows: int) -> None:
    """Give each row the `data_len` that the constructor would."""
    field = anatomy.layout.growing
    if not field or length.name in columns:
        return
    if field.count in columns:
        items = columns[field.count] // field.unit
    elif field.name in columns and not field.capacity:
        data = np.ascontiguousarray(columns[field.name]).view(np.uint8).reshape(rows, field.size)
        items = np.asarray(data.any(axis=1))
    else:
        return
    start = field.offset - anatomy.layout.length_origin
    columns[length.name] = items.astype(np.uint32) * np.uint32(field.size) + np.uint32(start)


def _scatter(anatomy: Anatomy, columns: Columns, template: bytes, spare: Any, rows: int) -> bytes:
    layout = anatomy.layout
    # Spare bits first, then words, then their bit fields: each is set over the one before.
    plan = [] if spare is None else _spare_plan(anatomy, spare, rows)
    plan += [
        (np.ascontiguousarray(columns[f.name]), f.offset, f.shift, f.width)
        for f in layout.fields
        if f.name in columns
    ]
    transposer = Transposer(layout, rows, plan, None, template, *NO_SPARE)
    if not in_turns(transposer.scatter, rows, layout.size):
        raise _first_refusal(anatomy, transposer.output)
    return transposer.output


def _join(
    anatomy: Anatomy,
    tail: Field,
    columns: Columns,
    items: NDArray[Any],
    template: bytes,
    spare: Any,
    rows: int,
) -> bytes:
    """The flat `spare` of variable records is that of the fixed parts, and then all the slack."""
    layout, width = anatomy.layout, len(anatomy.dtypes.spare_bytes)
    assert layout.length is not None
    heads = _scatter(anatomy, columns, template, None, rows)
    lengths = np.frombuffer(heads, anatomy.dtypes.record)[layout.length.name].astype(np.int64)
    counts = (
        np.frombuffer(heads, anatomy.dtypes.record)[tail.count or ""].astype(np.int64) // tail.unit
    )
    slack = layout.length_origin + lengths - layout.size - counts * tail.size
    if (slack < 0).any():
        raise _first_refusal(anatomy, heads)
    size = rows * width + int(slack.sum())
    if spare is None:
        spare = np.zeros(size, np.uint8)
    spare = _checked_spare(anatomy, spare, (size,))
    if spare[: rows * width].any():
        heads = _scatter(anatomy, columns, template, spare[: rows * width].reshape(rows, -1), rows)
    return join_variable(layout, heads, items, spare[rows * width :])


def _first_refusal(anatomy: Anatomy, heads: bytes) -> FieldError:
    """Why the decoder would not take one of these records, or fixed parts of variable ones."""
    layout, schema = anatomy.layout, anatomy.layout.cls._schema
    first = 0 if layout.variable else schema.scan(heads)[0]
    for row in range(first, len(heads) // layout.size):
        error = schema.error_at(heads[row * layout.size : (row + 1) * layout.size], 0)
        if isinstance(error, MalformedError):
            break
    reason = error.reason.partition(";")[0]  # the rest is advice for one who reads bytes
    return FieldError(f"{layout.name}.{reason} (row {row})", layout.name, error.field)


def _checked_spare(anatomy: Anatomy, spare: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    array = np.asarray(spare if hasattr(spare, "__array__") else None)
    if array.dtype != np.uint8 or array.shape != shape:
        record = anatomy.layout.name
        message = f"{record}.spare must be as to_columns gives it: uint8, of the shape {shape}"
        raise FieldTypeError(message, record, "spare")
    return array


def _spare_plan(anatomy: Anatomy, spare: Any, rows: int) -> list[tuple[Any, int, int, int]]:
    offsets = anatomy.dtypes.spare_bytes
    spare = (
        _checked_spare(anatomy, spare, (rows, len(offsets))) & anatomy.dtypes.spare_mask[offsets]
    )
    runs = np.split(np.arange(len(offsets)), np.flatnonzero(np.diff(offsets) > 1) + 1)
    return [(spare.take(run, axis=1), int(offsets[run[0]]), 0, 0) for run in runs if len(run)]
