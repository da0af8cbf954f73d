"""One side of a comparison: all that its captures measured, pooled."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Lists, Strings, intern_rows, nowhere, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._diff.timings import COMMUNICATION, EXPOSED, KERNEL, Timings, timings_of
from mscodec.analysis._kernels.groups import (
    Grouping,
    KernelRuns,
    Kernels,
    kernel_kinds,
    kernel_runs,
    side_by_side,
)
from mscodec.analysis._kernels.pipes import Pipes
from mscodec.analysis._kernels.samples import Samples, whole
from mscodec.analysis._kernels.shapes import SHAPE
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Contents
from mscodec.analysis._tables.table import contents_of

#: A rank and a device; -1 for one that is unknown, or not needed to tell places apart.
Place = tuple[int, int]


class _Measured(NamedTuple):
    runs: KernelRuns
    texts: list[str]
    timings: Timings
    contents: Contents
    rank: int | None
    chip: str | None
    is_level_0: bool
    any_ran: bool


@dataclass
class Side:
    #: The kernels of each capture, and then the other kinds, which have the same form.
    rows: Kernels
    kind: Array
    #: Where a row's kernels ran, as an index of `places`; -1 for the other kinds.
    place: Array
    places: list[Place]
    #: The row and the duration of each sample, in the order of their running.
    row: Array
    ns: Array
    #: How many times a row's median counts in the total, over all devices.
    weight: Array
    #: Of a part of the time, the median length of all of it.
    whole: Array
    captures: list[str]
    #: The most captures that hold the same rank and device.
    repeats: int
    chips: list[str]
    is_level_0: bool
    #: Whether any kernel ran, even if it was left out.
    any_ran: bool
    why_empty: str | None


def _measure(analysis: Analysis, grouping: Grouping) -> _Measured:
    capture, reader = analysis.capture, analysis.reader
    found = kernel_runs(analysis, grouping), *timings_of(analysis, grouping), contents_of(analysis)
    any_ran = bool(kernel_kinds(analysis).any())
    return _Measured(*found, capture.rank, capture.chip, reader.is_level_0, any_ran)


def side_of(ranks: Ranks, grouping: Grouping) -> Side:
    by_place = dict(sorted(ranks.each("comparing", partial(_measure, grouping=grouping))))
    captures, strings = list(by_place.values()), Strings()
    seen: Counter[tuple[int | None, int]] = Counter()
    repeat = []
    for capture in captures:
        places = [(capture.rank, device) for device in capture.contents.devices or [-1]]
        repeat.append(np.full(len(capture.timings), max(seen[place] for place in places)))
        seen.update(places)
        codes, own = strings.codes(capture.texts), capture.timings
        own.name, own.op_type = take(codes, own.name), take(codes, own.op_type)
        own.group = take(codes, own.group)
    timings = Timings.concat([capture.timings for capture in captures])
    others, kind, weight, wholes = _by_turn(list(strings.texts), timings, np.concatenate(repeat))
    parts = [*(capture.runs for capture in captures), others]
    rows = side_by_side([part.kernels for part in parts])
    runs = rows.durations.lengths[: len(rows) - len(kind)]
    starts = accumulate((len(part.kernels) for part in parts), initial=0)
    place, known = _places(captures)
    return Side(
        rows=rows,
        kind=np.concatenate([np.full(len(runs), KERNEL), kind]),
        place=np.concatenate([place, others.device]),
        places=known,
        row=np.concatenate([part.group + n for part, n in zip(parts, starts, strict=False)]),
        ns=np.concatenate([part.ns for part in parts]),
        weight=np.concatenate([runs, weight]),
        whole=np.concatenate([np.zeros(len(runs)), wholes]),
        captures=[ranks.parts[place].name for place in by_place],
        repeats=max(seen.values()),
        chips=sorted({capture.chip for capture in captures if capture.chip}),
        is_level_0=any(capture.is_level_0 and len(capture.runs.ns) for capture in captures),
        any_ran=any(capture.any_ran for capture in captures),
        why_empty=ranks.parts[0].selection.why_empty([capture.contents for capture in captures]),
    )


def _places(captures: list[_Measured]) -> tuple[Array, list[Place]]:
    """For each group of kernels its index among the places, and those in order."""
    found = []
    for capture in captures:
        which, first = intern_rows(capture.runs.device)
        devices = capture.runs.device[first].tolist()
        if capture.rank is not None and len(devices) == 1:
            devices = [-1]  # a rank may get another device next time
        found.append((which, [(-1 if capture.rank is None else capture.rank, d) for d in devices]))
    index = {place: i for i, place in enumerate(sorted({p for _, own in found for p in own}))}
    codes = [np.array([index[place] for place in own], np.int32)[which] for which, own in found]
    return np.concatenate(codes), list(index)


def _by_turn(
    texts: list[str], rows: Timings, repeat: Array
) -> tuple[KernelRuns, Array, Array, Array]:
    """A group for each name, with its kind, weight and whole.

    Ranks wait for each other, so a step on eight of them is one sample, their mean, and not eight.
    Communication takes as long as on the rank that came last: the others were waiting for that one.
    """
    group, first = intern_rows(rows.kind, rows.name)
    turn, example = intern_rows(group, rows.group, repeat, rows.turn)
    turns = Samples.grouped(turn, rows.ns, len(example))
    has_waits = np.isin(rows.kind[example], (COMMUNICATION, EXPOSED))
    ns = np.where(has_waits, turns.values[turns.offsets[:-1]], whole(turns.total / turns.lengths))
    durations, wholes = (
        Samples.grouped(group[example], values, len(first))
        for values in (ns, whole(np.bincount(turn, rows.whole) / turns.lengths))
    )
    names = rows.name[first], rows.op_type[first], nowhere(len(first))
    no_shapes = Lists.of(np.zeros(len(first), np.int32), np.zeros(0, SHAPE))
    no_pipes = Pipes.none(len(first))
    groups = Kernels(texts, *names, np.zeros(len(first), bool), no_shapes, durations, no_pipes)
    runs = KernelRuns(groups, nowhere(len(first)), group[example], ns)
    return runs, rows.kind[first], np.bincount(group, rows.weight), wholes.median
