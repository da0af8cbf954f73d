"""The kinds of field that a record class is declared with.

Offsets are bytes from the start of the record, so a host payload begins at 24.
"""

from __future__ import annotations

from enum import IntEnum
from numbers import Integral, Real
from typing import Any

from mscodec._arguments import wrong_type
from mscodec._codec import Field, RecordClass
from mscodec.errors import DecodeError, UsageError
from mscodec.records._machinery.declaration_checks import is_plain_integer

__all__ = [
    "array",
    "bits",
    "constant",
    "f32",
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
    return _number("unsigned", offset, 1, default, enum)


def u16(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return _number("unsigned", offset, 2, default, enum)


def u32(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return _number("unsigned", offset, 4, default, enum)


def u64(offset: int, enum: type[IntEnum] | None = None, *, default: int = 0) -> Any:
    return _number("unsigned", offset, 8, default, enum)


def i8(offset: int, *, default: int = 0) -> Any:
    return _number("signed", offset, 1, default)


def i16(offset: int, *, default: int = 0) -> Any:
    return _number("signed", offset, 2, default)


def i32(offset: int, *, default: int = 0) -> Any:
    return _number("signed", offset, 4, default)


def i64(offset: int, *, default: int = 0) -> Any:
    return _number("signed", offset, 8, default)


def f32(offset: int, *, default: float = 0.0) -> Any:
    """A value is rounded to the nearest that fits, and refused if it is too large."""
    return _number("float", offset, 4, default)


def f64(offset: int, *, default: float = 0.0) -> Any:
    return _number("float", offset, 8, default)


def name_id(offset: int) -> Any:
    """The 64-bit hash of a name, which `mscodec dump` resolves."""
    return Field("unsigned", offset, 8, is_name=True)


def constant(field: Any, value: int, *, hidden: bool = False) -> Any:
    """An unsigned field that must hold `value`, or the bytes are not this record.

    A `hidden` one, such as a magic number, is left out of reprs, columns and dumps.
    """
    if _given(field, "field").kind not in ("raw", "text") and not is_plain_integer(field):
        raise UsageError("a constant is one whole integer, as in constant(u16(24), 7)")
    return Field(
        "unsigned", field.offset, field.size, limits=(value, value), default=value, hidden=hidden
    )


def bits(word: Any, shift: int, width: int, enum: type[IntEnum] | None = None) -> Any:
    """`width` bits of the unsigned field `word`, from bit `shift` up.

    The bit fields then stand for the word in reprs, columns and dumps.
    """
    _check_word(word)
    if isinstance(width, Integral) and width < 1:
        raise UsageError(f"a bit field has at least one bit, not {width}")
    return Field("unsigned", word.offset, word.size, shift=shift, width=width, enum=enum)


def flag(word: Any, shift: int) -> Any:
    """One bit of the unsigned field `word`, as a bool."""
    _check_word(word)
    return Field("unsigned", word.offset, word.size, shift=shift, width=1, is_flag=True)


def raw(offset: int, size: int, *, grows: bool = False) -> Any:
    """Plain bytes; a shorter value is filled with zeros. For `grows`, see `array`."""
    return Field("raw", offset, size, grows=grows)


def text(offset: int, size: int) -> Any:
    """Bytes up to the first NUL. A `str` is stored as UTF-8."""
    return Field("text", offset, size)


def nested(offset: int, record_class: Any) -> Any:
    """Another record inside this one."""
    if not isinstance(record_class, RecordClass):
        raise wrong_type("record_class", "a record class", record_class)
    layout = record_class._layout
    if layout is None or layout.variable:
        raise UsageError(f"{record_class.__name__} has no fixed size, and cannot be nested")
    default = None
    try:
        layout.unpack(bytes(layout.size))
    except DecodeError:  # it has a constant, so a new record cannot leave zeros here
        default = layout.unpack(layout.template)
    return Field("nested", offset, layout.size, item_type=layout.cls, default=default)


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
    if not isinstance(capacity, Integral):
        raise wrong_type("capacity", "an integer", capacity)
    is_whole = _given(item, "item").kind in ("float", "tensor", "nested") and not item.capacity
    if not 0 < capacity < 2**24 or not (is_whole or is_plain_integer(item)):
        raise UsageError(
            "an array holds one or more numbers, tensors or nested records; "
            f"no constants, and fewer than {2**24} items"
        )
    return Field(
        item.kind,
        item.offset,
        item.size,
        capacity=capacity,
        default=(item.default,) * capacity if item.default and not count else None,
        enum=item.enum,
        item_type=item.item_type,
        is_name=item.is_name,
        count=count,
        unit=unit,
        grows=grows,
    )


def _number(
    kind: str, offset: int, size: int, default: object, enum: type[IntEnum] | None = None
) -> Field:
    if default is not None and not isinstance(default, Real if kind == "float" else Integral):
        raise wrong_type("default", "a number" if kind == "float" else "an integer", default)
    return Field(kind, offset, size, default=default, enum=enum)


def _given(field: object, name: str) -> Field:
    if not isinstance(field, Field):
        raise wrong_type(name, "a field such as u32(24)", field)
    return field


def _check_word(word: object) -> None:
    if not is_plain_integer(_given(word, "word")):
        raise UsageError("bits are part of one whole integer, which is no constant")
