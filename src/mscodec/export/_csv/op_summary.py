"""op_summary.csv: a row for each execution of an operator, and for each communication op."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from mscodec._columns import NULL, Array, nowhere, take
from mscodec.analysis._internal import (
    Analysis,
    CommunicationOps,
    CounterName,
    communication_ops,
    counters_of,
    executions_of,
    kinds_of,
    selected_operators,
    tensor_sets_of,
    tensors_of,
)
from mscodec.export._csv import cells
from mscodec.export._csv.tensors import side_cells
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Texts

_FIRST_COLUMNS = [
    *("Device_id", "Model ID", "Task ID", "Stream ID", "Op Name", "OP Type", "OP State"),
    *("Task Type", "Task Start Time(us)", "Task Duration(us)", "Task Wait Time(us)"),
]
_NOT_BRIEF = ("Model ID", "Task ID", "Stream ID", "OP State")
_TENSOR_COLUMNS = [
    f"{side} {what}" for side in ("Input", "Output") for what in ("Shapes", "Data Types", "Formats")
]
_UNITS = {"us": "(us)", "GB/s": "(GB/s)", "KB": "(KB)", "%": "(%)"}


def op_summary(analysis: Analysis, is_brief: bool = False) -> cells.CsvTable:
    """`is_brief` keeps only the columns that torch_npu has at level 0."""
    tasks, kinds, reader = executions_of(analysis).tasks, kinds_of(analysis), analysis.reader
    ops = communication_ops(analysis)
    ops = ops.take(~ops.is_fused)
    task_of_row, op_of_row = summary_rows(analysis)
    in_full, has_contexts = bool(kinds.is_described.any()), reader.is_stars and not is_brief
    details = ["Block Num", *["Mix Block Num"] * has_contexts, *["HF32 Eligible"] * (not is_brief)]
    details += _TENSOR_COLUMNS
    has_counters = in_full and not is_brief
    counters, tensors = reader.run(
        lambda: list(counters_of(analysis).at(nowhere(0), for_csv=True)[0]) if has_counters else [],
        partial(_tensor_cells, analysis, len(task_of_row)),
    )
    header = [name for name in _FIRST_COLUMNS if not is_brief or name not in _NOT_BRIEF]
    header += [*details * in_full, *["Context ID"] * has_contexts, *map(counter_header, counters)]

    heads, middles, tails = (
        cells.repeated(own, len(task_of_row))
        for own in _kind_cells(analysis, ops, details, is_brief)
    )
    devices, has_ids = np.concatenate([kinds.device, ops.device]), not is_brief

    def parts(rows: slice) -> list[Part]:
        above = slice(max(rows.start - 1, 0), rows.stop)  # a wait counts from the row above
        own = slice(rows.start - above.start, None)
        task = task_of_row[above]
        kind, start, end = (take(column, task) for column in (tasks.kind, tasks.start, tasks.end))
        if len(ops):
            op = op_of_row[above]
            at = np.flatnonzero(op >= 0)
            kind[at], start[at], end[at] = op[at] + len(kinds), ops.start[op[at]], ops.end[op[at]]
        device = take(devices, kind)
        wait = np.full(len(task), NULL)
        follows = device[1:] == device[:-1]
        np.maximum(start[1:] - end[:-1], 0, out=wait[1:], where=follows)
        task, kind, start, end, device = (c[own] for c in (task, kind, start, end, device))
        line = [
            *heads(kind),
            *[cells.integer(np.where(task < 0, np.int64(NULL), take(tasks.task, task)))] * has_ids,
            *middles(kind),
            cells.stamp(reader.times.shown_time(device, start)),
            cells.duration(reader.times.shown_duration(device, end - start)),
            Part("micros", reader.times.shown_duration(device, wait[own]), b"000,", b"0,"),
        ]
        if in_full:
            line += tails(kind) + tensors(tensor_sets_of(analysis, task))
        line += [cells.optional(take(tasks.context, task))] * has_contexts
        return line + (_counter_cells(analysis, task) if counters else [])

    return cells.CsvTable(header, len(task_of_row), parts)


def counter_header(column: CounterName) -> str:
    return column.name + _UNITS.get(column.unit, "")


def summary_rows(analysis: Analysis) -> tuple[Array, Array]:
    """For each row in order of device and start: its execution, or else its op that is no MC2."""
    ops = communication_ops(analysis)
    ops = ops.take(~ops.is_fused)
    rows, tasks = selected_operators(analysis), executions_of(analysis).tasks
    if not len(ops):
        return rows, nowhere(0)
    device, start = take(kinds_of(analysis).device, take(tasks.kind, rows)), take(tasks.start, rows)
    places = np.zeros(len(ops), np.intp)
    for number in analysis.reader.devices:
        low, high = np.searchsorted(device, np.array([number, number + 1], np.int32))
        own = ops.device == number
        places[own] = low + np.searchsorted(start[low:high], ops.start[own], "right")
    return np.insert(rows, places, -1), np.insert(nowhere(len(rows)), places, np.arange(len(ops)))


def _kind_cells(
    analysis: Analysis, ops: CommunicationOps, details: list[str], is_brief: bool
) -> tuple[list[Part], list[Part], list[Part]]:
    """For each kind and then each op: the cells before the task id, the times and the tensors."""
    kinds, strings, more = kinds_of(analysis), analysis.reader.strings, not is_brief

    def both(of_kinds: Array, of_ops: Array | int) -> Array:
        if not len(ops):
            return of_kinds
        return np.append(of_kinds, np.broadcast_to(of_ops, len(ops)))

    def named(of_kinds: Array, of_ops: Array | int) -> Part:
        return cells.names(strings, both(of_kinds, of_ops))

    heads = [cells.integer(both(kinds.device, ops.device))]
    heads += [cells.integer(both(kinds.op_model_id, ops.model_id))] * more
    middles = [
        *[cells.optional(both(kinds.stream, -1))] * more,
        named(kinds.op_name, ops.name),
        named(kinds.op_type, ops.op_type),
        *[named(kinds.state, -1)] * more,
        named(kinds.task_type, strings.code("COMMUNICATION")),
    ]
    tails = [cells.integer(both(kinds.blocks, 0))]
    tails += [cells.integer(both(kinds.mix_blocks, NULL))] * ("Mix Block Num" in details)
    tails += [cells.text(both(kinds.hf32, -1), Texts([b"NO", b"YES"]))] * more
    return heads, middles, tails


def _tensor_cells(analysis: Analysis, rows: int) -> Callable[[Array], list[Part]]:
    """By set. The vendor's shapes have quotes of their own, which CSV doubles."""
    sides = (side_cells(analysis.reader.strings, side, b'"""') for side in tensors_of(analysis))
    return cells.repeated([part for side in sides for part in side], rows)


def _counter_cells(analysis: Analysis, executions: Array) -> list[Part]:
    (columns, present), line = counters_of(analysis).at(executions, for_csv=True), []
    for column, (values, _) in columns.items():
        if column.unit == "cycles":
            cycles = np.minimum(values, np.uint64(2**63 - 1)).view(np.int64)
            line.append(cells.integer(np.where(present, cycles, NULL)))
        else:
            line.append(cells.number("fixed" if column.unit == "%" else "short", values))
    return line
