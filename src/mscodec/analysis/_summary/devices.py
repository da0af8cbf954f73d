"""How each device spent its time, from its first work to its last."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Intervals, intern_rows, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._gaps.causes import CAUSES, HOST, gaps_of, knows_launches, selected_gaps
from mscodec.analysis._gaps.host import running_calls, running_ops
from mscodec.analysis._gaps.parts import parts_of
from mscodec.analysis._gaps.work import activity_of
from mscodec.analysis._selection import EVER, outside_of
from mscodec.analysis._summary.types import Device
from mscodec.analysis._tasks import kinds_of, selected_tasks
from mscodec.analysis._windows import windows_of

_MOST_NAMES = 50


class HostWork(NamedTuple):
    """Calls or ops of one name. Of several that fill the gaps, the first in order says most."""

    is_call: bool
    rank: int
    name: str


def span_of(analysis: Analysis, device: int) -> Intervals | None:
    """The selected time from the device's first work in it to its last; None with no work."""
    activity, windows = activity_of(analysis).get(device), windows_of(analysis)[device]
    if activity is None or not windows:
        return None
    outside = outside_of(windows)
    busy = activity.busy if windows == [EVER] else activity.busy - outside
    return Intervals(busy.start[:1], busy.end[-1:]) - outside if len(busy) else None


def device_summary(analysis: Analysis, device: int) -> Device:
    kinds = kinds_of(analysis)
    here = (kinds.device == device) & ~kinds.is_outer
    row: Device = {
        "device": device,
        "tasks": int(np.count_nonzero(take(here, selected_tasks(analysis).kind, False))),
        "has_clock": analysis.reader.times[device].has_rate,
        "span_ns": None,
        "busy_ns": None,
        "idle_ns": None,
        "computing_ns": None,
        "communication_ns": None,
        "exposed_communication_ns": None,
        "idle_host_ns": None,
        "idle_wait_ns": None,
        "idle_pause_ns": None,
        "idle_unknown_ns": None,
        "arrived_last": 0,
        "kept_waiting_ns": 0,
    }
    if not row["tasks"] or (span := span_of(analysis, device)) is None:
        return row
    ns = {name: int(part.sum()) for name, part in vars(parts_of(analysis, device, span)).items()}
    idle = sum(ns[cause] for cause in CAUSES)
    row["span_ns"], row["busy_ns"], row["idle_ns"] = span.total, span.total - idle, idle
    row["computing_ns"] = ns["computing"] + ns["overlapped"]
    row["communication_ns"] = ns["overlapped"] + ns["exposed"]
    row["exposed_communication_ns"] = ns["exposed"]
    row["idle_wait_ns"], row["idle_unknown_ns"] = ns["wait"], ns["unknown"]
    if knows_launches(analysis, device):
        row["idle_host_ns"], row["idle_pause_ns"] = ns["host"], ns["pause"]
    return row


def host_work(analysis: Analysis, device: int) -> dict[HostWork, int]:
    """What ran longest on the host while the device waited for it, and for how many ns."""
    if device not in gaps_of(analysis):
        return {}
    gaps, found = selected_gaps(analysis, device), {}
    if not (gaps.cause == HOST).any():
        return {}
    for is_call, running in ((False, running_ops), (True, running_calls)):
        _, _, names, ranks, totals = running(analysis, gaps)
        group, first = intern_rows(names, ranks)
        sums = np.bincount(group, totals)
        for row in np.argsort(-sums, kind="stable")[:_MOST_NAMES].tolist():
            if sums[row] and (name := analysis.reader.strings.text(names[first[row]])):
                found[HostWork(is_call, int(ranks[first[row]]), name)] = int(sums[row])
    return found


def longest_host_gap(analysis: Analysis, device: int) -> int:
    if device not in gaps_of(analysis):
        return 0
    gaps = selected_gaps(analysis, device)
    return int((gaps.end - gaps.start).max(initial=0, where=gaps.cause == HOST))
