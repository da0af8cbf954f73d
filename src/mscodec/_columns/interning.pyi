from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def intern_rows(*columns: _Array) -> tuple[_Array, _Array]: ...
def chain_records(
    owner_count: int,
    owners: _Array,
    codes: _Array,
    code_count: int,
    ticks: _Array | None = None,
    names: _Array | None = None,
) -> tuple[_Array, _Array, _Array]: ...
