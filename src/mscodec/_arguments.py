"""Checks for the arguments of public functions. Each error names the argument."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from mscodec.errors import FieldError, FieldTypeError, UsageError, _ArgumentTypeError

if TYPE_CHECKING:
    from pathlib import Path

U32_MAX = 2**32 - 1
U64_MAX = 2**64 - 1
_T = TypeVar("_T")


@contextmanager
def for_a_field() -> Iterator[None]:
    """In this block, a field's FieldTypeError is also a UsageError."""
    try:
        yield
    except FieldTypeError as error:
        raise _ArgumentTypeError(str(error), error.record, error.field) from None


def wrong_type(name: str, wanted: str, value: object) -> _ArgumentTypeError:
    return _ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}", field=name)


def integer(name: str, value: Any, least: int | None = 0) -> int:
    try:
        number = int(operator.index(value))
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if least is not None and number < least:
        raise UsageError(f"{name} must be {least} or more, not {number}")
    return number


def in_range(name: str, value: Any, low: int = 0, high: int = U64_MAX) -> int:
    """An integer by the rules of a record's field: no bool, and a FieldError if it does not fit."""
    if isinstance(value, bool):
        raise wrong_type(name, "an integer", value)
    if not low <= (number := integer(name, value, None)) <= high:
        shown = number if number.bit_length() < 256 else "a number so long"
        raise FieldError(f"{name} must be from {low} to {high}, not {shown}", field=name)
    return number


def flag(name: str, value: Any, *, takes_none: bool = True) -> bool:
    """A bool, or 0 or 1. Text is refused, because "no" would count as true."""
    if value is None and takes_none:
        return False
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise _ArgumentTypeError(f"{name} must be True or False, not {value!r:.40}", field=name)
    return bool(value)


def seconds(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise wrong_type(name, "a number of seconds", value)
    if not float(value) >= 0:
        raise UsageError(f"{name} must not be negative or NaN, as {value} is")
    return float(value)


def is_several(value: object) -> bool:
    """Whether `value` holds several values. Text and an array of no dimensions do not."""
    is_iterable = isinstance(value, Iterable) and getattr(value, "ndim", 1) != 0
    return is_iterable and not isinstance(value, str | bytes)


def several(name: str, value: Iterable[_T], wanted: str) -> Iterator[_T]:
    if not isinstance(value, str | bytes):
        with suppress(TypeError):
            return iter(value)
    raise wrong_type(name, wanted, value)


def instance(name: str, value: object, cls: type[_T]) -> _T:
    if not isinstance(value, cls):
        raise wrong_type(name, f"of type {cls.__name__}", value)
    return value


def path(name: str, value: Any) -> Path:
    from pathlib import Path  # slow to import, and records do without

    try:
        text = os.fsdecode(value)
        os.fsencode(text)
    except UnicodeError:
        raise UsageError(f"{name} has a character that no file's name can hold") from None
    except TypeError:
        raise wrong_type(name, "a str or a Path", value) from None
    if "\0" in text:
        raise UsageError(f"{name} must not hold a NUL character")
    return Path(text)
