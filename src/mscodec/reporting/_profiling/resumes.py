"""Launch spans for coroutines and generators, which share a thread with others.

A reader names a kernel after the span of its thread that holds it. So a span must not stay open
while other code runs: an op is reported in pieces, one for each time that it has the thread.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple


class Span(NamedTuple):
    launch: AbstractContextManager[None]
    #: Whether a task was queued in it so far. None if the runtime cannot tell.
    holds_task: Callable[[], bool | None]


class Turns(threading.local):
    """On each thread, the decorated call that runs, and the op whose span is open."""

    call: Call | None = None
    _owner: PiecedLaunch | None = None

    def hand_over(self) -> None:
        """Give the thread to the innermost op of the call that runs."""
        old, new = self._owner, self.call.innermost() if self.call else None
        if new is not old:
            self._owner = new
            if old is not None:
                old.interrupt()
            if new is not None:
                new.open_span()


class Call:
    """One call of a decorated coroutine or generator, with the ops that are open in it."""

    def __init__(self, turns: Turns) -> None:
        self.turns = turns
        self.launches: OrderedDict[PiecedLaunch, None] = OrderedDict()
        self._is_running = False
        self._caller: Call | None = None
        self._callers_launch: PiecedLaunch | None = None

    def innermost(self) -> PiecedLaunch | None:
        return next(reversed(self.launches), self._callers_launch)

    def resume(self) -> None:
        if not self._is_running:
            self._is_running, self._caller = True, self.turns.call
            self._callers_launch = self._caller.innermost() if self._caller else None
            self.turns.call = self
            self.turns.hand_over()

    def suspend(self) -> None:
        if self._is_running:
            self._is_running, self.turns.call = False, self._caller
            self._caller = self._callers_launch = None
            self.turns.hand_over()

    def __enter__(self) -> Call:
        try:
            self.resume()
        except BaseException:
            self.suspend()
            raise
        return self

    def __exit__(self, *details: object) -> None:
        self.suspend()


class PiecedLaunch:
    """The launch of an op that is open in a `Call`."""

    def __init__(self, call: Call, new_span: Callable[[], Span | None]) -> None:
        self._call, self._new_span = call, new_span
        self._span: Span | None = None
        self._is_whole = True

    def __enter__(self) -> None:
        self._call.launches[self] = None
        try:
            self._call.turns.hand_over()
        except BaseException:
            del self._call.launches[self]
            raise

    def __exit__(self, *details: Any) -> None:
        del self._call.launches[self]
        try:
            self._close_span(details)
        finally:
            self._call.turns.hand_over()

    def open_span(self) -> None:
        if self in self._call.launches and (span := self._new_span()):
            span.launch.__enter__()
            self._span = span

    def interrupt(self) -> None:
        self._is_whole = False
        self._close_span((None, None, None))

    def _close_span(self, details: tuple[Any, ...]) -> None:
        """A span that is not left is not reported."""
        span, self._span = self._span, None
        if span is None:
            return
        has_task = span.holds_task()
        if self._is_whole and not has_task:
            span.launch.__exit__(*details)  # like any other op
        elif has_task is not False:
            span.launch.__exit__(None, None, None)  # its kernel ran, whatever was raised later
