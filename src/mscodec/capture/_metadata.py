"""Reading the small text files of a folder, and the numbers in them."""

from __future__ import annotations

import json
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from mscodec.capture._problems import Problem, ProblemLog

_DECIMAL = re.compile(r"-?[0-9]{1,30}(\.[0-9]{0,30})?")

#: By `platform_version`.
CHIP_NAMES = {0: "310", 1: "910", 4: "310P", 5: "910B", 7: "310B", 15: "950"}


def number(value: Any) -> Fraction | None:
    """A number that may be written as a string, exactly."""
    text = str(value).strip()
    return Fraction(text) if _DECIMAL.fullmatch(text) else None


def integer(value: Any) -> int | None:
    exact = number(value)
    return int(exact) if exact is not None and exact.denominator == 1 else None


def first_entry(value: Any) -> dict[str, Any]:
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def read_json(path: Path, log: ProblemLog) -> dict[str, Any]:
    """The object in a file; empty if the file is absent or unreadable."""
    if not path.is_file():
        return {}
    try:
        value = json.loads(path.read_bytes().decode("utf-8-sig", "replace"), strict=False)
        if isinstance(value, dict):
            return value
        reason = "it is not a JSON object"
    except (OSError, ValueError, RecursionError) as error:
        reason = str(error)
    _unreadable(path, reason, log)
    return {}


def read_start_log(path: Path, log: ProblemLog) -> dict[str, int]:
    """The `name: number` lines of a start log."""
    if not path.is_file():
        return {}
    try:
        text = path.read_bytes().decode("utf-8-sig", "replace")
    except OSError as error:
        _unreadable(path, str(error), log)
        return {}
    pairs = (line.partition(":") for line in text.splitlines())
    values = {name.strip(): integer(value) for name, _, value in pairs}
    return {name: value for name, value in values.items() if value is not None}


def _unreadable(path: Path, reason: str, log: ProblemLog) -> None:
    message, effect = f"cannot be read: {reason}", "it counts as missing"
    log.add(Problem(kind="bad_metadata", message=message, effect=effect, file=log.relative(path)))
