"""The first op, the first forward op and the last op of a step, from the names of its ops."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple


class Boundaries(NamedTuple):
    iter_start: str | None = None
    fp_start: str | None = None
    iter_end: str | None = None


def type_of(name: str) -> str:
    """`Conv2D` for `Default/net/Conv2D-op1`."""
    return name.rpartition("/")[2].rsplit("-", 1)[0]


def boundaries_of(names: Sequence[str]) -> Boundaries:
    """The boundaries of a step, from the names of all its ops in order."""
    if not names:
        return Boundaries()
    fetch = next((name for name in dict.fromkeys(names) if type_of(name) == "GetNext"), names[0])
    second = names[min(1, len(names) - 1)]
    return Boundaries(names[0], second if fetch == names[0] else fetch, names[-1])


class PendingOps:
    """The ops that belong to no step yet. Only their names show where a step ends."""

    def __init__(self) -> None:
        self._names: deque[str] = deque()
        self._counts: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._names)

    def close(self, new: Sequence[str]) -> tuple[int, Boundaries]:
        """Add ops, then remove one step: all ops up to the last one whose name is new."""
        waiting = len(self._names)
        self._names += new
        self._counts.update(new)
        step, unseen = [], set(self._counts)
        while unseen:
            step.append(self._names.popleft())
            unseen.discard(step[-1])
        self._counts -= Counter(step)
        found = boundaries_of(step)
        if waiting == 1 and not new:
            found = found._replace(iter_end=None)
        return len(step), found
