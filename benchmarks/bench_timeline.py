"""From a capture to a timeline, as a whole process, in plain passes over the same capture."""

from argparse import Namespace

from benchmarks import captures
from benchmarks.harness import Report, seconds
from mscodec.export.timeline._deflate import zlib

#: The most plain passes for each format.
TARGETS = {".json": 20, ".pftrace": 12, ".json.gz": None}


def run(report: Report, options: Namespace) -> None:
    tasks, rounds = (10_000, 1) if options.quick else (1_000_000, 5)
    path = captures.generated(tasks, hccl=True)
    commands = {end: ["timeline", path, "-o", captures.WORK / f"timeline{end}"] for end in TARGETS}
    plain, runs = captures.against_plain_pass(path, commands, rounds)
    size = captures.size_of(path)
    report.heading(
        f"Timelines of {tasks:,} tasks with communication, {size / 1e6:,.0f} MB; "
        f"a plain pass takes {seconds(plain)}; {zlib.__name__} compresses"
    )
    for suffix, target in TARGETS.items():
        wall, peak, _ = runs[suffix]
        report.ratio(f"{suffix}, in plain passes", wall / plain, seconds(wall), at_most=target)
        label = "its peak memory, in sizes of the capture"
        report.ratio(label, peak / size, f"{peak / 1e6:,.0f} MB", at_most=1)
    ours, json = runs[".pftrace"].written, runs[".json"].written
    detail = f"{ours / 1e6:,.0f} MB : {json / 1e6:,.0f} MB"
    report.ratio("the size of .pftrace, in that of .json", ours / json, detail, at_most=0.25)
