"""Where a profiler writes: a new folder for each run, so no run is written over."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from mscodec._output import whole_file
from mscodec.capture import CaptureSettings, CaptureWriter
from mscodec.errors import OutputError, UsageError
from mscodec.runtime._arguments import integer
from mscodec.runtime._saving import rank_file

_LAST_RANK = 10**9 - 1


def checked_rank(rank: int | None) -> int | None:
    """`rank`, or else that of RANK_ID, if there is one."""
    if rank is not None:
        return integer(rank, "rank", 0, _LAST_RANK)
    if not (text := os.environ.get("RANK_ID", "").strip()):
        return None
    if not text.isdecimal() or len(text) > len(str(_LAST_RANK)):
        raise UsageError(f"RANK_ID must be a number from 0 to {_LAST_RANK}, not {text!r}")
    return int(text)


def claim_folder(path: Path, rank: int | None) -> Path:
    """Making it proves that `path` can be written, and keeps other processes out of it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (folder := path / f"rank_{rank or 0}_run_{number}").mkdir()
                break
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise OutputError(f"cannot write to {path}: {reason}") from error
    return folder


def write_rank(folder: Path, rank: int) -> None:
    path, content = rank_file(folder, rank)
    with whole_file(path) as file:
        file.write(content)


def write_bare_capture(folder: Path, start_ns: int, end_ns: int) -> Path:
    """A capture with no chip and no record. It is not named PROF_*, which vendor tools look for."""
    least = 1000  # of a clock's reading; no record refers to these
    settings = CaptureSettings(
        start_ns=max(start_ns, least),
        duration_ns=end_ns - start_ns,
        monotonic_ns=least,
        pid=os.getpid(),
        info={"platform_version": "", "hwtype": ""},
        sample={"profLevel": "", "prof_level": ""},
    )
    return CaptureWriter(folder / "host_profile", settings).close()
