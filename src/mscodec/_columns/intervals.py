"""Sets of points in time, as sorted intervals. None is empty, and no two touch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mscodec._columns.arrays import Array, Columns, where


class Intervals(Columns):
    start: Array
    end: Array

    @classmethod
    def merged(cls, start: Array, end: Array) -> Intervals:
        if not (has_length := end > start).all():
            start, end = start[has_length], end[has_length]
        if (start[1:] < start[:-1]).any():
            order = np.argsort(start, kind="stable")
            start, end = start[order], end[order]
        latest_end = np.maximum.accumulate(end)
        gaps = where(start[1:] > latest_end[:-1])
        return cls(
            np.append(start[:1], start[gaps + 1]), np.append(latest_end[gaps], latest_end[-1:])
        )

    @property
    def total(self) -> int:
        return int((self.end - self.start).sum())

    def __or__(self, other: Intervals) -> Intervals:
        if not len(self) or not len(other):
            return self if len(self) else other
        return self.merged(np.append(self.start, other.start), np.append(self.end, other.end))

    def __sub__(self, other: Intervals) -> Intervals:
        if not len(self):
            return self
        low, high = int(self.start[0]), int(self.end[-1])
        return (self.gaps(low, high) | other).gaps(low, high)

    def gaps(self, low: int, high: int) -> Intervals:
        """The time from `low` to `high` that no interval covers."""
        between = Intervals(np.append([low], self.end), np.append(self.start, [high]))
        return between.within(low, high)

    def within(self, low: int, high: int) -> Intervals:
        start, end = np.maximum(self.start, low), np.minimum(self.end, high)
        return Intervals(start, end).take(end > start)


def overlaps(windows: Sequence[tuple[int, int]], start: Array, end: Array) -> Array:
    """Which rows overlap a window. A row of zero length counts if it lies in one."""
    if not windows:
        return np.zeros(len(start), bool)
    lows, highs = np.array(sorted(windows), np.int64).T
    last = np.searchsorted(lows, np.maximum(start + 1, end)) - 1
    return np.asarray((last >= 0) & (start < np.maximum.accumulate(highs)[last]))
