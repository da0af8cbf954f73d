"""A folder that one export at a time may write to."""

from __future__ import annotations

import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import count, takewhile
from pathlib import Path

from mscodec._locks import register_at_fork, try_lock
from mscodec._output import has_its_name

# A file, as network file systems do not lock a folder across machines.
_LOCK = ".mscodec.lock"
_PAUSE_SECONDS = 0.05

_open_locks: weakref.WeakSet[FileIO] = weakref.WeakSet()


@contextmanager
def locked(folder: Path, on_wait: Callable[[], object]) -> Iterator[None]:
    """Makes `folder` and waits for its lock. Folders that it made go again if they stay empty."""
    folder = Path(os.path.realpath(folder))
    made = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
    try:
        with _wait_for(folder / _LOCK, on_wait) as lock:
            try:
                yield
            finally:
                with suppress(OSError):
                    Path(lock.name).unlink()
    finally:
        with suppress(OSError):
            for path in made:
                path.rmdir()


def _wait_for(path: Path, on_wait: Callable[[], object]) -> FileIO:
    turns = count()
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # Reading is enough for a local lock, and the file may be another user's.
            is_foreign = path.exists() and not os.access(path, os.W_OK)
            lock = FileIO(path, "r" if is_foreign else "a")
        except FileNotFoundError:
            if next(turns) and path.parent.exists() and not is_foreign:
                raise
            continue  # the export before this one has just cleared up
        _open_locks.add(lock)
        try:
            if try_lock(lock.fileno()) and has_its_name(lock):
                return lock
        except OSError:  # the file system has no locks
            return lock
        lock.close()
        on_wait()
        time.sleep(_PAUSE_SECONDS)


def _close_in_child() -> None:
    """A forked worker would hold the lock for ever, if the export's own process were killed."""
    for lock in _open_locks:
        lock.close()


register_at_fork(after_in_child=_close_in_child)
