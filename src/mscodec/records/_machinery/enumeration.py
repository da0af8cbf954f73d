"""The base of the vendor's enumerations."""

from __future__ import annotations

from enum import IntEnum
from numbers import Integral
from typing import TYPE_CHECKING, Literal, Protocol

from mscodec._arguments import wrong_type


class PlainInt(Protocol):
    """For type checkers: an integer that is no member of a `VendorEnum`."""

    @property
    def denominator(self) -> Literal[1]: ...
    def __index__(self) -> int: ...


class _Labelled(int):
    label: str


def labelled(value: int, label: str) -> int:
    """A member's value, where the vendor prints something else than the member's name."""
    number = _Labelled(value)
    number.label = label
    return number


class VendorEnum(IntEnum):
    """Prints as the vendor's exports do."""

    _label: str | None

    if TYPE_CHECKING:  # types cannot say "any int but these", so this difference stands for it

        @property
        def denominator(self) -> int: ...  # type: ignore[override]

    def __init__(self, value: int) -> None:
        self._label = getattr(value, "label", None)

    def __str__(self) -> str:
        return self._label or self.name

    def __format__(self, spec: str) -> str:
        as_number = spec[-1:] in tuple("bdeEfFgGnoxX%,_")
        return format(int(self) if as_number else str(self), spec)

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    @classmethod
    def label_of(cls, value: int) -> str:
        """How `value` prints: by its name, or in decimal if it has none."""
        if not isinstance(value, int | Integral):
            raise wrong_type("value", "an integer", value)
        return str(cls._value2member_map_.get(value, value))
