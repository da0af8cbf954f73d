from typing import Any, final

from numpy.typing import NDArray

_Array = NDArray[Any]

@final
class RecordInterner:
    def __init__(self, mask: bytes, array: tuple[int, int, int, int] | None = None) -> None: ...
    def feed(
        self, block: memoryview, flag: int, codes: _Array, columns: list[tuple[_Array, int]]
    ) -> None: ...
    def distinct(self) -> tuple[bytes, _Array]: ...

def intern_rows(*columns: _Array) -> tuple[_Array, _Array]: ...
def chain_records(
    owner_count: int, owners: _Array, ticks: _Array, codes: _Array, names: _Array
) -> tuple[_Array, _Array, _Array]: ...
