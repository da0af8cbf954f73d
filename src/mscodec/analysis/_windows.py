"""A selection as windows of each device's time, and the rows that lie in those windows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mscodec._columns import Array, Intervals, overlaps, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.steps import Step, device_steps
from mscodec.analysis._markers.ranges import marked_time
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._selection import EVER, Selection, outside_of
from mscodec.analysis._steps import task_steps
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._torch.steps import step_ranges, torch_steps

Windows = list[tuple[int, int]]


def find_windows(reader: Reader, selection: Selection, steps: list[Step]) -> dict[int, Windows]:
    """The selected windows of each device. `steps` is only used if the selection names steps."""
    chosen = {device: [EVER] if selection.steps is None else [] for device in reader.devices}
    for step in steps:
        if selection.steps is not None and step.number in selection.steps and step.device >= 0:
            chosen[step.device].append((step.start, step.end))
    by_clock = selection.bounds != EVER
    return {
        device: selection.clipped(own) if reader.times[device].is_anchored or not by_clock else []
        for device, own in chosen.items()
    }


@result
def windows_of(analysis: Analysis) -> dict[int, Windows]:
    steps = (
        []
        if analysis.selection.steps is None
        else _named_marked_steps(analysis) + torch_steps(analysis)
    )
    return _windows(analysis, analysis.selection, steps)


@result
def _named_marked_steps(analysis: Analysis) -> list[Step]:
    """PyTorch and the devices number their steps apart. A number that both have means PyTorch's."""
    taken = set(step_ranges(analysis).number.tolist())
    return [step for step in device_steps(analysis) if step.number not in taken]


def _windows(analysis: Analysis, selection: Selection, steps: list[Step]) -> dict[int, Windows]:
    windows = find_windows(analysis.reader, selection, steps)
    if selection.ranges is None:
        return windows
    marked = marked_time(analysis).devices
    return {device: _within(marked[device], own) for device, own in windows.items()}


@result
def host_windows(analysis: Analysis) -> Windows:
    """The selected windows of the host's time.

    A step's time is that of its device; but that of a step of PyTorch is its range.
    """
    selection, reader = analysis.selection, analysis.reader
    time = reader.host_time if analysis.capture.host else torch_time(analysis)
    if not time.is_anchored and (selection.steps, selection.bounds) != (None, EVER):
        return []
    windows = selection.clipped([EVER])
    if selection.steps is not None:
        by_device = find_windows(reader, selection, _named_marked_steps(analysis))
        windows = [window for own in by_device.values() for window in own]
        ranges = step_ranges(analysis)
        ranges = ranges.take(selection.has_steps(ranges.number))
        windows += selection.clipped(zip(ranges.start.tolist(), ranges.end.tolist(), strict=True))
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
    if not selection:
        return np.ones(len(device), bool)
    return _overlap(windows_of(analysis), device, start, end)


def is_work_selected(
    analysis: Analysis, executions: Array | None, device: Array, start: Array, end: Array
) -> Array:
    """The same for rows that are, or begin with, these `executions`; None stands for all.

    PyTorch's steps overlap on a device, so they select what they launched, and not a time.
    """
    selection = analysis.selection
    if selection.steps is None or not torch_steps(analysis):
        return is_selected(analysis, device, start, end)
    steps = task_steps(analysis)
    assert steps is not None
    keep = selection.has_steps(steps if executions is None else take(steps, executions))
    keep &= _overlap(_windows(analysis, replace(selection, steps=None), []), device, start, end)
    marked = _windows(analysis, selection, _named_marked_steps(analysis))
    return np.asarray(keep | _overlap(marked, device, start, end))


def _overlap(by_device: dict[int, Windows], device: Array, start: Array, end: Array) -> Array:
    keep = np.zeros(len(device), bool)
    for number, windows in by_device.items():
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
    return marked_steps(analysis) + _selected(analysis, torch_steps(analysis))


def with_whole_steps(analysis: Analysis) -> Analysis:
    """One that has read all of each selected step, though a stretch of time may cut some."""
    steps, (low, high) = selected_steps(analysis), analysis.selection.bounds
    if not analysis.reader.is_partial or all(low <= s.start and s.end <= high for s in steps):
        return analysis
    return analysis.between(min(s.start for s in steps), max(s.end for s in steps))


@result
def marked_steps(analysis: Analysis) -> list[Step]:
    """The selected steps without PyTorch's, which CANN's own files do not know."""
    if analysis.selection.steps is None:
        return _selected(analysis, device_steps(analysis))
    return _selected(analysis, _named_marked_steps(analysis))


def _selected(analysis: Analysis, steps: list[Step]) -> list[Step]:
    numbers = analysis.selection.steps
    steps = [step for step in steps if numbers is None or step.number in numbers]
    device, start, end = (
        np.array([getattr(step, name) for step in steps], np.int64)
        for name in ("device", "start", "end")
    )
    keep = is_selected(analysis, device, start, end)
    if (on_host := device < 0).any():
        is_unix = analysis.selection.bounds == EVER or torch_time(analysis).is_anchored
        windows = [analysis.selection.bounds] if is_unix else []
        keep[on_host] = overlaps(windows, start, end)[on_host]
    return [step for step, is_kept in zip(steps, keep, strict=True) if is_kept]
