from typing import Any, final

from numpy.typing import NDArray

_Array = NDArray[Any]
_Field = tuple[int, _Array, _Array | None]

@final
class Shared:
    def __init__(self, fields: list[_Field], count: int) -> None: ...

@final
class Flows:
    first: _Array
    def __init__(self, count: int, rows: _Array, ids: _Array) -> None: ...

@final
class Encoder:
    def events(
        self,
        starts: _Array,
        ends: _Array | None,
        tracks: _Array,
        kinds: _Array,
        shared: Shared,
        fields: list[_Field],
        flows: Flows,
        first_flows: _Array,
    ) -> Encoder: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

def field(number: int, value: int | bytes) -> bytes: ...
