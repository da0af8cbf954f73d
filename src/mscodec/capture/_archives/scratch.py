"""Folders that last only as long as the object that made them."""

from __future__ import annotations

import atexit
import os
import shutil
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from mscodec._locks import register_at_fork, try_lock

#: The folders that forked children may read, each with the process that made it.
_shared: dict[Path, int] = {}
#: The shared folders whose owner is gone.
_unwanted: set[Path] = set()


class _Fork(threading.local):
    """The state of the thread that forks."""

    is_worker = False
    locks = ExitStack()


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
        with ExitStack() as locks:
            is_free = _shared.get(unwanted) == os.getpid() and _lock(unwanted, locks, shared=False)
        if is_free:  # the descriptor is closed first, as removing needs some too
            _unwanted.discard(unwanted)
            _remove(unwanted, _shared.pop(unwanted, None))


def _lock(folder: Path, locks: ExitStack, shared: bool) -> bool:
    """Lock `folder` until `locks` is closed. False only if another process has the lock."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        locks.callback(os.close, descriptor)
        return try_lock(descriptor, shared)
    return True


def _lock_for_child() -> None:
    """Lock the shared folders. The child inherits the locks, and has them until it ends."""
    _fork.locks = ExitStack()
    for folder in () if _fork.is_worker else _shared.copy().keys() - _unwanted:
        _lock(folder, _fork.locks, shared=True)


@atexit.register
def _remove_all() -> None:
    for folder, pid in _shared.copy().items():
        _remove(folder, pid)


register_at_fork(before=_lock_for_child, after_in_parent=lambda: _fork.locks.close())
