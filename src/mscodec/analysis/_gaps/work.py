"""A device's work: kernels, copies and communication ops. Events and marks are none."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Columns, Intervals, put, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.expansion import expanded_streams
from mscodec.analysis._communication.overlap import is_named_as_communication
from mscodec.analysis._communication.selected import all_communication
from mscodec.analysis._gaps.sweeps import merge
from mscodec.analysis._kernels.groups import kernel_kinds
from mscodec.analysis._tasks import executions_of, kinds_of

_COPY_CALLS = ("MEMCPY_ASYNC", "MEMSET_ASYNC")
_COPY_TYPES = ("SDMA_SQE", "PCIE_DMA_SQE", "SDMA")


class Busy(Intervals):
    #: The executions that begin and end each interval. A communication op stands as its first.
    first: Array
    last: Array


class Activity(NamedTuple):
    busy: Busy
    computing: Intervals
    communication: Intervals


class _Work(Columns):
    start: Array
    end: Array
    execution: Array


@result
def computing_kinds(analysis: Analysis) -> Array:
    """The kernels, without those that carry out communication."""
    kinds = kinds_of(analysis)
    communicates = take(expanded_streams(analysis).of_kernels, kinds.stream, 0) != 0
    communicates |= is_named_as_communication(analysis)
    return np.asarray(kernel_kinds(analysis) & ~communicates)


@result
def activity_of(analysis: Analysis) -> dict[int, Activity]:
    """Of each device whose durations are known. It holds all work, selected or not."""
    executions, reader = executions_of(analysis), analysis.reader
    tasks, kinds = executions.tasks, executions.kinds
    computes = computing_kinds(analysis)
    is_copy = reader.strings.among(kinds.host_type, *_COPY_CALLS)
    is_copy |= reader.strings.among(kinds.device_type, *_COPY_TYPES)
    works = (kernel_kinds(analysis) | is_copy) & ~kinds.is_outer
    counts = executions.shown(reader) & (tasks.end > tasks.start)
    found = {}
    for device in (device for device in reader.devices if reader.times[device].has_rate):
        rows = where(take(works & (kinds.device == device), tasks.kind, False) & counts)
        work = _Work(take(tasks.start, rows), take(tasks.end, rows), rows)
        ops = _communication(analysis, device)
        busy = _merged(_Work.concat([work, ops]))
        kernels = work.take(take(computes, take(tasks.kind, rows), False))
        only_computes = kernels is work and not len(ops)
        computing = busy if only_computes else Intervals.merged(kernels.start, kernels.end)
        found[device] = Activity(busy, computing, Intervals.merged(ops.start, ops.end))
    return found


def _communication(analysis: Analysis, device: int) -> _Work:
    tasks, ops, _ = all_communication(analysis)
    masters = tasks.take(tasks.is_master)
    masters = masters.take(np.argsort(masters.execution, kind="stable"))
    first = put(len(ops), masters.op, masters.execution, keep_first=True)
    return _Work(ops.start, ops.end, first).take(
        ops.shown(analysis.reader) & (ops.device == device) & (ops.end > ops.start)
    )


def _merged(work: _Work) -> Busy:
    if (work.start[1:] < work.start[:-1]).any():
        work = work.take(np.argsort(work.start, kind="stable"))
    first, last = merge(work.start, work.end)
    times = take(work.start, first), take(work.end, last)
    return Busy(*times, take(work.execution, first), take(work.execution, last))
