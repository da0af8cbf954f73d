"""Selection: the part of a capture that someone wants to see."""

from __future__ import annotations

import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import translate
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mscodec._columns import Array, Intervals, intern_rows
from mscodec._text import printable
from mscodec.errors import UsageError

#: A Unix time in ns; or from the start of collection, a timedelta or a text such as "1.5s".
Moment = int | str | timedelta
Integers = int | Iterable[int]

#: A message lists so many names, each with at most so many characters.
LISTED_NAMES, _LISTED_LENGTH = 12, 80
EVER = (-(2**62) - 1, 2**62 + 1)
_UNITS = {
    "ns": 1,
    "us": 10**3,
    "µs": 10**3,
    "μs": 10**3,
    "ms": 10**6,
    "s": 10**9,
    "min": 60 * 10**9,
}
_MOMENT = re.compile(r"\s*([+-]?(?:[0-9]{1,24}\.?[0-9]{0,24}|\.[0-9]{1,24}))\s*([a-zµμ]*)\s*")
_SPECIAL = re.compile(r"[?\[]")  # to fnmatch, but usual in the names of ranges
_EARLIEST_UNIX_NS = 10**17  # 1973: a bare number below it is probably an offset without a unit


class Contents(NamedTuple):
    """What a capture has to select from, and whether anything of it was selected."""

    devices: Sequence[int]
    steps: Sequence[int]
    has_rows: bool
    #: Some names of its marked ranges. If any is selected, that is among them.
    ranges: Sequence[str] = ()


@dataclass(frozen=True)
class Selection:
    """A field of None selects all. Times are Unix ns, and a row that overlaps them is selected."""

    steps: Sequence[int] | None = None
    start: int | None = None
    end: int | None = None
    devices: Sequence[int] | None = None
    #: Names of marked ranges, in which * stands for any text.
    ranges: Sequence[str] | None = None

    @classmethod
    def of(
        cls,
        step: Integers | None,
        start: Moment | None,
        end: Moment | None,
        device: Integers | None,
        origin_ns: int | None,
        ranges: str | Iterable[str] | None = None,
    ) -> Selection:
        low, high = _unix_ns(start, origin_ns), _unix_ns(end, origin_ns)
        if low is not None and high is not None and high <= low:
            raise UsageError(f"the selection ends ({end}) at or before its start ({start})")
        return cls(numbers(step, "step"), low, high, numbers(device, "device"), _names(ranges))

    @property
    def cuts_time(self) -> bool:
        return any(part is not None for part in (self.steps, self.start, self.end, self.ranges))

    def range_matcher(self) -> Callable[[str], bool]:
        """Tells whether a range of that name is selected."""
        names = set(self.ranges or ())
        wild = [translate(_SPECIAL.sub(r"[\g<0>]", name)) for name in names if "*" in name]
        pattern = re.compile("|".join(wild)) if wild else None
        return lambda name: name in names or bool(pattern and pattern.match(name))

    def has_steps(self, numbers: Array) -> Array:
        """Whether each step is selected. A negative number is no step."""
        return np.asarray(_among(numbers, self.steps) & ((numbers >= 0) | (self.steps is None)))

    def has_devices(self, numbers: Array) -> Array:
        return _among(numbers, self.devices)

    def __bool__(self) -> bool:
        return self.cuts_time or self.devices is not None

    def why_empty(self, captures: Sequence[Contents]) -> str | None:
        """Why nothing is selected in any of the captures, or None if something is."""
        if any(capture.has_rows for capture in captures):
            return None
        devices = {device for capture in captures for device in capture.devices}
        steps = {step for capture in captures for step in capture.steps}
        ranges = dict.fromkeys(name for capture in captures for name in capture.ranges)
        if self.devices is not None and not any(device in self.devices for device in devices):
            reason = f"it holds no such device; the devices are {listed(devices)}"
        elif self.steps is not None and not steps:
            reason = "it holds no steps"
        elif self.steps is not None and not any(step in self.steps for step in steps):
            reason = f"it holds no such step; the steps are {listed(steps)}"
        elif self.ranges is not None and not ranges:
            reason = "it holds no marked ranges"
        elif self.ranges is not None and not any(map(self.range_matcher(), ranges)):
            reason = f"it holds no such range; the ranges are {_listed_names(list(ranges))}"
        else:
            reason = "no task or call lies in that time"
        return f"the selection is empty: {reason}"

    @property
    def bounds(self) -> tuple[int, int]:
        return (
            EVER[0] if self.start is None else self.start,
            EVER[1] if self.end is None else self.end,
        )

    def clipped(self, chosen: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """The parts of these intervals that lie between `start` and `end`."""
        low, high = self.bounds
        cut = [(max(start, low), min(end, high)) for start, end in chosen]
        return [(start, end) for start, end in cut if start < end]


def _among(numbers: Array, chosen: Sequence[int] | None) -> Array:
    if chosen is None:
        return np.ones(len(numbers), bool)
    code, first = intern_rows(numbers)
    return np.asarray(np.array([n in chosen for n in numbers[first].tolist()], bool)[code])


def outside_of(windows: Sequence[tuple[int, int]]) -> Intervals:
    return Intervals.merged(*np.array(windows, np.int64).T).gaps(*EVER)


def listed(values: Iterable[int]) -> str:
    ordered = sorted(set(values))
    if len(ordered) > 8:
        return f"{ordered[0]} to {ordered[-1]}"
    return ", ".join(map(str, ordered)) or "none"


def _listed_names(names: Sequence[str]) -> str:
    shown = [
        f"'{printable(name[:_LISTED_LENGTH])}{'*' * (len(name) > _LISTED_LENGTH)}'"
        for name in names[:LISTED_NAMES]
    ]
    return ", ".join(shown) + " and more" * (len(names) > len(shown))


def _names(value: str | Iterable[str] | None) -> Sequence[str] | None:
    """Sorted, so that equal selections look alike."""
    if value is None:
        return None
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    several: list[Any] = list(value) if is_several else [value]
    if not all(isinstance(name, str) for name in several):
        raise UsageError(f"range must be the name of a marked range or several, not {value!r}")
    return tuple(sorted(set(several)))


class _Sorted(tuple[int, ...]):
    """Sorted numbers with a fast `in`: a user may select a million steps."""

    def __contains__(self, number: Any) -> bool:
        place = len(self) if number is None else bisect_left(self, number)
        return place < len(self) and bool(self[place] == number)


def numbers(value: Integers | None, what: str) -> Sequence[int] | None:
    if value is None or isinstance(value, range):
        return value
    is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    several: Any = value if is_several else [value]
    try:
        return _Sorted(sorted(map(operator.index, several)))
    except TypeError:
        raise UsageError(f"{what} must be an integer or several, not {value!r}") from None


def _unix_ns(moment: Moment | None, origin_ns: int | None) -> int | None:
    if moment is None:
        return None
    if isinstance(moment, timedelta):
        offset = moment // timedelta(microseconds=1) * 1000
    else:
        match = _MOMENT.fullmatch(str(moment).lower())
        if match and not match[2] and _EARLIEST_UNIX_NS <= Fraction(match[1]) < EVER[1]:
            return int(Fraction(match[1]))
        if not match or (match[2] not in _UNITS and (match[2] or Fraction(match[1]))):
            raise UsageError(
                f"{moment!r} is no time: give one from the capture's start with a unit, "
                "such as 1.5s, 200ms or 40us, or a Unix time in nanoseconds"
            )
        offset = int(Fraction(match[1]) * _UNITS.get(match[2], 1))
    if origin_ns is None:
        raise UsageError(f"{moment} counts from the capture's start, but no start_info gives that")
    return max(EVER[0], min(origin_ns + offset, EVER[1]))
