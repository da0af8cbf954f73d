"""Spreads native work, which releases the GIL, over a few threads."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# The work is bound by memory, which a handful of cores already saturate.
_MOST_THREADS = 8

_limit: ContextVar[int | None] = ContextVar("thread limit", default=None)


@contextmanager
def limited_threads(count: int | None) -> Iterator[None]:
    """Within this, the calling thread spreads its work over `count` threads."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    if limit := _limit.get():
        return limit
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, results in order. Of several failures, the first item's is raised.

    The caller works too, so Ctrl-C is answered after one item. Threads last for one call,
    which keeps this safe after a fork and inside a daemon process.
    """
    helpers = min(thread_count(), len(items)) - 1 if len(items) > 1 else 0
    if not helpers:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    positions = iter(range(len(items)))
    stop = threading.Event()

    def drain() -> None:
        while not stop.is_set() and (position := next(positions, None)) is not None:
            try:
                results[position] = work(items[position])
            except BaseException as failure:
                failures[position if isinstance(failure, Exception) else -1] = failure
                stop.set()

    threads = []
    try:
        with suppress(RuntimeError):  # the system has no room for more, so fewer do the work
            for _ in range(helpers):
                (thread := threading.Thread(target=drain)).start()
                threads.append(thread)
        drain()
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    if failures:
        raise failures[min(failures)]
    return [results[position] for position in range(len(items))]
