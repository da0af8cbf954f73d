"""WindowReader: a Reader that passes on only the records that a window needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import Array, look_up, take
from mscodec._lazy import cached_property
from mscodec.analysis._communication.expansion import ExpandedStreams
from mscodec.analysis._device.steps import find_steps
from mscodec.analysis._device.tasks import read_flips, read_pairs, split_keys
from mscodec.analysis._host.tracks import TrackStreams
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._reading.timebase import Timebase
from mscodec.analysis._selection import EVER, Selection
from mscodec.analysis._window import launches
from mscodec.analysis._window.index import StreamIndex, Ticks
from mscodec.analysis._window.numbering import NumberedOps, number_all_ops
from mscodec.analysis._window.tasks import BatchKeys, WantedIds, WindowFilter
from mscodec.analysis._windows import Windows, find_windows
from mscodec.capture import Capture, Stream
from mscodec.capture._internal import torch_files
from mscodec.records import (
    AiCoreProfile,
    Api,
    AttrInfo,
    ContextIdInfo,
    HcclInfo,
    HcclOpInfo,
    HcclOpInfoLegacy,
    L2CacheProfile,
    MemcpyInfo,
    NodeBasicInfo,
    Record,
    RuntimeTrack,
    SocProfile,
    TensorInfo,
)

#: The records that matter only inside the span of a launch.
_OF_A_LAUNCH = (
    *(NodeBasicInfo, TensorInfo, AttrInfo, ContextIdInfo, MemcpyInfo, RuntimeTrack),
    *(HcclInfo, HcclOpInfo, HcclOpInfoLegacy),
)
_NEVER = (2**64 - 1, 0)


def window_reader(capture: Capture, selection: Selection) -> Reader:
    whole = Reader(capture, selection.devices)
    if not _can_read_a_window(whole):
        return whole
    by_steps = selection.steps is not None
    windows = find_windows(whole, selection, find_steps(whole) if by_steps else [])
    return WindowReader(whole, windows, [] if by_steps else selection.clipped([EVER]))


def _can_read_a_window(reader: Reader) -> bool:
    """False if the join or the counters match "the k-th with this id": that needs all records."""
    if reader.capture._framework.has(torch_files.OPS):  # an op's totals need all its tasks
        return False
    folders = [reader.capture.devices[device] for device in reader.devices]
    return (reader.counts_flips or reader.is_wide) and not any(
        reader.streams(cls, folder.device) or folder.sample.get("dynamic") == "on"
        for folder in folders
        for cls in (AiCoreProfile, L2CacheProfile, SocProfile)
    )


def _tick_range(time: Timebase, windows: Windows) -> tuple[int, int]:
    """The first and last tick of the windows."""
    if not windows:
        return _NEVER
    return max(time.tick(min(w[0] for w in windows)) - 1, 0), time.tick(max(w[1] for w in windows))


class WindowReader(Reader):
    is_partial = True

    def __init__(self, whole: Reader, windows: Mapping[int, Windows], on_host: Windows) -> None:
        super().__init__(whole.capture, whole.chosen_devices)
        self._whole = whole
        self._tick_ranges = {
            device: _tick_range(self.times[device], own) for device, own in windows.items()
        }
        everywhere = [*on_host, *(window for own in windows.values() for window in own)]
        first, last = np.array([_tick_range(self.host_time, everywhere)], np.uint64).T
        self._on_host = Ticks(first[first <= last], last[first <= last])
        self._indices: dict[tuple[str, type[Record]], StreamIndex] = {}
        self._span_ids: dict[str, tuple[Array, int]] = {}
        self._filters: dict[int, WindowFilter] = {}

    def prepare(self) -> None:
        _ = self.is_expanded, self._plan

    def expected_bytes(self, stream: Stream) -> int:
        return min(stream.size, 1 << 20)

    def views(self, stream: Stream, cls: type[Record] | None) -> Iterator[memoryview]:
        if stream._holds(Api):
            return self._span_views(stream)
        if cls in _OF_A_LAUNCH and cls is not None:
            blocks = self._index(stream, cls).blocks(self._plan[0])
            return (block.records.view(np.uint8).data for block in blocks)
        return super().views(stream, cls)

    def task_filter(self, device: int) -> WindowFilter | None:
        if device in self._tick_ranges:
            self._filters[device] = self._new_filter(device, self._plan[1][device])
        return self._filters.get(device)

    def is_in_view(self, device: Array, begin_tick: Array, end_tick: Array) -> Array:
        result = np.zeros(len(device), bool)
        for number, (low, high) in self._tick_ranges.items():
            is_inside = (end_tick >= np.uint64(low)) & (begin_tick <= np.uint64(high))
            result |= (device == number) & is_inside
        return result

    def connection_ids(self, span_rows: Array) -> Array:
        return take(self._all_span_ids, span_rows)

    def earlier_runs(self, device: Array, stream: Array, tasks: Any) -> Array:
        result = np.zeros(len(device), np.int32)
        for number, task_filter in self._filters.items():
            own = device == number
            streams = stream[own] * (not self.is_wide)
            ids = self._batch_keys[1][number].keys(streams, tasks.begin_tick[own], tasks.task[own])
            for skipped_ids, key, runs in task_filter.skipped:
                row = look_up((skipped_ids, split_keys(key)[2]), (ids, tasks.context[own]))
                result[own] += take(runs, row, 0)
        return result

    def op_indices(self, device: Array, began: Array) -> tuple[Array, Array] | None:
        if not len(device):
            return None
        ops = self._numbered_ops
        rows = look_up((ops.device, ops.began), (device, began))
        return take(ops.index, rows), take(ops.collective_index, rows)

    @cached_property
    def _numbered_ops(self) -> NumberedOps:
        return number_all_ops(self._whole, *self._batch_keys)

    @cached_property
    def _all_span_ids(self) -> Array:
        ids, before = [np.zeros(0, np.int64)], 0
        for stream in self.streams(Api):
            own, count = self._span_ids[stream.name]
            ids.append(own + before)
            before += count
        return np.concatenate(ids)

    @cached_property
    def _batch_keys(self) -> tuple[dict[int, BatchKeys], dict[int, BatchKeys]]:
        """By device: the keys from the host's flips, and those from the device's flips."""
        on_host, on_device = {}, {}
        indices = [self._index(stream, RuntimeTrack) for stream in self.streams(RuntimeTrack)]
        records = [block for index in indices for block in index.pinned()]
        for device, flips in launches.host_flips(self, records).items():
            own = read_flips(self._whole, device) if self.counts_flips else flips
            on_host[device], on_device[device] = BatchKeys(flips, own), BatchKeys(own, flips)
        return on_host, on_device

    @cached_property
    def _whole_streams(self) -> Array:
        """Planes and numbers of what the AI CPU expands depend on all that came before."""
        streams = ExpandedStreams(self._whole)
        return np.asarray((streams.of_kernels != 0) | (streams.of_tasks != 0))

    @cached_property
    def _track_streams(self) -> dict[int, TrackStreams]:
        return {device: TrackStreams(self, device) for device in self.devices if self.is_wide}

    def _new_filter(self, device: int, wanted: Array | None = None) -> WindowFilter:
        keys, streams = self._batch_keys[1][device], self._track_streams.get(device)
        return WindowFilter(*self._tick_ranges[device], keys, self._whole_streams, streams, wanted)

    def _index(self, stream: Stream, cls: type[Record]) -> StreamIndex:
        if (stream.name, cls) not in self._indices:
            self._indices[stream.name, cls] = StreamIndex(stream, cls, launches.pinned_types(self))
        return self._indices[stream.name, cls]

    def _records(self, cls: type[Record], ticks: Ticks) -> Iterator[Array]:
        for stream in self.streams(cls):
            yield from (block.records for block in self._index(stream, cls).blocks(ticks))

    @cached_property
    def _plan(self) -> tuple[Ticks, dict[int, Array]]:
        """The host ticks to read records at, and by device the ids of the tasks to complete."""
        indexed = [(s, cls) for cls in (Api, TensorInfo, NodeBasicInfo) for s in self.streams(cls)]
        (ids, launched), *_ = self.run(
            self._find_launches, *(partial(self._index, *i) for i in indexed)
        )
        ticks = launches.widen_to_nodes(self._records(Api, launched), launched)
        for records in self._records(RuntimeTrack, ticks):
            for device, _, keys in self._by_device(records):
                ids[device].append(self._batch_keys[0][device].widened(keys))
        return ticks, {device: np.concatenate(own) for device, own in ids.items()}

    def _find_launches(self) -> tuple[dict[int, list[Array]], Ticks]:
        """By device, the ids of the tasks in and next to the window; and their tracks' ticks."""
        (on_host, on_device), ids, wanted = self._batch_keys, {}, {}
        for device in self.devices:
            pairs = read_pairs(self._whole, device, self._new_filter(device))[0]
            stream, task, _ = split_keys(pairs.key)
            ids[device] = [on_device[device].keys(stream, pairs.begin, task)]
            wanted[device] = WantedIds(on_device[device].widened(ids[device][0]))
        found = [np.zeros(0, np.uint64)]
        for records in launches.blocks_of(self._whole, RuntimeTrack):
            is_candidate = np.zeros(len(records), bool)
            for device in self.devices:
                is_candidate |= on_host[device].has_doubts or wanted[device].may_hold(
                    records["task_id"]
                )
            for device, own, keys in self._by_device(records[is_candidate]):
                is_unsure = on_host[device].is_unsure(own.stream, own.task)
                found.append(own.tick[wanted[device].holds(keys) | is_unsure])
        launched = np.concatenate(found)
        return ids, Ticks(launched, launched)

    def _by_device(self, records: Array) -> Iterator[tuple[int, launches.TrackBlock, Array]]:
        """The tracks that are no flips, and their keys."""
        if len(records):
            block = launches.tracks_of(self, records)
            for device, batch_keys in self._batch_keys[0].items():
                own = block.take((block.device == device) & ~block.is_flip)
                yield device, own, batch_keys.keys(own.stream, own.tick, own.task)

    def _span_views(self, stream: Stream) -> Iterator[memoryview]:
        index, ids = self._index(stream, Api), [np.zeros(0, np.int64)]
        for records, rows in index.blocks(self._plan[0] | self._on_host):
            ids.append(rows)
            yield records.view(np.uint8).data
        self._span_ids[stream.name] = np.concatenate(ids), index.count
