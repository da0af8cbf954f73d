"""TASK_PMU_INFO: a row for each execution and counter."""

from __future__ import annotations

import numpy as np

from mscodec import _progress
from mscodec._columns import Array
from mscodec.analysis._internal import Analysis, CounterName, counters_of
from mscodec.export._database.writing import Database, Values

_BLOCK_ROWS = 1 << 15
_LEFT_OUT = ("cube_utilization", "memory_bound")
_FACTORS = {"us": 1000, "GB/s": 2**30}


def add_counters(database: Database, analysis: Analysis, selected: Array) -> None:
    if not analysis.reader.is_stars:
        return
    counters = counters_of(analysis)
    with _progress.task("writing", len(selected)) as advance:
        for start in range(0, len(selected), _BLOCK_ROWS):
            rows = selected[start : start + _BLOCK_ROWS]
            columns, present = counters.at(rows)
            for column, (values, _) in columns.items():
                if column.in_csv and column.name not in _LEFT_OUT:
                    name = _name(column, analysis.reader.chip.has_two_sides)
                    _add_counter(database, name, rows[present], _scaled(column, values[present]))
            advance(len(rows))


def _add_counter(database: Database, name: str, rows: Array, values: Array) -> None:
    """NaN is what only another device counts. Zeros are about half of all, and need no binding."""
    is_zero = values == 0
    is_other = ~is_zero & ~np.isnan(values)
    for own, value in ((is_zero, 0), (is_other, values[is_other])):
        columns: dict[str, Values] = {"globalTaskId": rows[own], "name": name}
        database.add("TASK_PMU_INFO", columns | {"value NUMERIC": value})


def _name(column: CounterName, has_two_sides: bool) -> str:
    cube = "aic_total_time" if has_two_sides else "total_time"
    return {"aicore_time": cube, "aiv_time": "aiv_total_time"}.get(column.name, column.name)


def _scaled(column: CounterName, values: Array) -> Array:
    return values * _FACTORS[column.unit] if column.unit in _FACTORS else values
