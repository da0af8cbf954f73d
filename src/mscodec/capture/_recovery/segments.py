"""Cutting a stream's bytes into segments: of sound records, and of anything else."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mscodec._codec import Schema
from mscodec.capture._streams.slice_reader import SliceReader, Window
from mscodec.errors import DecodeError


class Segment(NamedTuple):
    """Consecutive bytes of a stream. `data` is valid only until the next segment is taken."""

    data: memoryview
    #: How many whole records `data` is; 0 if it is bytes that belong to no sound record.
    records: int


class Loss(NamedTuple):
    kind: str
    start: int
    end: int
    reason: str


def malformed(error: DecodeError, start: int, end: int) -> Loss:
    return Loss("malformed", start, end, f"malformed {error.record}: {error.reason}")


class Cutter:
    """Walks consecutive slices from `position` on. A `growing` stream may yet complete its end.

    It goes by sizes alone, which is all that records without a signature allow.
    """

    def __init__(
        self, reader: SliceReader, schema: Schema, position: int, growing: bool, reach: int = 0
    ) -> None:
        self.position = position
        self._reader, self._schema, self._growing = reader, schema, growing
        self._window = Window(reader, reach or schema.stride)
        self._record = schema.classes[-1].__name__

    def __iter__(self) -> Iterator[Segment | Loss]:
        """All bytes in order. A loss comes before the segments of its bytes."""
        size, stride = self._reader.size, self._schema.stride
        for start, end in self._whole_records():
            if self.position < start and not self.position:
                yield from self._skip(self._cut_head(start))
            elif self.position < start:
                reason = f"a {self._record} is cut where a slice has changed its size"
                yield from self._skip(Loss("misaligned", self.position, start, reason))
            while self.position < end:
                data = self._window.at(self.position)[: end - self.position]
                count, sound = self._schema.scan(data)
                if count:
                    yield self._take(data[:sound], count)
                else:
                    error = self._schema.error_at(data, 0)
                    yield from self._skip(malformed(error, self.position, self.position + stride))
        if self.position < size and not self._growing:
            yield from self._skip(self._truncated(self.position, size))

    def _whole_records(self) -> Iterator[tuple[int, int]]:
        """Where records lie. The `.done` markers say what size each slice was written with."""
        slices, stride = self._reader.slices, self._schema.stride
        start, end = self.position, 0
        if not start and slices[0].number and slices[-1].closed and not self._growing:
            # The slices before are gone, so count back from the end.
            start = sum(piece.size - piece.excess for piece in slices) % stride
        for piece in slices:
            end += piece.size
            if piece.excess or piece is slices[-1]:
                if (count := (end - max(piece.excess, 0) - start) // stride) > 0:
                    yield start, start + count * stride
                start = end + (start + piece.excess - end) % stride

    def _take(self, data: memoryview, records: int) -> Segment:
        self.position += len(data)
        return Segment(data, records)

    def _skip(self, loss: Loss) -> Iterator[Segment | Loss]:
        yield loss
        while self.position < loss.end:
            yield self._take(self._window.at(self.position)[: loss.end - self.position], 0)

    def _truncated(self, start: int, end: int) -> Loss:
        reason = f"truncated {self._record}: the file ends after {end - start} of its bytes"
        return Loss("truncated", start, end, reason)

    def _cut_head(self, end: int) -> Loss:
        return Loss("cut_head", 0, end, f"it starts inside a {self._record}")
