"""Host Profile: the host profiler's steps, ops and events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mscodec._columns import Array, intern_rows
from mscodec.analysis._internal import Analysis, HostData, host_data
from mscodec.capture._internal import ABSENT, Rows
from mscodec.export.timeline._model import Arg, Drawing, Lane, Process, Slices, Text

_PROCESS = Process("Host Profile", 1)
_STEPS_TID = 0
_START, _END = 0, 1


def draw(analysis: Analysis, vendor: bool) -> Iterator[Drawing]:
    data = host_data(analysis)
    events = data.events.rows
    if len(data.steps.rows):
        yield _steps(data)
    if len(data.ops.rows):
        yield _ops(data)
    if (events["time_ns"] != ABSENT).any():
        yield _events(data)


def _steps(data: HostData) -> Slices:
    rows, numbers = data.steps.rows, data.steps.step
    return Slices(
        _PROCESS,
        [Lane(_STEPS_TID, "Steps", leads=True)],
        *_extent(rows),
        np.arange(len(rows), dtype=np.int32),
        np.zeros(len(rows), np.int32),
        Text.of(f"Step {number}" for number in numbers.tolist()),
        [
            Arg("step_id", rows["step_id"].copy()),
            *(_text(data, rows, name) for name in ("iter_start", "fp_start", "iter_end")),
        ],
    )


def _ops(data: HostData) -> Slices:
    rows = data.ops.rows
    names, threads = rows["name"].copy(), rows["thread_id"].copy()
    kind, first = intern_rows(names, threads)
    lanes, lane = _lanes(threads[first], "ops")
    name = _names(data, names[first])
    return Slices(_PROCESS, lanes, *_extent(rows), kind, lane, name)


def _events(data: HostData) -> Slices:
    """A start and its end are one slice. Any other event lasts no time."""
    rows = data.events.rows[data.events.rows["time_ns"] != ABSENT]
    end, is_drawn = rows["time_ns"].copy(), np.ones(len(rows), bool)
    begun: dict[tuple[int, ...], list[int]] = {}
    identities = rows[["thread_id", "module", "event", "stage"]].tolist()
    for row, (key, edge) in enumerate(zip(identities, rows["start_end"].tolist(), strict=True)):
        if edge == _START:
            begun.setdefault(key, []).append(row)
        elif edge == _END and begun.get(key):
            end[begun[key].pop()], is_drawn[row] = end[row], False
    rows, end = rows[is_drawn], end[is_drawn]

    def name(*codes: int) -> str:
        return "/".join(filter(None, map(data.profile.text, codes)))

    lanes, lane = _lanes(rows["thread_id"], "events")
    return Slices(
        _PROCESS,
        lanes,
        rows["time_ns"].copy(),
        end,
        np.arange(len(rows), dtype=np.int32),
        lane,
        Text.labels(name, *(rows[part].copy() for part in ("module", "event", "stage"))),
        [Arg("level", rows["level"].astype(np.int64)), _text(data, rows, "custom")],
    )


def _extent(rows: Rows) -> tuple[Array, Array]:
    return rows["start_ns"].copy(), rows["start_ns"] + rows["duration_ns"]


def _lanes(threads: Array, part: str) -> tuple[Sequence[Lane], Array]:
    distinct, lane = np.unique(threads, return_inverse=True)
    return [Lane(thread, f"Thread {thread}", part) for thread in distinct.tolist()], lane


def _names(data: HostData, codes: Array) -> Text:
    return Text.labels(lambda code: data.profile.text(code) or "", codes)


def _text(data: HostData, rows: Rows, name: str) -> Arg:
    return Arg(name, _names(data, rows[name].copy()), present=rows[name] >= 0)
