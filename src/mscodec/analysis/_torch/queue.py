"""The task queue. An op enqueues its call to CANN, and another thread dequeues and makes it."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, KeyIndex, SpanIndex, intern_rows, sort_by, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._torch.reading import as_ticks, read_file, report_odd_kinds
from mscodec.capture._internal import torch_files

_FIELDS = ("time", "kind", "correlation_id", "thread_id", "process_id", "name")


class QueueCalls(Columns):
    start: Array
    end: Array
    thread_id: Array
    process_id: Array
    name: Array
    correlation_id: Array


class Queue:
    def __init__(self, analysis: Analysis) -> None:
        marks = read_file(analysis, torch_files.MARKS, _FIELDS)
        marks = report_odd_kinds(analysis, torch_files.MARKS, marks, 4)
        is_dequeue, is_end = marks.kind >= 2, (marks.kind & 1).astype(bool)
        # An end goes with the mark before it of the same side, thread and name, if that is a start.
        series, first = intern_rows(is_dequeue, marks.thread_id, marks.name)
        order = sort_by(as_ticks(marks.time), series, len(first))[0]
        series, is_end = take(series, order), take(is_end, order)
        ends = where(is_end[1:] & ~is_end[:-1] & (series[1:] == series[:-1])) + 1
        starts, ends = take(order, ends - 1), take(order, ends)
        by_start = np.argsort(take(marks.time, starts), kind="stable")
        starts, ends = take(starts, by_start), take(ends, by_start)
        calls = QueueCalls(
            take(marks.time, starts),
            take(marks.time, ends),
            *(take(getattr(marks, name), ends) for name in QueueCalls._names[2:]),
        )
        is_dequeue = take(is_dequeue, ends)
        #: Both are in order of start.
        self.enqueues, self.dequeues = calls.take(~is_dequeue), calls.take(is_dequeue)

    def enqueue_for(self, thread_ids: Array, ns: Array) -> Array:
        """The enqueue of the call that each thread had dequeued at that time."""
        own = self.dequeues
        thread, first = intern_rows(own.thread_id)
        index = SpanIndex(as_ticks(own.start), as_ticks(own.end), thread, len(first), closed=True)
        found = index.find(as_ticks(ns), KeyIndex(own.thread_id[first]).find(thread_ids))
        enqueue = KeyIndex(self.enqueues.correlation_id).find(own.correlation_id)
        return take(enqueue, take(index.rows, found))


@result
def queue_of(analysis: Analysis) -> Queue:
    return Queue(analysis)
