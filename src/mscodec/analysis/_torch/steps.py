"""PyTorch's steps: the ProfilerStep ranges, and the time that their work took on each device."""

from __future__ import annotations

import re

import numpy as np

from mscodec._columns import NULL, Array, Columns, SpanIndex, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.steps import Step
from mscodec.analysis._joining.executions import find_executions
from mscodec.analysis._selection import EVER
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import task_origins
from mscodec.analysis._torch.reading import as_ticks, has_ops, torch_time
from mscodec.records._internal import NONE

_NUMBER = re.compile(r"#([0-9]{1,18})\Z")


class StepRanges(Columns):
    """The steps on the host, in order of start."""

    start: Array
    end: Array
    number: Array

    def at(self, ns: Array) -> Array:
        """The row of the step that spans each time, on whatever thread, or -1."""
        own, asked = (np.zeros(len(rows), np.int32) for rows in (self, ns))
        index = SpanIndex(as_ticks(self.start), as_ticks(self.end), own, 1, closed=True)
        return take(index.rows, index.find(as_ticks(ns), asked))

    def number_at(self, ns: Array) -> Array:
        return take(self.number, self.at(ns))


@result
def step_ranges(analysis: Analysis) -> StepRanges:
    if not has_ops(analysis):
        return StepRanges(*np.zeros((3, 0), np.int64))
    ops, texts = ops_of(analysis), analysis.reader.strings.texts
    rows = where(take(ops.is_step, ops.kind, False))
    matches = (_NUMBER.search(texts[name]) for name in ops.of_kinds("name", rows).tolist())
    numbers = np.array([int(match[1]) if match else -1 for match in matches], np.int64)
    return StepRanges(ops.start[rows], ops.end[rows], numbers).take(numbers >= 0)


@result
def launching_steps(analysis: Analysis) -> Array:
    """By execution, the row of the step during which it was asked for."""
    return step_ranges(analysis).at(task_origins(analysis).time)


@result
def torch_steps(analysis: Analysis) -> list[Step]:
    """Each step on each device; with no device, on the host."""
    if not len(ranges := step_ranges(analysis)):
        return []
    extents = {device: _extents(analysis, device) for device in analysis.reader.devices}
    if not analysis.capture.devices:
        extents = {-1: (ranges.start, ranges.end)}
    return [
        Step(device, NONE, start, end, number, is_torch=True)
        for device, (starts, ends) in extents.items()
        for start, end, number in zip(
            *(c.tolist() for c in (starts, ends, ranges.number)), strict=True
        )
        if start != NULL
    ]


def _extents(analysis: Analysis, device: int) -> tuple[Array, Array]:
    """A step ends when the host and the device are both done with it.

    It starts with its range, or when the device has ended the step before, so that no time is lost
    between the two. Only a kernel, a copy or a transfer that starts earlier moves that: an event on
    an idle stream runs at once, however far the host is ahead.
    """
    ranges, executions = step_ranges(analysis), find_executions(analysis)
    tasks, kinds, step = executions.tasks, executions.kinds, launching_steps(analysis)
    own = take(kinds.device == device, tasks.kind, False) & (step >= 0)
    is_copy = analysis.reader.strings.among(kinds.host_type, "MEMCPY_ASYNC")
    work = own & take(kinds.is_kernel | kinds.is_transfer | is_copy, tasks.kind, False)
    start, end = np.full(len(ranges), EVER[1]), np.full(len(ranges), EVER[0])
    np.minimum.at(start, step[work], tasks.start[work])
    np.maximum.at(end, step[own], tasks.end[own])
    if not (torch_time(analysis).is_anchored and analysis.reader.times[device].is_anchored):
        return np.where(start <= end, start, NULL), end  # the host's times do not compare
    end = np.maximum(end, ranges.end)
    after_last = np.maximum(ranges.start, np.append([EVER[0]], end[:-1]))
    return np.minimum(np.minimum(start, after_last), end), end
