"""The same kernels with their counters, on a 950 and on a 910B."""

from argparse import Namespace

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from mscodec.analysis import load


def run(report: Report, options: Namespace) -> None:
    tasks = 10_000 if options.quick else 1_000_000
    paths = {"new": captures.with_counters(tasks, 15), "old": captures.with_counters(tasks, 5)}
    for path in paths.values():
        times = load(path, strict=True).operators["aicore_time_ns"]
        assert (len(times), times.null_count) == (tasks, 0)
    statements = {name: f"load({name}).operators" for name in paths}
    rounds = 1 if options.quick else 7
    new, old = best_times(statements, {"load": load, **paths}, rounds=rounds).values()
    report.heading(f"{tasks:,} tasks with counters")
    detail = f"{seconds(new)} : {seconds(old)}"
    report.ratio("operators of a 950, in those of a 910B", new / old, detail, at_most=1.3)
