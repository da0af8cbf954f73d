"""Steps of every kind, and the step that each task belongs to."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NULL, Array, SpanIndex, intern_rows, look_up, sortable, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.steps import Step, device_steps
from mscodec.analysis._joining.executions import find_executions
from mscodec.analysis._torch.origins import task_origins
from mscodec.analysis._torch.steps import launching_steps, step_ranges, torch_steps


def steps_of(analysis: Analysis) -> list[Step]:
    """Those that the devices marked, and then PyTorch's."""
    return device_steps(analysis) + torch_steps(analysis)


@result
def task_steps(analysis: Analysis) -> Array | None:
    """By execution, the number of its step or -1; None if the capture has no steps.

    With PyTorch's steps, it is the one in which the task was asked for. Where that is not known,
    and with other steps, it is the one in which it starts: of its own model if there is one.
    """
    if not (steps := torch_steps(analysis) or device_steps(analysis)):
        return None
    executions = find_executions(analysis)
    tasks, kinds = executions.tasks, executions.kinds
    if steps[0].is_torch:
        numbers = take(step_ranges(analysis).number, launching_steps(analysis))
        rows = where(task_origins(analysis).time == NULL)
    else:
        numbers = _steps_at(steps, tasks.start, tasks.kind, kinds.device, kinds.model_id)
        rows = where(numbers < 0)
    numbers[rows] = _steps_at(steps, tasks.start[rows], tasks.kind[rows], kinds.device)
    return numbers


def _steps_at(steps: list[Step], ns: Array, kind: Array, *keys: Array) -> Array:
    """The number of the latest step that holds each time. `keys` are device and model, by kind."""
    rows = [(s.device, s.model_id % 2**32, s.start, s.end - 1, s.number % 2**63) for s in steps]
    *own, start, last, number = np.array(rows, np.int64).T.copy()
    group, first = intern_rows(*own[: len(keys)])
    index = SpanIndex(sortable(start), sortable(last), group, len(first), closed=True)
    wanted = look_up([key[first] for key in own[: len(keys)]], [k.astype(np.int64) for k in keys])
    return take(number, take(index.rows, index.find(sortable(ns), kind, wanted)))
