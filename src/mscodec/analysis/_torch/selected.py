"""Which of PyTorch's rows are selected."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, KeyIndex, overlaps, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._selection import EVER
from mscodec.analysis._tasks import selected_executions
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import task_origins
from mscodec.analysis._torch.queue import QueueCalls, queue_of
from mscodec.analysis._torch.reading import torch_time
from mscodec.analysis._torch.steps import step_ranges
from mscodec.analysis._windows import host_windows


def is_in_time(analysis: Analysis, start: Array, end: Array) -> Array:
    """As `is_selected`, for rows on PyTorch's clock."""
    selection = analysis.selection
    if not selection.cuts_time:
        return np.ones(len(start), bool)
    if torch_time(analysis).is_anchored:
        return overlaps(host_windows(analysis), start, end)
    if selection.steps is None or selection.ranges is not None or selection.bounds != EVER:
        return np.zeros(len(start), bool)
    return selection.has_steps(step_ranges(analysis).number_at(start))


@result
def selected_ops(analysis: Analysis) -> Array:
    """The rows of the ops in the selected time, and of those that launched its tasks."""
    ops = ops_of(analysis)
    keep = is_in_time(analysis, ops.start, ops.end)
    if analysis.selection.cuts_time and len(ops):
        op = task_origins(analysis).op[selected_executions(analysis)]
        keep[op[op >= 0]] = True
    return where(keep)


def selected_queue_calls(analysis: Analysis) -> tuple[QueueCalls, QueueCalls]:
    """The enqueues and the dequeues, named as torch_npu shows them: `Enqueue@<call>`."""
    queue, strings = queue_of(analysis), analysis.reader.strings

    def named(calls: QueueCalls, side: str, names: Array) -> QueueCalls:
        shown = strings.labels(lambda c: f"{side}@{strings.text(c)}" if c >= 0 else side, names)
        return QueueCalls(**vars(calls) | {"name": shown})

    enqueues, dequeues = queue.enqueues, queue.dequeues
    dequeue = KeyIndex(dequeues.correlation_id).find(enqueues.correlation_id)
    enqueues = named(enqueues, "Enqueue", take(dequeues.name, dequeue))
    enqueues = enqueues.take(is_in_time(analysis, enqueues.start, enqueues.end))
    keep = is_in_time(analysis, dequeues.start, dequeues.end)
    if analysis.selection:
        keep |= np.isin(dequeues.correlation_id, enqueues.correlation_id)
    return enqueues, named(dequeues, "Dequeue", dequeues.name).take(keep)
