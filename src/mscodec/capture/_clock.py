"""Ticks to nanoseconds, exactly: integers throughout, rounded down once at the end."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from mscodec.errors import CaptureError, UsageError

_INT64_MAX = 2**63 - 1


@dataclass(frozen=True)
class Clock:
    """A counter of `frequency` MHz, which read `anchor_tick` at the Unix time `anchor_ns`.

    Without its start logs a folder has no `anchor_ns`, and its clock gives only durations.
    """

    frequency: Fraction
    anchor_tick: int = 0
    anchor_ns: int | None = None

    @overload
    def to_unix_ns(self, ticks: int) -> int: ...
    @overload
    def to_unix_ns(self, ticks: NDArray[np.integer[Any]]) -> NDArray[np.int64]: ...
    def to_unix_ns(self, ticks: Any) -> Any:
        """The Unix time of a tick, or of each in an array."""
        if self.anchor_ns is None:
            raise CaptureError("this clock has no anchor: start_info or a start log is missing")
        return self._convert(ticks, self.anchor_tick, self.anchor_ns)

    @overload
    def duration_ns(self, ticks: int) -> int: ...
    @overload
    def duration_ns(self, ticks: NDArray[np.integer[Any]]) -> NDArray[np.int64]: ...
    def duration_ns(self, ticks: Any) -> Any:
        """How long a number of ticks lasts."""
        return self._convert(ticks, 0, 0)

    def to_ticks(self, unix_ns: int) -> int:
        """The first tick at or after a Unix time."""
        if self.anchor_ns is None:
            raise CaptureError("this clock has no anchor: start_info or a start log is missing")
        numerator, denominator = self._period
        return self.anchor_tick - (self.anchor_ns - unix_ns) * denominator // numerator

    @cached_property
    def _period(self) -> tuple[int, int]:
        return (1000 / Fraction(self.frequency)).as_integer_ratio()

    def _convert(self, ticks: Any, origin_tick: int, origin_ns: int) -> Any:
        numerator, denominator = self._period
        if np.ndim(ticks) == 0:
            return origin_ns + (operator.index(ticks) - origin_tick) * numerator // denominator
        ticks = np.asarray(ticks)
        if not ticks.size:
            return np.zeros(ticks.shape, np.int64)
        if ticks.dtype.kind not in "iu":
            raise UsageError(f"ticks must be integers, not {ticks.dtype}")
        low, high = int(ticks.min()), int(ticks.max())
        for tick in (low, high):
            if abs(self._convert(tick, origin_tick, origin_ns)) > _INT64_MAX:
                raise UsageError(f"the time of tick {tick} does not fit 64-bit nanoseconds")
        if numerator * denominator > _INT64_MAX or high - low > _INT64_MAX - denominator:
            exact = (ticks.astype(object) - origin_tick) * numerator // denominator + origin_ns
            return exact.astype(np.int64)
        # Count from a whole number of periods before the first tick, so no step can overflow
        # but the sums, and those wrap to the right answer.
        start = low - (low - origin_tick) % denominator
        result = (ticks.astype(np.uint64, copy=False) - np.uint64(start % 2**64)).view(np.int64)
        if denominator == 1:
            result *= numerator
        else:
            periods = result // denominator
            result = (
                periods * numerator + (result - periods * denominator) * numerator // denominator
            )
        base = self._convert(start, origin_tick, origin_ns)
        result += np.uint64(base % 2**64).view(np.int64)
        return result
