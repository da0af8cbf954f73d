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

import mscodec as ms
from benchmarks.serving import NAMES, write
from mscodec import records
from mscodec.capture import CaptureSettings

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("MSCODEC_SHARED", ROOT.parent / "shared"))
#: Captures are kept here between runs, and outputs are written here.
WORK = Path(os.environ.get("MSCODEC_BENCH_DIR", ROOT / "build" / "bench"))
GENERATOR = SHARED / "tools" / "gen_capture.py"
TORCH_GENERATOR = SHARED / "tools" / "gen_torch_capture.py"

#: Enough that the ids of a million tasks do not wrap on a 910B.
_STREAMS = 20
#: By platform: the set and the events of the cube side, and of the vector side.
_USUAL_EVENTS = {
    5: [
        ("PipeUtilizationExct", "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55"),
        ("PipeUtilization", "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"),
    ],
    15: [("PipeUtilization", "0x501,0x301,0x1,0x701,0x202,0x203,0x34,0x35,0x714")] * 2,
}

# A child inherits its parent's peak memory, so a small process stands in between.
_LAUNCHER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(json.dumps([status, time.perf_counter() - start, usage.ru_maxrss]))
"""


class NoSharedFolder(Exception):
    """A capture comes from a generator that is not part of the project."""


def serving(tasks: int, names: int = NAMES, shapes: int | None = None) -> Path:
    """A folder with the headline capture. By default every fifth task brings new shapes."""
    shapes = shapes or tasks // 5
    return _written(f"serving-{tasks}-{names}-{shapes}", lambda to: write(to, tasks, names, shapes))


def generated(tasks: int, hccl: bool = False) -> Path:
    """A folder with one capture that has no counters, from the independent generator."""
    arguments = ["--tasks", tasks, *["--hccl"] * hccl]
    return _made(f"generated-{tasks}{'-hccl' * hccl}", [_shared(GENERATOR)], arguments)


def of_torch(ops: int) -> Path:
    """A folder with one `*_ascend_pt` folder, from the independent generator."""
    return _made(f"torch-{ops}", [_shared(TORCH_GENERATOR)], ["--ops", ops, "--shapes", "--hccl"])


def real(name: str) -> Path:
    return _shared(SHARED / "captures" / name)


def _shared(path: Path) -> Path:
    if not path.exists():
        raise NoSharedFolder(f"it needs {path.name} of the shared folder: set MSCODEC_SHARED")
    return path


def simulated(tasks: int, ranks: int = 1) -> Path:
    arguments = ["--tasks", tasks, "--ranks", ranks]
    return _made(f"simulated-{tasks}x{ranks}", ["-m", "mscodec", "simulate"], arguments)


def with_counters(tasks: int, platform: int) -> Path:
    """The same cube and vector kernels on a 910B (5) or a 950 (15), with their usual counters."""
    if (folder := WORK / f"counters-{tasks}-on-{platform}").exists():
        return folder
    sample = {}
    for side, (name, events) in zip(("ai_core", "aiv"), _USUAL_EVENTS[platform], strict=True):
        sample |= {f"{side}_metrics": name, f"{side}_profiling_events": events}
    settings = CaptureSettings(
        platform=platform, host_tick=1000, device_tick=1000, device_frequency="1000", sample=sample
    )
    number = np.arange(tasks, dtype=np.uint64)
    tick, stream, on_vector = 10**6 + 10_000 * number, number % _STREAMS, number % 2
    twice, is_end = np.repeat(number, 2), np.tile(np.arange(2, dtype=np.uint64), tasks)
    log = {"function": is_end, "counter": (2 * twice + is_end) % 16}
    log["timestamp"] = tick[twice] + 1000 + 5000 * is_end
    counted = {"begin_time": tick + 1100, "end_time": tick + 5900, "counter": number % 16}
    counted["total_cycles"] = 8000 + number % 1000
    counts = np.random.default_rng(0).integers(8000, size=(tasks, 10))
    if platform == 5:
        task = number // _STREAMS
        logs = records.StarsLog.from_columns(
            stream_word=stream[twice], task_word=task[twice], **log
        )
        counted |= {"stream_word": stream, "task_word": task, "ffts_type": on_vector}
        counters = records.FftsProfile.from_columns(function=40, counters=counts[:, :8], **counted)
    else:
        task = number
        logs = records.WideStarsLog.from_columns(task_id=task[twice], **log)
        counted |= {"task_id": task, "core_kind": on_vector, "is_main": True}
        counters = records.WideFftsProfile.from_columns(function=42, counters=counts, **counted)
    with ms.CaptureWriter(folder / "PROF_1", settings) as writer:
        writer.add_type_name(ms.Level.NODE, 5, "launch")
        name = np.array([writer.add_name(f"op{n}") for n in range(1000)], np.uint64)[number % 1000]
        spans = ms.Api.from_columns(
            level=ms.Level.NODE, type=5, item_id=name, begin_time=tick, end_time=tick + 10
        )
        infos = ms.NodeBasicInfo.from_columns(
            timestamp=tick + 10, op_name=name, op_type=name, task_type=2 * on_vector, block_dim=24
        )
        tracks = ms.RuntimeTrack.from_columns(timestamp=tick + 5, stream_id=stream, task_id=task)
        writer.write(spans, "api_event")
        writer.write(infos, "compact", "node_basic_info")
        writer.write(tracks, "compact", "task_track")
        writer.write(logs, "device", "stars_soc")
        writer.write(counters, "device", "ffts_profile")
    return folder


def _made(name: str, program: list[object], arguments: list[object]) -> Path:
    def run(folder: Path) -> None:
        command = map(str, [sys.executable, *program, folder, *arguments])
        subprocess.run(list(command), check=True, capture_output=True)

    return _written(name, run)


def _written(name: str, write: Callable[[Path], object]) -> Path:
    folder, unfinished = WORK / name, WORK / f"{name}.unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        write(unfinished)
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
