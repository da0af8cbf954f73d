"""Puts a capture's batches on the time axis, and reports what has no true place there."""

from __future__ import annotations

from collections.abc import Iterable

from mscodec._columns import where
from mscodec.analysis._internal import Analysis
from mscodec.export.timeline._model import Batch, Process

_LATEST = 2**62  # in the year 2116


class Scene:
    """The batches of one capture that can be drawn."""

    def __init__(self, analysis: Analysis, batches: Iterable[Batch]) -> None:
        self.reader = analysis.reader
        self.batches: list[Batch] = []
        #: By device, and None for the host: the first time on that clock.
        self._first: dict[int | None, int] = {}
        for batch in batches:
            if not len(batch.start) or self._is_timed(batch.process):
                self._add(batch)

    def __bool__(self) -> bool:
        return bool(self._first)

    def is_anchored(self, process: Process) -> bool:
        return self.reader.time_of(process.device).is_anchored

    def earliest(self) -> int | None:
        """The Unix time of the first event."""
        known = (
            ns for device, ns in self._first.items() if self.reader.time_of(device).is_anchored
        )
        return min(known, default=None)

    def shift(self, process: Process, origin: int) -> int:
        """What to add to a process's times, so that they count from the origin."""
        return -(origin if self.is_anchored(process) else self._first.get(process.device, 0))

    def _is_timed(self, process: Process) -> bool:
        time = self.reader.time_of(process.device)
        owner = "the host" if process.device is None else f"device {process.device}"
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

    def _add(self, batch: Batch) -> None:
        if len(batch.start) and (
            batch.start.min() < 0 or batch.end.max() >= _LATEST or (batch.end < batch.start).any()
        ):
            sound = (batch.start >= 0) & (batch.start <= batch.end) & (batch.end < _LATEST)
            count = len(sound) - int(sound.sum())
            self.reader.report(
                "impossible_time",
                f"{count} events of {batch.process.name} have an impossible time",
                "the timeline leaves them out",
                count,
            )
            batch = batch.take(where(sound))
        if len(batch.start):
            device = batch.process.device
            self._first[device] = min(self._first.get(device, _LATEST), int(batch.start.min()))
        self.batches.append(batch)


def plausible(unix_ns: Iterable[int | None]) -> list[int]:
    return [ns for ns in unix_ns if ns is not None and 0 <= ns < _LATEST]
