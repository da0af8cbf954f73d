"""What each rank did up to its last collective, and how much of a difference is only noise."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import log, pi, sqrt
from statistics import median
from typing import NamedTuple
from zlib import crc32

import numpy as np

from mscodec._columns import Array, Intervals, intern_rows, rank_in_group, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._gaps.causes import HOST, knows_launches
from mscodec.analysis._gaps.selected import judged_of
from mscodec.analysis._gaps.work import computing_kinds
from mscodec.analysis._tasks import kinds_of, selected_tasks

#: The noise is measured on so many kernels of each rank.
_SAMPLE = 2000
#: Ranks may be so many collectives apart when a selection begins.
_LEADING = 64
#: Of equal ranks, at most about one run in so many has one beyond the margin.
_RUNS_PER_MISTAKE = 100
#: The standard deviation of normal noise, in median absolute deviations.
_DEVIATIONS = 1.4826
#: A value counts for so much in that estimate, against 1 in the usual one.
_EFFICIENCY = 0.37


class Pace(NamedTuple):
    """Of a device, up to its last collective: the same point of the program on every rank."""

    kernel_ns: int
    kernels: int
    host_ns: int | None
    #: The same without its longest gap.
    steady_host_ns: int | None
    #: The Unix time of its first work.
    begun_ns: int | None
    #: The sum of the squares of its kernels' durations.
    squares: float
    #: Its last kernels: a key that the same kernel has on every rank, and the duration.
    sample: tuple[Array, Array]
    #: Only where the selection begins at a time: how many kernels it had done at each of its first
    #: collectives, and the durations of its first kernels.
    done: Array
    lead: Array


def pace_of(analysis: Analysis, device: int, span: Intervals) -> Pace | None:
    """None if it took part in no collective."""
    ops, tasks, kinds = communication_ops(analysis), selected_tasks(analysis), kinds_of(analysis)
    low, high = analysis.selection.bounds
    # Ranks arrive at different times but leave together, so all of them count the same ones.
    arrivals = ops.start[(ops.device == device) & (ops.collective_index >= 0) & (ops.end <= high)]
    if not len(arrivals):
        return None
    until, computes = int(arrivals.max()), computing_kinds(analysis) & (kinds.device == device)
    rows = where(take(computes, tasks.kind, False) & (tasks.start >= low) & (tasks.end <= until))
    end = take(tasks.end, rows)
    ns = end - take(tasks.start, rows)
    gaps = judged_of(analysis)[device].gaps
    host = (gaps.end - gaps.start)[(gaps.cause == HOST) & (gaps.start < until)]
    knows_host = knows_launches(analysis, device)
    last, is_cut = rows[::-1][:_SAMPLE], analysis.selection.start is not None
    done = (
        np.searchsorted(np.sort(end), np.sort(arrivals)[:_LEADING], "right") if is_cut else rows[:0]
    )
    return Pace(
        int(ns.sum()),
        len(rows),
        int(host.sum()) if knows_host else None,
        int(host.sum() - host.max(initial=0)) if knows_host else None,
        int(span.start[0]) if analysis.reader.times[device].is_anchored else None,
        float(np.square(ns, dtype=np.float64).sum()),
        (_keys(analysis, kinds.name[tasks.kind[last]]), ns[::-1][:_SAMPLE].copy()),
        done.copy(),
        ns[: done.max(initial=0)].copy(),
    )


def _keys(analysis: Analysis, names: Array) -> Array:
    """From a kernel's name, and how many of that name came before it in this order."""
    name, first = intern_rows(names)
    texts = (analysis.reader.strings.text(code) or "" for code in names[first].tolist())
    hashes = np.array([crc32(ascii(text).encode()) for text in texts], np.int64)
    return np.asarray(hashes[name] * _SAMPLE + rank_in_group(name))


def from_one_point(paces: Sequence[Pace]) -> list[Pace]:
    """A time cuts each rank at another kernel. Leave out those that not all ranks have."""
    if not (count := min((len(pace.done) for pace in paces), default=0)):
        return list(paces)
    done = np.array([pace.done[:count] for pace in paces])
    # The first collective that each reached after a whole kernel is one point of their program.
    extra = done[:, min(int((done.min(axis=0) == 0).sum()), count - 1)]
    totals = np.array([pace.kernels for pace in paces])
    if np.ptp(totals - extra) <= 1:  # a queued collective begins beside one kernel or the next
        extra = totals
    extras = [pace.lead[:n] for pace, n in zip(paces, extra - extra.min(), strict=True)]
    return [
        pace._replace(kernel_ns=pace.kernel_ns - int(ns.sum()), kernels=pace.kernels - len(ns))
        for pace, ns in zip(paces, extras, strict=True)
    ]


def noise_ns(paces: Sequence[Pace]) -> float:
    """By how much the slowest of so many equal ranks may lag behind the median of the others."""
    spreads = [_spread(*pair) for pair in pairwise(paces)]
    if not (known := [spread for spread in spreads if spread is not None]):
        return 0
    of_one = median(known) * sqrt(median(pace.squares for pace in paces))
    of_the_median = min(1, pi / 2 / (len(paces) - 1))  # its variance, in those of one rank
    deviations = sqrt(2 * log(_RUNS_PER_MISTAKE * len(paces)))
    # As with Student's t: few kernels may show less noise than there is.
    measured = sum(len(pace.sample[0]) for pace in paces[1:])
    deviations *= 1 + deviations**2 / (4 * _EFFICIENCY * max(measured, 1))
    return deviations * of_one * sqrt(1 + of_the_median)


def _spread(one: Pace, other: Pace) -> float | None:
    """The relative deviation of a kernel's duration. It is no greater if a rank is slower."""
    _, *places = np.intersect1d(one.sample[0], other.sample[0], return_indices=True)
    own, others = np.maximum([one.sample[1][places[0]], other.sample[1][places[1]]], 1)
    if not len(own):
        return None
    ratios, weights = np.log(own / others), np.minimum(own, others)
    distances = np.abs(ratios - _weighted_median(ratios, weights))
    return _weighted_median(distances, weights) * _DEVIATIONS / sqrt(2)


def _weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    sums = np.cumsum(weights[order], dtype=np.float64)
    return float(values[order[np.searchsorted(sums, sums[-1] / 2)]])
