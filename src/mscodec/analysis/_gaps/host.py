"""What the host did while a device waited for it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import NULL, Array, KeyIndex, distinct, nowhere, put, sort_by, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._gaps.causes import HOST, Gaps
from mscodec.analysis._gaps.launches import launched
from mscodec.analysis._gaps.sweeps import cover
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._tasks import executions_of
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import on_torch_clock, task_origins
from mscodec.analysis._torch.reading import as_ticks, has_ops
from mscodec.records import Level


class Running(NamedTuple):
    #: By gap: the row of a call or an op, or -1; its kind; and for how many ns of the gap it ran.
    row: Array
    kind: Array
    overlap: Array
    #: For each kind of call or op: its name, its rank, and for how many ns of these gaps it ran.
    names: Array
    ranks: Array
    totals: Array


class _Spans(NamedTuple):
    begin: Array
    end: Array
    code: Array
    #: By code. Of several spans that fill a gap, one of a lower rank says more.
    thread_id: Array
    rank: Array


class _Windows(NamedTuple):
    """The host's gaps on the host's own clock: each ends with the launch that was waited for."""

    gap: Array
    thread_id: Array
    low: Array
    high: Array


def running_calls(analysis: Analysis, gaps: Gaps) -> Running:
    """The calls of the thread that made the launch."""
    spans, windows = spans_of(analysis), _windows(analysis, gaps)
    # The program's own calls come before those that they make to launch, and those before a step.
    level, strings = spans.calls["level"], analysis.reader.strings
    is_inner = np.isin(level, (Level.NODE, Level.COMMUNICATION, Level.RUNTIME))
    is_inner |= strings.start_with(spans.names, "aclrtLaunchKernel")
    ranks = np.where(level == Level.MODEL, 2, is_inner).astype(np.int32)
    calls = _Spans(spans.begin, spans.end, spans.code, spans.calls["thread_id"], ranks)
    row, overlap, totals = _cover(len(gaps), windows, calls)
    duration = analysis.reader.host_time.duration_ns
    kind = take(spans.code, row)
    return Running(row, kind, duration(overlap), spans.names, ranks, duration(totals))


def running_ops(analysis: Analysis, gaps: Gaps) -> Running:
    """PyTorch's ops on the thread that asked for the task, or else on the main thread."""
    if not has_ops(analysis):
        none = nowhere(len(gaps))
        return Running(none, none, np.zeros(len(gaps), np.int64), *[nowhere(0)] * 3)
    ops, origins = ops_of(analysis), task_origins(analysis)
    gap, launcher, low, high = _windows(analysis, gaps)
    low, high = (on_torch_clock(analysis, ticks) for ticks in (low, high))
    execution = take(gaps.next, gap)
    op, asked = take(origins.op, execution), take(origins.time, execution, NULL)
    thread = np.where(op >= 0, ops.of_kinds("thread_id", op), launcher.astype(np.int64))
    # Once a call is in the queue, what its thread goes on to do holds nothing up.
    high = np.where(thread != launcher, np.clip(asked, low, high), high)
    threads = np.where(ops.is_step, -1, ops.kinds.thread_id.astype(np.int64))
    # Below an operator lies an op with the name of CANN's call.
    ranks = analysis.reader.strings.start_with(ops.kinds.name, "acl")
    spans = _Spans(as_ticks(ops.start), as_ticks(ops.end), ops.kind, threads, ranks.astype("i4"))

    def on(thread: Array, keep: Array) -> tuple[Array, Array, Array]:
        windows = _Windows(gap[keep], thread[keep], as_ticks(low[keep]), as_ticks(high[keep]))
        return _cover(len(gaps), windows, spans)

    row, overlap, totals = on(thread, np.ones(len(gap), bool))
    # The backward thread sleeps while the main thread loads data or waits for a result.
    for main in ops.kinds.thread_id[ops.is_step][:1].tolist():
        is_open = (thread != main) & (overlap[gap].view(np.int64) <= (high - low) // 2)
        other, more, others = on(np.full(len(gap), main), is_open)
        row, overlap = np.where(more > overlap, other, row), np.maximum(more, overlap)
        totals += others
    overlap, totals = overlap.view(np.int64), totals.view(np.int64)
    return Running(row, take(ops.kind, row), overlap, ops.kinds.name, spans.rank, totals)


def _windows(analysis: Analysis, gaps: Gaps) -> _Windows:
    tracks = executions_of(analysis).launches.tracks
    gap = where((gaps.cause == HOST) & (gaps.late > 0))
    track = take(launched(analysis).track, take(gaps.next, gap))
    thread_id = take(tracks.records.distinct["thread_id"], take(tracks.code, track), 0)
    high = take(tracks.tick, track, 0)
    ticks_per_ns = float(analysis.reader.host_time.clock.frequency / 1000)
    length = np.minimum(take(gaps.late, gap) * ticks_per_ns, 2.0**62).astype(np.uint64)
    return _Windows(gap, thread_id, high - np.minimum(length, high), high)


def _cover(count: int, windows: _Windows, spans: _Spans) -> tuple[Array, Array, Array]:
    """By gap its span and their overlap, and by code all overlaps."""
    begin, end, code, threads, ranks = spans
    known = distinct(threads)
    group_of = KeyIndex(known).find
    order, high, offsets = sort_by(windows.high, group_of(windows.thread_id), len(known))
    row, overlap, totals = cover(
        take(windows.low, order), high, offsets, begin, end, code, group_of(threads), ranks
    )
    place = put(count, take(windows.gap, order))
    return take(row, place), take(overlap, place, 0), totals
