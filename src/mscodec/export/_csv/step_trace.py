"""step_trace.csv: a row for each step, with a pair of columns for each reduce."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NULL
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    Value,
    marked_step_rows,
    marked_steps,
    times,
)
from mscodec.export._csv import cells

_COLUMNS: dict[str, Value] = {
    "Device_id": "device",
    "Iteration ID": "number",
    "FP Start(us)": "fp_start_ns",
    "BP End(us)": "bp_end_ns",
    "Iteration End(us)": lambda analysis, rows: times(analysis, rows.device, rows.end),
    "Iteration Time(us)": "duration_ns",
    "FP to BP Time(us)": "fp_to_bp_ns",
    "Iteration Refresh(us)": "refresh_ns",
    "Data Aug Bound(us)": "data_wait_ns",
    "Model ID": lambda analysis, rows: rows.model_id,
}


def step_trace(analysis: Analysis) -> cells.CsvTable:
    table, reduces = TABLES["steps"], [step.reduces for step in marked_steps(analysis)]
    rows = table.rows(analysis, marked_step_rows)
    columns = [(name, table.value(analysis, rows, value)) for name, value in _COLUMNS.items()]
    for index in range(max(map(len, reduces), default=0)):
        ranges = [own[index] if index < len(own) else (NULL, 0) for own in reduces]
        start, end = np.array(ranges, np.int64).T
        lasted = np.where(start == NULL, NULL, end - start)
        columns.append(("Reduce Start(us)", times(analysis, rows.device, start)))
        columns.append(("Reduce Duration(us)", times(analysis, rows.device, lasted, "micros")))
    return cells.table_of(columns, len(rows), analysis.reader.strings)
