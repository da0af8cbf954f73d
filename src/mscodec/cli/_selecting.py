"""The options that cut a profile down, for every command that analyses one."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import click

from mscodec.analysis import load
from mscodec.cli import _options, _terminal

_MOST_NUMBERS = 1_000_000


class Numbers(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """Such as `3`, `2-5` or `0,4-7`."""

    name = "numbers"

    def convert(self, value: Any, param: Any, ctx: Any) -> list[int]:
        numbers: list[int] = []
        for piece in str(value).split(","):
            match = re.fullmatch(r"\s*([0-9]{1,19})\s*(?:-\s*([0-9]{1,19})\s*)?", piece)
            low, high = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
            if not 0 <= high - low < _MOST_NUMBERS:
                self.fail(f"{value!r} is not a number, a range or a list, such as 3, 2-5 or 0,4-7")
            numbers += range(low, high + 1)
        return numbers


def with_profile(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command PATH and the selecting options, and pass it the `profile` that they name."""

    @_options.path
    @click.option("--step", type=Numbers(), multiple=True, help="Only these steps: 3, 2-5 or 1,4.")
    @click.option("--from", "start", metavar="TIME", help="From the capture's start: 1.5s, 200ms.")
    @click.option("--to", "end", metavar="TIME", help="Likewise. Both also take Unix nanoseconds.")
    @click.option("--device", type=Numbers(), multiple=True, help="Only these devices.")
    @_options.strict
    @functools.wraps(command)
    def run(path: Path, start: str | None, end: str | None, strict: bool, **options: Any) -> None:
        chosen = {name: [*chain(*options.pop(name))] or None for name in ("step", "device")}
        profile = load(path, start=start, end=end, strict=strict, **chosen)
        try:
            profile._refuse_empty_selection()
            command(profile=profile, **options)
        finally:
            several = len(profile.captures) > 1
            for name, capture in profile.captures.items() if not strict else ():
                _terminal.warn_of(capture.problems, f"{name}: " if several else "")

    return run
