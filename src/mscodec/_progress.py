"""How far long work has come. Nothing shows it unless the command line sets a `display`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]

display: Callable[[str, int], AbstractContextManager[Advance]] | None = None


@contextmanager
def task(label: str, total: int) -> Iterator[Advance]:
    """Gives a function to call with each amount of `total` that is done."""
    if display is None:
        yield lambda amount: None
    else:
        with display(label, total) as advance:
            yield advance
