"""Reading a stream by the places of its records, so that threads can share the work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from mscodec._parallel import parallel_map, thread_count
from mscodec.capture import Stream
from mscodec.records import Record

Result = TypeVar("Result")

_BLOCK_BYTES = 2 << 20
#: Long, because two threads that first touch one huge page of a column would both clear it.
_STRETCH_ROWS = 1 << 20
_FEW_ROWS = 1 << 16


class Irregular(Exception):
    """The stream must be read from its start to its end."""


def in_stretches(work: Callable[[int, int], Result], count: int) -> list[Result]:
    """`work(first, stop)` for consecutive stretches of `count` rows, on several threads."""
    threads = thread_count()
    stretches = threads * (count // (threads * _STRETCH_ROWS) + 1)
    step = max(-(-count // stretches), _FEW_ROWS)
    return parallel_map(lambda first: work(first, min(first + step, count)), range(0, count, step))


def block_rows(cls: type[Record]) -> int:
    return max(_BLOCK_BYTES // cls.record_size, 1)


def blocks(
    stream: Stream, cls: type[Record], first: int, stop: int, overlap: int = 0
) -> Iterator[tuple[range, Any]]:
    """The places of each block's records, and the bytes of those among them that are of `cls`.

    The bytes go on for `overlap` more records, and are valid until the next block is taken.
    """
    schema, size, step = stream._record_schema(), cls.record_size, block_rows(cls)
    buffer = np.empty((min(step, stop - first) + overlap) * size, np.uint8).data
    for row in range(first, stop, step):
        places = range(row, min(row + step, stop))
        view = buffer[: (len(places) + overlap) * size]
        view = view[: stream._reader.read_into(view, row * size)]
        if schema.scan(view, cls)[1] == len(view):
            yield places, view
        elif schema.scan(view)[1] == len(view):
            yield places, schema.select(view, cls)
        else:
            raise Irregular
