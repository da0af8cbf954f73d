"""Table: the one declaration from which a table's selection, files and manual all follow."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from mscodec._columns import Numbers
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._markers.ranges import range_names
from mscodec.analysis._reading.reader import Kind
from mscodec.analysis._selection import Contents
from mscodec.analysis._steps import steps_of
from mscodec.analysis._windows import is_selected

#: Gives the rows of one capture. They have a length, and to be selected from they are `Columns`.
Builder = Callable[[Analysis], Any]
#: Gives a column of those rows: an array, `Numbers` or `Names`. A text names one that there is.
Value = Callable[[Analysis, Any], Any] | str

TABLES: dict[str, Table] = {}


class Column(NamedTuple):
    name: str
    meaning: str
    #: By default, the rows' own column of this name. For a typed table alone it may also give an
    #: Arrow array, or a dict of columns whose names only the capture can tell.
    value: Value | None = None


class Form(NamedTuple):
    """A table as a CSV file or in a database, under the vendor's names."""

    name: str
    #: None for a CSV file that is printed by code of its own, in `export/_csv`.
    columns: Mapping[str, Value] | None = None
    #: For rows other than the table's, such as its totals.
    rows: Builder | None = None


class CounterForm(NamedTuple):
    """A column as a counter in timelines, over the table's time. Each device gets its own."""

    layer: str
    process: str
    #: Its place among the processes, from 0 to 31.
    sort_index: int
    name: str
    unit: str
    value: Value
    rows: Builder | None = None
    #: Columns that tell several counters apart. `name` and `unit` have their keys in braces.
    by: Mapping[str, Value] = MappingProxyType({})
    #: The value in the vendor's layout, if it differs. Where a value is null, nothing is drawn.
    vendor: Value | None = None


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    #: What a row is.
    meaning: str
    build: Builder
    columns: Sequence[Column]
    #: The column by which rows are selected, with `duration_ns` and `device` if there are such.
    time: str | None = None
    #: Whether `build` gives only the selected rows, as others need those too or the rule differs.
    selects_itself: bool = False
    #: The records or FRAMEWORK files that it is made from, beyond those of the tables before it.
    reads: Sequence[Kind] = ()
    csv: Sequence[Form] = ()
    database: Sequence[Form] = ()
    counters: Sequence[CounterForm] = ()
    #: Whether it can have rows only with a stream of `reads`. Without, it costs no work or file.
    optional: bool = False

    def __post_init__(self) -> None:
        if self.counters and not self.time:
            raise ValueError(f"the table {self.name} has counters, and so needs a time")
        if TABLES.setdefault(self.name, self) is not self:
            raise ValueError(f"there is a table {self.name} already")

    def is_present(self, analysis: Analysis) -> bool:
        found = analysis.reader.kinds, analysis.capture._framework.files
        return not self.optional or any(kind in own for kind in self.reads for own in found)

    def has(self, name: str) -> bool:
        return any(column.name == name for column in self.columns)

    def rows(self, analysis: Analysis, build: Builder | None = None) -> Any:
        """The selected rows; or for a form that has its own `build`, what that gives."""
        rows = (build or self.build)(analysis)
        if build or self.selects_itself or not self.time or not analysis.selection:
            return rows
        start = end = self.value(analysis, rows, self.time).gathered().values
        if self.has("duration_ns"):
            end = start + self.value(analysis, rows, "duration_ns").gathered().values
        return rows.take(is_selected(analysis, self.devices(analysis, rows), start, end))

    def devices(self, analysis: Analysis, rows: Any) -> Any:
        """Of each row; None for a table of the host."""
        return (
            self.value(analysis, rows, "device").gathered().values if self.has("device") else None
        )

    def value(self, analysis: Analysis, rows: Any, value: Value) -> Any:
        declared = next((c.value for c in self.columns if c.name == value), None) or value
        found = getattr(rows, declared) if isinstance(declared, str) else declared(analysis, rows)
        return Numbers(found) if isinstance(found, np.ndarray) else found

    def to_arrow(self, analysis: Analysis) -> Any:
        from mscodec._columns import arrow  # the CSV files can do without pyarrow

        rows, reader = self.rows(analysis), analysis.reader

        def convert(name: str) -> dict[str, Any]:
            found = self.value(analysis, rows, name)
            several = found if isinstance(found, dict) else {name: found}
            return {name: arrow.array(each, reader.strings) for name, each in several.items()}

        parts = reader.run(*(partial(convert, column.name) for column in self.columns))
        columns = {name: array for part in parts for name, array in part.items()}
        return arrow.table(analysis.name, analysis.capture.rank, columns)


def present_tables(analysis: Analysis) -> list[Table]:
    """All but the optional tables that have no stream in this capture."""
    return [table for table in TABLES.values() if table.is_present(analysis)]


def contents_of(analysis: Analysis) -> Contents:
    selection, steps = analysis.selection, []
    if selection.steps is not None:
        steps = [step.number for step in steps_of(analysis)] + host_data(analysis).step_numbers
    has_rows = selection.devices is None or bool(analysis.reader.devices)
    if has_rows and selection.cuts_time:
        timed = (table for table in present_tables(analysis) if table.time)
        has_rows = any(len(table.rows(analysis)) for table in timed)
    ranges = [] if selection.ranges is None else range_names(analysis)
    return Contents(list(analysis.capture.devices), steps, has_rows, ranges)
