"""The file in which the host profiler keeps what it collected. docs/profiler.md has the format.

It lies in `host/`, outside `data/`, so that no reader takes it for a stream.
"""

from __future__ import annotations

import json
import os
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._output import whole_file
from mscodec.capture._capture import Capture
from mscodec.capture._files import HOST_PROFILE
from mscodec.capture._problem_kinds import COPY_AGAIN
from mscodec.capture._problems import Problem
from mscodec.capture._shortages import raise_if_shortage

#: For a text, a step or a time that a row does not have.
ABSENT = -1

Rows = NDArray[np.void]

_TEXT = "<i4"
DTYPES: dict[str, np.dtype[np.void]] = {
    "ops": np.dtype(
        [("start_ns", "<i8"), ("duration_ns", "<i8"), ("name", _TEXT), ("thread_id", "<u4")]
    ),
    "steps": np.dtype(
        [(name, "<i8") for name in ("step_id", "start_ns", "duration_ns")]
        + [(name, _TEXT) for name in ("iter_start", "fp_start", "iter_end")]
        + [("thread_id", "<u4")]
    ),
    "events": np.dtype(
        [(name, "<i8") for name in ("time_ns", "resident_bytes", "step_id")]
        + [(name, _TEXT) for name in ("module", "event", "stage", "custom")]
        + [("thread_id", "<u4"), ("level", "<u2"), ("start_end", "<u2")]
    ),
    "memory": np.dtype(
        [("time_ns", "<i8")] + [(name, "<u8") for name in ("allocated", "reserved", "active")]
    ),
}

_VERSION = 1
_MAGIC = b"\xffMSP"
#: A block: the magic, the CRC-32 of all that follows it, the version, the size, the kind.
_HEADER = struct.Struct("<4sIII8s")
_CHECKED_FROM = 8
_ROWS_A_BLOCK = 4096
_MOST_BAD_BLOCKS = 100
_LATEST_NS = 2**62


def _no_rows() -> dict[str, Rows]:
    return {kind: np.zeros(0, dtype) for kind, dtype in DTYPES.items()}


@dataclass
class HostProfile:
    """Times are Unix ns. A text in a row is its position in `texts`."""

    #: The model id of the step marks, if there are any.
    model_id: int | None = None
    texts: list[str] = field(default_factory=list)
    rows: dict[str, Rows] = field(default_factory=_no_rows)

    def text(self, code: int) -> str | None:
        """The text with this code. A text that is lost is shown as its number."""
        return None if code < 0 else self.texts[code] if code < len(self.texts) else str(code)


def write_host_profile(
    capture: Path,
    model_id: int | None,
    texts: list[str],
    counts: Mapping[str, int],
    pieces: Iterable[tuple[str, Rows]],
) -> None:
    """`pieces` are rows with their kind. `counts` has how many there are of each kind in all."""
    with whole_file(capture / HOST_PROFILE) as file:
        info = {"model_id": model_id, "counts": {**counts, "texts": len(texts)}}
        file.write(_block("info", json.dumps(info).encode()))
        file.write(_block("texts", json.dumps(texts).encode()))
        for kind, rows in pieces:
            for first in range(0, len(rows), _ROWS_A_BLOCK):
                file.write(_block(kind, rows[first : first + _ROWS_A_BLOCK].tobytes()))


def is_host_profile(capture: Capture) -> bool:
    """Whether the profiler wrote the capture only to hold its file, so it has no device data."""
    path = capture.path / HOST_PROFILE
    return not capture.devices and not capture.streams and os.path.lexists(path)


def read_host_profile(capture: Capture) -> HostProfile:
    """All whole blocks; nothing if there is no such file. A loss is one of its `problems`."""
    path, reader = capture.path / HOST_PROFILE, _Reader()
    if not os.path.lexists(path):
        return reader.profile
    try:
        if path.is_file():
            reader.read(path.read_bytes())
        else:
            reader.note("bad_metadata", None, "it is not a regular file")
    except OSError as error:
        raise_if_shortage(error, path)
        reader.note("bad_metadata", None, f"cannot be read: {error.strerror}")
    if problem := reader.problem():
        capture._log.add(problem)
    return reader.profile


def _block(kind: str, payload: bytes) -> bytes:
    checked = _HEADER.pack(_MAGIC, 0, _VERSION, len(payload), kind.encode())[_CHECKED_FROM:]
    return _MAGIC + struct.pack("<I", zlib.crc32(checked + payload)) + checked + payload


class _Reader:
    def __init__(self) -> None:
        self.profile = HostProfile()
        self._pieces: dict[str, list[Rows]] = {kind: [] for kind in DTYPES}
        self._counts: dict[str, int] | None = None
        self._fault: tuple[str, int | None, str] | None = None
        self._remedy = COPY_AGAIN

    def note(self, kind: str, offset: int | None, message: str) -> None:
        self._fault = self._fault or (kind, offset, message)

    def read(self, data: bytes) -> None:
        for offset, kind, payload in self._blocks(data):
            try:
                self._take(kind, payload)
            except (ValueError, TypeError, KeyError, RecursionError):
                self.note("malformed", offset, f"a block of {kind} does not follow the format")
        for kind, pieces in self._pieces.items():
            if pieces:
                self.profile.rows[kind] = np.concatenate(pieces)
        if self._counts is None or self._lost():
            self.note("truncated", len(data), "the file ends too early")

    def problem(self) -> Problem | None:
        if self._fault is None:
            return None
        (kind, offset, message), lost = self._fault, self._lost()
        amounts = ", ".join(f"{count} of its {name}" for name, count in lost.items())
        return Problem(
            kind=kind,
            message=message,
            effect=f"the host profile has lost {amounts or 'an unknown number of rows'}",
            file=HOST_PROFILE,
            offset=offset,
            count=sum(lost.values()) or 1,
            remedy=self._remedy,
        )

    def _lost(self) -> dict[str, int]:
        found: dict[str, Any] = {**self.profile.rows, "texts": self.profile.texts}
        missing = {name: (self._counts or {}).get(name, 0) - len(found[name]) for name in found}
        return {name: count for name, count in missing.items() if count > 0}

    def _blocks(self, data: bytes) -> Iterator[tuple[int, str, memoryview]]:
        view, offset, bad = memoryview(data), 0, 0
        while 0 <= offset < len(data) and bad < _MOST_BAD_BLOCKS:
            header = data[offset : offset + _HEADER.size].ljust(_HEADER.size, b"\0")
            magic, checksum, version, size, kind = _HEADER.unpack(header)
            end = offset + _HEADER.size + size
            is_cut = end > len(data)
            if (
                magic != _MAGIC
                or is_cut
                or zlib.crc32(view[offset + _CHECKED_FROM : end]) != checksum
            ):
                start, offset, bad = offset, data.find(_MAGIC, offset + 1), bad + 1
                if is_cut and offset < 0 and _MAGIC.startswith(data[start : start + len(_MAGIC)]):
                    self.note("truncated", start, "the file ends inside a block")
                else:
                    self.note("malformed", start, "a block does not match its checksum")
                continue
            if version == _VERSION:
                yield offset, kind.rstrip(b"\0").decode("latin-1"), view[end - size : end]
            else:
                self.note("bad_metadata", offset, f"its version is {version}, not {_VERSION}")
                self._remedy = "Read it with a later release of mscodec."
            offset = end

    def _take(self, kind: str, payload: memoryview) -> None:
        """Take one block. A kind that a later release adds is ignored."""
        if kind == "info":
            info = json.loads(bytes(payload))
            counts, model_id = dict(info["counts"]), info["model_id"]
            numbers = [*counts.values(), 0 if model_id is None else model_id]
            if not all(type(number) is int and 0 <= number < 2**48 for number in numbers):
                raise ValueError
            self._counts, self.profile.model_id = counts, model_id
        elif kind == "texts":
            texts = json.loads(bytes(payload))
            if type(texts) is not list or not all(type(text) is str for text in texts):
                raise ValueError
            self.profile.texts = texts
        elif kind in DTYPES:
            rows = np.frombuffer(payload, DTYPES[kind])
            for name in rows.dtype.names or ():
                low = ABSENT if kind == "events" else 0
                if name.endswith("_ns") and ((rows[name] < low) | (rows[name] >= _LATEST_NS)).any():
                    raise ValueError
            self._pieces[kind].append(rows)
