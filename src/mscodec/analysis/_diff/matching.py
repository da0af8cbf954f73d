"""Which rows of the two sides are the same thing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array, Strings, intern_rows, put, take, where
from mscodec.analysis._diff.side import Side
from mscodec.analysis._diff.timings import EXPOSED, IDLE, KERNEL, PER_KERNEL, STEP
from mscodec.analysis._kernels.groups import Kernels, side_by_side
from mscodec.analysis._kernels.samples import Samples
from mscodec.analysis._kernels.shapes import shape_codes

_ON_AI_CPU = ("AI_CPU", "KERNEL_AICPU")


@dataclass
class Half:
    """What one side has for each pair. Where it has nothing, there are no runs and zeros."""

    runs: Samples
    median: Array
    weight: Array
    whole: Array


@dataclass
class Pairs:
    #: For their names and shapes.
    labels: Kernels
    kind: Array
    is_per_kernel: Array
    before: Half
    after: Half
    #: Whether any kernel had shapes in one place and none in another.
    lost_shapes: bool
    #: How many runs of kernels with no name have no counterpart, and no pair.
    left_out: int


def match(before: Side, after: Side) -> Pairs:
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
    # Task types are named differently at each level, and tuning may well change them.
    core = np.where(rows.name >= 0, strings.among(rows.task_type, *_ON_AI_CPU), rows.task_type)

    is_part = (kind == IDLE) | (kind == EXPOSED)
    is_per_kernel = is_part.copy()
    is_per_kernel[is_part] = strings.test(rows.name[is_part], lambda n: n.endswith(PER_KERNEL))
    is_shared = on_both_sides(~is_kernel)
    by_step = (is_shared & (kind == STEP)).any() or (is_shared & is_part & ~is_per_kernel).any()
    is_kept = ~is_part | (is_per_kernel != by_step) & (is_shared | (kind == EXPOSED) & by_step)
    # Nothing shows that a kernel with no name was added or removed.
    is_unnamed = rows.name < 0
    own_types = (rows.task_type[is_unnamed & own].tolist() for own in (is_after, ~is_after))
    is_unknown = is_unnamed & ~np.isin(rows.task_type, list(set.intersection(*map(set, own_types))))
    kept = where(is_kept & ~is_unknown)

    pair = np.full(len(rows), -1, np.int32)
    pair[kept], first = intern_rows(*(key[kept] for key in (kind, rows.name, shape, core)))
    last = put(len(first), pair)  # of the later run, if it has the pair
    labels = rows.take(last)
    labels.has_shapes = has_shapes[last]
    labels.shapes = rows.shapes.take(np.where(labels.has_shapes, last, np.int32(-1)))
    halves = _half(before, pair[~is_after], len(last)), _half(after, pair[is_after], len(last))
    left_out = int(rows.durations.lengths[is_unknown].sum())
    return Pairs(
        labels, kind[last], is_per_kernel[last], *halves, bool(loses_shapes.any()), left_out
    )


def _half(side: Side, pair: Array, count: int) -> Half:
    kept = where(pair >= 0)
    if (np.bincount(pair[kept]) > 1).any():
        own = side.rows.durations.take(kept)
        runs = Samples.grouped(np.repeat(pair[kept], own.lengths), own.values, count)
    else:
        runs = side.rows.durations.take(put(count, pair))
    sums = (np.bincount(pair[kept], column[kept], count) for column in (side.weight, side.whole))
    return Half(runs, runs.median, *sums)
