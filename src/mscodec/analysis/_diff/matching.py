"""Which rows of the two sides are the same thing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array, Strings, intern_rows, nowhere, put, take, where
from mscodec.analysis._diff.side import Side
from mscodec.analysis._diff.timings import EXPOSED, IDLE, KERNEL, PER_KERNEL, STEP
from mscodec.analysis._kernels.groups import ON_AI_CPU, Grouping, Kernels, side_by_side
from mscodec.analysis._kernels.samples import Samples
from mscodec.analysis._kernels.shapes import shape_codes


@dataclass
class Half:
    """What one side has for each pair. Where it has nothing, there are no runs and zeros."""

    runs: Samples
    median: Array
    weight: Array
    whole: Array
    #: The pair of each of the side's rows, or -1.
    pair: Array
    #: The cell, or -1, and the duration of each run, in the order of their running.
    cell: Array
    ns: Array
    cell_count: Array
    cell_total: Array


@dataclass
class Pairs:
    #: For their names and shapes.
    labels: Kernels
    kind: Array
    is_per_kernel: Array
    #: Of a pair that has one place to itself, that place's index; else -1.
    place: Array
    #: How many places each pair has, and how many runs were left out of it as warm-up.
    place_count: Array
    skipped: Array
    #: The pair of each cell. A cell holds those of a pair's runs that have one place and shape.
    of_cell: Array
    before: Half
    after: Half
    #: Whether any kernel had shapes in one place and none in another.
    lost_shapes: bool
    #: How many runs of kernels with no name have no counterpart, and no pair.
    left_out: int

    def __len__(self) -> int:
        return len(self.kind)


def match(before: Side, after: Side, grouping: Grouping, apart: Array | bool = False) -> Pairs:
    """`apart` says which rows, first of `before` and then of `after`, keep to their own place."""
    rows = side_by_side([before.rows, after.rows])
    strings = Strings()
    strings.codes(rows.texts)
    kind = np.concatenate([before.kind, after.kind])
    is_after = np.arange(len(rows)) >= len(before.rows)

    def on_both_sides(chosen: Array) -> Array:
        """By row, whether each side has a chosen row of its name."""
        sides = (put(len(rows.texts), rows.name[chosen & own]) for own in (is_after, ~is_after))
        return take(np.minimum(*sides) >= 0, rows.name, False)

    # Shapes that only one side knows, as against level 0, cannot tell kernels apart.
    is_kernel = kind == KERNEL
    loses_shapes = rows.has_shapes & on_both_sides(is_kernel) & ~on_both_sides(rows.has_shapes)
    has_shapes = rows.has_shapes & ~loses_shapes
    shape = np.where(has_shapes, shape_codes(rows.shapes), -2)
    place = np.concatenate([before.place, after.place])
    if before.places != after.places:
        place = nowhere(len(rows))
    own_place = np.where(apart, place, -1)
    if grouping.by != "shapes":
        has_shapes[:] = loses_shapes[:] = False
    # Task types are named differently at each level, and tuning may well change them.
    core = np.where(rows.name >= 0, strings.among(rows.task_type, *ON_AI_CPU), rows.task_type)

    is_part = (kind == IDLE) | (kind == EXPOSED)
    is_per_kernel = is_part.copy()
    is_per_kernel[is_part] = strings.test(rows.name[is_part], lambda n: n.endswith(PER_KERNEL))
    is_shared = on_both_sides(~is_kernel)
    by_step = (is_shared & (kind == STEP)).any() or (is_shared & is_part & ~is_per_kernel).any()
    is_kept = ~is_part | is_shared | (kind == EXPOSED) & ~is_per_kernel & by_step
    # Nothing shows that a kernel with no name was added or removed.
    is_unnamed = rows.name < 0
    own_types = (rows.task_type[is_unnamed & own].tolist() for own in (is_after, ~is_after))
    is_unknown = is_unnamed & ~np.isin(rows.task_type, list(set.intersection(*map(set, own_types))))
    kept = where(is_kept & ~is_unknown)

    pair = np.full(len(rows), -1, np.int32)
    keys = kind, rows.name, np.where(has_shapes, shape, -2), core, own_place
    pair[kept], first = intern_rows(*(key[kept] for key in keys))
    last = put(len(first), pair)  # of the later run, if it has the pair
    labels = rows.take(last)
    labels.has_shapes = has_shapes[last]
    labels.shapes = rows.shapes.take(np.where(labels.has_shapes, last, np.int32(-1)))
    cell, of_cell = _cells(pair, place, shape, is_after)
    old, new = (
        _half(side, pair[own], cell[own], len(last), len(of_cell))
        for side, own in ((before, ~is_after), (after, is_after))
    )
    series = np.bincount(pair[kept[~is_after[kept]]], minlength=len(last))
    return Pairs(
        labels=labels,
        kind=kind[last],
        is_per_kernel=is_per_kernel[last],
        place=own_place[last],
        place_count=np.where(own_place[last] < 0, max(len(after.places), 1), 1),
        skipped=series * float(min(grouping.warmup, 2**31)),
        of_cell=of_cell,
        before=old,
        after=new,
        lost_shapes=bool(loses_shapes.any()),
        left_out=int(rows.durations.lengths[is_unknown].sum()),
    )


def _cells(pair: Array, place: Array, shape: Array, is_after: Array) -> tuple[Array, Array]:
    """The cell of each row, and the pair of each cell. A pair's one-sided cells are merged."""
    cell, first = intern_rows(pair, place, shape)
    sides = (put(len(first), cell[own]) for own in (is_after, ~is_after))
    shared, kept = np.where(np.minimum(*sides)[cell] >= 0, cell, -1), where(pair >= 0)
    cell = nowhere(len(pair))
    cell[kept], first = intern_rows(pair[kept], shared[kept])
    return cell, pair[kept[first]]


def _half(side: Side, pair: Array, cell: Array, count: int, cells: int) -> Half:
    kept = where(pair >= 0)
    if (np.bincount(pair[kept]) > 1).any():
        own = side.rows.durations.take(kept)
        runs = Samples.grouped(np.repeat(pair[kept], own.lengths), own.values, count)
    else:
        runs = side.rows.durations.take(put(count, pair))
    sums = (np.bincount(pair[kept], column[kept], count) for column in (side.weight, side.whole))
    every = side.rows.durations
    in_cells = (np.bincount(cell[kept], c[kept], cells) for c in (every.lengths, every.total))
    weight, whole = sums
    cell_count, cell_total = in_cells
    in_order = take(cell, side.row), side.ns
    return Half(
        runs, runs.median, weight, whole, pair, *in_order, cell_count.astype(int), cell_total
    )
