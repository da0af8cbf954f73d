"""Stretches of a device's time, split into parts that add up to them exactly."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, Intervals, nowhere, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._device.steps import Step
from mscodec.analysis._gaps.causes import CAUSES, HOST, Gaps, explained, gaps_of, knows_launches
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


def parts_of(analysis: Analysis, device: int, windows: Intervals, gaps: Gaps) -> Parts:
    """Of each window; they may overlap. `gaps` must reach as far as they do."""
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
    """A step may begin before the device's first work, and end after its last."""
    start, end = np.array([(step.start, step.end) for step in steps], np.int64).T.copy()
    busy, gaps = activity_of(analysis)[device].busy, [gaps_of(analysis)[device]]
    low, high = start.min(keepdims=True), end.max(keepdims=True)
    if len(busy) and low < busy.start[0]:
        gaps.insert(0, explained(analysis, device, low, busy.start[:1], nowhere(1), busy.first[:1]))
    if (done := busy.end[-1:] if len(busy) else low) < high:
        gaps.append(_after_all_work(analysis, device, done, high, steps[int(end.argmax())]))
    return parts_of(analysis, device, Intervals(start, end), Gaps.concat(gaps))


def _after_all_work(analysis: Analysis, device: int, start: Array, end: Array, step: Step) -> Gaps:
    """The device waits for the mark that ends the step; or for PyTorch, which launches no more."""
    rows = device_rows(analysis, device)
    starts = executions_of(analysis).tasks.start[rows]
    before, until = np.searchsorted(starts, np.append(start, end + 1)).tolist()
    mark = np.array([rows.start + until - 1 if until > before else -1], np.int32)
    gap = explained(analysis, device, start, end, nowhere(1), mark)
    if step.is_torch and knows_launches(analysis, device):
        gap.cause[:] = HOST
    return gap
