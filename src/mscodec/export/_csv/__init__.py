"""The vendor's CSV files. Which there are follows from the tables' declarations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from mscodec.analysis._internal import TABLES, Analysis, Form, Table, selected_tasks
from mscodec.export._csv.cells import CsvTable, table_of
from mscodec.export._csv.counters import core_utilization, l2_cache
from mscodec.export._csv.op_summary import op_summary
from mscodec.export._csv.step_trace import step_trace
from mscodec.export._csv.task_time import task_time
from mscodec.export._csv.writing import write_tables
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Format, Options, Target


def csv_forms() -> dict[str, tuple[Table, Form]]:
    return {form.name: (table, form) for table in TABLES.values() for form in table.csv}


def content_of(analysis: Analysis, table: Table, form: Form, options: Options) -> CsvTable:
    if form.columns is None:
        own_code: dict[str, Callable[[Analysis], CsvTable]] = {
            "task_time": partial(task_time, sub_tasks=options.sub_tasks),
            "op_summary": op_summary,
            "step_trace": step_trace,
            "l2_cache": l2_cache,
            "ai_core_utilization": partial(core_utilization, core_kind=0),
            "ai_vector_core_utilization": partial(core_utilization, core_kind=1),
        }
        return own_code[form.name](analysis)
    rows = table.rows(analysis, form.rows)
    columns = [(name, table.value(analysis, rows, value)) for name, value in form.columns.items()]
    return table_of(columns, len(rows), analysis.reader.strings)


def _path(target: Target, table: str = "*") -> Path:
    return Path(target.name if target.is_tree else "", f"{table}.csv")


def _files(analysis: Analysis, target: Target) -> dict[str, Path]:
    return {table: _path(target, table) for table in csv_forms()}


def _write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts, options: Options) -> None:
    selected_tasks(analysis)  # on all threads, before each file asks for it
    tables = {
        paths[name]: partial(content_of, analysis, table, form, options)
        for name, (table, form) in csv_forms().items()
        if table.is_present(analysis)
    }
    write_tables(analysis, tables, drafts)


CSV = Format("csv", _path, _files, _write)
