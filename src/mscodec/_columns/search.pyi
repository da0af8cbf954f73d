from typing import Any, final

from numpy.typing import NDArray

_Array = NDArray[Any]

def sort_by(
    keys: _Array, codes: _Array, group_count: int, table: _Array | None = None
) -> tuple[_Array, _Array, _Array]: ...
def last_before(
    keys: _Array,
    offsets: _Array,
    ticks: _Array,
    codes: _Array,
    table: _Array | None = None,
    or_at: bool = False,
) -> _Array: ...

@final
class SpanIndex:
    rows: _Array
    parents: _Array | None
    crossings: int
    def __init__(
        self,
        begins: _Array,
        ends: _Array,
        codes: _Array,
        group_count: int,
        table: _Array | None = None,
        *,
        nested: bool = True,
        closed: bool = False,
    ) -> None: ...
    def __len__(self) -> int: ...
    def find(
        self, ticks: _Array, codes: _Array, table: _Array | None = None, until: _Array | None = None
    ) -> _Array: ...
    def outermost(self) -> _Array | None: ...

@final
class KeyIndex:
    repeats: bool
    def __init__(self, keys: _Array) -> None: ...
    def find(self, keys: _Array) -> _Array: ...
