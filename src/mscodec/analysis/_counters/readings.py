"""Handing the hardware counters to the executions that they were read for."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    distinct,
    intern_rows,
    nowhere,
    packed,
    put,
    rank_in_group,
    take,
    where,
)
from mscodec.analysis._counters.formulas import side_by_side
from mscodec.analysis._device.logs import streams_and_tasks
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._joining.runs import Runs, RunsById
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import counted
from mscodec.records import AiCoreProfile, FftsProfile, StarsFunction, SubTaskType, WideFftsProfile

_FFTS_PLUS = 4
_CUBE, _VECTOR = 0, 1
# As plain numbers: numpy takes ten times as long to compare a few rows with an enumeration.
_OF_TASK, _OF_BLOCK = StarsFunction.TASK_COUNTERS.value, StarsFunction.BLOCK_COUNTERS.value
_AIC, _MIX_AIC, _MIX_AIV = (SubTaskType[name].value for name in ("AIC", "MIX_AIC", "MIX_AIV"))
_FFTS_FIELDS = (
    *("function", "stream_word", "task_word", "sub_task_type", "context_id", "core_kind"),
    *("ffts_type", "total_cycles", "counters", "end_time"),
)
_WIDE_FIELDS = (
    *("function", "task_id", "is_main", "is_mix", "overflowed", "core_kind"),
    *("total_cycles", "counters", "begin_time", "end_time"),
)


class Readings(Columns):
    """One reading for each execution that has counters."""

    task: Array
    end_tick: Array
    #: Whether the task's own record is of the vector side.
    on_vector: Array
    is_mix: Array
    #: Places in `values`: for the task's own side, and for the other side of a MIX kernel.
    main: Array
    other: Array


class Counted(NamedTuple):
    readings: Readings
    #: The total cycles, and then each counter: an array with a value for each side that was read.
    values: Array
    #: For each of those sides, on the wide chips: how many ticks it ran, or NaN if damaged.
    ticks: Array | None = None


def read_counters(reader: Reader, device: int, tasks: Tasks, kinds: Kinds) -> Counted | None:
    if reader.streams(WideFftsProfile, device):
        return _read_wide(reader, device, tasks, kinds)
    for cls, read in ((FftsProfile, _read_ffts), (AiCoreProfile, _read_ai_core)):
        if reader.streams(cls, device):
            rows = where(take(kinds.device == device, tasks.kind, False))
            return Counted(*read(reader, device, tasks, kinds, rows))
    return None


def _read_wide(reader: Reader, device: int, tasks: Tasks, kinds: Kinds) -> Counted:
    """Each side of a kernel has a record of its own, and block records add nothing."""
    runs, streams = RunsById(tasks, kinds, device), reader.streams(WideFftsProfile, device)
    found, values, strays = [], [], 0
    own = take(kinds.device == device, tasks.kind, False)
    earliest = tasks.begin_tick.min(initial=2**64 - 1, where=own)
    latest = tasks.end_tick.max(initial=0, where=own)
    for view in chain([memoryview(b"")], *(reader.views(s, WideFftsProfile) for s in streams)):
        fields = WideFftsProfile.to_columns(view, _WIDE_FIELDS)
        begin, end = fields["begin_time"], fields["end_time"]
        fields["task"] = runs.find(fields.pop("task_id"), np.minimum(begin, end), end)
        of_task = fields.pop("function") == StarsFunction.WIDE_TASK_COUNTERS
        if not (kept := of_task & (fields["task"] >= 0)).all():
            # At the edges of the collection, a task may lack its logs.
            strays += int((of_task & ~kept & (begin > earliest) & (end < latest)).sum())
            fields = {name: column[kept] for name, column in fields.items()}
        values.append(np.vstack([fields.pop("total_cycles"), fields.pop("counters").T]))
        found.append(fields)
    read = {name: np.concatenate([part.pop(name) for part in found]) for name in list(found[0])}
    task, begin, end = read["task"], read["begin_time"], read["end_time"]
    _report_overflows(reader, tasks, kinds, task[read["overflowed"]])
    if strays and not reader.is_partial:
        message = (
            f"{counted(strays, 'counter record')} of device {device} with no task at that time"
        )
        reader.report("malformed", message, "a kernel may lack its counters", strays)
    main, others = where(read["is_main"]), where(~read["is_main"])
    on_vector = read["core_kind"] == _VECTOR
    other = take(put(len(tasks), task[others], others), task[main])
    other[take(on_vector, other, False) == on_vector[main]] = -1
    readings = Readings(task[main], end[main], on_vector[main], read["is_mix"][main], main, other)
    return Counted(readings, side_by_side(values), np.where(end >= begin, end - begin, np.nan))


def _report_overflows(reader: Reader, tasks: Tasks, kinds: Kinds, rows: Array) -> None:
    if count := len(distinct(rows)):
        kind, task = tasks.kind[rows[0]], tasks.task[rows[0]]
        name = reader.strings.text(kinds.name[kind]) or "a kernel"
        message = (
            f"the counters of {counted(count, 'kernel')} on device {kinds.device[kind]} "
            f"overflowed, first those of {name} (task {task})"
        )
        reader.report("counter_overflow", message, "they are shown as they were read", count)


class _Counts:
    """Gathers readings with a row for each counter, in 32 bits until a count needs more."""

    def __init__(self, expected: int) -> None:
        self._room: Array = np.empty((9, expected), np.uint32)
        self.values = self._room[:, :0]

    def append(self, cycles: Array, counters: Array) -> None:
        start, (end, kind) = self.values.shape[1], (self._room.shape[1], self._room.dtype)
        if max(cycles.max(initial=0), counters.max(initial=0)) >= 2**32:
            kind = np.dtype(np.uint64)
        if (stop := start + len(cycles)) > end or kind != self._room.dtype:
            self._room = np.empty((9, end if stop <= end else 2 * stop), kind)
            self._room[:, :start] = self.values
        self._room[0, start:stop], self._room[1:, start:stop] = cycles, counters.T
        self.values = self._room[:, :stop]


def _read_ffts(
    reader: Reader, device: int, tasks: Tasks, kinds: Kinds, rows: Array
) -> tuple[Readings, Array]:
    own = tasks if len(rows) == len(tasks) else tasks.take(rows)
    keys = packed(take(kinds.stream, own.kind) << 16 | own.task.view(np.int32), own.context)
    runs = Runs(keys, own.begin_tick, own.end_tick)
    mix_blocks = take(kinds.mix_blocks, own.kind if kinds.mix_blocks.any() else nowhere(0))
    # Block records outnumber tasks many times, so they are summed as they stream by.
    sums = np.zeros((len(own) if mix_blocks.any() else 0, 2, 9), np.uint64)
    summed = np.zeros(2 * len(sums), np.int64)
    found: list[tuple[Array, ...]] = []
    counts = _Counts(len(own))
    for stream in reader.streams(FftsProfile, device):
        for view in reader.views(stream, FftsProfile):
            read = FftsProfile.to_columns(view, _FFTS_FIELDS)
            stream_id, task_id = streams_and_tasks(
                read["stream_word"], read["task_word"], reader.is_expanded
            )
            is_plus = read["ffts_type"] == _FFTS_PLUS
            is_block = read["function"] == _OF_BLOCK
            context = np.where(is_plus | is_block, read["context_id"].astype(np.int32), -1)
            key = packed(stream_id << 16 | task_id.view(np.int32), context)
            task = runs.find(key, read["end_time"], read["end_time"])
            values = read["total_cycles"], read["counters"]
            if len(sums):
                blocks = where(is_block & (task >= 0))
                slot = 2 * task[blocks] + read["core_kind"][blocks]
                turn = summed[slot] + rank_in_group(intern_rows(slot)[0])
                is_used = turn < mix_blocks[task[blocks]]
                np.add.at(summed, slot, 1)
                used = np.column_stack([column[blocks[is_used]] for column in values])
                np.add.at(sums.reshape(-1, 9), slot[is_used], used)
            kept = (read["function"] == _OF_TASK) & (task >= 0)
            kind = np.where(is_plus, read["sub_task_type"].astype(np.int32), -1)
            is_cube = (read["ffts_type"] == 0) | (kind == _AIC) | (kind == _MIX_AIC)
            is_mix = (kind == _MIX_AIC) | (kind == _MIX_AIV)
            own_rows = slice(None) if kept.all() else kept
            found.append(tuple(c[own_rows] for c in (task, read["end_time"], ~is_cube, is_mix)))
            counts.append(*(column[own_rows] for column in values))
    if not found:
        return _readings(rows[:0], own.end_tick[:0]), np.zeros((9, 0), np.uint64)
    del runs, keys
    task, tick, on_vector, is_mix = map(np.concatenate, zip(*found, strict=True))
    del found
    main, other = np.arange(len(task), dtype=np.int32), nowhere(len(task))
    if len(sums):
        slot = 2 * task + np.where(on_vector, _CUBE, _VECTOR)
        mixed = where(is_mix & (summed[slot] > 0) & (mix_blocks[task] > 0))
        other[mixed] = len(task) + np.arange(len(mixed))
        added = sums.reshape(-1, 9)[slot[mixed]]
        counts.append(added[:, 0], added[:, 1:])
    return Readings(take(rows, task), tick, on_vector, is_mix, main, other), counts.values


def _read_ai_core(
    reader: Reader, device: int, tasks: Tasks, kinds: Kinds, rows: Array
) -> tuple[Readings, Array]:
    """These records have no tick: the k-th of an id goes to that id's k-th kernel on a core."""
    read = reader.columns(
        AiCoreProfile, ("stream_id", "task_id", "total_cycles", "counters"), device
    )
    elsewhere = reader.strings.among(kinds.task_type, "AI_CPU", "DSA_SQE", "DVPP")
    elsewhere |= reader.strings.among(kinds.host_type, "KERNEL_AICPU")
    rows = rows[take(kinds.is_described & ~elsewhere, tasks.kind[rows], False)]

    def turns(stream: Array, task: Array) -> Array:
        ids = stream.astype(np.int32) << 16 | task.astype(np.int32)
        return packed(ids, rank_in_group(intern_rows(ids)[0]))

    records = KeyIndex(turns(read["stream_id"], read["task_id"]))
    record = records.find(turns(take(kinds.stream, tasks.kind[rows]), tasks.task[rows]))
    rows, record = rows[record >= 0], record[record >= 0]
    values = np.column_stack([read["total_cycles"], read["counters"]])
    return _readings(rows, tasks.end_tick[rows]), np.ascontiguousarray(values[record].T)


def _readings(task: Array, tick: Array) -> Readings:
    count = len(task)
    main = np.arange(count, dtype=np.int32)
    return Readings(task, tick, np.zeros(count, bool), np.zeros(count, bool), main, nowhere(count))
