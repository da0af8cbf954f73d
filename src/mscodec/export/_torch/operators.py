"""operator_details.csv, with PyTorch's ops, and kernel_details.csv, with the device's."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NULL, take
from mscodec.analysis._internal import (
    Analysis,
    communication_ops,
    device_times,
    kinds_of,
    op_executions,
    ops_of,
    selected_ops,
    step_ranges,
    task_steps,
    torch_time,
)
from mscodec.export._csv.cells import CsvTable, text
from mscodec.export._csv.op_summary import op_summary, summary_rows
from mscodec.export._text.arguments import on_lines
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Printer
from mscodec.export._torch import cells
from mscodec.export._torch.folder import level_of

_HEADER = [
    *("Name", "Input Shapes", "Call Stack", "Host Self Duration(us)", "Host Total Duration(us)"),
    *("Device Self Duration(us)", "Device Total Duration(us)"),
    *("Device Self Duration With AICore(us)", "Device Total Duration With AICore(us)"),
]
_RENAMED = {
    "Op Name": "Name",
    "OP Type": "Type",
    "Task Type": "Accelerator Core",
    "Task Start Time(us)": "Start Time(us)",
    "Task Duration(us)": "Duration(us)",
    "Task Wait Time(us)": "Wait Time(us)",
}


def operator_details(analysis: Analysis) -> CsvTable:
    ops, strings, rows = ops_of(analysis), analysis.reader.strings, selected_ops(analysis)
    rows, kinds = rows[~take(ops.is_step, take(ops.kind, rows))], ops.kinds
    texts = [cells.texts(strings, codes, on_lines) for codes in (kinds.shapes, kinds.stack)]
    heads = Printer().texts([cells.texts(strings, kinds.name), *texts], len(kinds))
    on_cubes = strings.among(kinds_of(analysis).display_type, "AI_CORE")
    on_device = *device_times(analysis), *device_times(analysis, on_cubes)
    self_duration, is_timed = ops.self_duration, torch_time(analysis).has_rate

    def parts(some: slice) -> list[Part]:
        own = rows[some]
        on_host = take(self_duration, own), take(ops.end, own) - take(ops.start, own)
        return [
            text(take(ops.kind, own), heads, b""),
            *(cells.micros(ns, is_timed) for ns in on_host),
            *(cells.micros(take(ns, own)) for ns in on_device),
        ]

    return CsvTable(_HEADER, len(rows), parts)


def kernel_details(analysis: Analysis) -> CsvTable:
    table = op_summary(analysis, is_brief=level_of(analysis) == 0)
    table.header = [_RENAMED.get(name, name) for name in table.header]
    if not len(step_ranges(analysis)) or (steps := task_steps(analysis)) is None:
        return table
    task, op = summary_rows(analysis)
    if len(op):
        first = op_executions(analysis)[~communication_ops(analysis).is_fused]
        task = np.where(op >= 0, take(first, op), task)
    step = take(steps, task)
    step[step < 0] = NULL
    return CsvTable(
        ["Step Id", *table.header],
        table.count,
        lambda rows: [cells.integers(step[rows]), *table.parts(rows)],
    )
