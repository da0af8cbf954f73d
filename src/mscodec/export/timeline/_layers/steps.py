"""Steps: a lane for each model, above the streams, with its iterations and their phases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mscodec.analysis._internal import Analysis, Step, marked_steps, selected_steps
from mscodec.export.timeline._layers.hardware import process
from mscodec.export.timeline._model import MISSING, Arg, Lane, Links, Slices, Text
from mscodec.records._internal import NONE

_FIRST_TID = 70000
_DATA_WAIT = "Data_aug Bound"


class _Piece(NamedTuple):
    step: Step
    name: str
    category: str
    start: int
    end: int
    args: dict[str, int | float | str]


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    shown = marked_steps(analysis) if vendor else selected_steps(analysis)
    for device in analysis.reader.devices:
        steps = [step for step in shown if step.device == device]
        pieces = _Pieces(analysis.reader.times[device].is_anchored)
        phases = [piece for step in steps for piece in pieces.phases(step)]
        if phases:
            slices = _slices(device, phases)
            slices.sends, slices.receives = _data_waits(device, phases)
            yield slices
        for part, find in (("reduces", pieces.reduces), ("data", pieces.fetches)):
            if found := [piece for step in steps for piece in find(step)]:
                yield _slices(device, found, part)


class _Pieces:
    def __init__(self, is_anchored: bool) -> None:
        self._is_anchored = is_anchored

    def phases(self, step: Step) -> Iterator[_Piece]:
        number, forward, backward = step.number, step.forward_start, step.backward_end
        moments = {"FP Start": forward, "BP End": backward, "Iteration End": step.end}

        def piece(name: str, category: str, start: int, end: int, *shown: str) -> _Piece:
            stamps = {key: self._stamp(moments[key]) for key in shown}
            args = {"Iteration ID": number, **stamps, f"{category}(us)": (end - start) / 1000}
            return _Piece(step, f"{name} {number}", category, start, end, args)  # type: ignore[arg-type]

        if step.is_torch:
            yield _Piece(step, f"Step {number}", "Step", step.start, step.end, {"Step": number})
            return
        yield piece("Iteration", "Iteration Time", step.start, step.end, *moments)
        if forward is not None and backward is not None:
            passes = piece("FP_BP Time", "FP_BP Time", forward, backward, "FP Start", "BP End")
            if step.data_wait is not None:
                passes.args[f"{_DATA_WAIT}(us)"] = step.data_wait / 1000
            yield passes
        if backward is not None:
            name = "Iteration Refresh"
            yield piece(name, name, backward, step.end, "BP End", "Iteration End")

    def reduces(self, step: Step) -> Iterator[_Piece]:
        for k, (start, end) in enumerate(step.reduces):
            args: dict[str, int | float | str] = {
                "Iteration ID": step.number,
                f"Reduce Start {k}": self._stamp(start),
                f"Reduce End {k}": self._stamp(end),
            }
            yield _Piece(step, f"Reduce_{step.number}_{k}", "Reduce", start, end, args)

    def fetches(self, step: Step) -> Iterator[_Piece]:
        for start, end in step.fetches:
            args: dict[str, int | float | str] = {
                "GetNext Start": self._stamp(start),
                "GetNext End": self._stamp(end),
                "GetNext Time(us)": (end - start) / 1000,
            }
            yield _Piece(step, "GetNext", "GetNext Time", start, end, args)

    def _stamp(self, ns: int | None) -> str:
        """A time as text, in Unix microseconds."""
        return MISSING if ns is None or not self._is_anchored else f"{ns // 1000}.{ns % 1000:03}"


def _slices(device: int, pieces: Sequence[_Piece], part: str = "") -> Slices:
    models, lane = np.unique(
        np.array([piece.step.model_id for piece in pieces], np.uint64), return_inverse=True
    )
    is_torch = any(piece.step.is_torch for piece in pieces)
    lanes = [
        Lane(_FIRST_TID + model & NONE, _lane_name(model, is_torch), part, leads=True)
        for model in models.tolist()
    ]
    return Slices(
        process(device),
        lanes,
        np.array([piece.start for piece in pieces], np.int64),
        np.array([piece.end for piece in pieces], np.int64),
        np.arange(len(pieces), dtype=np.int32),
        lane,
        Text.of(piece.name for piece in pieces),
        list(_args(pieces)),
        Text.of(piece.category for piece in pieces),
    )


def _lane_name(model: int, has_torch: bool) -> str:
    return "Step Trace(PyTorch)" if has_torch and model == NONE else f"Step Trace(Model ID:{model})"


def _args(pieces: Sequence[_Piece]) -> Iterator[Arg]:
    """A column for each place and type of an arg, as their names differ from piece to piece."""
    rows = [list(piece.args.items()) for piece in pieces]
    for place in range(max(map(len, rows))):
        cells = [row[place] if place < len(row) else ("", None) for row in rows]
        names = Text.of(name for name, _ in cells)
        for kind, dtype in ((int, np.uint64), (float, np.float64), (str, None)):
            present = np.array([isinstance(value, kind) for _, value in cells])
            if present.any():
                values = [value if isinstance(value, kind) else kind() for _, value in cells]
                column = np.array(values, dtype) if dtype else Text.of(map(str, values))
                yield Arg(names, column, present=present)


def _data_waits(device: int, pieces: Sequence[_Piece]) -> tuple[list[Links], list[Links]]:
    """Arrows from the last piece of a step to the forward pass that waited for data after it."""
    last = {piece.step.end: row for row, piece in enumerate(pieces)}
    # Devices share the category, so a key has the device in its low bits.
    sent = np.arange(len(pieces), dtype=np.int64) << 12 | device % 4096
    received = np.full(len(pieces), -1, np.int64)
    for row, piece in enumerate(pieces):
        wait = piece.step.data_wait
        if piece.category == "FP_BP Time" and wait is not None and piece.start - wait in last:
            received[row] = sent[last[piece.start - wait]]
    return [Links(_DATA_WAIT, sent)], [Links(_DATA_WAIT, received)]
