"""The table `problems`."""

from __future__ import annotations

from functools import partial
from typing import Any

from mscodec._text import as_utf8
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._tables.table import Column, Table, present_tables
from mscodec.capture import Problem

_MEANINGS = {
    "kind": "Such as `truncated`",
    "file": "The file, relative to the capture",
    "offset": "The place in that file",
    "count": "How many are affected",
    "message": "What happened",
    "effect": "What that means for the tables",
    "remedy": "What to do",
}


def all_problems(analysis: Analysis) -> list[Problem]:
    """Problems show as the rows of the other tables are built."""
    for table in present_tables(analysis):
        if table.build is not all_problems:
            table.build(analysis)
    return list(analysis.capture.problems)


def problem_table(capture: str, rank: int | None, problems: list[Problem]) -> Any:
    """Also of a capture that has no analysis, as it cannot be read."""
    from mscodec._columns import arrow

    return arrow.table(capture, rank, {name: _column(name, None, problems) for name in _MEANINGS})


def _column(name: str, analysis: Analysis | None, problems: list[Problem]) -> Any:
    import pyarrow as pa

    values = [getattr(problem, name) for problem in problems]
    if name in ("offset", "count"):
        return pa.array(values, pa.int64())
    return pa.array([value and as_utf8(value) for value in values], pa.binary()).cast(pa.string())


Table(
    "problems",
    "One row for each thing that is lost or uncertain.",
    all_problems,
    [Column(name, meaning, partial(_column, name)) for name, meaning in _MEANINGS.items()],
)
