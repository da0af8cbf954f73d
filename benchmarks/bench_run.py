"""`mscodec run`: what a launch costs the program, and how memory grows with the launches."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Report, seconds
from mscodec.runner import link_flags

#: Prints the program's three figures, and then the runner's peak in kB before `check` and after.
RUNNER = """
import re, sys
from pathlib import Path
from mscodec.runner import _program, run_program

def print_peak():
    print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

check = _program._check
_program._check = lambda capture: print_peak() or check(capture)
assert run_program(sys.argv[2:], sys.argv[1]).ok
print_peak()
"""


def measure(program: Path, launches: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", RUNNER, folder, program, str(launches), f"{folder}/writes"]
        return list(map(float, subprocess.check_output(command).split()))


def run(report: Report, options: argparse.Namespace) -> None:
    launches = 4000 if options.quick else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("launches.c"), Path(folder, "launches")
        subprocess.run(["cc", "-O2", source, "-o", program, *link_flags()], check=True)
        launch, writes, *peaks = measure(program, launches)
        _, _, *smaller_peaks = measure(program, launches // 4)

    report.heading(f"mscodec run, {launches:,} launches with three records each")
    detail = f"{seconds(launch)} : {seconds(writes)}"
    report.ratio("the time of four small writes", launch / writes, detail, at_most=1)
    parts = {"the program": 1.25, "the replay": 1.25, "the replay and check": None}
    for (part, target), peak, smaller in zip(parts.items(), peaks, smaller_peaks, strict=True):
        detail = f"{peak / 1000:.0f} MB : {smaller / 1000:.0f} MB"
        report.ratio(f"memory of {part}, to a quarter", peak / smaller, detail, at_most=target)
