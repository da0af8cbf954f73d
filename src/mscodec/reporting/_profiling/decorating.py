"""`with` blocks as decorators."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar, cast

from mscodec.errors import UsageError
from mscodec.reporting._profiling.split_launches import DecoratedCall, ThreadState

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")


def decorate(
    function: _F, block: Callable[[], AbstractContextManager[Any]], thread: ThreadState | None
) -> _F:
    """The block of a coroutine or a generator lasts from its first resume to its end.

    With no `thread`, there is no runtime that names kernels, so resumes are not tracked.
    """
    if not callable(function):
        raise UsageError(f"{function!r} cannot be decorated: use a `with` block")
    shared = thread or ThreadState()

    def track(inner: Any, call: DecoratedCall) -> Any:
        return inner if thread is None else _Tracked(inner, call)

    def run(*args: Any, **kwargs: Any) -> Any:
        with block():
            return function(*args, **kwargs)

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with DecoratedCall(shared) as call, block():
            return await track(function(*args, **kwargs), call)

    def iterate(*args: Any, **kwargs: Any) -> Any:
        with DecoratedCall(shared) as call, block():
            return (yield from track(function(*args, **kwargs), call))

    async def wait_and_iterate(*args: Any, **kwargs: Any) -> Any:
        with DecoratedCall(shared) as call, block():
            generator = function(*args, **kwargs)
            step = _first_step(generator)
            while True:
                try:
                    item = await track(step, call)
                except StopAsyncIteration:
                    return
                try:
                    call.suspend()
                    step = generator.asend((yield item))
                except BaseException as error:
                    step = generator.athrow(error)

    wrappers = (
        (inspect.iscoroutinefunction, wait),
        (inspect.isgeneratorfunction, iterate),
        (inspect.isasyncgenfunction, wait_and_iterate),
    )
    fitting = (w for fits, w in wrappers if fits(function) or fits(type(function).__call__))
    return cast("_F", functools.wraps(function)(next(fitting, run)))


class _Tracked:
    """Wraps a generator or a coroutine, and tells `call` when it resumes and suspends.

    At its end the call is not suspended, because the decorator's own code runs next.
    """

    def __init__(self, inner: Any, call: DecoratedCall) -> None:
        self._inner, self._call = inner, call

    def __iter__(self) -> Any:
        return self

    def __await__(self) -> Any:
        self._inner = self._inner.__await__()
        return self

    def send(self, value: Any = None) -> Any:
        self._call.resume()
        item = self._inner.send(value)
        self._call.suspend()
        return item

    __next__ = send

    def throw(self, *error: Any) -> Any:
        self._call.resume()
        item = self._inner.throw(*error)
        self._call.suspend()
        return item

    def close(self) -> None:
        self._call.resume()
        self._inner.close()


def _first_step(generator: AsyncGenerator[Any, Any]) -> Any:
    """Start `generator` unseen by the event loop, which would close it and its wrapper together."""
    hooks = sys.get_asyncgen_hooks()
    try:
        sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


class Block(Generic[_T]):
    """A `with` block that is a decorator too. `make` returns a new block for each use."""

    def __init__(
        self, make: Callable[[], AbstractContextManager[_T]], thread: ThreadState | None
    ) -> None:
        self._make, self._thread = make, thread
        self._entered: list[AbstractContextManager[_T]] = []

    def __enter__(self) -> _T:
        value = (block := self._make()).__enter__()
        self._entered.append(block)
        return value

    def __exit__(self, *details: Any) -> None:
        if not self._entered:
            raise UsageError("this block was not entered")
        self._entered.pop().__exit__(*details)

    def __call__(self, function: _F) -> _F:
        return decorate(function, self._make, self._thread)
