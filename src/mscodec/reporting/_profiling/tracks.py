"""Whether a thread has queued a task. Only the fake NPU can be asked."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from mscodec.records import RuntimeTaskType, RuntimeTrack
from mscodec.runtime import FakeRuntime
from mscodec.runtime._spool import read_block

#: Of a `RuntimeTrack`: the thread, the tick and the task's type.
_TRACK = struct.Struct("<8xI4xQ8xQ24x")


def has_queued(npu: FakeRuntime, thread_id: int, since: int) -> bool:
    """Whether it has after the tick `since`. A step's marks do not count."""
    return any(
        thread == thread_id and kind != RuntimeTaskType.PROFILER_TRACE_EX
        for stream, blocks in npu._recording()._blocks.items()
        if (stream.family, stream.tag) == ("compact", RuntimeTrack.record_tag)
        for thread, _, kind in takewhile(lambda track: track[1] > since, _newest_first(blocks))
    )


def _newest_first(blocks: Sequence[Any]) -> Iterator[tuple[int, int, int]]:
    for block in map(read_block, reversed(blocks)):
        for offset in reversed(range(0, len(block), _TRACK.size)):
            yield _TRACK.unpack_from(block.data, offset)
