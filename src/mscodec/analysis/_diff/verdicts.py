"""When a difference between two samples counts as a change."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, where
from mscodec.analysis._diff.matching import Pairs
from mscodec.analysis._diff.significance import FEWEST_RUNS, can_tell, holm, mann_whitney
from mscodec.analysis._diff.timings import EXPOSED, IDLE, KERNEL, STEP
from mscodec.analysis._kernels.samples import Samples, whole

VERDICTS = ("slower", "faster", "added", "removed", "same")
SLOWER, FASTER, ADDED, REMOVED, SAME = range(len(VERDICTS))
NOTES = (
    "too few runs to tell",
    "within the noise",
    "little effect on the total",
    "other kernels ran",
)
TOO_FEW, NOISE, NO_EFFECT, OTHER_KERNELS = range(len(NOTES))
#: The chance that noise alone makes any kernel or collective pass the test. Steps and their parts
#: have as much for themselves: they are few, and would never clear the bar of a thousand kernels.
LEVEL = 0.01


class Judged(Columns):
    """A row for each pair. Verdicts and notes are places in their lists, or -1."""

    #: The relative change that must pass the threshold.
    size: Array
    effect: Array
    is_tested: Array
    p: Array
    verdict: Array
    note: Array


def judge(pairs: Pairs, threshold: float) -> Judged:
    """`threshold` is a fraction."""
    before, after, count = pairs.before, pairs.after, len(pairs.kind)
    shift = after.median - before.median
    fewest = np.minimum(before.runs.lengths, after.runs.lengths)
    is_shared = fewest > 0
    # A device that waits longer because its kernels got faster is no worse off. So a part of the
    # time counts only as far as the whole moved with it, and is measured against that whole.
    is_part, moved = (pairs.kind == IDLE) | (pairs.kind == EXPOSED), after.whole - before.whole
    passed_on = np.clip(shift, np.minimum(moved, 0), np.maximum(moved, 0))
    own_size = shift / np.maximum(before.median, 1)
    size = np.where(is_part, passed_on / np.maximum(before.whole, 1), own_size)
    is_large = np.abs(size) > threshold

    # The time per kernel means something else once kernels are fused or split.
    is_unlike = pairs.is_per_kernel & (~is_shared & (pairs.kind == KERNEL)).any()
    p, is_tested = np.ones(count), np.zeros(count, bool)
    for family in (pairs.kind < STEP, pairs.kind >= STEP):
        rows = where(family & (fewest >= FEWEST_RUNS) & ~is_unlike)
        tested = mann_whitney(before.runs.take(rows), after.runs.take(rows))
        is_tested[rows] = enough = can_tell(tested.least_p, LEVEL)
        p[rows[enough]] = holm(tested.p[enough])

    has_changed = is_large & (p <= LEVEL)
    rows = where(has_changed)
    has_changed[rows] = _most_moved(pairs, rows, np.sign(shift[rows]), threshold)
    verdict = np.select(
        [before.runs.lengths == 0, ~is_shared, has_changed, is_large & ~is_tested],
        [ADDED, REMOVED, np.where(shift > 0, SLOWER, FASTER), -1],
        SAME,
    )
    note = np.select(
        [~is_shared | has_changed, is_unlike, ~is_tested, np.abs(own_size) > threshold],
        [-1, OTHER_KERNELS, TOO_FEW, np.where(is_large | (p > LEVEL), NOISE, NO_EFFECT)],
        -1,
    )
    effect = shift * np.where(after.runs.lengths > 0, after.weight, before.weight)
    effect = np.where(
        is_shared | (pairs.kind >= STEP), effect, after.runs.total - before.runs.total
    )
    return Judged(size, effect, is_tested, p, verdict.astype(np.int32), note.astype(np.int32))


def _most_moved(pairs: Pairs, rows: Array, sign: Array, threshold: float) -> Array:
    """Whether most pairs of runs differ that way by the threshold, as Hodges and Lehmann have it.

    The median of a kernel with two speeds can jump from one to the other, while neither changes.
    """
    old, new = pairs.before.runs.take(rows), pairs.after.runs.take(rows)
    bar = old.values * np.repeat(1 + sign * threshold, old.lengths)
    return np.asarray(mann_whitney(Samples(old.offsets, whole(bar)), new).direction != -sign)


def ranked(judged: Judged) -> Array:
    """Changes, then what is undecided, then the rest; each by its effect on the total."""
    rank = np.where(judged.verdict == SAME, 2, judged.verdict < 0)
    return np.lexsort((-np.abs(judged.effect), rank)).astype(np.int32)
