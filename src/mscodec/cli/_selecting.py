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

from mscodec.analysis import load
from mscodec.cli import _options, _terminal
from mscodec.errors import Error, UsageError

_MAX_NUMBERS = 1_000_000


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


def with_profile(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command PATH and the selecting options, and pass it the `profile` that they name."""

    @_options.path
    @click.option("--step", type=Numbers(), multiple=True, help="Only these steps: 3, 2-5 or 1,4.")
    @click.option(
        "--range", metavar="NAME", multiple=True, help="Only these marked ranges; * is any text."
    )
    @click.option("--from", "start", metavar="TIME", help="From the capture's start: 1.5s, 200ms.")
    @click.option("--to", "end", metavar="TIME", help="Likewise. Both also take Unix nanoseconds.")
    @click.option("--device", type=Numbers(), multiple=True, help="Only these devices.")
    @click.option("--rank", type=Numbers(), multiple=True, help="Only these ranks.")
    @_options.jobs
    @_options.strict
    @functools.wraps(command)
    def run(path: Path, **options: Any) -> None:
        given = {name: options.pop(name) for name in ("start", "end", "strict", "jobs")}
        given |= {name: [*chain(*options.pop(name))] or None for name in ("step", "device", "rank")}
        given["range"] = options.pop("range") or None
        with _cluster(options.pop("scheduler", None)) as executor:
            profile = load(path, executor=executor, **given)
            try:
                command(profile=profile, **options)
            finally:
                found = profile._ranks.problems()
                for name, problems in found.items():
                    is_named = profile._is_tree or len(found) > 1
                    _terminal.print_warnings(problems, f"{name}: " if is_named else "")

    return run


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
