"""From counter readings to ratios, times and bandwidths."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mscodec._columns import Array, put, take, where
from mscodec.analysis._counters.readings import Readings, read_counters
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import integer
from mscodec.records._internal import LACKS, Metric, Unit, plain_counts


class CounterName(NamedTuple):
    name: str
    unit: Unit | Literal["us", "cycles", "%"]


class Values(NamedTuple):
    """As the vendor computes them, which gives 0 for what is not known."""

    values: Array
    is_known: Array


@dataclass
class _Side:
    prefix: str
    cores: int
    events: list[int]
    metrics: list[Metric]


class _DeviceCounters:
    def __init__(self, reader: Reader, device: int, readings: Readings, values: Array, tasks: int):
        folder = reader.capture.devices[device]
        self.readings, self.reading_of = readings, put(tasks, readings.task)
        self.values = np.concatenate([values, np.zeros((1, 9), np.uint64)])  # row -1 is no side
        self.frequency = CoreFrequency(reader, device)
        self.is_timed = reader.times[device].has_rate
        self.is_two_sided = reader.chip.has_two_sides
        sides = [("aic_", "ai_core", "ai_core_num"), ("aiv_", "aiv", "aiv_num")]
        self.sides = []
        for prefix, key, cores in sides if self.is_two_sided else [("", *sides[0][1:])]:
            text = str(folder.sample.get(f"{key}_profiling_events", ""))
            events = [int(event, 16) for event in re.findall(r"0[xX]([0-9a-fA-F]{1,8})", text)][:8]
            name = str(folder.sample.get(f"{key}_metrics"))
            metrics = reader.chip.metrics.get(name) or plain_counts(events)
            self.sides.append(_Side(prefix, integer(folder._chip.get(cores)) or 0, events, metrics))

    def compute(
        self, rows: Array, blocks: Array, mix_blocks: Array, duration_ns: Array
    ) -> dict[CounterName, Values]:
        readings, nominal = self.readings.take(self.reading_of[rows]), self.frequency.nominal
        mhz = self.frequency.at(readings.end_tick) if self.is_two_sided else np.float64(nominal)
        # A MIX kernel's other side is the sum of its block records, unless it has no blocks there.
        has_other = ~readings.is_mix | (readings.other >= 0) | (blocks > 0) & (mix_blocks == 0)
        result: dict[CounterName, Values] = {}
        for side in self.sides:
            is_main = readings.on_vector == (side.prefix == "aiv_") if side.prefix else True
            raw = self.values[np.where(is_main, readings.main, readings.other)]
            floats = raw.T.astype(np.float64, order="C")
            cycles = Values(floats[0], has_other | is_main)
            used = np.where(is_main, blocks, mix_blocks)
            rounds = np.ceil(used / side.cores) if side.cores > 0 else 0
            time = Values(
                _divide(cycles.values * rounds, mhz * used),
                cycles.is_known & (blocks > 0) & (mhz > 0) & (side.cores > 0),
            )
            result[CounterName("aiv_time" if side.prefix == "aiv_" else "aicore_time", "us")] = time
            total = Values(raw[:, 0], cycles.is_known)
            result[CounterName(f"{side.prefix}total_cycles", "cycles")] = total
            events = dict(zip(side.events, floats[1:], strict=False))
            for (name, unit), values in _metrics(side.metrics, events, cycles, time, nominal):
                if not LACKS[side.prefix](name):
                    result[CounterName(side.prefix + name, unit)] = values
        return result | self._derived({c.name: values for c, values in result.items()}, duration_ns)

    def _derived(self, columns: dict[str, Values], duration_ns: Array) -> dict[CounterName, Values]:
        result = {}
        for suffix in ("_ratio", "_exe_ratio"):
            if all(pipe + suffix in columns for pipe in ("vec", "mac", "mte2")):
                pipes = [columns[pipe + suffix] for pipe in ("vec", "mac", "mte2")]
                vec, mac, mte2 = (pipe.values.round(3) for pipe in pipes)
                computing = np.maximum(vec, mac)
                is_known = np.all([computing > 0, *(pipe.is_known for pipe in pipes)], axis=0)
                result[CounterName("memory_bound", "ratio")] = Values(
                    _divide(mte2, computing), is_known
                )
        cube = self.sides[0]
        if f"{cube.prefix}mac_ratio" in columns:
            cycles = columns[f"{cube.prefix}total_cycles"]
            possible = self.frequency.nominal * cube.cores * duration_ns / 1000
            busy = _divide(100.0 * cycles.values, possible)
            result[CounterName("cube_utilization", "%")] = Values(
                busy if self.is_timed else busy * np.nan,
                cycles.is_known & (possible > 0) & self.is_timed,
            )
        return result


def _metrics(
    metrics: list[Metric], events: dict[int, Array], cycles: Values, time: Values, mhz: float
) -> Iterator[tuple[CounterName, Values]]:
    count = len(cycles.values)
    nothing, per_cycle = np.zeros(count), _divide(np.ones(count), cycles.values)
    for metric in metrics:
        terms = (weight * events.get(event, nothing) for event, weight in metric.weights.items())
        total = sum(terms, nothing)
        was_counted = all(event in events for event in (*metric.weights, metric.per) if event)
        is_known = cycles.is_known & was_counted
        if metric.unit == "ratio":
            ratio = _divide(total, cycles.values)
            if metric.timed:
                lasted = Values(ratio * time.values, is_known & time.is_known)
                yield CounterName(f"{metric.name}_time", "us"), lasted
            yield CounterName(f"{metric.name}_ratio", "ratio"), Values(ratio, is_known)
        elif metric.per is not None:
            rate = _divide(total, events.get(metric.per, nothing)) * (cycles.values > 0)
            yield CounterName(metric.name, "ratio"), Values(rate, is_known)
        elif metric.unit == "GB/s":
            bandwidth = total * per_cycle * (mhz * 1e6 / 2**33)
            yield CounterName(metric.name, metric.unit), Values(bandwidth, is_known & (mhz > 0))
        else:
            yield CounterName(metric.name, metric.unit), Values(total, is_known)


def _divide(above: Array, below: Array) -> Array:
    """0 where `below` is."""
    return np.asarray(np.divide(above, below, out=np.zeros(len(above)), where=below != 0))


class Counters:
    """The counter columns of executions, computed for a few rows at a time."""

    def __init__(self, reader: Reader, tasks: Tasks, kinds: Kinds) -> None:
        self._tasks, self._kinds = tasks, kinds
        self._devices = [
            _DeviceCounters(reader, device, *read, len(tasks))
            for device in reader.devices
            if (read := read_counters(reader, device, tasks, kinds))
        ]

    def at(self, rows: Array) -> tuple[dict[CounterName, Values], Array]:
        """The columns for these executions, and which have counters. Row -1 has none."""
        result: dict[CounterName, Values] = {}
        present = np.zeros(len(rows), bool)
        for device in self._devices:
            own = where(take(device.reading_of, rows) >= 0)
            present[own] = True
            at = rows[own]
            kind, duration = self._tasks.kind[at], self._tasks.end[at] - self._tasks.start[at]
            blocks = self._kinds.blocks[kind], self._kinds.mix_blocks[kind]
            for column, (values, is_known) in device.compute(at, *blocks, duration).items():
                if len(own) == len(rows):
                    result[column] = Values(np.ascontiguousarray(values), is_known)
                    continue
                if column not in result:
                    blank = np.full(
                        len(rows), 0 if column.unit == "cycles" else np.nan, values.dtype
                    )
                    result[column] = Values(blank, np.zeros(len(rows), bool))
                result[column].values[own], result[column].is_known[own] = values, is_known
        return result, present
