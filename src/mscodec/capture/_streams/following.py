"""Reading a capture while it is being written."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from mscodec.capture._names.reader import NameReader
from mscodec.capture._streams.cursor import Cursor
from mscodec.capture._streams.stream import Stream
from mscodec.errors import CaptureError
from mscodec.records import Record

if TYPE_CHECKING:
    from mscodec.capture._capture import Capture

# After end_info, slices without a marker get this long to grow.
_SETTLE_SECONDS = 2.0


class Follower:
    """Looks at the folder again and again, and keeps its place in each stream."""

    def __init__(
        self,
        capture: Capture,
        cls: type[Record],
        on_name: Callable[[int, str], object] | None,
    ) -> None:
        self._capture, self._cls, self._on_name = capture, cls, on_name
        self.names: dict[int, str] = {}
        self.type_names: dict[tuple[int, int], str] = {}
        self._cursors: dict[tuple[int | None, str], Cursor] = {}
        self._last_read: dict[tuple[int | None, str], object] = {}
        self._readers: dict[tuple[int | None, str], NameReader] = {}

    def run(self, timeout: float | None, interval: float) -> Iterator[tuple[Stream, Any]]:
        capture, seen, changed_at = self._capture, None, 0.0
        while True:
            capture._list_folders()
            # In this order, the streams are at least as new as the word that they have ended.
            ended = all(folder._facts.content("end_info") for folder in capture.folders)
            streams = capture._listed[0]
            state = (ended, [stream._slices for stream in streams])
            quiet = time.monotonic() - changed_at
            closed = all(stream._slices[-1].closed for stream in streams)
            if state != seen:
                seen, changed_at = state, time.monotonic()
                yield from self._read(streams, growing=True)
            elif (ended and (closed or quiet >= _SETTLE_SECONDS)) or (
                timeout is not None and quiet >= timeout
            ):
                yield from self._read(capture.streams, growing=False)
                return
            time.sleep(interval)

    def _read(self, streams: tuple[Stream, ...], growing: bool) -> Iterator[tuple[Stream, Any]]:
        for stream in streams:  # first, so that a record finds every name written before it
            if stream.tag in ("hash_dic", "type_info_dic"):
                self._read_names(stream, growing)
        for stream in streams:
            try:
                self._capture._settle_layout(stream)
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
        yield from stream._decode(cursor.runs(stream._slices, schema, growing), self._cls)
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
