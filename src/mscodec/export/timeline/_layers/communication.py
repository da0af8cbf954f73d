"""Communication: for each group a lane of its ops, and below it a lane for each plane."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from mscodec._columns import Array, intern_rows, take
from mscodec.analysis._internal import (
    Analysis,
    CommunicationOps,
    CommunicationTasks,
    all_communication,
    communication_ops,
    communication_tasks,
    executions_of,
    kinds_of,
    op_connection_ids,
    op_executions,
)
from mscodec.export.timeline._layers.torch import from_ops
from mscodec.export.timeline._model import (
    LAUNCHES,
    MISSING,
    Arg,
    Lane,
    Links,
    Process,
    Slices,
    Text,
)
from mscodec.records import HcclDataType, LinkType, TransportType

#: A group's hash, and whether it is the part of the group that is fused with computation (MC2).
_Block = tuple[int, bool]


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    all_ops, all_tasks = communication_ops(analysis), communication_tasks(analysis)
    for device in analysis.reader.devices:
        ops = all_ops.take(all_ops.device == device)
        tasks = all_tasks.take(all_tasks.device == device)
        if len(ops) or len(tasks):
            process = Process("Communication", 16, device)
            # Both are in order of start, so the first row of a key is its earliest.
            op_key, first_ops = intern_rows(ops.group, ops.is_fused)
            plane_key, first_tasks = intern_rows(
                tasks.group, tasks.is_fused, np.maximum(tasks.plane, 0)
            )
            op_lanes, plane_lanes = _lanes(analysis, ops.take(first_ops), tasks.take(first_tasks))
            yield _tasks(analysis, process, tasks, plane_lanes, plane_key)
            slices = _ops(analysis, process, ops, op_lanes, op_key, vendor)
            first = op_executions(analysis)[all_ops.device == device]
            slices.from_ops = partial(from_ops, analysis, first, are_tasks=False)
            yield slices


def _lanes(
    analysis: Analysis, ops: CommunicationOps, tasks: CommunicationTasks
) -> tuple[list[Lane], list[Lane]]:
    """The lanes of these ops, followed by those of blocks with no op; and the tasks' lanes."""
    op_blocks, task_blocks = (
        list(zip(rows.group.tolist(), rows.is_fused.tolist(), strict=True)) for rows in (ops, tasks)
    )
    planes = list(zip(task_blocks, np.maximum(tasks.plane, 0).tolist(), strict=True))
    starts = [*ops.start.tolist(), *tasks.start.tolist()]
    began: dict[int, int] = {}
    for _, (group, _) in sorted(zip(starts, [*op_blocks, *task_blocks], strict=True)):
        began.setdefault(group, len(began))
    highest = dict.fromkeys(op_blocks, -1)
    for block, plane in planes:
        highest[block] = max(highest.get(block, -1), plane)

    heads: dict[_Block, Lane] = {}
    base = 0
    for group, is_fused in sorted(highest, key=lambda block: (began[block[0]], block[1])):
        name = analysis.reader.strings.name(group)
        title = ("" if name in (None, MISSING) else f"Group {name} ") + "Aicpu " * is_fused
        heads[group, is_fused] = Lane(base, f"{title}Communication")
        base += highest[group, is_fused] + 2
    plane_lanes = [Lane(heads[block].tid + 1 + plane, f"Plane {plane}") for block, plane in planes]
    return [heads[block] for block in highest], plane_lanes


def _tasks(
    analysis: Analysis, process: Process, own: CommunicationTasks, lanes: list[Lane], lane: Array
) -> Slices:
    strings, details = analysis.reader.strings, all_communication(analysis).details
    is_shown = (own.plane >= 0) & (not analysis.reader.is_level_0)
    own, lane = own.take(is_shown), lane[is_shown]
    ran = executions_of(analysis).tasks
    task_kind = take(ran.kind, own.execution)
    equal_details = intern_rows(*details.values())[0]
    kind, first = intern_rows(lane, task_kind, take(equal_details, own.detail))
    fields = {name: column[own.detail[first]] for name, column in details.items()}
    name = Text.named(strings, strings.names(fields["item_id"]))
    args = [
        Arg("notify_id", Text.labels(str, fields["notify_id"]), True),
        Arg("duration estimated(us)", fields["duration_estimated"], True),
        Arg("stream id", kinds_of(analysis).stream[task_kind[first]], True),
        Arg("task id", take(ran.task, own.execution)),
        Arg("context id", take(ran.context, own.execution).astype(np.uint32)),
        Arg("task type", name, True),
        Arg("src rank", fields["local_rank"], True),
        Arg("dst rank", fields["remote_rank"], True),
        Arg("transport type", Text.labels(TransportType.label_of, fields["transport_type"]), True),
        Arg("size(Byte)", fields["data_size"], True),
        Arg("data type", Text.labels(HcclDataType.label_of, fields["data_type"]), True),
        Arg("link type", Text.labels(LinkType.label_of, fields["link_type"]), True),
        Arg("bandwidth(GB/s)", own.bandwidth),
        Arg("model id", kinds_of(analysis).model_id[task_kind[first]], True),
    ]
    return Slices(process, lanes, own.start, own.end, kind, lane[first], name, args)


def _ops(
    analysis: Analysis,
    process: Process,
    ops: CommunicationOps,
    lanes: list[Lane],
    lane: Array,
    vendor: bool,
) -> Slices:
    strings, ids = analysis.reader.strings, op_connection_ids(analysis, ops)

    def data_type(value: int) -> str:
        return HcclDataType.label_of(value) if value >= 0 else MISSING

    def answer(flags: Array) -> Text:
        return Text((flags == 1).astype(np.int32), ["no", "yes"])

    unknown_size = 0 if vendor and analysis.reader.is_level_0 else -1
    args = [
        Arg("rank_size", np.maximum(ops.rank_size, unknown_size)),
        Arg("connection_id", ids),
        Arg("model id", ops.model_id),
        Arg("data_type", Text.labels(data_type, ops.data_type)),
        Arg("alg_type", Text.named(strings, ops.algorithm)),
        Arg("count", ops.count.view(np.uint64), present=ops.count != -1),
        Arg("count", ops.count, present=ops.count == -1),
        Arg("relay", answer(ops.relay)),
        Arg("retry", answer(ops.retry)),
    ]
    kind, name = np.arange(len(ops), dtype=np.int32), Text.named(strings, ops.name)
    links = [Links(LAUNCHES, ids)]
    return Slices(process, lanes, ops.start, ops.end, kind, lane, name, args, receives=links)
