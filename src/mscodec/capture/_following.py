"""Reading a capture while it is being written."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mscodec.capture._names.reader import NameReader
from mscodec.capture._streams import record_classes
from mscodec.capture._streams.cursor import Cursor
from mscodec.capture._streams.stream import Stream
from mscodec.errors import CaptureError
from mscodec.records import Record

# After end_info, slices without a marker get this long to grow.
_SETTLE_SECONDS = 2.0


def watch(
    look: Callable[[], tuple[bool, Sequence[Stream]]], timeout: float | None, interval: float
) -> Iterator[Sequence[Stream]]:
    """The streams, after each change. `look` gives whether they have ended, and the streams."""
    seen, changed_at = None, 0.0
    while True:
        ended, streams = look()
        state = (ended, [stream._slices for stream in streams])
        quiet = time.monotonic() - changed_at
        closed = all(stream._slices[-1].closed for stream in streams)
        if state != seen:
            seen, changed_at = state, time.monotonic()
            yield streams
        elif (ended and (closed or quiet >= _SETTLE_SECONDS)) or (
            timeout is not None and quiet >= timeout
        ):
            return
        time.sleep(interval)


class Follower:
    """Keeps its place in each stream, so that it gives each record and each name once."""

    def __init__(self, cls: type[Record], on_name: Callable[[int, str], object] | None) -> None:
        self._cls, self._on_name = cls, on_name
        self.names: dict[int, str] = {}
        self.type_names: dict[tuple[int, int], str] = {}
        self._cursors: dict[tuple[int | None, str], Cursor] = {}
        self._last_read: dict[tuple[int | None, str], object] = {}
        self._readers: dict[tuple[int | None, str], NameReader] = {}

    def read(self, streams: Sequence[Stream], growing: bool) -> Iterator[tuple[Stream, Any]]:
        for stream in streams:  # first, so that a record finds every name written before it
            if stream.tag in ("hash_dic", "type_info_dic"):
                self._read_names(stream, growing)
        for stream in streams:
            try:
                record_classes.settle_ops(stream, self.names)
                if stream._holds(self._cls):
                    yield from ((stream, record) for record in self._records(stream, growing))
            except CaptureError as error:
                # A slice has aged out since it was listed. The next look reports the gap.
                if not growing or not isinstance(error.__cause__, FileNotFoundError):
                    raise

    def _records(self, stream: Stream, growing: bool) -> Iterator[Any]:
        key, schema = (stream.device, stream.name), stream._record_schema()
        if growing and self._last_read.get(key) == (stream._slices, schema):
            return  # or a damaged tail would be searched again whenever another stream grows
        cursor = self._cursors.setdefault(key, stream._cursor())
        yield from stream._decode(cursor.segments(stream._slices, schema, growing), self._cls)
        self._last_read[key] = stream._slices, schema

    def _read_names(self, stream: Stream, growing: bool) -> None:
        reader = self._readers.setdefault((stream.device, stream.name), NameReader(stream))
        entries = reader.read(stream._slices, growing)
        if stream.tag == "type_info_dic":
            self.type_names |= entries
            return
        self.names |= entries
        if self._on_name:
            for key, name in entries.items():
                self._on_name(key, name)
