"""Writes the files of one capture at the same time, as one file takes only one write at a time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.export._csv.cells import CsvTable
from mscodec.export._folder.drafts import Drafts
from mscodec.export._text.chunks import write_chunks
from mscodec.export._text.lines import Printer


class _Abandoned(Exception):
    """Another file of the capture has failed."""


def write_tables(
    analysis: Analysis,
    tables: Mapping[Path, Callable[[], CsvTable]],
    drafts: Drafts,
    line_end: bytes = b"\n",
) -> None:
    """A table with no rows gets no file."""
    failed = threading.Event()

    def lines(content: CsvTable, printer: Printer, rows: slice) -> Printer:
        if failed.is_set():
            raise _Abandoned
        return printer.print(content.lines(rows, line_end), rows.stop - rows.start)

    def write(path: Path, build: Callable[[], CsvTable]) -> None:
        try:
            if (content := build()).count:
                with drafts.open(path) as file:
                    file.write(",".join(content.header).encode() + line_end)
                    write_chunks(content.count, Printer, partial(lines, content), file.write)
        except _Abandoned:
            pass
        except BaseException:
            failed.set()
            raise

    analysis.reader.run(*(partial(write, *item) for item in tables.items()))
