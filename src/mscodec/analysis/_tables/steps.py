"""The table `steps`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, Lists, Numbers, optional
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._device.steps import Step
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._windows import marked_steps, selected_steps
from mscodec.records import StepMark, WideStepMark

_TIMES = (
    *("start", "end", "forward_start", "backward_end"),
    *("forward_to_backward", "refresh", "data_wait"),
)


def marked_step_rows(analysis: Analysis) -> Columns:
    return step_rows(marked_steps(analysis))


def step_rows(steps: list[Step]) -> Columns:
    def column(name: str, dtype: type) -> Array:
        values = (getattr(step, name) for step in steps)
        return np.array([NULL if value is None else value for value in values], dtype)

    return Columns(
        device=column("device", np.int32),
        is_torch=column("is_torch", bool),
        **{name: column(name, np.uint64) for name in ("number", "model_id")},
        **{name: column(name, np.int64) for name in _TIMES},
    )


def _time(name: str, style: str = "stamp") -> c.Make:
    return lambda analysis, rows: _times(analysis, rows, getattr(rows, name), style)


def _times(analysis: Analysis, rows: Any, ns: Array, style: str) -> Numbers:
    if (on_host := rows.device < 0).any():
        time = torch_time(analysis)
        if not (time.is_anchored if style == "stamp" else time.has_rate):
            ns = np.where(on_host, NULL, ns)
    return c.times(analysis, rows.device, ns, style)


def _ranges(name: str, analysis: Analysis, rows: Any) -> Any:
    from mscodec._columns import arrow

    lists = [getattr(step, name) for step in selected_steps(analysis)]
    lengths = np.array(list(map(len, lists)), np.int32)
    start, end = np.array([r for own in lists for r in own], np.int64).reshape(-1, 2).T
    device = np.repeat(rows.device, lengths)
    fields = {
        "start_ns": c.times(analysis, device, start),
        "duration_ns": c.times(analysis, device, end - start, "micros"),
    }
    return arrow.lists(Lists.of(lengths, start).offsets, arrow.structs(fields))


STEP_COLUMNS = (
    Column("device", "The number of the NPU; null with none", lambda a, t: optional(t.device)),
    Column("step", "Its number", lambda a, t: t.number.view(np.int64)),
    Column("model_id", "The model", lambda a, t: c.unless_none(t.model_id)),
    c.START._replace(value=_time("start")),
    c.DURATION._replace(value=lambda a, t: _times(a, t, t.end - t.start, "micros")),
)

Table(
    "steps",
    "One row for each iteration of a model, step that the application marked, or ProfilerStep.",
    lambda analysis: step_rows(selected_steps(analysis)),
    [
        *STEP_COLUMNS,
        Column("fp_start_ns", "When the forward pass began", _time("forward_start")),
        Column("bp_end_ns", "When the backward pass ended", _time("backward_end")),
        Column("fp_to_bp_ns", "The time between the two", _time("forward_to_backward", "micros")),
        Column("refresh_ns", "From there to the end of the step", _time("refresh", "micros")),
        Column(
            "data_wait_ns",
            "From the end of the step before to the forward pass",
            _time("data_wait", "micros"),
        ),
        Column("reduces", "Each reduce's start and duration", partial(_ranges, "reduces")),
        Column("data_fetches", "The same of each fetch", partial(_ranges, "fetches")),
        Column("is_torch", "Whether it is a ProfilerStep of PyTorch"),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(StepMark, WideStepMark),
    csv=[Form("step_trace")],
)
