"""The counter columns of executions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mscodec._columns import Array, put, take, where
from mscodec._lazy import cached_property
from mscodec.analysis._counters.formulas import (
    CounterName,
    Side,
    Values,
    divide,
    fill_rows,
    memory_bound,
    sides_of,
)
from mscodec.analysis._counters.readings import Counted, Readings, read_counters
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._reading.reader import Reader


class SidePipes(NamedTuple):
    """The pipes of one side of the cores, for some of the executions that were asked for."""

    places: Array
    is_known: Array
    #: The side's time as a part of the longer side's. None if no kernel has both times.
    share: Array | None
    ratios: dict[str, Array]


class _Read(NamedTuple):
    """One side of some readings."""

    #: In the device's `values`.
    places: Array
    cycles: Array
    is_known: Array
    is_main: Array | bool


def _either(condition: Array | bool, one: Array, other: Array) -> Array:
    """`np.where` for integers. That takes ten times as long if the condition has no pattern."""
    return np.asarray(other + (one - other) * condition)


class _DeviceCounters:
    def __init__(self, reader: Reader, device: int, counted: Counted, tasks: int) -> None:
        self.readings, self.values, self.ticks = counted
        self.reading_of, self.time = put(tasks, self.readings.task), reader.times[device]
        self.sides = sides_of(reader, device, len(self.values) - 1)
        if not reader.chip.has_two_sides:
            self.sides = [self.sides[0]._replace(prefix="")]
        self._reader, self._device = reader, device

    @cached_property
    def frequency(self) -> CoreFrequency | None:
        is_clocked = self._reader.chip.has_two_sides and self.ticks is None
        return CoreFrequency(self._reader, self._device) if is_clocked else None

    def _read(self, side: Side, readings: Readings, blocks: Array, mix_blocks: Array) -> _Read:
        has_other = ~readings.is_mix | (readings.other >= 0)
        if self.ticks is None:  # the other side is a sum of block records, if it has any blocks
            has_other |= (blocks > 0) & (mix_blocks == 0)
        is_main = readings.on_vector == (side.prefix == "aiv_") if side.prefix else True
        places = _either(is_main, readings.main, readings.other)
        cycles = take(self.values[0], places, 0).astype(np.uint64, copy=False)
        return _Read(places, cycles, has_other | is_main, is_main)

    def _mhz(self, readings: Readings) -> Any:
        nominal = np.float64(self.sides[0].mhz)
        return self.frequency.at(readings.end_tick) if self.frequency else nominal

    def _time(self, side: Side, read: _Read, blocks: Array, mix_blocks: Array, mhz: Any) -> Values:
        """How long the side ran, in microseconds."""
        if self.ticks is None:
            used = _either(read.is_main, blocks, mix_blocks)
            rounds = np.ceil(used / side.cores) if side.cores > 0 else 0
            micros = divide(read.cycles.astype(np.float64) * rounds, mhz * used)
            is_timed = (blocks > 0) & (mhz > 0) & (side.cores > 0)
        else:
            micros = take(self.ticks, read.places, 0) / float(self.time.clock.frequency)
            is_timed = ~np.isnan(micros) & self.time.has_rate
            micros = np.where(is_timed, micros, 0)
        return Values(micros, read.is_known & is_timed)

    def pipes(
        self, rows: Array, blocks: Array, mix_blocks: Array
    ) -> Iterator[tuple[Array, Array | None, dict[str, Array]]]:
        readings = self.readings.take(self.reading_of[rows])
        reads = [self._read(side, readings, blocks, mix_blocks) for side in self.sides]
        shares: list[Array | None] = [None] * len(reads)
        if len(reads) == 2 and (readings.other >= 0).any():
            cube, vector = (
                self._time(side, read, blocks, mix_blocks, np.float64(1))
                for side, read in zip(self.sides, reads, strict=True)
            )
            longer = np.maximum(cube.values, vector.values) * (cube.is_known & vector.is_known)
            shares = [np.where(longer > 0, divide(t.values, longer), 1) for t in (cube, vector)]
        for side, read, share in zip(self.sides, reads, shares, strict=True):
            counts = (take(values, read.places, 0).astype(float) for values in self.values[1:])
            yield read.is_known, share, side.pipe_ratios(counts, read.cycles)

    def compute(
        self, rows: Array, blocks: Array, mix_blocks: Array, duration_ns: Array, for_csv: bool
    ) -> dict[CounterName, Values]:
        readings = self.readings.take(take(self.reading_of, rows))
        mhz = self._mhz(readings)
        result: dict[CounterName, Values] = {}
        for side in self.sides:
            read = self._read(side, readings, blocks, mix_blocks)
            counts = [take(values, read.places, 0) for values in self.values[1:]]
            cycles = Values(read.cycles.astype(np.float64), read.is_known)
            time = self._time(side, read, blocks, mix_blocks, mhz)
            if for_csv and self.ticks is not None:
                time = Values(time.values.round(2), time.is_known)
            result[CounterName("aiv_time" if side.prefix == "aiv_" else "aicore_time", "us")] = time
            whole = Values(read.cycles, read.is_known)
            result[CounterName(f"{side.prefix}total_cycles", "cycles")] = whole
            for column, values in side.evaluate(counts, cycles, time):
                if column.in_csv or not for_csv:
                    result[column._replace(name=side.prefix + column.name)] = values
        return result | self._derived({c.name: values for c, values in result.items()}, duration_ns)

    def _derived(self, columns: dict[str, Values], duration_ns: Array) -> dict[CounterName, Values]:
        result, cube, is_timed = {}, self.sides[0], self.time.has_rate
        if bound := memory_bound(columns):
            result[CounterName("memory_bound", "ratio")] = bound
        if f"{cube.prefix}mac_ratio" in columns:
            cycles = columns[f"{cube.prefix}total_cycles"]
            possible = cube.mhz * cube.cores * duration_ns / 1000
            busy = divide(100.0 * cycles.values, possible)
            result[CounterName("cube_utilization", "%")] = Values(
                busy if is_timed else busy * np.nan, cycles.is_known & (possible > 0) & is_timed
            )
        return result


class Counters:
    """The counter columns of executions, computed for a few rows at a time."""

    def __init__(self, reader: Reader, tasks: Tasks, kinds: Kinds) -> None:
        self._tasks, self._kinds = tasks, kinds
        self._devices = [
            _DeviceCounters(reader, device, counted, len(tasks))
            for device in reader.devices
            if (counted := read_counters(reader, device, tasks, kinds))
        ]

    def with_frequencies(self) -> Counters:
        """Reads now what only `at` needs, so that its problems are known before any row is."""
        for device in self._devices:
            _ = device.frequency
        return self

    def at(self, rows: Array, for_csv: bool = False) -> tuple[dict[CounterName, Values], Array]:
        """The columns for these executions, and which have counters. Row -1 has none.

        `for_csv` gives only the vendor's columns, and rounds as the vendor does.
        """
        result: dict[CounterName, Values] = {}
        present = np.zeros(len(rows), bool)
        for device in self._devices:
            own = where(is_own := take(device.reading_of, rows) >= 0)
            present |= is_own
            at, tasks = take(rows, own), self._tasks
            kind, duration = take(tasks.kind, at), take(tasks.end, at) - take(tasks.start, at)
            blocks = take(self._kinds.blocks, kind), take(self._kinds.mix_blocks, kind)
            fill_rows(result, len(rows), own, device.compute(at, *blocks, duration, for_csv))
        return result, present

    def pipes(self, rows: Array) -> Iterator[SidePipes]:
        """Only the pipes' ratios of these executions, for each device and side."""
        for device in self._devices:
            if len(own := where(take(device.reading_of, rows) >= 0)):
                kind = take(self._tasks.kind, rows[own])
                blocks = take(self._kinds.blocks, kind), take(self._kinds.mix_blocks, kind)
                for side in device.pipes(rows[own], *blocks):
                    yield SidePipes(own, *side)
