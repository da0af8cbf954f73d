"""Large captures to measure on, the plain pass over one, and whole processes."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("MSCODEC_SHARED", ROOT.parent / "shared"))
#: Captures are kept here between runs, and outputs are written here.
WORK = Path(os.environ.get("MSCODEC_BENCH_DIR", ROOT / "build" / "bench"))
GENERATOR = SHARED / "tools" / "gen_capture.py"

# A child inherits its parent's peak memory, so a small process stands in between.
_LAUNCHER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(json.dumps([status, time.perf_counter() - start, usage.ru_maxrss]))
"""


def generated(tasks: int, hccl: bool = False) -> Path:
    """A folder with one capture, from the independent generator if it is here, else simulated."""
    if not GENERATOR.exists():
        return simulated(tasks)
    arguments = ["--tasks", tasks, *["--hccl"] * hccl]
    return _made(f"generated-{tasks}{'-hccl' * hccl}", [GENERATOR], arguments)


def simulated(tasks: int, ranks: int = 1) -> Path:
    arguments = ["--tasks", tasks, "--ranks", ranks]
    return _made(f"simulated-{tasks}x{ranks}", ["-m", "mscodec", "simulate"], arguments)


def _made(name: str, program: list[object], arguments: list[object]) -> Path:
    folder, unfinished = WORK / name, WORK / f"{name}.unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        command = map(str, [sys.executable, *program, unfinished, *arguments])
        subprocess.run(list(command), check=True, capture_output=True)
        unfinished.rename(folder)
        os.sync()  # or the disk would still be busy with it during the measurement
    return folder


def slices_of(path: Path) -> list[Path]:
    return [file for file in path.rglob("*.slice_*") if file.suffix.startswith(".slice_")]


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in slices_of(path))


def sum_files(files: list[Path]) -> None:
    for file in files:
        np.fromfile(file, np.uint64).sum()


def plain_pass(path: Path) -> float:
    """The seconds to read each slice and sum it as uint64: the yardstick."""
    files, start = slices_of(path), time.perf_counter()
    sum_files(files)
    return time.perf_counter() - start


def run_python(*arguments: object) -> tuple[float, int]:
    """Wall seconds and peak resident bytes of a new interpreter with these arguments."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    status, seconds, peak = json.loads(subprocess.check_output(command))
    if status:
        raise RuntimeError(f"python {' '.join(map(str, arguments))} failed")
    return seconds, peak if sys.platform == "darwin" else peak * 1024


class Best(NamedTuple):
    """Of several runs of a command: the least seconds, and the most memory."""

    seconds: float
    peak: int
    #: Bytes, if its output is one file.
    written: int


def best_processes(
    commands: Mapping[str, Sequence[object]],
    rounds: int,
    between: Callable[[], object] = lambda: None,
    program: Sequence[str] = ("-m", "mscodec"),
) -> dict[str, Best]:
    """Run these commands, which end in their output. They take turns, so noise hits all alike."""
    best = dict.fromkeys(commands, Best(float("inf"), 0, 0))
    for label in [*commands] * rounds:
        between()
        seconds, peak = run_python(*program, *commands[label])
        output, so_far = Path(str(commands[label][-1])), best[label]
        best[label] = Best(
            min(seconds, so_far.seconds), max(peak, so_far.peak), output.stat().st_size
        )
        (shutil.rmtree if output.is_dir() else os.unlink)(output)
    return best


def against_plain_pass(
    path: Path, commands: Mapping[str, Sequence[object]], rounds: int
) -> tuple[float, dict[str, Best]]:
    """The same, and the quickest of the plain passes that are made between them."""
    passes: list[float] = []
    best = best_processes(commands, rounds, lambda: passes.append(plain_pass(path)))
    return min(passes), best
