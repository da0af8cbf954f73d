"""Collection starts and stops while work is running, so a few records lack their partners."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array

#: So many may be missing at the start or the stop, as buffers are not all flushed at once.
FEW = 8


class UnmatchedRows(NamedTuple):
    """The rows that lack a partner: those that are lost, and those that the edges explain."""

    lost: Array
    explained: Array

    @classmethod
    def of(cls, rows: Array, is_lost: Array, is_doubtful: Array) -> UnmatchedRows:
        """Doubtful rows are lost if there are more than a few."""
        if np.count_nonzero(is_doubtful & ~is_lost) > FEW:
            is_lost = is_lost | is_doubtful
        return cls(rows[is_lost], rows[~is_lost])


class Extents:
    """By stream, the first and the last of some ticks. With none, `first` is above `last`."""

    def __init__(self, stream: Array, tick: Array) -> None:
        self.first = np.full(1 << 16, 2**64 - 1, np.uint64)
        self.last = np.zeros(1 << 16, np.uint64)
        np.minimum.at(self.first, stream, tick)
        np.maximum.at(self.last, stream, tick)
