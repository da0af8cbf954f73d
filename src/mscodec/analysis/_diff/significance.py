"""The Mann-Whitney U test on many pairs of samples at once, and Holm's correction."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, group_starts, intern_rows, where
from mscodec.analysis._kernels.samples import Samples

#: Up to so many pairs of runs p is exact. The normal curve is far too cautious for few runs.
MOST_EXACT = 2500
#: With fewer runs on a side, nothing is known of its noise.
FEWEST_RUNS = 3


class Tested(NamedTuple):
    #: Two-sided.
    p: Array
    #: The least p that samples of these sizes can give.
    least_p: Array
    #: 1 where the second sample tends to be the greater, -1 where the first does, or 0.
    direction: Array


def mann_whitney(first: Samples, second: Samples) -> Tested:
    """Compares the two samples of each group. None may be empty."""
    if not len(first):
        return Tested(np.ones(0), np.ones(0), np.zeros(0))
    m, n = first.lengths.astype(np.int64), second.lengths.astype(np.int64)
    ranks, ties = _rank_sums(first, second)
    excess, size = ranks - n * (n + 1) / 2 - m * n / 2, (m + n).astype(np.float64)
    sizes, example = intern_rows(np.minimum(m, n), np.maximum(m, n))
    pairs = list(zip(m[example].tolist(), n[example].tolist(), strict=True))
    least = np.array([_least_p(*pair) for pair in pairs])[sizes]

    p, is_exact, none = np.ones(len(m)), m * n <= MOST_EXACT, np.zeros(0)
    tails = [_lower_tail(*sorted(mn)) if math.prod(mn) <= MOST_EXACT else none for mn in pairs]
    starts = np.cumsum([0, *map(len, tails)])[sizes]
    u = np.ceil(m * n / 2 - np.abs(excess)).astype(np.int64)  # a tie counts against a change
    p[is_exact] = 2 * np.concatenate(tails)[(starts + u)[is_exact]]

    variance = m * n / 12 * (size + 1 - ties / (size * (size - 1)))
    rows = np.flatnonzero(~is_exact & (excess != 0))
    z = (np.abs(excess[rows]) - 0.5) / np.sqrt(2 * np.maximum(variance[rows], 1e-9))
    p[rows] = list(map(math.erfc, z.tolist()))
    return Tested(np.clip(p, least, 1), least, np.sign(excess))


def _rank_sums(first: Samples, second: Samples) -> tuple[Array, Array]:
    """Of the second sample among both; and the sum of t**3 - t over each t equal values."""
    values = np.concatenate([first.values, second.values]).clip(-(2**60), 2**60) * 2
    values[len(first.values) :] += 1
    both = Samples.grouped(np.concatenate([first.owners, second.owners]), values, len(first))
    is_new = group_starts(both.values >> 1)
    is_new[both.offsets[:-1]] = True
    starts = np.flatnonzero(is_new)
    equal = np.diff(starts, append=[len(is_new)]).astype(np.float64)
    of_second = np.add.reduceat(both.values & 1, starts)
    firsts = np.searchsorted(starts, both.offsets)
    rank = starts - np.repeat(both.offsets[:-1], np.diff(firsts)) + (equal + 1) / 2
    sums = np.add.reduceat(rank * of_second, firsts[:-1])
    return sums, np.add.reduceat(equal * equal * equal - equal, firsts[:-1])


def _least_p(m: int, n: int) -> float:
    return min(1, 2 * math.exp(math.lgamma(m + 1) + math.lgamma(n + 1) - math.lgamma(m + n + 1)))


@lru_cache(maxsize=1024)
def _lower_tail(m: int, n: int) -> Array:
    """The chance that U is at most 0, 1, 2 and so on, to just past its middle.

    The numbers of orders with each U are the coefficients of a Gaussian binomial.
    """
    size = m * n // 2 + 2
    counts = np.zeros(size + m)
    counts[0] = 1
    for i in range(1, m + 1):
        counts[n + i :] -= counts[: max(len(counts) - n - i, 0)].copy()  # times 1 - q**(n + i)
        rows = counts[: len(counts) // i * i].reshape(-1, i)
        np.cumsum(rows, axis=0, out=rows)  # over 1 - q**i
    return np.asarray(np.cumsum(counts[:size]) / math.comb(m + n, m))


def two_sided(excess: Array, variance: Array) -> Array:
    """p by the normal curve."""
    p, rows = np.ones(len(excess)), where((excess != 0) & (variance > 0))
    p[rows] = list(map(math.erfc, (np.abs(excess[rows]) / np.sqrt(2 * variance[rows])).tolist()))
    return p


def can_tell(least_p: Array, level: float) -> Array:
    """Which pairs have enough runs to pass `holm` together, by Tarone's idea.

    The others are not tested, so a thousand shapes that ran once do not raise the bar for the rest.
    """
    rivals = np.searchsorted(np.sort(least_p), least_p, "right")
    return np.asarray(least_p * rivals <= level)


def holm(p: Array) -> Array:
    """Each p, adjusted for the number of tests."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.asarray(np.minimum(adjusted, 1))
