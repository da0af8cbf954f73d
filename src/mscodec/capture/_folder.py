"""Folder: the host's or one device's part of a capture, with its own metadata and clocks."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from mscodec.capture._clock import Clock
from mscodec.capture._metadata import first_entry, integer, number, read_json, read_start_log
from mscodec.capture._problems import ProblemLog

_NANOSECOND_TICKS = Fraction(1000)


class Folder:
    """`host/` or `device_<d>/`. A metadata file that is absent reads as empty."""

    def __init__(self, path: Path, device: int | None, log: ProblemLog) -> None:
        self.path = path
        #: None for the host.
        self.device = device
        self._log = log

    @cached_property
    def info(self) -> dict[str, Any]:
        """info.json: the machine and the chip."""
        return read_json(self._file("info.json"), self._log)

    @cached_property
    def sample(self) -> dict[str, Any]:
        """sample.json: the options of the collection."""
        return read_json(self.path / "sample.json", self._log)

    @cached_property
    def start_info(self) -> dict[str, Any]:
        return read_json(self._file("start_info"), self._log)

    @cached_property
    def end_info(self) -> dict[str, Any]:
        return read_json(self._file("end_info"), self._log)

    @property
    def start_ns(self) -> int | None:
        """The Unix time at which collection began."""
        return _microseconds(self.start_info.get("collectionTimeBegin"))

    @property
    def end_ns(self) -> int | None:
        return _microseconds(self.end_info.get("collectionTimeEnd"))

    @cached_property
    def clock(self) -> Clock | None:
        """The clock of this folder's records; None if not even its frequency is known."""
        if self.device is None:
            return self._host_clock()
        frequency = number(self._chip.get("hwts_frequency"))
        if not frequency or frequency < 0:
            return None
        tick = read_start_log(self._file("dev_start.log"), self._log).get("cntvct")
        return Clock(frequency) if tick is None else Clock(frequency, tick, self._anchor_ns())

    def __repr__(self) -> str:
        return f"<Folder {self.path}>"

    @property
    def _chip(self) -> dict[str, Any]:
        return first_entry(self.info.get("DeviceInfo"))

    @cached_property
    def _host_log(self) -> dict[str, int]:
        return read_start_log(self._file("host_start.log"), self._log)

    def _file(self, name: str) -> Path:
        return self.path / (name if self.device is None else f"{name}.{self.device}")

    def _host_frequency(self) -> Fraction | None:
        text = first_entry(self.info.get("CPU")).get("Frequency")
        frequency = _NANOSECOND_TICKS if text == "" else number(text)
        return frequency if frequency and frequency > 0 else None

    def _wall_offset(self) -> int | None:
        """Unix time minus the host's monotonic time."""
        monotonic = integer(self.start_info.get("clockMonotonicRaw"))
        return None if self.start_ns is None or monotonic is None else self.start_ns - monotonic

    def _anchor_ns(self) -> int | None:
        """The Unix time at which the start logs were taken."""
        offset, monotonic = self._wall_offset(), self._host_log.get("clock_monotonic_raw")
        delay, frequency = self._host_log.get("cntvct_diff", 0), self._host_frequency()
        if offset is None or monotonic is None or (delay and not frequency):
            return None
        return offset + monotonic + (delay * 1000 // frequency if frequency else 0)

    def _host_clock(self) -> Clock | None:
        frequency = self._host_frequency()
        if frequency is None:
            return None
        if frequency == _NANOSECOND_TICKS:  # ticks are the monotonic clock itself
            return Clock(frequency, 0, self._wall_offset())
        tick = self._host_log.get("cntvct")
        return Clock(frequency) if tick is None else Clock(frequency, tick, self._anchor_ns())


def _microseconds(value: Any) -> int | None:
    microseconds = integer(value)
    return None if microseconds is None else microseconds * 1000
