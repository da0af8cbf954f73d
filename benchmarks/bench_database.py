"""The vendor's database, against the time that sqlite3 alone takes to insert its rows."""

import shutil
import sqlite3
import time
from argparse import Namespace
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from benchmarks import captures
from benchmarks.harness import Report, seconds

#: As many values as every SQLite binds to one statement.
_BOUND = 999
#: So many statements are made ready at a time, as all rows at once would take gigabytes.
_READY = 2000


def run(report: Report, options: Namespace) -> None:
    tasks, rounds = (10_000, 1) if options.quick else (1_000_000, 3)
    output = captures.WORK / "export"
    for label, folder in (
        ("without counters", captures.generated(tasks)),
        ("with counters", captures.with_counters(tasks, 5)),
    ):
        ours, floor, peak = float("inf"), float("inf"), 0
        for _ in range(rounds):  # they take turns, so noise hits both alike
            command = "export", folder, "--format", "db", "-o", output
            taken, memory = captures.run_python("-m", "mscodec", *command)
            (database,) = output.glob("*/msprof_*.db")
            inserting, rows = insert_again(database, output / "floor.db")
            ours, floor, peak = min(ours, taken), min(floor, inserting), max(peak, memory)
            shutil.rmtree(output)
        size = captures.size_of(folder)
        report.heading(f"Database: {tasks:,} tasks {label}, {size / 1e6:,.0f} MB, {rows:,} rows")
        detail = f"{seconds(ours)} : {seconds(floor)}"
        report.ratio("--format db, to sqlite3's inserts alone", ours / floor, detail, at_most=1.3)
        label = "its peak memory, in sizes of the capture"
        report.ratio(label, peak / size, f"{peak / 1e6:,.0f} MB", at_most=1)


def insert_again(source: Path, target: Path) -> tuple[float, int]:
    """The seconds to insert all rows of a database into a new one, and how many there are.

    The rows are ready-made, a statement takes many, the journal is off, and no index is built.
    """
    taken, count = 0.0, 0
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        new.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for table, sql in old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
            new.execute(sql)
            rows = old.execute(f"SELECT * FROM {table}")
            width = len(rows.description)
            row, step = f"({','.join('?' * width)})", _BOUND // width * width
            while values := list(chain.from_iterable(islice(rows, _READY * step // width))):
                parts = [values[at : at + step] for at in range(0, len(values), step)]
                sizes = {len(parts[0]), len(parts[-1])}
                inserts = {
                    n: f"INSERT INTO {table} VALUES {','.join([row] * (n // width))}" for n in sizes
                }
                start = time.perf_counter()
                for part in parts:
                    new.execute(inserts[len(part)], part)
                taken += time.perf_counter() - start
                count += len(values) // width
        start = time.perf_counter()
        new.commit()
    return taken + time.perf_counter() - start, count
