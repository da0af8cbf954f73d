"""Who arrives last at each collective."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from mscodec._columns import Array, Columns, group_starts, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._summary.types import CaptureSummary, Collective

#: A capture's collectives: the name and the group's name of each, and columns.
Arrived = tuple[list[Any], dict[str, Array]]


class _Arrivals(Columns):
    """A row for each collective. It has the same name and group on every rank."""

    run: Array
    group: Array
    #: The number of its name and its group's name in a list.
    label: Array
    members: Array
    first: Array
    last: Array
    #: The place of the capture, and the device, that arrived last.
    last_place: Array
    last_device: Array

    def merged(self) -> _Arrivals:
        keys = (self.label, self.group, self.run)
        rows = self.take(np.lexsort((self.last_device, self.last_place, -self.last, *keys)))
        starts = where(group_starts(rows.label, rows.group, rows.run))
        result = rows.take(starts)
        if len(starts):
            result.members = np.add.reduceat(rows.members, starts)
            result.first = np.minimum.reduceat(rows.first, starts)
        return result


def arrivals_of(analysis: Analysis) -> Arrived:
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
    return names, columns


def _renumbered(name: str, index: int) -> str:
    stem, _, run = name.rsplit("_", 2)
    return f"{stem}_{index}_{run}"


class Meetings:
    """Each capture's collectives are merged as they come, so memory does not grow with ranks."""

    def __init__(self) -> None:
        self._labels: dict[tuple[str, str | None], int] = {}
        self._parts: list[_Arrivals] = []
        self._unmerged = 0

    def add(self, place: int, run: int, arrived: Arrived) -> None:
        (names, ops), labels = arrived, self._labels
        count = len(names)
        own = _Arrivals(
            run=np.full(count, run),
            group=ops["group"],
            label=np.array([labels.setdefault(name, len(labels)) for name in names], np.int64),
            members=np.ones(count, np.int64),
            first=ops["start"],
            last=ops["start"],
            last_place=np.full(count, place),
            last_device=ops["device"],
        )
        self._parts.append(own)
        self._unmerged += count
        if self._unmerged > len(self._parts[0]):  # after every capture would be quadratic
            self._parts, self._unmerged = [_Arrivals.concat(self._parts).merged()], 0

    def settle(self, captures: dict[int, CaptureSummary]) -> list[Collective]:
        """Those of several ranks. Notes with each device how often it arrived last."""
        if not self._parts:
            return []
        every = _Arrivals.concat(self._parts).merged()
        shared = every.take(every.members > 1)
        delays = _delays(shared)
        for place, summary in captures.items():
            for device in summary["devices"]:
                caused = delays.get((place, device["device"]), [])
                device["arrived_last"], device["kept_waiting_ns"] = len(caused), sum(caused)
        return _collectives(shared, list(self._labels), captures)


def _delays(shared: _Arrivals) -> dict[tuple[int, int], list[int]]:
    """By the place and the device that arrived last, how long the first had waited each time."""
    late, delays = shared.take(shared.last > shared.first), defaultdict(list)
    columns = late.last_place, late.last_device, late.last - late.first
    for place, device, ns in zip(*(c.tolist() for c in columns), strict=True):
        delays[place, device].append(ns)
    return delays


def _collectives(
    shared: _Arrivals, labels: list[Any], captures: dict[int, CaptureSummary]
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
