"""Marks and ranges, in the records that CANN writes for the mstx calls."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from mscodec._arguments import in_range, wrong_type
from mscodec.errors import FieldError
from mscodec.records import TraceUserData, TxInfo
from mscodec.records._internal import NONE, marker_codes
from mscodec.reporting._codes import require
from mscodec.runtime import Runtime, Switch
from mscodec.runtime._internal import as_native, as_saving, name_bytes

#: The bit of `msprof --msproftx=on`, or that of task times, which any usual start has.
GATE = 0x80 | Switch.TASK_TIME

_PIECE_BYTES = 155
#: Pieces are numbered in 16 bits, and one may end 3 bytes early.
_LONGEST_MESSAGE = 8 << 20

# mstx counts its ids from 1 in the same capture, so ours start far above.
_IDS_OF_PROCESS = itertools.count(1 << 31)
#: A fake NPU counts for itself, so that equal input gives equal bytes.
_IDS_OF_FAKES: WeakKeyDictionary[object, Iterator[int]] = WeakKeyDictionary()


def mark(runtime: Runtime, message: str | bytes, stream: int | None, domain: str | bytes) -> None:
    marker = _Marker(runtime, message, stream, domain)
    marker.trace()
    marker.report(marker_codes.MARK, marker.start)


def around(
    runtime: Runtime, message: str | bytes, stream: int | None, domain: str | bytes
) -> Iterator[None]:
    """Begins a range, yields once, and ends the range."""
    marker = _Marker(runtime, message, stream, domain)
    marker.trace()
    try:
        yield
    finally:
        try:
            marker.trace()
        finally:
            marker.report(marker_codes.RANGE, marker.native.now())


class _Marker:
    """A marker that has begun. Wrong arguments fail here, before anything is sent."""

    def __init__(
        self, runtime: Runtime, message: str | bytes, stream: int | None, domain: str | bytes
    ) -> None:
        self._runtime, self.native = runtime, as_native(runtime)
        self._pieces = _pieces(_message_bytes(message))
        self._stream = None if stream is None else in_range("stream", stream)
        self._domain = self.native.hash_name(name_bytes(domain, "domain") or b"default")
        if (fake := as_saving(runtime)) is None:
            self._process_id, self._id = os.getpid(), next(_IDS_OF_PROCESS)
        else:
            ids = _IDS_OF_FAKES.setdefault(fake, itertools.count(1 << 30))
            self._process_id, self._id = fake.settings.pid, next(ids)
        self._thread_id, self.start = self.native.thread_id(), self.native.now()

    def trace(self) -> None:
        """Mark the stream. Every release of the vendor's analyser reads this tag, but not 12."""
        if self._stream is not None:
            data = TraceUserData(id=self._id, model_id=NONE, tag_id=marker_codes.POINT_TAG)
            code = self._runtime.trace(data.pack(), self._stream)
            require(code, "the mark of a marker", may_be_stopped=True)

    def report(self, event_type: int, end: int) -> None:
        for number, piece in enumerate(self._pieces):
            record = TxInfo(
                info_type=marker_codes.MSTX,
                res0=number,
                process_id=self._process_id,
                inner_thread_id=self._thread_id,
                event_type=event_type,
                start_time=self.start,
                end_time=end,
                mark_id=self._id,
                domain=self._domain,
                message=piece,
            )
            code = self.native.report("additional", True, record.pack())
            require(code, "a msproftx record", may_be_stopped=True)


def _message_bytes(message: str | bytes) -> bytes:
    if not isinstance(message, str | bytes):
        raise wrong_type("message", "str or bytes", message)
    try:
        data = message.encode("utf-8", "surrogateescape") if isinstance(message, str) else message
    except UnicodeEncodeError as error:
        raise FieldError(f"message has no UTF-8 form: {error.reason}", field="message") from None
    if b"\0" in data:
        raise FieldError("message has a NUL, where readers would cut it", field="message")
    if len(data) > _LONGEST_MESSAGE:
        fault = f"message has {len(data):,} bytes, and the limit is {_LONGEST_MESSAGE:,}"
        raise FieldError(fault, field="message")
    return data


def _pieces(data: bytes) -> list[bytes]:
    """Cut between characters, as the vendor's analyser decodes each piece by itself."""
    pieces, start = [], 0
    while (end := start + _PIECE_BYTES) < len(data):
        end = next((at for at in range(end, end - 4, -1) if data[at] & 0xC0 != 0x80), end)
        pieces.append(data[start:end])
        start = end
    return [*pieces, data[start:]]
