"""The kinds of field that a record class is declared with.

Offsets are bytes from the start of the record, so a host payload begins at 24.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from mscodec._codec import Field
from mscodec.errors import UsageError

__all__ = [
    "array",
    "bits",
    "constant",
    "f64",
    "flag",
    "i8",
    "i16",
    "i32",
    "i64",
    "name_id",
    "nested",
    "raw",
    "tensor",
    "text",
    "u8",
    "u16",
    "u32",
    "u64",
]


def u8(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    """An unsigned integer. With `enum`, known values read as its members."""
    return Field("unsigned", offset, 1, enum=enum, default=default)


def u16(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return Field("unsigned", offset, 2, enum=enum, default=default)


def u32(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return Field("unsigned", offset, 4, enum=enum, default=default)


def u64(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return Field("unsigned", offset, 8, enum=enum, default=default)


def i8(offset: int, *, default: int = 0) -> Any:
    return Field("signed", offset, 1, default=default)


def i16(offset: int, *, default: int = 0) -> Any:
    return Field("signed", offset, 2, default=default)


def i32(offset: int, *, default: int = 0) -> Any:
    return Field("signed", offset, 4, default=default)


def i64(offset: int, *, default: int = 0) -> Any:
    return Field("signed", offset, 8, default=default)


def f64(offset: int, *, default: float = 0.0) -> Any:
    return Field("float", offset, 8, default=default)


def name_id(offset: int) -> Any:
    """The 64-bit hash of a name, which `mscodec dump` resolves."""
    return Field("unsigned", offset, 8, is_name=True)


def constant(field: Any, value: int, *, hidden: bool = False) -> Any:
    """An unsigned field that must hold `value`, or the bytes are not this record.

    A `hidden` one, such as a magic number, is left out of reprs, columns and dumps.
    """
    return Field(
        "unsigned", field.offset, field.size, limits=(value, value), default=value, hidden=hidden
    )


def bits(word: Any, shift: int, width: int, enum: type[IntEnum] | None = None) -> Any:
    """`width` bits of the unsigned field `word`, from bit `shift` up.

    The bit fields then stand for the word in reprs, columns and dumps.
    """
    if width < 1:
        raise UsageError(f"a bit field has at least one bit, not {width}")
    return Field("unsigned", word.offset, word.size, shift=shift, width=width, enum=enum)


def flag(word: Any, shift: int) -> Any:
    """One bit of the unsigned field `word`, as a bool."""
    return Field("unsigned", word.offset, word.size, shift=shift, width=1, is_flag=True)


def raw(offset: int, size: int, *, grows: bool = False) -> Any:
    """Plain bytes; a shorter value is filled with zeros. For `grows`, see `array`."""
    return Field("raw", offset, size, grows=grows)


def text(offset: int, size: int) -> Any:
    """Bytes up to the first NUL. A `str` is stored as UTF-8."""
    return Field("text", offset, size)


def nested(offset: int, record_class: Any) -> Any:
    """Another record inside this one."""
    return Field("nested", offset, record_class.record_size, item_type=record_class)


def tensor(offset: int) -> Any:
    """A `Tensor`, in 44 bytes."""
    return Field("tensor", offset, 44)


def array(
    item: Any, capacity: int, *, count: str | None = None, unit: int = 1, grows: bool = False
) -> Any:
    """Up to `capacity` values like the field `item`, starting where it does; read as a tuple.

    `count` names the field that says how many are in use, each adding `unit` to it.
    With `grows`, the `data_len` of a new record ends at the last item in use.
    """
    if capacity < 1 or item.capacity or item.width or item.kind in ("raw", "text"):
        raise UsageError("an array holds one or more numbers, tensors or nested records")
    return Field(
        item.kind,
        item.offset,
        item.size,
        capacity=capacity,
        enum=item.enum,
        item_type=item.item_type,
        is_name=item.is_name,
        count=count,
        unit=unit,
        grows=grows,
    )
