"""Locks that survive a fork.

A child process has only the thread that forked. A lock that another thread held at that moment
would stay locked for ever, so the child frees it. That thread's work stays half done.
"""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any

_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def new_lock() -> threading.RLock:
    """Every lock that outlives one call must come from here."""
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def _free_locks_of_other_threads() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()  # as the standard library does with its own


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_locks_of_other_threads)
