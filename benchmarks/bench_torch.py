"""torch_npu's output, against our own tables and timeline of the PROF folder alone."""

import os
import shutil
from argparse import Namespace
from pathlib import Path

from benchmarks import captures
from benchmarks.harness import Report, seconds


def run(report: Report, options: Namespace) -> None:
    ops, rounds = (10_000, 1) if options.quick else (1_000_000, 5)
    small, large = captures.of_torch(ops // 10), captures.of_torch(ops)
    alone, output = _prof_folder_alone(large), captures.WORK / "export"
    commands = {
        "small": ["export", small, "--format", "torch", "-o", output],
        "large": ["export", large, "--format", "torch", "-o", output],
        "tables": ["export", alone, "-o", output],
        "timeline": ["timeline", alone, "--vendor", "-o", captures.WORK / "timeline.json"],
    }
    runs = captures.best_processes(commands, rounds)
    size = captures.size_of(large) + sum(f.stat().st_size for f in large.glob("*/FRAMEWORK/*"))
    report.heading(f"PyTorch: {ops:,} ops with shapes and communication, {size / 1e6:,.0f} MB")
    ours, peak, _ = runs["large"]
    plain = runs["tables"].seconds + runs["timeline"].seconds
    detail = f"{seconds(ours)} : {seconds(plain)}"
    report.ratio("--format torch, to CSV and timeline of PROF", ours / plain, detail, at_most=2.5)
    label = "its peak memory, in sizes of the capture"
    report.ratio(label, peak / size, f"{peak / 1e6:,.0f} MB", at_most=2)
    detail = f"{seconds(ours)} : {seconds(runs['small'].seconds)}"
    growth = ours / runs["small"].seconds / 10
    report.ratio("time for each op, to that at a tenth", growth, detail, at_most=1.3)


def _prof_folder_alone(folder: Path) -> Path:
    """In its own folder, it would be read together with FRAMEWORK."""
    (source,) = folder.glob("*/PROF_*")
    if not (alone := folder.with_name(f"{folder.name}-alone") / source.name).exists():
        shutil.copytree(source, alone, copy_function=os.link)
    return alone
