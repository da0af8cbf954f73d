"""Stretches of a device's time, split into parts that add up to them exactly."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, Intervals, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._device.steps import Step
from mscodec.analysis._gaps.causes import CAUSES, Gaps, gaps_of
from mscodec.analysis._gaps.selected import edges_of
from mscodec.analysis._gaps.work import activity_of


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


def parts_of(analysis: Analysis, device: int, windows: Intervals, gaps: Gaps) -> Parts:
    """Of each window; they may overlap, and `gaps` must hold all their idle time."""
    busy, computing, communication = activity_of(analysis)[device]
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
    start, end = np.array([(step.start, step.end) for step in steps], np.int64).T.copy()
    inner, head, tail = edges_of(analysis, device, Intervals(start, np.maximum(start, end)))
    parts = parts_of(analysis, device, inner, gaps_of(analysis)[device])
    for gaps in (head, tail):
        for cause, name in enumerate(CAUSES):
            vars(parts)[name] += (gaps.end - gaps.start) * (gaps.cause == cause)
    return parts
