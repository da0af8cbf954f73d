"""Checks for the arguments of public functions. Each failure is a UsageError that names one."""

from __future__ import annotations

import operator
import os
from pathlib import Path
from typing import Any, TypeVar

from mscodec.errors import UsageError, _ArgumentTypeError

_T = TypeVar("_T")


def wrong_type(name: str, wanted: str, value: object) -> _ArgumentTypeError:
    return _ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def integer(name: str, value: Any, least: int = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if number < least:
        raise UsageError(f"{name} must be {least} or more, not {number}")
    return number


def instance(name: str, value: object, cls: type[_T]) -> _T:
    if not isinstance(value, cls):
        raise wrong_type(name, f"of type {cls.__name__}", value)
    return value


def path(name: str, value: Any) -> Path:
    try:
        text = os.fsdecode(value)
    except TypeError:
        raise wrong_type(name, "a str or a Path", value) from None
    if "\0" in text:
        raise UsageError(f"{name} must not hold a NUL character")
    return Path(text)
