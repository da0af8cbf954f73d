"""The tables of `mscodec summary`, cut down until they fit one screen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import click

from mscodec._text import printable
from mscodec.cli._labels import narrowed
from mscodec.cli._terminal import print_table

HEIGHT, WIDTH = 35, 100
_NARROWEST = 16

Row = tuple[str, ...]


@dataclass
class Section:
    headers: Row
    rows: list[Row]
    #: The run of each row, or None for one that comes before all others. The runs take turns.
    runs: Sequence[str | None]
    #: How many rows are shown.
    size: int
    #: How many columns hold text.
    left: int = 1
    #: Whether `rows` are all that there are, so that the heading can say how many are left out.
    is_whole: bool = False
    #: Where room is short, it keeps so many times the rows of others.
    weight: int = 1

    def __post_init__(self) -> None:
        self.size = min(self.size, len(self.rows))

    def show(self) -> None:
        turns: defaultdict[str | None, Iterator[int]] = defaultdict(count)
        order = sorted((-1 if r is None else next(turns[r]), at) for at, r in enumerate(self.runs))
        rows = [self.rows[at] for at in sorted(at for _, at in order[: self.size])]
        names = list(self.headers)
        if self.is_whole and self.size < len(self.rows):
            name = names[self.left - 1] or "devices"
            names[self.left - 1] = f"{name} ({self.size:,} of {len(self.rows):,})"
        columns = [list(map(printable, c)) for c in zip(names, *rows, strict=True)]
        columns = columns[: self.left] + [c for c in columns[self.left :] if any(c[1:])]
        for column in sorted(columns[: self.left], key=_widest, reverse=True):
            if (excess := width_of(list(zip(*columns, strict=True))) - WIDTH) > 0:
                column[1:] = narrowed(column[1:], max(_widest(column) - excess, _NARROWEST))
        headers, *rows = zip(*columns, strict=True)
        click.echo()
        print_table(headers, rows, self.left)


def _widest(cells: Sequence[str]) -> int:
    return max(map(len, cells))


def width_of(rows: Sequence[Row]) -> int:
    return sum(_widest(column) + 2 for column in zip(*rows, strict=True)) - 2


def fit(sections: Sequence[Section], height: int) -> None:
    """The longest give up rows, down to one for each of two runs. Then the last ones go."""
    shown = [section for section in reversed(sections) if section.size]
    while shown and sum(section.size + 2 for section in shown) > height:
        if spare := [s for s in shown if s.size > min(len(set(s.runs)), 2)]:
            max(spare, key=lambda section: section.size / section.weight).size -= 1
        else:
            shown.pop(0).size = 0
