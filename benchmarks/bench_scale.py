"""How time and memory grow with tasks and with ranks, and what importing costs."""

from argparse import ArgumentParser, Namespace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from mscodec.analysis import load

LOAD = "import sys, mscodec; assert len(mscodec.load(sys.argv[1], **{}).operators)"
IN_PROCESSES = """
import concurrent.futures, sys, mscodec.export
with concurrent.futures.ProcessPoolExecutor(int(sys.argv[1])) as pool:
    mscodec.export.write_csv(mscodec.load(sys.argv[2], executor=pool, jobs=1), sys.argv[3])
"""


def add_options(parser: ArgumentParser) -> None:
    help = "also 10 million tasks: 7 GB of disk, and 16 GB of memory to generate them"
    parser.add_argument("--large", action="store_true", help=help)


def run(report: Report, options: Namespace) -> None:
    sizes = [1_000, 10_000] if options.quick else [100_000, 1_000_000]
    sizes += [10_000_000] * options.large
    rounds = 1 if options.quick else 7
    growth(report, sizes, rounds)
    window(report, captures.generated(sizes[-1]), options.large)
    ranks(report, *((500, 8) if options.quick else (100_000, 64)), rounds)
    importing(report, 3 * rounds)


def growth(report: Report, sizes: list[int], rounds: int) -> None:
    report.heading("Time for each task, from one size to the next")
    loading, exporting, output = {}, {}, captures.WORK / "export"
    for tasks in sizes:
        path = captures.generated(tasks)
        names = {"load": load, "path": path}
        loading[tasks] = best_times({"": "load(path).operators"}, names, rounds=rounds)[""] / tasks
        runs = captures.best_processes({"": ["export", path, "-o", output]}, rounds)
        exporting[tasks] = runs[""].seconds / tasks
    for name, times in (("load", loading), ("export", exporting)):
        for few, many in pairwise(sizes):
            detail = f"{seconds(times[many])} : {seconds(times[few])}"
            report.ratio(
                f"{name}, {many:,} : {few:,}", times[many] / times[few], detail, at_most=1.3
            )


def window(report: Report, path: Path, memory_is_judged: bool = False) -> None:
    """Memory is judged at 10 million tasks, where the interpreter's own no longer counts."""
    (capture,) = load(path).captures.values()
    length = capture.end_ns - capture.start_ns
    start = capture.start_ns + length // 2
    selections = [{}, {"start": start, "end": start + length // 100}]
    runs = [[captures.run_python("-c", LOAD.format(s), path) for s in selections] for _ in range(5)]
    (whole, its_peak), (part, peak) = np.min(runs, axis=0)
    report.heading(f"A 1% window of {path.name} against the full load, as whole processes")
    detail, most = (
        f"{peak / 1e6:,.0f} MB : {its_peak / 1e6:,.0f} MB",
        0.1 if memory_is_judged else None,
    )
    report.ratio("memory", peak / its_peak, detail, at_most=most)
    report.ratio("time", part / whole, f"{seconds(part)} : {seconds(whole)}", at_most=0.8)


def ranks(report: Report, small: int, many: int, rounds: int) -> None:
    report.heading("Exporting ranks, as a whole process")

    def export(tasks: int, count: int) -> list[captures.Best]:
        """With one worker, and with two."""
        path, output = captures.simulated(tasks, count), captures.WORK / "export"
        commands = {jobs: ["export", path, "-j", jobs, "-o", output] for jobs in "12"}
        return list(captures.best_processes(commands, rounds).values())

    def compare(label: str, one: captures.Best, two: captures.Best) -> None:
        detail = f"{seconds(two.seconds)} : {seconds(one.seconds)}"
        report.ratio(label, one.seconds / two.seconds, detail, at_least=1.6)

    runs = {size: export(*size) for size in ((small, 4), (small, many), (10 * small, 4))}
    few_peak, peak = runs.pop((small, 4))[1].peak, runs[small, many][1].peak
    detail = f"{peak / 1e6:,.0f} MB : {few_peak / 1e6:,.0f} MB"
    report.ratio(f"memory of {many} ranks, against 4", peak / few_peak, detail, at_most=1.2)
    for (tasks, count), both in runs.items():
        compare(f"2 threads : 1, on {count} x {tasks:,} tasks", *both)
    commands = {n: [n, captures.simulated(small, many), captures.WORK / "export"] for n in "12"}
    both = list(captures.best_processes(commands, rounds, program=("-c", IN_PROCESSES)).values())
    compare(f"2 processes : 1, on {many} x {small:,} tasks", *both)


def importing(report: Report, rounds: int) -> None:
    report.heading("Importing, as a whole process")
    programs = ("import numpy", "import mscodec", "from mscodec import NodeBasicInfo")
    best = dict.fromkeys(programs, float("inf"))
    for program in programs * rounds:
        best[program] = min(best[program], captures.run_python("-c", program)[0])
    for program in programs[1:]:  # the package is lazy, so the second is what its users pay
        detail = f"{seconds(best[program])} : {seconds(best[programs[0]])}"
        report.ratio(f"{program} : numpy", best[program] / best[programs[0]], detail, at_most=1.3)
