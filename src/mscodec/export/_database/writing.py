"""SQLite files from columns.

    with new_database(drafts, path, strings) as database:
        database.add("NPU_INFO", {"id INTEGER PRIMARY KEY": devices, "name TEXT": "Ascend910B"})

A column's head is its SQL: a name, then a type if that is not INTEGER, or for floats NUMERIC.
Texts in a column that is not TEXT become references to STRING_IDS.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from mscodec import _progress
from mscodec._columns import Array, Names, Numbers, Strings, intern_rows, where
from mscodec._text import as_utf8
from mscodec.errors import OutputError
from mscodec.export._folder.drafts import Drafts

#: A column: a sequence holds texts, and a lone value stands for all rows. None and NaN are null.
Values = Numbers | Names | Array | Sequence[str | None] | int | float | str | None

#: As many values as every SQLite binds to one statement, and as many rows as it takes there.
_MOST_BOUND, _MOST_ROWS = 999, 500
_BLOCK_ROWS = 1 << 14
_KEY = " INTEGER PRIMARY KEY"
# A draft that fails is deleted, so it needs no journal.
_SETTINGS = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 16384"


class Database:
    """Get one from `new_database`."""

    def __init__(self, connection: sqlite3.Connection, strings: Strings) -> None:
        self._connection = connection
        #: What the codes of `Names` mean. A text's id in STRING_IDS is its code.
        self.strings = strings
        #: The names of the tables so far.
        self.tables: set[str] = set()
        self._indexes: dict[str, str] = {}
        self._is_used = np.zeros(0, bool)

    def add(self, table: str, columns: Mapping[str, Values], missing: str | None = None) -> None:
        """Add rows to a table, which is made with its first. `missing` stands for null texts."""
        ready = [self._column(values) for values in columns.values()]
        if not (count := _length(columns, ready)):
            return
        heads = [_head(head, column) for head, column in zip(columns, ready, strict=True)]
        if table not in self.tables:
            self._connection.execute(f"CREATE TABLE {table} ({', '.join(heads)})")
            self._connection.execute(self._indexes.get(table, ""))
            self.tables.add(table)
        key = next((n for n, head in enumerate(heads) if head.endswith(_KEY)), None)
        are_text, absent = [head.split()[1] == "TEXT" for head in heads], self.strings.code(missing)
        with _progress.task("writing", count) as advance:
            for start in range(0, count, _BLOCK_ROWS):
                rows = slice(start, min(start + _BLOCK_ROWS, count))
                cells = [
                    self._cells(_block(column, rows, count), is_text, absent)
                    for column, is_text in zip(ready, are_text, strict=True)
                ]
                if key is not None and self._are_next(table, cells[key]):
                    cells[key] = "NULL"
                self._insert(table, cells, rows.stop - start)
                advance(rows.stop - start)

    def add_index(self, name: str, table: str, *columns: str) -> None:
        """Before the table's first rows: as those are nearly in order, that beats sorting them."""
        self._indexes[table] = f"CREATE INDEX {name} ON {table} ({', '.join(columns)})"

    def _column(self, values: Values) -> Numbers | Names:
        if isinstance(values, Numbers | Names):
            return values
        if isinstance(values, np.ndarray):
            return Numbers(values)
        if values is None:
            return Numbers(np.zeros(1, np.int64), np.zeros(1, bool))
        if isinstance(values, int | float):
            return Numbers(np.array([values]))
        return Names(self.strings.codes([values] if isinstance(values, str) else values))

    def _cells(self, column: Numbers | Names, is_text: bool, absent: int) -> Array | str:
        """The values to bind; or if all are null or the same integer, that as SQL."""
        if isinstance(column, Names):
            codes = np.where(column.codes < 0, np.int32(absent), column.codes)
            if is_text:
                rows, first = intern_rows(codes)
                texts = [_text(self.strings.text(code)) for code in codes[first].tolist()]
                return np.asarray(np.array(texts, object)[rows])
            column = Numbers(codes, codes >= 0)
            self._use(codes[column.valid])
        values, valid = column.values, column.valid
        # SQLite has no unsigned numbers. Those of 64 bits keep their bits.
        values = values.astype("f8" if values.dtype.kind == "f" else "i8", copy=False)
        if valid is None or valid.all():
            is_fixed = values.dtype.kind == "i" and values.min() == values.max()
            return str(int(values[0])) if is_fixed else values
        if not valid.any():
            return "NULL"
        values = values.astype(object)
        values[~valid] = np.nan  # it is stored as NULL, and binds faster than None
        return values

    def _use(self, codes: Array) -> None:
        if len(self.strings.texts) > len(self._is_used):
            self._is_used = np.append(self._is_used, np.zeros(len(self.strings.texts), bool))
        self._is_used[codes] = True

    def _are_next(self, table: str, keys: Array | str) -> bool:
        """Whether SQLite would choose these very keys, which spares it a search for each."""
        if isinstance(keys, str) or keys.dtype == object:
            return False
        (last,) = self._connection.execute(f"SELECT max(rowid) FROM {table}").fetchone()
        return bool(keys[0] == (last or 0) + 1 and (np.diff(keys) == 1).all())

    def _insert(self, table: str, cells: list[Array | str], count: int) -> None:
        """Binding is most of the cost, so a statement takes many rows, and binds what varies."""
        bound = [column for column in cells if not isinstance(column, str)]
        kinds = {column.dtype for column in bound}
        values = np.empty((count, len(bound)), kinds.pop() if len(kinds) == 1 else object)
        for place, column in enumerate(bound):
            values[:, place] = column
        row = f"({','.join(column if isinstance(column, str) else '?' for column in cells)})"
        step = min(_MOST_BOUND // max(len(bound), 1), _MOST_ROWS)
        whole, rest = divmod(count, step)
        for times, size, part in ((whole, step, values[: count - rest]), (1, rest, values[-rest:])):
            if times and size:
                self._connection.executemany(
                    f"INSERT INTO {table} VALUES {','.join([row] * size)}",
                    map(np.ndarray.tolist, part.reshape(times, size * len(bound))),
                )

    def _finish(self) -> None:
        used = where(self._is_used)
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
                connection.executescript(f"{_SETTINGS}; BEGIN")
                database = Database(connection, strings or Strings())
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


def _block(column: Numbers | Names, rows: slice, count: int) -> Numbers | Names:
    if column.rows is not None:
        return column._replace(rows=column.rows[rows]).gathered()
    if len(column[0]) != count:  # a lone value
        return column
    if isinstance(column, Names):
        return Names(column.codes[rows])
    return Numbers(column.values[rows], None if column.valid is None else column.valid[rows])


def _text(text: str | None) -> str | None:
    return text if text is None or text.isascii() else as_utf8(text).decode()
