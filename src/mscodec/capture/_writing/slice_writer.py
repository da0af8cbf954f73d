"""Writing one stream as slices."""

from __future__ import annotations

import os
import re
from pathlib import Path

from mscodec._codec import Schema

SLICE_BYTES = 2 << 20
_BUFFER_BYTES = 256 << 10
_HEADER_BYTES = 24
_LINE_END = re.compile(b"\n")


def write_with_marker(path: Path, data: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    path.with_name(f"{path.name}.done").write_bytes(b"filesize:%d\n" % len(data))


class SliceWriter:
    """Appends to a stream, and starts a new slice at the first boundary from `slice_bytes` on.

    It holds no file open between calls, as a capture may have hundreds of streams.
    """

    def __init__(self, stem: Path, slice_bytes: int, schema: Schema | None, is_text: bool) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        self._stem, self._slice_bytes = stem, slice_bytes
        self._schema, self._is_text = schema, is_text
        self._number = 0
        self._size = 0  # of the open slice, with what is buffered
        self._buffer = bytearray()

    def write(self, data: memoryview) -> None:
        while data:
            cut = self._boundary(data, self._slice_bytes - self._size)
            piece = data[:cut]
            self._size += len(piece)
            if len(self._buffer) + len(piece) < _BUFFER_BYTES:
                self._buffer += piece
            else:
                self.flush(piece)
            if cut <= len(data):
                self.close_slice()
            data = data[cut:]

    def flush(self, more: bytes | memoryview = b"") -> None:
        if self._buffer or more:
            with self._path().open("ab") as file:
                file.write(self._buffer)
                file.write(more)
            self._buffer.clear()

    def close_slice(self) -> None:
        if self._size:
            self.flush()
            marker = b"filesize:%d\nstarttime:0\nendtime  :0\n" % self._size
            self._path(".done").write_bytes(marker)
            self._number, self._size = self._number + 1, 0

    def tear(self) -> None:
        """End as a killed writer does: the last slice has no marker, and half a last record."""
        self.flush()
        if not self._size and self._number:
            self._number -= 1
            self._path(".done").unlink()
        if self._schema and self._path().exists():
            lost = (self._schema.stride or _HEADER_BYTES) // 2
            os.truncate(self._path(), max(0, self._path().stat().st_size - lost))

    def _path(self, suffix: str = "") -> Path:
        return self._stem.with_name(f"{self._stem.name}.slice_{self._number}{suffix}")

    def _boundary(self, data: memoryview, room: int) -> int:
        """The first place at or after `room` where a slice may end; past `data` if none is."""
        if room > len(data):
            return len(data) + 1
        if self._is_text:
            line_end = _LINE_END.search(data, max(room - 1, 0))
            return line_end.end() if line_end else len(data) + 1
        if self._schema is None:
            return room
        if stride := self._schema.stride:
            return -(-room // stride) * stride
        return len(data) + 1  # the collector never splits a variable stream
