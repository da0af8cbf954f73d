"""The table `ai_cpu_times`: where the time of an operator on the AI CPU went."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import (
    NULL,
    Array,
    Columns,
    Numbers,
    intern_rows,
    last_before,
    nowhere,
    sort_by,
    take,
)
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._device.aicpu import aicpu_ids
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tasks import executions_of
from mscodec.capture._internal import counted
from mscodec.records import AicpuOperatorTime

_MOST_MICROSECONDS = 2**62 // 1000


def _rows(analysis: Analysis) -> Columns:
    reader = analysis.reader
    # With no device, there are still columns of the right types.
    rows = Columns.concat([_on_device(reader, device) for device in reader.devices or [-1]])
    if len(rows):
        _identify(analysis, rows)
    return rows


def _on_device(reader: Reader, device: int) -> Columns:
    read: Any = Columns(**reader.columns(AicpuOperatorTime, None, device))
    read = read.take((read.start_time != 0) & (read.end_time != 0))
    read = read.take(np.argsort(read.start_time, kind="stable").astype(np.int32))
    stream, task = aicpu_ids(reader, device, read.stream_word, read.task_word)
    devices = np.full(len(read), device, np.int32)
    start, end, submitted, done = (
        reader.times.ns(devices, ticks)
        for ticks in (read.start_time, read.end_time, read.submit_time, read.done_time)
    )
    rows = Columns(
        device=devices,
        stream=stream.astype(np.int32),
        task=task.astype(np.uint32),
        name=nowhere(len(read)),
        start=start,
        end=end,
        end_tick=read.end_time,
        compute=_between(read.compute_start_us, read.copy_start_us),
        copy=_between(read.copy_start_us, read.copy_end_us),
        dispatch=read.dispatch_us.astype(np.int64) * 1000,
        total=np.where((read.submit_time != 0) & (submitted <= done), done - submitted, NULL),
    )
    if count := int(np.count_nonzero(end < start)):
        message = f"the end is before the start in {counted(count, 'record')} of the AI CPU"
        reader.report(
            "impossible_time", f"{message} of device {device}", "they are left out", count
        )
    return rows.take((start <= end) & (start >= reader.times.begin_ns(devices)))


def _between(first_us: Array, last_us: Array) -> Array:
    """In ns. NULL if the first moment was not noted, or if the two cannot be right."""
    is_sound = (first_us != 0) & (first_us <= last_us) & (last_us < _MOST_MICROSECONDS)
    return np.where(is_sound, (last_us - first_us).view(np.int64) * 1000, NULL)


def _identify(analysis: Analysis, rows: Any) -> None:
    """Finds the AI CPU's task that has the same 16 bits of its id and holds the end tick.

    That gives the name. On a wide chip it also gives the stream, and the rest of the id.
    """
    executions, strings = executions_of(analysis), analysis.reader.strings
    kinds, by_stream = executions.kinds, not analysis.reader.is_wide
    on_cpu = strings.among(kinds.host_type, "KERNEL_AICPU")
    on_cpu |= strings.among(kinds.device_type, "AI_CPU") | strings.among(kinds.task_type, "AI_CPU")
    tasks = executions.tasks.take(take(on_cpu, executions.tasks.kind, False))
    streams = kinds.stream[tasks.kind]
    ids = kinds.device[tasks.kind], streams * by_stream, tasks.task.astype(np.uint16)
    code, first = intern_rows(
        *map(np.append, ids, (rows.device, rows.stream * by_stream, rows.task))
    )
    order, begins, offsets = sort_by(tasks.begin_tick, code[: len(tasks)], len(first))
    task = take(order, last_before(begins, offsets, rows.end_tick, code[len(tasks) :], or_at=True))
    task[take(tasks.end_tick, task, 0) < rows.end_tick] = -1
    rows.name = take(kinds.op_name, take(tasks.kind, task))
    if not by_stream:
        rows.stream = np.where(take(streams, task) >= 0, take(streams, task), rows.stream)
        rows.task = np.where(task >= 0, take(tasks.task, task), rows.task)


def _known(name: str) -> c.Make:
    return lambda a, t: Numbers(getattr(t, name), getattr(t, name) != NULL)


def _short(column: str) -> c.Make:
    """For CSV: a column of nanoseconds as microseconds."""

    def make(analysis: Analysis, rows: Any) -> Numbers:
        ns, valid, *_ = _TABLE.value(analysis, rows, column)
        return Numbers(ns / 1000, valid)

    return make


_TABLE = Table(
    "ai_cpu_times",
    "One row for each run of an operator on the AI CPU, as the AI CPU itself timed it.",
    _rows,
    [
        c.DEVICE,
        Column("stream", "The stream's id"),
        Column("task", "The task's id"),
        Column("name", "Its operator's name", c.named("name")),
        c.START,
        c.DURATION,
        Column("compute_ns", "The time spent computing", _known("compute")),
        Column("copy_ns", "The time spent copying the result", _known("copy")),
        Column("dispatch_ns", "The time spent dispatching it", "dispatch"),
        Column(
            "total_ns",
            "From its submission until it was done",
            lambda a, t: c.times(a, t.device, t.total, "micros"),
        ),
    ],
    time="start_ns",
    reads=(AicpuOperatorTime,),
    optional=True,
    csv=[
        Form(
            "aicpu",
            {
                "Device_id": "device",
                "Timestamp(us)": "start_ns",
                "Node": "name",
                "Compute_time(us)": _short("compute_ns"),
                "Memcpy_time(us)": _short("copy_ns"),
                "Task_time(us)": _short("duration_ns"),
                "Dispatch_time(us)": _short("dispatch_ns"),
                "Total_time(us)": _short("total_ns"),
                "Stream ID": "stream",
                "Task ID": "task",
            },
        )
    ],
)
