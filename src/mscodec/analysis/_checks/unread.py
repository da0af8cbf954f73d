"""Streams that no table and no timeline is made from."""

from __future__ import annotations

from collections.abc import Iterator

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._reading.reader import holds
from mscodec.analysis._tables.table import TABLES
from mscodec.capture import Stream
from mscodec.records._internal import NAME_TAGS


def check(analysis: Analysis) -> Iterator[Finding]:
    for stream in analysis.capture.streams:
        if not stream.size or stream.tag in NAME_TAGS:
            continue
        file = analysis.capture._log.relative(stream.paths[0])
        if stream.tag == "invalid" and stream.has_records:
            yield from _unregistered(stream, file)
        elif not _is_read(stream):
            fate = "no table is made from it" if stream.has_records else "it is not decoded"
            message = f"the stream {stream.name} is passed over: {fate}"
            yield Finding(kind="unread_stream", message=message, file=file)
    for unread in (own for own in analysis.capture._framework.files.values() if not own.format):
        message = f"the file {unread.name} is passed over: it is not decoded"
        file = analysis.capture._log.relative(unread.path)
        yield Finding(kind="unread_stream", message=message, file=file)


def _is_read(stream: Stream) -> bool:
    """A stream with an unknown tag may hold any class, so its records have to be looked at."""
    kinds = [kind for table in TABLES.values() for kind in table.reads if holds(stream, kind)]
    classes = [kind for kind in kinds if not isinstance(kind, str)]
    if (kinds and stream.device is not None) or any(c.record_tag == stream.tag for c in classes):
        return True
    return any(next(stream._views(cls), None) for cls in classes)


def _unregistered(stream: Stream, file: str) -> Iterator[Finding]:
    """The collector files a record under `invalid` if no name is registered for its type."""
    if first := next(stream.records(), None):
        yield finding(
            "unregistered_type",
            stream.count(),
            "record",
            "filed under invalid, as the type has no name",
            "the vendor's analyser ignores that file",
            severity="error" if _is_read(stream) else None,
            file=file,
            example=f"{type(first).__name__} of level {int(first.level)}, type {first.type}",
        )
