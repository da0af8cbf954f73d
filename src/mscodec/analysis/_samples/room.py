"""Room: the columns that blocks of samples are stored in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns
from mscodec.analysis._reading.reader import Kind
from mscodec.analysis._reading.timebase import Timebase
from mscodec.capture._internal import LINE_FORMATS
from mscodec.records._internal import fill_columns

#: Samples have no checksum and most have no signature, so damage shows only in absurd values.
FURTHEST_NS = 366 * 24 * 3600 * 10**9  # from the start of collection


def constant_column(count: int, value: int, dtype: type[np.integer[Any]]) -> Array:
    """Zeros take no memory."""
    return np.full(count, value, dtype) if value else np.zeros(count, dtype)


class Room:
    """For `size` samples. One with an absurd time, or a field above its limit, gets no time."""

    def __init__(
        self,
        size: int,
        kind: Kind,
        fields: Sequence[str] | None,
        limits: Mapping[str, int],
        time_field: str,
        time: Timebase,
    ) -> None:
        self._kind, self._limits, self._time_field, self._time = kind, limits, time_field, time
        self._low, self._high = map(np.uint64, time.ticks_around_begin(FURTHEST_NS))
        if isinstance(kind, str):
            blank = LINE_FORMATS[kind].parse(b"")[0]
        else:
            blank = kind.to_columns(b"", (time_field, *(fields or kind.record_fields)))
        self.tick_type = blank.pop(time_field).dtype
        # Columns take memory only where they are written to.
        self._columns = {name: np.empty((size, *c.shape[1:]), c.dtype) for name, c in blank.items()}
        start, losses = np.empty(size, np.int64), np.zeros(size, np.int32)
        self.rows: Any = Columns(start=start, losses=losses, **self._columns)

    def store(self, block: Any, first: int, losses: int = 0) -> int:
        """Takes sound records, or the columns of lines. Returns the row after the last."""
        kind, low, high = self._kind, self._low, self._high
        count = (
            len(block[self._time_field])
            if isinstance(kind, str)
            else len(block) // kind.record_size
        )
        rows = slice(first, first + count)
        columns, start = {name: c[rows] for name, c in self._columns.items()}, self.rows.start[rows]
        if isinstance(kind, str):
            ticks = block[self._time_field].astype(np.uint64)
            for name, column in columns.items():
                column[:] = block[name]
        else:
            ticks = start.view(self.tick_type)[:count]
            fill_columns(kind._anatomy, block, {self._time_field: ticks, **columns})
        damage = []
        if count and (ticks.min() < low or ticks.max() > high):
            ticks = ticks.astype(np.uint64)
            damage.append((ticks < low) | (ticks > high))
            ticks = np.clip(ticks, low, high)
        for name, limit in self._limits.items():
            if int(columns[name].max(initial=0)) > limit:
                damage.append(columns[name] > limit)
        start[:] = self._time.ns(ticks)
        for is_damaged in damage:
            start[is_damaged] = NULL
        if losses:
            self.rows.losses[rows] = losses
        return first + count

    def move(self, rows: slice, first: int) -> int:
        """Moves `rows`, which follow no loss, to `first`. Returns the row after the last."""
        stop: int = first + rows.stop - rows.start
        if rows.start != first:
            for column in (self.rows.start, *self._columns.values()):
                column[first:stop] = column[rows]
        return stop
