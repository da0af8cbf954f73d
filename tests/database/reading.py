"""Reading a database as its clients do."""

import sqlite3
from contextlib import closing

from mscodec.export import write_database


def query(path, sql):
    """The rows. `text(id)` looks in STRING_IDS, and fails for an id that is not there."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        texts = {}
        if "text(" in sql:
            texts = dict(database.execute("SELECT id, value FROM STRING_IDS"))
        database.create_function("text", 1, texts.__getitem__)
        return database.execute(sql).fetchall()


def column(path, sql):
    return [value for (value,) in query(path, sql)]


def tables(path):
    return set(column(path, "SELECT name FROM sqlite_master WHERE type = 'table'"))


def written(profile, folder):
    """The database of a profile of one capture."""
    (path,) = [path for path in write_database(profile, folder) if path.name.startswith("msprof_")]
    return path
