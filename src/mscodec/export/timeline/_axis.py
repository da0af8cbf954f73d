"""Puts a capture's drawings on the time axis, and reports those whose time is unknown or wrong."""

from __future__ import annotations

from collections.abc import Iterable

from mscodec._columns import where
from mscodec.analysis._internal import Analysis, Timebase, torch_time
from mscodec.export.timeline._model import Drawing, Process

_LATEST = 2**62  # in the year 2116


class Scene:
    """The drawings of one capture, without the events that have no valid time."""

    def __init__(self, analysis: Analysis, drawings: Iterable[Drawing]) -> None:
        self.reader, self._analysis = analysis.reader, analysis
        self.drawings: list[Drawing] = []
        #: By `Process.clock`: the first time on that clock.
        self._first: dict[tuple[int | None, bool], int] = {}
        for drawing in drawings:
            if not len(drawing.start) or self._is_timed(drawing.process):
                self._add(drawing)

    def __bool__(self) -> bool:
        return bool(self._first)

    def is_anchored(self, process: Process) -> bool:
        return self._time_of(*process.clock).is_anchored

    def earliest(self) -> int | None:
        """The Unix time of the first event."""
        known = (ns for clock, ns in self._first.items() if self._time_of(*clock).is_anchored)
        return min(known, default=None)

    def shift(self, process: Process, origin: int) -> int:
        """What to add to a process's times, so that they count from the origin."""
        return -(origin if self.is_anchored(process) else self._first.get(process.clock, 0))

    def _time_of(self, device: int | None, is_torch: bool) -> Timebase:
        return torch_time(self._analysis) if is_torch else self.reader.time_of(device)

    def _is_timed(self, process: Process) -> bool:
        time, host = self._time_of(*process.clock), "PyTorch" if process.is_torch else "the host"
        owner = host if process.device is None else f"device {process.device}"
        if not time.has_rate:
            fault, effect = "has no known frequency", "the timeline leaves its events out"
        elif not time.is_anchored:
            fault = "is not tied to Unix time"
            effect = "the timeline draws its events from time 0, which is not when they happened"
        else:
            return True
        message = f"the clock of {owner} {fault}"
        self.reader.report("unplaced_clock", message, effect)
        return time.has_rate

    def _add(self, drawing: Drawing) -> None:
        if len(drawing.start) and (
            drawing.start.min() < 0
            or drawing.end.max() >= _LATEST
            or (drawing.end < drawing.start).any()
        ):
            valid = (drawing.start >= 0) & (drawing.start <= drawing.end) & (drawing.end < _LATEST)
            count = len(valid) - int(valid.sum())
            self.reader.report(
                "impossible_time",
                f"{count} events of {drawing.process.name} have an impossible time",
                "the timeline leaves them out",
                count,
            )
            drawing = drawing.take(where(valid))
        if len(drawing.start):
            clock = drawing.process.clock
            self._first[clock] = min(self._first.get(clock, _LATEST), int(drawing.start.min()))
        self.drawings.append(drawing)


def plausible(unix_ns: Iterable[int | None]) -> list[int]:
    return [ns for ns in unix_ns if ns is not None and 0 <= ns < _LATEST]
