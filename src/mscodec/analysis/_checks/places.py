"""From a row of columns back to the record in its file, so that a person can look at it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypedDict

from mscodec.analysis._reading.reader import Reader
from mscodec.capture import Stream
from mscodec.records import Api, Record, RuntimeTrack

_NAME_FIELDS = ("op_name", "kernel_name", "item_id")


class Place(TypedDict, total=False):
    file: str
    offset: int
    example: str


def place_of(reader: Reader, cls: type[Record], row: int) -> Place:
    """The place of a row among the host's records of a class. Rows of `Api` include Events."""
    return place_in(reader, reader.streams(cls), None if cls is Api else cls, row)


def place_in(
    reader: Reader, streams: Iterable[Stream], cls: type[Record] | None, row: int
) -> Place:
    """Reads the streams again, which is cheaper than keeping the offset of every record."""
    for stream in streams:
        schema, position = stream._record_schema(), 0
        for segment in stream._segments():
            count, data = segment.records, segment.data
            if count and cls is not None and schema.classes != (cls,):
                data = memoryview(schema.select(data, cls))
                count = len(data) // schema.stride if schema.stride else len(schema.decode(data)[0])
            if row < count:
                record = schema.decode(data)[0][row]
                # An equal record further up would be just as good an example.
                piece, offset = stream._reader.locate(
                    position + bytes(segment.data).find(record.pack())
                )
                file = reader.capture._log.relative(piece.path)
                return Place(file=file, offset=offset, example=_describe(reader, record))
            row, position = row - count, position + len(segment.data)
    return Place()


def _describe(reader: Reader, record: Any) -> str:
    keys = (getattr(record, field, 0) for field in _NAME_FIELDS)
    name = next(filter(None, map(reader.capture.names.get, keys)), None)
    text = type(record).__name__ + (f" '{name}'" if name else "")
    if isinstance(record, RuntimeTrack):
        text += f" of stream {record.stream_id}, task {record.task_id},"
    if hasattr(record, "thread_id"):
        text += f" on thread {record.thread_id}"
    if isinstance(record, Api):
        return f"{text} from tick {record.begin_time} to {record.end_time}"
    return f"{text} at tick {record.timestamp}" if hasattr(record, "timestamp") else text
