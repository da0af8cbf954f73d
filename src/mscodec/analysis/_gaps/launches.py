"""When each task was launched, and how soon after that it could have started."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

import numpy as np

from mscodec._columns import NULL, Array, Columns, Intervals, group_starts, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.replays import launching_tracks
from mscodec.analysis._selection import EVER
from mscodec.analysis._tasks import executions_of
from mscodec.analysis._windows import windows_of

#: A delay beyond this, either way, is no launch's latency plus the skew of the two clocks. Real
#: captures have from -43 us on a 910B to 187 us on a 310B.
_MOST_LATENCY_NS = 300_000
#: Clocks drift, so the latency is taken anew after this long.
_PERIOD_NS = 10**9
_NONE = 2**62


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
    if not len(times):
        return np.zeros(0, np.int64)
    periods = _period_of(analysis, device, times)
    begins = periods[firsts := where(group_starts(periods))]
    least = np.full(len(begins), _NONE)
    for start, delay in (_delays(analysis, device), *(d[device] for d in _at_edges(analysis))):
        bounds = (np.searchsorted(start, ns).tolist() for ns in (begins, begins + _PERIOD_NS))
        found = [_least(delay[low:high]) for low, high in zip(*bounds, strict=True)]
        np.minimum(least, found, out=least)
    least[least > _MOST_LATENCY_NS] = 0
    return np.repeat(least, np.diff(firsts, append=[len(times)]))


def _period_of(analysis: Analysis, device: int, times: Array) -> Array:
    """When the period of each time begins."""
    origin = analysis.reader.times[device].begin_ns % _PERIOD_NS
    return np.asarray(times - (times - origin) % _PERIOD_NS)


def _delays(analysis: Analysis, device: int) -> tuple[Array, Array]:
    """The start and the delay of each of its executions."""
    rows = device_rows(analysis, device)
    return executions_of(analysis).tasks.start[rows], launched(analysis).delay[rows]


@result
def _at_edges(analysis: Analysis) -> list[dict[int, tuple[Array, Array]]]:
    """The `_delays` of the periods in which a window begins and ends: it has read only a part."""
    reader, begins = analysis.reader, [np.zeros(0, np.int64)]
    if not reader.is_partial or not reader.host_time.is_anchored:
        return []
    for device, windows in windows_of(analysis).items():
        if windows and reader.times[device].is_anchored:
            edges = {min(w[0] for w in windows), max(w[1] for w in windows)}.difference(EVER)
            begins.append(_period_of(analysis, device, np.array([*edges], np.int64)))
    periods = Intervals.merged(start := np.concatenate(begins), start + _PERIOD_NS)
    others = map(analysis.between, periods.start.tolist(), periods.end.tolist())
    return [{device: _delays(other, device) for device in reader.devices} for other in others]


def _least(delays: Array) -> int:
    least = int(delays.min(initial=_NONE))
    if least < -_MOST_LATENCY_NS:
        least = int(delays[delays >= -_MOST_LATENCY_NS].min(initial=_NONE))
    return least
