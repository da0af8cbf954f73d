"""Folder: the host's or one device's part of a capture, with its own metadata and clocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from mscodec._lazy import cached_property
from mscodec.capture._metadata.clock import Clock
from mscodec.capture._metadata.files import integer
from mscodec.capture._metadata.values import (
    NANOSECOND_TICKS,
    FolderMetadata,
    frequency_of,
    nanoseconds,
)
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.records._internal import chip_of

_T = TypeVar("_T")

_MICROSECOND_TICKS = Fraction(1)
_ONLY_DURATIONS = "its records have durations, but no wall times"
_SHIFT = ", which may shift times by some microseconds"
_NO_TIMES = "its records have no times"


class Folder:
    """`host/` or `device_<d>/`. A metadata file that is absent reads as empty.

    A value that is needed and missing is a problem. It is taken from another folder of the capture
    where the two must nearly agree.
    """

    def __init__(
        self, path: Path, device: int | None, log: ProblemLog, siblings: Iterable[FolderMetadata]
    ) -> None:
        self.path = path
        #: None for the host.
        self.device = device
        self._log = log
        self._metadata = FolderMetadata(path, device)
        self._siblings = siblings

    @property
    def info(self) -> dict[str, Any]:
        """info.json: the machine and the chip."""
        return self._content("info.json")

    @cached_property
    def sample(self) -> dict[str, Any]:
        """sample.json: the options of the collection, which all folders share."""
        lost = "the level and the names of the counters are unknown"
        return self._value("sample.json", "options", FolderMetadata.options, lost, "") or {}

    @property
    def start_info(self) -> dict[str, Any]:
        return self._content("start_info")

    @property
    def end_info(self) -> dict[str, Any]:
        return self._content("end_info")

    @property
    def start_ns(self) -> int | None:
        """The Unix time at which collection began."""
        return nanoseconds(self.start_info.get("collectionTimeBegin"))

    @property
    def end_ns(self) -> int | None:
        return nanoseconds(self.end_info.get("collectionTimeEnd"))

    @cached_property
    def clock(self) -> Clock | None:
        """The clock of this folder's records; None if not even its frequency is known."""
        return self._host_clock() if self.device is None else self._device_clock()

    def __repr__(self) -> str:
        return f"<Folder {self.path}>"

    @property
    def _rank(self) -> int | None:
        rank = integer(self.info.get("rank_id"))
        return rank if rank is not None and 0 <= rank < 2**31 else None

    @cached_property
    def _chip(self) -> dict[str, Any]:
        """The devices of one machine are of one model, so what all others agree on holds here."""
        if self.device is None or self._metadata.chip():
            return self._metadata.chip()
        first, *rest = [chip for other in self._siblings if (chip := other.chip())] or [{}]
        common = {k: v for k, v in first.items() if k != "id" and all(v == c.get(k) for c in rest)}
        taken = "for its cores and frequencies, those of the other devices are used"
        effect = taken if common else "its cores and frequencies are unknown"
        self._report_missing("info.json", "DeviceInfo", effect)
        return common

    @cached_property
    def _offset_clock(self) -> Clock:
        """Of a device's samples that count microseconds since its start logs were taken."""
        return Clock(_MICROSECOND_TICKS, 0, self._start_logs_ns())

    @cached_property
    def _monotonic_clock(self) -> Clock:
        """Of a device's samples that hold its own monotonic clock, in nanoseconds."""
        read, what = FolderMetadata.device_monotonic, "clock_monotonic_raw"
        if (start := self._value("dev_start.log", what, read, _ONLY_DURATIONS)) is None:
            return Clock(NANOSECOND_TICKS)
        return Clock(NANOSECOND_TICKS, start, self._start_logs_ns())

    def _host_clock(self) -> Clock | None:
        if not (frequency := self._host_frequency(_NO_TIMES)):
            return None
        offset = self._wall_offset()
        if frequency == NANOSECOND_TICKS:  # ticks are the monotonic clock itself
            return Clock(frequency, 0, offset)
        # A device's log holds a reading of the host's two clocks as well.
        start = self._value(
            "host_start.log", "cntvct", FolderMetadata.host_start, _ONLY_DURATIONS, _SHIFT
        )
        if start is None:
            return Clock(frequency)
        tick, monotonic, delay = start
        delay = delay if self._metadata.host_start() else 0
        monotonic += delay * 1000 // frequency
        return Clock(frequency, tick, None if offset is None else offset + monotonic)

    def _device_clock(self) -> Clock | None:
        if not (frequency := frequency_of(self._chip.get("hwts_frequency")) or self._nominal()):
            return None
        # The two logs were taken at one moment, which no other folder's share.
        tick = self._value("dev_start.log", "cntvct", FolderMetadata.device_start, _ONLY_DURATIONS)
        anchor_ns = self._start_logs_ns()
        if tick is None or anchor_ns is None:
            return Clock(frequency)
        return Clock(frequency, tick, anchor_ns)

    def _start_logs_ns(self) -> int | None:
        """The Unix time at which a device's two start logs were taken."""
        start = self._value("host_start.log", "cntvct", FolderMetadata.host_start, _ONLY_DURATIONS)
        if start is None:
            return None
        _, monotonic, delay = start
        if delay:
            if not (host_frequency := self._host_frequency(_ONLY_DURATIONS)):
                return None
            monotonic += delay * 1000 // host_frequency
        offset = self._wall_offset()
        return None if offset is None else offset + monotonic

    def _nominal(self) -> Fraction | None:
        platforms = (other.platform() for other in (self._metadata, *self._siblings))
        frequency = frequency_of(chip_of(next(filter(None, platforms), None)).tick_mhz)
        effect = f"the chip's usual {frequency} MHz is used, which may be 0.002% off"
        self._report_missing("info.json", "hwts_frequency", effect if frequency else _NO_TIMES)
        return frequency

    def _host_frequency(self, lost: str) -> Fraction | None:
        return self._value("info.json", "CPU Frequency", FolderMetadata.host_frequency, lost, "")

    def _wall_offset(self) -> int | None:
        return self._value(
            "start_info", "start time", FolderMetadata.wall_offset, _ONLY_DURATIONS, _SHIFT
        )

    def _value(
        self,
        name: str,
        what: str,
        read: Callable[[FolderMetadata], _T | None],
        lost: str,
        caveat: str | None = None,
    ) -> _T | None:
        """A value from the file `name`. With a `caveat`, another folder's may be used for it."""
        if (value := read(self._metadata)) is not None:
            return value
        for other in self._siblings if caveat is not None else ():
            if (value := read(other)) is not None:
                source = self._log.relative(other.path_of(name))
                self._report_missing(name, what, f"that of {source} is used{caveat}")
                return value
        self._report_missing(name, what, lost)
        return None

    def _report_missing(self, name: str, what: str, effect: str) -> None:
        self._content(name)
        message = f"it has no usable {what}"
        if not self._metadata.path_of(name).exists():
            message = f"the file is missing, and with it the {what}"
        self._report("missing_metadata", name, message, effect)

    def _content(self, name: str) -> dict[str, Any]:
        content = self._metadata.content(name)
        if fault := self._metadata.faults.get(name):
            self._report("bad_metadata", name, f"cannot be read: {fault}", "it counts as missing")
        return content

    def _report(self, kind: str, name: str, message: str, effect: str) -> None:
        file = self._log.relative(self._metadata.path_of(name))
        self._log.add(Problem(kind=kind, message=message, effect=effect, file=file))
