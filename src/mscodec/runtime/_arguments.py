"""Checks for the arguments that only runtimes and reporters take: names, members and records."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, TypeVar

from mscodec._arguments import U32_MAX, in_range, wrong_type
from mscodec._codec import flat_bytes, hash_name
from mscodec.capture._internal import encode_name
from mscodec.errors import FieldError, UsageError, _ArgumentTypeError
from mscodec.records._internal import VendorEnum

_E = TypeVar("_E", bound=IntEnum)
NAME_TYPES = (str, bytes, bytearray, memoryview, type(None))


def not_initialised(owner: object) -> UsageError:
    return UsageError(f"this {type(owner).__name__} cannot be used: its __init__ was not called")


def number_of(enum: type[IntEnum], value: Any, what: str) -> int:
    """The number of a member of `enum`, or a plain integer. Other vendor enums are refused."""
    if isinstance(value, VendorEnum) and not isinstance(value, enum):
        message = f"{what} takes a {enum.__name__}, not {value!r}: their numbers differ"
        raise _ArgumentTypeError(message, field=what)
    return in_range(what, value, 0, U32_MAX)


def member(enum: type[_E], value: Any, what: str) -> _E:
    number = number_of(enum, value, what)
    if number not in enum._value2member_map_:
        raise FieldError(f"{what} must be a {enum.__name__}, not {number}", field=what)
    return enum(number)


def name_bytes(name: Any, what: str = "name") -> bytes:
    """A name as the bytes that a dictionary holds. None counts as the empty name."""
    if not isinstance(name, NAME_TYPES):
        raise wrong_type(what, "str or bytes", name)
    if name is None:
        return b""
    try:
        hash_name(name)  # refuses what has no UTF-8 form
        return encode_name(name if isinstance(name, str) else bytes(name))
    except FieldError as error:
        raise FieldError(f"{what}: {error}", field=what) from None


def record_bytes(data: Any) -> bytes:
    try:
        return bytes(flat_bytes(data))
    except TypeError:
        raise wrong_type("data", "bytes or a record", data) from None
