"""Checks of arguments. Their errors name the argument."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from mscodec._codec import flat_bytes, hash_name
from mscodec.capture._dictionaries import encode_name
from mscodec.capture._limits import DICTIONARY_LINE_BYTES
from mscodec.errors import FieldError, FieldTypeError, UsageError
from mscodec.records._enum import VendorEnum

U32_MAX = 2**32 - 1
U64_MAX = 2**64 - 1
_E = TypeVar("_E", bound=IntEnum)
#: Its id shares the dictionary's line.
_LONGEST_NAME = DICTIONARY_LINE_BYTES - 32


class _WrongTypeError(FieldTypeError, UsageError):
    """Most arguments here end in a record's field, so callers may catch either base."""


def wrong_type(what: str, wanted: str, value: object) -> FieldTypeError:
    return _WrongTypeError(f"{what} must be {wanted}, not {type(value).__name__}", field=what)


def not_initialised(owner: object) -> UsageError:
    return UsageError(f"this {type(owner).__name__} cannot be used: its __init__ was not called")


def integer(value: Any, what: str, low: int = 0, high: int = U64_MAX) -> int:
    try:
        number = None if isinstance(value, bool) else int(operator.index(value))
    except TypeError:
        number = None
    if number is None:
        raise wrong_type(what, "an integer", value)
    if not low <= number <= high:
        shown = number if number.bit_length() < 256 else "a number so long"
        raise FieldError(f"{what} must be from {low} to {high}, not {shown}", field=what)
    return number


def number_of(enum: type[IntEnum], value: Any, what: str) -> int:
    """A member of `enum` or a plain integer. Another of the vendor's enumerations is a mix-up."""
    if isinstance(value, VendorEnum) and not isinstance(value, enum):
        message = f"{what} takes a {enum.__name__}, not {value!r}: their numbers differ"
        raise _WrongTypeError(message, field=what)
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
        raise wrong_type(what, "str or bytes", name)
    try:
        hash_name(name)  # refuses what has no UTF-8 form
        data = encode_name(name if isinstance(name, str) else bytes(name))
    except FieldError as error:
        raise FieldError(f"{what}: {error}", field=what) from None
    if len(data) > _LONGEST_NAME:
        raise FieldError(f"{what} has {len(data)} bytes; the limit is {_LONGEST_NAME}", field=what)
    return data


def flag(value: Any, what: str) -> bool:
    """A text such as "no" must not pass for true."""
    if not isinstance(value, (int, np.bool_, np.integer)):
        raise wrong_type(what, "True or False", value)
    return bool(value)


def listed(values: Any, what: str, wanted: str) -> list[Any]:
    if not is_collection(values):
        raise wrong_type(what, wanted, values)
    return list(values)


def is_collection(value: object) -> bool:
    """A text is none, and neither is an array of no dimensions."""
    is_iterable = isinstance(value, Iterable) and getattr(value, "ndim", 1) != 0
    return is_iterable and not isinstance(value, (str, bytes))


def record_bytes(data: Any) -> bytes:
    try:
        return bytes(flat_bytes(data))
    except TypeError:
        raise wrong_type("data", "bytes or a record", data) from None
