"""All tables of the CANN side of a capture."""

from __future__ import annotations

from collections.abc import Mapping

from mscodec.analysis._internal import TABLES, Analysis
from mscodec.export._database import collectives, counters, devices, host, session, tasks
from mscodec.export._database.conventions import ABSENT
from mscodec.export._database.rows import rows_of
from mscodec.export._database.writing import Database


def add_cann_tables(
    database: Database,
    analysis: Analysis,
    api_types: Mapping[int, str] | None = None,
    meta_data: Mapping[str, str] | None = None,
) -> None:
    """`database` has the analysis' strings. The last two add to ENUM_API_TYPE and META_DATA."""
    rows = rows_of(analysis)
    tasks.add_tasks(database, analysis, rows.executions)
    tasks.add_descriptions(database, analysis, rows.executions)
    tasks.add_copies(database, analysis, rows.executions)
    collectives.add_ops(database, analysis, rows.ops)
    collectives.add_tasks(database, analysis, rows.executions)
    host.add_calls(database, analysis, rows.calls)
    host.add_markers(database, analysis)
    host.add_operator_memory(database, analysis)
    devices.add_overlap(database, analysis)
    devices.add_frequency(database, analysis)
    # Late, to reuse the memory that the others freed.
    counters.add_counters(database, analysis, rows.executions)
    add_declared_tables(database, analysis)
    session.add_session(database, analysis, meta_data or {})
    session.add_enumerations(database, api_types or {})


def add_declared_tables(database: Database, analysis: Analysis) -> None:
    """The `database` forms of the typed tables."""
    for table in TABLES.values():
        for form in table.database:
            if form.columns and table.is_present(analysis):
                rows = table.rows(analysis, form.rows)
                columns = {head: table.value(analysis, rows, v) for head, v in form.columns.items()}
                database.add(form.name, columns, ABSENT)
