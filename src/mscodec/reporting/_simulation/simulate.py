"""simulate: captures of a made-up training run."""

from __future__ import annotations

import os
import random
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mscodec import _arguments
from mscodec._arguments import in_range
from mscodec.capture import CaptureSettings, find_captures
from mscodec.errors import CaptureError, UsageError
from mscodec.reporting._simulation.training import SMALLEST_STEP, Rank, Training, tasks_in_step
from mscodec.reporting._simulation.transformer import LAYERS
from mscodec.runtime import FakeRuntime
from mscodec.runtime._internal import overwrite_error, rank_file

_MAX_RANKS = 512  # each may hold a file open
_MEMORY_BYTES, _MIN_MEMORY_BYTES = 64 << 20, 256 << 10
_DEVICES_PER_HOST = 8
_STRAGGLER = 1.06


def simulate(
    path: str | os.PathLike[str],
    *,
    tasks: int = 2000,
    ranks: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> list[Path]:
    """Write a transformer's training run of exactly `tasks` tasks a rank; return the folders.

    With `ranks`, each rank has the folder `rank_<r>` in `path`, and one is slower than the rest.
    The model is as deep as `steps` allow. Equal arguments give equal bytes. `progress` is told how
    many more of one rank's tasks are done.
    """
    folder = _arguments.path("path", path)
    if progress is not None and not callable(progress):
        raise _arguments.wrong_type("progress", "a function", progress)
    tasks = in_range("tasks", tasks, 1, 10**10)
    count = 1 if ranks is None else in_range("ranks", ranks, 1, _MAX_RANKS)
    steps = _usual_steps(tasks) if steps is None else in_range("steps", steps, 1)
    if tasks < steps * SMALLEST_STEP:
        raise UsageError(f"{steps} steps take at least {steps * SMALLEST_STEP} tasks, not {tasks}")
    rng = random.Random(in_range("seed", seed))
    _prepare(folder)

    straggler = int(rng.random() * count) if count > 1 else None
    members = []
    for number in range(count):
        npu = FakeRuntime(
            devices=[number % _DEVICES_PER_HOST],
            streams=4,
            settings=_settings(None if ranks is None else number, rng),
            memory_limit=max(_MEMORY_BYTES // count, _MIN_MEMORY_BYTES),
            spool_dir=folder,
        )
        slowness = _STRAGGLER if number == straggler else 0.99 + 0.02 * rng.random()
        members.append(Rank(npu, slowness, int(rng.random() * 2**53)))
    advance = (lambda done: None) if progress is None else progress
    training = Training(members, advance)
    for step in range(steps):
        training.step(step + 1, tasks * (step + 1) // steps - tasks * step // steps)
    if not steps:
        training.kernels(tasks)
        advance(tasks)
    return _save(members, folder)


def _usual_steps(tasks: int) -> int:
    """Enough steps to keep the model at its usual depth; at least three, if each has a layer."""
    least = min(3, tasks // tasks_in_step(1)) or int(tasks >= SMALLEST_STEP)
    return max(least, -(-tasks // tasks_in_step(LAYERS))) if least else 0


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CaptureError(f"cannot make the folder {folder}: {error.strerror}") from None
    if found := find_captures(folder):
        raise overwrite_error(folder, found[0])


def _settings(rank: int | None, rng: random.Random) -> CaptureSettings:
    """A rank's settings. Each rank has its own clocks, and starts at a slightly different time."""
    usual = CaptureSettings()
    uptime_us = int(rng.random() * 10**11)
    return CaptureSettings(
        rank=rank,
        pid=usual.pid + 100 * (rank or 0),
        start_ns=usual.start_ns + 1000 * int(rng.random() * 500),
        monotonic_ns=usual.monotonic_ns + 1000 * uptime_us,
        host_tick=usual.host_tick + 100 * uptime_us,
        device_tick=usual.device_tick + int(rng.random() * 10**12),
    )


def _save(members: list[Rank], folder: Path) -> list[Path]:
    """Save all ranks. If one fails, remove the others."""
    saved: list[Path] = []
    try:
        for member in members:
            rank = member.npu.settings.rank
            saved.append(member.npu.save(folder if rank is None else folder / f"rank_{rank}"))
            member.npu.clear()  # gives the spool's disk space back
    except BaseException:
        for rank, capture in enumerate(saved):
            shutil.rmtree(capture, ignore_errors=True)
            with suppress(OSError):
                rank_file(capture.parent, rank)[0].unlink()
                capture.parent.rmdir()
        raise
    return saved
