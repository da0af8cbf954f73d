"""Executions: every task that ran on a device, with its launch and its kind."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from mscodec.analysis._columns import Array, Columns, Lists, rank_in_group
from mscodec.analysis._device.tasks import DeviceLogs, log_streams, read_device
from mscodec.analysis._host import nodes
from mscodec.analysis._host.graphs import CapturedOps
from mscodec.analysis._host.launches import Launches, read_hccl_infos
from mscodec.analysis._host.spans import Spans
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._joining.absent import report_absent_halves, report_absent_streams
from mscodec.analysis._joining.facts import gather_facts
from mscodec.analysis._joining.join import Joined, join
from mscodec.analysis._joining.kinds import Kinds, describe
from mscodec.analysis._native.gather import take, where
from mscodec.analysis._native.interning import intern_rows
from mscodec.analysis._source import Source
from mscodec.capture._host_profile import is_host_profile

_NO_DEVICE = -1
# No machine has more, but damaged tracks can name thousands.
_MOST_DEVICES = 16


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


@dataclass
class Executions:
    #: Also those that were over before collection began.
    tasks: Tasks
    kinds: Kinds
    tensor_sets: Lists
    launches: Launches
    #: By device, the begins and ends that have no partner.
    strays: dict[int, Array]

    def shown(self, source: Source) -> Array:
        """Which tasks belong to the capture."""
        tasks, kinds = self.tasks, self.kinds
        keep = np.ones(len(tasks), bool)
        begins = source.times.begin_ns(kinds.device)
        if tasks.end.min(initial=2**62) < begins.max(initial=-(2**62)):
            keep = tasks.end >= take(begins, tasks.kind)
        attached = [d for d, f in source.capture.devices.items() if f.sample.get("dynamic") == "on"]
        if attached:  # on attaching to a process, a graph's first run is only partly seen
            rows = where(take(np.isin(kinds.device, attached), tasks.kind, False))
            own = tasks.take(rows)
            ids = (take(kinds.device, own.kind), take(kinds.stream, own.kind), own.task, own.batch)
            key = intern_rows(*ids, own.context)[0]
            keep[rows[(rank_in_group(key) == 0) & (np.bincount(key)[key] > 1)]] = False
        return keep


def find_executions(source: Source, spans: Spans | None = None) -> Executions:
    devices = source.devices
    source.prepare()
    tensors, spans, *logs, tracks, infos, basics, attributes, contexts = source.run(
        partial(nodes.read_tensors, source),
        partial(_read_spans, source, spans),
        *(partial(read_device, source, device) for device in devices),
        partial(Tracks, source),
        partial(read_hccl_infos, source),
        partial(nodes.read_basics, source),
        partial(nodes.read_attributes, source),
        partial(nodes.read_contexts, source),
    )
    assert spans is not None
    _report_absent_devices(source, tracks)
    report_absent_streams(source)
    strays = {device: own.strays for device, own in zip(devices, logs, strict=True)}
    records = nodes.NodeRecords(basics, tensors, attributes, contexts)
    launches, ran = source.run(
        partial(Launches, source, spans, tracks, records, infos),
        partial(_join_devices, source, dict(zip(devices, logs, strict=True)), tracks),
    )
    del logs
    captured_ops = CapturedOps(source)
    kind, facts = gather_facts(source, ran, launches, captured_ops)
    if not source.is_partial:
        report_absent_halves(source, launches, facts)
    (kinds, tensor_sets), start, end = source.run(
        partial(describe, source, facts, launches, captured_ops),
        *(partial(source.times.ns, ran.device, ticks) for ticks in (ran.begin, ran.end)),
    )
    track = ran.track
    if ((facts.track >= 0) & ~kinds.has_host).any():  # a sub-task that its launch does not list
        track = np.where(take(kinds.has_host, kind, False), track, np.int32(-1))
    tasks = Tasks(kind, ran.task, ran.batch, ran.context, track, ran.begin, ran.end, start, end)
    return Executions(tasks, kinds, tensor_sets, launches, strays)


def _read_spans(source: Source, known: Spans | None) -> Spans:
    spans = known or Spans(source)
    _ = spans.nodes  # here, while other streams are still being read
    return spans


def _join_devices(source: Source, logs: dict[int, DeviceLogs], tracks: Tracks) -> Joined:
    # With no device, there are still columns of the right types.
    logs = logs or {_NO_DEVICE: read_device(source, _NO_DEVICE)}
    return Joined.concat([join(source, device, own, tracks) for device, own in logs.items()])


def _report_absent_devices(source: Source, tracks: Tracks) -> None:
    logged = [device for device in source.capture.devices if log_streams(source, device)]
    absent = sorted(set(tracks.devices()) - set(logged))
    if source.chosen_devices is not None:
        absent = [device for device in absent if device in source.chosen_devices]
    for device in absent[:_MOST_DEVICES]:
        what = "has no task logs" if device in source.capture.devices else "is missing"
        source.report(
            "no_device_data",
            f"the host launched tasks on device {device}, but device_{device}/ {what}",
            "there are no tasks or operators for it",
        )
    if rest := len(absent[_MOST_DEVICES:]):
        message = f"the host's tracks name {rest:,} more devices that have no task logs"
        source.report("no_device_data", message, "the tracks may be damaged", rest)
    if logged and not source.capture.host:
        source.report("no_host_data", "host/ is missing", "tasks have times, but no names")
    if not logged and not tracks.devices() and not is_host_profile(source.capture):
        message = "this is a host-only capture: no device folder has task logs"
        source.report("no_device_data", message, "there are no tasks or operators")
