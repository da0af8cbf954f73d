"""The cores' counters when they are sampled at intervals, and not read after each task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from mscodec._columns import Array, Columns, put, sort_by, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.formulas import (
    CounterName,
    Side,
    Values,
    fill_rows,
    memory_bound,
    side_by_side,
    sides_of,
)
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import counted
from mscodec.records import CoreSample, WideCoreSample

_CORES = 256
_FIELDS = ("mode", "counters", "total_cycles", "timestamp", "core_id")


class CoreSamples(Columns):
    """In order of device and file."""

    device: Array
    #: 0 for cube, 1 for vector.
    core_kind: Array
    core_id: Array
    #: Unix time in ns, or NULL.
    start: Array
    #: Its cycles in per cent of those possible since the core's last sample. NaN if not known.
    utilization: Array
    total_cycles: Array
    #: Its place in the device's counters.
    row: Array


@result
def _read(analysis: Analysis) -> tuple[CoreSamples, dict[int, Array]]:
    reader = analysis.reader
    found = {device: _read_device(reader, device) for device in reader.devices or [-1]}
    samples = CoreSamples.concat([samples for samples, _ in found.values()])
    return samples, {device: counts for device, (_, counts) in found.items() if counts.size}


def core_samples_of(analysis: Analysis) -> CoreSamples:
    return _read(analysis)[0]


def _read_device(reader: Reader, device: int) -> tuple[CoreSamples, Array]:
    cls = WideCoreSample if reader.is_wide else CoreSample
    parts = [cls.to_columns(b"", _FIELDS) | {"core_kind": np.zeros(0, bool)}]
    for stream in reader.streams(cls, device):
        last_cube = -1 if stream.tag == "aiVectorCore" else reader.chip.last_cube_core
        for read in stream.iter_columns(cls, _FIELDS):
            parts.append(read | {"core_kind": read["core_id"].astype(np.int32) > last_cube})
    counts = side_by_side([part.pop("counters").T for part in parts])
    read = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    count = len(ticks := read["timestamp"])
    core = read["core_kind"] * np.int32(_CORES) + read["core_id"]
    if blank := len(rows := where(read["mode"] == 0)):
        message = f"device {device} has {counted(blank, 'core sample')} with the mode 0"
        reader.report("malformed", message, "such a sample is left out", blank)
        core[rows] = -1
    start, utilization = np.zeros(0, np.int64), np.full(count, np.nan)
    if count:
        time = reader.time_of(device, "tick" if reader.is_wide else "monotonic")
        start, mhz = time.shown_ns(ticks), sides_of(reader, device, 0)[0].mhz * time.has_rate
        possible = _intervals(ticks, core) * (mhz / 100 / float(time.clock.frequency))
        np.divide(read["total_cycles"], possible, out=utilization, where=possible > 0)
    samples = CoreSamples(
        device=np.full(count, device, np.int32),
        core_kind=read["core_kind"].view(np.uint8),
        core_id=read["core_id"],
        start=start,
        utilization=utilization,
        total_cycles=read["total_cycles"],
        row=np.arange(count, dtype=np.int32),
    )
    return samples.take(core >= 0), counts


def _intervals(ticks: Array, core: Array) -> Array:
    """The ticks since the previous sample of the same core; 0 for its first."""
    rows, ordered, offsets = sort_by(ticks, core, 2 * _CORES)
    steps = np.diff(ordered, prepend=ordered[:1])
    steps[offsets[offsets < len(rows)]] = 0
    return take(steps, put(len(ticks), rows), 0)


def _evaluated(side: Side, counts: Iterable[Array], cycles: Array) -> dict[CounterName, Values]:
    known = Values(cycles.astype(np.float64), np.ones(len(cycles), bool))
    return dict(side.evaluate(counts, known))


def _sides(analysis: Analysis) -> Iterator[tuple[int, list[Side], Array]]:
    """Each device that has samples, with its sides and its counts. No side hides a unit."""
    for device, counts in _read(analysis)[1].items():
        sides = sides_of(analysis.reader, device, len(counts), is_sampled=True)
        yield device, [side._replace(prefix="", cores=0) for side in sides], counts


def sampled_counters(analysis: Analysis, samples: CoreSamples) -> dict[CounterName, Values]:
    columns: dict[CounterName, Values] = {}
    for device, sides, counts in _sides(analysis):
        is_alike = sides[0] == sides[1]  # which saves picking the rows of each
        for core_kind, side in enumerate(sides[:1] if is_alike else sides):
            rows = where((samples.device == device) & ((samples.core_kind == core_kind) | is_alike))
            places = take(samples.row, rows)
            own = counts if len(rows) == counts.shape[1] else [take(c, places) for c in counts]
            part = _evaluated(side, own, take(samples.total_cycles, rows))
            fill_rows(columns, len(samples), rows, part)
    return columns


def core_totals(
    analysis: Analysis, samples: CoreSamples, core_kind: int
) -> Iterator[tuple[int, Array, dict[CounterName, Array]]]:
    """For each device: its cores of a kind, and their metrics followed by the mean of those."""
    for device, sides, counts in _sides(analysis):
        own = samples.take((samples.device == device) & (samples.core_kind == core_kind))
        if not len(own):
            continue
        cores, columns = where(np.bincount(own.core_id) > 0), {}
        cycles = np.bincount(own.core_id, own.total_cycles)[cores]
        sums = [np.bincount(own.core_id, take(values, own.row))[cores] for values in counts]
        for column, (values, _) in _evaluated(sides[core_kind], sums, cycles).items():
            if column.in_csv:
                cells = values.round(3)
                columns[column] = np.append(cells, cells.mean().round(3))
        if bound := memory_bound({c.name: Values(v, v > 0) for c, v in columns.items()}):
            columns[CounterName("memory_bound", "ratio")] = bound.values
        yield device, cores, columns
