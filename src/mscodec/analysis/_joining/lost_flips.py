"""Repairing the batch ids of streams on which a flip is lost or damaged.

One wrong flip would give every later task of its stream the name of another task, or none.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import (
    Array,
    KeyIndex,
    intern_rows,
    last_before,
    packed,
    rank_in_group,
    sort_by,
    sortable,
    take,
)
from mscodec.analysis._device.flips import restore_flips
from mscodec.analysis._device.tasks import DeviceLogs
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._reading.timebase import SKEW_NS
from mscodec.capture._internal import counted

_INFERRED = "batches are inferred from task ids and times"


class FlipRepair:
    """Changes in place the `batch` of one device's tasks, and that of its tracks at `rows`."""

    def __init__(
        self,
        reader: Reader,
        device: int,
        logs: DeviceLogs,
        batch: Array,
        tracks: Tracks,
        rows: Array,
    ) -> None:
        self._reader, self._device, self._batch = reader, device, batch
        self._tasks, self._tracks, self._rows = logs.tasks, tracks, rows
        self._sides = logs.flips, tracks.flips(device)
        if count := sum(int(flips.is_damaged.sum()) for flips in self._sides):
            message = f"device {device} has {counted(count, 'flip')} with an impossible task id"
            reader.report("flip_mismatch", message, "the id is ignored", count)

    def restore_lost(self) -> None:
        """Repairs the streams on which host and device have different numbers of flips."""
        tasks, tracks, batch = self._tasks, self._tracks, self._batch
        on_device, on_host = (flips.counts() for flips in self._sides)
        repaired = {}
        for stream, own, launched in self._each(
            {s for s, _ in on_device.items() ^ on_host.items()}
        ):
            lacking = on_host.get(stream, 0) - on_device.get(stream, 0)
            if lacking < 0:
                restored = restore_flips(launched, tracks.tick, tracks.task, tracks.batch, -lacking)
            elif tracks.is_static(launched).any():  # a graph's ids step back on every run
                restored = 0
            else:
                restored = restore_flips(own, tasks.begin, tasks.task, batch, lacking)
            by_time = self._batches_by_time(own, launched)
            if restored or (by_time != batch[own]).any():  # else those flips come after all tasks
                batch[own], repaired[stream] = by_time, abs(lacking)
        if repaired:
            stream, *others = repaired
            self._reader.report(
                "flip_mismatch",
                f"stream {stream} of device {self._device} has {on_host.get(stream, 0)} flips on "
                f"the host and {on_device.get(stream, 0)} on the device"
                + (f", and {len(others):,} more of its streams differ too" if others else ""),
                _INFERRED,
                sum(repaired.values()),
            )

    def move_misplaced(self, unmatched_tracks: Array) -> bool:
        """Changes batches if more launches then find their task. Returns whether it did."""
        tracks, task, batch = self._tracks, self._tasks.task, self._batch
        flipped = {stream for flips in self._sides for stream in flips.counts()}
        moved = []
        for stream, own, launched in self._each(
            flipped & {*tracks.stream[unmatched_tracks].tolist()}
        ):
            by_time = self._batches_by_time(own, launched, on_trial=True)
            by_time = np.where(by_time < 0, batch[own], by_time)
            launches = _repeat_keys(tracks.batch[launched], tracks.task[launched])
            before, after = (
                np.count_nonzero(KeyIndex(_repeat_keys(batches, task[own])).find(launches) >= 0)
                for batches in (batch[own], by_time)
            )
            if after > before:
                batch[own] = by_time
                moved.append(stream)
        if moved:
            message = f"stream {moved[0]} of device {self._device} has a flip at the wrong time"
            self._reader.report("flip_mismatch", message, _INFERRED, len(moved))
        return bool(moved)

    def _each(self, streams: set[int]) -> Iterator[tuple[int, Array, Array]]:
        """Each of the streams that has both tasks and tracks, with the rows of those."""
        if not streams:
            return
        codes = np.full(1 << 16, -1, np.int32)
        codes[sorted(streams)] = np.arange(len(streams))

        def grouped(column: Array) -> list[Array]:
            rows, _, offsets = sort_by(
                np.zeros(len(column), np.uint64), column, len(streams), codes
            )
            return np.split(rows, offsets[1:-1])

        groups = grouped(self._tasks.stream), grouped(take(self._tracks.stream, self._rows))
        for stream, own, places in zip(sorted(streams), *groups, strict=True):
            if len(own) and len(places):
                yield stream, own, self._rows[places]

    def _batches_by_time(self, own: Array, launched: Array, on_trial: bool = False) -> Array:
        """The batches of one stream's tasks, at `own`, by the launches of that stream.

        A task runs after its launch, and no queue is a whole batch long: so a task belongs to the
        latest launch of its id that precedes it.
        """
        host, clock, tracks = self._reader.host_time, self._reader.times[self._device], self._tracks
        current, host_batches = self._batch[own], tracks.batch[launched]
        if not (host.is_anchored and clock.is_anchored and (current.any() or host_batches.any())):
            return np.asarray(current)
        ids = KeyIndex(tracks.task[launched])
        times = sortable(host.ns(tracks.tick[launched]))
        order, times, offsets = sort_by(times, ids.find(tracks.task[launched]), len(launched))
        ran, task = clock.ns(self._tasks.end[own]), ids.find(self._tasks.task[own])
        surely, perhaps, ever = (
            take(
                host_batches[order], last_before(times, offsets, sortable(limit), task, or_at=True)
            )
            for limit in (ran, ran + SKEW_NS, np.full_like(ran, 2**62))
        )
        too_high = (current > perhaps) & (ever >= 0)
        # A few tasks of a batch that has no launch for them have just lost their tracks.
        if not on_trial and 2 * (too_high & (perhaps >= 0)).sum() <= len(own):
            too_high &= current <= ever
        wrong = (current < surely) | too_high
        return np.where(wrong, np.where(surely >= 0, surely, perhaps), current)


def _repeat_keys(batch: Array, task: Array) -> Array:
    """Keys that tell the repeats of an id apart, as a misplaced flip puts two batches in one."""
    return packed(batch, rank_in_group(intern_rows(batch, task)[0]) << 16 | task.view(np.int32))
