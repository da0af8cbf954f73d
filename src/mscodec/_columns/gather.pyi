from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def take(values: _Array, rows: _Array, fill: float = -1) -> _Array: ...
def put(
    size: int, rows: _Array, values: _Array | None = None, keep_first: bool = False
) -> _Array: ...
def take_offsets(offsets: _Array, rows: _Array) -> _Array: ...
def take_items(offsets: _Array, values: _Array, rows: _Array) -> _Array: ...
def accumulate(
    groups: _Array,
    values: _Array,
    count: _Array,
    total: _Array,
    low: _Array,
    high: _Array,
    first: _Array,
    squares: _Array,
) -> None: ...
