from collections.abc import Callable

from mscodec.runtime._native import NativeRuntime

class EntryPoints:
    has_started: bool
    def __init__(
        self, clock: int, hasher: int, api: int, event: int, compact: int, additional: int
    ) -> None: ...
    def send_name(self, name: bytes) -> int: ...

class CannCalls(NativeRuntime):
    def __init__(self, binding: EntryPoints) -> None: ...
    @property
    def _binding(self) -> EntryPoints: ...

def listen(function: Callable[[int, int, list[int]], object]) -> int: ...
