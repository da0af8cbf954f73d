"""Writes placed scenes as a Perfetto trace. The field numbers are those of perfetto_trace.proto."""

from __future__ import annotations

from typing import Any, BinaryIO

import numpy as np

from mscodec._columns import Array, take
from mscodec._text import as_utf8
from mscodec.export._text.chunks import write_chunks
from mscodec.export.timeline._deflate import compressed
from mscodec.export.timeline._model import Arg, Text
from mscodec.export.timeline._packets import Encoder, Events, field
from mscodec.export.timeline._placed import Ends, PlacedCounter, PlacedScene, PlacedSlices

_ROOT = 1

# TracePacket
_CLOCK_SNAPSHOT, _SEQUENCE, _INTERNED_DATA, _SEQUENCE_FLAGS = 6, 10, 12, 13
_COMPRESSED_PACKETS, _TRACK_DESCRIPTOR = 50, 60
_STATE_CLEARED = 1
_REAL_TIME, _BOOT_TIME = 1, 6
# TrackDescriptor
_UUID, _TRACK_NAME, _PARENT, _COUNTER, _CHILD_ORDER, _RANK, _MERGING = 1, 2, 5, 8, 11, 12, 15
_BY_RANK, _NEVER = 3, 2
# InternedData
_CATEGORIES, _EVENT_NAMES, _ARG_NAMES, _ARG_TEXTS = 1, 2, 3, 29
# Whole tags, of TrackEvent and then of DebugAnnotation; those of numbers by numpy's kind
_CATEGORY_TAG, _NAME_TAG = 3 << 3, 10 << 3
_COUNTER_TAGS = {"i": 30 << 3, "u": 30 << 3, "f": 44 << 3 | 1}
_TEXT_TAG = 17 << 3
_NUMBER_TAGS = {"u": 3 << 3, "i": 4 << 3, "f": 5 << 3 | 1}

#: A tag, its values, and for an arg the id of its name.
_Field = tuple[int, Array, Array | None]


class ProtobufWriter:
    """Processes and lanes become a tree of plain tracks, whose uuids are their pids and tids.

    Perfetto keeps those in our order. Real processes it would sort by their number of slices.
    """

    first_id = _ROOT + 1

    def __init__(self, file: BinaryIO, origin: int | None) -> None:
        self._file = file
        clocks = {_BOOT_TIME: 0} if origin is None else {_BOOT_TIME: 0, _REAL_TIME: origin}
        snapshot = b"".join(field(1, field(1, id) + field(2, ns)) for id, ns in clocks.items())
        file.write(_packet(field(_CLOCK_SNAPSHOT, snapshot)) + _track(_ROOT, None, "Timeline"))

    def write(self, scene: PlacedScene) -> None:
        self._file.write(_descriptors(scene))
        for placed in scene.slices:
            self._slices(placed, [ends for ends in scene.ends if ends.placed is placed])
        for counter in scene.counters:
            self._counter(counter)

    def finish(self) -> None:
        pass

    def _slices(self, placed: PlacedSlices, arrows: list[Ends]) -> None:
        """Each end follows its begin at once. Perfetto sorts by time, and keeps ties in order."""
        slices, interned = placed.slices, _Interned()
        by_kind: list[_Field] = [(_NAME_TAG, interned.ids(_EVENT_NAMES, slices.name), None)]
        if slices.category:
            by_kind.append((_CATEGORY_TAG, interned.ids(_CATEGORIES, slices.category), None))
        by_kind += [interned.arg(arg) for arg in slices.args if arg.by_kind]
        by_row = [interned.arg(arg) for arg in slices.args if not arg.by_kind]
        uuids = take(np.array([track.tid for track in placed.tracks], np.int32), placed.track)
        events = Events(slices.start, slices.end, placed.shift, uuids, by_row)
        events.share(slices.kind, len(slices.lane), by_kind)
        if arrows:  # heads and tails look alike: an arrow runs from the earlier slice with its id
            rows, ids = [ends.rows for ends in arrows], [ends.ids for ends in arrows]
            events.link(np.concatenate(rows), np.concatenate(ids))
        self._encode(interned, events, placed.order)

    def _counter(self, placed: PlacedCounter) -> None:
        start, values = placed.counter.start, placed.counter.values
        uuids, tag = np.full(len(start), placed.track.tid), _COUNTER_TAGS[values.dtype.kind]
        events = Events(start, None, placed.shift, uuids, [(tag, values, None)])
        self._encode(_Interned(), events, np.arange(len(start), dtype=np.int32))

    def _encode(self, interned: _Interned, events: Events, order: Array) -> None:
        def packet(encoder: Encoder, rows: slice) -> bytes:
            return _compressed(encoder.encode(events, order[rows]))

        self._file.write(_compressed(interned.packet()))
        write_chunks(len(order), Encoder, packet, self._file.write)


class _Interned:
    """The texts of one drawing, which replace those of the drawing before."""

    def __init__(self) -> None:
        self._tables: dict[int, dict[str, int]] = {}

    def ids(self, table: int, text: Text) -> Array:
        known = self._tables.setdefault(table, {})
        ids = [known.setdefault(own, len(known) + 1) for own in text.texts]
        return take(np.array(ids, np.int32), text.codes)

    def arg(self, arg: Arg) -> _Field:
        if isinstance(arg.values, Text):
            tag, values = _TEXT_TAG, self.ids(_ARG_TEXTS, arg.values)
        else:
            tag, values = _NUMBER_TAGS[arg.values.dtype.kind], arg.values
        keys = self.ids(_ARG_NAMES, Text.of([arg.name]) if isinstance(arg.name, str) else arg.name)
        return tag, values, keys if arg.present is None else keys * arg.present

    def packet(self) -> bytes:
        entries = (
            field(table, field(1, id) + field(2, as_utf8(text)))
            for table, known in self._tables.items()
            for text, id in known.items()
        )
        flags = field(_SEQUENCE_FLAGS, _STATE_CLEARED)
        return _packet(flags + field(_INTERNED_DATA, b"".join(entries)))


def _descriptors(scene: PlacedScene) -> bytes:
    lanes = [track for placed in scene.slices for track in placed.tracks]
    found = [_track(group.pid, _ROOT, group.title) for group in scene.groups]
    found += [_track(track.tid, track.pid, track.name) for track in lanes]
    for placed in scene.counters:
        name = f"{placed.counter.name} {placed.counter.unit}"
        found.append(_track(placed.track.tid, placed.track.pid, name, field(_COUNTER, b"")))
    return b"".join(found)


def _track(uuid: int, parent: int | None, name: str, more: bytes = b"") -> bytes:
    descriptor = [
        field(_UUID, uuid),
        field(_TRACK_NAME, as_utf8(name)),
        field(_PARENT, parent) + field(_RANK, uuid) if parent else b"",
        more or field(_CHILD_ORDER, _BY_RANK) + field(_MERGING, _NEVER),
    ]
    return _packet(field(_TRACK_DESCRIPTOR, b"".join(descriptor)))


def _packet(body: bytes) -> bytes:
    return field(1, field(_SEQUENCE, 1) + body)


def _compressed(packets: Any) -> bytes:
    return field(1, field(_COMPRESSED_PACKETS, compressed(packets)))
