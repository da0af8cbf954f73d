"""Gives processes and lanes their numbers, which no two captures of a file share."""

from __future__ import annotations

import itertools
from collections import defaultdict
from functools import partial

import numpy as np

from mscodec._columns import Array, sort_by, take
from mscodec.capture._internal import integer
from mscodec.export.timeline._arrows import Arrows
from mscodec.export.timeline._axis import Scene
from mscodec.export.timeline._model import Counter, Lane, Process, Slices
from mscodec.export.timeline._nesting import nest
from mscodec.export.timeline._placed import Group, PlacedCounter, PlacedScene, PlacedSlices, Track

_HOST_DEVICE = 31


class Placement:
    """Places the captures of one file in turn, from the Unix time `origin`."""

    def __init__(self, origin: int, vendor: bool, first_id: int) -> None:
        self._origin, self._vendor = origin, vendor
        self._arrows = Arrows(vendor)
        # Pids and tids share one count, as Perfetto gives equal ones a special meaning.
        self._ids = itertools.count(first_id)
        self._vendor_pids: set[int] = set()

    def place(self, scene: Scene, owner: str) -> PlacedScene:
        """`owner` tells this capture's processes from those of the others."""
        placed = PlacedScene()
        slices = [drawing for drawing in scene.drawings if isinstance(drawing, Slices)]
        spread = _as_given if self._vendor else _nested
        spreads = scene.reader.run(*(partial(spread, drawing) for drawing in slices))
        slices_of, counters_of = defaultdict(list), defaultdict(list)
        for own_slices, own_spread in zip(slices, spreads, strict=True):
            slices_of[own_slices.process].append((own_slices, own_spread))
        for counter in (drawing for drawing in scene.drawings if isinstance(drawing, Counter)):
            counters_of[counter.process].append(counter)
        drawn = dict.fromkeys(drawing.process for drawing in scene.drawings if len(drawing.start))
        for process in sorted(drawn, key=_sort_key):
            placed.groups.append(group := self._group(scene, process, owner))
            shift = scene.shift(process, self._origin) + self._origin * self._vendor
            lanes: list[tuple[Lane, Track]] = []
            for drawing, (order, track, needed) in slices_of[process]:
                own = self._tracks(group.pid, drawing, needed)
                tracks = [own_track for _, own_track in own]
                placed.slices.append(PlacedSlices(drawing, shift, order, track, tracks))
                lanes += own
            if not self._vendor:
                for _, own_track in sorted(lanes, key=lambda p: (not p[0].leads, p[0].tid)):
                    own_track.tid = next(self._ids)
            placed.counters += [
                PlacedCounter(counter, shift, Track(group.pid, next(self._ids), counter.name))
                for counter in counters_of[process]
            ]
        placed.ends = self._arrows.between(placed.slices, scene)
        return placed

    def _group(self, scene: Scene, process: Process, owner: str) -> Group:
        labels = [
            owner,
            "CPU" if process.device is None else f"NPU {process.device}",
            "" if scene.is_anchored(process) else "start time unknown",
        ]
        label = ", ".join(filter(None, labels))
        if self._vendor:
            return Group(self._vendor_pid(scene, process), process.name, label, process.sort_index)
        pid = next(self._ids)
        is_plain = not owner and len(scene.reader.devices) < 2 and scene.is_anchored(process)
        return Group(pid, process.name, label, pid, needs_label=not is_plain)

    def _vendor_pid(self, scene: Scene, process: Process) -> int:
        """The vendor's pid. If that is already in use, the process id in it goes up."""
        stated = (integer(folder.info.get("pid")) for folder in scene.reader.capture.folders)
        process_id = next((pid for pid in stated if pid is not None and 0 <= pid < 2**32), 0)
        device = _HOST_DEVICE if process.device is None else process.device % 32
        pid = process.pid or process_id * 1024 + process.sort_index * 32 + device
        while pid in self._vendor_pids:
            pid += 1024
        self._vendor_pids.add(pid)
        return pid

    def _tracks(self, pid: int, drawing: Slices, needed: Array) -> list[tuple[Lane, Track]]:
        tracks = []
        for lane, count in zip(drawing.lanes, needed.tolist(), strict=True):
            name = f"{lane.name} {lane.part}" if lane.part and not self._vendor else lane.name
            names = [name, *(f"{name} ({number})" for number in range(2, count + 1))][:count]
            place = lane.sort_index if self._vendor else None
            tracks += [(lane, Track(pid, lane.tid, name, place)) for name in names]
        return tracks


def _sort_key(process: Process) -> tuple[int, int]:
    return -1 if process.device is None else process.device, process.sort_index


def _as_given(drawing: Slices) -> tuple[Array, Array, Array]:
    order, track = np.arange(len(drawing.kind), dtype=np.int32), take(drawing.lane, drawing.kind)
    return order, track, np.ones(len(drawing.lanes), np.int32)


def _nested(drawing: Slices) -> tuple[Array, Array, Array]:
    """The order of the rows, the track of each, and how many tracks each lane needs."""
    start, end = (np.ascontiguousarray(times, np.int64) for times in (drawing.start, drawing.end))
    kind, lane = (np.ascontiguousarray(codes, np.int32) for codes in (drawing.kind, drawing.lane))
    order, starts, offsets = sort_by(start, kind, len(drawing.lanes), lane)
    return order, *nest(order, starts, offsets, end)
