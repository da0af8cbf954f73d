from typing import Any, final

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]

LOG_DTYPE: np.dtype[np.void]

def streams_and_tasks(
    stream_words: _Array, task_words: _Array, expanded: bool
) -> tuple[_Array, _Array]: ...

@final
class LogPairer:
    gaps: int
    missing: int
    def __init__(self, layout: str, expanded: bool) -> None: ...
    def feed(
        self, block: memoryview, keys: _Array, begins: _Array, ends: _Array, types: _Array
    ) -> int: ...
    def unpaired(self) -> _Array: ...
