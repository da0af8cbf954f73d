"""Full blocks of records, moved from memory to a temporary file."""

from __future__ import annotations

import os
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mscodec._arguments import path
from mscodec._locks import new_lock
from mscodec.errors import CaptureError
from mscodec.runtime._machine import RecordBuffer


class _File:
    """A temporary file with no name. It is closed when no block refers to it any more."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        self.descriptor, self.size, self.owner = file.fileno(), 0, os.getpid()


class _OnDisk(NamedTuple):
    file: _File
    offset: int


class Spool:
    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        # The program may change its directory later.
        self._folder = None if folder is None else path("spool_dir", folder).absolute()
        with suppress(OSError):  # its first search holds a lock, which a later fork would copy
            tempfile.gettempdir()
        self._file: _File | None = None
        self._lock = new_lock()

    def spill(self, buffers: Iterable[RecordBuffer]) -> list[NDArray[np.uint8]]:
        """Write full blocks to the file, and return them. One that fails stays in memory."""
        freed = []
        try:
            with self._lock:
                for buffer in buffers:
                    for entry in _in_memory(buffer):
                        block, size = entry
                        if not isinstance(block, _OnDisk):  # a signal handler may have written it
                            entry[0] = self._write(block[:size])
                            freed.append(block)
        except OSError as error:
            folder = self._folder or tempfile.tempdir or "a temporary folder"
            raise CaptureError(
                f"cannot spool records to {folder}: {error.strerror}; give the fake NPU "
                "another spool_dir or a higher memory_limit"
            ) from error
        return freed

    def forget(self) -> None:
        with self._lock:
            self._file = None

    def _write(self, data: NDArray[np.uint8]) -> _OnDisk:
        file, size, done = self._file, len(data), 0
        if file is None or file.owner != os.getpid():  # a fork shares the old one
            file = self._file = _File(self._folder)
        # In one step with no call in it, as a signal handler may write too.
        offset, file.size = file.size, file.size + size
        while done < size:
            done += os.pwrite(file.descriptor, data[done:].data, offset + done)
        return _OnDisk(file, offset)


def _in_memory(buffer: RecordBuffer) -> list[list[Any]]:
    blocks = buffer.blocks
    first = len(blocks)
    while first and not isinstance(blocks[first - 1][0], _OnDisk):
        first -= 1
    return blocks[first:]


def read_block(entry: tuple[Any, int]) -> NDArray[np.uint8]:
    """The bytes of one entry of a buffer's snapshot."""
    source, size = entry
    if isinstance(source, _OnDisk):
        return np.frombuffer(os.pread(source.file.descriptor, size, source.offset), np.uint8)
    return np.asarray(source[:size])
