"""The tables of the host profiler. Its times are Unix ns as they stand."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import Columns, Names, optional
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._tables.table import Column, CounterForm, Table

_table = partial(Table, selects_itself=True)
_counter = partial(CounterForm, "host", "Host Profile", 1)
_POOL = ("allocated", "reserved", "active")


def _rows(part: str, analysis: Analysis) -> Any:
    own = getattr(host_data(analysis), part)
    return Columns(**{name: own.rows[name] for name in own.rows.dtype.names}, step=own.step)


def _timed_events(analysis: Analysis) -> Any:
    events = _rows("events", analysis)
    return events.take(events.time_ns >= 0)


def _text(
    name: str, meaning: str, field: str = "", text: Callable[[int], Any] | None = None
) -> Column:
    def make(analysis: Analysis, rows: Any) -> Names:
        codes = getattr(rows, field or name).astype(np.int32)
        return Names(
            analysis.reader.strings.labels(text or host_data(analysis).profile.text, codes)
        )

    return Column(name, meaning, make)


_STEP = Column("step", "Its number in `steps`; null between steps", lambda a, t: optional(t.step))
_THREAD = Column("thread_id", "The thread", lambda a, t: t.thread_id.astype(np.int64))
_EXTENT = _THREAD, Column("start_ns", "Unix time"), Column("duration_ns", "How long it lasted")

_table(
    "host_ops",
    "One row for each run of an op that the host profiler timed.",
    partial(_rows, "ops"),
    [_text("name", "The op's name"), _STEP, *_EXTENT],
    time="start_ns",
)
_table(
    "host_steps",
    "One row for each step that the host profiler saw.",
    partial(_rows, "steps"),
    [
        Column("step", "Its number in `steps`"),
        Column("step_id", "The framework's number"),
        *_EXTENT,
        _text("iter_start", "Its first op"),
        _text("fp_start", "Its first op of the forward pass"),
        _text("iter_end", "Its last op"),
    ],
    time="start_ns",
)
_table(
    "host_events",
    "One row for each event that the host profiler was told of.",
    partial(_rows, "events"),
    [
        *(_text(name, f"The {name} that was given") for name in ("module", "event", "stage")),
        _text("edge", "`start`, `end` or null", "start_end", {0: "start", 1: "end"}.get),
        Column("level", "The level that was given", lambda a, t: t.level.astype(np.int32)),
        _STEP,
        _THREAD,
        Column("time_ns", "Unix time, if it was asked for", lambda a, t: optional(t.time_ns)),
        Column("resident_bytes", "The process's memory", lambda a, t: optional(t.resident_bytes)),
        _text("custom", "What else was given, as JSON"),
    ],
    time="time_ns",
    counters=[_counter("Resident memory", "bytes", "resident_bytes", _timed_events)],
)
_table(
    "memory_samples",
    "One row for each sample of a memory pool that the host profiler was given.",
    partial(_rows, "memory"),
    [
        _STEP,
        Column("time_ns", "Unix time"),
        *(Column(f"{name}_bytes", f"The pool's {name} memory", name) for name in _POOL),
    ],
    time="time_ns",
    counters=[_counter(f"Pool {name}", "bytes", f"{name}_bytes") for name in _POOL],
)
