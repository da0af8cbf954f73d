"""What commands print: messages, tables, and numbers with their units."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

import click

from mscodec._text import printable, with_name

_MAX_PROBLEMS = 10


def say(message: str) -> None:
    """One line on standard error."""
    click.echo(f"mscodec: {printable(message)}", err=True)


def print_warnings(problems: Sequence[object], prefix: str = "") -> None:
    for problem in problems[:_MAX_PROBLEMS]:
        say(f"warning: {with_name(prefix, problem)}")
    if len(problems) > _MAX_PROBLEMS:
        say(f"warning: {prefix}and {len(problems) - _MAX_PROBLEMS} more problems")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Plain text in columns: the first `left`, and those with no header, are aligned left."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        is_text = index < left or not header
        table.add_column(header, justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a pipe gets whole lines
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return "unknown"
    for unit, size in (("s", 1e9), ("ms", 1e6)):
        if abs(nanoseconds) >= size:
            return f"{nanoseconds / size:,.3f} {unit}"
    return f"{nanoseconds / 1e3:.3f} us"


def date(unix_ns: int | None) -> str:
    if unix_ns is None or not 0 <= unix_ns < 2**63:
        return "unknown"
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(unix_ns // 10**9))


def size(count: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count:.0f} B"


def bar(fraction: float, width: int) -> str:
    unicode = "utf" in (getattr(sys.stdout, "encoding", None) or "").lower()
    return ("█" if unicode else "#") * max(round(fraction * width), 1)
