from typing import Any, final

from numpy.typing import NDArray

_Array = NDArray[Any]

@final
class Scanner:
    unknown_texts: int
    def __init__(
        self, tag: int, fixed: int, slots: _Array, slot_count: int, limit: int
    ) -> None: ...
    def feed(self, data: Any, left: int) -> tuple[_Array, _Array, _Array, int]: ...
    def texts(self) -> list[str]: ...
