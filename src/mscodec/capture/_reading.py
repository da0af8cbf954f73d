"""Cuts a stream's bytes into runs of sound records and runs of anything else."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mscodec._codec import Schema
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.capture._slices import Slice
from mscodec.errors import CaptureError, DecodeError, TruncatedError

# A block stays in the processor's cache between being read and being used.
BLOCK_BYTES = 512 << 10


class Run(NamedTuple):
    """Consecutive bytes of a stream. `data` is valid only until the next run is taken."""

    data: memoryview
    #: How many whole records `data` is; 0 if it is bytes that belong to no sound record.
    records: int


class SliceReader:
    """The slices as one file. It reads each up to the size that it had when it was listed."""

    def __init__(self, slices: Sequence[Slice]) -> None:
        self._slices = slices
        self._starts = [0, *accumulate(piece.size for piece in slices)]
        self.size = self._starts[-1]

    def locate(self, position: int) -> tuple[Slice, int]:
        index = min(bisect_right(self._starts, position), len(self._slices)) - 1
        return self._slices[index], position - self._starts[index]

    def read_into(self, buffer: memoryview, position: int) -> int:
        filled = 0
        while filled < len(buffer) and position + filled < self.size:
            piece, offset = self.locate(position + filled)
            try:
                with piece.path.open("rb", buffering=0) as file:
                    file.seek(offset)
                    count = file.readinto(buffer[filled : filled + piece.size - offset])
            except OSError as error:
                raise CaptureError(f"cannot read {piece.path}: {error.strerror}") from None
            if not count:
                raise CaptureError(f"{piece.path} has shrunk since the capture was opened")
            filled += count
        return filled

    def chunks(self) -> Iterator[bytes]:
        buffer = memoryview(bytearray(min(BLOCK_BYTES, self.size)))
        for position in range(0, self.size, BLOCK_BYTES):
            yield bytes(buffer[: self.read_into(buffer, position)])


def read_runs(
    reader: SliceReader, schema: Schema, log: ProblemLog, start: int = 0
) -> Iterator[Run]:
    """All bytes from `start` on, in order. Each stretch of lost ones is one problem."""
    buffer = memoryview(bytearray(min(BLOCK_BYTES, reader.size)))
    position, lost_from, cause = start, 0, None
    while position < reader.size:
        data = buffer[: reader.read_into(buffer, position)]
        at_end, used = position + len(data) == reader.size, 0
        while used < len(data):
            count, size = schema.scan(data[used:])
            if count and cause:
                log.add(_loss(reader, log, cause, lost_from, position + used, schema.stride))
                cause = None
            if not count:
                error = schema.error_at(data, used)
                cut = isinstance(error, TruncatedError) or len(data) - used < schema.stride
                if cut and not at_end:
                    break
                size = len(data) - used if cut else schema.stride or 1
                if not cause:
                    lost_from, cause = position + used, error
                if log.strict:
                    log.add(_loss(reader, log, cause, lost_from, lost_from + size, schema.stride))
            yield Run(data[used : used + size], count)
            used += size
        if not used:  # one variable record is larger than the buffer
            buffer = memoryview(bytearray(2 * len(buffer)))
        position += used
    if cause:
        log.add(_loss(reader, log, cause, lost_from, reader.size, schema.stride))


def _loss(
    reader: SliceReader, log: ProblemLog, cause: DecodeError, start: int, end: int, stride: int
) -> Problem:
    piece, offset = reader.locate(start)
    kind = "truncated" if isinstance(cause, TruncatedError) else "malformed"
    return Problem(
        kind=kind,
        message=f"{kind} {cause.record}: {cause.reason}",
        effect=f"{end - start} bytes are skipped",
        file=log.relative(piece.path),
        offset=offset,
        count=-((start - end) // stride) if stride else 1,
    )
