"""What is compared besides kernels: collectives, steps, and the parts of a device's time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from mscodec._columns import Array, Columns, Intervals, intern_rows, rank_in_group, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._device.steps import Step
from mscodec.analysis._gaps.parts import time_in
from mscodec.analysis._gaps.work import Activity, activity_of
from mscodec.analysis._kernels.groups import Grouping, is_wanted, kernel_kinds, own_texts
from mscodec.analysis._selection import EVER, outside_of
from mscodec.analysis._tasks import kinds_of, selected_tasks
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._windows import selected_steps, windows_of, with_whole_steps
from mscodec.records import HcclDataType

KINDS = ("kernel", "communication", "step", "idle", "exposed")
KERNEL, COMMUNICATION, STEP, IDLE, EXPOSED = range(len(KINDS))
#: Without steps, a device's kernels are cut into so many stretches. The gaps between single kernels
#: would be no independent samples, and their median would miss the few long ones.
_STRETCHES = 30
PER_KERNEL = "per kernel"


class Timings(Columns):
    """A row for each sample. Texts are codes."""

    kind: Array
    name: Array
    op_type: Array
    #: Of a collective, the name of its group of ranks.
    group: Array
    device: Array
    #: Its place among those of its name, group and device. Other devices had the same turn.
    turn: Array
    ns: Array
    #: Of a part of the time, the length of all of it.
    whole: Array
    #: How many times `ns` counts in the total.
    weight: Array


def timings_of(analysis: Analysis, grouping: Grouping) -> tuple[list[str], Timings]:
    """The texts, and the samples that refer to them."""
    strings = analysis.reader.strings
    rows = Timings.concat([_collectives(analysis, grouping), *_steps(analysis), *_rest(analysis)])
    rows = rows.take(is_wanted(strings, grouping, rows.name))
    codes = np.array([rows.name, rows.op_type, rows.group])
    texts, (rows.name, rows.op_type, rows.group) = own_texts(strings, codes)
    return texts, rows


def _collectives(analysis: Analysis, grouping: Grouping) -> Timings:
    """By type and size. The names of groups hold addresses and times, which no two runs share."""
    ops, strings = communication_ops(analysis), analysis.reader.strings
    ops = ops.take(analysis.reader.is_timed(ops.device))

    def label(op_type: int, count: int, data_type: int) -> str:
        items = HcclDataType.label_of(data_type) if data_type >= 0 else "items"
        size = f"{count} {items}" if count > 0 else ""
        return f"{strings.text(op_type) or 'unnamed'} {size}".rstrip()

    sized = (ops.count, ops.data_type) if grouping.by == "shapes" else np.zeros((2, len(ops)), int)
    name = strings.labels(label, ops.op_type, *sized)
    group = strings.names(ops.group)
    turn = rank_in_group(intern_rows(name, group, ops.device)[0])
    ns, kind, once = ops.end - ops.start, np.full(len(ops), COMMUNICATION), np.ones(len(ops), int)
    rows = Timings(kind, name, ops.op_type, group, ops.device, turn, ns, ns, once)
    return rows.take(turn >= min(grouping.warmup, len(ops)))


def _series(
    analysis: Analysis, kind: int, name: str, device: int, ns: Array, whole: Array, weight: Array
) -> Timings:
    same = partial(np.full, len(ns), dtype=np.int32)
    code, turn = analysis.reader.strings.code(name), np.arange(len(ns), dtype=np.int32)
    return Timings(
        same(kind), same(code), same(-1), same(-1), same(device), turn, ns, whole, weight
    )


def _steps(analysis: Analysis) -> Iterator[Timings]:
    series: dict[tuple[int, str], list[Step]] = defaultdict(list)
    for step in selected_steps(analysis):
        if analysis.reader.times.get(step.device, torch_time(analysis)).has_rate:
            name = "PyTorch step" if step.is_torch else f"step of model {step.model_id}"
            series[step.device, name].append(step)
    activities = activity_of(with_whole_steps(analysis)) if series else {}
    for (device, name), steps in series.items():
        start, end, number = np.array([(s.start, s.end, s.number % 2**62) for s in steps]).T.copy()
        once = np.ones(len(steps), np.int64)
        yield _series(analysis, STEP, name, device, end - start, end - start, once)
        # The wait for a step's input comes before its first mark.
        follows = np.flatnonzero(np.diff(number) == 1)
        start[follows + 1] = np.minimum(start[follows + 1], end[follows])
        times = Intervals(start, end)
        yield from _parts(analysis, activities, device, f"per {name}", times, once, [EVER])


def _rest(analysis: Analysis) -> Iterator[Timings]:
    """The parts of the time per kernel, for when the two runs have no steps in common."""
    tasks, kinds = selected_tasks(analysis), kinds_of(analysis)
    for device, windows in windows_of(analysis).items():
        is_own = take(kernel_kinds(analysis) & (kinds.device == device), tasks.kind, False)
        if windows and len(starts := tasks.start[is_own]) > 1:
            cuts = np.linspace(0, len(starts) - 1, min(_STRETCHES + 1, len(starts))).astype(int)
            stretches = Intervals(starts[cuts[:-1]], starts[cuts[1:]])
            activities, weight = activity_of(analysis), np.diff(cuts)
            yield from _parts(analysis, activities, device, PER_KERNEL, stretches, weight, windows)


def _parts(
    analysis: Analysis,
    activities: dict[int, Activity],
    device: int,
    per: str,
    stretches: Intervals,
    weight: Array,
    windows: list[tuple[int, int]],
) -> Iterator[Timings]:
    """Idle time and exposed communication in each stretch, as far as it lies in the windows."""
    if (activity := activities.get(device)) is None:
        return
    busy: Intervals = activity.busy
    exposed, whole = activity.communication - activity.computing, stretches.end - stretches.start
    if windows != [EVER]:
        outside = outside_of(windows)
        busy, exposed = busy - outside, exposed - outside
        whole -= time_in(outside.within(stretches.start[0], stretches.end[-1]), stretches)
    parts = [(IDLE, "idle", whole - time_in(busy, stretches))]
    if len(activity.communication):
        parts.append((EXPOSED, "exposed communication", time_in(exposed, stretches)))
    for kind, name, ns in parts:
        each = ns // weight, whole // weight
        yield _series(analysis, kind, f"{name} {per}", device, *each, weight)
