"""The tables `torch_memory` and `torch_allocations`."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, Names, Numbers, optional, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._selection import EVER
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column
from mscodec.analysis._tables.torch import START, STEP, durations, moments, torch_table
from mscodec.analysis._torch.memory import allocator_records, has_field, lives_of
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.selected import is_in_time
from mscodec.capture._internal import torch_files

_POOLS = {0: "caching", 1: "workspace"}
_ACTIONS = {0: "allocate", 1: "free", 2: "reusable"}


def _selected(analysis: Analysis, rows: Any, end: Array) -> Any:
    """The times are the host's, though each row names a device."""
    return rows.take(
        is_in_time(analysis, rows.start, end) & analysis.selection.has_devices(rows.device)
    )


def _records(analysis: Analysis) -> Any:
    records = allocator_records(analysis)
    return _selected(analysis, Columns(**vars(records), start=records.time), records.time)


def _allocations(analysis: Analysis) -> Any:
    records, lives = allocator_records(analysis), lives_of(analysis)
    first = records.take(lives.allocation)
    rows = Columns(**vars(first), **vars(lives), start=first.time)
    return _selected(analysis, rows, take(records.time, lives.release, EVER[1]))


def _until(record: str) -> c.Make:
    def make(analysis: Analysis, rows: Any) -> Numbers:
        later = getattr(rows, record)
        lasted = take(allocator_records(analysis).time, later) - rows.start
        return durations(analysis, np.where(later >= 0, lasted, NULL))

    return make


def _labelled(name: str, labels: dict[int, str]) -> c.Make:
    return lambda a, t: Names(
        a.reader.strings.labels(lambda n: labels.get(n, str(n)), getattr(t, name))
    )


def _if_recorded(name: str) -> c.Make:
    return lambda a, t: Numbers(getattr(t, name), np.full(len(t), has_field(a, name)))


_BLOCK = (
    Column("pool", "`caching` or `workspace`", _labelled("component", _POOLS)),
    Column("address", "Where the block begins", lambda a, t: t.address.view(np.uint64)),
    Column("stream", "Its stream's id, or with an older CANN its address", _if_recorded("stream")),
    Column("thread_id", "The thread"),
    Column("allocated_bytes", "All that the pool has given out after it", "allocated"),
    Column("reserved_bytes", "All that the pool holds after it", "reserved"),
    Column("active_bytes", "All that cannot yet be used again after it", _if_recorded("active")),
)

torch_table(
    "torch_memory",
    "One row for each record of PyTorch's allocator on an NPU, under `profile_memory=True`.",
    _records,
    [
        c.DEVICE,
        STEP._replace(meaning="The ProfilerStep in which it lies"),
        c.TIME._replace(value=lambda a, t: moments(a, t.start)),
        Column("action", "`allocate`, `free` or `reusable`", _labelled("kind", _ACTIONS)),
        Column("size_bytes", "The block's size; negative unless it is allocated", "size"),
        Column("is_external", "Whether it is for another library", lambda a, t: t.allocator != 0),
        *_BLOCK,
    ],
    time="time_ns",
    reads=(torch_files.MEMORY,),
)

torch_table(
    "torch_allocations",
    "One row for each block that PyTorch allocated for itself, with its release.",
    _allocations,
    [
        c.DEVICE,
        STEP,
        Column(
            "name", "The op that asked for it", lambda a, t: Names(ops_of(a).of_kinds("name", t.op))
        ),
        Column("torch_op_id", "Its row of `torch_ops`", lambda a, t: optional(t.op.astype("i8"))),
        START,
        Column("duration_ns", "Until it is freed; null if it never is", _until("release")),
        Column("active_ns", "Until it can be used again, likewise", _until("reuse")),
        Column("size_bytes", "Its size", "size"),
        *_BLOCK,
    ],
    time="start_ns",
    reads=(torch_files.MEMORY,),
)
