"""Mending the batch ids of streams on which host and device count different flips."""

from __future__ import annotations

import numpy as np

from mscodec.analysis._columns import Array, sortable
from mscodec.analysis._device.flips import restore_flips
from mscodec.analysis._device.tasks import DeviceLogs, DeviceTasks
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._native.gather import take
from mscodec.analysis._native.search import last_before, sort_by
from mscodec.analysis._source import Source

# The two clocks are anchored apart, and can disagree by some microseconds.
_SKEW_NS = 100_000


def reconcile_flips(
    source: Source, device: int, logs: DeviceLogs, batch: Array, tracks: Tracks, rows: Array
) -> None:
    """A flip that one side lost would shift every later task onto another's name."""
    tasks, here, there = logs.tasks, logs.flips.counts(), tracks.flips(device).counts()
    streams = sorted({stream for stream, _ in here.items() ^ there.items()})
    if not streams:
        return
    mended = {}
    groups = _rows_of(streams, tasks.stream), _rows_of(streams, take(tracks.stream, rows))
    for stream, own, places in zip(streams, *groups, strict=True):
        lacking, launched = there.get(stream, 0) - here.get(stream, 0), rows[places]
        if not len(own) or not len(launched):
            continue
        if lacking < 0:
            restored = restore_flips(launched, tracks.tick, tracks.task, tracks.batch, -lacking)
        elif tracks.is_static(launched).any():  # a graph's ids step back on every run
            restored = 0
        else:
            restored = restore_flips(own, tasks.begin, tasks.task, batch, lacking)
        moved = _settle_by_time(source, device, tasks.take(own), own, batch, tracks, launched)
        if restored or moved:  # otherwise the flips in question come after all tasks
            mended[stream] = abs(lacking)
    if mended:
        stream, *others = mended
        source.report(
            "flip_mismatch",
            f"stream {stream} of device {device} has {there.get(stream, 0)} flips on the host "
            f"and {here.get(stream, 0)} on the device"
            + (f", and {len(others):,} more of its streams differ too" if others else ""),
            "batches are inferred from task ids and times",
            sum(mended.values()),
        )


def _rows_of(streams: list[int], column: Array) -> list[Array]:
    """The rows of each of these streams, found in one pass."""
    codes = np.full(1 << 16, -1, np.int32)
    codes[streams] = np.arange(len(streams))
    rows, _, offsets = sort_by(np.zeros(len(column), np.uint64), column, len(streams), codes)
    return np.split(rows, offsets[1:-1])


def _settle_by_time(
    source: Source,
    device: int,
    tasks: DeviceTasks,
    own: Array,
    batch: Array,
    tracks: Tracks,
    launched: Array,
) -> bool:
    """Correct the batches of one stream's tasks, at `own`; returns whether any was wrong.

    A task runs after its launch, and no queue is a whole round deep: so a task belongs to the
    latest launch of its id that precedes it.
    """
    current, rounds = batch[own], tracks.batch[launched]
    if not (source.host_time.is_anchored and source.times[device].is_anchored):
        return False
    if not current.any() and not rounds.any():
        return False
    times, ids = sortable(source.host_time.ns(tracks.tick[launched])), tracks.task[launched]
    order, times, offsets = sort_by(times, ids.view(np.int32), int(ids.max()) + 1)
    ran, task = source.times[device].ns(tasks.end), tasks.task.view(np.int32)
    surely, perhaps, ever = (
        take(rounds[order], last_before(times, offsets, sortable(limit), task, or_at=True))
        for limit in (ran, ran + _SKEW_NS, np.full_like(ran, 2**62))
    )
    too_high = (current > perhaps) & (ever >= 0)
    # A few tasks of a round that has no launch for them have just lost their tracks.
    if 2 * (too_high & (perhaps >= 0)).sum() <= len(own):
        too_high &= current <= ever
    wrong = (current < surely) | too_high
    batch[own[wrong]] = np.where(surely >= 0, surely, perhaps)[wrong]
    return bool(wrong.any())
