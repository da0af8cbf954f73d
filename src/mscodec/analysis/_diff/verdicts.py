"""When a difference between two samples counts as a change."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, where
from mscodec.analysis._diff.counts import count_test, expected_weights
from mscodec.analysis._diff.matching import Pairs
from mscodec.analysis._diff.significance import FEWEST_RUNS, can_tell, holm, mann_whitney
from mscodec.analysis._diff.timings import EXPOSED, IDLE, KERNEL, STEP
from mscodec.analysis._diff.totals import like_for_like, run_by_run
from mscodec.analysis._kernels.samples import Samples, whole

VERDICTS = ("slower", "faster", "added", "removed", "same")
SLOWER, FASTER, ADDED, REMOVED, SAME = range(len(VERDICTS))
NOTES = (
    "too few runs to tell",
    "within the noise",
    "little effect on the total",
    "other kernels ran",
    "by its total time",
    "ran more often",
    "ran less often",
)
TOO_FEW, NOISE, NO_EFFECT, OTHER_KERNELS, BY_TOTAL, MORE_OFTEN, LESS_OFTEN = range(len(NOTES))
#: The chance that noise alone makes any kernel or collective pass the test. Steps and their parts
#: have as much for themselves: they are few, and would never clear the bar of a thousand kernels.
LEVEL = 0.01


class Judged(Columns):
    """A row for each pair. Verdicts and notes are places in their lists, or -1."""

    #: The relative change that must pass the threshold.
    size: Array
    #: Whether that is the change of the total time, and not of the median.
    is_by_total: Array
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
    is_shared, is_work = fewest > 0, pairs.kind < STEP
    # A device that waits longer because its kernels got faster is no worse off. So a part of the
    # time counts only as far as the whole moved with it, and is measured against that whole.
    is_part, moved = (pairs.kind == IDLE) | (pairs.kind == EXPOSED), after.whole - before.whole
    passed_on = np.clip(shift, np.minimum(moved, 0), np.maximum(moved, 0))
    own_size = shift / np.maximum(before.median, 1)
    size = np.where(is_part, passed_on / np.maximum(before.whole, 1), own_size)
    is_large = np.abs(size) > threshold

    # The time per kernel means something else once kernels are fused or split.
    is_unlike = pairs.is_per_kernel & (~is_shared & (pairs.kind == KERNEL)).any()
    p, is_tested = _tested(pairs, (fewest >= FEWEST_RUNS) & ~is_unlike)
    has_changed = is_large & (p <= LEVEL)
    rows = where(has_changed)
    has_changed[rows] = _most_moved(pairs, rows, np.sign(shift[rows]), threshold)

    # The median of a row that mixes shapes can stay while its time moves, and the other way round.
    total = like_for_like(pairs)
    is_total_large = is_work & (np.abs(total) > threshold)
    is_chosen = is_work & is_tested & (has_changed | is_total_large)
    owner = np.where(is_chosen[pairs.of_cell], pairs.of_cell, -1)
    steady, p_total = run_by_run(pairs, owner, count)
    p_total = _corrected(p_total, is_work & is_tested)
    is_slight = has_changed & is_work & (steady * np.sign(shift) < threshold / 2)
    has_changed &= ~is_slight
    is_by_total = is_total_large & (p_total <= LEVEL) & (steady * np.sign(total) > threshold)
    # Where the two tell the same story, the median is the steadier figure.
    is_by_total &= ~has_changed | (np.abs(steady - size) > np.maximum(np.abs(size) / 4, threshold))
    size, p = np.where(is_by_total, total, size), np.where(is_by_total, p_total, p)

    expected = np.where(is_shared & is_work, expected_weights(pairs), after.weight)
    often = np.maximum(after.weight, 1) / np.maximum(expected, 1)
    p_count, is_odd = count_test(pairs, often)
    p_count = _corrected(p_count, is_shared & is_work)
    with_count = often * (1 + np.where(is_by_total | has_changed, size, 0)) - 1
    is_by_count = (p_count <= LEVEL) & (np.abs(often - 1) > threshold)
    is_by_count &= with_count * np.sign(often - 1) > threshold
    size, p = np.where(is_by_count, with_count, size), np.where(is_by_count, p_count, p)

    has_changed |= is_by_total | is_by_count
    is_tested |= is_by_count
    is_open = is_odd | is_large & ~is_tested
    verdict = np.select(
        [before.runs.lengths == 0, ~is_shared, has_changed, is_open],
        [ADDED, REMOVED, np.where(size > 0, SLOWER, FASTER), -1],
        SAME,
    )
    notes = (
        (is_by_count | is_odd & ~has_changed, np.where(often > 1, MORE_OFTEN, LESS_OFTEN)),
        (is_by_total, BY_TOTAL),
        (~is_shared | has_changed, -1),
        (is_unlike, OTHER_KERNELS),
        (~is_tested, TOO_FEW),
        (is_slight, NO_EFFECT),
        (np.abs(own_size) > threshold, np.where(is_large | (p > LEVEL), NOISE, NO_EFFECT)),
        (is_total_large, NOISE),
    )
    note = np.select([rows for rows, _ in notes], [note for _, note in notes], -1)
    codes = verdict.astype(np.int32), note.astype(np.int32)
    return Judged(size, is_by_total | is_by_count, _effect(pairs, expected), is_tested, p, *codes)


def _tested(pairs: Pairs, chosen: Array) -> tuple[Array, Array]:
    """The U test's corrected p, and which of the chosen rows had enough runs for it."""
    p, is_tested, is_work = np.ones(len(pairs)), np.zeros(len(pairs), bool), pairs.kind < STEP
    for family in (is_work, ~is_work & ~pairs.is_per_kernel, pairs.is_per_kernel):
        rows = where(family & chosen)
        tested = mann_whitney(pairs.before.runs.take(rows), pairs.after.runs.take(rows))
        is_tested[rows] = enough = can_tell(tested.least_p, LEVEL)
        p[rows[enough]] = holm(tested.p[enough])
    return p, is_tested


def _effect(pairs: Pairs, expected: Array) -> Array:
    """The change in each row's total time, with the earlier run scaled to the later's length."""
    before, after = pairs.before, pairs.after
    old, new = (half.runs.total / np.maximum(half.runs.lengths, 1) for half in (before, after))
    return np.asarray(new * after.weight - old * np.where(after.weight, expected, before.weight))


def _corrected(p: Array, rivals: Array) -> Array:
    adjusted = np.ones(len(p))
    adjusted[rivals] = holm(p[rivals])
    return adjusted


def _most_moved(pairs: Pairs, rows: Array, sign: Array, threshold: float) -> Array:
    """Whether most pairs of runs differ that way by the threshold, as Hodges and Lehmann have it.

    The median of a kernel with two speeds can jump from one to the other, while neither changes.
    """
    old, new = pairs.before.runs.take(rows), pairs.after.runs.take(rows)
    bar = old.values * np.repeat(1 + sign * threshold, old.lengths)
    return np.asarray(mann_whitney(Samples(old.offsets, whole(bar)), new).direction != -sign)


def ranked(pairs: Pairs, judged: Judged) -> Array:
    """Changes, then what is undecided, then the rest; each by its effect on the total.

    The time per kernel is shown only where the time per step could not be tested.
    """
    rank = np.where(judged.verdict == SAME, 2, judged.verdict < 0)
    order = np.lexsort((-np.abs(judged.effect), rank)).astype(np.int32)
    by_step = (judged.is_tested & (pairs.kind >= STEP) & ~pairs.is_per_kernel).any()
    return order[~pairs.is_per_kernel[order]] if by_step else order
