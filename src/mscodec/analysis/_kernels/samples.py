"""Samples: the sorted durations of many groups, and their statistics."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mscodec._columns import Array, Lists, offsets_of


class Samples(Lists):
    """For each group its int64 values, in ascending order."""

    @classmethod
    def grouped(cls, group: Array, values: Array, count: int) -> Samples:
        """Of `count` groups; `group` has that of each value."""
        offsets = offsets_of(np.bincount(group, minlength=count))
        if not len(values):
            return cls(offsets, values)
        low = int(values.min())
        bits = (int(values.max()) - low).bit_length()
        if bits + count.bit_length() > 63:
            return cls(offsets, values[np.lexsort((values, group))])
        # Sorting one key in place is ten times as fast as finding an order.
        keys = group.astype(np.int64)
        keys <<= bits
        keys += values
        keys -= low
        keys.sort()
        keys &= (1 << bits) - 1
        keys += low
        return cls(offsets, keys)

    def take(self, rows: Array) -> Samples:
        taken = super().take(rows)
        return Samples(taken.offsets, taken.values)

    @property
    def total(self) -> Array:
        return self._sums(self.values)

    @property
    def median(self) -> Array:
        return np.asarray(self.percentiles([50])[0])

    def percentiles(self, percents: Sequence[float]) -> Array:
        """A row of floats for each, interpolated between neighbours as `numpy.percentile` does.

        An empty group has 0.
        """
        if not (filled := self.lengths > 0).all():
            rest = Samples(offsets_of(self.lengths[filled]), self.values)
            found = np.zeros((len(percents), len(self)))
            found[:, filled] = rest.percentiles(percents)
            return found
        place = np.array(percents, np.float64)[:, None] * (self.lengths - 1) / 100
        below = place.astype(np.intp)
        place -= below
        below += self.offsets[:-1]
        low, high = self.values[below], self.values[below + (place > 0)]
        return np.asarray(low + place * (high - low))

    @property
    def deviation(self) -> Array:
        """The sample standard deviation; 0 for a single value."""
        count = self.lengths
        distances = self.values - np.repeat(self.total / np.maximum(count, 1), count)
        return np.asarray(np.sqrt(self._sums(distances * distances) / np.maximum(count - 1, 1)))

    def _sums(self, values: Array) -> Array:
        sums, filled = np.zeros(len(self), values.dtype), self.lengths > 0
        sums[filled] = np.add.reduceat(values, self.offsets[:-1][filled])
        return sums


def whole(ns: Array) -> Array:
    """Rounded to whole nanoseconds."""
    return np.asarray(np.rint(np.maximum(np.minimum(ns, 2.0**62), -(2.0**62))).astype(np.int64))
