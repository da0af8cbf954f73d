"""From a call to CANN, or a task, back to the op that asked for it."""

from __future__ import annotations

from functools import partial

import numpy as np

from mscodec._columns import NULL, Array, Columns, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.executions import find_executions
from mscodec.analysis._joining.replays import launching_tracks
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.queue import queue_of
from mscodec.analysis._torch.reading import has_file, torch_time
from mscodec.capture._internal import counted, torch_files


class Origins(Columns):
    #: The innermost op, or -1.
    op: Array
    #: When the call was enqueued, or with no queue made; NULL if there is no call.
    time: Array


def origins_of_calls(analysis: Analysis, thread_ids: Array, ticks: Array) -> Origins:
    """Of the calls that these threads made at these ticks of CANN's clock."""
    queue, ns = queue_of(analysis), on_torch_clock(analysis, ticks)
    enqueue = queue.enqueue_for(thread_ids, ns)
    thread_ids = np.where(enqueue >= 0, take(queue.enqueues.thread_id, enqueue), thread_ids)
    ns = np.where(enqueue >= 0, take(queue.enqueues.start, enqueue), ns)
    return Origins(ops_of(analysis).at(thread_ids, ns), ns)


@result
def task_origins(analysis: Analysis) -> Origins:
    """By row of all executions. A graph's tasks come from the op that ran the graph."""
    builders = ops_of, find_executions, queue_of
    _, executions, _ = analysis.reader.run(*(partial(build, analysis) for build in builders))
    launches, track = executions.launches, launching_tracks(analysis.reader, executions)
    tracks, call = launches.tracks, take(launches.call, track)
    threads = take(tracks.records.distinct["thread_id"].astype(np.int64), take(tracks.code, track))
    ticks = np.where(call >= 0, take(launches.spans.begin, call), take(tracks.tick, track, 0))
    found = origins_of_calls(analysis, threads, ticks)
    found.time[track < 0] = NULL
    if not has_file(analysis, torch_files.MARKS):
        is_kernel = take(executions.kinds.is_kernel, executions.tasks.kind, False)
        _report_lost_queue(analysis, threads[is_kernel & (track >= 0)])
    return found


def on_torch_clock(analysis: Analysis, ticks: Array) -> Array:
    """Where both read one counter, the join needs neither clock's anchor."""
    own, host = torch_time(analysis), analysis.reader.host_time
    is_shared = own.clock.frequency == host.clock.frequency or not own.has_rate or not host.has_rate
    return (own if is_shared else host).ns(ticks)


def _report_lost_queue(analysis: Analysis, threads: Array) -> None:
    count = int(np.count_nonzero(~np.isin(threads, ops_of(analysis).kinds.thread_id)))
    if 2 * count > len(threads):
        message = f"threads with no op launched {counted(count, 'kernel')}, and there is no "
        effect = "those kernels lead to no op"
        analysis.reader.report("missing_stream", message + torch_files.MARKS, effect, count)
