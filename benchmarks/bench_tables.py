"""From a capture to tables, in plain passes over the same capture."""

import csv
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from mscodec.analysis import load


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--vendor", type=Path, metavar="MSPROF.PY", help="time this analyser too")


def run(report: Report, options: Namespace) -> None:
    full = 10_000 if options.quick else 1_000_000
    for tasks in (full // 10, full):
        large(report, tasks, options, is_full=tasks == full)
    small(report, calls=1 if options.quick else 20)


def large(report: Report, tasks: int, options: Namespace, is_full: bool) -> None:
    """The targets are tighter at the full size than at a tenth of it."""
    path, output = captures.generated(tasks), captures.WORK / "export"
    assert load(path).operators.num_rows
    names = {"load": load, "path": path, "files": captures.slices_of(path), **vars(captures)}
    statements = {"plain": "sum_files(files)", "load": "load(path).operators"}
    plain, loading = best_times(statements, names, rounds=1 if options.quick else 15).values()
    size = captures.size_of(path)
    report.heading(f"{tasks:,} tasks, {size / 1e6:,.0f} MB; a plain pass takes {seconds(plain)}")
    label = "load(path).operators, in plain passes"
    report.ratio(label, loading / plain, seconds(loading), at_most=3 if is_full else 6)

    rounds = 1 if options.quick else 15
    command = {"": ["export", path, "-o", output]}
    plain, runs = captures.against_plain_pass(path, command, rounds)
    wall, peak, _ = runs[""]
    label = "mscodec export, in plain passes"
    report.ratio(
        label, wall / plain, f"{seconds(wall)} : {seconds(plain)}", at_most=6 if is_full else 12
    )
    label = "its peak memory, in sizes of the capture"
    report.ratio(label, peak / size, f"{peak / 1e6:,.0f} MB", at_most=0.5 if is_full else 1)

    if options.vendor:
        (original,) = load(path).captures.values()
        copy = shutil.copytree(original.path, output / original.path.name)  # it writes into it
        theirs, their_peak = captures.run_python(options.vendor, "export", "summary", "-dir", copy)
        shutil.rmtree(output)
        report.ratio("export, as fast as the vendor's", theirs / wall, seconds(theirs))
        report.ratio(
            "the vendor's memory, in ours", their_peak / peak, f"{their_peak / 1e6:,.0f} MB"
        )


def read_csvs(folder: Path) -> list[list[dict[str, str]]]:
    tables = []
    for path in sorted(folder.glob("*.csv")):
        with path.open(newline="") as file:
            tables.append(list(csv.DictReader(file)))
    return tables


def small(report: Report, calls: int) -> None:
    path = captures.real("910b-2026-torch")
    report.heading(f"The real capture {path.name}, in a warm process")
    statements = {"ours": "load(path).operators", "csv": "read_csvs(path / 'expected')"}
    times = best_times(statements, {"load": load, "read_csvs": read_csvs, "path": path}, calls, 15)
    detail = f"{seconds(times['ours'])} : {seconds(times['csv'])}"
    report.ratio(
        "load, in readings of the vendor's CSVs", times["ours"] / times["csv"], detail, at_most=2
    )
