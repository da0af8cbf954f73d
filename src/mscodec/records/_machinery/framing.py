"""Framing: what a record class says about its stream, besides its fields."""

from typing import Literal, NamedTuple


class Framing(NamedTuple):
    """A class has one as `_framing`. A stream of plain samples needs only the default.

    After damage, records are found again by their signature, which is the first constant of the
    class that is not 0. A class with no signature is cut from its stream by size alone.
    """

    #: What a usual header looks like. That tells a true signature from the same bytes in a payload.
    header: Literal["any", "host", "log", "note", "power"] = "any"
    #: A 16-bit field to use as the signature. It has its default in every file seen so far, but
    #: the format does not promise that.
    usual_field: str | None = None
    #: Of a log: the lowest bit of its counter, and the usual values of its lowest six bits.
    counter_shift: int = 0
    functions: tuple[int, ...] = ()
    #: The field that selects a subclass. Each subclass declares it again, as a constant; or, if it
    #: is a bit field, gives its value as a class keyword.
    chosen_by: str | None = None
