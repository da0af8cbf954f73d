"""Executions: every task that ran on a device, with its launch and its kind."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Columns, intern_rows, rank_in_group, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.tasks import DeviceLogs, read_device
from mscodec.analysis._host.graphs import CapturedOps
from mscodec.analysis._host.launches import Launches, read_infos
from mscodec.analysis._host.nodes import NodeRecords
from mscodec.analysis._host.spans import Spans, spans_of
from mscodec.analysis._host.tensors import read_tensors
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._joining.join import Joined, join
from mscodec.analysis._joining.kinds import Kinds, describe
from mscodec.analysis._joining.tensor_sets import TensorSets
from mscodec.analysis._joining.traits import gather_traits
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._reading.timebase import SKEW_NS
from mscodec.capture._internal import counted
from mscodec.records import AttrInfo, ContextIdInfo, HcclInfo, NodeBasicInfo

_OTHER_INFOS = (HcclInfo, NodeBasicInfo, AttrInfo, ContextIdInfo)
_NO_DEVICE = -1
_MANY_UNMATCHED = 8


class Tasks(Columns):
    """In order of device and start. Times are ns on the device's `Timebase`."""

    kind: Array
    task: Array
    batch: Array
    context: Array
    track: Array
    begin_tick: Array
    end_tick: Array
    start: Array
    end: Array


class Executions(NamedTuple):
    #: All of them, also those that were over before collection began.
    tasks: Tasks
    kinds: Kinds
    tensor_sets: TensorSets
    launches: Launches
    #: By device, the begins and ends that have no partner.
    unpaired: dict[int, Array]
    #: By device, the rows of the tracks that no task belongs to.
    unmatched_tracks: dict[int, Array]

    def shown(self, reader: Reader) -> Array:
        """Which tasks belong to the capture."""
        tasks, kinds = self.tasks, self.kinds
        keep = np.ones(len(tasks), bool)
        begins = reader.times.begin_ns(kinds.device)
        if tasks.end.min(initial=2**62) < begins.max(initial=-(2**62)):
            keep = tasks.end >= take(begins, tasks.kind)
            keep[self._with_wrong_clock(reader, where(~keep))] = True
        attached = [d for d, f in reader.capture.devices.items() if f.sample.get("dynamic") == "on"]
        if attached:  # on attaching to a process, a graph's first run is only partly seen
            rows = where(take(np.isin(kinds.device, attached), tasks.kind, False))
            own = tasks.take(rows)
            ids = (take(kinds.device, own.kind), take(kinds.stream, own.kind), own.task, own.batch)
            key = intern_rows(*ids, own.context)[0]
            keep[rows[(rank_in_group(key) == 0) & (np.bincount(key)[key] > 1)]] = False
        return keep

    def _with_wrong_clock(self, reader: Reader, early: Array) -> Array:
        """Of the tasks that seem over before collection began, those launched after it did."""
        tasks, host = self.tasks.take(early), reader.host_time
        launched = host.ns(take(self.launches.tracks.tick, tasks.track, 0))
        begins = take(reader.times.begin_ns(self.kinds.device), tasks.kind)
        rows = early[(tasks.track >= 0) & (launched > begins + SKEW_NS) & host.is_anchored]
        if len(early) == len(self.tasks) > 1 and not reader.is_partial:  # also a graph's runs
            rows = early
        if count := len(rows):
            message = (
                f"{counted(count, 'task')} dated before collection began, and before the launch"
            )
            reader.report("clock_mismatch", message, "the start times are wrong", count)
        return np.asarray(rows)


@result
def find_executions(analysis: Analysis) -> Executions:
    reader, devices = analysis.reader, analysis.reader.devices
    reader.prepare()
    tensors, spans, *logs, tracks, infos, basics, attributes, contexts = reader.run(
        partial(read_tensors, reader),
        partial(_read_spans, analysis),
        *(partial(read_device, reader, device) for device in devices),
        partial(Tracks, reader),
        *(partial(read_infos, reader, cls) for cls in _OTHER_INFOS),
    )
    unpaired = {device: own.unpaired for device, own in zip(devices, logs, strict=True)}
    records = NodeRecords(basics, attributes, contexts)
    launches, (ran, unmatched_tracks) = reader.run(
        partial(Launches, reader, spans, tracks, records, tensors, infos),
        partial(_join_devices, reader, dict(zip(devices, logs, strict=True)), tracks),
    )
    del logs, tensors
    if other := _with_other_packing(reader, ran, unmatched_tracks, tracks):
        ran, unmatched_tracks, unpaired = other
    captured_ops = CapturedOps(reader)
    kind, chain, traits = gather_traits(reader, ran, launches, captured_ops)
    kinds, start, end = reader.run(
        partial(describe, reader, traits, launches, captured_ops),
        *(partial(reader.times.ns, ran.device, ticks) for ticks in (ran.begin, ran.end)),
    )
    tensor_sets = TensorSets(launches.nodes.tensors, captured_ops, kinds, kind, chain)
    track = ran.track
    if ((traits.track >= 0) & ~kinds.has_host).any():  # a sub-task that its launch does not list
        track = np.where(take(kinds.has_host, kind, False), track, np.int32(-1))
    tasks = Tasks(kind, ran.task, ran.batch, ran.context, track, ran.begin, ran.end, start, end)
    return Executions(tasks, kinds, tensor_sets, launches, unpaired, unmatched_tracks)


def _read_spans(analysis: Analysis) -> Spans:
    spans = spans_of(analysis)
    _ = spans.nodes  # here, while other streams are still being read
    return spans


def _with_other_packing(
    reader: Reader, ran: Joined, unmatched_tracks: dict[int, Array], tracks: Tracks
) -> tuple[Joined, dict[int, Array], dict[int, Array]] | None:
    """One bit of one host record says how logs pack their ids. The join shows if it is wrong."""
    unmatched = sum(map(len, unmatched_tracks.values()))
    if not unmatched or reader.is_partial or reader.is_wide or not reader.is_stars:
        return None
    if min(unmatched, untracked := int((ran.track < 0).sum())) < _MANY_UNMATCHED:
        return None
    trial = copy(reader)
    trial.is_expanded, trial.is_quiet = not reader.is_expanded, True
    logs = {device: read_device(trial, device) for device in reader.devices}
    if 2 * np.count_nonzero(_join_devices(trial, logs, tracks)[0].track < 0) > untracked:
        return None
    reader.is_expanded = trial.is_expanded
    message = "expand_stream_spec is missing or wrong: the logs do not fit the launches by it"
    reader.report("wrong_id_packing", message, "the other way to pack their ids is used")
    return *_join_devices(reader, logs, tracks), {d: own.unpaired for d, own in logs.items()}


def _join_devices(
    reader: Reader, logs: dict[int, DeviceLogs], tracks: Tracks
) -> tuple[Joined, dict[int, Array]]:
    # With no device, there are still columns of the right types.
    logs = logs or {_NO_DEVICE: read_device(reader, _NO_DEVICE)}
    joined, unmatched = zip(*(join(reader, *item, tracks) for item in logs.items()), strict=True)
    return Joined.concat(joined), dict(zip(logs, unmatched, strict=True))
