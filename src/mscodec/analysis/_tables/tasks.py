"""The table `tasks`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mscodec import records as r
from mscodec._columns import NULL, Array, Columns, Names, Numbers, nowhere, optional, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._gaps.launches import launched
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tasks import (
    copies_of,
    executions_of,
    kinds_of,
    selected_executions,
    selected_tasks,
)


def _rows(analysis: Analysis) -> Columns:
    tasks = selected_tasks(analysis)
    size, direction = copies_of(analysis) or (np.zeros(0, np.int64), nowhere(0))
    return Columns(
        **vars(tasks),
        device=take(kinds_of(analysis).device, tasks.kind),
        copy_size=take(size, tasks.track),
        copy_direction=take(direction, tasks.track),
    )


def _launch_time(analysis: Analysis, tasks: Any) -> Numbers:
    time, ticks = analysis.reader.host_time, executions_of(analysis).launches.tracks.tick
    ns = time.ns(take(ticks, tasks.track, time.clock.anchor_tick))
    return Numbers(ns, (tasks.track >= 0) & time.is_anchored)


def launch_delay(executions: Callable[[Analysis], Array]) -> Column:
    """Of rows with these rows among all executions."""

    def delay(analysis: Analysis, tasks: Any) -> Numbers:
        ns = take(launched(analysis).delay, executions(analysis))
        return Numbers(ns, ns != NULL)

    meaning = "[From its launch to its start](slow-steps.md#from-launch-to-start)"
    return Column("launch_delay_ns", meaning, delay)


Table(
    "tasks",
    "One row for each execution of a task on a device, with or without a host record.",
    _rows,
    [
        *c.TASK_IDS,
        Column(
            "name",
            "`kernel_name`, else `op_name`, else the name of the communication task",
            c.named_by_kind("name"),
        ),
        c.TASK_TYPE,
        c.START,
        c.DURATION,
        c.KERNEL_NAME,
        Column("op_name", "Its operator's name", c.named_by_kind("op_name")),
        Column("op_type", "Its operator's type", c.named_by_kind("op_type")),
        Column("host_type", "The task type in its track", c.named_by_kind("host_type")),
        Column("device_type", "The task type in its logs", c.named_by_kind("device_type")),
        Column(
            "has_sub_tasks",
            "True for the outer task of sub-tasks. Leave these out before adding up times",
            lambda a, t: Numbers(kinds_of(a).is_outer, rows=t.kind),
        ),
        c.MODEL_ID,
        c.CONNECTION_ID,
        Column(
            "thread_id",
            "The caller's thread",
            lambda a, t: optional(kinds_of(a).thread_id, t.kind),
        ),
        Column("launch_ns", "When it was launched", _launch_time),
        launch_delay(selected_executions),
        Column("copy_bytes", "A copy's size, if recorded", lambda a, t: optional(t.copy_size)),
        Column("copy_direction", "A copy's direction", lambda a, t: Names(t.copy_direction)),
        Column("start_tick", "The device's raw counter at the start", "begin_tick"),
        Column("end_tick", "The same at the end"),
        *c.origin_columns(selected_executions),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(
        *(r.RuntimeTrack, r.StreamExpandSpecInfo, r.CaptureStreamInfo, r.LogicStreamInfo),
        *(r.MemcpyInfo, r.StarsLog, r.WideStarsLog, r.HwtsLog, r.TaskFlip),
    ),
    csv=[Form("task_time")],
)
