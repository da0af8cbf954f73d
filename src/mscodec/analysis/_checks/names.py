"""Hashes and type numbers, against the dictionaries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from mscodec._codec import Field
from mscodec._columns import NO_NAMES, Array, KeyIndex, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._checks.places import Place, place_in, place_of
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._reading.reader import Reader
from mscodec.capture import Capture, Stream
from mscodec.capture._internal import is_hash_of, odd_names
from mscodec.records import AicpuTask, Api, Event, Level

#: What names a row of the tables. A group or a tag is often a hash alone, and serves as well.
_VITAL_FIELDS = ("op_name", "op_type", "kernel_name", "item_id", "fusion_op_ids")


def check(analysis: Analysis) -> Iterator[Finding]:
    known = KeyIndex(np.array([*NO_NAMES, *analysis.capture.names], np.uint64))
    yield from _dictionary(analysis.capture)
    yield from _calls(analysis, known)
    for stream in analysis.capture.streams:
        for cls in stream._record_schema().classes if stream.has_records else ():
            if cls not in (Api, Event):
                yield from _records(analysis.reader, stream, cls, known)


def _odd_lines(capture: Capture) -> Iterator[tuple[int, str, Place]]:
    for stream in capture.streams:
        for key, name, at in odd_names(stream, capture.names) if stream.tag == "hash_dic" else ():
            piece, offset = stream._reader.locate(at)
            yield key, name, Place(file=capture._log.relative(piece.path), offset=offset)


def _dictionary(capture: Capture) -> Iterator[Finding]:
    collisions: dict[int, Place] = {}
    wrong: dict[int, Place] = {}
    damaged = {problem.file for problem in capture.problems}
    for key, name, place in _odd_lines(capture):
        kept = capture.names[key]
        if kept in (name, name.rstrip(" \t")):
            if not is_hash_of(kept, key):
                wrong.setdefault(key, {**place, "example": f"{key} is not the hash of '{kept}'"})
        elif is_hash_of(name, key) or (place["file"] not in damaged and "\r" not in name):
            collisions.setdefault(key, {**place, "example": f"{key} is '{name}' and '{kept}'"})
    if collisions:
        fault, effect = "with more than one name", "the last name is shown for all of them"
        first = next(iter(collisions.values()))
        yield finding("hash_collision", len(collisions), "hash", fault, effect, **first)
    if wrong:
        fault = "listed under an id other than the usual hash"
        effect = "they are shown as they stand, and may have been changed"
        yield finding("wrong_hash", len(wrong), "name", fault, effect, **next(iter(wrong.values())))


def _calls(analysis: Analysis, known: KeyIndex) -> Iterator[Finding]:
    reader, spans = analysis.reader, spans_of(analysis)
    calls = spans.calls
    # The item of any other call is a number, or nothing.
    is_named = (calls["level"] == Level.COMMUNICATION) | (
        (calls["level"] == Level.NODE) & reader.strings.among(spans.type_names, "launch")
    )
    unnamed = is_named & (known.find(np.ascontiguousarray(calls["item_id"])) < 0)
    if len(rows := where(take(unnamed, spans.code, False))):
        key = int(calls["item_id"][spans.code[rows[0]]])
        yield _unnamed(Api, "item_id", len(rows), key, place_of(reader, Api, int(rows[0])))
    untyped = reader.strings.test(spans.type_names, str.isdecimal)
    if analysis.capture.type_names and len(rows := where(take(untyped, spans.code, False))):
        call = calls[spans.code[rows[0]]]
        place = place_of(reader, Api, int(rows[0]))
        place["example"] = f"{place.get('example')} has level {call['level']}, type {call['type']}"
        fault = "of a type that type_info_dic does not name"
        effect = "the type is shown as a number"
        yield finding("unnamed_type", len(rows), "call", fault, effect, **place)


def _records(reader: Reader, stream: Stream, cls: Any, known: KeyIndex) -> Iterator[Finding]:
    fields = [field for field in _fields(cls) if field.is_name or _nested_names(field)]
    wanted = [f.name for field in fields for f in (field, field.counter) if f]
    counts: Counter[str] = Counter()
    firsts: dict[str, tuple[int, int]] = {}
    seen = 0
    for batch in stream.iter_columns(cls, wanted) if fields else ():
        for name, keys in _hashes(fields, batch):
            unnamed = known.find(keys.ravel()).reshape(keys.shape) < 0
            if len(rows := where(np.asarray(unnamed.any(axis=1)))):
                counts[name] += len(rows)
                firsts.setdefault(name, (seen + int(rows[0]), int(keys[unnamed][0])))
        seen += len(batch[wanted[0]])
    for name, (row, key) in firsts.items():
        yield _unnamed(cls, name, counts[name], key, place_in(reader, [stream], cls, row))


def _fields(cls: Any) -> list[Field]:
    return [getattr(cls, name) for name in cls.record_fields]


def _nested_names(field: Field) -> list[str]:
    inner = _fields(field.item_type) if field.kind == "nested" else []
    return [each.name for each in inner if each.is_name]


def _hashes(fields: list[Field], batch: dict[str, Array]) -> Iterator[tuple[str, Array]]:
    """Each field's name, and a row of hashes for each record. It clears the unused slots."""
    for field in fields:
        slots = batch[field.name].reshape(len(batch[field.name]), -1)
        if field.counter:
            slots[np.arange(slots.shape[1]) >= batch[field.counter.name][:, None]] = 0
        if field.item_type is AicpuTask:
            slots[slots["group_name"] == 0] = 0
        if field.is_name:
            yield field.name, slots
        for name in _nested_names(field):
            yield name, slots[name].reshape(len(slots), -1)


def _unnamed(cls: type, field: str, count: int, key: int, place: Place) -> Finding:
    place["example"] = f"{place.get('example')} has the {field} {key}"
    noun, fault = f"{cls.__name__} record", f"whose {field} is not in hash_dic"
    effect, severity = "the hash is shown in decimal", None if field in _VITAL_FIELDS else "warning"
    return finding("unnamed_hash", count, noun, fault, effect, severity=severity, **place)
