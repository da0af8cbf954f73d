"""The tables `torch_ops` and `python_calls`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import (
    NULL,
    Array,
    Columns,
    Lists,
    Names,
    Numbers,
    intern_rows,
    optional,
    put,
    take,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Table
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.python import collector_pauses, python_calls
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._torch.selected import is_in_time, selected_ops
from mscodec.analysis._torch.steps import step_ranges
from mscodec.analysis._torch.work import device_times, work_of
from mscodec.capture._internal import torch_files

torch_table = partial(Table, selects_itself=True, optional=True)
_SHAPE = re.compile(r"(-?[0-9]{1,18}(,|\Z))*")


def moments(analysis: Analysis, ns: Array) -> Numbers:
    return Numbers(ns, (ns != NULL) & torch_time(analysis).is_anchored, style="stamp")


def durations(analysis: Analysis, ns: Array) -> Numbers:
    return Numbers(ns, (ns != NULL) & torch_time(analysis).has_rate, style="micros")


START = c.START._replace(value=lambda a, t: moments(a, t.start))
DURATION = c.DURATION._replace(value=lambda a, t: durations(a, t.end - t.start))
STEP = Column(
    "step",
    "The ProfilerStep in which it starts",
    lambda a, t: optional(step_ranges(a).number_at(t.start)),
)


def _ops(analysis: Analysis) -> Columns:
    ops, rows = ops_of(analysis), selected_ops(analysis)
    if len(ops):
        work_of(analysis)  # which may find problems
    columns = {name: take(getattr(ops, name), rows) for name in ("start", "end", "kind")}
    return Columns(row=rows, **columns)


def _text(name: str) -> c.Make:
    return lambda analysis, rows: Names(getattr(ops_of(analysis).kinds, name), rows.kind)


def _id(column: Callable[[Analysis], Array]) -> c.Make:
    return lambda analysis, rows: optional(take(column(analysis), rows.row).astype(np.int64))


def _forward_ops(analysis: Analysis) -> Array:
    ops = ops_of(analysis)
    forward, backward = ops.passes(ops.start)
    return put(len(ops), backward, forward)


@result
def _device_times(analysis: Analysis) -> tuple[Array, Array]:
    return device_times(analysis) if len(ops_of(analysis)) else (np.zeros(0, np.int64),) * 2


def _device_time(place: int, analysis: Analysis, rows: Any) -> Numbers:
    is_known = any(time.has_rate for time in analysis.reader.times.values())
    return Numbers(take(_device_times(analysis)[place], rows.row), np.full(len(rows), is_known))


def _by_argument(
    name: str, items: Callable[[Analysis, list[str]], Any], analysis: Analysis, rows: Any
) -> Any:
    """A list for each op. Each distinct text is split once."""
    from mscodec._columns import arrow

    codes, texts = getattr(ops_of(analysis).kinds, name), analysis.reader.strings.texts
    place, first = intern_rows(codes)
    split: list[list[str]] = [
        texts[code].split(";") if code >= 0 else [] for code in codes[first].tolist()
    ]
    values = items(analysis, [item for own in split for item in own])
    lists = Lists.of(np.array(list(map(len, split)), np.int32), np.arange(len(values), dtype="i4"))
    lists = lists.take(take(place, rows.kind))
    is_known = take(codes, rows.kind) >= 0
    return arrow.lists(lists.offsets, values.take(arrow.numbers(lists.values)), is_known)


def _types(analysis: Analysis, texts: list[str]) -> Any:
    from mscodec._columns import arrow

    return arrow.array(Names(analysis.reader.strings.codes(texts)), analysis.reader.strings)


def _shapes(analysis: Analysis, texts: list[str]) -> Any:
    import pyarrow as pa

    def dims(text: str) -> list[int] | None:
        return [int(size) for size in text.split(",") if size] if _SHAPE.fullmatch(text) else None

    return pa.array(map(dims, texts), pa.list_(pa.int64()), size=len(texts))


torch_table(
    "torch_ops",
    "One row for each op of PyTorch, and each range that the program marked there.",
    _ops,
    [
        Column("torch_op_id", "Unique within its capture", lambda a, t: t.row.astype(np.int64)),
        Column("name", "Such as `aten::matmul`", _text("name")),
        Column("parent_id", "The op that it runs in", _id(lambda a: ops_of(a).parent)),
        Column(
            "thread_id",
            "The thread that began it",
            lambda a, t: Numbers(ops_of(a).kinds.thread_id, rows=t.kind),
        ),
        STEP,
        START,
        DURATION._replace(meaning="How long it lasted on the host"),
        Column(
            "self_duration_ns",
            "The same without the ops in it",
            lambda a, t: durations(a, take(ops_of(a).self_duration, t.row)),
        ),
        Column(
            "device_ns",
            "The durations of the [work](torch.md#device-time) that it and the ops in it launched",
            partial(_device_time, 1),
        ),
        Column("self_device_ns", "The same without the ops in it", partial(_device_time, 0)),
        Column(
            "input_shapes",
            "The dims of each argument; none for one that is no tensor",
            partial(_by_argument, "shapes", _shapes),
        ),
        Column("input_types", "The type of each", partial(_by_argument, "types", _types)),
        Column("stack", "Python's frames, innermost first, joined by `;`", _text("stack")),
        Column("modules", "The modules around it, likewise", _text("modules")),
        Column("sequence", "Autograd's number for it", _id(lambda a: ops_of(a).sequence)),
        Column(
            "is_backward",
            "Whether autograd runs it for a forward op",
            lambda a, t: Numbers(ops_of(a).kinds.forward_thread != 0, rows=t.kind),
        ),
        Column("forward_id", "That forward op, given for the innermost one", _id(_forward_ops)),
    ],
    time="start_ns",
    reads=(torch_files.OPS,),
)


def _calls(analysis: Analysis) -> Columns:
    calls = python_calls(analysis)
    return calls.take(is_in_time(analysis, calls.start, calls.end))


def _pauses(analysis: Analysis) -> Any:
    pauses = collector_pauses(analysis)
    return pauses.take(is_in_time(analysis, pauses.start, pauses.end))


torch_table(
    "python_calls",
    "One row for each call that torch_npu's tracer saw, under `with_stack=True`.",
    _calls,
    [
        Column("thread_id", "The thread that made it"),
        Column("call_id", "Unique on that thread"),
        Column("parent_id", "The call that made it", lambda a, t: optional(t.parent_id)),
        Column("name", "`file(line): function`, or `nn.Module: <class>_<k>`", c.named("name")),
        STEP,
        START,
        DURATION._replace(meaning="Up to its return, or to its thread's last record"),
        Column("is_builtin", "Whether the function is written in C"),
    ],
    time="start_ns",
    reads=(torch_files.TRACER,),
)

torch_table(
    "gc_pauses",
    "One row for each long run of Python's garbage collector that torch_npu saw.",
    _pauses,
    [STEP, START, DURATION],
    time="start_ns",
    reads=(torch_files.PAUSES,),
)
