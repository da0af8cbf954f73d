"""A selection as windows of each device's time, and the rows that lie in those windows."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Intervals, overlaps
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.steps import Step, all_steps
from mscodec.analysis._markers.ranges import marked_time
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._selection import EVER, Selection, outside_of

Windows = list[tuple[int, int]]


def find_windows(reader: Reader, selection: Selection, steps: list[Step]) -> dict[int, Windows]:
    """The selected windows of each device. `steps` is only used if the selection names steps."""
    chosen = {device: [EVER] if selection.steps is None else [] for device in reader.devices}
    for step in steps:
        if selection.steps is not None and step.number in selection.steps:
            chosen[step.device].append((step.start, step.end))
    by_clock = selection.bounds != EVER
    return {
        device: selection.clipped(own) if reader.times[device].is_anchored or not by_clock else []
        for device, own in chosen.items()
    }


@result
def windows_of(analysis: Analysis) -> dict[int, Windows]:
    steps = [] if analysis.selection.steps is None else all_steps(analysis)
    windows = find_windows(analysis.reader, analysis.selection, steps)
    if analysis.selection.ranges is None:
        return windows
    marked = marked_time(analysis).devices
    return {device: _within(marked[device], own) for device, own in windows.items()}


@result
def host_windows(analysis: Analysis) -> Windows:
    """The selected windows of the host's time. A step's time is that of its device."""
    selection, reader = analysis.selection, analysis.reader
    if not reader.host_time.is_anchored and (selection.steps, selection.bounds) != (None, EVER):
        return []
    windows = selection.clipped([EVER])
    if selection.steps is not None:
        by_device = find_windows(reader, selection, all_steps(analysis))
        windows = [window for own in by_device.values() for window in own]
    return windows if selection.ranges is None else _within(marked_time(analysis).host, windows)


def _within(time: Intervals, windows: Windows) -> Windows:
    if not windows:
        return []
    time -= outside_of(windows)
    return list(zip(time.start.tolist(), time.end.tolist(), strict=True))


def is_selected(analysis: Analysis, device: Array | None, start: Array, end: Array) -> Array:
    """Which rows overlap the selection. With no `device`, they are rows of the host."""
    selection = analysis.selection
    if device is None:
        if not selection.cuts_time:
            return np.ones(len(start), bool)
        return overlaps(host_windows(analysis), start, end)
    keep = np.full(len(device), not selection)
    for number, windows in windows_of(analysis).items() if selection else ():
        own = device == number
        keep[own] = windows == [EVER] or overlaps(windows, start[own], end[own])
    return keep


def is_in_ranges(analysis: Analysis, start: Array, end: Array) -> Array:
    """Which rows of the host overlap the marked ranges. All do if the selection names none."""
    if analysis.selection.ranges is None:
        return np.ones(len(start), bool)
    return overlaps(_within(marked_time(analysis).host, [EVER]), start, end)


@result
def selected_steps(analysis: Analysis) -> list[Step]:
    numbers = analysis.selection.steps
    steps = [step for step in all_steps(analysis) if numbers is None or step.number in numbers]
    device, start, end = (
        np.array([getattr(step, name) for step in steps], np.int64)
        for name in ("device", "start", "end")
    )
    keep = is_selected(analysis, device, start, end)
    return [step for step, is_kept in zip(steps, keep, strict=True) if is_kept]
