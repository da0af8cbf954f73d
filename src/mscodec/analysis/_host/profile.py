"""What the host profiler collected, placed in steps and cut to a selection."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, overlaps, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.steps import device_steps
from mscodec.analysis._selection import EVER
from mscodec.analysis._windows import is_in_ranges
from mscodec.capture._internal import ABSENT, HostProfile, Rows, read_host_profile


class HostRows(NamedTuple):
    rows: Rows
    #: The number of each row's step, or ABSENT.
    step: Array


class HostData(NamedTuple):
    """The selected rows. Events are in the order of their calls, the others in order of time."""

    #: All that is in the file.
    profile: HostProfile
    #: The numbers of all steps, selected or not.
    step_numbers: list[int]
    steps: HostRows
    ops: HostRows
    events: HostRows
    memory: HostRows


@result
def host_data(analysis: Analysis) -> HostData:
    """The host profiler's selected rows. Damage in its file is reported as a problem."""
    return _select(analysis, read_host_profile(analysis.capture))


def _select(analysis: Analysis, profile: HostProfile) -> HostData:
    selection, events = analysis.selection, profile.rows["events"]
    steps, ops = (_in_order(profile.rows[kind], "start_ns") for kind in ("steps", "ops"))
    memory = _in_order(profile.rows["memory"], "time_ns")
    begins, ends = steps["start_ns"], steps["start_ns"] + steps["duration_ns"]
    number_of = _step_numbers(analysis, profile)
    numbers = np.array([number_of[step_id] for step_id in steps["step_id"].tolist()], np.int64)

    def is_chosen(step: Array) -> Array:
        wanted = selection.steps
        return np.array([wanted is None or number in wanted for number in step.tolist()], bool)

    def step_at(time: Array) -> Array:
        row = (np.searchsorted(begins, time, "right") - 1).astype(np.int32)
        return np.where(time < take(ends, row), take(numbers, row), ABSENT)

    low, high = selection.bounds
    windows, chosen = [(low, high)], is_chosen(numbers)
    if selection.steps is not None:
        spans = zip(begins[chosen].tolist(), ends[chosen].tolist(), strict=True)
        windows = selection.clipped(spans)

    def cut(rows: Rows, start: Array, end: Array) -> HostRows:
        keep: Array | slice = slice(None)
        if selection.cuts_time:
            keep = overlaps(windows, start, end) & is_in_ranges(analysis, start, end)
        return HostRows(rows[keep], step_at(start[keep]))

    # An event with no time is known only by the step in which it was noted.
    time, is_timed = events["time_ns"], events["time_ns"] != ABSENT
    noted_in = np.array([number_of.get(i, ABSENT) for i in events["step_id"].tolist()], np.int64)
    step = np.where(noted_in != ABSENT, noted_in, step_at(time))
    keep = is_chosen(step) & is_in_ranges(analysis, time, time)
    if (low, high) != EVER:
        keep &= is_timed & (low <= time) & (time < high)
    chosen &= overlaps([(low, high)], begins, ends) & is_in_ranges(analysis, begins, ends)
    return HostData(
        profile,
        numbers.tolist(),
        HostRows(steps[chosen], numbers[chosen]),
        cut(ops, ops["start_ns"], ops["start_ns"] + ops["duration_ns"]),
        HostRows(events[keep], step[keep]),
        cut(memory, memory["time_ns"], memory["time_ns"]),
    )


def _step_numbers(analysis: Analysis, profile: HostProfile) -> dict[int, int]:
    """By a step's id, the number that it has in `steps`. Iterations are counted from 1 there."""
    numbers = {step_id: step_id for step_id in profile.rows["steps"]["step_id"].tolist()}
    if numbers and profile.model_id is not None:
        for step in device_steps(analysis):
            if step.model_id == profile.model_id and step.index_id in numbers:
                numbers[step.index_id] = step.number
    return numbers


def _in_order(rows: Rows, by: str) -> Rows:
    """The rows sorted by a time. They are out of order only if several threads wrote them."""
    time = rows[by]
    return rows if (time[1:] >= time[:-1]).all() else rows[np.argsort(time, kind="stable")]
