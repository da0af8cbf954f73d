"""The kernels that took most time, by name or by name and shapes."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, intern_rows, put, where
from mscodec.analysis._kernels.groups import Kernels, Patterns, matcher
from mscodec.analysis._kernels.samples import Samples, whole
from mscodec.analysis._kernels.shapes import shapes_text
from mscodec.analysis._summary.types import Kernel, KernelByShapes


class OperatorType(NamedTuple):
    name: str
    runs: int
    share: float


def longest_kernels(kernels: Kernels, top: int, patterns: Patterns) -> list[Kernel]:
    """A row for each name and type.

    `patterns` keep those whose name or type holds one. Shares are still of all.
    """
    return _longest(kernels, *_names(kernels), top, patterns)[0]


def longest_by_shapes(kernels: Kernels, top: int, patterns: Patterns) -> list[KernelByShapes]:
    """Shapes share a row only if their medians are less than a factor of two apart."""
    name, first = _names(kernels)
    median, least = np.maximum(kernels.durations.median, 1), np.full(len(first), np.inf)
    np.minimum.at(least, name, median)
    band, first = intern_rows(name, np.log2(median / least[name]).astype(np.int32))
    rows, chosen = _longest(kernels, band, first, top, patterns)
    bands = np.bincount(name[first])[name[first[chosen]]].tolist()
    return [{**row, "is_split": count > 1} for row, count in zip(rows, bands, strict=True)]


def _names(kernels: Kernels) -> tuple[Array, Array]:
    return intern_rows(kernels.name, kernels.op_type, kernels.task_type)


def _longest(
    kernels: Kernels, band: Array, first: Array, top: int, patterns: Patterns
) -> tuple[list[Kernel], Array]:
    """`band` puts the groups together. Gives the rows, and the band of each."""
    by_shapes, totals = kernels.durations.total, np.zeros(len(first), np.int64)
    np.add.at(totals, band, by_shapes)
    wanted = where(_is_wanted(kernels, patterns)[first])
    if len(wanted) > top:
        wanted = wanted[totals[wanted] >= np.partition(totals[wanted], -top)[-top]]
    names = kernels.texts_of(kernels.name[first[wanted]])
    keys = zip((-totals[wanted]).tolist(), (n or "" for n in names), wanted.tolist(), strict=True)
    chosen = np.array([key[-1] for key in sorted(keys)[:top]], np.int32)

    row = put(len(first), chosen)[band]
    members = where(row >= 0)
    members = members[np.argsort(by_shapes[members], kind="stable")]
    row, own = row[members], kernels.take(members)
    runs = Samples.grouped(np.repeat(row, own.durations.lengths), own.durations.values, len(chosen))
    # A row goes by the shapes that took most of its time.
    shown = replace(
        own.take(put(len(chosen), row)), durations=runs, pipes=own.pipes.pooled(row, len(chosen))
    )
    rows = zip(
        *map(shown.texts_of, (shown.name, shown.op_type, shown.task_type)),
        *(c.tolist() for c in (runs.lengths, runs.total, runs.values[runs.offsets[1:] - 1])),
        *(c.tolist() for c in (whole(runs.median), np.bincount(row))),
        shown.shape_lists(),
        shown.limiting_pipes(),
        strict=True,
    )
    every = max(int(totals.sum()), 1)
    return [
        {
            "name": name,
            "op_type": op_type,
            "task_type": task_type,
            "count": count,
            "total_ns": total,
            "mean_ns": total // count,
            "max_ns": most,
            "share": total / every,
            "median_ns": median,
            "limiting_pipe": None if pipe is None else pipe[0],
            "limiting_ratio": None if pipe is None else pipe[1],
            "shapes": None if shapes is None else shapes_text(shapes),
            "shape_count": None if shapes is None else shape_count,
        }
        for name, op_type, task_type, count, total, most, median, shape_count, shapes, pipe in rows
    ], chosen


def longest_type(kernels: Kernels) -> OperatorType | None:
    """The operator type that took most time, if types are known."""
    totals, typed = kernels.durations.total, kernels.op_type >= 0
    if not totals[typed].any():
        return None
    by_type = np.bincount(kernels.op_type[typed], totals[typed])
    code = int(by_type.argmax())
    count = int(kernels.durations.lengths[kernels.op_type == code].sum())
    return OperatorType(kernels.texts[code], count, float(by_type[code] / totals.sum()))


def _is_wanted(kernels: Kernels, patterns: Patterns) -> Array:
    if patterns is None:
        return np.ones(len(kernels), bool)
    matches = np.array(list(map(matcher(patterns), [*kernels.texts, ""])))  # -1 is no name
    return np.asarray(matches[kernels.name] | matches[kernels.op_type])
