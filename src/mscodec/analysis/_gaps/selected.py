"""The time of a device that a selection is judged by, and the gaps in it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import NULL, Intervals, nowhere, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._gaps.causes import HOST, Gaps, explained, gaps_of, knows_launches
from mscodec.analysis._gaps.launches import device_rows
from mscodec.analysis._gaps.work import activity_of
from mscodec.analysis._steps import steps_of
from mscodec.analysis._tasks import executions_of
from mscodec.analysis._torch.steps import torch_steps
from mscodec.analysis._windows import windows_of


class Judged(NamedTuple):
    time: Intervals
    #: All of that time in which the device does no work.
    gaps: Gaps


class Edges(NamedTuple):
    """Of each window: from its first work to its last, and the idle time before and after."""

    inner: Intervals
    head: Gaps
    tail: Gaps


@result
def judged_of(analysis: Analysis) -> dict[int, Judged]:
    """Steps and ranges count whole. The capture and a stretch of time count from work to work."""
    return {device: _judged(analysis, device) for device in activity_of(analysis)}


def _judged(analysis: Analysis, device: int) -> Judged:
    busy, gaps = activity_of(analysis)[device].busy, gaps_of(analysis)[device]
    if not analysis.selection.cuts_time:
        return Judged(Intervals(busy.start[:1], busy.end[-1:]), gaps)
    if not len(windows := _windows(analysis, device)):
        return Judged(windows, gaps.take(nowhere(0)))
    inner, head, tail = edges_of(analysis, device, windows)
    # No task marks these two times, so nothing says what the device was waiting for.
    low, high = analysis.selection.bounds
    is_open = (windows.start == low) & (inner.end == inner.start)
    keeps_head, keeps_tail = windows.start != low, (windows.end != high) & ~is_open
    time = Intervals.merged(
        np.where(keeps_head, windows.start, inner.start),
        np.where(keeps_tail, windows.end, inner.end),
    )
    window = np.searchsorted(inner.start, gaps.start, "right").astype(np.int32) - 1
    inside = gaps.take(gaps.end <= take(inner.end, window, NULL))
    found = Gaps.concat([head.take(keeps_head), inside, tail.take(keeps_tail)])
    found = found.take(found.end > found.start)
    return Judged(time, found.take(np.argsort(found.start, kind="stable")))


def _windows(analysis: Analysis, device: int) -> Intervals:
    """With the time between steps that follow one another: that is where data is loaded."""
    own = np.array(windows_of(analysis)[device], np.int64).reshape(-1, 2)
    windows = Intervals.merged(*own.T.copy())
    if analysis.selection.steps is None or analysis.selection.ranges is not None:
        return windows
    starts = np.sort([step.start for step in steps_of(analysis) if step.device == device])
    between = Intervals(windows.end[:-1], windows.start[1:])
    has_no_step = np.searchsorted(starts, between.start) == np.searchsorted(starts, between.end)
    return windows | between.take(has_no_step)


def edges_of(analysis: Analysis, device: int, windows: Intervals) -> Edges:
    """A window's two ends are judged by it alone, as the work beyond may not have been read.

    After its last work it waits for the mark that ends it, or for PyTorch.
    """
    start, end, busy = windows.start, windows.end, activity_of(analysis)[device].busy
    first = np.searchsorted(busy.end, start, "right").astype(np.int32)
    last = np.searchsorted(busy.start, end).astype(np.int32) - 1
    is_empty = first > last
    first[is_empty] = last[is_empty] = -1
    begun, done = np.clip([take(busy.start, first, NULL), take(busy.end, last, NULL)], start, end)

    rows = device_rows(analysis, device)
    starts = executions_of(analysis).tasks.start[rows]
    before, until = np.searchsorted(starts, [done, end + 1])
    mark = np.where(until > before, rows.start + until - 1, -1).astype(np.int32)
    head = explained(analysis, device, start, begun, nowhere(len(start)), take(busy.first, first))
    tail = explained(analysis, device, done, end, take(busy.last, last), mark)
    ends = [step.end for step in torch_steps(analysis) if step.device == device]
    if ends and knows_launches(analysis, device):
        tail.cause[np.isin(end, ends)] = HOST
    return Edges(Intervals(begun, done), head, tail)
