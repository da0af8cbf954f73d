"""Checks of arguments. Their errors name the argument."""

from __future__ import annotations

import operator
from enum import IntEnum
from typing import Any, TypeVar

from mscodec._codec import hash_name
from mscodec.capture._dictionaries import encode_name
from mscodec.errors import FieldError, FieldTypeError
from mscodec.records._enum import VendorEnum

U32_MAX = 2**32 - 1
U64_MAX = 2**64 - 1
_E = TypeVar("_E", bound=IntEnum)


def integer(value: Any, what: str, low: int = 0, high: int = U64_MAX) -> int:
    try:
        number = None if isinstance(value, bool) else int(operator.index(value))
    except TypeError:
        number = None
    if number is None:
        raise FieldTypeError(f"{what} must be an integer, not {type(value).__name__}", field=what)
    if not low <= number <= high:
        shown = number if number.bit_length() < 256 else "a number so long"
        raise FieldError(f"{what} must be from {low} to {high}, not {shown}", field=what)
    return number


def number_of(enum: type[IntEnum], value: Any, what: str) -> int:
    """A member of `enum` or a plain integer. Another of the vendor's enumerations is a mix-up."""
    if isinstance(value, VendorEnum) and not isinstance(value, enum):
        message = f"{what} takes a {enum.__name__}, not {value!r}: their numbers differ"
        raise FieldTypeError(message, field=what)
    return integer(value, what, 0, U32_MAX)


def member(enum: type[_E], value: Any, what: str) -> _E:
    number = number_of(enum, value, what)
    if number not in enum._value2member_map_:
        raise FieldError(f"{what} must be a {enum.__name__}, not {number}", field=what)
    return enum(number)


def name_bytes(name: Any, what: str = "name") -> bytes:
    """The bytes that stand for a name in a dictionary. None counts as the empty name."""
    if name is None:
        return b""
    if not isinstance(name, (str, bytes, bytearray, memoryview)):
        raise FieldTypeError(f"{what} must be str or bytes, not {type(name).__name__}", field=what)
    try:
        hash_name(name)  # refuses what has no UTF-8 form
        return encode_name(name if isinstance(name, str) else bytes(name))
    except FieldError as error:
        raise FieldError(f"{what}: {error}", field=what) from None
