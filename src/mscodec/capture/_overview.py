"""What a capture holds, as plain values."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from mscodec.capture._archives.copies import as_given
from mscodec.capture._capture import Capture
from mscodec.capture._framework.files import FrameworkFile
from mscodec.capture._names.lines import lines
from mscodec.capture._streams.stream import Stream
from mscodec.capture._streams.text_samples import has_text_samples, text_samples


def overview(capture: Capture) -> dict[str, Any]:
    """What `mscodec info` shows. It reads every stream, so `problems` is complete afterwards."""
    start, end = capture.start_ns, capture.end_ns
    streams = [_describe(stream) for stream in capture.streams]
    streams += map(_describe_file, capture._framework.files.values())
    _ = capture._framework.clock  # which may find problems
    return {
        "path": str(as_given(capture.path)),
        "chip": capture.chip,
        "platform": capture.platform,
        "cann_version": capture.cann_version,
        "level": capture.level,
        "devices": list(capture.devices),
        "start_ns": start,
        "duration_ns": None if start is None or end is None else end - start,
        "names": len(capture.names),
        "type_names": len(capture.type_names),
        "records": sum(stream["records"] or 0 for stream in streams),
        "streams": streams,
        "problems": [asdict(problem) for problem in capture.problems],
    }


def _describe(stream: Stream) -> dict[str, Any]:
    return {
        "name": stream.name,
        "family": stream.family,
        "tag": stream.tag,
        "aging": stream.aging,
        "device": stream.device,
        "slices": len(stream.paths),
        "bytes": stream.size,
        "records": _count(stream),
        "lines": sum(1 for _ in lines(stream.chunks())) if stream.is_dictionary else None,
    }


def _describe_file(file: FrameworkFile) -> dict[str, Any]:
    return {
        "name": file.name,
        "family": "framework",
        "tag": file.tag,
        "aging": None,
        "device": None,
        "slices": 1,
        "bytes": file.size,
        "records": file.count() if file.format else None,
        "lines": None,
    }


def _count(stream: Stream) -> int | None:
    if has_text_samples(stream):
        return sum(len(block["timestamp"]) for block in text_samples(stream))
    return stream.count() if stream.has_records else None
