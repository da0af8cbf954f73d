from typing import Any, final

from numpy.typing import NDArray

_Array = NDArray[Any]

@final
class RecordInterner:
    def __init__(self, masks: list[bytes], count_offset: int = 0) -> None: ...
    def feed(
        self, block: memoryview, flag: bool, codes: _Array, columns: list[tuple[_Array, int]]
    ) -> None: ...
    def distinct(self) -> tuple[memoryview, _Array]: ...
