"""One capture as the vendor's CSV files."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mscodec._parallel import limited_threads, thread_count
from mscodec.analysis._internal import Analysis
from mscodec.export._csv.cells import CsvTable
from mscodec.export._csv.op_summary import op_summary
from mscodec.export._csv.statistics import api_statistic, communication_statistic, op_statistic
from mscodec.export._csv.step_trace import fusion_op, step_trace
from mscodec.export._csv.task_time import task_time
from mscodec.export._folder.drafts import Drafts
from mscodec.export._text.chunks import Parts, write_rows

_TABLES = (
    *("task_time", "op_summary", "op_statistic", "communication_statistic", "api_statistic"),
    *("fusion_op", "step_trace"),
)
_Makers = dict[str, Callable[[Analysis], CsvTable]]


class _Abandoned(Exception):
    """The other half of the export has failed."""


def csv_paths(capture: str, folder: Path, nested: bool) -> dict[str, Path]:
    return {name: (folder / capture if nested else folder) / f"{name}.csv" for name in _TABLES}


def capture_csv(
    analysis: Analysis, paths: dict[str, Path], drafts: Drafts, *, sub_tasks: bool
) -> None:
    # Two halves that share no results, as a file takes only one write at a time.
    halves: list[_Makers] = [
        {"op_summary": op_summary, "communication_statistic": communication_statistic},
        {
            "task_time": partial(task_time, sub_tasks=sub_tasks),
            "op_statistic": op_statistic,
            "api_statistic": api_statistic,
            "fusion_op": fusion_op,
            "step_trace": step_trace,
        },
    ]
    failed, threads = threading.Event(), thread_count()
    _ = analysis.tasks  # on all threads, before the halves ask for it

    def lines(table: CsvTable, rows: slice) -> Parts:
        if failed.is_set():
            raise _Abandoned
        return table.lines(rows)

    def write(half: _Makers) -> None:
        try:
            for name, make in half.items():
                if (table := make(analysis)).count:
                    with drafts.open(paths[name]) as file, limited_threads(threads):
                        file.write(",".join(table.header).encode() + b"\n")
                        write_rows(file, table.count, partial(lines, table))
        except _Abandoned:
            pass
        except BaseException:
            failed.set()
            raise

    analysis.source.run(*(partial(write, half) for half in halves))
