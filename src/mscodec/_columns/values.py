"""A column of a table, before it is made into Arrow, CSV or anything else.

With `rows`, it stands for `values[rows]`. Tests and conversions then work on the few values and not
on the many rows, and the full column is only made when a writer needs it.
"""

from __future__ import annotations

from typing import NamedTuple

from mscodec._columns.arrays import Array
from mscodec._columns.gather import take


class Numbers(NamedTuple):
    values: Array
    #: Which of `values` are not null. None if all are valid.
    valid: Array | None = None
    rows: Array | None = None
    #: How CSV prints them, if not as is usual for their type: "stamp", "micros", "trim", "fixed".
    style: str | None = None

    def gathered(self) -> Numbers:
        if self.rows is None:
            return self
        valid = None if self.valid is None else take(self.valid, self.rows, False)
        return Numbers(take(self.values, self.rows), valid, None, self.style)


class Names(NamedTuple):
    #: Codes of `Strings`; -1 is null.
    codes: Array
    rows: Array | None = None

    def gathered(self) -> Names:
        return self if self.rows is None else Names(take(self.codes, self.rows))


def optional(values: Array, rows: Array | None = None) -> Numbers:
    """A column whose negative values are null."""
    return Numbers(values, values >= 0, rows)
