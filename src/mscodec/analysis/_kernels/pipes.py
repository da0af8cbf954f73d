"""How busy each pipe of the cores was in a group of kernels, and which one limits it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array
from mscodec.analysis._counters.columns import Counters

_CHUNK = 1 << 15
#: A busiest pipe outside these ratios limits nothing, or its counters are nonsense.
_PLAUSIBLE = (0.01, 1.5)
# The sums over the runs that counted a pipe: of their time, and of two figures weighted by it.
# The load is the ratio, scaled down where the pipe's side of a MIX kernel ended before the other.
_TIME, _RATIO, _LOAD = range(3)


@dataclass
class Pipes:
    #: Such as `aic_mac`.
    names: list[str]
    #: By pipe, kind of sum and group.
    sums: Array

    @classmethod
    def none(cls, size: int) -> Pipes:
        return cls([], np.zeros((0, 3, size)))

    @classmethod
    def count(cls, counters: Counters, rows: Array, group: Array, ns: Array, size: int) -> Pipes:
        """Of the executions `rows`, which lasted `ns` and are each in one of `size` groups."""
        sums: dict[str, Array] = {}
        for at in range(0, len(rows), chunk := max(_CHUNK, size)):
            own, weight = group[at : at + chunk].astype(np.intp), ns[at : at + chunk]
            for some, is_known, share, ratios in counters.pipes(rows[at : at + chunk]):
                groups, weights = own[some], np.maximum(weight[some], 1.0) * is_known
                time = np.bincount(groups, weights, size)
                for name, ratio in ratios.items():
                    ratio *= weights
                    load = total = np.bincount(groups, ratio, size)
                    if share is not None:
                        load = np.bincount(groups, ratio * share, size)
                    new = np.array([time, total, load])
                    sums[name] = sums[name] + new if name in sums else new
        return cls(list(sums), np.array(list(sums.values()))) if sums else cls.none(size)

    @classmethod
    def concat(cls, parts: Sequence[Pipes]) -> Pipes:
        names = list(dict.fromkeys(name for part in parts for name in part.names))
        padded = [np.zeros((len(names), *part.sums.shape[1:])) for part in parts]
        for part, sums in zip(parts, padded, strict=True):
            sums[list(map(names.index, part.names))] = part.sums
        return cls(names, np.concatenate(padded, axis=2))

    def pooled(self, group: Array, size: int) -> Pipes:
        """`group` has the new group of each old one."""
        sums = [np.bincount(group, sums, size) for pipe in self.sums for sums in pipe]
        return Pipes(self.names, np.array(sums).reshape(len(self.names), 3, size))

    def take(self, rows: Array) -> Pipes:
        return Pipes(self.names, self.sums[:, :, rows])

    def ratios(self) -> tuple[Array, Array]:
        """By pipe and group: the ratio, and whether it is known."""
        return self._mean(_RATIO), self.sums[:, _TIME] > 0

    def limiting(self) -> tuple[Array, Array]:
        """For each group, the place of its busiest pipe in `names` or -1, and its ratio."""
        size = self.sums.shape[2]
        if not self.names:
            return np.full(size, -1, np.int32), np.zeros(size)
        place = self._mean(_LOAD).argmax(axis=0)
        top = self._mean(_RATIO)[place, np.arange(size)]
        is_plausible = (top >= _PLAUSIBLE[0]) & (top <= _PLAUSIBLE[1])
        return np.where(is_plausible, place, -1).astype(np.int32), top

    def _mean(self, kind: int) -> Array:
        return np.asarray(self.sums[:, kind] / np.maximum(self.sums[:, _TIME], 1))
