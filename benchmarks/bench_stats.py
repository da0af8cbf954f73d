"""`diff` of two large captures, and from a small capture's folder to `kernel_stats`."""

import statistics
from argparse import Namespace

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from benchmarks.rivals import kernel_durations
from mscodec.analysis import load


def run(report: Report, options: Namespace) -> None:
    large(report, 10_000 if options.quick else 1_000_000, rounds=1 if options.quick else 7)
    small(report, calls=1 if options.quick else 20)


def large(report: Report, tasks: int, rounds: int) -> None:
    """The capture is on both sides, and is read twice. A plain pass reads it once."""
    path = captures.generated(tasks)
    passes, runs = [], []
    for _ in range(rounds):
        passes.append(captures.plain_pass(path))
        runs.append(captures.run_python("-m", "mscodec", "diff", path, path))
    plain, wall, peak = min(passes), min(run[0] for run in runs), max(run[1] for run in runs)
    report.heading(f"Two captures of {tasks:,} tasks; a plain pass over one takes {seconds(plain)}")
    report.ratio("mscodec diff, in plain passes", wall / plain, seconds(wall), at_most=16)
    size = captures.size_of(path)
    report.ratio("its peak memory, in sizes of one capture", peak / size, f"{peak / 1e6:,.0f} MB")

    path = captures.with_counters(tasks, platform=5)
    statements = {"stats": "load(path).kernel_stats()", "table": "load(path).operators"}
    stats, table = best_times(statements, {"load": load, "path": path}, rounds=rounds).values()
    detail = f"{seconds(stats)} : {seconds(table)}"
    report.ratio("kernel_stats with counters, in `operators`", stats / table, detail)


def small(report: Report, calls: int) -> None:
    path = captures.real("910b-2026-torch")
    theirs = {name: (len(ns), statistics.median(ns)) for name, ns in kernel_durations(path).items()}
    rows = load(path).kernel_stats().to_pylist()
    assert {row["name"]: (row["count"], row["median_ns"]) for row in rows} == theirs
    report.heading(f"The {rows[0]['count']} kernels of {path.name}, in a warm process")
    statements = {"ours": "load(path).kernel_stats()", "script": "kernel_durations(path)"}
    ours, script = best_times(statements, {**globals(), "path": path}, calls, 25).values()
    detail = f"{seconds(ours)} : {seconds(script)}"
    report.ratio("kernel_stats, in plain struct scripts", ours / script, detail, at_most=2)
