"""When each task was launched, and how soon after that it could have started."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

import numpy as np

from mscodec._columns import NULL, Array, Columns, group_starts, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.replays import launching_tracks
from mscodec.analysis._tasks import executions_of

#: A delay beyond this, either way, is no launch's latency plus the skew of the two clocks. Real
#: captures have from -43 us on a 910B to 187 us on a 310B.
_MOST_LATENCY_NS = 300_000
#: Clocks drift, so the latency is taken anew after this long.
_PERIOD_NS = 10**9


class Launched(Columns):
    """By execution. A graph's tasks are launched by the task that runs the graph."""

    track: Array
    #: From the launch to the start; NULL with no track, or if the two clocks do not compare.
    delay: Array


@result
def launched(analysis: Analysis) -> Launched:
    executions, reader = executions_of(analysis), analysis.reader
    tasks, time = executions.tasks, reader.host_time
    track = launching_tracks(reader, executions)
    delay = time.ns(take(executions.launches.tracks.tick, track, time.clock.anchor_tick))
    np.subtract(tasks.start, delay, out=delay)
    anchored = [d for d in reader.devices if reader.times[d].is_anchored and time.is_anchored]
    compares = take(np.isin(executions.kinds.device, anchored), tasks.kind, False)
    delay[~compares | (track < 0)] = NULL
    return Launched(track, delay)


def device_rows(analysis: Analysis, device: int) -> slice:
    """The executions of a device, which lie together."""
    tasks, kinds = executions_of(analysis).tasks, executions_of(analysis).kinds
    rows = range(len(tasks))
    return slice(
        bisect_left(rows, device, key=lambda row: kinds.device[tasks.kind[row]]),
        bisect_right(rows, device, key=lambda row: kinds.device[tasks.kind[row]]),
    )


def latencies(analysis: Analysis, device: int, times: Array) -> Array:
    """At each of these times, the least delay that the device's tasks had about then.

    That is the delay of a task that found the device free. With no such task it is 0.
    """
    rows = device_rows(analysis, device)
    start, delay = executions_of(analysis).tasks.start[rows], launched(analysis).delay[rows]
    if not len(start) or not len(times):
        return np.zeros(len(times), np.int64)
    origin = analysis.reader.times[device].begin_ns % _PERIOD_NS
    period = (times - origin) // _PERIOD_NS
    firsts = where(group_starts(period))
    begins = period[firsts] * _PERIOD_NS + origin
    bounds = (np.searchsorted(start, ns).tolist() for ns in (begins, begins + _PERIOD_NS))
    least = [_least(delay[low:high]) for low, high in zip(*bounds, strict=True)]
    return np.repeat(np.array(least, np.int64), np.diff(firsts, append=[len(times)]))


def _least(delays: Array) -> int:
    least = int(delays.min(initial=2**62))
    if least < -_MOST_LATENCY_NS:
        least = int(delays[delays >= -_MOST_LATENCY_NS].min(initial=2**62))
    return least if least <= _MOST_LATENCY_NS else 0
