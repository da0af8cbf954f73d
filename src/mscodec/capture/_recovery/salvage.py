"""Finding records again after damage, by their signatures.

Records have no checksum, so a record counts as whole if the signature of the next is in its
place. Where it is not, the record stays only if the bytes around it have not moved.
"""

from __future__ import annotations

from collections.abc import Iterator

from mscodec._codec import Schema
from mscodec.capture._recovery.framing import Finder
from mscodec.capture._recovery.segments import Cutter, Loss, Segment, malformed
from mscodec.capture._recovery.signatures import Scanner, finder_for
from mscodec.capture._streams.slice_reader import SliceReader

_SECTOR_BYTES = 512
_PEERS = 256


def cutter_for(reader: SliceReader, schema: Schema, position: int, growing: bool) -> Cutter:
    if found := finder_for(schema, reader, position):
        return Salvager(reader, schema, position, growing, *found)
    return Cutter(reader, schema, position, growing)


class Salvager(Cutter):
    def __init__(
        self,
        reader: SliceReader,
        schema: Schema,
        position: int,
        growing: bool,
        finder: Finder,
        scan: Scanner,
    ) -> None:
        super().__init__(reader, schema, position, growing, finder.reach + finder.largest)
        self._finder, self._scan = finder, scan

    def __iter__(self) -> Iterator[Segment | Loss]:
        size = self._reader.size
        while self.position < size:
            data = self._window.at(self.position)
            count, end = self._scan(data)
            if self.position + end == size:
                yield self._take(data, count)
                return
            unread = size - self.position - len(data)
            last = self._finder.last_size(data[:end])
            if count > 1:
                yield self._take(data[: end - last], count - 1)
            if unread and len(data) - end < self._finder.largest:
                continue  # the block has ended, and the next one starts with its last record
            loss = self._diagnose(last, data[: end - last])
            if self.position < loss.start:
                yield self._take(self._window.at(self.position)[:last], 1)
            if self._growing and loss.end == size:
                return
            yield from self._skip(loss)

    def _diagnose(self, last: int, before: memoryview) -> Loss:
        """The scan failed after a record of `last` bytes at `position`, which follows `before`."""
        reader, finder, stride = self._reader, self._finder, self._finder.stride
        suspect, broken = self.position, self.position + last
        peers = bytes(before[-_PEERS * stride :])
        data = self._window.at(suspect)
        record, head = bytes(data[:last]), memoryview(bytes(data[last : last + finder.smallest]))
        error = self._schema.error_at(data, last)
        begins = len(head) >= finder.signature_end and finder.begins(head)
        grid = broken + finder.first_size(head)
        resume = self._find((broken if begins else suspect) + 1, grid)

        at_boundary, gap = reader.is_boundary(resume), resume - broken
        grown = reader.locate(suspect)[0].excess > 0
        if begins and gap >= finder.smallest and grid - broken > finder.largest:
            return malformed(error, broken, resume)
        if at_boundary and gap < 0:
            return self._truncated(suspect, resume)
        if at_boundary and resume < grid and (begins or (not grown and finder.begins(head[:gap]))):
            return self._truncated(broken, resume)
        if not broken and reader.locate(0)[0].number and resume < finder.largest and not begins:
            return self._cut_head(resume)

        in_place = gap > 0 and (gap % stride == 0 if stride else resume == grid)
        blank = gap >= finder.smallest and not any(head)
        if blank and (at_boundary or ((in_place or not stride) and not grown)):
            start = suspect if self._is_torn(record, peers) else broken
            return Loss("zero_filled", start, resume, f"zeros stand where a {self._record} should")
        if in_place and not grown:
            loss = malformed(error, broken, resume)
            reason = f"malformed {self._record}: its header is not that of such a record"
            return loss if error.field else loss._replace(reason=reason)

        if not at_boundary and not finder.head_is_sound(self._window.at(resume)):
            resume += stride
        start = broken if begins or (gap > 0 and reader.is_boundary(broken)) else suspect
        reason = f"bytes were added or removed in or after this {self._record}"
        if not stride:
            reason += ", or its data_len is wrong"
        return Loss("misaligned", start, resume, reason)

    def _find(self, position: int, grid: int) -> int:
        """Where records resume, or the end."""
        size = self._reader.size
        while position < size:
            data = self._window.at(position)
            stop = len(data) - (self._finder.reach if position + len(data) < size else 0)
            if (found := self._finder.find(data, stop, grid - position)) >= 0:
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
