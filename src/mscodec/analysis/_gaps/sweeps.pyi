from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def merge(starts: _Array, ends: _Array) -> tuple[_Array, _Array]: ...
def cover(
    lows: _Array,
    highs: _Array,
    offsets: _Array,
    begins: _Array,
    ends: _Array,
    codes: _Array,
    groups: _Array,
    ranks: _Array,
) -> tuple[_Array, _Array, _Array]: ...
