"""Kernels that changed on some ranks or devices only, and so get rows of their own."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, put, take
from mscodec.analysis._diff.matching import Pairs
from mscodec.analysis._diff.significance import holm
from mscodec.analysis._diff.totals import run_by_run
from mscodec.analysis._diff.verdicts import FASTER, LEVEL, SLOWER, judge


def changed_alone(pooled: Pairs, by_place: Pairs, places: int, threshold: float) -> Array:
    """The sides' rows whose kernel changed at their place, and not at every other."""
    judged = judge(by_place, threshold)
    # All kernels of a place together can show what each ran too seldom to show.
    moved, p = run_by_run(by_place, by_place.place[by_place.of_cell], places)
    moved = take(moved * (holm(p) <= LEVEL), by_place.place, 0)
    own, pair = (np.concatenate([p.before.pair, p.after.pair]) for p in (by_place, pooled))
    is_shared = np.minimum(by_place.before.weight, by_place.after.weight) > 0
    is_apart = np.zeros(len(own), bool)
    for verdict, sign in ((SLOWER, 1), (FASTER, -1)):
        size = judged.size * sign
        is_hinted = is_shared & (np.minimum(size, moved * sign) > threshold)
        has_changed = take((judged.verdict == verdict) | is_hinted, own, False)
        is_uneven = put(len(pooled), pair[take(size <= threshold / 2, own, False)]) >= 0
        is_apart |= has_changed & take(is_uneven, pair, False)
    return is_apart
