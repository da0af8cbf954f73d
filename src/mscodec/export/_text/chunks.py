"""Writing a long file in chunks, which several threads print and write in turn."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, TypeVar

from mscodec import _progress
from mscodec._parallel import parallel_map
from mscodec.export._text.lines import Printer

Parts = Sequence[Any]
CHUNK_ROWS = 1 << 14

Tool = TypeVar("Tool")


def write_rows(file: BinaryIO, count: int, parts: Callable[[slice], Parts]) -> None:
    """Write `count` rows; `parts` gives the columns of some of them, for a `Printer`."""

    def text(printer: Printer, rows: slice) -> Printer:
        return printer.print(parts(rows), rows.stop - rows.start)

    write_chunks(count, Printer, text, file.write)


def write_chunks(
    count: int,
    new_tool: Callable[[], Tool],
    make: Callable[[Tool, slice], Any],
    write: Callable[[Any], object],
) -> None:
    """`make` each chunk of `count` rows, with a tool for each thread, and `write` them in order."""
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
