"""Communication that an AI CPU kernel expands on the device: its tasks have logs but no tracks."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    KeyIndex,
    SpanIndex,
    group_starts,
    intern_rows,
    last_before,
    offsets_of,
    packed,
    rank_in_group,
    sort_by,
    take,
    task_keys,
    where,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.ops import (
    Communication,
    CommunicationOps,
    CommunicationTasks,
    extents,
    op_names,
    op_settings,
)
from mscodec.analysis._device.aicpu import aicpu_ids, queued_tasks
from mscodec.analysis._device.flips import Flips
from mscodec.analysis._device.tasks import read_flips
from mscodec.analysis._host.graphs import captured_streams
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._reading.reader import Reader
from mscodec.records import (
    AicpuFlip,
    AicpuOpBoundary,
    AicpuOpInfo,
    ProfilingDeviceCommResInfo,
)
from mscodec.records._internal import NONE

_STREAMS = 1 << 16


class ExpandedStreams:
    """By stream id, the hash of the group whose kernels or whose tasks run there; else 0."""

    def __init__(self, reader: Reader) -> None:
        records = list(reader.capture.records(ProfilingDeviceCommResInfo))
        size = _STREAMS if records else 0
        self.of_kernels, self.of_tasks = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
        for record in records:
            self.of_kernels[record.aicpu_kfc_stream_id % _STREAMS] = record.group_name
            self.of_tasks[[s % _STREAMS for s in record.comm_stream_ids]] = record.group_name
        if records:
            captured = captured_streams(reader)
            inherited = self.of_kernels[captured["original_stream_id"]]
            self.of_kernels[captured["model_stream_id"][inherited != 0]] = inherited[inherited != 0]

    def __bool__(self) -> bool:
        return bool(len(self.of_kernels))


@result
def expanded_streams(analysis: Analysis) -> ExpandedStreams:
    return ExpandedStreams(analysis.reader)


def add_expanded(
    reader: Reader, executions: Executions, streams: ExpandedStreams, known: Communication
) -> Communication:
    for device in reader.devices:
        known = _Expansion(reader, executions, streams, device).added_to(known)
    return known


def _batches(flips: Flips, stream: Array, tick: Array) -> Array:
    """Batch ids: the number in the stream's last flip, plus how often it was destroyed."""
    order, ticks, offsets = sort_by(flips.tick, flips.stream, _STREAMS)
    flips = flips.take(order)
    destroyed = offsets_of(flips.destroys)
    number = (
        np.where(flips.destroys, 0, flips.number) + destroyed[1:] - destroyed[offsets[flips.stream]]
    )
    return take(number.astype(np.int32), last_before(ticks, offsets, tick, stream), 0)


class _Expansion:
    def __init__(
        self, reader: Reader, executions: Executions, streams: ExpandedStreams, device: int
    ) -> None:
        self.reader, self.executions, self.device = reader, executions, device
        kinds, strings, ran = executions.kinds, reader.strings, executions.tasks
        is_kernel = (
            (kinds.device == device)
            & kinds.is_described
            & ~strings.among(kinds.host_type, "NOTIFY_WAIT", "MEMCPY_ASYNC")
            & ~strings.among(kinds.op_name, "hcomAicpuInit")
            & (
                (take(streams.of_kernels, kinds.stream, 0) != 0)
                | strings.end_with(kinds.op_name, "AicpuKernel")
            )
        )
        self.kernels = kernels = ran.take(take(is_kernel, ran.kind, False))
        self.kernel_stream = take(kinds.stream, kernels.kind)
        self._running = SpanIndex(
            kernels.begin_tick, kernels.end_tick, self.kernel_stream, _STREAMS, closed=True
        )
        self.infos = infos = reader.columns(AicpuOpInfo, None, device)
        infos["algorithm"] = strings.names(infos["alg_type"])
        stream = self._ids(infos)[0]
        self.is_collective = np.isin(self.kernel_stream, stream)
        self.info = np.full(len(kernels), -1, np.int32)
        kernel = self._kernel_at(stream, infos["timestamp"])
        self.info[kernel[kernel >= 0]] = where(kernel >= 0)
        group = take(infos["group_name"], self.info, 0)
        self.group = np.where(group == 0, take(streams.of_kernels, self.kernel_stream, 0), group)

        is_task = (kinds.device == device) & (take(streams.of_tasks, kinds.stream, 0) != 0)
        rows = where(take(is_task & ~kinds.is_outer & ~kinds.is_transfer, ran.kind, False))
        self.rows = rows[np.argsort(ran.end_tick[rows], kind="stable")]
        self.tasks = tasks = ran.take(self.rows)
        self.stream = take(kinds.stream, tasks.kind)
        self.task_group = take(streams.of_tasks, self.stream, 0)
        batches = _batches(read_flips(reader, device), self.stream, tasks.begin_tick)
        self._keys = task_keys(self.stream, batches, tasks.task)
        flips = reader.columns(AicpuFlip, None, device)
        stream, task = self._ids(flips)
        self._flips = Flips(stream, flips["timestamp"], task, flips["flip_num"])

    def added_to(self, known: Communication) -> Communication:
        entries, entry = self._entries()
        begin, end, is_first = self._windows()
        group = np.where(entry >= 0, take(entries["group_name"], entry), self.task_group)
        groups = KeyIndex(self.group)
        windows = SpanIndex(begin, end, groups.find(self.group), len(self.group), closed=True)
        kernel = take(windows.rows, windows.find(self.tasks.end_tick, groups.find(group)))
        keep = (kernel >= 0) & ((entry >= 0) | (len(entries["group_name"]) == 0))
        strings, kinds = self.reader.strings, self.executions.kinds
        sets_main = is_first | take(
            strings.among(kinds.device_type, "C_CORE_SQE"), self.tasks.kind, False
        )
        tasks, kernel, entry, sets_main = (
            self.tasks.take(keep),
            kernel[keep],
            entry[keep],
            sets_main[keep],
        )
        is_main, plane = _planes(group[keep], self.stream[keep], sets_main)
        is_collective = self.is_collective[kernel]

        host_op = self._host_ops(known.ops)
        for name in ("relay", "retry"):
            has_info = (host_op >= 0) & (self.info >= 0)
            getattr(known.ops, name)[host_op[has_info]] = self.infos[name][self.info[has_info]]
        added = CommunicationTasks(
            execution=self.rows[keep],
            op=kernel,
            device=np.full(len(tasks), self.device, np.int32),
            start=tasks.start,
            end=tasks.end,
            group=self.group[kernel],
            plane=np.where(entry >= 0, plane + is_collective, -1).astype(np.int32),
            is_master=is_main & ~(is_collective & sets_main),
            is_fused=~is_collective,
            detail=np.where(entry >= 0, entry + len(known.details["item_id"]), -1).astype(np.int32),
            bandwidth=np.zeros(len(tasks)),
        )
        ops = self._ops(added)
        ops.has_master &= host_op < 0
        added.op = np.where(
            host_op[kernel] >= 0, host_op[kernel], kernel + np.int32(len(known.ops))
        )
        details = {name: np.append(own, entries[name]) for name, own in known.details.items()}
        return Communication(
            CommunicationTasks.concat([known.tasks, added]),
            CommunicationOps.concat([known.ops, ops]),
            details,
        )

    def _ids(self, records: dict[str, Array], prefix: str = "") -> tuple[Array, Array]:
        words = records[f"{prefix}stream_word"], records[f"{prefix}task_word"]
        return aicpu_ids(self.reader, self.device, *words)

    def _keys_of(self, records: dict[str, Array]) -> Array:
        stream, task = self._ids(records)
        return task_keys(stream, _batches(self._flips, stream, records["timestamp"]), task)

    def _kernel_at(self, stream: Array, tick: Array) -> Array:
        return take(self._running.rows, self._running.find(tick, stream))

    def _entries(self) -> tuple[dict[str, Array], Array]:
        """The AI CPU's records of the tasks that it queued, and each task's row among them."""
        entries = queued_tasks(self.reader, self.device)
        return entries, KeyIndex(self._keys_of(entries)).find(self._keys)

    def _windows(self) -> tuple[Array, Array, Array]:
        """For each kernel, when its first task began and its last ended; and which are first."""
        begin, end = self.kernels.begin_tick.copy(), self.kernels.end_tick.copy()
        boundaries = self.reader.columns(AicpuOpBoundary, None, self.device)
        kernel = self._kernel_at(self._ids(boundaries, "kernel_")[0], boundaries["timestamp"])
        task = KeyIndex(self._keys).find(self._keys_of(boundaries))
        first, last = (
            (kernel >= 0) & (task >= 0) & (boundaries["which"] == which) for which in (0, 1)
        )
        begin[kernel[first]] = self.tasks.begin_tick[task[first]]
        end[kernel[last]] = self.tasks.end_tick[task[last]]
        is_first = np.zeros(len(self.tasks), bool)
        is_first[task[first]] = True
        return begin, end, is_first

    def _runs(self) -> Array:
        return np.asarray(rank_in_group(intern_rows(self.kernels.track)[0]) + 1)

    def _host_ops(self, ops: CommunicationOps) -> Array:
        """For each kernel of a collective, the op whose node span holds the kernel's."""
        launches = self.executions.launches
        node, root = take(launches.node, self.kernels.track), launches.nodes.spans.root
        own = where((ops.device == self.device) & ~ops.is_fused & (ops.node >= 0))
        around = node if root is None else take(root, node)
        found = KeyIndex(packed(ops.node[own], ops.run[own])).find(packed(around, self._runs()))
        return np.where(self.is_collective, take(own, found), np.int32(-1))

    def _ops(self, tasks: CommunicationTasks) -> CommunicationOps:
        """An op for each kernel."""
        kernels, kinds = self.kernels, self.executions.kinds
        run = self._runs()
        launch, first = intern_rows(kernels.track)
        index = rank_in_group(intern_rows(self.kernel_stream[first])[0])[launch]
        rank_size = take(self.infos["rank_size"].astype(np.int64), self.info)
        return CommunicationOps(
            device=np.full(len(kernels), self.device, np.int32),
            **extents(tasks, len(kernels)),
            is_fused=~self.is_collective,
            name=op_names(self.reader.strings, kinds.op_name[kernels.kind], self.group, index, run),
            op_type=(kinds.op_name if self.reader.is_level_0 else kinds.op_type)[kernels.kind],
            group=self.group,
            index=index,
            run=run,
            collective_index=index,
            node=take(self.executions.launches.node, kernels.track),
            model_id=take(kinds.op_model_id, kernels.kind, NONE),
            rank_size=rank_size,
            **op_settings(self.infos, self.info),
        )


def _planes(group: Array, stream: Array, sets_main: Array) -> tuple[Array, Array]:
    """A group's main stream is plane 0. It is the stream of the latest task that `sets_main`.

    The others count from 1 as they appear. The tasks must be in order of their ends.
    """
    order = np.argsort(group, kind="stable")
    latest = np.maximum.accumulate(
        np.where(sets_main[order] | group_starts(group[order]), np.arange(len(order)), 0)
    )
    is_main = np.zeros(len(order), bool)
    is_main[order] = sets_main[order][latest] & (stream[order][latest] == stream[order])
    others = where(~is_main)
    lane, first = intern_rows(group[others], stream[others])
    plane = np.zeros(len(order), np.int32)
    plane[others] = rank_in_group(intern_rows(group[others][first])[0])[lane] + 1
    return is_main, plane
