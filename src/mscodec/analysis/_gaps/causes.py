"""The gaps between a device's work, and the cause of each."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NULL, Array, Intervals, last_before, sort_by, sortable, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._gaps.launches import device_rows, latencies, launched
from mscodec.analysis._gaps.work import activity_of
from mscodec.analysis._tasks import executions_of, of_kinds

CAUSES = ("host", "wait", "pause", "unknown")
HOST, WAIT, PAUSE, UNKNOWN = range(len(CAUSES))

#: Real devices take up to 2 us between two tasks of a stream, and more to change streams.
_LONGEST_PAUSE_NS = 20_000
#: How much longer than the quickest a launch may take to reach a free device.
_JITTER_NS = 50_000


class Gaps(Intervals):
    """Of one device, in order."""

    #: The executions before and after it, or -1.
    previous: Array
    next: Array
    cause: Array
    #: How much of it passed before `next` was launched. It is not above 0 if that came in time.
    late: Array


@result
def gaps_of(analysis: Analysis) -> dict[int, Gaps]:
    """From each device's first work to its last, whatever is selected."""
    return {
        device: explained(
            analysis, device, busy.end[:-1], busy.start[1:], busy.last[:-1], busy.first[1:]
        )
        for device, (busy, _, _) in activity_of(analysis).items()
    }


def explained(
    analysis: Analysis, device: int, start: Array, end: Array, previous: Array, following: Array
) -> Gaps:
    """A gap that the host began and a wait prolonged goes to whichever took more of it."""
    length, delay = end - start, take(launched(analysis).delay, following, NULL)
    is_known = delay != NULL
    # The end of the gap, in which the task was there and yet did not start.
    held = delay - latencies(analysis, device, end)
    np.clip(held, 0, length, out=held)
    np.copyto(held, length, where=~is_known)
    late = length - held

    cause = np.full(len(start), HOST, np.int8)
    rows = where(late < held)
    held, is_short = held[rows], length[rows] <= _LONGEST_PAUSE_NS
    tracks = take(executions_of(analysis).tasks.track, following[rows])
    in_graph = executions_of(analysis).launches.tracks.is_static(tracks)
    waited = _waited(analysis, device, following[rows], end[rows] - held, end[rows])
    cause[rows] = np.select(
        [
            waited > held // 2,
            (late[rows] > 0) & (held <= _JITTER_NS),
            is_short & (is_known[rows] | in_graph & knows_launches(analysis, device)),
        ],
        [WAIT, HOST, PAUSE],
        UNKNOWN,
    )
    return Gaps(start, end, previous, following, cause, late)


def knows_launches(analysis: Analysis, device: int) -> bool:
    return bool(launched(analysis).delay[device_rows(analysis, device)].max(initial=NULL) != NULL)


def _waited(analysis: Analysis, device: int, execution: Array, start: Array, end: Array) -> Array:
    """For how much of each time a wait held the stream of that execution, or that ran its graph.

    Waits on other streams do not count: they may last all through work that they do not hold up.
    """
    executions, strings = executions_of(analysis), analysis.reader.strings
    tasks, kinds = executions.tasks, executions.kinds
    types = np.where(kinds.has_host, kinds.host_type, kinds.device_type)
    is_wait = strings.test(types, lambda name: "WAIT" in name.upper()) & (kinds.device == device)
    if not len(execution) or not is_wait.any():
        return np.zeros(len(execution), np.int64)
    waits = where(take(is_wait, tasks.kind, False))
    streams = of_kinds(analysis, waits, "stream").astype(np.int32)
    order, keys, offsets = sort_by(sortable(tasks.start[waits]), streams, int(streams.max()) + 1)
    begun, ended = tasks.start[waits[order]], tasks.end[waits[order]]
    before = np.cumsum(np.append([0], ended - begun))

    def on(stream: Array) -> Array:
        stream = np.where(stream < len(offsets) - 1, stream, -1).astype(np.int32)

        def until(ns: Array) -> Array:
            last = last_before(keys, offsets, sortable(ns), stream)
            running = np.minimum(ns, take(ended, last)) - take(begun, last)
            none = take(before, take(offsets, stream), 0)
            return np.where(last >= 0, take(before, last) + running, none)

        return np.asarray(until(end) - until(start))

    launching = take(executions.launches.tracks.stream, take(launched(analysis).track, execution))
    return np.asarray(np.maximum(on(of_kinds(analysis, execution, "stream")), on(launching)))
