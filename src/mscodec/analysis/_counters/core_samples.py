"""The cores' counters when they are sampled at intervals, and not read after each task."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mscodec._columns import NULL, Array, Columns, where
from mscodec._parallel import parallel_map
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.formulas import CounterName, Side, Values, memory_bound, sides_of
from mscodec.analysis._samples.blocks import in_stretches
from mscodec.analysis._samples.room import constant_column
from mscodec.analysis._samples.source import LARGEST_COUNT, Source
from mscodec.records import CoreSample, WideCoreSample

#: Samples are evaluated in blocks that stay in the cache.
_BLOCK_ROWS = 1 << 16
_FIELDS = ("mode", "counters", "total_cycles", "core_id")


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
    #: Its stream, and its place in the counts of that.
    part: Array
    row: Array


_TYPES = ("i4", "u1", "u1", "i8", "f8", "u8", "u2", "i4")
_NONE = CoreSamples(*(np.zeros(0, dtype) for dtype in _TYPES))


class _Counts(NamedTuple):
    """What the samples of one stream have counted."""

    device: int
    #: By kind of core. No side hides a unit.
    sides: list[Side]
    #: A row for each sample, and a column for each event.
    values: Array


@result
def _read(analysis: Analysis) -> tuple[CoreSamples, list[_Counts]]:
    reader, parts = analysis.reader, []
    counted: list[_Counts] = []
    cls = WideCoreSample if reader.is_wide else CoreSample
    for device in reader.devices:
        for stream in reader.streams(cls, device):
            source = Source(reader, device, cls, "tick" if reader.is_wide else "monotonic", stream)
            rows: Any = source.read({"total_cycles": LARGEST_COUNT}, _FIELDS)
            sides = sides_of(reader, device, rows.counters.shape[1], is_sampled=True)
            sides = [side._replace(prefix="", cores=0) for side in sides]
            last_cube = -1 if stream.tag == "aiVectorCore" else reader.chip.last_cube_core
            make = partial(_samples, source, rows, last_cube, sides[0].mhz, device, len(counted))
            used = rows.counters[:, : max(len(side.events) for side in sides)]
            jobs: list[Callable[[], Any]] = [make, partial(used.max, initial=0)]
            samples, largest = parallel_map(lambda job: job(), jobs)
            if largest > LARGEST_COUNT:
                is_absurd = (used > LARGEST_COUNT).any(axis=1)[samples.row]
                source.report(np.count_nonzero(is_absurd), "an impossible count")
                samples = samples.take(~is_absurd)
            parts.append(samples)
            counted.append(_Counts(device, sides, rows.counters))
    return CoreSamples.concat(parts or [_NONE]), counted


def core_samples_of(analysis: Analysis) -> CoreSamples:
    return _read(analysis)[0]


def _samples(
    source: Source, read: Any, last_cube: int, mhz: float, device: int, part: int
) -> CoreSamples:
    source.report(np.count_nonzero(read.mode == 0), "the mode 0")
    rows: Any = Columns(
        start=read.start,
        losses=read.losses,
        core_id=read.core_id,
        total_cycles=read.total_cycles,
        row=np.arange(len(read), dtype=np.int32),
    ).take(read.mode != 0)
    count, cores = len(rows), rows.core_id.astype(np.uint32)
    per_cent = 100 * 1000 / mhz if mhz and source.time.has_rate else np.nan
    cycles, no_event = rows.total_cycles.copy(), np.zeros(count, np.uint32)
    return CoreSamples(
        device=constant_column(count, device, np.int32),
        core_kind=(cores.view(np.int32) > last_cube).view(np.uint8),
        core_id=rows.core_id,
        utilization=source.rates(rows, cycles, cores, no_event, per_cent, None),
        start=rows.start if source.time.is_anchored else np.full(count, NULL),
        total_cycles=rows.total_cycles,
        part=constant_column(count, part, np.uint16),
        row=rows.row,
    )


def _evaluated(side: Side, counts: Iterable[Array], cycles: Array) -> dict[CounterName, Values]:
    """Whether a column is known depends on the side alone, so that is one flag for all rows."""
    known = Values(cycles.astype(np.float64), np.ones(1, bool))
    return dict(side.evaluate(counts, known))


def _rows_of(counts: Array, rows: Array) -> Array:
    """The `rows` ascend, and are seldom less than all of a range."""
    first, stop = int(rows[0]), int(rows[-1]) + 1
    return counts[first:stop] if stop - first == len(rows) else counts.take(rows, axis=0)


def sampled_counters(analysis: Analysis, samples: CoreSamples) -> dict[CounterName, Values]:
    counted, count, nothing = _read(analysis)[1], len(samples), np.zeros(0, np.uint64)
    sides = [side for counts in counted for side in counts.sides]
    names = {name: None for side in sides for name in _evaluated(side, [], nothing)}
    columns = {name: Values(np.zeros(count), np.zeros(count, bool)) for name in names}

    def evaluate(first: int, stop: int) -> None:
        block = samples[first:stop]
        for part in range(int(block.part[0]), int(block.part[-1]) + 1):
            _, (cube, vector), counts = counted[part]
            is_own = block.part == part
            is_vector = block.core_kind.view(bool) & (cube != vector)  # if alike, one pass does
            for side, is_chosen in ((cube, is_own & ~is_vector), (vector, is_own & is_vector)):
                if not is_chosen.any():
                    continue
                rows = slice(None) if is_chosen.all() else is_chosen
                # Sound counts fit int64, which is quicker to turn into floats.
                own = _rows_of(counts, block.row[rows]).view(np.int64).T
                for name, found in _evaluated(side, own, block.total_cycles[rows]).items():
                    for column, values in zip(columns[name], found, strict=True):
                        column[first:stop][rows] = values

    def evaluate_stretch(first: int, stop: int) -> None:
        for row in range(first, stop, _BLOCK_ROWS):
            evaluate(row, min(row + _BLOCK_ROWS, stop))

    in_stretches(evaluate_stretch, count)
    return columns


def core_totals(
    analysis: Analysis, samples: CoreSamples, core_kind: int
) -> Iterator[tuple[int, Array, dict[CounterName, Array]]]:
    """For each device: its cores of a kind, and their metrics followed by the mean of those."""
    for part, (device, sides, counts) in enumerate(_read(analysis)[1]):
        own = samples.take((samples.part == part) & (samples.core_kind == core_kind))
        if not len(own):
            continue
        cores, columns = where(np.bincount(own.core_id) > 0), {}
        cycles = np.bincount(own.core_id, own.total_cycles)[cores]
        sums = [np.bincount(own.core_id, values[own.row])[cores] for values in counts.T]
        for column, (values, _) in _evaluated(sides[core_kind], sums, cycles).items():
            if column.in_csv:
                cells = values.round(3)
                columns[column] = np.append(cells, cells.mean().round(3))
        if bound := memory_bound({c.name: Values(v, v > 0) for c, v in columns.items()}):
            columns[CounterName("memory_bound", "ratio")] = bound.values
        yield device, cores, columns
