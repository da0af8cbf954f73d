"""Filtering a device's tasks, a block at a time."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, KeyIndex, intern_rows, put, take, task_keys, where
from mscodec.analysis._device.flips import BatchCounter, Flips
from mscodec.analysis._device.tasks import Pairs, split_keys
from mscodec.analysis._host.tracks import TrackStreams

_EDGE = 128
# Each flip of difference multiplies the ids to look for. Past this, all of a stream is read.
_MOST_DIFFERENCE = 4
# A key holds 16 bits of the batch. With more flips, keys repeat, and all of a stream is read too.
_MOST_FLIPS = 0xFFFF


def _by_stream(streams: Array) -> Array:
    return np.bincount(streams, minlength=1 << 16)


class BatchKeys:
    """Batch ids from one side's flips, a block at a time.

    A block cannot show the batch of an id next to a late or a lost flip. So `is_unsure`
    finds those ids; both sides keep them, and the join decides as it does for a whole capture.
    """

    def __init__(self, flips: Flips, others: Flips) -> None:
        own, other = (_by_stream(side.stream) for side in (flips, others))
        wraps = [_by_stream(side.stream[~side.destroys]) for side in (flips, others)]
        difference = np.abs(own - other)
        self._is_doubtful = difference > 0
        self._is_lost = (difference > _MOST_DIFFERENCE) | (np.maximum(own, other) > _MOST_FLIPS)
        self._is_lost |= wraps[0] != wraps[1]  # only all of a stream's ids show where one is lost
        #: By stream, how far this side's batch ids may be from the other's.
        self._difference = np.where(self._is_lost, 0, difference).astype(np.uint8)
        for side in (flips, others):
            self._is_doubtful[side.stream[side.is_late]] = True
        self.has_doubts = (self._is_doubtful | self._is_lost).any()
        task = np.where(flips.destroys, flips.task, 0)
        self._batches = BatchCounter(Flips(flips.stream, flips.tick, task, flips.number))

    def keys(self, stream: Array, tick: Array, task: Array) -> Array:
        return task_keys(stream, self._batches.count(stream, tick, task), task)

    def is_unsure(self, stream: Array, task: Array) -> Array:
        if not self.has_doubts:
            return np.zeros(len(task), bool)
        is_edge = (task < _EDGE) | (task >= 0x10000 - _EDGE)
        is_doubtful = is_edge & take(self._is_doubtful, stream, False)
        return np.asarray(is_doubtful | take(self._is_lost, stream, False))

    def widened(self, keys: Array) -> Array:
        """The keys, and those that they may have on the other side."""
        parts, difference = [keys], self._difference[keys >> np.uint64(48)]
        for step in range(1, int(difference.max(initial=0)) + 1):
            own = keys[difference >= step]
            parts += [own + np.uint64(step << 32), own - np.uint64(step << 32)]
        return np.concatenate(parts)


class WantedIds:
    """Keys of (stream, batch, task). Most tasks are ruled out before their batch is counted."""

    def __init__(self, keys: Array) -> None:
        self._index, self._has_task = KeyIndex(keys), np.zeros(1 << 16, bool)
        self._has_task[keys.astype(np.uint16)] = True

    def may_hold(self, task: Array) -> Array:
        return take(self._has_task, task.astype(np.uint16).astype(np.int32))

    def holds(self, keys: Array) -> Array:
        return np.asarray(self._index.find(keys) >= 0)


class _Outside(Pairs):
    #: The task's (stream, batch, task), or only its stream; and how many runs the row stands for.
    ids: Array
    runs: Array


class _Nearest:
    """Of the tasks on one side of the window, the nearest of each group."""

    def __init__(self, is_before: bool, by_stream: bool) -> None:
        self._is_before, self._by_stream = is_before, by_stream
        self._parts = [_Outside(**vars(Pairs.empty(0)), ids=np.zeros(0, "u8"), runs=np.zeros(0))]
        self._count = self._limit = 0

    def add(self, pairs: Pairs, ids: Array) -> None:
        if len(pairs):
            self._parts.append(_Outside(**vars(pairs), ids=ids, runs=np.ones(len(pairs))))
            self._count += len(pairs)
            if self._count > self._limit:
                self._limit = 2 * len(self.result()) + (1 << 16)

    def of_groups(self, *by: Array) -> tuple[Array, Array]:
        """The group of each row, and the nearest row of each group."""
        group, first = intern_rows(*by)
        return group, put(len(first), group) if self._is_before else first

    def result(self) -> _Outside:
        found = _Outside.concat(self._parts)
        group, rows = self.of_groups(found.ids, *[found.key] * (not self._by_stream))
        nearest = found.take(rows)
        nearest.runs = np.bincount(group, found.runs, len(rows))
        self._parts, self._count = [nearest], len(nearest)
        return nearest


class WindowFilter:
    """Keeps the tasks that touch the ticks `low` to `high`, and all on the `whole` streams.

    Outside, it keeps the nearest task of each stream on either side, since a collective may
    begin before the window or end after it.
    With `wanted` ids, it keeps the nearest run of each of those instead.
    The logs of a wide chip name no stream, so there it needs `track_streams`.
    """

    def __init__(
        self,
        low: int,
        high: int,
        batch_keys: BatchKeys,
        whole: Array,
        track_streams: TrackStreams | None,
        wanted: Array | None = None,
    ) -> None:
        self._track_streams = track_streams
        self._low, self._high = np.uint64(low), np.uint64(high)
        self._batch_keys, self._whole = batch_keys, whole
        self._wanted = None if wanted is None else WantedIds(wanted)
        #: For each task that ran before the window: its ids, its key, and the runs left out.
        self.skipped: list[tuple[Array, Array, Array]] = []
        self._reset()

    def add(self, pairs: Pairs) -> None:
        stream, task, _ = split_keys(pairs.key)
        is_before, is_after = pairs.end < self._low, pairs.begin > self._high
        kept = ~(is_before | is_after) | self._batch_keys.is_unsure(stream, task)
        launched_on = self._track_streams.of(task) if self._track_streams else stream
        # What the AI CPU expands has no track, and so on a wide chip no stream yet.
        kept |= take(self._whole, launched_on, len(self._whole) > 0)
        if kept.any():
            self._inside.append(pairs.take(kept))
        for nearest, is_there in ((self._before, is_before), (self._after, is_after)):
            if not len(rows := where(is_there & ~kept)):
                continue
            if self._wanted is None:
                rows = rows[nearest.of_groups(launched_on[rows])[1]]
                nearest.add(pairs.take(rows), launched_on[rows].astype(np.uint64))
            elif len(rows := rows[self._wanted.may_hold(task[rows])]):
                ids = self._batch_keys.keys(stream[rows], pairs.begin[rows], task[rows])
                is_wanted = self._wanted.holds(ids)
                nearest.add(pairs.take(rows[is_wanted]), ids[is_wanted])

    def finish(self) -> Pairs:
        before, after = self._before.result(), self._after.result()
        self.skipped.append((before.ids, before.key, before.runs.astype(np.int32) - 1))
        outside = [Pairs(side.key, side.begin, side.end, side.type) for side in (before, after)]
        pairs = Pairs.concat([outside[0], *self._inside, outside[1]])
        self._reset()
        return pairs

    def _reset(self) -> None:
        self._inside: list[Pairs] = []
        self._before = _Nearest(is_before=True, by_stream=self._wanted is None)
        self._after = _Nearest(is_before=False, by_stream=self._wanted is None)
