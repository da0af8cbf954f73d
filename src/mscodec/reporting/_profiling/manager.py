"""ProfilerManager: profilers by name, and the questions that a framework asks of them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mscodec._arguments import flag, instance
from mscodec._warning import warn
from mscodec.errors import UsageError
from mscodec.reporting._profiling import events
from mscodec.reporting._profiling.events import Collect, Edge, Mode
from mscodec.reporting._profiling.profiler import Profiler
from mscodec.reporting._profiling.run import StepInfo

_ORDER = ("GPU", "Ascend", "CPU")


class ProfilerManager:
    """Profilers by name. It uses the first of GPU, Ascend, CPU and others, even if that is off."""

    def __init__(self, mode: Mode = "all") -> None:
        self.mode = mode
        self._profilers: dict[str, Profiler] = {}
        self._dynamic_shape = False

    def register(self, name: str, profiler: Profiler) -> bool:
        """Add a profiler. If the name is taken, warn and keep the old one. Always returns True."""
        if not isinstance(name, str) or not isinstance(profiler, Profiler):
            raise UsageError(f"register takes a name and a Profiler, not {name!r} and {profiler!r}")
        if name in self._profilers:
            warn(f"a profiler is registered as {name!r} already, and stays")
        self._profilers.setdefault(name, profiler)
        return True

    def get(self, name: str) -> Profiler | None:
        return self._profilers.get(instance("name", name, str))

    def clear(self) -> None:
        self._profilers.clear()

    @property
    def enabled(self) -> bool:
        return (profiler := self._first()) is not None and profiler.enabled

    @property
    def path(self) -> Path | None:
        return profiler.path if (profiler := self._first()) else None

    @property
    def options(self) -> dict[str, Any]:
        """The options of the first profiler other than GPU."""
        return profiler.options if (profiler := self._first(skip="GPU")) else {}

    @property
    def dynamic_shape(self) -> bool:
        """Whether shapes are dynamic. Once this is True, it cannot be set to False."""
        return self._dynamic_shape

    @dynamic_shape.setter
    def dynamic_shape(self, value: bool) -> None:
        if not flag("dynamic_shape", value, takes_none=False) and self._dynamic_shape:
            raise UsageError("dynamic_shape can only be switched on")
        self._dynamic_shape = bool(value)

    @property
    def mode(self) -> Mode:
        """What host events may carry: `all`, `time`, `memory`, or with None or `NULL`, nothing."""
        return self._mode

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._mode = events.checked_mode(mode)

    @property
    def wants_time(self) -> bool:
        return self._mode in ("all", "time")

    @property
    def wants_memory(self) -> bool:
        return self._mode in ("all", "memory")

    @property
    def collects_host(self) -> bool:
        return self._mode is not None

    def close_step(self) -> StepInfo | None:
        """`Profiler.close_step`, if the profiler is enabled."""
        profiler = self._first()
        return profiler.close_step() if profiler and profiler.enabled else None

    def event(
        self,
        module: str,
        event: str,
        stage: str = "",
        *,
        collect: Collect = "all",
        level: int = 0,
        edge: Edge = None,
        custom: Mapping[str, object] | None = None,
    ) -> None:
        """`Profiler.event`, with no more than the manager's mode allows."""
        if (wanted := events.narrowed(collect, self._mode)) and (profiler := self._first()):
            keywords: dict[str, Any] = {"level": level, "edge": edge, "custom": custom}
            profiler.event(module, event, stage, collect=wanted, **keywords)
        else:
            events.checked_event(module, event, stage, level, edge, custom)

    def __repr__(self) -> str:
        return f"<ProfilerManager of {', '.join(self._profilers) or 'no profiler'}>"

    def _first(self, skip: str | None = None) -> Profiler | None:
        known = self._profilers.copy()
        return next((known[n] for n in (*_ORDER, *known) if n in known and n != skip), None)
