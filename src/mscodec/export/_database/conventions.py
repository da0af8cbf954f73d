"""The ids and the times that all tables of a database share."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Numbers
from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import integer
from mscodec.records._internal import NONE

#: A missing text. It is never NULL, as the clients use inner joins.
ABSENT = "N/A"
#: In the enumerations: no record has the value; or the record says that there is none.
UNRECORDED, INVALID = 65534, 65535
#: The connection id of all stamps. Those of other markers follow it.
STAMP_CONNECTION = 4_000_000_000


def global_pid(analysis: Analysis) -> int:
    stated = (integer(folder.info.get("pid")) for folder in analysis.capture.folders)
    return next((pid for pid in stated if pid is not None and 0 <= pid < 2**31), 0)


def global_tids(analysis: Analysis, threads: Array) -> Array:
    return threads.astype(np.int64) + (global_pid(analysis) << 32)


def marker_connection_ids(mark_ids: Array) -> Array:
    """Of markers that are no stamps. Those of spans are `Reader.connection_ids`."""
    return (mark_ids + np.uint64(STAMP_CONNECTION + 1)).view(np.int64)


def or_none(values: Array) -> Array:
    """The vendor's number for none, in the place of -1."""
    return np.where(values < 0, np.int64(NONE), values)


def host_times(analysis: Analysis, ns: Array) -> Numbers:
    """A clock that lacks only its date counts from 1970, which keeps its durations."""
    return Numbers(ns, None if analysis.reader.host_time.has_rate else np.zeros(len(ns), bool))


def device_times(analysis: Analysis, device: Array, ns: Array) -> Numbers:
    reader = analysis.reader
    are_timed = all(reader.times[number].has_rate for number in reader.devices)
    return Numbers(ns, None if are_timed else reader.is_timed(device))
