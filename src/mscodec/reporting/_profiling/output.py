"""Where a profiler writes: a new folder for each run, so that no run is overwritten."""

from __future__ import annotations

import os
import shutil
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from mscodec._arguments import in_range
from mscodec._output import whole_file, writing
from mscodec.capture import CaptureSettings, CaptureWriter
from mscodec.capture._internal import UNFINISHED
from mscodec.errors import CaptureError, OutputError, UsageError
from mscodec.runtime._internal import rank_file

_MAX_RANK = 10**9 - 1


def checked_rank(rank: int | None) -> int | None:
    """`rank`, or else the value of RANK_ID, or else None."""
    if rank is not None:
        return in_range("rank", rank, 0, _MAX_RANK)
    if not (text := os.environ.get("RANK_ID", "").strip()):
        return None
    if not text.isdecimal() or len(text) > len(str(_MAX_RANK)):
        raise UsageError(f"RANK_ID must be a number from 0 to {_MAX_RANK}, not {text!r}")
    return int(text)


class _SaveError(OutputError, CaptureError):
    """A run could not be saved. It has both bases, as a run is a capture and an output file."""


class RunFolder:
    """The folder of one run. Its capture appears there whole, or not at all."""

    def __init__(self, parent: Path, rank: int | None) -> None:
        """Make the folder now: that tests `parent`, and no other process can take the name."""
        self._rank = rank
        self._capture: Path | None = None
        try:
            parent.mkdir(parents=True, exist_ok=True)
            self.path = _make_next_folder(lambda number: parent / f"rank_{rank or 0}_run_{number}")
        except OSError as error:
            reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise OutputError(f"cannot write to {parent}: {reason}") from error

    def touch_rank_file(self) -> None:
        """Make the rank file early, to show a lost capture. It is empty, to fit on a full disk."""
        with suppress(OSError):
            rank_file(self.path, self._rank or 0)[0].touch()

    def save(self, write: Callable[[Path], Path]) -> Path:
        """`write` makes a capture in a folder, and returns its path. A failure can be retried."""
        work = self.path / UNFINISHED  # a name that discovery skips
        rank_path, content = rank_file(self.path, self._rank or 0)
        try:
            with writing(self.path):
                if self._capture is None or not self._capture.exists():
                    shutil.rmtree(work, ignore_errors=True)
                    work.mkdir(parents=True)
                    written = write(work)
                    if self._rank is not None:
                        with whole_file(rank_path) as file:
                            file.write(content)
                    self._capture = self.path / written.name
                    written.rename(self._capture)
                if self._rank is None:
                    rank_path.unlink(missing_ok=True)
        except (OutputError, CaptureError) as error:
            raise _SaveError(f"{error}. The run is kept: call stop() to try again") from error
        finally:
            shutil.rmtree(work, ignore_errors=True)
        return self._capture


def _make_next_folder(folder_of: Callable[[int], Path]) -> Path:
    """Make the folder after the last one. A binary search finds it among any number of runs."""

    def is_free(number: int) -> bool:
        return not os.path.lexists(folder_of(number))

    while True:
        free = next(2**power for power in count() if is_free(2**power))
        folder = folder_of(bisect_left(range(free), True, free // 2 + 1, key=is_free))
        with suppress(FileExistsError):  # another process was quicker
            folder.mkdir()
            return folder


def write_empty_capture(folder: Path, start_ns: int, end_ns: int) -> Path:
    """A capture with no chip and no record. It is not named PROF_*, which vendor tools look for."""
    least = 1000  # the smallest valid clock reading; no record depends on it
    settings = CaptureSettings(
        start_ns=max(start_ns, least),
        duration_ns=end_ns - start_ns,
        monotonic_ns=least,
        pid=os.getpid(),
        info={"platform_version": "", "hwtype": ""},
        sample={"profLevel": "", "prof_level": ""},
    )
    return CaptureWriter(folder / "host_profile", settings).close()
