"""A place in a stream, from which reading goes on when the stream has grown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mscodec._codec import Schema
from mscodec.capture._problems import ProblemLog
from mscodec.capture._recovery.losses import LossAccount
from mscodec.capture._recovery.salvage import cutter_for
from mscodec.capture._recovery.segments import Loss, Segment
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.capture._streams.slices import Slice, consecutive


class Cursor:
    """A reading position: `offset` in the slice `number`."""

    def __init__(self, log: ProblemLog, ages: bool, number: int = 0, offset: int = 0) -> None:
        self._number, self._offset = number, offset
        self._strict = log.strict
        self._account = LossAccount(log, "those records are lost", ages)

    @property
    def losses(self) -> int:
        """How many were met so far."""
        return self._account.reported

    def segments(
        self, slices: Sequence[Slice], schema: Schema, growing: bool = False
    ) -> Iterator[Segment]:
        """The bytes from here on. No record is joined across missing slices."""
        for group in consecutive(piece for piece in slices if piece.number >= self._number):
            if group[0].number != self._number:
                self._account.missing_before(group[0], self._number)
                self._number, self._offset = group[0].number, 0
            is_open = growing and group[-1] is slices[-1]
            yield from self._walk(SliceReader(group), schema, is_open)
            if not is_open or (self._number, self._offset) == (group[-1].number, group[-1].stated):
                self._number, self._offset = group[-1].number + 1, 0
            self._account.check_sizes((s for s in group if s.number < self._number), schema.stride)
        if not growing:
            self._account.close()

    def _walk(self, reader: SliceReader, schema: Schema, growing: bool) -> Iterator[Segment]:
        cutter = cutter_for(reader, schema, self._offset, growing)
        loss: Loss | None = None  # held back until it is known where it ends
        try:
            for item in cutter:
                if isinstance(item, Loss):
                    loss = loss._replace(end=item.end) if loss else item
                if loss and (self._strict or (isinstance(item, Segment) and item.records)):
                    self._report(loss, reader, schema)
                    loss = None
                if isinstance(item, Segment):
                    yield item
            if loss:
                self._report(loss, reader, schema)
        finally:
            piece, self._offset = reader.locate(cutter.position)
            self._number = piece.number

    def _report(self, loss: Loss, reader: SliceReader, schema: Schema) -> None:
        piece, offset = reader.locate(loss.start)
        size = loss.end - loss.start
        self._account.lost_bytes(loss.kind, loss.reason, piece, offset, size, schema.stride)
