"""A recording as a capture folder, with faults on request."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._arguments import in_range, is_several
from mscodec._output import whole_file
from mscodec.capture import CaptureSettings, CaptureWriter
from mscodec.capture._internal import PART_NAME, StreamName
from mscodec.errors import CaptureError, OutputError, UsageError
from mscodec.runtime._recording import Recording

Losses = Mapping[str, int | Iterable[int]]
_LostRows = dict[StreamName, NDArray[np.int64]]


def require_no_capture(folder: Path) -> None:
    """`folder` must not be a capture, nor have one directly in it."""
    try:
        names = sorted(path.name for path in folder.iterdir()) if os.path.lexists(folder) else []
    except OSError as error:
        raise CaptureError(f"cannot write to {folder}: {error.strerror}") from None
    for name in names:
        if name.startswith("PROF_") or (PART_NAME.fullmatch(name) and (folder / name).is_dir()):
            raise overwrite_error(folder, name)


def overwrite_error(folder: Path, capture: str | Path) -> CaptureError:
    return CaptureError(
        f"{folder} already holds a capture ({capture}), and none is ever written over: "
        "remove it, or choose another folder"
    )


def rank_file(folder: Path, rank: int) -> tuple[Path, bytes]:
    """The path and content of the file that frameworks put in `folder`, beside their capture."""
    return folder / f"profiler_info_{rank}.json", json.dumps({"rank_id": rank}).encode()


def folder_name(settings: CaptureSettings) -> str:
    seconds, milliseconds = divmod(settings.start_ns // 10**6, 1000)
    date = time.strftime("%Y%m%d%H%M%S", time.gmtime(seconds))
    return f"PROF_000001_{date}{milliseconds:03d}_{settings.pid % 10**8:08d}AAAAAAAA"


def write_dictionaries(
    writer: CaptureWriter, names: Mapping[bytes, int], type_names: Mapping[tuple[int, int], bytes]
) -> None:
    lines = b"".join(b"%d:%s\n" % (key, name) for name, key in names.items())
    writer.write(lines, "additional", "hash_dic", aging=False)
    for (level, kind), name in type_names.items():
        writer.add_type_name(level, kind, name)


def write_streams(writer: CaptureWriter, recording: Recording, lost: _LostRows) -> None:
    for stream in recording.streams:
        chunks = recording.chunks(stream)
        if stream in lost:
            chunks = _without(chunks, recording.schema(stream).stride, lost[stream])
        for chunk in chunks:
            # The collector writes what it is given, mistakes included.
            writer.write(
                chunk,
                stream.family,
                stream.tag,
                aging=bool(stream.aging),
                device=stream.device or 0,
                check=False,
            )


def finish(writer: CaptureWriter, killed: bool) -> Path:
    """Close the writer. A rank also gets its `rank_file`."""
    rank = writer.settings.rank
    if rank is None:
        return writer.close(killed=killed)
    path, content = rank_file(writer.path.parent, rank)
    try:
        with whole_file(path) as file:
            file.write(content)
            return writer.close(killed=killed)
    except OutputError as error:
        raise CaptureError(str(error)) from error


def _label(stream: StreamName) -> str:
    return "api_event" if stream.family == "api_event" else stream.tag


def lost_rows(recording: Recording, lose: Losses) -> _LostRows:
    """The rows to leave out of each stream, counted from that stream's first record."""
    if not isinstance(lose, Mapping):
        raise UsageError('lose maps a tag to positions, as in {"task_track": [3, 4]}')
    result = {}
    fixed = {s: stride for s in recording.streams if (stride := recording.schema(s).stride)}
    for tag, positions in lose.items():
        counts = {s: recording.size(s) // fixed[s] for s in fixed if _label(s) == tag}
        if not (total := sum(counts.values())):
            known = ", ".join(sorted({_label(stream) for stream in fixed})) or "none"
            raise UsageError(f"there are no {tag!r} records to lose; the tags here are {known}")
        listed: Any = positions if is_several(positions) else [positions]
        rows = [in_range(f"a position in {tag}", p, -total, total - 1) % total for p in listed]
        first = 0
        for stream, count in counts.items():
            result[stream] = np.array(rows, np.int64) - first
            first += count
    return result


def _without(
    chunks: Iterable[NDArray[np.uint8]], stride: int, lost: NDArray[np.int64]
) -> Iterator[NDArray[np.uint8]]:
    first = 0
    for chunk in chunks:
        rows = chunk.reshape(-1, stride)
        yield np.delete(rows, lost[(first <= lost) & (lost < first + len(rows))] - first, 0).ravel()
        first += len(rows)
