"""What the metadata of one folder says. Whatever is absent or absurd is None."""

from __future__ import annotations

import os
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from mscodec.capture._metadata.files import (
    UnreadableError,
    first_entry,
    integer,
    number,
    read_json,
    read_start_log,
)

NANOSECOND_TICKS = Fraction(1000)


class FolderMetadata:
    """The metadata files of one folder. It reports no problem, so other folders can use it too."""

    def __init__(self, folder: Path, device: int | None) -> None:
        self._folder, self._device = folder, device
        self._contents: dict[str, dict[str, Any]] = {}
        #: Why a file that `content` was asked for is of no use.
        self.faults: dict[str, str] = {}

    def path_of(self, name: str) -> Path:
        if self._device is None or name == "sample.json":
            return self._folder / name
        usual = self._folder / f"{name}.{self._device}"
        if usual.exists():
            return usual
        # The folder may have been given another number.
        others = [p for p in self._folder.glob(f"{name}.*") if re.fullmatch(r"\.[0-9]+", p.suffix)]
        return others[0] if len(others) == 1 and others[0].stem == name else usual

    def _location(self, name: str) -> Path | str:
        """As `path_of`. Paths are slow to make, and a capture has a dozen of these files."""
        is_plain = self._device is None or name == "sample.json"
        usual = f"{self._folder}{os.sep}{name}{'' if is_plain else f'.{self._device}'}"
        return usual if is_plain or os.access(usual, os.F_OK) else self.path_of(name)

    def content(self, name: str) -> dict[str, Any]:
        if name not in self._contents:
            read = read_start_log if name.endswith(".log") else read_json
            try:
                self._contents[name] = read(self._location(name))
            except (UnreadableError, PermissionError) as error:
                self.faults[name], self._contents[name] = str(error), {}
        return self._contents[name]

    def options(self) -> dict[str, Any] | None:
        return self.content("sample.json") or None

    def platform(self) -> int | None:
        return integer(self.content("info.json").get("platform_version"))

    def chip(self) -> dict[str, Any]:
        return first_entry(self.content("info.json").get("DeviceInfo"))

    def host_frequency(self) -> Fraction | None:
        text = first_entry(self.content("info.json").get("CPU")).get("Frequency")
        return NANOSECOND_TICKS if text == "" else frequency_of(text)

    def wall_offset(self) -> int | None:
        """Unix time minus the host's monotonic time."""
        start = self.content("start_info")
        wall = nanoseconds(start.get("collectionTimeBegin"))
        monotonic = integer(start.get("clockMonotonicRaw"))
        if wall is None or monotonic is None or not 0 <= monotonic < 2**63:
            return None
        return wall - monotonic

    def host_start(self) -> tuple[int, int, int] | None:
        """The host's counter, its monotonic clock, and the ticks that reading them took."""
        log = self.content("host_start.log")
        if "cntvct" not in log or "clock_monotonic_raw" not in log:
            return None
        return log["cntvct"], log["clock_monotonic_raw"], log.get("cntvct_diff", 0)

    def device_start(self) -> int | None:
        return self.content("dev_start.log").get("cntvct")

    def device_monotonic(self) -> int | None:
        return self.content("dev_start.log").get("clock_monotonic_raw")


def frequency_of(megahertz: Any) -> Fraction | None:
    value = number(megahertz)
    return value if value is not None and value > 0 else None


def nanoseconds(microseconds: Any) -> int | None:
    value = integer(microseconds)
    return value * 1000 if value is not None and 0 <= value * 1000 < 2**63 else None
