"""Export of a capture as servers give it: counters on every kernel, and very many shapes."""

from argparse import Namespace

from benchmarks import captures
from benchmarks.bench_scale import window
from benchmarks.harness import Report, best_times, seconds
from mscodec.analysis import load


def run(report: Report, options: Namespace) -> None:
    tasks, rounds = (10_000, 1) if options.quick else (1_000_000, 11)
    path, output = captures.serving(tasks), captures.WORK / "export"
    assert load(path, strict=True).operators["aic_total_cycles"].null_count == 0
    plain, runs = captures.against_plain_pass(path, {"": ["export", path, "-o", output]}, rounds)
    (wall, peak, _), size = runs[""], captures.size_of(path)
    report.heading(
        f"Serving: {tasks:,} tasks, {size / 1e6:,.0f} MB; a plain pass takes {seconds(plain)}"
    )
    report.ratio("mscodec export, in plain passes", wall / plain, seconds(wall), at_most=8)
    label = "its peak memory, in sizes of the capture"
    report.ratio(label, peak / size, f"{peak / 1e6:,.0f} MB", at_most=0.6)
    (loading,) = best_times(
        {"": "load(path).operators"}, {"load": load, "path": path}, 1, 5
    ).values()
    report.ratio("load(path).operators, in plain passes", loading / plain, seconds(loading))
    window(report, path)

    report.heading("Its export if every kernel's name differs, against one name")
    paths = {names: captures.serving(tasks, names, shapes=1) for names in (tasks, 1)}
    commands = {str(names): ["export", own, "-o", output] for names, own in paths.items()}
    many, one = captures.best_processes(commands, rounds // 2 + 1).values()
    detail = f"{seconds(many.seconds)} : {seconds(one.seconds)}"
    report.ratio("time", many.seconds / one.seconds, detail, at_most=3)
    detail = f"{many.peak / 1e6:,.0f} MB : {one.peak / 1e6:,.0f} MB"
    report.ratio("memory", many.peak / one.peak, detail, at_most=3)
