from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def walk(
    offsets: _Array, reach: _Array, is_payload: _Array, may_start: _Array, sizes: _Array
) -> tuple[_Array, _Array]: ...
