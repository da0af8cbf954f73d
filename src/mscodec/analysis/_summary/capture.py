"""Where one capture's time went, as plain values."""

from __future__ import annotations

from statistics import median_low
from typing import Any

import numpy as np

from mscodec._columns import group_starts, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import all_communication, communication_tasks
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._kernels.groups import Kernels, Patterns, matcher
from mscodec.analysis._summary.kernels import longest_kernels
from mscodec.analysis._summary.memory import memory_peaks
from mscodec.analysis._summary.statistics import Totals, call_totals, totals
from mscodec.analysis._summary.torch import torch_op_totals
from mscodec.analysis._summary.types import (
    CaptureSummary,
    Device,
    Durations,
    HostCall,
    HostOp,
    Link,
    Steps,
)
from mscodec.analysis._tasks import kinds_of, selected_tasks
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._windows import selected_steps
from mscodec.records import Level, LinkType


def summarize(
    analysis: Analysis,
    devices: list[Device],
    kernels: Kernels,
    calls: list[HostCall],
    top: int,
    patterns: Patterns,
) -> CaptureSummary:
    """The summary of one capture, with all its calls and ops. `compare` adds the rest.

    `patterns` keep the kernels and calls whose name holds one of them.
    """
    capture, wanted = analysis.capture, matcher(patterns)
    start, end = capture.start_ns, capture.end_ns
    return {
        "capture": analysis.name,
        "run": "",
        "rank": capture.rank,
        "chip": capture.chip,
        "level": capture.level,
        "start_ns": start,
        "duration_ns": None if start is None or end is None else end - start,
        "tasks": int(
            take(~kinds_of(analysis).is_outer, selected_tasks(analysis).kind, False).sum()
        ),
        "kernel_ns": int(kernels.durations.values.sum()),
        "kernels": longest_kernels(kernels, top, patterns),
        "devices": devices,
        "links": _links(analysis),
        "steps": _steps(analysis),
        "memory": memory_peaks(analysis),
        "host_calls": calls,
        "host_ops": [row for row in op_totals(analysis) if wanted(row["name"])],
        "torch_ops": [row for row in torch_op_totals(analysis) if wanted(row["name"])],
        "problems": [],
    }


def _longest_first(groups: Totals) -> list[int]:
    return list(np.argsort(-groups.total, kind="stable").tolist())


def _figures(groups: Totals, row: int) -> Durations:
    total, count = int(groups.total[row]), int(groups.count[row])
    return {
        "count": count,
        "total_ns": total,
        "mean_ns": total // count,
        "max_ns": int(groups.high[row]),
    }


def _links(analysis: Analysis) -> list[Link]:
    tasks, details = communication_tasks(analysis), all_communication(analysis).details
    tasks = tasks.take((tasks.bandwidth > 0) & analysis.reader.is_timed(tasks.device))
    link, size = take(details["link_type"], tasks.detail), take(details["data_size"], tasks.detail)
    order = np.argsort(link, kind="stable")
    rows: list[Link] = []
    for own in np.split(order, np.flatnonzero(group_starts(link[order])))[1:]:
        moved = size[own].astype(np.float64)
        rows.append(
            {
                "link_type": LinkType.label_of(int(link[own[0]])),
                "count": len(own),
                "bytes": int(moved.sum()),
                "bandwidth_gb_s": float(moved.sum() / (moved / tasks.bandwidth[own]).sum()),
            }
        )
    return sorted(rows, key=lambda row: -row["bytes"])


def _steps(analysis: Analysis) -> list[Steps]:
    """A row for each device and model."""
    series: dict[tuple[int, int | None], list[Any]] = {}
    for step in selected_steps(analysis):
        if analysis.reader.times.get(step.device, torch_time(analysis)).has_rate:
            model_id = None if step.is_torch else step.model_id
            series.setdefault((step.device, model_id), []).append(step)
    rows: list[Steps] = []
    for (device, model_id), steps in series.items():
        durations = [step.end - step.start for step in steps]
        passes = [
            step.forward_to_backward for step in steps if step.forward_to_backward is not None
        ]
        rows.append(
            {
                "device": None if device < 0 else device,
                "model_id": model_id,
                "count": len(steps),
                "median_ns": median_low(durations),
                "min_ns": min(durations),
                "max_ns": max(durations),
                "slowest_step": steps[durations.index(max(durations))].number,
                "median_fp_to_bp_ns": median_low(passes) if passes else None,
            }
        )
    return rows


def call_rows(analysis: Analysis, patterns: Patterns) -> list[HostCall]:
    spans, groups, wanted = spans_of(analysis), call_totals(analysis), matcher(patterns)
    rows: list[HostCall] = []
    for row in _longest_first(groups):
        call = groups.member[row]
        if wanted(name := analysis.reader.strings.texts[spans.names[call]]):
            level = Level.label_of(int(spans.calls["level"][call]))
            rows.append({"name": name, "level": level, **_figures(groups, row)})
    return rows


def op_totals(analysis: Analysis) -> list[HostOp]:
    """A row for each name among the host profiler's selected ops."""
    data = host_data(analysis)
    names, keys = np.unique(data.ops.rows["name"], return_inverse=True)
    durations = data.ops.rows["duration_ns"].copy()
    groups = totals([names], np.ones(len(names), bool), [(keys, durations)])
    texts = [data.profile.text(name) or "" for name in names.tolist()]
    return [{"name": texts[row], **_figures(groups, row)} for row in _longest_first(groups)]
