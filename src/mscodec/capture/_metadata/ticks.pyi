from typing import Any

from numpy.typing import NDArray

def scale(
    ticks: NDArray[Any],
    numerator: int,
    denominator: int,
    carry: int,
    base: int,
    lowest: int,
    highest: int,
) -> NDArray[Any] | None: ...
