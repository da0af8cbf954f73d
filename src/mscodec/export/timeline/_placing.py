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
from mscodec.export.timeline._sheet import Group, PlacedCounter, PlacedSlices, Sheet, Track

_HOST_DEVICE = 31


class Placement:
    """Lays out the captures of one file in turn, from the Unix time `origin`."""

    def __init__(self, origin: int, vendor: bool, first_id: int) -> None:
        self._origin, self._vendor = origin, vendor
        self._arrows = Arrows(vendor)
        # One count serves pids and tids, as Perfetto reads meaning into equal ones.
        self._ids = itertools.count(first_id)
        self._vendor_pids: set[int] = set()

    def sheet(self, scene: Scene, owner: str) -> Sheet:
        """`owner` tells this capture's processes from those of the others."""
        sheet = Sheet()
        slices = [batch for batch in scene.batches if isinstance(batch, Slices)]
        spread = _as_given if self._vendor else _nested
        spreads = scene.reader.run(*(partial(spread, batch) for batch in slices))
        slices_of, counters_of = defaultdict(list), defaultdict(list)
        for own_slices, own_spread in zip(slices, spreads, strict=True):
            slices_of[own_slices.process].append((own_slices, own_spread))
        for counter in (batch for batch in scene.batches if isinstance(batch, Counter)):
            counters_of[counter.process].append(counter)
        drawn = dict.fromkeys(batch.process for batch in scene.batches if len(batch.start))
        for process in sorted(drawn, key=_place):
            sheet.groups.append(group := self._group(scene, process, owner))
            shift = scene.shift(process, self._origin) + self._origin * self._vendor
            lanes: list[tuple[Lane, Track]] = []
            for batch, (order, track, needed) in slices_of[process]:
                own = self._tracks(group.pid, batch, needed)
                sheet.slices.append(PlacedSlices(batch, shift, order, track, [t for _, t in own]))
                lanes += own
            if not self._vendor:
                for _, own_track in sorted(lanes, key=lambda p: (not p[0].leads, p[0].tid)):
                    own_track.tid = next(self._ids)
            sheet.counters += [
                PlacedCounter(counter, shift, Track(group.pid, next(self._ids), counter.name))
                for counter in counters_of[process]
            ]
        sheet.ends = self._arrows.between(sheet.slices, scene)
        return sheet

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
        """Where the vendor's would collide, the process id in it goes up."""
        stated = (integer(folder.info.get("pid")) for folder in scene.reader.capture.folders)
        process_id = next((pid for pid in stated if pid is not None and 0 <= pid < 2**32), 0)
        device = _HOST_DEVICE if process.device is None else process.device % 32
        pid = process_id * 1024 + process.sort_index * 32 + device
        while pid in self._vendor_pids:
            pid += 1024
        self._vendor_pids.add(pid)
        return pid

    def _tracks(self, pid: int, batch: Slices, needed: Array) -> list[tuple[Lane, Track]]:
        tracks = []
        for lane, count in zip(batch.lanes, needed.tolist(), strict=True):
            name = f"{lane.name} {lane.part}" if lane.part and not self._vendor else lane.name
            names = [name, *(f"{name} ({number})" for number in range(2, count + 1))][:count]
            tracks += [(lane, Track(pid, lane.tid, name)) for name in names]
        return tracks


def _place(process: Process) -> tuple[int, int]:
    return -1 if process.device is None else process.device, process.sort_index


def _as_given(batch: Slices) -> tuple[Array, Array, Array]:
    order, track = np.arange(len(batch.kind), dtype=np.int32), take(batch.lane, batch.kind)
    return order, track, np.ones(len(batch.lanes), np.int32)


def _nested(batch: Slices) -> tuple[Array, Array, Array]:
    """The order of the rows, the track of each, and how many tracks each lane needs."""
    start, end = (np.ascontiguousarray(times, np.int64) for times in (batch.start, batch.end))
    kind, lane = (np.ascontiguousarray(codes, np.int32) for codes in (batch.kind, batch.lane))
    order, starts, offsets = sort_by(start, kind, len(batch.lanes), lane)
    return order, *nest(order, starts, offsets, end)
