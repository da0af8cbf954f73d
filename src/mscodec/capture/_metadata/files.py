"""Reading the small text files of a folder, and the numbers in them."""

from __future__ import annotations

import errno
import json
import os
import re
import stat
from fractions import Fraction
from functools import lru_cache
from io import FileIO
from pathlib import Path
from typing import Any

from mscodec.capture import _limits
from mscodec.capture._shortages import raise_if_shortage

_DECIMAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{0,30})?([eE][-+]?[0-9]{1,2})?")
_DIGITS = re.compile(r" ?[0-9]{1,30}")
_MARKER = re.compile(r"filesize:\s*([0-9]{1,19})\s")
_JSON = json.JSONDecoder(strict=False)
# No counter runs below 20 MHz, so a count under that of the clock beside it has lost digits.
_SLOWEST_TICK_NS = 50


class UnreadableError(Exception):
    """A metadata file is there, but of no use. The folder that asked makes a problem of it."""


def number(value: Any) -> Fraction | None:
    """A number that may be written as a string, exactly."""
    text = "" if isinstance(value, list | dict) else str(value).strip()
    return _fraction(text) if _DECIMAL.fullmatch(text) else None


@lru_cache(maxsize=64)
def _fraction(text: str) -> Fraction:
    return Fraction(text)


def integer(value: Any) -> int | None:
    text = str(value) if type(value) is int and 0 <= value < 2**64 else value
    if isinstance(text, str) and _DIGITS.fullmatch(text):  # as nearly all are; a Fraction is slow
        return int(text)
    exact = number(value)
    return int(exact) if exact is not None and exact.denominator == 1 else None


def first_entry(value: Any) -> dict[str, Any]:
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def read_json(path: Path | str) -> dict[str, Any]:
    """The object in a file; empty if the file is absent."""
    if (text := _read_text(path)) is None:
        return {}
    try:
        value = _JSON.decode(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not JSON ({error})") from None
    if not isinstance(value, dict):
        raise UnreadableError("it is not a JSON object")
    return value


def read_start_log(path: Path | str) -> dict[str, int]:
    """The `name: number` lines of a start log; none if the file is absent."""
    if (text := _read_text(path)) is None:
        return {}
    pairs = (line.partition(":") for line in text.splitlines())
    found = {name.strip(): integer(value) for name, _, value in pairs}
    values = {name: v for name, v in found.items() if v is not None and 0 <= v < 2**63}
    # A number that has lost digits is still a number, and would put every time days off.
    if (stated := stated_size(path)) is not None:
        is_cut = len(text.rstrip("\0")) < stated - (not text.endswith("\n"))
    else:
        ticks, monotonic = values.get("cntvct", 0), values.get("clock_monotonic_raw", 0)
        is_cut = text[-1:].isdigit() and ticks * _SLOWEST_TICK_NS < monotonic
    if is_cut:
        raise UnreadableError("it is cut short")
    return values


def stated_size(path: Path | str) -> int | None:
    """The size of a file according to its `.done` marker."""
    try:
        match = _MARKER.match(_read_text(f"{path}.done") or "")
    except UnreadableError:
        return None
    return int(match[1]) if match else None


def _read_text(path: Path | str) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):  # opening a FIFO would wait for ever
            raise UnreadableError("it is not a regular file")
        if status.st_size > _limits.METADATA_BYTES:
            raise UnreadableError(
                f"it is larger than the limit of {_limits.METADATA_BYTES:,} bytes"
            )
        with FileIO(path) as file:
            data = file.read(status.st_size)  # a file of /proc has size 0, and may have no end
            if len(data) < status.st_size:
                data += file.readall()
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return None
        raise_if_shortage(error, path)
        raise UnreadableError(error.strerror) from None
    return data.decode(json.detect_encoding(data), "replace")
