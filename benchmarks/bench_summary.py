"""The summary and the table of gaps, in plain passes over the same capture."""

from argparse import Namespace

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from mscodec.analysis import load


def run(report: Report, options: Namespace) -> None:
    tasks, rounds = (10_000, 1) if options.quick else (1_000_000, 9)
    for hccl in (False, True):
        path = captures.generated(tasks, hccl)
        assert load(path).summary()["captures"][0]["devices"][0]["idle_host_ns"]
        names = {"load": load, "path": path, "files": captures.slices_of(path), **vars(captures)}
        statements = ["sum_files(files)", "load(path).summary()", "load(path).gaps"]
        plain, *times = best_times({s: s for s in statements}, names, rounds=rounds).values()
        report.heading(
            f"{tasks:,} tasks{' with collectives' * hccl}; a plain pass takes {seconds(plain)}"
        )
        for statement, time, most in zip(statements[1:], times, (8, None), strict=True):
            report.ratio(f"{statement}, in plain passes", time / plain, seconds(time), at_most=most)

        runs = [
            (captures.plain_pass(path), *captures.run_python("-m", "mscodec", "summary", path))
            for _ in range(rounds)
        ]
        plain, wall, peak = map(min, zip(*runs, strict=True))
        detail = f"{seconds(wall)} : {seconds(plain)}"
        report.ratio("mscodec summary, in plain passes", wall / plain, detail, at_most=8)
        label = "its peak memory, in sizes of the capture"
        report.ratio(label, peak / captures.size_of(path), f"{peak / 1e6:,.0f} MB")
