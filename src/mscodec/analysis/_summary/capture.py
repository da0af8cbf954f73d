"""Where one capture's time went, as plain values."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase
from statistics import median_low
from typing import Any

import numpy as np

from mscodec._columns import Array, Intervals, group_starts, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.overlap import overlap_of
from mscodec.analysis._communication.selected import all_communication, communication_tasks
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._selection import outside_of
from mscodec.analysis._summary.memory import memory_peaks
from mscodec.analysis._summary.statistics import Totals, call_totals, task_totals, totals
from mscodec.analysis._summary.torch import torch_op_totals
from mscodec.analysis._summary.types import (
    CaptureSummary,
    Device,
    Durations,
    HostCall,
    HostOp,
    Kernel,
    Link,
    Steps,
)
from mscodec.analysis._tasks import kinds_of, operator_kinds, selected_tasks
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._windows import selected_steps, windows_of
from mscodec.records import Level, LinkType

_COPY_CALLS = ("MEMCPY_ASYNC", "MEMSET_ASYNC")
_COPY_TYPES = ("SDMA_SQE", "PCIE_DMA_SQE", "SDMA")


def summarize(analysis: Analysis, pattern: str | None, by_type: bool) -> CaptureSummary:
    """The summary of one capture, with all its kernels and calls. `compare` adds the rest.

    `pattern` keeps the kernels and calls whose name holds it; it may have wildcards.
    """
    capture, wanted = analysis.capture, _matcher(pattern)
    start, end = capture.start_ns, capture.end_ns
    is_kernel = kernel_kinds(analysis)
    kernel_ns, kernels = _kernels(analysis, is_kernel, wanted, by_type)
    return {
        "capture": analysis.name,
        "rank": capture.rank,
        "chip": capture.chip,
        "level": capture.level,
        "start_ns": start,
        "duration_ns": None if start is None or end is None else end - start,
        "tasks": int(
            take(~kinds_of(analysis).is_outer, selected_tasks(analysis).kind, False).sum()
        ),
        "kernel_ns": kernel_ns,
        "kernels": kernels,
        "devices": [_device(analysis, device, is_kernel) for device in analysis.reader.devices],
        "links": _links(analysis),
        "steps": _steps(analysis),
        "memory": memory_peaks(analysis),
        "host_calls": _host_calls(analysis, wanted),
        "host_ops": [row for row in op_totals(analysis) if wanted(row["name"])],
        "torch_ops": [row for row in torch_op_totals(analysis) if wanted(row["name"])],
        "problems": [],
    }


def kernel_kinds(analysis: Analysis) -> Array:
    """Operators, and what ran on a core but has lost its description."""
    kinds = kinds_of(analysis)
    unnamed = kinds.is_kernel & ~kinds.is_described & ~kinds.is_outer & ~kinds.is_transfer
    return np.asarray((operator_kinds(analysis) | unnamed) & analysis.reader.is_timed(kinds.device))


def _matcher(pattern: str | None) -> Callable[[str], bool]:
    if pattern is None:
        return lambda name: True
    text = pattern.casefold()
    return lambda name: text in name.casefold() or fnmatchcase(name.casefold(), f"*{text}*")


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


def _kernels(
    analysis: Analysis, is_kernel: Array, wanted: Callable[[str], bool], by_type: bool
) -> tuple[int, list[Kernel]]:
    """The time of all kernels, and those that are wanted."""
    kinds, strings = kinds_of(analysis), analysis.reader.strings
    name = np.where(kinds.op_name >= 0, kinds.op_name, kinds.name)
    if by_type:
        name = np.where(kinds.op_type >= 0, kinds.op_type, name)
    groups = task_totals(analysis, (name, kinds.op_type, kinds.display_type), is_kernel)
    whole = int(groups.total.sum())
    rows: list[Kernel] = []
    for row in _longest_first(groups):
        kind = groups.member[row]
        text, op_type = strings.text(name[kind]), strings.text(kinds.op_type[kind])
        if wanted(text or "") or (op_type and wanted(op_type)):
            task_type, figures = strings.text(kinds.display_type[kind]), _figures(groups, row)
            share = figures["total_ns"] / max(whole, 1)
            rows.append(
                {
                    "name": text,
                    "op_type": op_type,
                    "task_type": task_type,
                    **figures,
                    "share": share,
                }
            )
    return whole, rows


def _device(analysis: Analysis, device: int, is_kernel: Array) -> Device:
    """Kernels, copies and collectives are work. Events and the profiler's own tasks are not."""
    tasks, kinds = selected_tasks(analysis), kinds_of(analysis)
    overlap = overlap_of(analysis).get(device)
    strings, here = analysis.reader.strings, (kinds.device == device) & ~kinds.is_outer
    row: Device = {
        "device": device,
        "tasks": int(take(here, tasks.kind, False).sum()),
        "span_ns": None,
        "busy_ns": None,
        "idle_ns": None,
        "communication_ns": None,
        "exposed_communication_ns": None,
        "arrived_last": 0,
        "kept_waiting_ns": 0,
    }
    if overlap is None or not row["tasks"] or not analysis.reader.times[device].has_rate:
        return row
    is_copy = strings.among(kinds.host_type, *_COPY_CALLS)
    is_copy |= strings.among(kinds.device_type, *_COPY_TYPES)
    works = take(here & (is_kernel | is_copy), tasks.kind, False)
    outside = outside_of(windows_of(analysis)[device])
    busy = Intervals.merged(tasks.start[works], tasks.end[works]) | overlap.communication
    busy -= outside
    if not len(busy):
        return row
    span = Intervals(busy.start[:1], busy.end[-1:]) - outside
    row["span_ns"], row["busy_ns"], row["idle_ns"] = span.total, busy.total, (span - busy).total
    row["communication_ns"] = overlap.communication.total
    row["exposed_communication_ns"] = overlap.exposed.total
    return row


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


def _host_calls(analysis: Analysis, wanted: Callable[[str], bool]) -> list[HostCall]:
    spans, groups = spans_of(analysis), call_totals(analysis)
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
