"""One folder's ticks as nanoseconds, even when its clock is known only in part."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Literal

import numpy as np

from mscodec._columns import NULL, Array
from mscodec.capture import Clock, Folder
from mscodec.capture._internal import Framework
from mscodec.errors import UsageError

#: The host's and a device's clock are tied to Unix time separately, and may differ by this much.
SKEW_NS = 100_000
_FAR = 2**62

#: What a record's time counts: its folder's own ticks; or, in a device's samples, microseconds
#: since the start logs, the device's monotonic nanoseconds, the host's ticks, or Unix time.
ClockName = Literal["tick", "offset", "monotonic", "host_tick", "unix"]
_CLOCKS: dict[ClockName, Callable[[Folder], Clock | None]] = {
    "tick": lambda folder: folder.clock,
    "offset": lambda folder: folder._offset_clock,
    "monotonic": lambda folder: folder._monotonic_clock,
    "host_tick": lambda folder: folder._host_clock(),
    "unix": lambda folder: Clock(Fraction(1000), 0, 0),
}


class Timebase:
    """With an unknown clock, `ns` still gives values, so that order and nesting stay right."""

    def __init__(self, folder: Folder | Framework | None, name: ClockName = "tick") -> None:
        if isinstance(folder, Framework):
            clock = folder.clock
        else:
            clock = _CLOCKS[name](folder) if folder else None
        self.has_rate = clock is not None
        self.is_anchored = clock is not None and clock.anchor_ns is not None
        if clock is None or not self.is_anchored:
            clock = Clock(clock.frequency if clock else Fraction(1000), 0, 0)
        self.clock = clock
        above, below = clock.frequency.as_integer_ratio()
        self._most_ticks = np.uint64(min(_FAR * above // (1000 * below), 2**64 - 1))
        begin_ns = folder.start_ns if folder and self.is_anchored else None
        #: When collection began, or before any time if that is not known.
        self.begin_ns = -_FAR if begin_ns is None else max(-_FAR, min(begin_ns, _FAR))

    def tick(self, ns: int) -> int:
        """The first tick at or after a time."""
        return max(0, min(self.clock.to_ticks(ns), 2**64 - 1))

    def ticks_around_begin(self, ns: int) -> tuple[int, int]:
        """The range of ticks within `ns` of the start of collection, or of any usable time."""
        if self.begin_ns == -_FAR:
            return self.tick(-_FAR), self.tick(_FAR)
        return self.tick(self.begin_ns - ns), self.tick(self.begin_ns + ns)

    def ns(self, ticks: Array) -> Array:
        try:
            return self.clock.to_unix_ns(ticks)
        except UsageError:  # a damaged tick or anchor must not affect the other rows
            exact = (self.clock.to_unix_ns(tick) for tick in ticks.tolist())
            return np.array([max(-_FAR, min(ns, _FAR)) for ns in exact], np.int64)

    def shown_ns(self, ticks: Array) -> Array:
        """Unix times, or NULL if the clock has no anchor."""
        return self.ns(ticks) if self.is_anchored else np.full(len(ticks), NULL, np.int64)

    def duration_ns(self, ticks: Array) -> Array:
        """A duration is rounded down, so it can be 1 below the difference of two times."""
        return self.clock.duration_ns(np.minimum(ticks, self._most_ticks))


class Timebases(dict[int, Timebase]):
    """By device. `shown_time` and `shown_duration` give NULL where the clock is not known."""

    def ns(self, devices: Array, ticks: Array) -> Array:
        return self._each("ns", devices, ticks)

    def duration_ns(self, devices: Array, ticks: Array) -> Array:
        return self._each("duration_ns", devices, ticks)

    def begin_ns(self, devices: Array) -> Array:
        result = np.zeros(len(devices), np.int64)
        for device, timebase in self.items():
            result[devices == device] = timebase.begin_ns
        return result

    def shown_time(self, devices: Array, ns: Array) -> Array:
        return _hide(devices, ns, [d for d, t in self.items() if not t.is_anchored])

    def shown_duration(self, devices: Array, ns: Array) -> Array:
        return _hide(devices, ns, [d for d, t in self.items() if not t.has_rate])

    def _each(self, method: str, devices: Array, ticks: Array) -> Array:
        if len(self) == 1:
            converted: Array = getattr(next(iter(self.values())), method)(ticks)
            return converted
        result = np.zeros(len(ticks), np.int64)
        for device, timebase in self.items():
            own = devices == device
            result[own] = getattr(timebase, method)(ticks[own])
        return result


def _hide(devices: Array, values: Array, unknown: list[int]) -> Array:
    return np.where(np.isin(devices, unknown), NULL, values) if unknown else values
