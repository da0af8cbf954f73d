"""`with` blocks as decorators."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar, cast

from mscodec.errors import UsageError

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")


def decorate(function: _F, block: Callable[[], AbstractContextManager[Any]]) -> _F:
    """A coroutine or a generator is timed while it runs, not while it is made."""
    if not callable(function) or inspect.isasyncgenfunction(function):
        raise UsageError(f"{function!r} cannot be decorated: use a `with` block")

    def call(*args: Any, **kwargs: Any) -> Any:
        with block():
            return function(*args, **kwargs)

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with block():
            return await function(*args, **kwargs)

    def iterate(*args: Any, **kwargs: Any) -> Any:
        with block():
            return (yield from function(*args, **kwargs))

    wrapper: Callable[..., Any] = call
    if inspect.iscoroutinefunction(function):
        wrapper = wait
    elif inspect.isgeneratorfunction(function):
        wrapper = iterate
    return cast("_F", functools.wraps(function)(wrapper))


class Block(Generic[_T]):
    """A `with` block that is a decorator too. `make` gives a new one for each use."""

    def __init__(self, make: Callable[[], AbstractContextManager[_T]]) -> None:
        self._make = make
        self._entered: list[AbstractContextManager[_T]] = []

    def __enter__(self) -> _T:
        value = (block := self._make()).__enter__()
        self._entered.append(block)
        return value

    def __exit__(self, *details: Any) -> None:
        self._entered.pop().__exit__(*details)

    def __call__(self, function: _F) -> _F:
        return decorate(function, self._make)
