"""Occurrences: each time that a device reached a marker. A graph repeats them in every replay."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    intern_rows,
    rank_in_group,
    sort_by,
    take,
    where,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.tasks import track_streams
from mscodec.analysis._markers.host import HostMarkers, host_markers
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import counted
from mscodec.records import StepMark, WideStepMark
from mscodec.records._internal import marker_codes as codes

_FIELDS = ("timestamp", "index_id", "tag_id", "stream_id", "task_id", "model_id")


class Occurrences(Columns):
    """In order of device and start. Times are ns on the device's `Timebase`."""

    device: Array
    start: Array
    end: Array
    #: Its row of `HostMarkers`, or -1.
    marker: Array
    mark_id: Array
    #: How often the device had reached the marker before.
    replay: Array
    #: Of its first mark.
    stream: Array
    task: Array
    model_id: Array


@result
def occurrences_of(analysis: Analysis) -> Occurrences:
    """Also of devices that are not selected: their markers must not seem to be the host's alone."""
    reader, markers = analysis.reader, host_markers(analysis)
    devices = list(analysis.capture.devices) if len(markers) else reader.devices
    # With no device, there are still columns of the right types.
    return Occurrences.concat([_on_device(reader, device, markers) for device in devices or [-1]])


def _on_device(reader: Reader, device: int, markers: HostMarkers) -> Occurrences:
    read = reader.columns(WideStepMark if reader.is_wide else StepMark, _FIELDS, device)
    own = np.isin(read["tag_id"], codes.TAGS)
    tick, mark_id, tag, stream, task, model = (read[name][own] for name in _FIELDS)
    with_id = where(~markers.is_stamp)
    marker = take(with_id, KeyIndex(markers.mark_id[with_id]).find(mark_id))
    is_edge = (tag == codes.RANGE_TAG) | (take(markers.event_type, marker, 0) == codes.RANGE)
    first, last = _pair(reader, device, tick, mark_id, task, is_edge)
    devices = np.full(len(first), device, np.int32)
    found = Occurrences(
        devices,
        reader.times.ns(devices, tick[first]),
        reader.times.ns(devices, tick[last]),
        marker[first],
        mark_id[first],
        rank_in_group(intern_rows(mark_id[first])[0]),
        (stream.astype(np.int32) if reader.is_wide else track_streams(reader, stream))[first],
        task[first].astype(np.uint32),
        model[first].astype(np.uint32),
    )
    _report_names(reader, device, found, markers.mark_id[with_id])
    return found


def _pair(
    reader: Reader, device: int, tick: Array, mark_id: Array, task: Array, is_edge: Array
) -> tuple[Array, Array]:
    """The first and the last mark of each occurrence, in order of time. A point has only one."""
    group, groups = intern_rows(mark_id, is_edge)
    rows, _, offsets = sort_by(tick, group, len(groups))
    group, is_edge = group[rows], is_edge[rows]
    begins = _begins(task[rows], group, offsets)
    opens = is_edge & begins & np.append((group[1:] == group[:-1]) & ~begins[1:], False)
    if count := int(np.count_nonzero(is_edge) - 2 * np.count_nonzero(opens)):
        message = f"device {device} marked only one end of {counted(count, 'range')}"
        reader.report("unpaired_mark", message, "those marks are left out", count)
    at = where(opens | ~is_edge)
    at = at[np.argsort(tick[rows[at]], kind="stable")]
    return rows[at], rows[at + is_edge[at]]


def _begins(task: Array, group: Array, offsets: Array) -> Array:
    """Which marks begin a range: every other one of a group, unless their task ids tell.

    A graph repeats the same two tasks, so there a lost mark need not turn all later ranges over.
    """
    low, high = (pick.reduceat(task, offsets[:-1])[group] for pick in (np.minimum, np.maximum))
    has_others = np.logical_or.reduceat((task != low) & (task != high), offsets[:-1])
    is_replayed = ((np.diff(offsets) > 2) & ~has_others)[group] & (low != high)
    first = np.where(high - low > np.iinfo(task.dtype).max // 2, high, low)  # the ids may wrap
    is_even = (np.arange(len(task)) - offsets[group]) % 2 == 0
    return np.asarray(np.where(is_replayed, task == first, is_even))


def _report_names(reader: Reader, device: int, found: Occurrences, host_ids: Array) -> None:
    if count := int(np.count_nonzero(found.marker < 0)):
        message = f"device {device} reached {counted(count, 'marker')} with no host record"
        reader.report("unnamed_marker", message, "they have no name, and no row in CSV", count)
    repeated = host_ids[rank_in_group(intern_rows(host_ids)[0]) > 0]
    if count := int(np.count_nonzero(KeyIndex(repeated).find(found.mark_id) >= 0)):
        message = f"device {device} reached {counted(count, 'marker')} whose id several share"
        reader.report("ambiguous_marker", message, "they are given to the last of those", count)
