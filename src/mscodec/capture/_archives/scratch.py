"""Folders that last only as long as the object that made them."""

from __future__ import annotations

import atexit
import fcntl
import os
import shutil
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

#: The folders that forked children may read, each with the process that made it.
_shared: dict[Path, int] = {}
#: Those of them whose owner is gone.
_unwanted: set[Path] = set()


class _Fork(threading.local):
    """Of the thread that forks."""

    is_worker = False
    locks: tuple[int, ...] = ()


_fork = _Fork()


def remove_with(owner: Any, folder: Path) -> weakref.finalize[[Path, int], Any]:
    """Have `folder` go with `owner` or with the process. Calling the result removes it now."""
    return weakref.finalize(owner, _remove, folder, os.getpid())


def share_until_gone(owner: Any, folder: Path) -> weakref.finalize[[Path], Any]:
    """As `remove_with`, but `folder` stays while a child lives that has inherited `owner`.

    It then goes with the next such folder, or with the process.
    """
    _shared[folder] = os.getpid()
    return weakref.finalize(owner, _release, folder)


@contextmanager
def starting_workers() -> Iterator[None]:
    """Children forked within this need no folder for longer than their parent does."""
    _fork.is_worker = True
    try:
        yield
    finally:
        _fork.is_worker = False


def _remove(folder: Path, pid: int | None) -> None:
    if os.getpid() == pid:  # a forked child must leave its parent's folder alone
        shutil.rmtree(folder, ignore_errors=True)


def _release(folder: Path) -> None:
    _unwanted.add(folder)
    for unwanted in _unwanted.copy():
        if _shared.get(unwanted) != os.getpid():
            continue
        try:
            os.close(_lock(unwanted, fcntl.LOCK_EX))
        except BlockingIOError:
            continue
        except OSError:  # no locks here, so no child has one
            pass
        _unwanted.discard(unwanted)
        _remove(unwanted, _shared.pop(unwanted, None))


def _lock(folder: Path, kind: int) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _lock_for_child() -> None:
    """The child inherits these locks, and has them until it ends."""
    _fork.locks = ()
    for folder in () if _fork.is_worker else _shared.copy().keys() - _unwanted:
        with suppress(OSError):
            _fork.locks += (_lock(folder, fcntl.LOCK_SH),)


def _close_in_parent() -> None:
    for descriptor in _fork.locks:
        os.close(descriptor)
    _fork.locks = ()


@atexit.register
def _remove_all() -> None:
    for folder, pid in _shared.copy().items():
        _remove(folder, pid)


os.register_at_fork(before=_lock_for_child, after_in_parent=_close_in_parent)
