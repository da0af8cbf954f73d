"""Ticks to nanoseconds, exactly: integers throughout, rounded down once at the end."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from mscodec import _arguments
from mscodec._lazy import cached_property
from mscodec.capture._metadata.ticks import scale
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

    def __post_init__(self) -> None:
        try:
            is_positive = Fraction(self.frequency) > 0
        except (TypeError, ValueError, ArithmeticError):
            raise _arguments.wrong_type("frequency", "a number of MHz", self.frequency) from None
        if not is_positive:
            raise UsageError(f"frequency must be above 0, not {self.frequency}")
        object.__setattr__(self, "anchor_tick", _integer("anchor_tick", self.anchor_tick))
        if self.anchor_ns is not None:
            object.__setattr__(self, "anchor_ns", _integer("anchor_ns", self.anchor_ns))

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
        if not (isinstance(unix_ns, np.ndarray) and unix_ns.dtype.kind in "iu"):
            unix_ns = _integer("unix_ns", unix_ns)
        numerator, denominator = self._period
        return self.anchor_tick - (self.anchor_ns - unix_ns) * denominator // numerator

    @cached_property
    def _period(self) -> tuple[int, int]:
        return (1000 / Fraction(self.frequency)).as_integer_ratio()

    def _convert(self, ticks: Any, origin_tick: int, origin_ns: int) -> Any:
        numerator, denominator = self._period
        try:
            is_one = np.ndim(ticks) == 0
        except ValueError:  # lists of unequal lengths
            raise _arguments.wrong_type("ticks", "an integer or an array", ticks) from None
        if is_one:
            return origin_ns + (_integer("ticks", ticks) - origin_tick) * numerator // denominator
        ticks = np.asarray(ticks)
        if not ticks.size:
            return np.zeros(ticks.shape, np.int64)
        if ticks.dtype.kind not in "iu":
            raise UsageError(f"ticks must be integers, not {ticks.dtype}")
        if (result := _scaled(ticks, numerator, denominator, origin_tick, origin_ns)) is not None:
            return result
        for tick in (int(ticks.min()), int(ticks.max())):
            if abs(self._convert(tick, origin_tick, origin_ns)) > _INT64_MAX:
                raise UsageError(f"the time of tick {tick} does not fit 64-bit nanoseconds")
        exact = (ticks.astype(object) - origin_tick) * numerator // denominator + origin_ns
        return exact.astype(np.int64)


def _integer(name: str, value: object) -> int:
    return _arguments.integer(name, value, least=None)


def _scaled(
    ticks: NDArray[Any], numerator: int, denominator: int, origin_tick: int, origin_ns: int
) -> NDArray[Any] | None:
    """The times, by 64-bit sums that wrap to the right answer; None if 64 bits are too few."""
    if ticks.dtype.kind == "i":  # as unsigned numbers in the same order
        ticks, origin_tick = ticks.astype(np.uint64) ^ np.uint64(2**63), origin_tick + 2**63
    if numerator <= 0 or (numerator + 1) * denominator >= 2**64:
        return None
    lowest = max(origin_tick - (_INT64_MAX + origin_ns) * denominator // numerator, 0)
    highest = min(origin_tick + (_INT64_MAX - origin_ns) * denominator // numerator, 2**64 - 1)
    if lowest > highest:
        return None
    whole, carry = divmod(-origin_tick * numerator, denominator)
    ticks, base = np.require(ticks, np.uint64, ("C", "A")), (origin_ns + whole) % 2**64
    return scale(ticks, numerator, denominator, carry, base, lowest, highest)
