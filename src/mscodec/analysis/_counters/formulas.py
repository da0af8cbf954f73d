"""From a core's counts to ratios, times and bandwidths."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import add, iadd
from typing import Literal, NamedTuple

import numpy as np

from mscodec._columns import Array, Numbers, take
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import integer, number
from mscodec.records._internal import LACKS, Metric, Unit, plain_counts

_NOTHING_OR_INFINITY = np.array([0, np.inf])


class CounterName(NamedTuple):
    name: str
    unit: Unit | Literal["us", "cycles", "%"]
    in_csv: bool = True


class Values(NamedTuple):
    """As the vendor computes them, which gives 0 for what is not known."""

    values: Array
    is_known: Array


class Side(NamedTuple):
    """The cube cores or the vector cores of a device, and what they count."""

    prefix: str
    cores: int
    #: Their nominal frequency, or 0 if it is not known.
    mhz: float
    events: list[int]
    metrics: list[Metric]

    def evaluate(
        self, counts: Iterable[Array], cycles: Values, time: Values | None = None
    ) -> Iterator[tuple[CounterName, Values]]:
        """`counts` has an array for each event. A side with a prefix shows only its own units."""
        events, count = dict(zip(self.events, counts, strict=False)), len(cycles.values)
        nothing, ran = np.zeros(count), cycles.values > 0
        divisor = _or_infinite(cycles.values)
        for metric in self.metrics:
            name, unit, weights, timed, per, in_csv = metric
            if LACKS[self.prefix](f"{name}_ratio" if unit == "ratio" else name):
                continue
            terms = (
                events.get(event, nothing) * float(weight) for event, weight in weights.items()
            )
            total = reduce(iadd, terms)
            was_counted = all(event in events for event in (*weights, per) if event is not None)
            is_known = cycles.is_known if was_counted else np.zeros(count, bool)
            if unit == "ratio":
                ratio = np.divide(total, divisor, out=total)
                if timed and time:
                    lasted = Values(ratio * time.values, is_known & time.is_known)
                    yield CounterName(f"{name}_time", "us"), lasted
                yield CounterName(f"{name}_ratio", "ratio"), Values(ratio, is_known)
            elif per is not None:
                rate = divide(total, events.get(per, nothing)) * ran
                yield CounterName(name, "ratio"), Values(rate, is_known)
            elif unit == "GB/s":
                rate = total / divisor * (self.mhz * 1e6 / 2**33)
                yield CounterName(name, unit, in_csv), Values(rate, is_known & (self.mhz > 0))
            else:
                yield CounterName(name, unit, in_csv), Values(total, is_known)

    def pipe_ratios(self, counts: Iterable[Array], cycles: Array) -> dict[str, Array]:
        """By the name of each pipe that was counted, the part of `cycles` in which it was busy."""
        events = dict(zip(self.events, counts, strict=False))
        divisor = _or_infinite(cycles)
        return {
            self.prefix + name: reduce(add, map(events.__getitem__, weights)) / divisor
            for name, _, weights, timed, *_ in self.metrics
            if timed and weights.keys() <= events.keys() and not LACKS[self.prefix](f"{name}_ratio")
        }


def sides_of(reader: Reader, device: int, slots: int, is_sampled: bool = False) -> list[Side]:
    """The cube side and the vector side. A record has `slots` counters."""
    folder, chip, sides = reader.capture.devices[device], reader.chip, []
    sets = {**chip.metrics, **(chip.sampled_metrics if is_sampled else {})}
    mhz = max(float(number(folder._chip.get("aic_frequency")) or 0), 0)
    for prefix, key, cores in (("aic_", "ai_core", "ai_core_num"), ("aiv_", "aiv", "aiv_num")):
        events = event_ids(folder.sample.get(f"{key}_profiling_events"))[:slots]
        if metrics := sets.get(str(folder.sample.get(f"{key}_metrics"))):
            events = [chip.event_aliases.get(event, event) for event in events]
        count = integer(folder._chip.get(cores)) or 0
        sides.append(Side(prefix, count, mhz, events, metrics or plain_counts(events)))
    return sides


def event_ids(listed: object) -> list[int]:
    """Of a text such as `0x8,0xa`."""
    return [int(event, 16) for event in re.findall(r"0[xX]([0-9a-fA-F]{1,8})", str(listed))]


def memory_bound(columns: Mapping[str, Values]) -> Values | None:
    """How much longer memory was read than anything computed, if those pipes were counted."""
    for suffix in ("_ratio", "_exe_ratio"):
        if all(pipe + suffix in columns for pipe in ("vec", "mac", "mte2")):
            pipes = [columns[pipe + suffix] for pipe in ("vec", "mac", "mte2")]
            vec, mac, mte2 = (pipe.values.round(3) for pipe in pipes)
            computing = np.maximum(vec, mac)
            is_known = np.all([computing > 0, *(pipe.is_known for pipe in pipes)], axis=0)
            return Values(divide(mte2, computing), is_known)
    return None


def fill_rows(
    columns: dict[CounterName, Values], count: int, rows: Array, part: Mapping[CounterName, Values]
) -> None:
    """Puts the columns of `part` at some `rows` of `columns`, which have `count` in all."""
    for column, (values, is_known) in part.items():
        if len(rows) == count:
            columns[column] = Values(np.ascontiguousarray(values), is_known)
            continue
        if column not in columns:
            blank = np.full(count, 0 if column.unit == "cycles" else np.nan, values.dtype)
            columns[column] = Values(blank, np.zeros(count, bool))
        columns[column].values[rows], columns[column].is_known[rows] = values, is_known


def typed(columns: Mapping[CounterName, Values]) -> dict[str, Numbers]:
    """As the typed tables have them: with nulls, and times in whole nanoseconds."""
    result = {}
    for (name, unit, _), (values, is_known) in columns.items():
        if unit == "us":
            ns = values * 1000
            name, values = f"{name}_ns", np.rint(np.fmin(ns, 2.0**62, out=ns), out=ns).astype("i8")
        result[name] = Numbers(values, is_known)
    return result


def side_by_side(blocks: list[Array]) -> Array:
    """Blocks that have a row for each counter, joined so that each row is contiguous."""
    joined = np.empty((len(blocks[0]), sum(block.shape[1] for block in blocks)), np.uint64)
    return np.concatenate(blocks, axis=1, out=joined)


def divide(above: Array, below: Array) -> Array:
    """0 where `below` is."""
    return np.asarray(above / _or_infinite(below))


def _or_infinite(divisor: Array) -> Array:
    """Infinite in the place of 0, so that the quotient is 0."""
    return np.asarray(divisor + take(_NOTHING_OR_INFINITY, divisor == 0))
