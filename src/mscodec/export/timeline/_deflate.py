"""Compression, in pieces that several threads make at once."""

from __future__ import annotations

import importlib
import struct
from typing import Any, BinaryIO

try:  # the same interface, several times as fast
    zlib: Any = importlib.import_module("isal.isal_zlib")
except ImportError:
    zlib = importlib.import_module("zlib")

_FAST = 1
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"


def compressed(data: Any) -> bytes:
    result: bytes = zlib.compress(data, _FAST)
    return result


class Sink:
    """Threads `prepare` pieces at once. They `write` one at a time, each before its next piece."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def prepare(self, data: Any) -> Any:
        return data

    def write(self, piece: Any) -> None:
        self._file.write(piece)

    def finish(self) -> None:
        pass


class GzipSink(Sink):
    """The pieces form a single gzip member, as not every reader goes on to a second."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._checksum = self._size = 0
        file.write(_GZIP_HEADER)

    def prepare(self, data: Any) -> Any:
        deflater = zlib.compressobj(_FAST, wbits=-15)
        return data, deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH)

    def write(self, piece: Any) -> None:
        data, deflated = piece
        self._checksum = zlib.crc32(data, self._checksum)
        self._size += len(memoryview(data))
        self._file.write(deflated)

    def finish(self) -> None:
        last_block = zlib.compressobj(_FAST, wbits=-15).flush()
        self._file.write(last_block + struct.pack("<II", self._checksum, self._size % 2**32))
