"""Steps that ran with no task log. Their marks are in another file, which may have survived."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array
from mscodec.analysis._device.steps import Step
from mscodec.analysis._joining.executions import Tasks


def kernels_of_empty_steps(steps: list[Step], tasks: Tasks, in_graph: Array) -> int:
    """Estimates the lost kernels: a graph has the same kernels in each of its runs."""
    start, end, model = np.array([(s.start, s.end, s.model_id % 2**32) for s in steps]).T
    last_begun = np.searchsorted(tasks.start, end, "right") - 1
    is_empty = (last_begun < 0) | (np.maximum.accumulate(tasks.end)[last_begun] < start)
    before, after = np.searchsorted(tasks.start[in_graph], [start, end])
    models, code = np.unique(model, return_inverse=True)
    usual = np.zeros(len(models), np.int64)
    np.maximum.at(usual, code, after - before)
    return int(usual[code[is_empty]].sum())
