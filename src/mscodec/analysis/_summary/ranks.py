"""Comparing ranks: their summaries side by side, and who keeps each collective waiting."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import Array, Columns, group_starts, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._summary.capture import Row, summarize
from mscodec.analysis._tables.table import contents_of

#: The lists of a summary that add up over captures, each with what tells its rows apart.
_LISTS = {
    "kernels": ("name", "op_type", "task_type"),
    "host_calls": ("name", "level"),
    "host_ops": ("name",),
}
_USUAL_LENGTH_NS = 60 * 10**9  # of a capture that does not say when it ended


class Arrivals(Columns):
    """A row for each collective. It has the same name and group on every rank."""

    job: Array
    group: Array
    #: The number of its name and its group's name in a list.
    label: Array
    members: Array
    first: Array
    last: Array
    #: The place of the capture, and the device, that arrived last.
    last_place: Array
    last_device: Array

    def merged(self) -> Arrivals:
        keys = (self.label, self.group, self.job)
        rows = self.take(np.lexsort((self.last_device, self.last_place, -self.last, *keys)))
        starts = where(group_starts(rows.label, rows.group, rows.job))
        result = rows.take(starts)
        if len(starts):
            result.members = np.add.reduceat(rows.members, starts)
            result.first = np.minimum.reduceat(rows.first, starts)
        return result


def _report(
    analysis: Analysis, pattern: str | None, by_type: bool
) -> tuple[Row, list[Any], dict[str, Array]]:
    ops, reader = communication_ops(analysis), analysis.reader
    anchored = [device for device in reader.devices if reader.times[device].is_anchored]
    ops = ops.take((ops.collective_index >= 0) & np.isin(ops.device, anchored))
    texts = (
        map(reader.strings.text, c.tolist()) for c in (ops.name, reader.strings.names(ops.group))
    )
    # The index in a name also counts sends and receives, which only some ranks make.
    names = [
        (_renumbered(name or "", index), group)
        for name, group, index in zip(*texts, ops.collective_index.tolist(), strict=True)
    ]
    columns = {"group": ops.group, "start": ops.start, "device": ops.device}
    summary = summarize(analysis, pattern, by_type) | {"contents": contents_of(analysis)}
    return summary, names, columns


def _renumbered(name: str, index: int) -> str:
    stem, _, run = name.rsplit("_", 2)
    return f"{stem}_{index}_{run}"


def compare(ranks: Ranks, top: int, pattern: str | None, by_type: bool) -> Row:
    """Each capture's figures are merged as they arrive, so memory does not grow with them."""
    captures: dict[int, Row] = {}
    totals: dict[str, dict[tuple[Any, ...], Row]] = {name: {} for name in _LISTS}
    labels: dict[tuple[str, str | None], int] = {}
    arrivals: list[Arrivals] = []
    jobs, unmerged = _job_numbers(ranks), 0
    for place, (summary, names, ops) in ranks.each(
        "summing up", partial(_report, pattern=pattern, by_type=by_type)
    ):
        for name, key in _LISTS.items():
            _add(totals[name], summary[name], key)
        captures[place] = summary | {key: summary[key][:top] for key in _LISTS}
        count = len(names)
        own = Arrivals(
            job=np.full(count, jobs[place]),
            group=ops["group"],
            label=np.array([labels.setdefault(name, len(labels)) for name in names], np.int64),
            members=np.ones(count, np.int64),
            first=ops["start"],
            last=ops["start"],
            last_place=np.full(count, place),
            last_device=ops["device"],
        )
        arrivals.append(own)
        unmerged += count
        if unmerged > len(arrivals[0]):  # not after every capture, which would be quadratic
            arrivals, unmerged = [Arrivals.concat(arrivals).merged()], 0
    ranks.refuse_empty([summary.pop("contents") for summary in captures.values()])
    problems, whole = ranks.problems(), max(sum(c["kernel_ns"] for c in captures.values()), 1)
    every = Arrivals.concat(arrivals).merged()
    shared = every.take(every.members > 1)
    delays = _delays(shared)
    for place, summary in captures.items():
        summary["problems"] = [asdict(problem) for problem in problems[summary["capture"]]]
        for device in summary["devices"]:
            caused = delays.get((place, device["device"]), [])
            device["arrived_last"], device["kept_waiting_ns"] = len(caused), sum(caused)
    return {
        "captures": [captures[place] for place in sorted(captures)],
        "failed": [part.name for place, part in enumerate(ranks.parts) if place not in captures],
        "kernels": [
            row | {"share": row["total_ns"] / whole} for row in _longest(totals["kernels"], top)
        ],
        "host_calls": _longest(totals["host_calls"], top),
        "host_ops": _longest(totals["host_ops"], top),
        "collectives": _collectives(shared, list(labels), captures),
    }


def _delays(shared: Arrivals) -> dict[tuple[int, int], list[int]]:
    """By the place and the device that arrived last, how long the first had waited each time."""
    late, delays = shared.take(shared.last > shared.first), defaultdict(list)
    columns = late.last_place, late.last_device, late.last - late.first
    for place, device, ns in zip(*(c.tolist() for c in columns), strict=True):
        delays[place, device].append(ns)
    return delays


def _add(totals: dict[tuple[Any, ...], Row], rows: list[Row], key: tuple[str, ...]) -> None:
    for row in rows:
        total = totals.setdefault(
            tuple(row[name] for name in key), row | {"count": 0, "total_ns": 0}
        )
        total["count"] += row["count"]
        total["total_ns"] += row["total_ns"]
        total["mean_ns"] = total["total_ns"] // total["count"]
        total["max_ns"] = max(total["max_ns"], row["max_ns"])


def _longest(totals: dict[tuple[Any, ...], Row], top: int) -> list[Row]:
    return sorted(totals.values(), key=lambda row: (-row["total_ns"], row["name"] or ""))[:top]


def _job_numbers(ranks: Ranks) -> dict[int, int]:
    """By place. Captures whose times overlap are ranks of one job; names repeat in the next."""
    spans = []
    for place, part in enumerate(ranks.parts):
        spans.append((part.peek("start_ns") or 0, part.peek("end_ns"), place))
    jobs, job, latest_end = {}, -1, -1
    for start, end, place in sorted(spans, key=lambda span: span[0]):
        job += start > latest_end
        jobs[place], latest_end = (
            job,
            max(latest_end, start + _USUAL_LENGTH_NS if end is None else end),
        )
    return jobs


def _collectives(shared: Arrivals, labels: list[Any], captures: dict[int, Row]) -> list[Row]:
    shared = shared.take(np.lexsort((shared.group, shared.last, shared.first)))
    names = ("label", "members", "first", "last", "last_place", "last_device")
    rows = zip(*(getattr(shared, name).tolist() for name in names), strict=True)
    return [
        {
            "name": labels[label][0],
            "group": labels[label][1],
            "ranks": members,
            "start_ns": first,
            "spread_ns": last - first,
            "last_rank": captures[place]["rank"],
            "last_capture": captures[place]["capture"],
            "last_device": device,
        }
        for label, members, first, last, place, device in rows
    ]
