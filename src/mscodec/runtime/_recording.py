"""What a fake NPU holds at one moment, as the streams of a capture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Schema
from mscodec.capture._internal import StreamName, tag_for
from mscodec.records._internal import schema_for
from mscodec.runtime._machine import RecordBuffer
from mscodec.runtime._spool import read_block

_FIXED_TAGS = {"api_event": "data", "variable": "capture_op_info"}
#: For a device's streams: the field of a record's tick, and whether records are numbered.
_DEVICE_RECORDS = {
    "stars_soc": ("timestamp", True),
    "ts_track": ("timestamp", False),
    "ffts_profile": ("end_time", True),
}
_SORTED_BYTES = 4 << 20


class Recording:
    def __init__(
        self,
        sizes: Mapping[RecordBuffer, int],
        type_names: Mapping[tuple[int, int], bytes],
        platform: int,
    ) -> None:
        self._platform = platform
        self._blocks: dict[StreamName, list[tuple[Any, int]]] = {}
        for buffer, size in sizes.items():
            if blocks := buffer.snapshot(size):
                self._blocks.setdefault(_name_of(buffer, type_names), []).extend(blocks)

    @property
    def streams(self) -> list[StreamName]:
        """The streams, in the order of `Capture.streams`."""
        return sorted(
            self._blocks,
            key=lambda s: (-1 if s.device is None else s.device, s.family, s.tag, bool(s.aging)),
        )

    def schema(self, stream: StreamName) -> Schema:
        return schema_for(stream.family, stream.tag, self._platform)

    def size(self, stream: StreamName) -> int:
        return sum(size for _, size in self._blocks[stream])

    def chunks(self, stream: StreamName) -> Iterator[NDArray[np.uint8]]:
        """Whole records, a few megabytes at a time."""
        blocks = map(read_block, self._blocks[stream])
        if stream.device is None:
            return blocks
        cls, (tick, numbered) = self.schema(stream).classes[-1], _DEVICE_RECORDS[stream.tag]
        return _by_time(blocks, cls.record_size, getattr(cls, tick).offset, numbered)


def _name_of(buffer: RecordBuffer, type_names: Mapping[tuple[int, int], bytes]) -> StreamName:
    if buffer.device is not None:
        return StreamName("device", buffer.kind, device=buffer.device)
    tag = _FIXED_TAGS.get(buffer.family) or tag_for(type_names.get(buffer.kind, b""))
    return StreamName(buffer.family, tag, buffer.aging)


def _by_time(
    blocks: Iterable[NDArray[np.uint8]], size: int, tick_offset: int, numbered: bool
) -> Iterator[NDArray[np.uint8]]:
    """Sort logs by time and number them, as a device does. They were made in order of launch."""
    count = 0
    for chunk in _joined(blocks):
        rows = chunk.view("<u8").reshape(-1, size // 8)
        rows = rows.take(np.argsort(rows[:, tick_offset // 8], kind="stable"), axis=0)
        if numbered:
            rows[:, 0] |= (np.arange(count, count + len(rows)) % 16 << 6).astype(np.uint64)
            count += len(rows)
        yield rows.reshape(-1).view(np.uint8)


def _joined(blocks: Iterable[NDArray[np.uint8]]) -> Iterator[NDArray[np.uint8]]:
    pending: list[NDArray[np.uint8]] = []
    size = 0
    for block in blocks:
        pending.append(block)
        size += len(block)
        if size >= _SORTED_BYTES:
            yield np.concatenate(pending) if len(pending) > 1 else block
            pending, size = [], 0
    if pending:
        yield np.concatenate(pending)
