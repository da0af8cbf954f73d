"""The tables `gaps` and `step_times`."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from mscodec._columns import NULL, Columns, Names, Numbers, nowhere, optional, put, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import all_communication
from mscodec.analysis._device.steps import Step
from mscodec.analysis._gaps.causes import CAUSES, Gaps, gaps_of, knows_launches
from mscodec.analysis._gaps.host import running_calls, running_ops
from mscodec.analysis._gaps.parts import Parts, step_parts
from mscodec.analysis._gaps.selected import judged_of
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._steps import steps_of, task_steps
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.steps import STEP_COLUMNS, step_rows
from mscodec.analysis._tables.table import Column, Table
from mscodec.analysis._tasks import executions_of, of_kinds
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.reading import has_ops
from mscodec.analysis._windows import selected_steps, with_whole_steps


def _gap_rows(analysis: Analysis) -> Columns:
    never = np.zeros(0, np.int64)
    none = Gaps(never, never, nowhere(0), nowhere(0), np.zeros(0, np.int8), never)
    rows, found = [], {device: judged.gaps for device, judged in judged_of(analysis).items()}
    for device, gaps in (found or {0: none}).items():
        calls, ops = running_calls(analysis, gaps), running_ops(analysis, gaps)
        running = {"call": calls.row, "call_ns": calls.overlap, "op": ops.row, "op_ns": ops.overlap}
        rows.append(Columns(**vars(gaps), **running, device=np.full(len(gaps), device, np.int32)))
    return Columns.concat(rows)


def _neighbour(side: str, place: str) -> tuple[Column, ...]:
    def name(analysis: Analysis, gaps: Any) -> Names:
        execution, (tasks, ops, _) = getattr(gaps, side), all_communication(analysis)
        op = take(put(len(executions_of(analysis).tasks), tasks.execution, tasks.op), execution)
        return Names(np.where(op >= 0, take(ops.name, op), of_kinds(analysis, execution, "name")))

    def stream(analysis: Analysis, gaps: Any) -> Numbers:
        return optional(of_kinds(analysis, getattr(gaps, side), "stream"))

    def task(analysis: Analysis, gaps: Any) -> Numbers:
        execution = getattr(gaps, side)
        return Numbers(take(executions_of(analysis).tasks.task, execution, 0), execution >= 0)

    return (
        Column(f"{side}_name", f"The name of the task or communication op {place} it", name),
        Column(f"{side}_stream", "Its stream", stream),
        Column(f"{side}_task", "Its task id; of an op, that of its first task", task),
    )


def _step(analysis: Analysis, gaps: Any) -> Numbers:
    steps = task_steps(analysis)
    return optional(take(np.zeros(0, np.int64) if steps is None else steps, gaps.next))


def _call_name(analysis: Analysis, gaps: Any) -> Names:
    spans = spans_of(analysis)
    return Names(take(spans.names, take(spans.code, gaps.call)))


def _op_name(analysis: Analysis, gaps: Any) -> Names:
    return Names(ops_of(analysis).of_kinds("name", gaps.op) if has_ops(analysis) else gaps.op)


Table(
    "gaps",
    "One row for each stretch of a device's [judged time](slow-steps.md) in which it does no work.",
    _gap_rows,
    [
        c.DEVICE,
        c.START,
        c.DURATION,
        Column(
            "cause",
            "[`host`, `wait`, `pause` or `unknown`](slow-steps.md#gaps)",
            lambda a, t: Names(a.reader.strings.codes(CAUSES), t.cause.astype(np.int32)),
        ),
        Column("step", "The step of the task after it", _step),
        *_neighbour("previous", "before"),
        *_neighbour("next", "after"),
        Column("host_call", "In a gap of the host, the call that was running", _call_name),
        Column(
            "connection_id",
            "Its row of `apis`",
            lambda a, t: optional(a.reader.connection_ids(t.call).astype(np.int64)),
        ),
        Column(
            "host_call_ns",
            "For how much of the gap it ran",
            lambda a, t: Numbers(t.call_ns, t.call >= 0),
        ),
        Column("torch_op", "In a gap of the host, PyTorch's op that was running", _op_name),
        Column(
            "torch_op_id", "Its row of `torch_ops`", lambda a, t: optional(t.op.astype(np.int64))
        ),
        Column(
            "torch_op_ns",
            "For how much of the gap it ran",
            lambda a, t: Numbers(t.op_ns, t.op >= 0),
        ),
    ],
    time="start_ns",
    selects_itself=True,
)


def _step_rows(analysis: Analysis) -> Columns:
    steps = selected_steps(analysis)
    rows = step_rows(steps)
    parts = {name: np.full(len(steps), NULL, np.int64) for name in Parts._names}
    whole = with_whole_steps(analysis)
    for device in gaps_of(whole):
        if len(own := np.flatnonzero(vars(rows)["device"] == device)):
            found = vars(step_parts(whole, device, [steps[row] for row in own.tolist()]))
            hidden = () if knows_launches(whole, device) else ("host", "pause")
            for name in found.keys() - hidden:
                parts[name][own] = found[name]
    between = _between_steps(whole)
    since = np.array([between.get(_identity(step), NULL) for step in steps], np.int64)
    return Columns(**vars(rows), **parts, since_previous=since)


def _identity(step: Step) -> tuple[int, ...]:
    return step.device, step.is_torch, step.model_id, step.start, step.number


def _between_steps(analysis: Analysis) -> dict[tuple[int, ...], int]:
    """For each step, the time since the one before of its device and model, selected or not."""
    timed = [step for step in steps_of(analysis) if step.device in gaps_of(analysis)]
    return {
        _identity(step): max(step.start - previous.end, 0)
        for previous, step in pairwise(sorted(timed, key=_identity))
        if _identity(previous)[:3] == _identity(step)[:3]
    }


def _part(name: str) -> c.Make:
    return lambda analysis, rows: Numbers(getattr(rows, name), getattr(rows, name) != NULL)


Table(
    "step_times",
    "One row for each row of `steps`. The eight parts of its time add up to `duration_ns`.",
    _step_rows,
    [
        *STEP_COLUMNS,
        Column("computing_ns", "Kernels, with no communication meanwhile", _part("computing")),
        Column("overlapped_ns", "Kernels and communication at once", _part("overlapped")),
        Column("exposed_ns", "Communication while no kernel computes", _part("exposed")),
        Column("other_ns", "Other work alone, such as copies", _part("other")),
        *(
            Column(f"idle_{cause}_ns", f"Gaps with the cause `{cause}`", _part(cause))
            for cause in CAUSES
        ),
        Column(
            "since_previous_ns",
            "No part of it: the time since the step before ended, as for loading data",
            _part("since_previous"),
        ),
    ],
    time="start_ns",
    selects_itself=True,
)
