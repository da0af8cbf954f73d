"""Changes in a row's total time that its median misses, because only some of its runs changed."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, offsets_of, rank_in_group, take, where
from mscodec.analysis._diff.matching import Half, Pairs
from mscodec.analysis._diff.significance import two_sided
from mscodec.analysis._kernels.samples import Samples, whole

#: So many of a row's largest differences may be accidents, and are cut down to the next.
_OUTLIERS = 3


def like_for_like(pairs: Pairs) -> Array:
    """By what fraction each row's total moved, if both sides had run each cell equally often."""
    old, new = pairs.before, pairs.after
    common = np.minimum(old.cell_count, new.cell_count)
    was, now = (
        np.bincount(pairs.of_cell, common * h.cell_total / np.maximum(h.cell_count, 1), len(pairs))
        for h in (old, new)
    )
    return np.asarray((now - was) / np.maximum(was, 1))


def run_by_run(pairs: Pairs, owner: Array, count: int) -> tuple[Array, Array]:
    """The change in `count` totals without outliers, and its p. `owner` has each cell's, or -1.

    Each run is set against the one at the same place in its cell's order. If nothing changed, each
    difference is as likely to have either sign. Runs that do not correspond only raise p.
    """
    common = np.minimum(pairs.before.cell_count, pairs.after.cell_count) * (owner >= 0)
    old, new = _shrunk(pairs.before, common), _shrunk(pairs.after, common)
    row = np.repeat(owner, common)
    sizes = Samples.grouped(row, whole(np.abs(new - old)), count)
    limit = sizes.values[np.maximum(sizes.offsets[1:] - 1 - _OUTLIERS, sizes.offsets[:-1])[row]]
    moved = np.clip(new - old, -limit, limit)
    total, squares = np.bincount(row, moved, count), np.bincount(row, moved * moved, count)
    # An outlier must not swell the time that the change is measured against, either.
    base = np.bincount(row, np.minimum(old, new - moved), count)
    return total / np.maximum(base, 1), two_sided(total, squares)


def _shrunk(half: Half, lengths: Array) -> Array:
    """The runs of each cell in order, averaged down to so many."""
    runs = where(take(lengths > 0, half.cell, False))
    cell, counts = half.cell[runs], half.cell_count * (lengths > 0)
    starts, sums = offsets_of(counts), np.zeros(len(runs) + 1)
    sums[starts[cell] + rank_in_group(cell) + 1] = half.ns[runs]
    owner = np.repeat(np.arange(len(lengths)), lengths)
    width = counts[owner] / lengths[owner]
    edges = starts[owner] + (np.arange(len(owner)) - offsets_of(lengths)[owner]) * width
    at_edges = np.interp(np.append(edges, [len(runs)]), np.arange(len(sums)), np.cumsum(sums))
    return np.asarray(np.diff(at_edges) / width)
