"""Stretches of a device's time, split into parts that add up to them exactly."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NULL, Array, Columns, Intervals, nowhere, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._device.steps import Step
from mscodec.analysis._gaps.causes import CAUSES, HOST, explained, gaps_of, knows_launches
from mscodec.analysis._gaps.launches import device_rows
from mscodec.analysis._gaps.work import activity_of
from mscodec.analysis._tasks import executions_of


class Parts(Columns):
    """In ns. The last four are idle time, in the order of `CAUSES`."""

    #: With no communication meanwhile.
    computing: Array
    overlapped: Array
    exposed: Array
    #: Copies, and whatever else is work but neither of those.
    other: Array
    host: Array
    wait: Array
    pause: Array
    unknown: Array


def parts_of(analysis: Analysis, device: int, windows: Intervals) -> Parts:
    """Of each window; they may overlap, but must lie between the first work and the last."""
    busy, computing, communication = activity_of(analysis)[device]
    gaps = gaps_of(analysis)[device]
    working, computes = time_in(busy, windows), time_in(computing, windows)
    exposed = time_in(communication - computing, windows)
    overlapped = time_in(communication, windows) - exposed
    idle = [time_in(gaps, windows, gaps.cause == cause) for cause in range(len(CAUSES))]
    return Parts(computes - overlapped, overlapped, exposed, working - computes - exposed, *idle)


def time_in(intervals: Intervals, windows: Intervals, counted: Array | None = None) -> Array:
    """How much of each window the intervals cover, or only those that are `counted`."""
    if counted is not None and not counted.any():
        return np.zeros(len(windows), np.int64)
    lengths = intervals.end - intervals.start
    if counted is not None:
        lengths *= counted
    sums = np.cumsum(lengths)

    def until(ns: Array) -> Array:
        last = (np.searchsorted(intervals.start, ns, "right") - 1).astype(np.int32)
        to_come = np.clip(take(intervals.end, last, 0) - ns, 0, take(lengths, last, 0))
        return np.asarray(take(sums, last, 0) - to_come)

    return np.asarray(until(windows.end) - until(windows.start))


def step_parts(analysis: Analysis, device: int, steps: list[Step]) -> Parts:
    """The idle time at a step's two ends is judged by that step alone, as a selection has no more.

    After its last work a step waits for the mark that ends it, or for PyTorch.
    """
    start, end = np.array([(step.start, step.end) for step in steps], np.int64).T.copy()
    end, busy = np.maximum(start, end), activity_of(analysis)[device].busy
    first = np.searchsorted(busy.end, start, "right").astype(np.int32)
    last = np.searchsorted(busy.start, end).astype(np.int32) - 1
    is_empty = first > last
    first[is_empty] = last[is_empty] = -1
    begun, done = np.clip([take(busy.start, first, NULL), take(busy.end, last, NULL)], start, end)
    parts = parts_of(analysis, device, Intervals(begun, done))

    rows, none = device_rows(analysis, device), nowhere(len(steps))
    starts = executions_of(analysis).tasks.start[rows]
    before, until = np.searchsorted(starts, [done, end + 1])
    mark = np.where(until > before, rows.start + until - 1, -1).astype(np.int32)
    head = explained(analysis, device, start, begun, none, take(busy.first, first))
    tail = explained(analysis, device, done, end, none, mark)
    if knows_launches(analysis, device):
        tail.cause[[step.is_torch for step in steps]] = HOST
    for gaps in (head, tail):
        for cause, name in enumerate(CAUSES):
            vars(parts)[name] += (gaps.end - gaps.start) * (gaps.cause == cause)
    return parts
