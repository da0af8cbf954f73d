"""task_time.csv: a row for each execution, except the outer tasks of sub-tasks."""

from __future__ import annotations

import numpy as np

from mscodec._columns import intern_rows, take, where
from mscodec.analysis._internal import Analysis, kinds_of, selected_tasks
from mscodec.export._csv import cells
from mscodec.export._text.chunks import Part

_HEADER = [
    *("Device_id", "kernel_name", "kernel_type", "stream_id", "task_id"),
    *("task_time(us)", "task_start(us)", "task_stop(us)"),
]


def task_time(analysis: Analysis, *, sub_tasks: bool = True) -> cells.CsvTable:
    """Without `sub_tasks`, a task with any context above 0 is left out whole."""
    tasks, kinds, reader = selected_tasks(analysis), kinds_of(analysis), analysis.reader
    keep = take(~kinds.is_outer, tasks.kind, False)
    if not sub_tasks:
        device, stream = take(kinds.device, tasks.kind), take(kinds.stream, tasks.kind)
        key = intern_rows(device, stream, tasks.task, tasks.batch)[0]
        keep &= ~np.isin(key, key[tasks.context > 0])
    kept = None if keep.all() else where(keep)
    fixed = [
        cells.integer(kinds.device),
        cells.names(reader.strings, kinds.kernel_name),
        cells.names(reader.strings, kinds.display_type),
        cells.optional(kinds.stream),
    ]
    heads = cells.repeated(fixed, len(tasks))

    def parts(rows: slice) -> list[Part]:
        some, times = tasks[rows] if kept is None else tasks.take(kept[rows]), reader.times
        device = take(kinds.device, some.kind)
        lasted = times.duration_ns(device, some.end_tick - some.begin_tick)
        return [
            *heads(some.kind),
            cells.integer(some.task),
            cells.duration(times.shown_duration(device, lasted)),
            cells.stamp(times.shown_time(device, some.start)),
            cells.stamp(times.shown_time(device, some.end)),
        ]

    return cells.CsvTable(_HEADER, len(tasks if kept is None else kept), parts)
