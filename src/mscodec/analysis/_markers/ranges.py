"""The time of the marked ranges that a selection names, on the host and on each device."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import NULL, Array, Intervals, intern_rows, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.executions import Executions, find_executions
from mscodec.analysis._joining.replays import launching_tracks
from mscodec.analysis._markers.device import occurrences_of
from mscodec.analysis._markers.host import host_markers
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._selection import EVER, LISTED_NAMES


class MarkedTime(NamedTuple):
    #: Which rows of `HostMarkers` are named.
    is_named: Array
    host: Intervals
    devices: dict[int, Intervals]


@result
def marked_time(analysis: Analysis) -> MarkedTime:
    reader, markers, found = analysis.reader, host_markers(analysis), occurrences_of(analysis)
    is_named, matches = markers.is_range, analysis.selection.range_matcher()
    is_named[is_named] = reader.strings.test(markers.name[is_named], matches)
    on_host = is_named & markers.is_timed
    host_only = on_host.copy()
    host_only[found.marker[found.marker >= 0]] = False
    found = found.take(take(is_named, found.marker, False))
    devices = {}
    for device in reader.devices:
        own = found.take(found.device == device)
        devices[device] = Intervals.merged(own.start, own.end)
    if host_only.any():
        executions = find_executions(analysis)
        ranges = Intervals.merged(markers.start[host_only], markers.end[host_only])
        for device in reader.devices:
            devices[device] |= _work_launched(reader, executions, device, ranges)
    host = Intervals.merged(markers.start[on_host], markers.end[on_host])
    return MarkedTime(is_named, host, devices)


def range_names(analysis: Analysis) -> list[str]:
    """Some names of the capture's ranges: those that are selected, else the most frequent."""
    markers, is_named = host_markers(analysis), marked_time(analysis).is_named
    names = markers.name[is_named if is_named.any() else markers.is_range]
    code, first = intern_rows(names)
    shown = first[np.argsort(-np.bincount(code), kind="stable")[: LISTED_NAMES + 1]]
    return [analysis.reader.strings.texts[name] for name in names[shown].tolist()]


def _work_launched(
    reader: Reader, executions: Executions, device: int, ranges: Intervals
) -> Intervals:
    """For each range of the host's time, from the first to the last task launched in it.

    Any thread counts, as a framework launches on other threads than the one that marks.
    """
    kinds = executions.kinds
    is_here = take(kinds.device == device, executions.tasks.kind, False)
    tasks, track = executions.tasks.take(is_here), launching_tracks(reader, executions)[is_here]
    launched = np.full(len(tasks), NULL)
    launched[track >= 0] = reader.host_time.ns(executions.launches.tracks.tick[track[track >= 0]])
    if (launched == NULL).all():  # then only the clocks link the device to the host
        is_tied = reader.host_time.is_anchored and reader.times[device].is_anchored
        return ranges if is_tied else ranges[:0]
    place = (np.searchsorted(ranges.start, launched, "right") - 1).astype(np.int32)
    is_inside = (place >= 0) & (launched <= take(ranges.end, place))
    # A wait on an idle stream begins at once, while earlier work still runs on the others.
    waits = reader.strings.test(kinds.host_type, lambda name: "WAIT" in name)
    works = is_inside & ~take(waits, tasks.kind, False)
    start, end = np.full(len(ranges), EVER[1]), np.full(len(ranges), EVER[0])
    np.minimum.at(start, place[works], tasks.start[works])
    np.maximum.at(end, place[is_inside], tasks.end[is_inside])
    return Intervals.merged(start, end)
