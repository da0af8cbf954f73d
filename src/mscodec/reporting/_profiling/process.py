"""What the end of the process, or a fork, does to the profilers that have a run to save."""

from __future__ import annotations

import atexit
import os
from contextlib import ExitStack
from typing import Protocol


class _Watched(Protocol):
    def _at_exit(self) -> None: ...
    def _after_fork(self) -> None: ...


_watched: dict[int, _Watched] = {}
_handler_count = -1


def watch(profiler: _Watched) -> None:
    """Save the profiler's run at exit, before the existing exit handlers, which may need it."""
    global _handler_count
    _watched[id(profiler)] = profiler
    # The public way, to register and unregister for each run, gets slower with every run: atexit
    # keeps a slot for each handler that it ever had, and `unregister` visits them all.
    if atexit._ncallbacks() != _handler_count:
        atexit.register(_at_exit)
        _handler_count = atexit._ncallbacks()


def forget(profiler: _Watched) -> None:
    _watched.pop(id(profiler), None)


def _at_exit() -> None:
    with ExitStack() as each:
        for key in list(_watched):
            each.callback(_watched.pop(key)._at_exit)


def _after_fork() -> None:
    for profiler in list(_watched.values()):
        profiler._after_fork()


os.register_at_fork(after_in_child=_after_fork)
