"""The options that select a part of a profile, for every command that analyses one."""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import click

from mscodec.analysis import Profile, load
from mscodec.cli import _options, _terminal
from mscodec.errors import Error, UsageError

_MAX_NUMBERS = 1_000_000
_Command = Callable[..., None]


class Numbers(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A list of numbers, such as `3`, `2-5` or `0,4-7`."""

    name = "numbers"

    def convert(self, value: Any, param: Any, ctx: Any) -> list[int]:
        numbers: list[int] = []
        for piece in str(value).split(","):
            match = re.fullmatch(r"\s*([0-9]{1,19})\s*(?:-\s*([0-9]{1,19})\s*)?", piece)
            low, high = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
            if not 0 <= high - low < _MAX_NUMBERS:
                self.fail(f"{value!r} is not a number, a range or a list, such as 3, 2-5 or 0,4-7")
            numbers += range(low, high + 1)
        return numbers


_SELECTING = (
    click.option("--step", type=Numbers(), multiple=True, help="Only these steps: 3, 2-5 or 1,4."),
    click.option(
        "--range", metavar="NAME", multiple=True, help="Only these mstx ranges; * is a wildcard."
    ),
    click.option(
        "--from", "start", metavar="TIME", help="Only from this long after the start: 1.5s, 200ms."
    ),
    click.option(
        "--to",
        "end",
        metavar="TIME",
        help="Only up to then. A bare number is Unix nanoseconds, also for --from.",
    ),
    click.option("--device", type=Numbers(), multiple=True, help="Only these devices."),
    click.option("--rank", type=Numbers(), multiple=True, help="Only these ranks."),
    _options.jobs,
    _options.strict,
)


def with_profile(command: _Command) -> _Command:
    """Give a command PATH and the selecting options, and pass it the `profile` that they name."""
    return _with_profiles({"path": "profile"}, command)


def with_profiles(*names: str) -> Callable[[_Command], _Command]:
    """The same for several paths, under one selection. Each profile has its argument's name."""
    return functools.partial(_with_profiles, {name: name for name in names})


def _with_profiles(names: dict[str, str], command: _Command) -> _Command:
    @functools.wraps(command)
    def run(**options: Any) -> None:
        given = {name: options.pop(name) for name in ("start", "end", "strict", "jobs")}
        given |= {name: [*chain(*options.pop(name))] or None for name in ("step", "device", "rank")}
        given["range"] = options.pop("range") or None
        with _cluster(options.pop("scheduler", None)) as executor:
            profiles = {}
            for argument, name in names.items():
                profiles[name] = load(options.pop(argument), executor=executor, **given)
            try:
                command(**profiles, **options)
            finally:
                for name, profile in profiles.items():
                    _print_problems(profile, f"{name}: " if len(profiles) > 1 else "")

    paths = [click.argument(argument, type=click.Path(path_type=Path)) for argument in names]
    decorated: _Command = run
    for decorate in reversed([*paths, *_SELECTING]):
        decorated = decorate(decorated)
    return decorated


def _print_problems(profile: Profile, prefix: str) -> None:
    found = profile._ranks.problems()
    for name, problems in found.items():
        is_named = profile._is_tree or len(found) > 1
        _terminal.print_warnings(problems, f"{prefix}{name}: " if is_named else prefix)


#: For the commands whose workers can be on other machines. `with_profile` takes its value.
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, which sees the same files."
)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise UsageError("--scheduler needs Dask: install mscodec with its `dask` extra") from None
    try:
        # A client that fails on its address keeps the process alive for a minute.
        distributed.comm.resolve_address(address)
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (
            distributed.KilledWorker,
            distributed.comm.CommClosedError,
            CancelledError,
        ) as error:
            raise Error(
                f"the Dask cluster at {address} did not finish the work: {error!r}"
            ) from None
