"""SQLite files from columns.

    with new_database(drafts, path, strings) as database:
        database.add("NPU_INFO", {"id INTEGER PRIMARY KEY": devices, "name TEXT": ["Ascend910B"]})

A column's head is its SQL: a name, then a type if that is not INTEGER, or for floats NUMERIC.
Texts in a column that is not TEXT become references to STRING_IDS.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mscodec._columns import Array, Names, Numbers, Strings
from mscodec._text import as_utf8
from mscodec.errors import OutputError
from mscodec.export._folder.drafts import Drafts

#: A column. A sequence holds texts; a lone number or text stands for all rows. None and NaN are null.
Values = Numbers | Names | Array | Sequence[str | None] | int | float | str | None

#: As many values as every SQLite binds to one statement.
_MOST_BOUND = 999
_BLOCK_ROWS = 4096


class Database:
    """Get one from `new_database`."""

    def __init__(self, connection: sqlite3.Connection, strings: Strings) -> None:
        self._connection = connection
        #: What the codes of `Names` mean. A text's id in STRING_IDS is its code.
        self.strings = strings
        #: The names of the tables so far.
        self.tables: set[str] = set()
        self._is_used = np.zeros(0, bool)

    def add(self, table: str, columns: Mapping[str, Values], missing: str | None = None) -> None:
        """Add rows to a table, which is made with its first row. `missing` stands for null texts."""
        ready = [self._column(values, missing) for values in columns.values()]
        if not (count := _length(columns, ready)):
            return
        heads = [_head(head, column) for head, column in zip(columns, ready, strict=True)]
        if table not in self.tables:
            self._connection.execute(f"CREATE TABLE {table} ({', '.join(heads)})")
            self.tables.add(table)
        for start in range(0, count, _BLOCK_ROWS):
            rows = slice(start, min(start + _BLOCK_ROWS, count))
            cells = np.empty((rows.stop - start, len(ready)), object)
            for place, column in enumerate(ready):
                is_text = heads[place].split()[1] == "TEXT"
                cells[:, place] = self._cells(_block(column, rows, count), is_text)
            self._insert(table, cells)

    def add_index(self, name: str, table: str, *columns: str) -> None:
        """Call it after the table's last rows. A table that was left out gets none."""
        if table in self.tables:
            self._connection.execute(f"CREATE INDEX {name} ON {table} ({', '.join(columns)})")

    def _column(self, values: Values, missing: str | None) -> Numbers | Names:
        if isinstance(values, Numbers):
            return values
        if isinstance(values, np.ndarray):
            return Numbers(values)
        if values is None:
            return Numbers(np.zeros(1, np.int64), np.zeros(1, bool))
        if isinstance(values, int | float):
            return Numbers(np.array([values]))
        if not isinstance(values, Names):
            values = Names(self.strings.codes([values] if isinstance(values, str) else values))
        if missing is None:
            return values
        codes = values.gathered().codes
        return Names(np.where(codes < 0, self.strings.codes([missing]), codes))

    def _cells(self, column: Numbers | Names, is_text: bool) -> Array:
        if isinstance(column, Names):
            if is_text:
                texts = map(self.strings.text, column.codes.tolist())
                return np.array([text and as_utf8(text).decode() for text in texts], object)
            self._use(column.codes)
            column = Numbers(column.codes, column.codes >= 0)
        # SQLite has no unsigned numbers. Those of 64 bits keep their bits.
        cells = column.values.astype("f8" if column.values.dtype.kind == "f" else "i8")
        if column.valid is not None:
            cells = cells.astype(object)
            cells[~column.valid] = np.nan  # it is stored as NULL, and binds faster than None
        return cells

    def _use(self, codes: Array) -> None:
        if (more := len(self.strings.texts) - len(self._is_used)) > 0:
            self._is_used = np.append(self._is_used, np.zeros(more, bool))
        self._is_used[codes[codes >= 0]] = True

    def _insert(self, table: str, cells: Array) -> None:
        width = cells.shape[1]
        row, step = f"({','.join('?' * width)})", _MOST_BOUND // width
        for start in range(0, len(cells), step):
            part = cells[start : start + step]
            values = ",".join([row] * len(part))
            self._connection.execute(f"INSERT INTO {table} VALUES {values}", part.ravel().tolist())

    def _finish(self) -> None:
        used = np.flatnonzero(self._is_used).astype(np.int32)
        self.add("STRING_IDS", {"id INTEGER PRIMARY KEY": used, "value TEXT": Names(used)})
        self._connection.execute("COMMIT")


@contextmanager
def new_database(drafts: Drafts, path: Path, strings: Strings | None = None) -> Iterator[Database]:
    """The draft of `path`. It gets a STRING_IDS of the texts that its tables refer to, if any."""
    with drafts.reserve(path) as draft:
        try:
            # A draft is nobody else's, and network file systems may have no locks.
            opened = sqlite3.connect(f"{draft.as_uri()}?nolock=1", uri=True, isolation_level=None)
            with closing(opened) as connection:
                connection.executescript(
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"
                )
                database = Database(connection, strings or Strings({}))
                yield database
                database._finish()
        except sqlite3.OperationalError as error:
            raise OutputError(f"cannot write {path}: {error}") from error


def _length(columns: Mapping[str, Values], ready: list[Numbers | Names]) -> int:
    lengths = {
        len(column[0] if column.rows is None else column.rows)
        for values, column in zip(columns.values(), ready, strict=True)
        if not isinstance(values, int | float | str | None)
    }
    (length,) = lengths or {1}
    return length


def _head(head: str, column: Numbers | Names) -> str:
    if " " in head:
        return head
    return f"{head} {'NUMERIC' if column[0].dtype.kind == 'f' else 'INTEGER'}"


def _block(column: Any, rows: slice, count: int) -> Numbers | Names:
    if column.rows is not None:
        return column._replace(rows=column.rows[rows]).gathered()
    if len(column[0]) != count:
        return column
    if isinstance(column, Names):
        return Names(column.codes[rows])
    return Numbers(column.values[rows], None if column.valid is None else column.valid[rows])
