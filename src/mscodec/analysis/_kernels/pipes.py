"""How busy each pipe of the cores was in a group of kernels, and which one limits it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Numbers
from mscodec.analysis._counters.columns import Counters

_CHUNK = 1 << 15
#: A busiest pipe outside these ratios limits nothing, or its counters are nonsense.
_PLAUSIBLE = (0.01, 1.5)


class Pipe(NamedTuple):
    """Sums over each group's runs that counted this pipe. All are weighted by the runs' time."""

    time: Array
    ratio: Array
    #: The ratio, scaled down where the pipe's side of a MIX kernel ended before the other.
    load: Array


class Pipes(dict[str, Pipe]):
    """By name, such as `aic_mac`."""

    @classmethod
    def count(cls, counters: Counters, rows: Array, group: Array, ns: Array, size: int) -> Pipes:
        """Of the executions `rows`, which lasted `ns` and are each in one of `size` groups."""
        pipes, chunk = cls(), max(_CHUNK, size)
        for at in range(0, len(rows), chunk):
            own, weight = group[at : at + chunk].astype(np.intp), ns[at : at + chunk]
            for some, is_known, share, ratios in counters.pipes(rows[at : at + chunk]):
                groups, weights = own[some], np.maximum(weight[some], 1.0) * is_known
                time = np.bincount(groups, weights, size)
                for name, ratio in ratios.items():
                    busy = ratio * weights
                    load = total = np.bincount(groups, busy, size)
                    if share is not None:
                        load = np.bincount(groups, busy * share, size)
                    pipes._add(name, Pipe(time, total, load))
        return pipes

    @classmethod
    def concat(cls, parts: Sequence[tuple[Pipes, int]]) -> Pipes:
        """Each part comes with its number of groups."""
        pipes = cls()
        for name in dict.fromkeys(name for part, _ in parts for name in part):
            sums = [part.get(name, np.zeros((3, size))) for part, size in parts]
            pipes[name] = Pipe(*np.concatenate(sums, axis=1))
        return pipes

    def pooled(self, group: Array, size: int) -> Pipes:
        """`group` has the new group of each old one."""
        return Pipes({n: Pipe(*(np.bincount(group, s, size) for s in p)) for n, p in self.items()})

    def _add(self, name: str, pipe: Pipe) -> None:
        self[name] = Pipe(*map(np.add, self[name], pipe)) if name in self else pipe

    def take(self, rows: Array) -> Pipes:
        return Pipes({name: Pipe(*(sums[rows] for sums in pipe)) for name, pipe in self.items()})

    def ratios(self) -> dict[str, Numbers]:
        return {
            name: Numbers(pipe.ratio / np.maximum(pipe.time, 1), pipe.time > 0)
            for name, pipe in self.items()
        }

    def limiting(self, size: int) -> tuple[Array, Array]:
        """For each group, the place of its busiest pipe among these or -1, and its ratio."""
        if not self:
            return np.full(size, -1, np.int32), np.zeros(size)
        time, ratio, load = np.array(list(self.values())).swapaxes(0, 1)
        time = np.maximum(time, 1)
        place = (load / time).argmax(axis=0)
        top = (ratio / time)[place, np.arange(size)]
        is_plausible = (top >= _PLAUSIBLE[0]) & (top <= _PLAUSIBLE[1])
        return np.where(is_plausible, place, -1).astype(np.int32), top
