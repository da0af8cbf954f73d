from typing import Any

from numpy.typing import NDArray

def parse(text: bytes, kinds: bytes, least: int) -> tuple[list[NDArray[Any]], NDArray[Any]]: ...
