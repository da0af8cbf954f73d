"""A wide chip's logs of what is smaller than a task: the parts of a fused task, and blocks."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, packed
from mscodec.analysis._device.tasks import make_logs, pair_exactly
from mscodec.analysis._reading.reader import Reader
from mscodec.records import BlockLog, FusedPartLog, StarsFunction, WideStarsLog

_FUNCTION_BITS = 63


def read_fused_parts(reader: Reader, device: int) -> dict[str, Array]:
    """The fields of each part's first log, with `begin_time` and `end_time`."""
    logs = _read(reader, device, FusedPartLog, StarsFunction.FUSED_PART_BEGIN)
    # The parts of a task run at the same time, so the task's id alone would mix them up.
    return _paired(logs, logs["kinds"].astype(np.uint32) << 8 | logs["mission_id"])


def read_logged_blocks(reader: Reader, device: int) -> dict[str, Array]:
    """The same for each block."""
    logs = _read(reader, device, BlockLog, StarsFunction.BLOCK_BEGIN)
    core = logs["core_kind"].astype(np.uint32) << 8 | logs["core_id"]
    return _paired(logs, core << 16 | logs["block_id"])


def _read(reader: Reader, device: int, cls: type[WideStarsLog], begin: int) -> dict[str, Array]:
    """The logs of a function, and of the next, which ends it."""
    found = []
    for stream in reader.streams(WideStarsLog, device):
        for view in reader.views(stream, None):
            is_own = (cls.view(view)["head"] & _FUNCTION_BITS) >> 1 == begin >> 1
            found.append(np.frombuffer(view, f"V{cls.record_size}")[is_own].tobytes())
    return cls.to_columns(b"".join(found))


def _paired(logs: dict[str, Array], part: Array) -> dict[str, Array]:
    is_end = logs["function"] & 1 == 1
    keys = packed(part * part[is_end].any(), logs["task_id"])  # ends may name only their task
    # In the place of its type, a log carries its row.
    pairs, _ = pair_exactly(make_logs(keys, logs["timestamp"], np.arange(len(part)), is_end))
    pairs = pairs.take(np.argsort(pairs.begin, kind="stable"))
    first = {name: column[pairs.type] for name, column in logs.items()}
    return first | {"begin_time": pairs.begin, "end_time": pairs.end}
