from collections.abc import Callable

from mscodec.runtime._native import NativeRuntime

class CannCalls(NativeRuntime):
    def __init__(
        self, clock: int, hasher: int, api: int, event: int, compact: int, additional: int
    ) -> None: ...

def listen(function: Callable[[int], object]) -> int: ...
