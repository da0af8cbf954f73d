"""op_summary.csv: a row for each execution of an operator, and for each communication op."""

from __future__ import annotations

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
    tensors_of,
)
from mscodec.export._csv import cells
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Printer, Texts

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
    counters = list(counters_of(analysis).at(nowhere(0), for_csv=True)[0]) if has_counters else []
    header = [name for name in _FIRST_COLUMNS if not is_brief or name not in _NOT_BRIEF]
    header += [*details * in_full, *["Context ID"] * has_contexts, *map(counter_header, counters)]

    # All but the task id, the times and the counters is printed once for each kind and op.
    heads, middles, tails = _fragments(analysis, ops, details, is_brief)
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
            cells.text(kind, heads, b""),
            *[cells.integer(np.where(task < 0, np.int64(NULL), take(tasks.task, task)))] * has_ids,
            cells.text(kind, middles, b""),
            cells.stamp(reader.times.shown_time(device, start)),
            cells.duration(reader.times.shown_duration(device, end - start)),
            Part("micros", reader.times.shown_duration(device, wait[own]), b"000,", b"0,"),
        ]
        line += [cells.text(kind, tails)] * in_full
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


def _fragments(
    analysis: Analysis, ops: CommunicationOps, details: list[str], is_brief: bool
) -> tuple[Texts, Texts, Texts]:
    kinds, strings, printer = kinds_of(analysis), analysis.reader.strings, Printer()
    device, model = np.append(kinds.device, ops.device), np.append(kinds.op_model_id, ops.model_id)
    more = not is_brief
    heads = printer.texts([cells.integer(device), *[cells.integer(model)] * more], len(device))

    names = (kinds.op_name, kinds.op_type, *[kinds.state] * more, kinds.task_type)
    line = [
        *[cells.optional(kinds.stream)] * more,
        *(cells.names(strings, codes) for codes in names),
    ]
    op_names = cells.names(strings, ops.name), cells.names(strings, ops.op_type)
    middles = printer.texts(line, len(kinds))
    middles += printer.texts(
        [b"N/A," * more, *op_names, b"N/A," * more + b"COMMUNICATION,"], len(ops)
    )

    line = [
        cells.integer(kinds.blocks),
        *[cells.integer(kinds.mix_blocks)] * ("Mix Block Num" in details),
    ]
    line += [cells.text(kinds.hf32, Texts([b"NO", b"YES"]))] * more
    *line, last = line + _tensor_cells(analysis)
    line.append(last._replace(suffix=b"", missing=cells.MISSING))  # its comma may end the line
    tails = printer.texts(line, len(kinds))
    tails += printer.texts([b"0" + b",N/A" * (len(details) - 1)], len(ops))
    return heads, middles, tails


def _tensor_cells(analysis: Analysis) -> list[Part]:
    """By kind: the shapes, data types and formats of the inputs, and then of the outputs."""
    printer, all_sets, line = Printer(), kinds_of(analysis).tensors, []

    def each(texts: Texts) -> Array:
        return np.arange(len(texts), dtype=np.int32)

    for side in tensors_of(analysis):
        sets = np.where(take(np.diff(side.offsets), all_sets, 0) > 0, all_sets, -1)
        dims = printer.texts([Part("unsigned", side.shape.values)], len(side.shape.values))
        shapes = dims.joined(each(dims), side.shape.offsets, b",")
        shapes = shapes.joined(each(shapes), side.offsets, b";")
        # The vendor's value has quotes of its own, which CSV doubles.
        quoted = printer.texts([b'"""', cells.text(each(shapes), shapes, b'"""')], len(shapes))
        line.append(cells.text(sets, quoted))
        for codes in (side.data_type, side.format):
            places, texts = cells.name_texts(analysis.reader.strings, codes)
            line.append(cells.text(sets, texts.joined(places, side.offsets, b";")))
    return line


def _counter_cells(analysis: Analysis, executions: Array) -> list[Part]:
    (columns, present), line = counters_of(analysis).at(executions, for_csv=True), []
    for column, (values, _) in columns.items():
        if column.unit == "cycles":
            cycles = np.minimum(values, np.uint64(2**63 - 1)).view(np.int64)
            line.append(cells.integer(np.where(present, cycles, NULL)))
        else:
            line.append(cells.number("fixed" if column.unit == "%" else "short", values))
    return line
