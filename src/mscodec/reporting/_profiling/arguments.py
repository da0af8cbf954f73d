"""Checks of the profiler's arguments. A wrong type is always a UsageError."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from mscodec._arguments import flag, in_range, wrong_type
from mscodec.errors import UsageError, _ArgumentTypeError
from mscodec.records import TaskType, Tensor
from mscodec.reporting._task_types import ModelTaskType, core_number, task_number
from mscodec.runtime._internal import NAME_TYPES

#: For each keyword of `Profiler.op`, the types that need no further check.
USUAL_TYPES: dict[str, tuple[type, ...]] = {
    "op_type": NAME_TYPES,
    "kernel": (bool,),
    "stream": (int, type(None)),
    "task_type": (int, ModelTaskType),
    "core_type": (TaskType, type(None)),
    "block_dim": (int,),
    "inputs": (type(None),),
    "outputs": (type(None),),
    "original_op_names": NAME_TYPES,
    "input_mem_size": (int,),
    "output_mem_size": (int,),
    "workspace_mem_size": (int,),
    "weight_mem_size": (int,),
    "context_id": (int, type(None)),
}
_MAX_SCANNED_IDS = 100


def one_of(value: object, what: str, choices: tuple[str | None, ...]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise UsageError(f"{what} is one of {', '.join(map(repr, choices))}; not {value!r}")


def op_keyword(key: str, value: Any) -> Any:
    """Check the type of a keyword of `Profiler.op`, and return its value."""
    if key not in USUAL_TYPES:
        raise _ArgumentTypeError(f"op() takes {', '.join(USUAL_TYPES)}; not {key}", field=key)
    if key == "kernel":
        return flag(key, value)
    if key == "op_type":
        if not isinstance(value, NAME_TYPES):
            raise wrong_type(key, "a str", value)
    elif key in ("inputs", "outputs"):
        return _list_of(value, key, "Tensor", (Tensor, type(None)))
    elif key == "original_op_names":
        return value if isinstance(value, NAME_TYPES) else _list_of(value, key, "str", NAME_TYPES)
    elif key == "task_type":
        task_number(value)
    elif key == "core_type":
        core_number(value)
    else:
        in_range(key, value)
    return value


def step_chooser(steps: Any) -> Callable[[int], bool] | None:
    """From `steps` of a `Profiler`, the function that tells whether a step is collected."""
    if steps is None or callable(steps):
        return steps  # type: ignore[no-any-return]
    if not isinstance(steps, Container) or isinstance(steps, str | bytes | bytearray):
        raise UsageError(f"steps is a collection of ids, such as range(2, 5); not {steps!r}")
    if isinstance(steps, list | tuple | set | frozenset | dict | np.ndarray):
        ids = steps.ravel().tolist() if isinstance(steps, np.ndarray) else steps
        for step_id in ids:
            if not isinstance(step_id, Real):
                in_range("an id in steps", step_id)
        if isinstance(ids, list | tuple) and len(ids) > _MAX_SCANNED_IDS:
            steps = {step_id if isinstance(step_id, Real) else int(step_id) for step_id in ids}
    return steps.__contains__  # type: ignore[no-any-return]


def _list_of(values: Any, what: str, item: str, types: tuple[type, ...]) -> Any:
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise wrong_type(what, f"a list of {item}", values)
    # Reading an iterator would use it up, and cost time while the profiler is off.
    for at, value in enumerate(() if isinstance(values, Iterator) else values):
        if not isinstance(value, types):
            raise wrong_type(f"{what}[{at}]", f"a {item}", value)
    return values
