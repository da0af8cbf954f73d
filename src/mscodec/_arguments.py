"""Checks for the arguments of public functions. Each failure is a UsageError that names one."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from mscodec.errors import FieldTypeError, UsageError, _ArgumentTypeError

_T = TypeVar("_T")


class FieldArgumentError(_ArgumentTypeError, FieldTypeError):
    """For an argument that is a record or goes into one. Catch it as either of its bases."""


@contextmanager
def for_a_field() -> Iterator[None]:
    """Makes a field's refusal of a type a UsageError as well."""
    try:
        yield
    except FieldTypeError as error:
        raise FieldArgumentError(str(error), error.record, error.field) from None


def wrong_type(name: str, wanted: str, value: object) -> _ArgumentTypeError:
    return _ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def integer(name: str, value: Any, least: int | None = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if least is not None and number < least:
        raise UsageError(f"{name} must be {least} or more, not {number}")
    return number


def flag(name: str, value: Any) -> bool:
    """0, 1 and None pass too. A text does not, as "no" would count as true."""
    if value is None or isinstance(value, bool):
        return bool(value)
    number = value.item() if getattr(value, "shape", None) == () else value  # numpy's scalars
    if not isinstance(number, int) or number not in (0, 1):
        raise wrong_type(name, "True or False", value)
    return bool(number)


def seconds(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise wrong_type(name, "a number of seconds", value)
    if not float(value) >= 0:
        raise UsageError(f"{name} must not be negative or NaN, as {value} is")
    return float(value)


def several(name: str, value: Iterable[_T], wanted: str) -> Iterator[_T]:
    if not isinstance(value, str | bytes | bytearray):
        with suppress(TypeError):
            return iter(value)
    raise wrong_type(name, wanted, value)


def instance(name: str, value: object, cls: type[_T]) -> _T:
    if not isinstance(value, cls):
        raise wrong_type(name, f"of type {cls.__name__}", value)
    return value


def path(name: str, value: Any) -> Path:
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
