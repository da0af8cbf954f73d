"""Captures as JSON Lines: one object for each record or dictionary line."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from mscodec._codec import Field
from mscodec.capture._archives.copies import as_given
from mscodec.capture._capture import Capture
from mscodec.capture._framework.files import FrameworkFile
from mscodec.capture._json_lines.framework import framework_entries
from mscodec.capture._json_lines.parse import can_pack
from mscodec.capture._names.lines import format_line, lines, parse_lines
from mscodec.capture._streams.stream import Stream
from mscodec.errors import CaptureError, UsageError
from mscodec.records import Level, RuntimeTaskType
from mscodec.records._internal import DICTIONARY_TAGS, Labeller, to_json

_HASH_STREAM = "unaging.additional.hash_dic"
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Labels:
    """Resolves hashes and types through a capture's dictionaries."""

    def __init__(self, names: Mapping[int, str], types: Mapping[tuple[int, int], str]) -> None:
        self._names, self._types = names, types

    def __call__(self, record: Any, field: Field, value: Any) -> Any:
        if field.is_name and field.capacity:
            texts = [self._names.get(key) for key in value]
            return texts if any(texts) else None
        if field.is_name:
            return self._names.get(value)
        if field.enum is RuntimeTaskType:
            return self._types.get((Level.RUNTIME, value), RuntimeTaskType.label_of(value))
        return self._types.get((getattr(record, "level", 0), value))


def dump_capture(capture: Capture, tags: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """Every record with its stream. The dictionaries come only when `tags` names them."""
    files = capture._framework.files.values()
    known = {stream.tag for stream in capture.streams} | {file.tag for file in files}
    if unknown := set(tags) - known:
        path, present = as_given(capture.path), ", ".join(sorted(known))
        raise CaptureError(f"{path} has no stream {unknown.pop()!r}; it has {present}")
    labels = Labels(capture.names, capture.type_names)
    for stream in capture.streams:
        if stream.tag in tags or (stream.has_records and not tags):
            for entry in stream_entries(stream, labels):
                yield {"record": entry["record"], "stream": stream.name, **entry}
    yield from _framework_entries(capture, tags)


def _framework_entries(capture: Capture, tags: Collection[str]) -> Iterator[dict[str, Any]]:
    for file in capture._framework.files.values():
        if file.tag in tags or (file.format and not tags):
            for entry in file_entries(file):
                yield {"record": entry["record"], "stream": file.name, **entry}


def follow_capture(
    capture: Capture,
    tags: Collection[str],
    timeout: float | None,
    emit: Callable[[dict[str, Any]], object],
) -> None:
    """Emits each record as it is written, and a `Name` for a hash that came before its name."""
    if unfollowed := set(tags) & (set(DICTIONARY_TAGS) - {"hash_dic"}):
        raise UsageError(f"{unfollowed.pop()} cannot be followed: dump it once the capture ends")
    awaited: set[int] = set()

    def label(record: Any, field: Field, value: Any) -> Any:
        if field.is_name:
            keys = value if field.capacity else [value]
            awaited.update(key for key in keys if key not in capture.names)
        return Labels(capture.names, capture.type_names)(record, field, value)

    def on_name(key: int, name: str) -> None:
        if key in awaited or "hash_dic" in tags:
            awaited.discard(key)
            emit({"record": "Name", "stream": _HASH_STREAM, "id": key, "name": name})

    for stream, record in capture.follow(timeout=timeout, on_name=on_name):
        if not tags or stream.tag in tags:
            entry = _record_entry(record, label)
            emit({"record": entry["record"], "stream": stream.name, **entry})
    for entry in _framework_entries(capture, tags):  # these are not followed, so they come last
        emit(entry)


def json_line(entry: Mapping[str, Any]) -> bytes:
    """Strict JSON in UTF-8, with nothing in it that a terminal would act on."""
    text = _encode(entry)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else _escape(c) for c in text)
    return text.encode() + b"\n"


def _escape(char: str) -> str:
    return "\\u007f" if char == "\x7f" else json.dumps(char)[1:-1]


def bytes_entry(data: bytes | memoryview) -> dict[str, Any]:
    return {"record": "Bytes", "data": data.hex()}


def file_entries(file: FrameworkFile) -> Iterator[dict[str, Any]]:
    return (bytes_entry(e) if isinstance(e, bytes) else e for e in framework_entries(file))


def stream_entries(stream: Stream, labels: Labels, start: int = 0) -> Iterator[dict[str, Any]]:
    if stream.is_dictionary:
        yield from map(_dictionary_entry, lines(stream.chunks()))
    elif not stream.has_records:
        yield from map(bytes_entry, stream.chunks())
    else:
        for segment in stream._segments(start):
            if not segment.records:
                yield bytes_entry(segment.data)
                continue
            for record in stream._record_schema().decode(segment.data)[0]:
                yield _record_entry(record, labels)


def _record_entry(record: Any, label: Labeller) -> dict[str, Any]:
    if not can_pack(type(record)):
        return bytes_entry(bytes(record))
    return {"record": type(record).__name__, **to_json(record, label)}


def _dictionary_entry(line: bytes) -> dict[str, Any]:
    """Only a line that packs back to the same bytes is shown by its parts."""
    for key, name in parse_lines(line, hashed=True) or parse_lines(line, hashed=False):
        if b"\r" not in line and format_line(key, name.encode("utf-8", "surrogateescape")) == line:
            if isinstance(key, int):
                return {"record": "Name", "id": key, "name": name}
            return {"record": "TypeName", "level": key[0], "type": key[1], "name": name}
    return bytes_entry(line)
