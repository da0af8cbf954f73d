"""The records of PyTorch's allocator on the NPU, and the life of each block."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import Array, Columns, intern_rows, sort_by, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.queue import queue_of
from mscodec.analysis._torch.reading import as_ticks, read_file, report_odd_kinds
from mscodec.analysis._torch.trees import nearest
from mscodec.capture._internal import torch_files

ALLOCATE, FREE, REUSABLE = range(3)
WORKSPACE = 1
_NPU = 20
_FIELDS = (
    *("time", "address", "size", "allocated", "reserved", "active", "stream", "device_type"),
    *("device_index", "component", "kind", "allocator", "thread_id", "process_id"),
)
#: These only wrap an allocation, so the op around them is its owner.
_ALLOCATING_OPS = ("empty_tensor", "malloc_workspace")


class Lives(Columns):
    """Rows of the records; -1 where the capture has none."""

    allocation: Array
    release: Array
    reuse: Array
    op: Array


@result
def allocator_records(analysis: Analysis) -> Any:
    """In order of time, each with its `device`."""
    rows = read_file(analysis, torch_files.MEMORY, _FIELDS)
    if not has_field(analysis, "kind"):
        rows.kind = (rows.size < 0).astype(np.uint8)
    rows = report_odd_kinds(analysis, torch_files.MEMORY, rows, 3)
    kept = where(rows.device_type == _NPU)
    rows = rows.take(kept[np.argsort(rows.time[kept], kind="stable")])
    # PyTorch numbers only the devices that the process can see.
    index, devices = rows.device_index.astype(np.int32), list(analysis.capture.devices)
    is_single = len(devices) == 1 and (index == index[:1]).all()
    rows.device = np.full_like(index, devices[0]) if is_single else index
    return rows


def has_field(analysis: Analysis, name: str) -> bool:
    """Early layouts lack some."""
    file = analysis.capture._framework.files.get(torch_files.MEMORY)
    return file is None or name in (file.layout.fixed.names or ())


@result
def lives_of(analysis: Analysis) -> Lives:
    """In order of allocation. The records after one belong to it until a kind repeats."""
    records = allocator_records(analysis)
    block, first = intern_rows(records.process_id, records.device_index, records.address)
    block[records.allocator != 0] = -1
    order = sort_by(as_ticks(records.time), block, len(first))[0]
    opened = where(records.kind[order] == ALLOCATE)
    opened = opened[np.argsort(order[opened])]
    allocation = order[opened]
    ends = {kind: np.full(len(opened), -1, np.int32) for kind in (FREE, REUSABLE)}
    is_open = np.ones(len(opened), bool)
    for later in (take(order, opened + 1), take(order, opened + 2)):
        kind = take(records.kind, later, ALLOCATE)
        is_open &= (take(block, later) == block[allocation]) & (kind != ALLOCATE)
        for wanted, rows in ends.items():
            is_first = is_open & (kind == wanted) & (rows < 0)
            rows[is_first] = later[is_first]
    owners = _owners(analysis, records.thread_id[allocation], records.time[allocation])
    return Lives(allocation, ends[FREE], ends[REUSABLE], owners)


def _owners(analysis: Analysis, thread_ids: Array, ns: Array) -> Array:
    """The op in which each block was allocated; on a queue's thread, the operator that enqueued."""
    ops, queue, strings = ops_of(analysis), queue_of(analysis), analysis.reader.strings
    is_owner = ~strings.among(ops.kinds.name, *_ALLOCATING_OPS)
    is_operator = strings.test(ops.kinds.name, lambda name: name.startswith(("aten", "npu")))
    owner, operator = (nearest(ops.parent, take(k, ops.kind)) for k in (is_owner, is_operator))
    enqueue = queue.enqueue_for(thread_ids, ns)
    asking = ops.at(take(queue.enqueues.thread_id, enqueue), take(queue.enqueues.start, enqueue))
    return np.where(enqueue >= 0, take(operator, asking), take(owner, ops.at(thread_ids, ns)))
