"""The tables' database forms, in SQLite."""

from __future__ import annotations

import sqlite3
from typing import Any

from mscodec._columns import Names, Numbers, Strings
from mscodec._text import as_utf8
from mscodec.analysis._internal import TABLES, Analysis


def insert_tables(connection: sqlite3.Connection, analysis: Analysis) -> None:
    """As in the vendor's databases, a table with no rows is left out."""
    for table in TABLES.values():
        for form in table.database:
            if form.columns and len(rows := table.rows(analysis, form.rows)):
                values = (table.value(analysis, rows, value) for value in form.columns.values())
                kinds, cells = zip(
                    *(_cells(v.gathered(), analysis.reader.strings) for v in values), strict=True
                )
                heads = ", ".join(map('"{}" {}'.format, form.columns, kinds))
                connection.execute(f'CREATE TABLE "{form.name}" ({heads})')
                insert = f'INSERT INTO "{form.name}" VALUES ({", ".join("?" * len(kinds))})'
                connection.executemany(insert, zip(*cells, strict=True))


def _cells(column: Numbers | Names, strings: Strings) -> tuple[str, list[Any]]:
    if isinstance(column, Names):
        texts = map(strings.text, column.codes.tolist())
        return "TEXT", [text and as_utf8(text).decode() for text in texts]
    is_float = column.values.dtype.kind == "f"
    cells = column.values.astype("f8" if is_float else "i8").astype(object)  # SQLite has no uint64
    if column.valid is not None:
        cells[~column.valid] = None
    return "NUMERIC" if is_float else "INTEGER", cells.tolist()
