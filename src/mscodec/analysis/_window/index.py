"""The ticks of each block of a stream, so that later passes read only the blocks that matter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Intervals
from mscodec.capture import Stream
from mscodec.records import Api, Level, Record, RuntimeTrack
from mscodec.records._internal import EVENT_FLAG

_LAST_TICK = np.uint64(EVENT_FLAG)


class Ticks:
    """A set of host ticks, on whichever thread."""

    def __init__(self, first: Array, last: Array) -> None:
        self._intervals = Intervals.merged(first, np.minimum(last, _LAST_TICK - 1) + np.uint64(1))
        self._ends = np.append(np.zeros(1, np.uint64), self._intervals.end)

    def __or__(self, other: Ticks) -> Ticks:
        both = self._intervals | other._intervals
        return Ticks(both.start, both.end - np.uint64(1))

    def touches(self, first: Array, last: Array) -> Array:
        """Whether any tick from `first` to `last` is in the set."""
        return np.asarray(first < self._ends[np.searchsorted(self._intervals.start, last, "right")])


class Block(NamedTuple):
    """Some records, and their numbers among all of their class in the stream."""

    records: Array
    rows: Array


class StreamIndex:
    """Events, model spans and some tracks matter wherever they are, so those stay in memory."""

    def __init__(self, stream: Stream, cls: type[Record], pinned_types: Sequence[int]) -> None:
        self._stream, self._cls, self._pinned_types = stream, cls, pinned_types
        self._places: list[tuple[int, int, int]] = []
        self._pinned: list[Block] = []
        extents, position = [], 0
        #: How many records of the class there are.
        self.count = 0
        for segment in stream._segments():
            if segment.records and len(records := self._of_class(segment.data)):
                first, last, is_pinned = self._ticks(records)
                extents.append((first.min(), last.max(initial=0, where=~is_pinned)))
                self._places.append((position, len(segment.data), self.count))
                rows = np.flatnonzero(is_pinned)
                self._pinned.append(Block(_copied(records, rows), rows + self.count))
                self.count += len(records)
            position += len(segment.data)
        self._first, self._last = np.array(extents, np.uint64).reshape(-1, 2).T

    def pinned(self) -> list[Array]:
        return [block.records for block in self._pinned]

    def blocks(self, ticks: Ticks) -> Iterator[Block]:
        """In file order: the records that touch the ticks, and those that matter anywhere."""
        is_near = ticks.touches(self._first, self._last)
        for (position, size, row), block, is_read in zip(
            self._places, self._pinned, is_near, strict=True
        ):
            if is_read:
                records = self._of_class(memoryview(self._stream._reader.read(position, size)))
                first, last, is_pinned = self._ticks(records)
                rows = np.flatnonzero(is_pinned | ticks.touches(first, last))
                block = Block(_copied(records, rows), rows + row)
            if len(block.rows):
                yield block

    def _of_class(self, data: memoryview) -> Array:
        schema, cls = self._stream._record_schema(), self._cls
        return cls.view(
            data if cls is Api or schema.classes == (cls,) else schema.select(data, cls)
        )

    def _ticks(self, records: Array) -> tuple[Array, Array, Array]:
        if self._cls is Api:
            is_pinned = (records["end_time"] == _LAST_TICK) | (records["level"] == Level.MODEL)
            return records["begin_time"], records["end_time"], is_pinned
        is_pinned = np.zeros(len(records), bool)
        for kind in self._pinned_types if self._cls is RuntimeTrack else ():
            is_pinned |= records["task_type"] == kind
        return records["timestamp"], records["timestamp"], is_pinned


def _copied(records: Array, rows: Array) -> Array:
    """As plain bytes: numpy would copy a struct field by field, and leave out its padding."""
    return records.view(f"V{records.itemsize}")[rows].view(records.dtype)
