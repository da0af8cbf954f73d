"""The table `operators`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mscodec import records as r
from mscodec._columns import Array, Columns, Numbers, take, take_items, take_offsets
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.formulas import typed
from mscodec.analysis._summary.statistics import by_device, task_totals
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tables.tasks import launch_delay
from mscodec.analysis._tasks import (
    counters_of,
    executions_of,
    kinds_of,
    operator_kinds,
    selected_operators,
    tensor_sets_of,
    tensors_of,
)


def _rows(analysis: Analysis) -> Columns:
    executions, rows = executions_of(analysis), selected_operators(analysis)
    tasks, kinds = executions.tasks, executions.kinds
    tasks = tasks if len(rows) == len(tasks) else tasks.take(rows)
    counters_of(analysis)  # which may find problems
    device, sets = take(kinds.device, tasks.kind), tensor_sets_of(analysis, rows)
    return Columns(**vars(tasks), device=device, execution=rows, tensors=sets)


@result
def _tensor_offsets(analysis: Analysis) -> list[Array]:
    """Of the inputs and of the outputs. The three columns of a side share them."""
    sets = tensor_sets_of(analysis, selected_operators(analysis))
    return [take_offsets(side.offsets, sets) for side in tensors_of(analysis)]


def _tensors(place: int, part: str, analysis: Analysis, tasks: Any) -> Any:
    """A list for each row: the shapes, data types or formats of its inputs or its outputs."""
    from mscodec._columns import arrow

    side, sets = tensors_of(analysis)[place], tasks.tensors
    if part == "shape":
        stored = side.shape.values.astype(np.int64)
        dims = np.where(stored >= 2**32 - 2, stored - 2**32, stored)
        tensors = take_items(side.offsets, np.arange(len(side.shape), dtype=np.int32), sets)
        values = arrow.numbers(take_items(side.shape.offsets[side.offsets], dims, sets))
        items = arrow.lists(take_offsets(side.shape.offsets, tensors), values)
    else:
        items = arrow.names(
            analysis.reader.strings,
            getattr(side, part),
            lambda indices: arrow.numbers(take_items(side.offsets, indices, sets)),
        )
    return arrow.lists(_tensor_offsets(analysis)[place], items, sets >= 0)


def _tensor_columns(place: int, side: str) -> Iterator[Column]:
    for part, meaning in (
        ("shape", "The dims"),
        ("data_type", "The type"),
        ("format", "The format"),
    ):
        yield Column(f"{side}_{part}s", f"{meaning} of each {side}", partial(_tensors, place, part))


def _of_operators(analysis: Analysis, tasks: Any, values: Array, valid: Array) -> Numbers:
    """Other kinds do not count, so that a column with no null needs no mask."""
    return Numbers(values, valid | ~operator_kinds(analysis), tasks.kind)


def _blocks(name: str, dtype: type, analysis: Analysis, tasks: Any) -> Numbers:
    kinds = kinds_of(analysis)
    return _of_operators(analysis, tasks, getattr(kinds, name).astype(dtype), kinds.blocks > 0)


def _hf32(analysis: Analysis, tasks: Any) -> Numbers:
    flags = kinds_of(analysis).hf32
    return _of_operators(analysis, tasks, flags > 0, flags >= 0)


def _counters(analysis: Analysis, tasks: Any) -> dict[str, Numbers]:
    return typed(counters_of(analysis).at(tasks.execution)[0])


def _totals_by_type(analysis: Analysis) -> Columns:
    kinds, reader = kinds_of(analysis), analysis.reader
    counted = kinds.is_described & reader.is_timed(kinds.device)
    counted &= ~reader.strings.among(kinds.task_type, "COMMUNICATION", "HCCL_AI_CPU")
    by = {"device": kinds.device, "op_type": kinds.op_type, "core_type": kinds.task_type}
    hidden = (kinds.op_type < 0) | reader.strings.among(kinds.task_type, "WRITE_BACK", "INVALID")
    return by_device(task_totals(analysis, by.values(), counted, begun=True), by, hidden)


Table(
    "operators",
    "One row for each execution of a kernel that has a description.",
    _rows,
    [
        *c.TASK_IDS,
        Column("name", "The operator's name", c.named_by_kind("op_name")),
        Column("op_type", "Its type; null at level 0", c.named_by_kind("op_type")),
        c.TASK_TYPE,
        c.START,
        c.DURATION,
        *_tensor_columns(0, "input"),
        *_tensor_columns(1, "output"),
        c.KERNEL_NAME,
        Column(
            "state",
            "`static` in a graph that is loaded once, else `dynamic`",
            c.named_by_kind("state"),
        ),
        c.MODEL_ID._replace(value=lambda a, t: c.unless_none(kinds_of(a).op_model_id, t.kind)),
        Column("blocks", "Blocks on its own kind of core", partial(_blocks, "blocks", np.int32)),
        Column(
            "mix_blocks", "A MIX kernel's on the other", partial(_blocks, "mix_blocks", np.uint32)
        ),
        Column("hf32", "Whether it may compute in HF32", _hf32),
        Column("attributes", "The operator's attributes, as text", c.named_by_kind("attributes")),
        c.CONNECTION_ID,
        launch_delay(selected_operators),
        *c.origin_columns(selected_operators),
        Column("...", "The [counters](tables.md#operators), if the capture has them", _counters),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(
        *(r.NodeBasicInfo, r.TensorInfo, r.AttrInfo, r.ContextIdInfo),
        *(r.CaptureOpInfo, r.VariableCaptureOpInfo, r.FftsProfile, r.AiCoreProfile, r.PowerHistory),
        r.WideFftsProfile,
    ),
    csv=[
        Form("op_summary"),
        Form(
            "op_statistic",
            {
                "Device_id": "device",
                "OP Type": c.named("op_type"),
                "Core Type": c.named("core_type"),
                **c.TOTALS_FORM,
            },
            _totals_by_type,
        ),
    ],
)
