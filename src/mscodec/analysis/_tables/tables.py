"""One capture's typed tables. docs/tables.md describes every column."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from mscodec._columns import NULL, Array, Lists, arrow, take, take_offsets, where
from mscodec._columns.arrow import names, numbers, optional, spread, times
from mscodec._text import as_utf8
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.fusions import MEMORY
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._tables import host_profile as host_tables
from mscodec.records import HcclDataType, Level, LinkType, RdmaType, ReduceOp, TransportType
from mscodec.records._internal import NONE

#: Each value is an array, or a function that makes it: those may run on several threads.
Recipe = dict[str, Any]


def build_table(analysis: Analysis, name: str) -> Any:
    recipe = RECIPES[name](analysis)
    pending = {name: make for name, make in recipe.items() if callable(make)}
    recipe |= zip(pending, analysis.source.run(*pending.values()), strict=True) if pending else ()
    return table_of(analysis.name, analysis.capture.rank, recipe)


def table_of(capture: str, rank: int | None, columns: dict[str, Any]) -> Any:
    """The columns, after the two that every table starts with."""
    count = len(next(iter(columns.values())))
    origin = {
        "capture": arrow.constant_name(capture, count),
        "rank": arrow.constant_number(rank, count),
    }
    return pa.Table.from_arrays([*origin.values(), *columns.values()], names=[*origin, *columns])


def _extent(analysis: Analysis, device: Array, start: Array, end: Array) -> Recipe:
    clocks = analysis.source.times
    return {
        "start_ns": lambda: times(clocks.shown_time(device, start)),
        "duration_ns": lambda: times(clocks.shown_duration(device, end - start)),
    }


def _identity(analysis: Analysis, tasks: Tasks, device: Array) -> Recipe:
    stream, source = analysis.kinds.stream, analysis.source
    # An old driver's batch stands only in the host's record.
    has_batch = source.counts_flips or source.is_wide
    return {
        "device": numbers(device),
        "stream": partial(spread, stream, tasks.kind, stream >= 0),
        "task": numbers(tasks.task),
        "batch": lambda: optional(
            tasks.batch if has_batch else np.where(tasks.track < 0, np.int32(-1), tasks.batch)
        ),
        "context": partial(optional, tasks.context),
    }


def _connection_ids(analysis: Analysis, rows: Array) -> Any:
    return optional(analysis.connection_ids(rows).astype(np.int64))


def _host_times(analysis: Analysis, ticks: Array, known: Array) -> Any:
    time = analysis.source.host_time
    ticks = np.where(known, ticks, np.uint64(time.clock.anchor_tick))
    return numbers(time.ns(ticks), known & time.is_anchored)


def _tasks(analysis: Analysis) -> Recipe:
    tasks, kinds, strings = analysis.tasks, analysis.kinds, analysis.source.strings
    device, tracks = take(kinds.device, tasks.kind), analysis.executions.launches.tracks
    copied, direction = analysis.copies or (np.zeros(0, np.int64), np.zeros(0, np.int32))

    def named(codes: Array) -> Callable[[], Any]:
        return partial(names, strings, codes, tasks.kind)

    return {
        **_identity(analysis, tasks, device),
        "name": named(kinds.name),
        "task_type": named(kinds.display_type),
        **_extent(analysis, device, tasks.start, tasks.end),
        "kernel_name": named(kinds.kernel_name),
        "op_name": named(kinds.op_name),
        "op_type": named(kinds.op_type),
        "host_type": named(kinds.host_type),
        "device_type": named(kinds.device_type),
        "has_sub_tasks": partial(spread, kinds.is_outer, tasks.kind),
        "model_id": partial(spread, kinds.model_id, tasks.kind, kinds.model_id != NONE),
        "connection_id": lambda: _connection_ids(analysis, analysis.calls(tasks.track)),
        "thread_id": partial(spread, kinds.thread_id, tasks.kind, kinds.has_host),
        "launch_ns": lambda: _host_times(
            analysis, take(tracks.tick, tasks.track), tasks.track >= 0
        ),
        "copy_bytes": lambda: optional(take(copied, tasks.track)),
        "copy_direction": lambda: names(strings, take(direction, tasks.track)),
        "start_tick": numbers(tasks.begin_tick),
        "end_tick": numbers(tasks.end_tick),
    }


def _operators(analysis: Analysis) -> Recipe:
    kinds, strings, rows = analysis.kinds, analysis.source.strings, analysis.operator_rows
    tasks = analysis.executions.tasks
    tasks = tasks if len(rows) == len(tasks) else tasks.take(rows)
    device, sets = take(kinds.device, tasks.kind), take(kinds.tensors, tasks.kind)
    unused = ~analysis.is_operator

    def named(codes: Array) -> Callable[[], Any]:
        return partial(names, strings, codes, tasks.kind)

    def counted(values: Array, valid: Array) -> Callable[[], Any]:
        return partial(spread, values, tasks.kind, valid | unused)

    tensors: Recipe = {}
    for prefix, side in zip(("input", "output"), analysis.tensors, strict=True):
        where = sets, take_offsets(side.offsets, sets)
        tensors[f"{prefix}_shapes"] = partial(arrow.shapes, side, *where)
        for name, codes in (("data_types", side.data_type), ("formats", side.format)):
            tensors[f"{prefix}_{name}"] = partial(arrow.name_lists, strings, side, codes, *where)
    return {
        **_identity(analysis, tasks, device),
        "name": named(kinds.op_name),
        "op_type": named(kinds.op_type),
        "task_type": named(kinds.display_type),
        **_extent(analysis, device, tasks.start, tasks.end),
        **tensors,
        "kernel_name": named(kinds.kernel_name),
        "state": named(kinds.state),
        "model_id": partial(spread, kinds.op_model_id, tasks.kind, kinds.op_model_id != NONE),
        "blocks": counted(kinds.blocks.astype(np.int32), kinds.blocks > 0),
        "mix_blocks": counted(kinds.mix_blocks.astype(np.uint32), kinds.blocks > 0),
        "hf32": counted(kinds.hf32 > 0, kinds.hf32 >= 0),
        "attributes": named(kinds.attributes),
        "connection_id": lambda: _connection_ids(analysis, analysis.calls(tasks.track)),
        **_counters(analysis, rows),
    }


def _counters(analysis: Analysis, rows: Array) -> Recipe:
    recipe = {}
    for (name, unit), (values, is_known) in analysis.counters.at(rows)[0].items():
        if unit == "us":
            name, values = f"{name}_ns", np.rint(np.fmin(values * 1000, 2.0**62)).astype(np.int64)
        recipe[name] = numbers(values, is_known)
    return recipe


def _apis(analysis: Analysis) -> Recipe:
    spans, strings, time = analysis.spans, analysis.source.strings, analysis.source.host_time
    rows, calls = where(analysis.span_mask), spans.calls
    code, begin, end = (take(column, rows) for column in (spans.code, spans.begin, spans.end))
    start, everywhere = time.ns(begin), np.ones(len(rows), bool)
    item_names = strings.labels(analysis.capture.names.get, calls["item_id"])
    return {
        "connection_id": partial(_connection_ids, analysis, rows),
        "thread_id": partial(spread, calls["thread_id"].astype(np.int64), code),
        "level": partial(names, strings, strings.labels(Level.label_of, calls["level"]), code),
        "name": partial(names, strings, spans.names, code),
        "start_ns": numbers(start, everywhere & time.is_anchored),
        "duration_ns": lambda: numbers(time.ns(end) - start, everywhere & time.has_rate),
        "type": partial(spread, calls["type"], code),
        "type_name": partial(names, strings, spans.type_names, code),
        "item_id": partial(spread, calls["item_id"], code),
        "item_name": partial(names, strings, item_names, code),
        "start_tick": numbers(begin),
        "end_tick": numbers(end),
    }


def _labels(analysis: Analysis, enum: Any, values: Array) -> Any:
    """The format's own values for "not set" become nulls."""

    def label(value: int) -> str | None:
        return None if value in (-1, 255, NONE) else enum.label_of(value)

    return names(analysis.source.strings, analysis.source.strings.labels(label, values))


def _communication_ops(analysis: Analysis) -> Recipe:
    ops, strings = analysis.communication_ops, analysis.source.strings
    return {
        "device": numbers(ops.device),
        "name": names(strings, ops.name),
        "op_type": names(strings, ops.op_type),
        "group": names(strings, strings.names(ops.group)),
        **_extent(analysis, ops.device, ops.start, ops.end),
        "index": numbers(ops.index),
        "run": numbers(ops.run),
        "is_mc2": numbers(ops.is_fused),
        "rank_size": numbers(ops.rank_size, (ops.rank_size > 0) & (ops.rank_size != NONE)),
        "data_type": _labels(analysis, HcclDataType, ops.data_type),
        "count": optional(ops.count),
        "algorithm": names(strings, ops.algorithm),
        "relay": numbers(ops.relay > 0, ops.relay >= 0),
        "retry": numbers(ops.retry > 0, ops.retry >= 0),
        "model_id": numbers(ops.model_id, ops.model_id != NONE),
        "connection_id": _connection_ids(analysis, analysis.op_calls(ops)),
    }


def _communication_tasks(analysis: Analysis) -> Recipe:
    own, strings = analysis.communication_tasks, analysis.source.strings
    tasks, known = analysis.executions.tasks.take(own.execution), own.detail >= 0
    details = {n: take(c, own.detail) for n, c in analysis.communication.details.items()}
    model_id = analysis.kinds.model_id
    is_timed = analysis.is_timed(own.device) & ((own.end > own.start) | (own.bandwidth > 0))

    def unless_none(name: str) -> Any:
        values = details[name]
        return numbers(values, values != np.iinfo(values.dtype).max)

    enums = {"data_type": HcclDataType, "link_type": LinkType, "transport_type": TransportType}
    return {
        **_identity(analysis, tasks, own.device),
        "name": names(strings, strings.names(np.where(known, details["item_id"], np.uint64(0)))),
        "op_name": names(strings, take(analysis.communication.ops.name, own.op)),
        "group": names(strings, strings.names(own.group)),
        "plane": optional(own.plane),
        **_extent(analysis, own.device, own.start, own.end),
        "is_master": numbers(own.is_master),
        "is_mc2": numbers(own.is_fused),
        "bytes": unless_none("data_size"),
        "bandwidth": numbers(own.bandwidth, known & is_timed),
        "estimated_us": numbers(details["duration_estimated"], known),
        **{name: unless_none(name) for name in ("local_rank", "remote_rank", "notify_id")},
        **{name: _labels(analysis, enum, details[name]) for name, enum in enums.items()},
        "rdma_type": _labels(analysis, RdmaType, details["rdma_type"]),
        "reduce_op": _labels(analysis, ReduceOp, details["op_type"]),
        "model_id": spread(model_id, tasks.kind, model_id != NONE),
        "connection_id": _connection_ids(analysis, analysis.calls(tasks.track)),
    }


def _steps(analysis: Analysis) -> Recipe:
    steps, clocks = analysis.steps, analysis.source.times
    device = np.array([step.device for step in steps], np.int32)

    def column(name: str) -> Array:
        values = (getattr(step, name) for step in steps)
        return np.array([NULL if value is None else value for value in values], np.int64)

    def ranges(name: str) -> Any:
        lengths = np.array([len(getattr(step, name)) for step in steps], np.int32)
        flat = np.array([r for step in steps for r in getattr(step, name)], np.int64).reshape(-1, 2)
        fields = _extent(analysis, np.repeat(device, lengths), flat[:, 0], flat[:, 1])
        items = pa.StructArray.from_arrays([make() for make in fields.values()], list(fields))
        return arrow.lists(Lists.of(lengths, flat).offsets, items)

    moments = {"fp_start_ns": "forward_start", "bp_end_ns": "backward_end"}
    durations = {
        "fp_to_bp_ns": "forward_to_backward",
        "refresh_ns": "refresh",
        "data_wait_ns": "data_wait",
    }
    model_id = np.array([step.model_id for step in steps], np.uint64)
    return {
        "device": numbers(device),
        "step": numbers(np.array([step.number for step in steps], np.uint64).view(np.int64)),
        "model_id": numbers(model_id, model_id != NONE),
        **_extent(analysis, device, column("start"), column("end")),
        **{name: times(clocks.shown_time(device, column(own))) for name, own in moments.items()},
        **{n: times(clocks.shown_duration(device, column(own))) for n, own in durations.items()},
        "reduces": ranges("reduces"),
        "data_fetches": ranges("fetches"),
    }


def _fusions(analysis: Analysis) -> Recipe:
    fusions, strings = analysis.fusions, analysis.source.strings
    originals = names(strings, fusions.originals.values)
    return {
        "model_id": numbers(fusions.model_id, fusions.model_id != NONE),
        "model_name": names(strings, fusions.model_name),
        "name": names(strings, fusions.name),
        "original_ops": arrow.lists(fusions.originals.offsets, originals),
        **{f"{part}_bytes": numbers(fusions.memory[part]) for part in MEMORY},
    }


def problem_recipe(problems: list[Any]) -> Recipe:
    rows = [asdict(problem) for problem in problems]

    def texts(name: str) -> Any:
        values = [row[name] and as_utf8(row[name]) for row in rows]
        return pa.array(values, pa.binary()).cast(pa.string())

    return {
        **{name: texts(name) for name in ("kind", "file")},
        **{name: pa.array([row[name] for row in rows], pa.int64()) for name in ("offset", "count")},
        **{name: texts(name) for name in ("message", "effect", "remedy")},
    }


RECIPES: dict[str, Callable[[Analysis], Recipe]] = {
    "tasks": _tasks,
    "operators": _operators,
    "apis": _apis,
    "communication_ops": _communication_ops,
    "communication_tasks": _communication_tasks,
    "steps": _steps,
    "fusions": _fusions,
    "host_ops": host_tables.host_ops,
    "host_steps": host_tables.host_steps,
    "host_events": host_tables.host_events,
    "memory_samples": host_tables.memory_samples,
    "problems": lambda analysis: problem_recipe(analysis.problems()),
}
