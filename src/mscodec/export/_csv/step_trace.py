"""fusion_op.csv and step_trace.csv."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from mscodec._columns import NULL, Array, where
from mscodec.analysis._internal import MEMORY, Analysis
from mscodec.export._csv import cells as _cells

_STEP_COLUMNS = [
    *("Device_id", "Iteration ID", "FP Start(us)", "BP End(us)", "Iteration End(us)"),
    *("Iteration Time(us)", "FP to BP Time(us)", "Iteration Refresh(us)", "Data Aug Bound(us)"),
    "Model ID",
]


def fusion_op(analysis: Analysis) -> _cells.CsvTable:
    """The vendor has only the records within a model span."""
    fusions, strings = analysis.fusions, analysis.source.strings
    rows = where(fusions.in_model)
    lists = fusions.originals.take(rows)
    originals = [strings.text(code) or "" for code in lists.values.tolist()]
    header = ["Device_id", "Model Name", "Model ID", "Fusion Op", "Original Ops"]
    return _cells.whole(
        header + [f"Memory {part.title()}(KB)" for part in MEMORY],
        len(rows),
        b"host,",
        _cells.names(strings, fusions.model_name[rows]),
        _cells.integer(fusions.model_id[rows]),
        _cells.names(strings, fusions.name[rows]),
        _cells.words(";".join(originals[a:b]) for a, b in pairwise(lists.offsets.tolist())),
        *(_cells.words(map(repr, (fusions.memory[part][rows] / 1024).tolist())) for part in MEMORY),
    )


def step_trace(analysis: Analysis) -> _cells.CsvTable:
    steps, times = analysis.steps, analysis.source.times
    device = np.array([step.device for step in steps], np.int32)

    def column(values: Iterable[int | None]) -> Array:
        return np.array([NULL if value is None else value for value in values], np.int64)

    def stamp(values: Iterable[int | None]) -> _cells.Part:
        return _cells.stamp(times.shown_time(device, column(values)))

    def duration(values: Iterable[int | None]) -> _cells.Part:
        return _cells.duration(times.shown_duration(device, column(values)))

    most, reduces = max((len(step.reduces) for step in steps), default=0), []
    for index in range(most):
        ranges = [step.reduces[index] if index < len(step.reduces) else None for step in steps]
        reduces.append(stamp(r[0] if r else None for r in ranges))
        reduces.append(duration(r[1] - r[0] if r else None for r in ranges))
    return _cells.whole(
        _STEP_COLUMNS + ["Reduce Start(us)", "Reduce Duration(us)"] * most,
        len(steps),
        _cells.integer(device),
        _cells.number("unsigned", np.array([step.number for step in steps], np.uint64)),
        stamp(step.forward_start for step in steps),
        stamp(step.backward_end for step in steps),
        stamp(step.end for step in steps),
        duration(step.end - step.start for step in steps),
        duration(step.forward_to_backward for step in steps),
        duration(step.refresh for step in steps),
        duration(step.data_wait for step in steps),
        _cells.number("unsigned", np.array([step.model_id for step in steps], np.uint64)),
        *reduces,
    )
