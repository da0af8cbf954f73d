"""Framework: the half of an `*_ascend_pt` folder that is not CANN's."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from mscodec._lazy import cached_property
from mscodec.capture._files import FRAMEWORK, RANK_FILE
from mscodec.capture._framework.files import FrameworkFile
from mscodec.capture._metadata.clock import Clock
from mscodec.capture._metadata.files import UnreadableError, integer, read_json
from mscodec.capture._metadata.values import NANOSECOND_TICKS, FolderMetadata, frequency_of
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.errors import CaptureError

_INFO = "profiler_info.json"
_LEVELS = {"Level_none": -1, "Level0": 0, "Level1": 1, "Level2": 2}
_USUAL_MHZ = Fraction(100)


class Framework:
    """`home` is None for a capture that lies in no such folder. It then has nothing."""

    def __init__(
        self, home: Path | None, log: ProblemLog, folders: Sequence[FolderMetadata]
    ) -> None:
        self.home, self._log, self._folders = home, log, folders
        self._faults: dict[Path, str] = {}

    @cached_property
    def files(self) -> dict[str, FrameworkFile]:
        """By name."""
        paths = sorted((self.home / FRAMEWORK).glob("torch.*")) if self.home else []
        try:
            sizes = {p: p.stat().st_size for p in paths if len(p.suffixes) == 1 and p.is_file()}
        except OSError as error:
            raise CaptureError(f"cannot read {error.filename}: {error.strerror}") from None
        return {p.name: FrameworkFile(p, p.name, size, self._log) for p, size in sizes.items()}

    def has(self, name: str) -> bool:
        """torch_npu makes a file with its first record, so an empty one is as good as lost."""
        return name in self.files and self.files[name].size > 0

    @cached_property
    def info_path(self) -> Path | None:
        paths = sorted(self.home.glob("profiler_info*.json")) if self.home else []
        return next(
            (p for p in paths[::-1] if p.name == _INFO or RANK_FILE.fullmatch(p.name)), None
        )

    @cached_property
    def info(self) -> dict[str, Any]:
        """profiler_info; empty if it is absent or cannot be read."""
        return self._read(self.info_path)

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """profiler_metadata.json, likewise. It is read only for what needs it."""
        content = self._read(path := self.home and self.home / "profiler_metadata.json")
        self._report_fault(path)
        return content

    @property
    def level(self) -> int | None:
        """The level that torch_npu was asked for; -1 is `Level_none`."""
        return _LEVELS.get(str(self._value("config", "experimental_config", "_profiler_level")))

    def records(self, activity: str) -> bool | None:
        """Whether "CPU" or "NPU" was to be recorded, if that is stated."""
        stated = self._value("config", "common_config", "activities")
        return f"ProfilerActivity.{activity}" in stated if isinstance(stated, list) else None

    @property
    def start_ns(self) -> int | None:
        start = self._integer("start_info", "start_monotonic")
        return None if start is None or (wall := self._stated_wall()) is None else wall + start

    @property
    def end_ns(self) -> int | None:
        return self._integer("end_info", "collectionTimeEnd")

    @cached_property
    def clock(self) -> Clock | None:
        """Of the records: the processor's counter, or the monotonic clock. None if unknown."""
        if not self.files:
            return None
        counter, monotonic = self._counter_clock(), Clock(NANOSECOND_TICKS, 0, self._wall())
        stated = self._value("start_info", "syscnt_enable")
        if isinstance(stated, bool):
            found = counter if stated else monotonic
        else:
            usual = monotonic if self._value("start_info") else None
            found = self._nearest(counter, monotonic) or usual
        self._report_gaps(found)
        return found

    def _counter_clock(self) -> Clock | None:
        """CANN's anchors come first, as the two halves then agree exactly."""
        rates = (folder.host_frequency() for folder in self._folders)
        rate = next((mhz for mhz in rates if mhz and mhz != NANOSECOND_TICKS), None)
        rate = rate or frequency_of(self._value("start_info", "freq"))
        if not (rate := rate or (_USUAL_MHZ if self._folders and self.info else None)):
            return None
        starts = (folder.host_start() for folder in self._folders)
        stated = (self._integer("start_info", key) for key in ("start_cnt", "start_monotonic"))
        tick, monotonic, *_ = next(filter(None, starts), None) or stated
        if tick is None or monotonic is None or (wall := self._wall()) is None:
            return Clock(rate)
        return Clock(rate, tick, wall + monotonic)

    def _nearest(self, *clocks: Clock | None) -> Clock | None:
        """The clock by which a record lies nearest to the start of CANN's collection."""
        starts = (
            integer(f.content("start_info").get("collectionTimeBegin")) for f in self._folders
        )
        start_us, tick = next(filter(None, starts), None), self._some_tick()
        anchored = [clock for clock in clocks if clock and clock.anchor_ns is not None]
        if start_us is None or tick is None or not anchored:
            return None
        distance, clock = min(
            ((abs(clock.to_unix_ns(tick) - 1000 * start_us), clock) for clock in anchored),
            key=lambda pair: pair[0],
        )
        return clock if distance < 3600 * 10**9 else None

    def _some_tick(self) -> int | None:
        """Of the largest file first, and none of the zeros that a killed job leaves."""
        decoded = (file for file in self.files.values() if file.format)
        for file in sorted(decoded, key=lambda file: -file.size):
            for name in {"time", "start"}.intersection(file.layout.fixed.names or ()):
                for block in file.blocks():
                    if ticks := sorted(filter(None, block.fixed[name].tolist())):
                        return int(ticks[len(ticks) // 2])
        return None

    def _wall(self) -> int | None:
        """Unix time minus the monotonic time."""
        offsets = (folder.wall_offset() for folder in self._folders)
        return next((offset for offset in offsets if offset is not None), self._stated_wall())

    def _stated_wall(self) -> int | None:
        monotonic = self._integer("end_info", "MonotonicTimeEnd")
        return None if self.end_ns is None or monotonic is None else self.end_ns - monotonic

    def _report_gaps(self, clock: Clock | None) -> None:
        self._report_fault(self.info_path)
        if clock is None:
            effect = "PyTorch's records have no times"
        elif clock.anchor_ns is None:
            effect = "PyTorch's records have durations, but no wall times"
        elif not self.info:
            effect = "the clock and the level are inferred from the PROF folder"
        else:
            return
        message = "it does not give the clock" if self.info_path else "the file is missing"
        file = self._log.relative(self.info_path or Path(self.home or "", _INFO))
        remedy = "Copy the whole *_ascend_pt folder. A job that is killed never writes this file."
        self._log.add(
            Problem(
                kind="missing_metadata", message=message, effect=effect, file=file, remedy=remedy
            )
        )

    def _read(self, path: Path | None) -> dict[str, Any]:
        try:
            return read_json(path) if path else {}
        except UnreadableError as error:
            self._faults[path or Path()] = str(error)
            return {}

    def _report_fault(self, path: Path | None) -> None:
        if path in self._faults:
            message, file = f"cannot be read: {self._faults[path]}", self._log.relative(path)
            effect = "it counts as missing"
            self._log.add(Problem(kind="bad_metadata", message=message, effect=effect, file=file))

    def _value(self, *keys: str) -> Any:
        value: Any = self.info
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _integer(self, *keys: str) -> int | None:
        value = integer(self._value(*keys))
        return value if value is not None and 0 <= value < 2**63 else None
