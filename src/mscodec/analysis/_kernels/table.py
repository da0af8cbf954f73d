"""`Profile.kernel_stats`: the groups of each capture as an Arrow table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from mscodec import _arguments
from mscodec._columns import arrow
from mscodec._warning import warn
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._kernels.groups import Grouping, Kernels, kernel_kinds, kernels_of
from mscodec.analysis._kernels.samples import whole
from mscodec.analysis._kernels.shapes import dims_of
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Contents
from mscodec.analysis._tables.table import contents_of
from mscodec.errors import CaptureWarning, UsageError


def kernel_stats(ranks: Ranks, grouping: Grouping, percentiles: Iterable[float]) -> pa.Table:
    work = partial(_of_capture, grouping=grouping, percents=_percents(percentiles))
    results = dict(ranks.each("summing up", work))
    tables, contents, ran = zip(*(results[place] for place in sorted(results)), strict=True)
    if not any(table.num_rows for table in tables):
        reason = ranks.parts[0].selection.why_empty(contents)
        warn(reason or why_no_kernels(grouping, any(ran)), CaptureWarning)
    if len(tables) == 1:
        return tables[0]
    return pa.concat_tables(tables, promote_options="default").unify_dictionaries()


def why_no_kernels(grouping: Grouping, any_ran: bool) -> str:
    if not any_ran:
        return "no kernel ran, or none has a known duration"
    limits = [f"a warm-up of {grouping.warmup}"] * bool(grouping.warmup)
    limits += ["the patterns of names"] * (grouping.names is not None or bool(grouping.exclude))
    return f"no kernel is left after {' and '.join(limits) or 'the selection'}"


def _percents(percentiles: Iterable[float]) -> list[float]:
    percents: list[float] = []
    percent: object
    for percent in _arguments.several("percentiles", percentiles, "numbers from 0 to 100"):
        if not isinstance(percent, Real):
            raise _arguments.wrong_type("percentiles", "numbers from 0 to 100", percent)
        if percent < 0 or not percent <= 100:
            raise UsageError(f"percentiles must be from 0 to 100, not {percent}")
        percents.append(float(percent))
    return percents


def _of_capture(
    analysis: Analysis, grouping: Grouping, percents: Sequence[float]
) -> tuple[Any, Contents, bool]:
    kernels = kernels_of(analysis, grouping)
    kernels = kernels.take(kernels.longest_first())
    runs, count = kernels.durations, kernels.durations.lengths
    figures = runs.percentiles([25, 75, 50, 0, 100, *percents])
    total, (low, high, median) = runs.total, figures[:3]
    names = ["mean", "median", "min", "max", *(f"p{p:.15g}".replace(".", "_") for p in percents)]
    *times, deviation = whole(np.array([total / count, *figures[2:], runs.deviation]))
    pipes, (pipe, ratio) = kernels.pipes, kernels.pipes.limiting()
    ratios = map(arrow.numbers, *pipes.ratios())
    columns = {
        **key_columns(kernels),
        "count": arrow.numbers(count.astype(np.int64)),
        "total_ns": arrow.numbers(total),
        "share": arrow.numbers(total / max(total.sum(), 1)),
        **{f"{name}_ns": arrow.numbers(ns) for name, ns in zip(names, times, strict=True)},
        "std_ns": arrow.numbers(deviation, count > 1),
        "spread": arrow.numbers((high - low) / np.maximum(median, 1), (count > 1) & (median > 0)),
        "limiting_pipe": arrow.coded(pipes.names, pipe),
        "limiting_ratio": arrow.numbers(ratio, pipe >= 0),
        **{f"{name}_ratio": column for name, column in zip(pipes.names, ratios, strict=True)},
    }
    table = arrow.table(analysis.name, analysis.capture.rank, columns)
    return table, contents_of(analysis), bool(len(kernels) or kernel_kinds(analysis).any())


def key_columns(kernels: Kernels) -> dict[str, Any]:
    """What tells the groups apart, with the types that `operators` has."""
    dims = dims_of(kernels.shapes)
    shapes = arrow.lists(dims.offsets, arrow.numbers(dims.values))
    return {
        "name": arrow.coded(kernels.texts, kernels.name),
        "input_shapes": arrow.lists(kernels.shapes.offsets, shapes, kernels.has_shapes),
        "op_type": arrow.coded(kernels.texts, kernels.op_type),
        "task_type": arrow.coded(kernels.texts, kernels.task_type),
    }
