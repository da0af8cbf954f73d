"""`with` blocks as decorators."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar, cast

from mscodec.errors import UsageError
from mscodec.reporting._profiling.resumes import Call, Turns

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")


def decorate(
    function: _F, block: Callable[[], AbstractContextManager[Any]], turns: Turns | None
) -> _F:
    """The block of a coroutine or a generator lasts from its first resume to its end.

    Without `turns`, no kernel is named, and resumes are not followed.
    """
    if not callable(function):
        raise UsageError(f"{function!r} cannot be decorated: use a `with` block")
    shared = turns or Turns()

    def follow(inner: Any, call: Call) -> Any:
        return inner if turns is None else _Followed(inner, call)

    def run(*args: Any, **kwargs: Any) -> Any:
        with block():
            return function(*args, **kwargs)

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with Call(shared) as call, block():
            return await follow(function(*args, **kwargs), call)

    def iterate(*args: Any, **kwargs: Any) -> Any:
        with Call(shared) as call, block():
            return (yield from follow(function(*args, **kwargs), call))

    async def wait_and_iterate(*args: Any, **kwargs: Any) -> Any:
        with Call(shared) as call, block():
            generator = function(*args, **kwargs)
            step = _first_step(generator)
            while True:
                try:
                    item = await follow(step, call)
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


class _Followed:
    """Stands for a generator or a coroutine, and tells `call` when it resumes and suspends.

    When it ends, the call still runs: the wrapper goes on at once.
    """

    def __init__(self, inner: Any, call: Call) -> None:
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
    """The event loop must not learn of it, or it would close both it and its wrapper at once."""
    hooks = sys.get_asyncgen_hooks()
    try:
        sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


class Block(Generic[_T]):
    """A `with` block that is a decorator too. `make` gives a new one for each use."""

    def __init__(self, make: Callable[[], AbstractContextManager[_T]], turns: Turns | None) -> None:
        self._make, self._turns = make, turns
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
        return decorate(function, self._make, self._turns)
