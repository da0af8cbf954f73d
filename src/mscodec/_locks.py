"""File locks, on systems that have them, and locks of threads that survive a fork.

A child process has only the thread that forked. A lock that another thread held at that moment
would stay locked for ever, so the child frees it. That thread's work stays half done.
"""

from __future__ import annotations

import errno
import os
import threading
import weakref
from typing import Any

try:
    import fcntl
except ImportError:
    fcntl = None  # type: ignore[assignment]

#: Without `fork`, as on Windows, there is nothing to register.
register_at_fork = getattr(os, "register_at_fork", lambda **hooks: None)

_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def new_lock() -> threading.RLock:
    """Every lock that outlives one call must come from here."""
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """Lock a file until it is closed or its process dies. False if another has the lock.

    On a system or a file system without locks, this raises OSError.
    """
    if fcntl is None:
        raise OSError(errno.ENOLCK, "this system has no file locks")
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _free_locks_of_other_threads() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()  # as the standard library does with its own


register_at_fork(after_in_child=_free_locks_of_other_threads)
