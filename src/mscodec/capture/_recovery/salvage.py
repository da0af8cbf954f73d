"""Cuts a stream's bytes into runs of sound records and runs of anything else.

Records have no checksum, so each is vouched for by the mark of the next. Where that mark is not
in its place, the record before it stays only if the bytes around it have not moved.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mscodec._codec import Schema
from mscodec.capture._recovery.signatures import framing_of
from mscodec.capture._streams.slice_reader import SliceReader, Window

_MARK_BYTES = 4
_SECTOR_BYTES = 512
_PEERS = 256


class Run(NamedTuple):
    """Consecutive bytes of a stream. `data` is valid only until the next run is taken."""

    data: memoryview
    #: How many whole records `data` is; 0 if it is bytes that belong to no sound record.
    records: int


class Loss(NamedTuple):
    kind: str
    start: int
    end: int
    reason: str


class Salvager:
    """Walks consecutive slices from `position` on. A `growing` stream may yet complete its end."""

    def __init__(self, reader: SliceReader, schema: Schema, position: int, growing: bool) -> None:
        self.position = position
        self._reader, self._schema, self._growing = reader, schema, growing
        self._framing, self._scan = framing_of(schema, reader, position)
        self._window = Window(reader, self._framing.reach + self._framing.largest)
        self._record = schema.classes[-1].__name__

    def __iter__(self) -> Iterator[Run | Loss]:
        """All bytes in order. A loss comes before the runs of its bytes."""
        size = self._reader.size
        while self.position < size:
            data = self._window.at(self.position)
            count, end = self._scan(data)
            if self.position + end == size:
                yield self._take(data, count)
                return
            unread = size - self.position - len(data)
            last = self._framing.last_size(data[:end])
            if count > 1:
                yield self._take(data[: end - last], count - 1)
            if unread and len(data) - end < self._framing.largest:
                continue  # the block has ended, and the next one starts with its last record
            loss = self._diagnose(last, data[: end - last])
            if self.position < loss.start:
                yield self._take(self._window.at(self.position)[:last], 1)
            if self._growing and loss.end == size:
                return
            yield loss
            while self.position < loss.end:
                yield self._take(self._window.at(self.position)[: loss.end - self.position], 0)

    def _take(self, data: memoryview, records: int) -> Run:
        self.position += len(data)
        return Run(data, records)

    def _diagnose(self, last: int, before: memoryview) -> Loss:
        """The scan failed after a record of `last` bytes at `position`, which follows `before`."""
        reader, framing, stride = self._reader, self._framing, self._framing.stride
        suspect, broken = self.position, self.position + last
        peers = bytes(before[-_PEERS * stride :])
        data = self._window.at(suspect)
        record, head = bytes(data[:last]), memoryview(bytes(data[last : last + framing.smallest]))
        error = self._schema.error_at(data, last)
        marked = len(head) >= _MARK_BYTES and framing.begins(head)
        grid = broken + framing.first_size(head)
        resume = self._find((broken if marked else suspect) + 1, grid)

        at_boundary, gap = reader.is_boundary(resume), resume - broken
        grown = reader.locate(suspect)[0].excess > 0
        malformed = Loss("malformed", broken, resume, f"malformed {error.record}: {error.reason}")
        if marked and gap >= framing.smallest and grid - broken > framing.largest:
            return malformed
        if at_boundary and gap < 0:
            return self._truncated(suspect, resume)
        if at_boundary and resume < grid and (marked or (not grown and framing.begins(head[:gap]))):
            return self._truncated(broken, resume)
        if not broken and reader.locate(0)[0].number and resume < framing.largest and not marked:
            return Loss("cut_head", 0, resume, f"it starts inside a {self._record}")

        in_place = gap > 0 and (gap % stride == 0 if stride else resume == grid)
        blank = gap >= framing.smallest and not any(head)
        if blank and (at_boundary or ((in_place or not stride) and not grown)):
            start = suspect if self._is_torn(record, peers) else broken
            return Loss("zero_filled", start, resume, f"zeros stand where a {self._record} should")
        if in_place and not grown:
            unmarked = f"malformed {self._record}: its header is not that of such a record"
            return malformed if error.field else malformed._replace(reason=unmarked)

        if not at_boundary and not framing.head_is_sound(self._window.at(resume)):
            resume += stride
        start = broken if marked or (gap > 0 and reader.is_boundary(broken)) else suspect
        reason = f"bytes were added or removed in or after this {self._record}"
        if not stride:
            reason += ", or its data_len is wrong"
        return Loss("misaligned", start, resume, reason)

    def _truncated(self, start: int, end: int) -> Loss:
        reason = f"truncated {self._record}: the file ends after {end - start} of its bytes"
        return Loss("truncated", start, end, reason)

    def _find(self, position: int, grid: int) -> int:
        """Where records resume, or the end."""
        size = self._reader.size
        while position < size:
            data = self._window.at(position)
            stop = len(data) - (self._framing.reach if position + len(data) < size else 0)
            if (found := self._framing.find(data, stop, grid - position)) >= 0:
                return position + found
            position += stop
        return size

    def _is_torn(self, record: bytes, peers: bytes) -> bool:
        """Whether the zeros may have begun inside `record`, though sound ones end in zeros too."""
        zeros = _trailing_zeros(record)
        usual = [_trailing_zeros(peer.pack()) for peer in self._schema.decode(peers)[0]]
        if zeros > max(usual, default=len(record) - 16):
            return bool(record)
        # A file system loses whole sectors.
        past_sector = self._reader.locate(self.position + len(record))[1] % _SECTOR_BYTES
        return min(usual, default=0) < past_sector <= zeros


def _trailing_zeros(data: bytes) -> int:
    return len(data) - len(data.rstrip(b"\0"))
