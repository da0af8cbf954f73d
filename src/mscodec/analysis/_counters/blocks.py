"""The blocks of a wide chip's kernels: where and when each ran, and what its core counted."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from mscodec._columns import Array, Columns, nowhere, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._counters.formulas import CounterName, Values, fill_rows, sides_of
from mscodec.analysis._device.parts import read_logged_blocks
from mscodec.analysis._joining.runs import RunsById
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._tasks import executions_of
from mscodec.capture._internal import counted
from mscodec.records import StarsFunction, WideFftsProfile

_FIELDS = ("task_id", "core_kind", "core_id", "block_id", "sub_block_id", "begin_time", "end_time")


class Blocks(Columns):
    """In order of device and file. Times are ns on the device's `Timebase`."""

    device: Array
    execution: Array
    #: Its place among the device's counter records. It is -1 if only logs tell of the block.
    record: Array
    task: Array
    core_kind: Array
    core_id: Array
    block_id: Array
    sub_block_id: Array
    start: Array
    end: Array


@result
def blocks_of(analysis: Analysis) -> Blocks:
    return Blocks.concat([_of_device(analysis, d) for d in analysis.reader.devices or [-1]])


def _of_device(analysis: Analysis, device: int) -> Blocks:
    reader, parts, backward = analysis.reader, [], 0
    runs = cache(lambda: RunsById(*executions_of(analysis)[:2], device))
    for read in _read(reader, device):
        task, begin, end = read["task_id"], read["begin_time"], read["end_time"]
        devices, execution = np.full(len(task), device, np.int32), nowhere(0)
        if len(task):  # or other chips would pay for the index too
            execution = runs().find(task, begin, end)
        places = (read[name] for name in ("core_kind", "core_id", "block_id", "sub_block_id"))
        times = (reader.times.ns(devices, ticks) for ticks in (begin, end))
        blocks = Blocks(devices, execution, read["record"], task, *places, *times)
        is_needed = (execution >= 0) | reader.is_in_view(devices, begin, end)
        parts.append(blocks.take(is_needed & (begin <= end)))
        backward += int(np.sum(end < begin))
    if backward:
        message = f"device {device} has {counted(backward, 'block')} with the end before the begin"
        reader.report("malformed", message, "such a block has no row", backward)
    return Blocks.concat(parts)


def _read(reader: Reader, device: int) -> Iterator[dict[str, Array]]:
    """The counter records of blocks, a few at a time. If there are none, their logs."""
    has_records = False
    for first, view in _views(reader, device):
        read = WideFftsProfile.to_columns(view, ("function", *_FIELDS))
        if len(rows := where(read["function"] == StarsFunction.BLOCK_COUNTERS)):
            has_records = True
            yield {name: column[rows] for name, column in read.items()} | {"record": first + rows}
    if not has_records:
        read = read_logged_blocks(reader, device)
        blank = np.zeros_like(read["block_id"])
        yield read | {"sub_block_id": blank, "record": nowhere(len(blank))}


def _views(reader: Reader, device: int) -> Iterator[tuple[int, memoryview]]:
    """The device's counter records a few at a time, with the place of the first of each few."""
    first = 0
    for stream in reader.streams(WideFftsProfile, device):
        for view in reader.views(stream, WideFftsProfile):
            yield first, view
            first += len(view) // WideFftsProfile.record_size


def block_counters(reader: Reader, blocks: Blocks) -> dict[CounterName, Values]:
    """These take most of the memory, so they are read only for the blocks that are shown."""
    columns: dict[CounterName, Values] = {}
    for device in reader.devices:
        if not len(rows := where((blocks.device == device) & (blocks.record >= 0))):
            continue
        wanted, parts = blocks.record[rows], []
        for first, view in _views(reader, device):
            records = WideFftsProfile.view(view)
            low, high = np.searchsorted(wanted, np.array([first, first + len(records)], np.int32))
            own = wanted[low:high] - first
            parts.append(np.column_stack([records["total_cycles"][own], records["counters"][own]]))
        raw = np.concatenate(parts)
        for core_kind, side in enumerate(sides_of(reader, device, raw.shape[1] - 1)):
            is_own = blocks.core_kind[rows] == core_kind
            own, (total, *counts) = rows[is_own], raw[is_own].T
            cycles = Values(total.astype(np.float64), np.ones(len(own), bool))
            micros = (blocks.end[own] - blocks.start[own]) / 1000
            time = Values(micros, cycles.is_known & reader.times[device].has_rate)
            part = {CounterName("total_cycles", "cycles"): Values(total, cycles.is_known)}
            part.update(side.evaluate(counts, cycles, time))
            fill_rows(columns, len(blocks), own, part)
    return columns
