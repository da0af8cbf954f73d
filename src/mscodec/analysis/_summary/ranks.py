"""Comparing ranks: their summaries side by side, and who keeps each collective waiting."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import asdict
from functools import partial
from typing import Any, Generic, TypeVar, cast

import numpy as np

from mscodec._columns import Array, Columns, group_starts, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Contents
from mscodec.analysis._summary.capture import summarize
from mscodec.analysis._summary.torch import added_up
from mscodec.analysis._summary.types import (
    CaptureSummary,
    Collective,
    HostCall,
    HostOp,
    Kernel,
    Problem,
    Summary,
    TorchOp,
)
from mscodec.analysis._tables.table import contents_of

_Row = TypeVar("_Row", Kernel, HostCall, HostOp)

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


class _Sums(Generic[_Row]):
    """One list of the captures' summaries, added up. `key` tells its rows apart."""

    def __init__(self, key: Callable[[_Row], object], top: int) -> None:
        self._key: Callable[[_Row], object] = key
        self._top = top
        self._totals: dict[object, _Row] = {}

    def add(self, rows: list[_Row]) -> None:
        """Only the longest `rows` stay in that list."""
        for row in rows:
            if (total := self._totals.get(key := self._key(row))) is None:
                self._totals[key] = copy(row)
                continue
            total["count"] += row["count"]
            total["total_ns"] += row["total_ns"]
            total["mean_ns"] = total["total_ns"] // total["count"]
            total["max_ns"] = max(total["max_ns"], row["max_ns"])
        del rows[self._top :]

    def longest(self) -> list[_Row]:
        rows = sorted(self._totals.values(), key=lambda row: (-row["total_ns"], row["name"] or ""))
        return rows[: self._top]


def _report(
    analysis: Analysis, pattern: str | None, by_type: bool
) -> tuple[CaptureSummary, Contents, list[Any], dict[str, Array]]:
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
    return summarize(analysis, pattern, by_type), contents_of(analysis), names, columns


def _renumbered(name: str, index: int) -> str:
    stem, _, run = name.rsplit("_", 2)
    return f"{stem}_{index}_{run}"


def compare(ranks: Ranks, top: int, pattern: str | None, by_type: bool) -> Summary:
    """Each capture's figures are merged as they arrive, so memory does not grow with them."""
    captures: dict[int, CaptureSummary] = {}
    contents: list[Contents] = []
    kernels = _Sums[Kernel](lambda row: (row["name"], row["op_type"], row["task_type"]), top)
    host_calls = _Sums[HostCall](lambda row: (row["name"], row["level"]), top)
    host_ops = _Sums[HostOp](lambda row: row["name"], top)
    torch_ops: list[TorchOp] = []
    labels: dict[tuple[str, str | None], int] = {}
    arrivals: list[Arrivals] = []
    jobs, unmerged = _job_numbers(ranks), 0
    for place, (summary, selected, names, ops) in ranks.each(
        "summing up", partial(_report, pattern=pattern, by_type=by_type)
    ):
        kernels.add(summary["kernels"])
        host_calls.add(summary["host_calls"])
        host_ops.add(summary["host_ops"])
        torch_ops = added_up([torch_ops, summary["torch_ops"]])
        del summary["torch_ops"][top:]
        captures[place] = summary
        contents.append(selected)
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
    ranks.refuse_empty(contents)
    problems, whole = ranks.problems(), max(sum(c["kernel_ns"] for c in captures.values()), 1)
    every = Arrivals.concat(arrivals).merged()
    shared = every.take(every.members > 1)
    delays = _delays(shared)
    for place, summary in captures.items():
        summary["problems"] = [cast(Problem, asdict(p)) for p in problems[summary["capture"]]]
        for device in summary["devices"]:
            caused = delays.get((place, device["device"]), [])
            device["arrived_last"], device["kept_waiting_ns"] = len(caused), sum(caused)
    return {
        "captures": [captures[place] for place in sorted(captures)],
        "failed": [part.name for place, part in enumerate(ranks.parts) if place not in captures],
        "kernels": [{**row, "share": row["total_ns"] / whole} for row in kernels.longest()],
        "host_calls": host_calls.longest(),
        "host_ops": host_ops.longest(),
        "torch_ops": torch_ops[:top],
        "collectives": _collectives(shared, list(labels), captures),
    }


def _delays(shared: Arrivals) -> dict[tuple[int, int], list[int]]:
    """By the place and the device that arrived last, how long the first had waited each time."""
    late, delays = shared.take(shared.last > shared.first), defaultdict(list)
    columns = late.last_place, late.last_device, late.last - late.first
    for place, device, ns in zip(*(c.tolist() for c in columns), strict=True):
        delays[place, device].append(ns)
    return delays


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


def _collectives(
    shared: Arrivals, labels: list[Any], captures: dict[int, CaptureSummary]
) -> list[Collective]:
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
