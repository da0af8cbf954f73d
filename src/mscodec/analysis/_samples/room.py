"""Room: the columns that blocks of samples are stored in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns
from mscodec.analysis._reading.reader import Kind
from mscodec.analysis._reading.timebase import Timebase
from mscodec.analysis._samples.series import is_steady
from mscodec.capture._internal import LINE_FORMATS
from mscodec.records._internal import fill_columns

#: Samples have no checksum and most have no signature, so damage shows only in absurd values.
FURTHEST_NS = 366 * 24 * 3600 * 10**9  # from the start of collection
#: Times that rise by less than 2**35 ns, or 34 s, have no stray among them.
STEADY_BITS = 35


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
        self._step_bits = max(int(2**STEADY_BITS * time.clock.frequency / 1000).bit_length() - 1, 0)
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
        rows, low, high = self._fill(block, first), self._low, self._high
        ticks, damage = rows.start.view(np.uint64), self._above_limits(rows)
        if ticks.min(initial=low) < low or ticks.max(initial=0) > high:
            damage.append((ticks < low) | (ticks > high))
            ticks = np.clip(ticks, low, high)
        rows.start[:] = self._time.ns(ticks)
        for is_damaged in damage:
            rows.start[is_damaged] = NULL
        if losses:
            rows.losses[:] = losses
        return first + len(rows)

    def steady_rows(self, block: Any) -> Any:
        """The records with ticks for times; None unless all are sound and their times steady."""
        rows = self._fill(block, 0)
        ticks = rows.start.view(np.uint64)
        is_near = len(rows) and self._low <= ticks[0] <= ticks[-1] <= self._high
        is_sound = is_near and is_steady(ticks, self._step_bits) and not self._above_limits(rows)
        return rows if is_sound else None

    def move(self, rows: slice, first: int) -> int:
        """Moves `rows`, which follow no loss, to `first`. Returns the row after the last."""
        stop: int = first + rows.stop - rows.start
        if rows.start != first:
            for column in (self.rows.start, *self._columns.values()):
                column[first:stop] = column[rows]
        return stop

    def _fill(self, block: Any, first: int) -> Any:
        """The rows that were filled, with ticks as their `start`."""
        if isinstance(kind := self._kind, str):
            rows = self.rows[first : first + len(block[self._time_field])]
            rows.start.view(np.uint64)[:] = block[self._time_field]
            for name in self._columns:
                getattr(rows, name)[:] = block[name]
            return rows
        rows = self.rows[first : first + len(block) // kind.record_size]
        ticks = rows.start if self.tick_type.itemsize == 8 else np.empty(len(rows), self.tick_type)
        columns = {name: getattr(rows, name) for name in self._columns}
        fill_columns(kind._anatomy, block, {self._time_field: ticks, **columns})
        if ticks is not rows.start:
            rows.start[:] = ticks
        return rows

    def _above_limits(self, rows: Any) -> list[Array]:
        limited = ((getattr(rows, name), limit) for name, limit in self._limits.items())
        return [column > limit for column, limit in limited if int(column.max(initial=0)) > limit]
