"""Block Detail and Fusion Task: what is smaller than a task on the 950."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, intern_rows, sort_by, sortable, take
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    are_selected,
    blocks_of,
    executions_of,
    kinds_of,
)
from mscodec.export.timeline._model import Arg, Lane, Process, Slices, Text
from mscodec.records._internal import NONE

_BLOCK_LANES = [
    Lane(tid, name)
    for tid, name in enumerate(("AIC Earliest", "AIC Latest", "AIV Earliest", "AIV Latest"), 1)
]


def draw_blocks(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    """Of each execution's blocks on each kind of core, the first and the last to begin."""
    if not len(blocks := blocks_of(analysis)):
        return
    blocks = blocks.take(are_selected(analysis, blocks.execution))
    kinds, tasks, texts = (
        kinds_of(analysis),
        executions_of(analysis).tasks,
        analysis.reader.strings.texts,
    )
    names = np.where(kinds.op_name >= 0, kinds.op_name, kinds.display_type)

    def label(stream: int, name: int) -> str:
        return f"Stream {stream if stream >= 0 else 'N/A'} {texts[name]}"

    for device in analysis.reader.devices:
        own = blocks.take(blocks.device == device)
        earliest, latest = _first_and_last(own.execution * 2 + own.core_kind, own.start)
        own = own.take(np.append(earliest, latest))
        lane = own.core_kind * np.int32(2) + (np.arange(len(own)) >= len(earliest))
        task_kind = take(tasks.kind, own.execution)
        stream, name = take(kinds.stream, task_kind), take(names, task_kind)
        kind, first = intern_rows(lane, stream, name)
        used, place = np.unique(lane[first], return_inverse=True)
        args = [
            Arg("Physic Stream Id", stream[first], True),
            Arg("Task Id", own.task),
            Arg("Batch Id", np.zeros(len(first), np.int32), True),
            Arg("Subtask Id", np.full(len(first), NONE, np.uint32), True),
            Arg("Core Id", own.core_id.astype(np.int32)),
        ]
        process, lanes = Process("Block Detail", 34, device), [_BLOCK_LANES[n] for n in used]
        text = Text.labels(label, stream[first], name[first])
        yield Slices(process, lanes, own.start, own.end, kind, place, text, args)


def _first_and_last(groups: Array, start: Array) -> tuple[Array, Array]:
    codes, first = intern_rows(groups)
    rows, _, offsets = sort_by(sortable(start), codes, len(first))
    return rows[offsets[:-1]], rows[offsets[1:] - 1]


def draw_fused_parts(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    parts, strings = TABLES["fused_parts"].rows(analysis), analysis.reader.strings
    for device in analysis.reader.devices if len(parts) else ():
        own = parts.take(parts.device == device)
        kind, first = intern_rows(own.unit, own.device_type, own.die, own.mission)
        kinds = own.take(first)
        args = [
            Arg("Task Id", own.task),
            Arg("Acc Id", own.accelerator),
            Arg("Task Type", Text.named(strings, kinds.device_type), True),
            Arg("Fusion Task Type", Text.named(strings, kinds.unit), True),
            Arg("Mission Id", kinds.mission, True, kinds.die >= 0),
            Arg("Ccu Die Id", kinds.die, True, kinds.die >= 0),
        ]
        process, lanes = Process("Fusion Task", 35, device), [Lane(0, "Fusion Task")]
        name = Text.labels(lambda unit: f"Fusion {strings.texts[unit]}", kinds.unit)
        lane = np.zeros(len(first), np.int32)
        yield Slices(process, lanes, own.start, own.end, kind, lane, name, args)
