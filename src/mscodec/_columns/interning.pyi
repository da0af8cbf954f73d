from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def intern_rows(*columns: _Array) -> tuple[_Array, _Array]: ...
def chain_records(
    owner_count: int, owners: _Array, ticks: _Array, codes: _Array, names: _Array
) -> tuple[_Array, _Array, _Array]: ...
