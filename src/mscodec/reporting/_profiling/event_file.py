"""host_info_<rank>.csv, to which threads and processes add whole rows."""

from __future__ import annotations

import fcntl
import os
import tempfile
import threading
from contextlib import suppress
from io import FileIO
from pathlib import Path

from mscodec._locks import new_lock
from mscodec._output import writing
from mscodec._text import cell
from mscodec.reporting._profiling.events import EDGES, HostEvent

_HEADER = (
    b"tid,pid,parent_pid,module_name,event,stage,level,start_end,custom_info,"
    b"memory_usage(kB),time_stamp(us)\n"
)
_CHUNK_BYTES = 1 << 20
#: For each file, the offset and the bytes of the latest write by any profiler of this process.
_latest: dict[Path, tuple[int, bytes]] = {}
_lock = new_lock()


class EventFile:
    """Each row is on disk at once, so the file tells what a job did before it was killed."""

    def __init__(self, folder: Path, rank: int) -> None:
        """Fails at once if a row could not be written later."""
        self.path = folder.resolve() / "host_info" / f"host_info_{rank}.csv"
        #: The version of a file left by an earlier job. The first write, by any fork, replaces it.
        self._stale: tuple[int, int] | None = None
        with writing(self.path), _lock:
            if os.path.lexists(self.path):
                with FileIO(self.path, "a+") as file:
                    self._stale = None if self.path in _latest else _version(file)
            elif os.path.lexists(self.path.parent):
                tempfile.TemporaryFile(dir=self.path.parent).close()

    def write(self, event: HostEvent) -> None:
        row = _row(event)
        with writing(self.path), _lock:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileIO(self.path, "a+") as file:
                with suppress(OSError):  # some network file systems have no locks
                    fcntl.lockf(file, fcntl.LOCK_EX)  # until the close; a fork does not copy it
                version = _version(file)
                end = 0 if version == self._stale else self._end_of_rows(file)
                if end < version[0]:
                    file.truncate(end)
                data = row if end else _HEADER + row
                _append(file, data, end)
            _latest[self.path], self._stale = (end, data), None

    def _end_of_rows(self, file: FileIO) -> int:
        """Where the whole rows end. The rest is from a process that died while writing."""
        offset, data = _latest.get(self.path, (0, b""))
        is_there = os.pread(file.fileno(), len(data), offset) == data
        end = at = offset + len(data) if is_there else 0
        size, is_quoted = _version(file)[0], False
        while at < size and (chunk := os.pread(file.fileno(), min(_CHUNK_BYTES, size - at), at)):
            for piece in chunk.split(b'"'):
                if not is_quoted and b"\n" in piece:
                    end = at + piece.rindex(b"\n") + 1
                at, is_quoted = at + len(piece) + 1, not is_quoted
            at, is_quoted = at - 1, not is_quoted  # no quote follows the last piece
        return end


def _row(event: HostEvent) -> bytes:
    pairs = "".join(f"{{{key}:{value}}}" for key, value in event.custom.items())
    cells: list[int | str] = [
        *(threading.get_ident(), os.getpid(), os.getppid()),
        *(event.module, event.event, event.stage, event.level, EDGES.index(event.edge)),
        f"{{{pairs}}}" if pairs else "",
        (event.resident_bytes or 0) // 1024,
        (event.time_ns or 0) // 1000,
    ]
    texts = (b"%d" % value if isinstance(value, int) else cell(value) for value in cells)
    return b",".join(texts) + b"\n"


def _append(file: FileIO, data: bytes, size: int) -> None:
    """Write all of `data`. On failure, cut the file back to `size`."""
    try:
        while data:
            data = data[file.write(data) :]
    except BaseException:
        with suppress(OSError):
            file.truncate(size)
        raise


def _version(file: FileIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns
