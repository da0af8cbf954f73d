"""Writing a long file in chunks, which several threads print and write in turn."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from mscodec import _progress
from mscodec._columns import Array
from mscodec._parallel import parallel_map
from mscodec.export._text.lines import Texts

CHUNK_ROWS = 1 << 14

Tool = TypeVar("Tool")


class Part(NamedTuple):
    """A column as a `Printer` takes it."""

    style: str
    values: Array
    suffix: bytes = b""
    missing: bytes = b""
    texts: Texts | None = None


Parts = Sequence[Part | bytes]


def write_chunks(
    count: int,
    new_tool: Callable[[], Tool],
    make: Callable[[Tool, slice], Any],
    write: Callable[[Any], object],
) -> None:
    """`make` each chunk of `count` rows, and `write` them in order. Each thread has a tool."""
    tools, turn = threading.local(), threading.Condition()
    next_start, failed = 0, False

    def work(start: int) -> None:
        nonlocal next_start, failed
        try:
            if not hasattr(tools, "own"):
                tools.own = new_tool()
            rows = slice(start, min(start + CHUNK_ROWS, count))
            chunk = make(tools.own, rows)
            with turn:
                turn.wait_for(lambda: next_start == start or failed)
                if not failed:
                    write(chunk)
                next_start = rows.stop
                turn.notify_all()
            advance(rows.stop - start)
        except BaseException:
            with turn:
                failed = True
                turn.notify_all()
            raise

    with _progress.task("writing", count) as advance:
        parallel_map(work, range(0, count, CHUNK_ROWS))
