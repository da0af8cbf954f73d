"""Passes over the host's tracks and spans that hold one block at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from mscodec._columns import Array, Columns
from mscodec.analysis._device.flips import Flips
from mscodec.analysis._host.spans import event_pairs
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._window.index import Ticks
from mscodec.records import Api, Level, Record, RuntimeTaskType, RuntimeTrack
from mscodec.records._internal import EVENT_FLAG

_EVENT_FLAG = np.uint64(EVENT_FLAG)


class TrackBlock(Columns):
    device: Array
    thread_id: Array
    stream: Array
    tick: Array
    task: Array
    number: Array
    is_flip: Array


def blocks_of(reader: Reader, cls: type[Record]) -> Iterator[Array]:
    """The host's records as structured views, each valid until the next."""
    for stream in reader.streams(cls):
        for view in reader.views(stream, None if cls is Api else cls):
            yield cls.view(view)


def pinned_types(reader: Reader) -> list[int]:
    """Of the tracks that matter wherever they are: flips, and those that launch a graph's run."""
    return _types_named(reader, "FLIP_TASK") + _types_named(reader, "MODEL_EXECUTE")


def _types_named(reader: Reader, name: str) -> list[int]:
    if not reader.streams(RuntimeTrack):  # asking for a type's name would count as needing it
        return []
    named = {kind for level, kind in reader.capture.type_names if level == Level.RUNTIME}
    kinds = named | {RuntimeTaskType[name].value}
    return [kind for kind in kinds if reader.type_name(Level.RUNTIME, kind) == name]


def tracks_of(reader: Reader, records: Array) -> TrackBlock:
    stored, stream = records["task_id"], records["stream_id"].astype(np.int32)
    return TrackBlock(
        device=records["device_id"].copy(),
        thread_id=records["thread_id"].copy(),
        stream=stream * (not reader.is_wide),
        tick=records["timestamp"].copy(),
        task=stored.copy() if reader.is_wide else stored & np.uint32(0xFFFF),
        number=(stored >> np.uint32(16)).astype(np.uint16),
        is_flip=np.isin(records["task_type"], _types_named(reader, "FLIP_TASK"), kind="sort"),
    )


def host_flips(reader: Reader, records: list[Array]) -> dict[int, Flips]:
    """By device, from those of the tracks that are flips."""
    tracks = tracks_of(reader, np.concatenate([RuntimeTrack.view(b""), *records]))
    flips = tracks.take(tracks.is_flip)
    found = Flips(flips.stream, flips.tick, flips.task, flips.number)
    return {d: found.take((flips.device == d) & reader.counts_flips) for d in reader.devices}


def _calls(blocks: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
    """Blocks of Api records, and which of them are spans. The pairs of Events come last."""
    events = []
    for records in blocks:
        if (is_event := records["end_time"] == _EVENT_FLAG).any():
            events.append(records[is_event])
        yield records, ~is_event & (records["begin_time"] != 0)
    if events:
        pairs = _paired(np.concatenate(events))
        yield pairs, pairs["begin_time"] != 0


def _paired(events: Array) -> Array:
    """Seen as an Api, an Event has its request in `reserve` and its tick in `begin_time`."""
    opening, closing = event_pairs(events["reserve"], events)
    spans: Array = events[opening]
    spans["end_time"] = events["begin_time"][closing]
    return spans


def span_blocks(reader: Reader, level: Level) -> Iterator[Array]:
    """Copies of the valid spans of one level."""
    for records, is_span in _calls(blocks_of(reader, Api)):
        is_forward = records["end_time"] >= records["begin_time"]
        yield records[is_span & is_forward & (records["level"] == level)]


def widen_to_nodes(calls: Iterable[Array], ticks: Ticks) -> Ticks:
    """With every node span that holds one of the ticks: all that describes a launch is in it."""
    first, last = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint64)]
    for records, is_span in _calls(calls):
        level = records["level"]
        own = is_span & ((level == Level.NODE) | (level == Level.COMMUNICATION))
        begin, end = records["begin_time"][own], records["end_time"][own]
        if (around := ticks.touches(begin, end)).any():
            first.append(begin[around])
            last.append(end[around])
    return ticks | Ticks(np.concatenate(first), np.concatenate(last))
