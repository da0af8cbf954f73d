"""Reading a database as its clients do."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

from mscodec.export import write_database

from support import SHARED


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


def assert_same(expected, ours, lacking=None):
    """The vendor's file may lack only tables or ops whose name starts with `lacking`."""
    command = [sys.executable, SHARED / "tools" / "compare_database.py", expected, ours]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    for names in re.findall("not compared: (.*)", result.stdout):
        assert lacking is not None and all(name.startswith(lacking) for name in names.split())
