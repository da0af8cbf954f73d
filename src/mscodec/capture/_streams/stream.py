"""Stream: the records of the files that differ only in their slice number."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args, overload

from numpy.typing import NDArray

from mscodec import _arguments, _progress
from mscodec._codec import Schema
from mscodec.capture._problems import ProblemLog
from mscodec.capture._recovery.segments import Segment
from mscodec.capture._streams.cursor import Cursor
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.capture._streams.slices import Slice, StreamName
from mscodec.errors import UsageError, _ArgumentTypeError
from mscodec.records import Record
from mscodec.records._internal import DICTIONARY_TAGS, schema_kept_for, stream_schema

_R = TypeVar("_R", bound=Record)


class Stream:
    """One stream of a capture. Each method reads it anew, a block at a time."""

    def __init__(
        self,
        stem: str,
        slices: Sequence[Slice],
        log: ProblemLog,
        device: int | None = None,
        platform: int | None = None,
        *,
        whole: bool = False,
    ) -> None:
        parsed = StreamName.parse(stem)
        #: The files' name without `.slice_<n>`.
        self.name = stem
        self.family = parsed.family
        self.tag = parsed.tag
        #: Whether the collector may delete old slices; None for a device's stream.
        self.aging = parsed.aging
        #: The device whose folder holds the stream; None for the host.
        self.device = device
        self._slices = slices
        # Missing first slices are a loss only if `slices` are meant to be the whole stream.
        self._first_number = 0 if whole else slices[0].number
        self._reader = SliceReader(slices)
        self._log, self._platform = log, platform
        self._schema = stream_schema(self.family, self.tag, platform)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The slices, in order."""
        return tuple(piece.path for piece in self._slices)

    @property
    def size(self) -> int:
        """Bytes in all slices."""
        return self._reader.size

    @property
    def is_dictionary(self) -> bool:
        return self.tag in DICTIONARY_TAGS

    @property
    def has_records(self) -> bool:
        """False for a dictionary, and for a device's samples that mscodec does not decode."""
        return self._schema is not None

    def chunks(self) -> Iterator[bytes]:
        """The bytes as they are, cut anywhere and not checked."""
        return self._reader.chunks()

    def blocks(self, cls: type[Record] | None = None) -> Iterator[bytes]:
        """Whole, sound records as bytes: all of them, or those of exactly the class `cls`."""
        if cls is not None:
            check_class(cls)
        return map(bytes, self._views(cls))

    @overload
    def records(self) -> Iterator[Any]: ...
    @overload
    def records(self, cls: type[_R]) -> Iterator[_R]: ...
    def records(self, cls: type[Record] | None = None) -> Iterator[Any]:
        """The records in file order: all of them, or the instances of `cls`."""
        if cls is not None:
            check_filter(cls)
        stream = self._read_as(cls)
        return stream._decode(stream._segments(), cls)

    def iter_columns(
        self, cls: type[Record], fields: Iterable[str] | None = None
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """Columns of the records of exactly the class `cls`, for one block after another."""
        names = column_names(cls, fields)
        return (cls.to_columns(view, names) for view in self._views(cls))

    def count(self) -> int:
        """How many sound records there are."""
        return sum(segment.records for segment in self._segments())

    def __repr__(self) -> str:
        return f"<Stream {self.name}: {self.size} bytes in {len(self._slices)} slices>"

    def _record_schema(self) -> Schema:
        if self._schema is None:
            raise UsageError(f"{self.name} holds no records that mscodec knows: use chunks()")
        return self._schema

    def _read_as(self, cls: Any) -> Stream:
        """A program's own class for this stream goes on working once there is a built-in one."""
        if self.family != "device" or not (kept := schema_kept_for(cls, self.tag, self._platform)):
            return self
        stream = copy.copy(self)
        stream._schema = kept
        return stream

    def _holds(self, cls: type[Record]) -> bool:
        return self._schema is not None and any(issubclass(c, cls) for c in self._schema.classes)

    def _cursor(self, start: int = 0) -> Cursor:
        return Cursor(self._log, self.aging is not False, self._first_number, start)

    def _segments(self, start: int = 0) -> Iterator[Segment]:
        """All bytes from `start` of the first slice on, in order."""
        return self._with_progress(
            self._cursor(start).segments(self._slices, self._record_schema())
        )

    def _with_progress(self, segments: Iterator[Segment]) -> Iterator[Segment]:
        with _progress.task(f"reading {self.tag}", self.size) as advance:
            for segment in segments:
                advance(len(segment.data))
                yield segment

    def _decode(self, segments: Iterable[Segment], cls: type[Record] | None) -> Iterator[Any]:
        for segment in segments:
            records = self._record_schema().decode(segment.data)[0] if segment.records else ()
            yield from records if cls is None else (r for r in records if isinstance(r, cls))

    def _views(self, cls: type[Record] | None = None) -> Iterator[memoryview]:
        """As `blocks`, with no copy: each view is valid only until the next is taken."""
        return (view for view, _ in self._read_as(cls)._views_and_losses(cls))

    def _is_plain_array(self, cls: type[Record]) -> bool:
        """Whether records can be read by their place: if the schema takes all, none is lost."""
        schema = self._record_schema()
        framing = schema.classes[-1]._framing
        return (
            schema.stride == cls.record_size
            and not (framing.usual_field or framing.header == "power")
            and self.size % cls.record_size == 0
            and all(s.number == i and not s.excess for i, s in enumerate(self._slices))
        )

    def _views_and_losses(self, cls: type[Record] | None) -> Iterator[tuple[memoryview, int]]:
        """Each view with the number of losses before it."""
        schema, cursor = self._record_schema(), self._cursor()
        for segment in self._with_progress(cursor.segments(self._slices, schema)):
            if not segment.records:
                continue
            if cls is None or schema.classes == (cls,):
                yield segment.data, cursor.losses
            elif selected := schema.select(segment.data, cls):
                yield memoryview(selected), cursor.losses


def check_class(cls: object) -> None:
    if not (isinstance(cls, type) and issubclass(cls, Record)):
        raise _ArgumentTypeError(
            f"cls is a record class, such as mscodec.RuntimeTrack; not {reprlib.repr(cls)}"
        )


def check_filter(cls: object) -> None:
    """As `isinstance` does, a filter also takes a tuple or a union of classes."""
    several = cls if isinstance(cls, tuple) else get_args(cls) or (cls,)
    for one in several:
        check_class(one)


def column_names(cls: type[Record], fields: Iterable[str] | None) -> tuple[str, ...]:
    check_class(cls)
    if fields is None:
        return cls.record_fields
    if isinstance(fields, str):
        return (fields,)
    names = tuple(_arguments.several("fields", fields, "a name or several"))
    for name in names:
        if not isinstance(name, str):
            raise _ArgumentTypeError(f"fields must be names, not {type(name).__name__}")
    return names
