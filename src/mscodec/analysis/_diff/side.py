"""One side of a comparison: all that its captures measured, pooled."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Lists, Strings, intern_rows, nowhere, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._diff.timings import KERNEL, Timings, timings_of
from mscodec.analysis._kernels.groups import (
    Grouping,
    Kernels,
    kernel_kinds,
    kernels_of,
    side_by_side,
)
from mscodec.analysis._kernels.pipes import Pipes
from mscodec.analysis._kernels.samples import Samples, whole
from mscodec.analysis._kernels.shapes import SHAPE
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Contents
from mscodec.analysis._tables.table import contents_of


class _Measured(NamedTuple):
    kernels: Kernels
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
    kernels = kernels_of(analysis, grouping, with_pipes=False)
    found = kernels, *timings_of(analysis, grouping), contents_of(analysis)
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
    timings = Timings.concat([capture.timings for capture in captures])
    others, kind, weight, wholes = _by_turn(list(strings.texts), timings, np.concatenate(repeat))
    rows = side_by_side([*(capture.kernels for capture in captures), others])
    runs = rows.durations.lengths[: len(rows) - len(others)]
    return Side(
        rows=rows,
        kind=np.concatenate([np.full(len(runs), KERNEL), kind]),
        weight=np.concatenate([runs, weight]),
        whole=np.concatenate([np.zeros(len(runs)), wholes]),
        captures=[ranks.parts[place].name for place in by_place],
        repeats=max(seen.values()),
        chips=sorted({capture.chip for capture in captures if capture.chip}),
        is_level_0=any(capture.is_level_0 and len(capture.kernels) for capture in captures),
        any_ran=any(capture.any_ran for capture in captures),
        why_empty=ranks.parts[0].selection.why_empty([capture.contents for capture in captures]),
    )


def _by_turn(texts: list[str], rows: Timings, repeat: Array) -> tuple[Kernels, Array, Array, Array]:
    """A group for each name, with its kind, weight and whole.

    Ranks wait for each other, so a step on eight of them is one sample, their mean, and not eight.
    """
    group, first = intern_rows(rows.kind, rows.name)
    turn, example = intern_rows(group, repeat, rows.turn)
    members = np.bincount(turn)
    durations, wholes = (
        Samples.grouped(group[example], whole(np.bincount(turn, ns) / members), len(first))
        for ns in (rows.ns, rows.whole)
    )
    names = rows.name[first], rows.op_type[first], nowhere(len(first))
    no_shapes = Lists.of(np.zeros(len(first), np.int32), np.zeros(0, SHAPE))
    no_pipes = Pipes.none(len(first))
    groups = Kernels(texts, *names, np.zeros(len(first), bool), no_shapes, durations, no_pipes)
    return groups, rows.kind[first], np.bincount(group, rows.weight), wholes.median
