"""Joining one device's tasks to the tracks that launched them."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    KeyIndex,
    intern_rows,
    packed,
    put,
    rank_in_group,
    take,
    task_keys,
    where,
)
from mscodec.analysis._device.aicpu import expanded_task_streams
from mscodec.analysis._device.flips import count_batches
from mscodec.analysis._device.tasks import DeviceLogs, DeviceTasks
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._joining.lost_flips import FlipRepair
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import counted


class Joined(DeviceTasks):
    device: Array
    batch: Array
    track: Array
    #: Whether this is the outer task of sub-tasks.
    is_outer: Array


def join(reader: Reader, device: int, logs: DeviceLogs, tracks: Tracks) -> tuple[Joined, Array]:
    """The tasks with their tracks, and the rows of the tracks that are left over."""
    tasks, rows = logs.tasks, tracks.on_device(device)
    batch = np.zeros(len(tasks), np.int32)
    if reader.counts_flips:
        batch = count_batches(logs.flips, tasks.stream, tasks.begin, tasks.task)
        repair = FlipRepair(reader, device, logs, batch, tracks, rows)
        repair.restore_lost()
    blank = np.zeros(len(rows), np.int32)
    host_keys = task_keys(
        blank if reader.is_wide else take(tracks.stream, rows),
        take(tracks.batch, rows) if reader.counts_flips else blank,
        take(tracks.task, rows),
    )
    keys, index = task_keys(tasks.stream, batch, tasks.task), KeyIndex(host_keys)
    found = index.find(keys)
    unmatched = where(put(len(rows), found) < 0)
    if len(unmatched) and reader.counts_flips and repair.move_misplaced(rows[unmatched]):
        keys = task_keys(tasks.stream, batch, tasks.task)
        found = index.find(keys)
    has_unique_keys = reader.counts_flips or reader.is_wide
    if index.repeats or not has_unique_keys:
        found = _pair_in_order(reader, device, tasks, found, index.find(host_keys), tracks, rows)
    if len(unmatched) or not has_unique_keys:
        unmatched = where(put(len(rows), found) < 0)
    track = take(rows, found)

    is_outer = np.zeros(len(tasks), bool)
    if (is_sub := tasks.context >= 0).any():
        is_outer = ~is_sub & (KeyIndex(keys[is_sub]).find(keys) >= 0)
    if not has_unique_keys:
        batch = take(tracks.batch, track, 0)
    devices = np.full(len(tasks), device, np.int32)
    joined = Joined(**vars(tasks), device=devices, batch=batch, track=track, is_outer=is_outer)
    if reader.is_wide:
        joined.stream = take(tracks.stream, track)
        if len(untracked := where(track < 0)):
            joined.stream[untracked] = expanded_task_streams(reader, device, tasks.task[untracked])
    return joined, rows[unmatched]


def _pair_in_order(
    reader: Reader,
    device: int,
    tasks: DeviceTasks,
    key: Array,
    host_key: Array,
    tracks: Tracks,
    rows: Array,
) -> Array:
    """Where keys repeat, the k-th task takes the k-th track. A key is its last track's number."""
    track_count = take(np.bincount(host_key, minlength=len(rows)), key, 0)
    repeat = _repeats(key, tasks.context)
    host_repeat = rank_in_group(host_key, take(tracks.tick, rows))
    found = KeyIndex(packed(host_key, host_repeat)).find(packed(key, repeat))
    takes_all = track_count == 1
    if not reader.counts_flips and not reader.is_wide:
        return np.where(takes_all & tracks.is_static(take(rows, key)), key, found)
    runs = np.zeros(len(rows) + 1, np.int32)
    np.maximum.at(runs, key, repeat + 1)
    if (unclear := (track_count > 1) & (runs[key] != track_count)).any():
        reader.report(
            "ambiguous_task",
            f"device {device} ran {unclear.sum()} tasks whose ids fit several launches",
            "they are kept without a name",
            unclear.sum(),
        )
    if reader.is_wide and (count := int(np.sum((track_count > 1) & ~unclear))):
        message = f"device {device} ran {counted(count, 'task')} whose id several launches share"
        reader.report("repeated_task_id", message, "they are paired in order of time", count)
    return np.where(takes_all, key, np.where(unclear, np.int32(-1), found))


def _repeats(key: Array, context: Array) -> Array:
    """How often each task's key ran before. A sub-task goes with the outer task begun last."""
    repeat = rank_in_group(intern_rows(key, context)[0])
    if (is_sub := context >= 0).any():
        order = np.argsort(key, kind="stable")
        outer = np.maximum.accumulate(np.where(is_sub[order], -1, np.arange(len(key))))
        follows = is_sub[order] & (outer >= 0) & (key[order[outer]] == key[order])
        # An outer task that begins at the very same tick is sorted after its sub-task.
        repeat[order[follows]] = np.maximum(repeat[order[follows]], repeat[order[outer[follows]]])
    return repeat
