"""Joining one device's tasks to the tracks that launched them."""

from __future__ import annotations

import numpy as np

from mscodec.analysis._columns import Array, packed, rank_in_group
from mscodec.analysis._device.flips import count_batches, restore_flips
from mscodec.analysis._device.tasks import DeviceLogs, DeviceTasks
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._native.gather import take
from mscodec.analysis._native.interning import intern_rows
from mscodec.analysis._native.search import KeyIndex, sort_by
from mscodec.analysis._source import Source


class Joined(DeviceTasks):
    device: Array
    batch: Array
    track: Array
    #: Whether this is the outer task of sub-tasks.
    is_outer: Array


def task_keys(stream: Array, batch: Array, task: Array) -> Array:
    halves = np.empty((len(task), 2), np.uint32)
    halves[:, 0] = task
    halves[:, 1] = stream << 16 | batch & 0xFFFF
    return halves.view(np.uint64).reshape(-1)


def join(source: Source, device: int, logs: DeviceLogs, tracks: Tracks) -> Joined:
    tasks, rows = logs.tasks, tracks.on_device(device)
    batch = np.zeros(len(tasks), np.int32)
    if source.counts_flips:
        batch = count_batches(logs.flips, tasks.stream, tasks.begin, tasks.task)
        _reconcile_flips(source, device, logs, batch, tracks, rows)
    blank = np.zeros(len(rows), np.int32)
    host_keys = task_keys(
        blank if source.is_wide else take(tracks.stream, rows),
        take(tracks.batch, rows) if source.counts_flips else blank,
        take(tracks.task, rows),
    )
    keys, index = task_keys(tasks.stream, batch, tasks.task), KeyIndex(host_keys)
    found = index.find(keys)
    if index.repeats or not source.counts_flips:
        found = _pair_in_order(source, device, tasks, found, index.find(host_keys), tracks, rows)
    track = take(rows, found)

    is_outer = np.zeros(len(tasks), bool)
    if (is_sub := tasks.context >= 0).any():
        is_outer = ~is_sub & (KeyIndex(keys[is_sub]).find(keys) >= 0)
    if not source.counts_flips:
        batch = take(tracks.batch, track, 0)
    columns = {
        **vars(tasks),
        "stream": take(tracks.stream, track) if source.is_wide else tasks.stream,
    }
    devices = np.full(len(tasks), device, np.int32)
    return Joined(**columns, device=devices, batch=batch, track=track, is_outer=is_outer)


def _pair_in_order(
    source: Source,
    device: int,
    tasks: DeviceTasks,
    key: Array,
    host_key: Array,
    tracks: Tracks,
    rows: Array,
) -> Array:
    """Where keys repeat, the k-th task takes the k-th track. A key is its last track's number."""
    track_count = take(np.bincount(host_key, minlength=len(rows)), key, 0)
    turn = _turns(key, tasks.context)
    host_turn = rank_in_group(host_key, take(tracks.tick, rows))
    found = KeyIndex(packed(host_key, host_turn)).find(packed(key, turn))
    takes_all = track_count == 1
    if not source.counts_flips:
        return np.where(takes_all & tracks.is_static(take(rows, key)), key, found)
    runs = np.zeros(len(rows) + 1, np.int32)
    np.maximum.at(runs, key, turn + 1)
    if (unclear := (track_count > 1) & (runs[key] != track_count)).any():
        source.report(
            "ambiguous_task",
            f"device {device} ran {unclear.sum()} tasks whose ids fit several launches",
            "they are kept without a name",
            unclear.sum(),
        )
    return np.where(takes_all, key, np.where(unclear, np.int32(-1), found))


def _turns(key: Array, context: Array) -> Array:
    """How often each task's key ran before. A sub-task goes with the outer task begun last."""
    turn = rank_in_group(intern_rows(key, context)[0])
    if (is_sub := context >= 0).any():
        order = np.argsort(key, kind="stable")
        outer = np.maximum.accumulate(np.where(is_sub[order], -1, np.arange(len(key))))
        follows = is_sub[order] & (outer >= 0) & (key[order[outer]] == key[order])
        # An outer task that begins at the very same tick is sorted after its sub-task.
        turn[order[follows]] = np.maximum(turn[order[follows]], turn[order[outer[follows]]])
    return turn


def _reconcile_flips(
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
        shift = _shift(source, device, logs.tasks, own, batch, tracks, launched)
        batch[own] += shift
        if restored or shift:  # otherwise the flips in question come after all tasks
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


def _shift(
    source: Source,
    device: int,
    tasks: DeviceTasks,
    own: Array,
    batch: Array,
    tracks: Tracks,
    launched: Array,
) -> int:
    """By how many batches the device is behind, as when one side's oldest slices were deleted.

    A task runs after its launch, and no queue is a whole round deep: so a task belongs to the
    latest launch of its id that precedes it.
    """
    if not (source.host_time.is_anchored and source.times[device].is_anchored):
        return 0
    for row in own[np.linspace(len(own) - 1, 0, min(len(own), 8)).astype(int)].tolist():
        ran_ns = int(source.times[device].ns(tasks.end[row : row + 1])[0])
        same = launched[tracks.task[launched] == tasks.task[row]]
        # The two clocks are anchored apart, and can disagree by some microseconds.
        same = same[source.host_time.ns(tracks.tick[same]) <= ran_ns + 100_000]
        if len(same):
            return int(tracks.batch[same[tracks.tick[same].argmax()]] - batch[row])
    return 0
