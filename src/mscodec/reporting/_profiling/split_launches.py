"""Launches in coroutines and generators, which share a thread with other code.

The analysis names a kernel after the launch that was open on its thread. So a launch must not stay
open while other code runs: it is reported in parts, one for each time that its code is resumed.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple


class LaunchPart(NamedTuple):
    launch: AbstractContextManager[None]
    #: Whether a task was queued in it so far. None if the runtime cannot tell.
    holds_task: Callable[[], bool | None]


class ThreadState(threading.local):
    """On each thread, the decorated call that is running, and the launch that has an open part."""

    call: DecoratedCall | None = None
    _owner: SplitLaunch | None = None

    def switch_launch(self) -> None:
        """Close the open part, and open one for the innermost launch of the running call."""
        old, new = self._owner, self.call.innermost() if self.call else None
        if new is not old:
            self._owner = new
            if old is not None:
                old.interrupt()
            if new is not None:
                new.open_part()


class DecoratedCall:
    """One call of a decorated coroutine or generator, with the ops that are open in it."""

    def __init__(self, thread: ThreadState) -> None:
        self.thread = thread
        self.launches: OrderedDict[SplitLaunch, None] = OrderedDict()
        self._is_running = False
        self._caller: DecoratedCall | None = None
        self._callers_launch: SplitLaunch | None = None

    def innermost(self) -> SplitLaunch | None:
        return next(reversed(self.launches), self._callers_launch)

    def resume(self) -> None:
        if not self._is_running:
            self._is_running, self._caller = True, self.thread.call
            self._callers_launch = self._caller.innermost() if self._caller else None
            self.thread.call = self
            self.thread.switch_launch()

    def suspend(self) -> None:
        if self._is_running:
            self._is_running, self.thread.call = False, self._caller
            self._caller = self._callers_launch = None
            self.thread.switch_launch()

    def __enter__(self) -> DecoratedCall:
        try:
            self.resume()
        except BaseException:
            self.suspend()
            raise
        return self

    def __exit__(self, *details: object) -> None:
        self.suspend()


class SplitLaunch:
    """The launch of an op that is open in a `DecoratedCall`."""

    def __init__(self, call: DecoratedCall, new_part: Callable[[], LaunchPart | None]) -> None:
        self._call, self._new_part = call, new_part
        self._part: LaunchPart | None = None
        self._is_whole = True

    def __enter__(self) -> None:
        self._call.launches[self] = None
        try:
            self._call.thread.switch_launch()
        except BaseException:
            del self._call.launches[self]
            raise

    def __exit__(self, *details: Any) -> None:
        del self._call.launches[self]
        try:
            self._close_part(details)
        finally:
            self._call.thread.switch_launch()

    def open_part(self) -> None:
        if self in self._call.launches and (part := self._new_part()):
            part.launch.__enter__()
            self._part = part

    def interrupt(self) -> None:
        self._is_whole = False
        self._close_part((None, None, None))

    def _close_part(self, details: tuple[Any, ...]) -> None:
        """Report the open part by calling its `__exit__`, or drop it if it launched nothing."""
        part, self._part = self._part, None
        if part is None:
            return
        has_task = part.holds_task()
        if self._is_whole and not has_task:
            part.launch.__exit__(*details)  # like any other op
        elif has_task is not False:
            part.launch.__exit__(None, None, None)  # its kernel ran, whatever was raised later
