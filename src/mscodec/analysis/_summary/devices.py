"""How each device spent its time, and what its host did while it waited."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from mscodec._columns import Intervals, intern_rows, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._gaps.causes import CAUSES, HOST, knows_launches
from mscodec.analysis._gaps.host import running_calls, running_ops
from mscodec.analysis._gaps.parts import parts_of
from mscodec.analysis._gaps.selected import judged_of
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


class HostGaps(NamedTuple):
    """What ran longest on the host while a device waited for it, in ns."""

    ran: Counter[HostWork]
    #: Only where the table `gaps` names it. Calls nest, and that has one for each gap.
    named: Counter[HostWork]
    longest_ns: int


def span_of(analysis: Analysis, device: int) -> Intervals | None:
    """The selected time from the device's first work in it to its last; None with no work."""
    activity, windows = activity_of(analysis).get(device), windows_of(analysis)[device]
    if activity is None or not windows:
        return None
    outside = outside_of(windows)
    busy = activity.busy if windows == [EVER] else activity.busy - outside
    return Intervals(busy.start[:1], busy.end[-1:]) - outside if len(busy) else None


def device_summary(analysis: Analysis, device: int) -> tuple[Device, dict[str, int]]:
    """Its row, and the `Parts` of its judged time; none if it did no work."""
    kinds = kinds_of(analysis)
    here = (kinds.device == device) & ~kinds.is_outer
    row: Device = {
        "device": device,
        "tasks": int(np.count_nonzero(take(here, selected_tasks(analysis).kind, False))),
        "has_clock": analysis.reader.times[device].has_rate,
        "span_ns": None,
        "busy_ns": None,
        "idle_ns": None,
        "communication_ns": None,
        "exposed_communication_ns": None,
        "judged_ns": None,
        "computing_ns": None,
        "idle_host_ns": None,
        "idle_wait_ns": None,
        "idle_pause_ns": None,
        "idle_unknown_ns": None,
        "arrived_last": 0,
        "kept_waiting_ns": 0,
    }
    if not row["tasks"] or (span := span_of(analysis, device)) is None:
        return row, {}
    time, gaps = judged_of(analysis)[device]

    def parts(windows: Intervals) -> dict[str, int]:
        found = vars(parts_of(analysis, device, windows, gaps))
        return {name: int(part.sum()) for name, part in found.items()}

    ns = parts(time)
    spanned = ns if span.total == time.total else parts(span)
    busy = sum(part for name, part in spanned.items() if name not in CAUSES)
    row["span_ns"], row["busy_ns"], row["idle_ns"] = span.total, busy, span.total - busy
    row["communication_ns"] = spanned["overlapped"] + spanned["exposed"]
    row["exposed_communication_ns"] = spanned["exposed"]
    row["judged_ns"], row["computing_ns"] = time.total, ns["computing"] + ns["overlapped"]
    row["idle_wait_ns"], row["idle_unknown_ns"] = ns["wait"], ns["unknown"]
    if knows_launches(analysis, device):
        row["idle_host_ns"], row["idle_pause_ns"] = ns["host"], ns["pause"]
    return row, ns


def host_gaps(analysis: Analysis, device: int) -> HostGaps:
    gaps = judged_of(analysis)[device].gaps
    longest = int((gaps.end - gaps.start).max(initial=0, where=gaps.cause == HOST))
    found = HostGaps(Counter(), Counter(), longest)
    for is_call, find in ((False, running_ops), (True, running_calls)) if longest else ():
        running = find(analysis, gaps)
        group, first = intern_rows(running.names, running.ranks)
        ran = np.bincount(group, running.totals)
        named = np.bincount(take(group, running.kind) + 1, running.overlap, len(first) + 1)[1:]
        for row in np.argsort(-ran, kind="stable")[:_MOST_NAMES].tolist():
            if ran[row] and (name := analysis.reader.strings.text(running.names[first[row]])):
                work = HostWork(is_call, int(running.ranks[first[row]]), name)
                found.ran[work], found.named[work] = int(ran[row]), int(named[row])
    return found
