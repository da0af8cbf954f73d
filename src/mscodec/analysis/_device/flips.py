"""Batch ids. Task ids wrap at 16 bits, and host and device each count their own flips."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, last_before, sort_by, take, where

DESTROYED = 0xFFFF
_HALF = 0x8000
# Racing threads put ids out of order by a few. A larger step back is a new batch.
_MOST_DISORDER = 64
_HIGHEST_RACING_ID = 0xFFF


class Flips(Columns):
    stream: Array
    tick: Array
    task: Array
    #: The stored number, which also counts the flips from before the capture.
    number: Array

    @property
    def destroys(self) -> Array:
        return np.asarray((self.task == DESTROYED) & (self.number == DESTROYED))

    @property
    def is_late(self) -> Array:
        """Threads race for ids, so a wrap may come after the first few tasks of its batch."""
        return np.asarray((self.task > 0) & (self.task <= _HIGHEST_RACING_ID))

    @property
    def is_damaged(self) -> Array:
        return np.asarray((self.task > _HIGHEST_RACING_ID) & ~self.destroys)

    def counts(self) -> dict[int, int]:
        counts = np.bincount(self.stream)
        return dict(zip(where(counts).tolist(), counts[counts > 0].tolist(), strict=True))


class BatchCounter:
    """The flips are sorted once, however many blocks of tasks are counted."""

    def __init__(self, flips: Flips) -> None:
        streams = int(flips.stream.max(initial=0)) + 1
        # At the tick of a wrap, a low id is of the new batch and a high one of the old.
        order, self._ticks, self._offsets = sort_by(
            flips.tick + flips.destroys, flips.stream, streams
        )
        self._flips = flips = flips.take(order)
        self._ordinal = np.arange(1, len(flips) + 1, dtype=np.int32) - self._offsets[flips.stream]
        self._has_late = flips.is_late.any()

    def count(self, stream: Array, tick: Array, task: Array) -> Array:
        """How many flips of its stream precede each task."""
        flips, ticks, offsets = self._flips, self._ticks, self._offsets
        if not len(flips):
            return np.zeros(len(tick), np.int32)
        batch = take(self._ordinal, last_before(ticks, offsets, tick + (task < _HALF), stream), 0)

        if self._has_late:
            upcoming = take(offsets[:-1], stream) + batch
            upcoming[upcoming >= take(offsets[1:], stream)] = -1
            rows = where(take(flips.is_late, upcoming, False))
            upcoming, is_low = upcoming[rows], task[rows] < flips.task[upcoming[rows]]
            last_high = np.zeros(len(flips), np.uint64)
            np.maximum.at(last_high, upcoming[~is_low], tick[rows[~is_low]])
            batch[rows[is_low & (tick[rows] > last_high[upcoming])]] += 1
        return batch


def count_batches(flips: Flips, stream: Array, tick: Array, task: Array) -> Array:
    if not len(flips):
        return np.zeros(len(tick), np.int32)
    return BatchCounter(flips).count(stream, tick, task)


def restore_flips(rows: Array, tick: Array, task: Array, batch: Array, most: int) -> int:
    """Count up to `most` lost flips into the batches of one stream's `rows`; returns how many.

    The flips are put where the ids step back the furthest within a batch.
    """
    rows = rows[np.argsort(tick[rows], kind="stable")]
    drop = np.where(np.diff(batch[rows]) == 0, -np.diff(task[rows].astype(np.int64)), 0)
    places = np.argsort(-drop, kind="stable")[:most]
    places = places[drop[places] > _MOST_DISORDER]
    added = np.zeros(len(rows), np.int32)
    added[places + 1] = 1
    batch[rows] += np.cumsum(added, dtype=np.int32)
    return len(places)
