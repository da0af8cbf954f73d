from typing import Any, final

from numpy.typing import NDArray

from mscodec.export._text.buffer import Buffer

_Array = NDArray[Any]
_Field = tuple[int, _Array, _Array | None]

@final
class Events:
    def __init__(
        self, starts: _Array, ends: _Array | None, shift: int, tracks: _Array, fields: list[_Field]
    ) -> None: ...
    def share(self, kinds: _Array, count: int, fields: list[_Field]) -> None: ...
    def link(self, rows: _Array, ids: _Array) -> None: ...

@final
class Encoder(Buffer):
    def encode(self, events: Events, rows: _Array) -> Encoder: ...

def field(number: int, value: int | bytes) -> bytes: ...
