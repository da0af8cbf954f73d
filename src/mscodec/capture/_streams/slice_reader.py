"""Slices read as one file."""

from __future__ import annotations

import errno
import stat
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from io import FileIO
from itertools import accumulate
from pathlib import Path

import numpy as np

from mscodec.capture._streams.slices import Slice
from mscodec.errors import CaptureError

# A block stays in the processor's cache between being read and being used.
BLOCK_BYTES = 768 << 10


def read_at(path: Path, buffer: memoryview, offset: int) -> int:
    """Read into `buffer`, and return how many bytes came."""
    if not offset and not stat.S_ISREG(path.stat().st_mode):  # a FIFO would wait for ever
        raise OSError(errno.ESPIPE, "it is not a regular file")
    with FileIO(path) as file:
        if offset:
            file.seek(offset)
        return file.readinto(buffer) or 0


class SliceReader:
    """Reads each slice up to the size that it had when it was listed."""

    def __init__(self, slices: Sequence[Slice]) -> None:
        self.slices = slices
        self._starts = [0, *accumulate(piece.size for piece in slices)]
        self.size = self._starts[-1]

    def locate(self, position: int) -> tuple[Slice, int]:
        index = min(bisect_right(self._starts, position), len(self.slices)) - 1
        return self.slices[index], position - self._starts[index]

    def is_boundary(self, position: int) -> bool:
        """Whether a slice starts or ends there."""
        return position == self.size or self.locate(position)[1] == 0

    def read_into(self, buffer: memoryview, position: int) -> int:
        filled = 0
        while filled < len(buffer) and position + filled < self.size:
            piece, offset = self.locate(position + filled)
            try:
                rest = buffer[filled : filled + piece.size - offset]
                count = read_at(piece.path, rest, offset)
            except OSError as error:
                raise CaptureError(f"cannot read {piece.path}: {error.strerror}") from error
            if not count:
                raise CaptureError(f"{piece.path} has shrunk since the capture was opened")
            filled += count
        return filled

    def read(self, position: int, size: int) -> bytes:
        buffer = bytearray(max(0, min(size, self.size - position)))
        self.read_into(memoryview(buffer), position)
        return bytes(buffer)

    def chunks(self, start: int = 0) -> Iterator[bytes]:
        return (self.read(at, BLOCK_BYTES) for at in range(start, self.size, BLOCK_BYTES))


class Window:
    """A buffer over a reader, refilled when fewer than `least` bytes are left in it."""

    def __init__(self, reader: SliceReader, least: int) -> None:
        self._reader, self._least = reader, least
        self._buffer = np.empty(min(max(BLOCK_BYTES, 2 * least), reader.size), np.uint8).data
        self._start = self._end = 0

    def at(self, position: int) -> memoryview:
        """The bytes from `position` on. They are valid until the next call."""
        if position < self._start or self._end < min(position + self._least, self._reader.size):
            self._start = position
            self._end = position + self._reader.read_into(self._buffer, position)
        return self._buffer[position - self._start : self._end - self._start]
