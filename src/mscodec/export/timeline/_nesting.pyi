from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def nest(order: _Array, starts: _Array, offsets: _Array, ends: _Array) -> tuple[_Array, _Array]: ...
