from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def is_steady(times: _Array, bits: int) -> bool: ...
def unwrap(times: _Array, zero: int, period: int) -> None: ...
def erase_strays(times: _Array, zero: int, first: int, last: int | None, slack: int) -> int: ...
def to_rates(
    counts: _Array,
    times: _Array,
    units: _Array,
    events: _Array,
    losses: _Array,
    scale: float,
    origin: int | None,
) -> tuple[_Array, int]: ...
def add_up(
    counts: _Array,
    times: _Array,
    units: _Array,
    events: _Array,
    unit_count: int,
    slots: _Array,
    width: int,
) -> tuple[_Array, _Array, _Array]: ...
def spread(times: _Array, events: _Array, all_times: _Array, all_events: _Array) -> None: ...
