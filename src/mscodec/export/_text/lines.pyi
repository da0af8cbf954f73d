from collections.abc import Iterable, Sequence
from typing import Any, final

from numpy.typing import NDArray

from mscodec.export._text.buffer import Buffer

_Part = bytes | tuple[Any, ...]

@final
class Texts:
    def __init__(self, values: Iterable[bytes] = ()) -> None: ...
    def __len__(self) -> int: ...
    def __add__(self, other: Texts) -> Texts: ...
    def joined(self, codes: NDArray[Any], offsets: NDArray[Any], separator: bytes) -> Texts: ...

@final
class Printer(Buffer):
    def print(self, parts: Sequence[_Part], count: int) -> Printer: ...
    def texts(self, parts: Sequence[_Part], count: int) -> Texts: ...
