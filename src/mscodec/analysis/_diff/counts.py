"""Kernels and collectives that run more or less often than the lengths of the runs explain."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array
from mscodec.analysis._diff.matching import Pairs
from mscodec.analysis._diff.significance import two_sided
from mscodec.analysis._diff.timings import KERNEL, STEP

#: A kernel that ran less often says nothing of a run's length.
_OFTEN = 3
#: Where most counts repeat exactly, one that is off by this factor and so many runs is odd.
_ODD_FACTOR, _ODD_RUNS = 1.5, 10


def expected_weights(pairs: Pairs) -> Array:
    """How often each row would count in the later run, if the runs differed only in length.

    The steps and the typical kernel tell the length. What also runs in setting up grows less.
    """
    old, new = (h.weight + pairs.skipped * (pairs.kind < STEP) for h in (pairs.before, pairs.after))
    fewest = np.minimum(pairs.before.runs.lengths, pairs.after.runs.lengths)
    is_kernel = (pairs.kind == KERNEL) & (fewest >= _OFTEN)
    scales = [1.0]
    for rows in (is_kernel if is_kernel.any() else fewest > 0, (pairs.kind == STEP) & (fewest > 0)):
        if len(ratios := np.sort(new[rows] / old[rows])):
            scales.append(np.clip(1, ratios[(len(ratios) - 1) // 2], ratios[len(ratios) // 2]))
    surplus = new - np.clip(new, old * min(scales), old * max(scales))
    return np.asarray(pairs.after.weight - surplus)


def count_test(pairs: Pairs, often: Array) -> tuple[Array, Array]:
    """p of counts that are `often` times the expected ones, and which are odd whatever their p.

    The expected count is itself an estimate, so a row's share of all runs must have moved too.
    """
    old, new, is_work = pairs.before.weight, pairs.after.weight, pairs.kind < STEP
    both, surplus = old + new, new - new / often
    # Ranks run the same program, so their counts are one piece of evidence.
    p = two_sided(surplus, both * (new - surplus) / np.maximum(old, 1) * pairs.place_count)
    every = max(both[is_work].sum(), 1)
    later = new[is_work].sum() / every
    variance = both * later * (1 - later) * (1 - both / every) * pairs.place_count
    is_often = is_work & (np.minimum(old, new) >= _OFTEN)
    is_regular = 2 * (old == new)[is_often].sum() >= max(is_often.sum(), 1)
    is_odd = is_regular & (np.maximum(often, 1 / often) >= _ODD_FACTOR)
    is_odd &= np.abs(surplus) >= _ODD_RUNS * pairs.place_count
    return np.maximum(p, two_sided(new - both * later, variance)), is_odd
