"""Many records at once, from one buffer or from chunks cut anywhere."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mscodec._arguments import integer
from mscodec._codec import flat_bytes
from mscodec.errors import DecodeError, TruncatedError, UsageError
from mscodec.records._machinery.registry import decode_all, schema_for

if TYPE_CHECKING:
    from mscodec._codec import _Bytes
    from mscodec.records._machinery.family import FamilyName
    from mscodec.records._machinery.record import Record


def unpack_many(
    buffer: _Bytes, family: FamilyName, tag: str | None = None, *, platform: int | None = None
) -> list[Record]:
    """All the records in `buffer`. The arguments are those of `Decoder`."""
    return decode_all(schema_for(family, tag, platform), buffer)


class Decoder:
    """Decodes one stream of records from chunks that may be cut anywhere.

    `family` is `api_event`, `compact`, `additional`, `variable` or `device`, and `tag` is that
    of the file, such as `task_track` or `stars_soc`. `platform` matters for chips 15 and 16.
    """

    def __init__(
        self, family: FamilyName, tag: str | None = None, *, platform: int | None = None
    ) -> None:
        self._schema = schema_for(family, tag, platform)
        self._pending = bytearray()
        self._offset = 0

    @property
    def offset(self) -> int:
        """Where in the stream the next record starts."""
        return self._offset

    @property
    def pending(self) -> int:
        """How many bytes were fed but not yet decoded."""
        return len(self._pending)

    def feed(self, chunk: _Bytes) -> list[Record]:
        """The records that `chunk` completes.

        At a malformed record this raises, with the records before it in the error's `records`.
        The decoder stays at that record until told to `skip`.
        """
        with flat_bytes(chunk) as data:
            if self._pending:
                self._pending += data
                records, end = self._schema.decode(self._pending)
                del self._pending[:end]
            else:
                records, end = self._schema.decode(data)
                self._pending += data[end:]
        self._offset += end
        if self._pending and not isinstance(error := self._error(), TruncatedError):
            error.records = records
            raise error
        return records

    def skip(self, count: int) -> None:
        """Drop `count` pending bytes. The next `feed`, even of nothing, goes on after them."""
        count = integer("count", count)
        if count > self.pending:
            raise UsageError(f"cannot skip {count} bytes: {self.pending} are pending")
        del self._pending[:count]
        self._offset += count

    def close(self) -> None:
        """Say that the stream has ended. Raises if that is inside a record."""
        if self._pending and (unread := self._schema.scan(self._pending)[0]):
            raise UsageError(f"{unread} whole records are pending after a skip: feed b'' first")
        if self._pending:
            raise self._error()

    def _error(self) -> DecodeError:
        error = self._schema.error_at(self._pending, 0)
        error.offset = self._offset
        return error
