"""Finding the execution that a device's record is about. A graph runs one id many times."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, KeyIndex, last_before, put, sort_by, take, where
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._joining.kinds import Kinds


class Runs:
    def __init__(self, keys: Array, begin: Array, end: Array) -> None:
        self._keys, self._begin, self._end = KeyIndex(keys), begin, end
        if not self._keys.repeats:
            return
        # Only the keys that ran several times need a search, and each search costs their number.
        last = self._keys.find(keys)
        repeated = where(np.bincount(last) > 1)
        self._groups = put(len(keys), repeated)
        self._replays, self._ticks, self._offsets = sort_by(
            begin, last, len(repeated), self._groups
        )

    def find(self, keys: Array, begin: Array, end: Array) -> Array:
        """The row of the last run of each key that overlaps the ticks `begin` to `end`."""
        rows = self._keys.find(keys)
        if self._keys.repeats:
            replay = last_before(self._ticks, self._offsets, end, rows, self._groups, or_at=True)
            rows = np.where(replay >= 0, take(self._replays, replay), rows)
        overlaps = (take(self._begin, rows) <= end) & (take(self._end, rows) >= begin)
        return np.where(overlaps, rows, np.int32(-1))


class RunsById(Runs):
    """Of one device of a wide chip. It takes task ids, and gives rows of all executions."""

    def __init__(self, tasks: Tasks, kinds: Kinds, device: int) -> None:
        self._rows = where(take(kinds.device == device, tasks.kind, False))
        super().__init__(
            *(take(c, self._rows) for c in (tasks.task, tasks.begin_tick, tasks.end_tick))
        )

    def find(self, keys: Array, begin: Array, end: Array) -> Array:
        return take(self._rows, super().find(keys, begin, end))
