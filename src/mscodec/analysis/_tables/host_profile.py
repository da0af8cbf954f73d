"""The recipes of the host profiler's tables. docs/profiler.md describes every column."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mscodec._columns.arrow import names, numbers, optional
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.profile import host_data
from mscodec.capture._internal import Rows


def _texts(analysis: Analysis, codes: Any, text: Callable[[int], str | None] | None = None) -> Any:
    strings, text = analysis.source.strings, text or host_data(analysis).profile.text
    return names(strings, strings.labels(text, codes.astype(np.int32)))


def _extent(rows: Rows) -> dict[str, Any]:
    return {
        "thread_id": numbers(rows["thread_id"].astype(np.int64)),
        "start_ns": numbers(rows["start_ns"]),
        "duration_ns": numbers(rows["duration_ns"]),
    }


def host_ops(analysis: Analysis) -> dict[str, Any]:
    ops = host_data(analysis).ops
    return {
        "name": _texts(analysis, ops.rows["name"]),
        "step": optional(ops.step),
        **_extent(ops.rows),
    }


def host_steps(analysis: Analysis) -> dict[str, Any]:
    steps = host_data(analysis).steps
    return {
        "step": numbers(steps.step),
        "step_id": numbers(steps.rows["step_id"]),
        **_extent(steps.rows),
        **{op: _texts(analysis, steps.rows[op]) for op in ("iter_start", "fp_start", "iter_end")},
    }


def host_events(analysis: Analysis) -> dict[str, Any]:
    events = host_data(analysis).events
    rows = events.rows
    return {
        **{name: _texts(analysis, rows[name]) for name in ("module", "event", "stage")},
        "edge": _texts(analysis, rows["start_end"], {0: "start", 1: "end"}.get),
        "level": numbers(rows["level"].astype(np.int32)),
        "step": optional(events.step),
        "thread_id": numbers(rows["thread_id"].astype(np.int64)),
        "time_ns": optional(rows["time_ns"]),
        "resident_bytes": optional(rows["resident_bytes"]),
        "custom": _texts(analysis, rows["custom"]),
    }


def memory_samples(analysis: Analysis) -> dict[str, Any]:
    memory = host_data(analysis).memory
    return {
        "step": optional(memory.step),
        "time_ns": numbers(memory.rows["time_ns"]),
        **{f"{n}_bytes": numbers(memory.rows[n]) for n in ("allocated", "reserved", "active")},
    }
