"""Ascend Hardware: the tasks of each stream, and the turns of the AI CPU's server."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from mscodec._columns import Array, intern_rows, take, where
from mscodec.analysis._internal import (
    Analysis,
    copies_of,
    executions_of,
    find_turns,
    is_event_call,
    kinds_of,
    selected_executions,
    selected_tasks,
    spans_of,
    windows_of,
)
from mscodec.export.timeline._layers.torch import from_ops
from mscodec.export.timeline._model import (
    LAUNCHES,
    Arg,
    Lane,
    Links,
    Process,
    Slices,
    Text,
    kinds_in_use,
)
from mscodec.records import LogicStreamInfo
from mscodec.records._internal import NONE


def process(device: int) -> Process:
    return Process("Ascend Hardware", 14, device)


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    logical = logical_streams(analysis)
    for device in analysis.reader.devices:
        yield _tasks(analysis, device, logical, vendor)
        yield _turns(analysis, device, logical)


def logical_streams(analysis: Analysis) -> dict[int, int]:
    """By physical stream. A model's stream that is too long for one queue runs on several."""
    records = analysis.capture.records(LogicStreamInfo)
    return {stream: r.logic_stream_id for r in records for stream in r.physic_stream_ids}


def stream_lanes(
    streams: Array, logical: Mapping[int, int], part: str = ""
) -> tuple[list[Lane], Array]:
    physical, code = np.unique(streams, return_inverse=True)
    shown = np.array([logical.get(stream, stream) for stream in physical.tolist()], np.int64)
    numbers, lane = np.unique(shown, return_inverse=True)
    lanes = [Lane(n & NONE, f"Stream {n if n >= 0 else 'N/A'}", part) for n in numbers.tolist()]
    return lanes, lane[code]


def _tasks(analysis: Analysis, device: int, logical: Mapping[int, int], vendor: bool) -> Slices:
    kinds, strings = kinds_of(analysis), analysis.reader.strings
    is_shown = (kinds.device == device) & ~kinds.is_outer
    is_shown = take(is_shown, selected_tasks(analysis).kind, False)
    tasks = selected_tasks(analysis).take(is_shown)
    kind, used = kinds_in_use(tasks.kind, len(kinds))
    kinds = kinds.take(used)
    is_copy = strings.among(kinds.host_type, "MEMCPY_ASYNC")
    task_type = np.where(is_copy, kinds.device_type, kinds.display_type)
    calls = take(executions_of(analysis).launches.call, tasks.track)
    ids = analysis.reader.connection_ids(calls)
    args = [
        Arg("Model Id", kinds.model_id, True),
        Arg("Task Type", Text.named(strings, task_type), True),
        Arg("Physic Stream Id", kinds.stream, True),
        Arg("Task Id", tasks.task),
        Arg("Batch Id", tasks.batch),
        Arg("Subtask Id", tasks.context.astype(np.uint32)),
        Arg("connection_id", ids),
    ]
    if (recorded := copies_of(analysis)) is not None:
        copies = take(is_copy, kind, False)
        size = np.maximum(take(recorded[0], tasks.track), 0)
        direction = take(recorded[1], tasks.track)
        direction[direction < 0] = strings.code("other")
        rate, rows = np.zeros(len(size)), where(copies & (tasks.end > tasks.start))
        rate[rows] = size[rows] / (tasks.end[rows] - tasks.start[rows])
        args += [
            Arg("size(B)", size, present=copies),
            Arg("bandwidth(GB/s)", rate, present=copies),
            Arg("operation", Text.named(strings, direction), present=copies),
        ]
    for key, dims in (("Grid Dim", kinds.grid_dim), ("Block Dim", kinds.block_dim)):
        if (dims >= 0).any():
            args.append(Arg(key, Text.named(strings, dims), True, dims >= 0))
    if vendor:  # which leaves the other tasks without an arrow
        of_event = take(is_event_call(analysis), take(spans_of(analysis).code, calls), False)
        ids = np.where(take(kinds.is_described | is_copy, kind, False) | of_event, ids, -1)
    lanes, lane = stream_lanes(kinds.stream, logical)
    name = Text.named(strings, np.where(kinds.op_name >= 0, kinds.op_name, kinds.display_type))
    slices = Slices(process(device), lanes, tasks.start, tasks.end, kind, lane, name, args)
    slices.receives = [Links(LAUNCHES, ids)]
    slices.from_ops = lambda: from_ops(
        analysis, selected_executions(analysis)[is_shown], are_tasks=True
    )
    return slices


def _turns(analysis: Analysis, device: int, logical: Mapping[int, int]) -> Slices:
    turns = find_turns(analysis.reader, device, windows_of(analysis)[device])
    kind, first = intern_rows(turns.stream, turns.phase, turns.turn)
    kinds = turns.take(first)
    lanes, lane = stream_lanes(kinds.stream, logical, "turns")
    texts = analysis.reader.strings.texts
    name = Text.labels(lambda phase, turn: f"{texts[phase]} {turn}", kinds.phase, kinds.turn)
    args = [Arg("Physic Stream Id", kinds.stream, True), Arg("Task Id", turns.task)]
    return Slices(process(device), lanes, turns.start, turns.end, kind, lane, name, args)
