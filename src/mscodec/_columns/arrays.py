"""Columns of equal length, and lists of varying length, as numpy arrays.

Throughout the analysis a row number is an int32, and -1 means no row.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mscodec._columns.gather import put, take, take_items, take_offsets
from mscodec._columns.interning import intern_rows
from mscodec._columns.search import sort_by

if TYPE_CHECKING:
    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform():
        return lambda cls: cls


Array = NDArray[Any]

#: A missing value in an int64 column whose values may be negative.
NULL = -(2**63)


@dataclass_transform()
class Columns:
    """Arrays of one length, under any names. A subclass declares its own, as a dataclass does.

    Real dataclasses would add 5 ms to the start of each command.
    """

    _names: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._names += tuple(cls.__annotations__)

    def __init__(self, *columns: Array, **named: Array) -> None:
        vars(self).update(zip(self._names, columns, strict=False), **named)

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def take(self, rows: Array) -> Self:
        """Some rows, by number or by mask."""
        if rows.dtype == bool:
            if rows.all():
                return self
            rows = where(rows)
        return type(self)(**{name: take(column, rows) for name, column in vars(self).items()})

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        return cls(**{n: np.concatenate([vars(part)[n] for part in parts]) for n in vars(parts[0])})


@dataclass
class Lists:
    """List `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    values: Array

    @classmethod
    def of(cls, lengths: Array, values: Array) -> Lists:
        return cls(offsets_of(lengths), values)

    @classmethod
    def from_slots(cls, slots: Array, counts: Array) -> Lists:
        """Lists from an array field of records. Each record uses the first `counts` items."""
        return cls.of(counts, slots[np.arange(slots.shape[1]) < counts[:, None]])

    @classmethod
    def concat(cls, parts: Sequence[Lists]) -> Lists:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls.of(lengths, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Array:
        """The list that each value is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def take(self, rows: Array) -> Lists:
        return Lists(take_offsets(self.offsets, rows), take_items(self.offsets, self.values, rows))


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int32)
    return offsets


def where(mask: Array) -> Array:
    """The rows at which `mask` is true."""
    return mask.nonzero()[0].astype(np.int32)


def nowhere(count: int) -> Array:
    """A column of -1, which means no row."""
    rows = np.empty(count, np.int32)
    rows.fill(-1)  # np.full takes three times as long on few rows
    return rows


def packed(high: Array, low: Array) -> Array:
    """Two 32-bit values as one key."""
    halves = np.empty((len(low), 2), np.uint32)
    halves[:, 0], halves[:, 1] = low, high
    return halves.view(np.uint64).reshape(-1)


def task_keys(streams: Array, batches: Array, tasks: Array) -> Array:
    """One key from the low 16 bits of a stream and of a batch, and the 32 of a task id."""
    keys = packed(batches, tasks)
    keys.view(np.uint16)[3::4] = streams
    return keys


def sortable(values: Array) -> Array:
    """int64 values as uint64 in the same order."""
    return np.asarray(values.view(np.uint64) ^ np.uint64(2**63))


def distinct(values: Array) -> Array:
    """The sorted distinct values. `np.unique` would first spend 10 ms on imports."""
    if len(values) < 2:
        return values.copy()
    ordered = np.sort(values)
    return np.asarray(ordered[group_starts(ordered)])


def look_up(known: Sequence[Array], wanted: Sequence[Array]) -> Array:
    """The last row of the `known` columns that equals each row of the `wanted` ones."""
    codes, first = intern_rows(*map(np.append, known, wanted))
    return take(put(len(first), codes[: len(known[0])]), codes[len(known[0]) :])


def rank_in_group(groups: Array, keys: Array | None = None) -> Array:
    """Each row's place, from 0, among the rows of its group: by uint64 key, or in row order."""
    keys = np.zeros(len(groups), np.uint64) if keys is None else keys
    rows, _, offsets = sort_by(keys, groups, int(groups.max(initial=-1)) + 1)
    ranks = nowhere(len(groups))
    ranks[rows] = np.arange(len(rows)) - offsets[groups[rows]]
    return ranks


def group_starts(*columns: Array) -> Array:
    """Whether each row starts a group of equal rows: it differs from the row before."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts
