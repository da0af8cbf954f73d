"""From counter readings to ratios, times and bandwidths."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mscodec.analysis._columns import Array
from mscodec.analysis._counters.metrics import LACKS, Metric, Unit, metrics_for
from mscodec.analysis._counters.readings import Readings, read_counters
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._native.gather import put, take, where
from mscodec.analysis._source import Source
from mscodec.capture._metadata import integer

_TWO_SIDED_PLATFORM = 5


class Column(NamedTuple):
    name: str
    unit: Unit | Literal["us", "cycles", "%"]


@dataclass
class _Side:
    prefix: str
    cores: int
    events: list[int]
    metrics: list[Metric]


class _DeviceCounters:
    def __init__(self, source: Source, device: int, readings: Readings, values: Array, tasks: int):
        folder = source.capture.devices[device]
        self.readings, self.reading_of = readings, put(tasks, readings.task)
        self.values = np.concatenate([values, np.zeros((1, 9), np.uint64)])  # row -1 is no side
        self.frequency = CoreFrequency(source, device)
        self.is_timed = source.times[device].has_rate
        self.is_two_sided = source.platform == _TWO_SIDED_PLATFORM
        sides = [("aic_", "ai_core", "ai_core_num"), ("aiv_", "aiv", "aiv_num")]
        self.sides = []
        for prefix, key, cores in sides if self.is_two_sided else [("", *sides[0][1:])]:
            text = str(folder.sample.get(f"{key}_profiling_events", ""))
            events = [int(event, 16) for event in re.findall(r"0[xX]([0-9a-fA-F]{1,8})", text)][:8]
            metrics = metrics_for(str(folder.sample.get(f"{key}_metrics")), events)
            self.sides.append(_Side(prefix, integer(folder._chip.get(cores)) or 0, events, metrics))

    def compute(
        self, rows: Array, blocks: Array, mix_blocks: Array, duration_ns: Array
    ) -> dict[Column, Array]:
        readings, nominal = self.readings.take(self.reading_of[rows]), self.frequency.nominal
        mhz = self.frequency.at(readings.end_tick) if self.is_two_sided else np.float64(nominal)
        result: dict[Column, Array] = {}
        for side in self.sides:
            is_main = readings.on_vector == (side.prefix == "aiv_") if side.prefix else True
            raw = self.values[np.where(is_main, readings.main, readings.other)]
            cycles, counts = (
                raw[:, 0].astype(np.float64),
                raw[:, 1:].T.astype(np.float64, order="C"),
            )
            used = np.where(is_main, blocks, mix_blocks)
            rounds = np.ceil(used / side.cores) if side.cores > 0 else 0
            time = _divide(cycles * rounds, mhz * used)
            result[Column("aiv_time" if side.prefix == "aiv_" else "aicore_time", "us")] = time
            result[Column(f"{side.prefix}total_cycles", "cycles")] = raw[:, 0]
            events = dict(zip(side.events, counts, strict=False))
            for name, unit, values in _metrics(side.metrics, events, cycles, time, nominal):
                if not LACKS[side.prefix](name):
                    result[Column(side.prefix + name, unit)] = values  # type: ignore[arg-type]
        by_name = {column.name: values for column, values in result.items()}
        for suffix in ("_ratio", "_exe_ratio"):
            if all(pipe + suffix in by_name for pipe in ("vec", "mac", "mte2")):
                vec, mac, mte2 = (
                    by_name[pipe + suffix].round(3) for pipe in ("vec", "mac", "mte2")
                )
                result[Column("memory_bound", "ratio")] = _divide(mte2, np.maximum(vec, mac))
        cube = self.sides[0]
        if f"{cube.prefix}mac_ratio" in by_name:
            possible = nominal * cube.cores * duration_ns / 1000
            busy = _divide(100.0 * by_name[f"{cube.prefix}total_cycles"], possible)
            result[Column("cube_utilization", "%")] = busy if self.is_timed else busy * np.nan
        return result


def _metrics(
    metrics: list[Metric], events: dict[int, Array], cycles: Array, time: Array, mhz: float
) -> Iterator[tuple[str, str, Array]]:
    nothing, per_cycle = np.zeros(len(cycles)), _divide(np.ones(len(cycles)), cycles)
    for metric in metrics:
        terms = (weight * events.get(event, nothing) for event, weight in metric.weights.items())
        total = sum(terms, nothing)
        if metric.unit == "ratio":
            ratio = _divide(total, cycles)
            if metric.timed:
                yield f"{metric.name}_time", "us", ratio * time
            yield f"{metric.name}_ratio", "ratio", ratio
        elif metric.per is not None:
            yield (
                metric.name,
                "ratio",
                _divide(total, events.get(metric.per, nothing)) * (cycles > 0),
            )
        elif metric.unit == "GB/s":
            yield metric.name, metric.unit, total * per_cycle * (mhz * 1e6 / 2**33)
        else:
            yield metric.name, metric.unit, total


def _divide(above: Array, below: Array) -> Array:
    """0 where `below` is."""
    return np.asarray(np.divide(above, below, out=np.zeros(len(above)), where=below != 0))


class Counters:
    """The counter columns of executions, computed for a few rows at a time."""

    def __init__(self, source: Source, tasks: Tasks, kinds: Kinds) -> None:
        self._tasks, self._kinds = tasks, kinds
        self._devices = [
            _DeviceCounters(source, device, *read, len(tasks))
            for device in source.devices
            if (read := read_counters(source, device, tasks, kinds))
        ]

    def __bool__(self) -> bool:
        return bool(self._devices)

    def at(self, rows: Array) -> tuple[dict[Column, Array], Array]:
        """The columns for these executions, and which have counters. Row -1 has none."""
        result: dict[Column, Array] = {}
        present = np.zeros(len(rows), bool)
        for device in self._devices:
            own = where(take(device.reading_of, rows) >= 0)
            present[own] = True
            at = rows[own]
            kind, duration = self._tasks.kind[at], self._tasks.end[at] - self._tasks.start[at]
            blocks = self._kinds.blocks[kind], self._kinds.mix_blocks[kind]
            for column, values in device.compute(at, *blocks, duration).items():
                if len(own) == len(rows):
                    result[column] = np.ascontiguousarray(values)
                    continue
                if column not in result:
                    blank = 0 if column.unit == "cycles" else np.nan
                    result[column] = np.full(len(rows), blank, values.dtype)
                result[column][own] = values
        return result, present
