"""The arguments of `Reporter.tasks`, checked and made into arrays and lists."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._arguments import U32_MAX, U64_MAX, in_range, several
from mscodec.errors import FieldError, _ArgumentTypeError
from mscodec.records import TENSOR_DTYPE, TaskType, Tensor
from mscodec.reporting._task_types import ModelTaskType, core_number, task_number
from mscodec.runtime._internal import NAME_TYPES

# numpy copies opaque items whole, which is faster than structs field by field.
_OPAQUE = np.dtype(f"V{TENSOR_DTYPE.itemsize}")
# An Api that ended at the largest tick would be an Event.
_LIMITS = {
    "task_type": U32_MAX,
    "block_dim": U32_MAX,
    "thread_id": U32_MAX,
    "launch_end": U64_MAX - 1,
}


class _Shared:
    """One value for every row."""

    def __init__(self, value: list[Any] | NDArray[Any]) -> None:
        self.value = value


_Column = list[Any] | NDArray[Any] | _Shared


def task_columns(arguments: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    """The number of rows, and the columns as `send_columns` takes them."""
    columns = {name: _READERS.get(name, _numbers)(value, name) for name, value in arguments.items()}
    lengths = {name: len(c) for name, c in columns.items() if not isinstance(c, _Shared)}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise FieldError(f"the columns differ in length: {listed}")
    rows = next(iter(lengths.values()), 1)
    result = {name: c.value if isinstance(c, _Shared) else c for name, c in columns.items()}
    end: Any = result.get("launch_end")
    if end is not None and len(early := np.flatnonzero(end < result["launch_begin"])):
        raise FieldError(f"launch_end[{early[0]}] is before its launch_begin", field="launch_end")
    return rows, result


def _listed(values: Any, name: str) -> list[Any]:
    """The values as a new list, which the native loop may change."""
    for method in ("tolist", "to_pylist"):  # numpy and pandas; pyarrow
        if hasattr(values, method):
            values = getattr(values, method)()
            break
    return list(several(name, values, "a column"))


def _number(value: Any, name: str, what: str) -> int:
    if name == "task_type":
        return task_number(value, what)
    return in_range(what, value, 0, _LIMITS.get(name, U64_MAX))


def _numbers(values: Any, name: str) -> _Column:
    if not hasattr(values, "__iter__") or getattr(values, "ndim", 1) == 0:
        return _Shared(np.array([_number(values, name, name)], np.uint64))
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim != 1:
            raise _ArgumentTypeError(
                f"{name} must have one dimension, not {array.ndim}", field=name
            )
        if array.dtype.kind in "iu":
            for row in _extremes(array, _LIMITS.get(name, U64_MAX)):
                _number(array[row], name, f"{name}[{row}]")
            return array.view(np.uint64) if array.dtype == np.int64 else np.asarray(array, "u8")
    items = _listed(values, name)
    allowed = {int, ModelTaskType} if name == "task_type" else {int}
    plain = set(map(type, items)) <= allowed
    if not plain or min(items, default=0) < 0 or max(items, default=0) > _LIMITS.get(name, U64_MAX):
        items = [_number(item, name, f"{name}[{row}]") for row, item in enumerate(items)]
    return np.array(items, np.uint64)


def _core_types(values: Any, name: str) -> _Column:
    if not hasattr(values, "__iter__") or getattr(values, "ndim", 1) == 0:
        return _Shared(np.array([core_number(values)], np.uint64))
    items = _listed(values, name)
    if not set(map(type, items)) <= {TaskType}:
        items = [core_number(item, f"{name}[{row}]") for row, item in enumerate(items)]
    return np.array(items, np.uint64)


def _extremes(array: NDArray[Any], high: int) -> list[np.intp]:
    """The rows of the smallest and the largest value, where these could be out of range."""
    if not len(array):
        return []
    lowest = [array.argmin()] if array.dtype.kind == "i" else []
    return lowest + ([array.argmax()] if np.iinfo(array.dtype).max > high else [])


def _names(values: Any, name: str) -> _Column:
    if isinstance(values, NAME_TYPES):
        return _Shared([values])
    if isinstance(values, np.ndarray) and values.dtype == np.uint64:
        return _numbers(values, name)
    return _listed(values, name)


def _fused_names(values: Any, name: str) -> _Column:
    return _Shared([values]) if isinstance(values, NAME_TYPES) else _listed(values, name)


def _tensors(values: Any, name: str) -> _Column:
    if isinstance(values, np.ndarray) and values.dtype != object:
        if values.dtype != TENSOR_DTYPE or values.ndim != 2:
            message = f"as an array, {name} has the shape (tasks, tensors) and TENSOR_DTYPE"
            raise _ArgumentTypeError(message, field=name)
        return np.ascontiguousarray(values.view(_OPAQUE)).view(np.uint8)
    items = [] if values is None else _listed(values, name)
    first = next((item for item in items if item is not None), None)
    return _Shared([items]) if first is None or isinstance(first, Tensor) else items


_READERS = {
    "op_name": _names,
    "op_type": _names,
    "core_type": _core_types,
    "inputs": _tensors,
    "outputs": _tensors,
    "original_op_names": _fused_names,
}
