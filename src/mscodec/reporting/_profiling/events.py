"""Host events, and host_info_<rank>.csv."""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from mscodec._text import as_utf8
from mscodec.errors import OutputError, UsageError
from mscodec.runtime._arguments import integer

Collect = Literal["all", "time", "memory"]
Mode = Literal["all", "time", "memory", "NULL"] | None
Edge = Literal["start", "end"] | None

EDGES = ("start", "end", None)
_HEADER = (
    b"tid,pid,parent_pid,module_name,event,stage,level,start_end,custom_info,"
    b"memory_usage(kB),time_stamp(us)\n"
)
# Several profilers of a process may share a file, and only the first write empties it.
_begun: set[Path] = set()
_writing = threading.Lock()
os.register_at_fork(
    before=_writing.acquire, after_in_parent=_writing.release, after_in_child=_writing.release
)


class HostEvent(NamedTuple):
    """`time_ns` and `resident_bytes` are None unless both the call and the mode ask for them."""

    module: str
    event: str
    stage: str
    level: int
    edge: Edge
    custom: dict[str, str]
    time_ns: int | None = None
    resident_bytes: int | None = None
    thread_id: int = 0
    step_id: int | None = None


def checked_event(
    module: str, event: str, stage: str, level: int, edge: Edge, custom: Mapping[str, object] | None
) -> HostEvent:
    for what, text in (("module", module), ("event", event), ("stage", stage)):
        if not isinstance(text, str):
            raise UsageError(f"{what} must be a string, not {text!r}")
    if edge not in EDGES:
        raise UsageError(f"edge is 'start', 'end' or None, not {edge!r}")
    if not isinstance(custom, Mapping | None):
        raise UsageError(f"custom must be a mapping, not {custom!r}")
    pairs = sorted((str(key), str(value)) for key, value in (custom or {}).items())
    return HostEvent(module, event, stage, integer(level, "level", 0, 1), edge, dict(pairs))


def checked_mode(mode: Mode) -> Collect | None:
    if mode not in ("all", "time", "memory", "NULL", None):
        raise UsageError(f"mode is 'all', 'time', 'memory' or None, not {mode!r}")
    return None if mode == "NULL" else mode


def narrowed(collect: Collect, mode: Collect | None) -> Collect | None:
    """What both ask for."""
    if collect not in ("all", "time", "memory"):
        raise UsageError(f"collect is 'all', 'time' or 'memory', not {collect!r}")
    return mode if collect == "all" else collect if mode in ("all", collect) else None


def resident_bytes() -> int | None:
    """VmRSS, on a system that has it."""
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGESIZE")
    except OSError:
        return None


class EventFile:
    """Each row is on disk at once, so the file tells what a job did before it was killed."""

    def __init__(self, folder: Path, rank: int) -> None:
        """It fails now if a row could not be written later."""
        self.path = folder.resolve() / "host_info" / f"host_info_{rank}.csv"
        #: An earlier process's file. Forked workers share ours, so any of them may write first.
        self._stale: tuple[int, int] | None = None
        with self._as_error():
            if os.path.lexists(self.path):
                with self.path.open("ab") as file:
                    self._stale = None if self.path in _begun else _version(file)
            elif os.path.lexists(self.path.parent):
                tempfile.TemporaryFile(dir=self.path.parent).close()

    def write(self, event: HostEvent) -> None:
        pairs = "".join(f"{{{key}:{value}}}" for key, value in event.custom.items())
        cells = [
            *(threading.get_ident(), os.getpid(), os.getppid()),
            *(event.module, event.event, event.stage, event.level, EDGES.index(event.edge)),
            f"{{{pairs}}}" if pairs else "",
            (event.resident_bytes or 0) // 1024,
            (event.time_ns or 0) // 1000,
        ]
        line = as_utf8(",".join(_quoted(str(cell)) for cell in cells) + "\n")
        with self._as_error(), _writing:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                if _version(file) == self._stale:
                    file.truncate(0)
                file.write(line if file.seek(0, os.SEEK_END) else _HEADER + line)
            _begun.add(self.path)

    @contextmanager
    def _as_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write {self.path}: {error.strerror or error}") from error


def _version(file: BinaryIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns


def _quoted(cell: str) -> str:
    """Before Python 3.13, `csv` leaves a carriage return bare where lines end with LF."""
    return '"' + cell.replace('"', '""') + '"' if any(c in cell for c in ',"\r\n') else cell
