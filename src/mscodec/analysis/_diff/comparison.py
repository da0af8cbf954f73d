"""A comparison of two runs: its table, and what its reader must know."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mscodec._columns import Array, arrow
from mscodec.analysis._diff.matching import Pairs, match
from mscodec.analysis._diff.places import changed_alone
from mscodec.analysis._diff.side import Place, Side, side_of
from mscodec.analysis._diff.timings import KERNEL, KINDS
from mscodec.analysis._diff.verdicts import NOTES, SLOWER, VERDICTS, Judged, judge, ranked
from mscodec.analysis._kernels.groups import Grouping
from mscodec.analysis._kernels.samples import whole
from mscodec.analysis._kernels.table import key_columns, why_no_kernels
from mscodec.analysis._ranks import Ranks
from mscodec.capture._internal import counted


class Note(NamedTuple):
    text: str
    #: Whether the table is not what was asked for. Other notes only say how to read it.
    is_warning: bool = True


class Comparison(NamedTuple):
    table: Any
    #: The captures, chips and kernel time of "before" and of "after".
    sides: dict[str, dict[str, Any]]
    notes: list[Note]
    #: For each row, by how many per cent it is slower; 0 unless that is its verdict.
    slowdowns: Array
    #: Why nothing at all was compared, if that is so.
    why_empty: str | None
    #: Whether the selection left nothing of a run.
    is_unselected: bool
    #: Whether any kernel, collective or step had enough runs for the test.
    is_tested: bool
    #: By what fraction the kernels' time moved, beyond what the runs' lengths explain.
    kernel_change: float


def compare(before: Ranks, after: Ranks, grouping: Grouping, percent: float) -> Comparison:
    sides = {"before": side_of(before, grouping), "after": side_of(after, grouping)}
    old, new = sides.values()
    pairs = match(old, new, grouping)
    if len(old.places) > 1 and old.places == new.places:
        apart = changed_alone(
            pairs, match(old, new, grouping, True), len(old.places), percent / 100
        )
        pairs = match(old, new, grouping, apart) if apart.any() else pairs
    judged = judge(pairs, percent / 100)
    order = ranked(pairs, judged)
    is_kernel = pairs.kind == KERNEL
    moved, now = judged.effect[is_kernel].sum(), pairs.after.runs.total[is_kernel].sum()
    is_shared = (pairs.before.runs.lengths > 0) & (pairs.after.runs.lengths > 0)
    lacks = list(_lacks(sides, grouping, pairs, is_shared))
    why_empty = None
    if not (is_shared & ~pairs.is_per_kernel).any():
        why_empty = "; ".join(lacks) or "the two runs have nothing in common"
    return Comparison(
        _table(pairs, judged, order, new.places),
        {name: _described(side) for name, side in sides.items()},
        [*map(Note, lacks), *_notes(sides, pairs)],
        np.where(judged.verdict == SLOWER, 100 * judged.size, 0)[order],
        why_empty,
        any(side.why_empty for side in sides.values()),
        bool((judged.is_tested & ~pairs.is_per_kernel).any()),
        float(moved / max(now - moved, 1)),
    )


def _table(pairs: Pairs, judged: Judged, order: Array, places: list[Place]) -> Any:
    import pyarrow as pa

    columns = {
        "kind": arrow.coded(list(KINDS), pairs.kind[order].astype(np.int32)),
        **key_columns(pairs.labels.take(order)),
    }
    halves = {"before": pairs.before, "after": pairs.after}
    counts = {name: half.runs.lengths[order].astype(np.int64) for name, half in halves.items()}
    columns |= {f"{name}_count": arrow.numbers(count) for name, count in counts.items()}
    for name, half in halves.items():
        columns[f"{name}_median_ns"] = arrow.numbers(whole(half.median[order]), counts[name] > 0)
    old, new, rows = pairs.before.median[order], pairs.after.median[order], judged.take(order)
    has_change = (counts["before"] > 0) & (counts["after"] > 0) & ((old > 0) | (new == old))
    change = np.where(rows.is_by_total, rows.size, (new - old) / np.where(old > 0, old, 1))
    rank, device = np.array([*places, (-1, -1)], np.int64)[pairs.place[order]].T.copy()
    columns |= {
        "change": arrow.numbers(change, has_change | rows.is_by_total),
        "effect_ns": arrow.numbers(whole(rows.effect)),
        "p_value": arrow.numbers(rows.p, rows.is_tested),
        "verdict": arrow.coded(list(VERDICTS), rows.verdict),
        "note": arrow.coded(list(NOTES), rows.note),
        "rank": arrow.numbers(rank, rank >= 0),
        "device": arrow.numbers(device, device >= 0),
    }
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _described(side: Side) -> dict[str, Any]:
    runs, is_kernel = side.rows.durations, side.kind == KERNEL
    return {
        "captures": side.captures,
        "chips": side.chips,
        "kernel_runs": int(runs.lengths[is_kernel].sum()),
        "kernel_ns": int(runs.total[is_kernel].sum()),
    }


def _lacks(
    sides: dict[str, Side], grouping: Grouping, pairs: Pairs, is_shared: Array
) -> Iterator[str]:
    empty = {name: side for name, side in sides.items() if not (side.kind == KERNEL).any()}
    # A pattern may well ask for steps or collectives alone.
    if grouping.names is not None and (is_shared & (pairs.kind != KERNEL)).any():
        return
    for name, side in empty.items():
        yield f"{name}: {side.why_empty or why_no_kernels(grouping, side.any_ran)}"
    if not empty and not (is_shared & (pairs.kind == KERNEL)).any():
        alike = "a name and input shapes" if grouping.by == "shapes" else "a type"
        yield f"the two runs have no kernel in common: none share {alike}"


def _notes(sides: dict[str, Side], pairs: Pairs) -> Iterator[Note]:
    old, new = (side.chips for side in sides.values())
    if len({*old, *new}) > 1:
        yield Note(f"different chips: {' and '.join(old)} before, {' and '.join(new)} after")
    if pairs.lost_shapes:
        yield Note("only one run knows the shapes of some kernels, so those are matched by name")
    if pairs.left_out:
        text = f"{counted(pairs.left_out, 'run')} of unnamed kernels cannot be matched"
        yield Note(text, is_warning=False)
    if low := [name for name, side in sides.items() if side.is_level_0]:
        text = "level 0 has no shapes, so all shapes of a kernel share a row"
        yield Note(f"{' and '.join(low)}: {text}", is_warning=False)
    for name, side in sides.items():
        if side.repeats > 1:
            yield Note(f"{name}: {side.repeats} runs are pooled as repeats", is_warning=False)
