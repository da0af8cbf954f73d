"""Writing a long file in chunks, which several threads print and write in turn."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from mscodec._parallel import parallel_map
from mscodec.export._lines import Printer

Parts = Sequence[Any]
CHUNK_ROWS = 1 << 14


def write_rows(file: BinaryIO, count: int, parts: Callable[[slice], Parts]) -> None:
    """Write `count` rows; `parts` gives the columns of some of them, for a `Printer`."""
    printers, turn = threading.local(), threading.Condition()
    next_start, failed = 0, False

    def write(start: int) -> None:
        nonlocal next_start, failed
        try:
            if not hasattr(printers, "own"):
                printers.own = Printer()
            rows = slice(start, min(start + CHUNK_ROWS, count))
            text = printers.own.print(parts(rows), rows.stop - start)
            with turn:
                turn.wait_for(lambda: next_start == start or failed)
                if not failed:
                    file.write(text)
                next_start = rows.stop
                turn.notify_all()
        except BaseException:
            with turn:
                failed = True
                turn.notify_all()
            raise

    parallel_map(write, range(0, count, CHUNK_ROWS))
