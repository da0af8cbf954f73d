"""Device tasks: the begins and ends of one device's logs, paired."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from mscodec._columns import Array, Columns, KeyIndex, distinct, group_starts, take, where
from mscodec.analysis._device.flips import Flips
from mscodec.analysis._device.logs import LOG_DTYPE, LogPairer
from mscodec.analysis._reading.reader import Reader
from mscodec.capture import Stream
from mscodec.records import (
    EntryType,
    HwtsEntryType,
    HwtsLog,
    Record,
    StarsLog,
    SubTaskType,
    TaskFlip,
    TaskState,
    WideEntryType,
    WideStarsLog,
)

_LAYOUTS: dict[type[Record], str] = {StarsLog: "stars", WideStarsLog: "wide_stars", HwtsLog: "hwts"}
_SUB_TASK_TYPE = 0x100
_STARTED, _ENDED = 1, 2


class Pairs(Columns):
    #: stream << 49 | (context + 1) << 32 | task
    key: Array
    begin: Array
    end: Array
    type: Array

    @classmethod
    def empty(cls, count: int) -> Pairs:
        return cls(*(np.empty(count, kind) for kind in (np.uint64, np.uint64, np.uint64, np.int32)))


class TaskFilter(Protocol):
    def add(self, pairs: Pairs) -> None: ...
    def finish(self) -> Pairs: ...


class DeviceTasks(Columns):
    """In order of begin tick. `context` is -1 for a task that is no sub-task."""

    stream: Array
    task: Array
    context: Array
    begin: Array
    end: Array
    type: Array


class DeviceLogs(NamedTuple):
    tasks: DeviceTasks
    flips: Flips
    #: The logs that have no partner.
    unpaired: Array


def device_type_name(reader: Reader, value: int) -> str:
    if value >= _SUB_TASK_TYPE:
        return SubTaskType.label_of(value - _SUB_TASK_TYPE)
    if reader.is_wide:
        return WideEntryType.label_of(value)
    if reader.is_stars:
        return EntryType.label_of(value)
    return HwtsEntryType.label_of(value) if value <= HwtsEntryType.MAX_SQE else "Other"


def track_streams(reader: Reader, stored: Array) -> Array:
    """The stream ids in `ts_track` records, without the flag bits above them."""
    return (stored & np.uint16(0x7FFF if reader.is_expanded else 0x7FF)).astype(np.int32)


def log_streams(reader: Reader, device: int) -> list[tuple[Stream, str]]:
    return [(s, layout) for cls, layout in _LAYOUTS.items() for s in reader.streams(cls, device)]


def read_device(reader: Reader, device: int) -> DeviceLogs:
    pairs, unpaired = read_pairs(reader, device, reader.task_filter(device))
    return DeviceLogs(_in_order(pairs), read_flips(reader, device), unpaired)


def read_pairs(reader: Reader, device: int, task_filter: TaskFilter | None) -> tuple[Pairs, Array]:
    """The device's tasks, or those that pass `task_filter`; and the logs that have no partner."""
    parts = [_read_logs(reader, *item, task_filter) for item in log_streams(reader, device)]
    if reader.chip.times_ai_cpu_by_notes:
        parts.append(pair_exactly(_ai_cpu_logs(reader, device)))
    unpaired = [unpaired for _, unpaired in parts if len(unpaired)]
    pairs = Pairs.concat([pairs for pairs, _ in parts] or [Pairs.empty(0)])
    return pairs, np.concatenate(unpaired) if unpaired else np.zeros(0, LOG_DTYPE)


def read_flips(reader: Reader, device: int) -> Flips:
    flips = reader.columns(TaskFlip, ("stream_id", "timestamp", "task_id", "flip_num"), device)
    stream = track_streams(reader, flips["stream_id"])
    return Flips(stream, flips["timestamp"], flips["task_id"], flips["flip_num"])


def _read_logs(
    reader: Reader, stream: Stream, layout: str, task_filter: TaskFilter | None
) -> tuple[Pairs, Array]:
    pairer, size = LogPairer(layout, reader.is_expanded), 32 if layout == "wide_stars" else 64
    if task_filter is None:
        room, filled = Pairs.empty(stream.size // size // 2), 0
        for view in reader.views(stream, None):
            filled += pairer.feed(view, *vars(room[filled:]).values())
        pairs = room[:filled]
    else:
        for view in reader.views(stream, None):
            room = Pairs.empty(len(view) // size)
            task_filter.add(room[: pairer.feed(view, *vars(room).values())])
        pairs = task_filter.finish()
    if pairer.gaps:
        reader.report(
            "counter_gap",
            f"the logs' own counter jumps {pairer.gaps} times",
            f"at least {pairer.missing} begins or ends are lost, and their tasks with them",
            pairer.missing,
            file=reader.capture._log.relative(stream.paths[0]),
        )
    unpaired = pairer.unpaired()
    # An unpaired end may mean logs out of order: pair the keys that have one again, by tick.
    doubtful = distinct(unpaired["key"][unpaired["is_end"] == 1])
    if not len(doubtful):
        return pairs, unpaired
    redo = KeyIndex(doubtful).find(pairs.key) >= 0
    again = pairs.take(redo)
    logs = [
        make_logs(again.key, again.begin, again.type, 0),
        make_logs(again.key, again.end, again.type, 1),
    ]
    again, unpaired = pair_exactly(np.concatenate([*logs, unpaired]))
    return Pairs.concat([pairs.take(~redo), again]), unpaired


def make_logs(key: Array, tick: Array, kind: Array | int, is_end: Array | int) -> Array:
    logs = np.empty(len(key), LOG_DTYPE)
    logs["key"], logs["tick"], logs["type"], logs["is_end"] = key, tick, kind, is_end
    return logs


def _ai_cpu_logs(reader: Reader, device: int) -> Array:
    """On the 910, the scheduler's notes are the only times of AI CPU tasks."""
    notes = reader.columns(TaskState, None, device)
    rows = (notes["entry_type"] == EntryType.AI_CPU) & np.isin(notes["state"], (_STARTED, _ENDED))
    stream = track_streams(reader, notes["stream_id"][rows]).astype(np.uint64)
    key = stream << np.uint64(49) | notes["task_id"][rows]
    return make_logs(
        key, notes["timestamp"][rows], EntryType.AI_CPU, notes["state"][rows] == _ENDED
    )


def pair_exactly(logs: Array) -> tuple[Pairs, Array]:
    """Pairs a key's logs in order, if it has as many begins as ends and no end comes too early.

    Otherwise an end takes the latest begin at or before it, if that is still free.
    """
    begins = ends = np.zeros(0, np.int32)
    if len(logs):
        logs = logs[np.lexsort((logs["is_end"], logs["tick"], logs["key"]))]
        is_end, first = logs["is_end"] == 1, group_starts(logs["key"])
        starts, group = where(first), np.cumsum(first) - 1
        step = np.where(is_end, -1, 1)
        depth = np.cumsum(step)
        depth -= (depth - step)[starts][group]
        balanced = (np.add.reduceat(step, starts) == 0) & (np.minimum.reduceat(depth, starts) >= 0)
        in_order = balanced[group]
        adjacent = where(~in_order[1:] & is_end[1:] & ~is_end[:-1] & ~first[1:])
        begins = np.concatenate([where(in_order & ~is_end), adjacent])
        ends = np.concatenate([where(in_order & is_end), adjacent + 1])
    pairs = Pairs(
        logs["key"][begins], logs["tick"][begins], logs["tick"][ends], logs["type"][begins]
    )
    return pairs, np.delete(logs, np.concatenate([begins, ends]))


def _in_order(pairs: Pairs) -> DeviceTasks:
    order = np.argsort(pairs.begin, kind="stable").astype(np.int32)
    begin = take(pairs.begin, order)
    if (ties := begin[1:] == begin[:-1]).any():  # by stream, task and context; outer ones last
        tied = where(np.append(ties, False) | np.append(False, ties))
        key = pairs.key[order[tied]]
        context = (key >> np.uint64(32)) - np.uint64(1) & np.uint64(0x1FFFF)
        by = (context, key.astype(np.uint32), key >> np.uint64(49), begin[tied])
        order[tied] = order[tied[np.lexsort(by)]]
    return DeviceTasks(
        *split_keys(take(pairs.key, order)), begin, take(pairs.end, order), take(pairs.type, order)
    )


def split_keys(keys: Array) -> tuple[Array, Array, Array]:
    """The stream, task and context of each key of `Pairs`."""
    halves = keys.view(np.uint32).reshape(-1, 2)
    task, high = halves[:, 0].copy(), halves[:, 1].copy()
    context = (high & np.uint32(0x1FFFF)).view(np.int32)
    context -= 1
    high >>= np.uint32(17)
    return high.view(np.int32), task, context
