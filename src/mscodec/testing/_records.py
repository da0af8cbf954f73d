"""Strategies for records, derived from their declarations."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, TypeVar, overload

from hypothesis import strategies as st

import mscodec.records
from mscodec._arguments import integer
from mscodec._codec import Field
from mscodec.errors import UsageError
from mscodec.records import DataType, Format, Record, Tensor, TensorType

_R = TypeVar("_R", bound=Record)
#: More than a fixed record holds, but far less than the megabyte of a variable one.
_MAX_ITEMS = 300
_MAX_TENSORS = 12
_FIXED_BY_CLASS = ("level", "type", "data_len")

#: Every record class that mscodec declares.
RECORD_CLASSES: tuple[type[Record], ...] = tuple(
    cls
    for cls in (getattr(mscodec.records, name) for name in mscodec.records.__all__)
    if isinstance(cls, type) and issubclass(cls, Record) and cls is not Record
)


def names(*, max_size: int | None = 24) -> st.SearchStrategy[str]:
    """Names that a dictionary holds and every reader gives back: no white space at the ends."""
    max_size = None if max_size is None else integer("max_size", max_size, 1)
    letters = st.characters(exclude_categories=("Cs", "Cc", "Zl", "Zp"))
    tricky = st.sampled_from("abAB01/_-.:;,\"' =é卷")
    texts = (st.text(alphabet, min_size=1, max_size=max_size) for alphabet in (tricky, letters))
    return st.one_of(*texts).map(lambda text: text.strip() or "_")


def tensors(*, tensor_type: int | None = None) -> st.SearchStrategy[Tensor]:
    """Tensors that a record holds and a reporter sends unchanged."""
    if tensor_type is not None:
        integer("tensor_type", tensor_type)
    dims = st.integers(1, 4096) | st.integers(1, 2**31 - 1) | st.sampled_from((-1, -2))
    return st.builds(
        Tensor,
        shape=st.lists(dims, max_size=8),
        data_type=st.sampled_from([kind for kind in DataType if kind < DataType.DT_MAX]),
        format=st.sampled_from([kind for kind in Format if kind < 0x100]),
        tensor_type=st.sampled_from(TensorType) if tensor_type is None else st.just(tensor_type),
    )


@overload
def records() -> st.SearchStrategy[Record]: ...
@overload
def records(cls: type[_R], /, **fields: Any) -> st.SearchStrategy[_R]: ...
def records(cls: type[Record] | None = None, /, **fields: Any) -> st.SearchStrategy[Record]:
    """Valid records of a class, which may be your own; by default, of any of `RECORD_CLASSES`.

    A keyword gives a field its value, or its strategy. The level and type that identify a payload
    stay those of the class, and counts follow their arrays.
    """
    if cls is None:
        if fields:
            raise UsageError("fields can be given only with a record class")
        return st.sampled_from(RECORD_CLASSES).flatmap(records)
    if not isinstance(cls, type) or not issubclass(cls, Record) or cls._layout is None:
        raise UsageError(f"records takes a record class, not {cls!r}")
    shown = {name: getattr(cls, name) for name in cls.record_fields}
    if unknown := fields.keys() - {field.name for field in cls._anatomy.layout.fields}:
        raise UsageError(f"{cls.__name__} has no field {unknown.pop()!r}")
    derived = {field.count for field in shown.values()}
    derived.update(name for name in _FIXED_BY_CLASS if name in cls._defaults)
    drawn = {name: _values(field) for name, field in shown.items() if name not in derived}
    for name, value in fields.items():
        drawn[name] = value if isinstance(value, st.SearchStrategy) else st.just(value)
    return st.fixed_dictionaries(drawn).map(lambda values: cls(**values))


def _values(field: Field) -> st.SearchStrategy[Any]:
    if field.kind == "raw":
        return st.binary(max_size=min(field.size * (field.capacity or 1), _MAX_ITEMS))
    if not field.capacity:
        return _item(field)
    if not field.count:
        return st.lists(_item(field), min_size=field.capacity, max_size=field.capacity)
    most = _MAX_TENSORS if field.kind == "tensor" else _MAX_ITEMS
    return st.lists(_item(field), max_size=min(field.capacity, most))


def _item(field: Field) -> st.SearchStrategy[Any]:
    if field.is_flag:
        return st.booleans()
    if field.kind == "unsigned":
        return _members(field.enum, field.low, field.high) | st.integers(field.low, field.high)
    if field.kind == "signed":
        return st.integers(-(1 << 8 * field.size - 1), (1 << 8 * field.size - 1) - 1)
    if field.kind == "float":
        return st.floats(width=32 if field.size == 4 else 64)
    if field.kind == "text":
        return st.binary(max_size=field.size - 1).map(lambda text: text.replace(b"\0", b""))
    return tensors() if field.kind == "tensor" else records(field.item_type)


def _members(enum: type[IntEnum] | None, low: int, high: int) -> st.SearchStrategy[int]:
    members = [member for member in enum or () if low <= member <= high]
    return st.sampled_from(members) if members else st.nothing()
