"""One capture as the vendor's CSV files."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from mscodec._output import remove, whole_file
from mscodec.analysis._analysis import Analysis
from mscodec.export._cells import CsvTable
from mscodec.export._chunks import write_rows
from mscodec.export._model_tables import fusion_op, step_trace
from mscodec.export._op_summary import op_summary
from mscodec.export._statistic_tables import api_statistic, communication_statistic, op_statistic
from mscodec.export._task_time import task_time


def capture_csv(analysis: Analysis, folder: Path, *, nested: bool, sub_tasks: bool) -> list[Path]:
    makers: dict[str, Callable[[Analysis], CsvTable]] = {
        "task_time": partial(task_time, sub_tasks=sub_tasks),
        "op_summary": op_summary,
        "op_statistic": op_statistic,
        "communication_statistic": communication_statistic,
        "api_statistic": api_statistic,
        "fusion_op": fusion_op,
        "step_trace": step_trace,
    }
    folder = folder / analysis.name if nested else folder
    written, stale = [], []
    with ExitStack() as files:  # all of them get their names at the end, or none does
        for name, make in makers.items():
            table, path = make(analysis), folder / f"{name}.csv"
            if not table.count:
                stale.append(path)
                continue
            file = files.enter_context(whole_file(path))
            file.write(",".join(table.header).encode() + b"\n")
            write_rows(file, table.count, table.lines)
            file.flush()
            written.append(path)
    for path in stale:  # an earlier export's would pass for this one's
        remove(path)
    return written
