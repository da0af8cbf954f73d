"""Records to numpy columns. The engine does the copying."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mscodec._arguments import wrong_type
from mscodec._codec import Field, Transposer, flat_bytes, is_sequence, split_variable
from mscodec._parallel import parallel_map
from mscodec.errors import TruncatedError, UsageError
from mscodec.records._machinery import registry
from mscodec.records._machinery.anatomy import Anatomy
from mscodec.records._machinery.dtypes import item_dtype, item_shape

if TYPE_CHECKING:
    from mscodec._codec import _Bytes

Columns = dict[str, NDArray[Any]]

NO_SPARE = np.zeros(0, np.intp), np.zeros(0, np.uint64)
# Large enough that two threads seldom fault on one huge page of a column.
_BYTES_PER_TURN = 32 << 20


def view(anatomy: Anatomy, buffer: _Bytes) -> NDArray[np.void]:
    layout = anatomy.layout
    if layout.variable:
        raise UsageError(f"{layout.name} records vary in size and have no view: use to_columns")
    data = flat_bytes(buffer)
    if rest := len(data) % layout.size:
        with data:  # left in the traceback, it would keep the caller from closing an mmap
            reason = f"it needs {layout.size} bytes, but the input ends after {rest}"
            raise TruncatedError(reason, len(data) - rest, layout.name)
    return np.frombuffer(data, anatomy.dtypes.record)


def to_columns(anatomy: Anatomy, buffer: _Bytes, names: Iterable[str] | None) -> Columns:
    names = [names] if isinstance(names, str) else names
    if not (names is None or is_sequence(names) or isinstance(names, set | frozenset | dict)):
        raise wrong_type("fields", "a list of names", names)
    fields = [anatomy.field(name) for name in (anatomy.shown if names is None else names)]
    tail = anatomy.tail
    if tail:
        buffer, items, slack = split_variable(anatomy.layout, buffer)
    columns = _gather(anatomy, buffer, [f for f in fields if f is not tail], names is None)
    if columns is None:
        raise registry.first_error(anatomy.layout.cls._schema, buffer)
    if tail and tail in fields:
        # Like every column it owns its memory, so that it can be resized.
        columns[tail.name] = np.empty(len(items) // tail.size, item_dtype(tail))
        flat_bytes(columns[tail.name])[:] = items
    if tail and names is None and ("spare" in columns or slack.count(0) < len(slack)):
        columns.pop("spare", None)
        columns["spare"] = np.append(_spare(anatomy, buffer), np.frombuffer(slack, np.uint8))
    return columns


def fill_columns(anatomy: Anatomy, buffer: _Bytes, columns: Columns) -> None:
    """As `to_columns` of records of a fixed size, into contiguous arrays that are there already."""
    layout, rows = anatomy.layout, len(flat_bytes(buffer)) // anatomy.layout.size
    plan = [(columns[f.name], f.offset, f.shift, f.width) for f in map(anatomy.field, columns)]
    if not Transposer(layout, rows, plan, buffer, layout.template, *NO_SPARE).gather(0, rows):
        raise registry.first_error(layout.cls._schema, buffer)


def in_turns(step: Callable[[int, int], bool], rows: int, size: int) -> bool:
    """Whether `step` succeeds for every stretch of the rows."""
    turn = max(1, _BYTES_PER_TURN // size)
    return all(parallel_map(lambda first: step(first, first + turn), range(0, rows, turn)))


def _gather(anatomy: Anatomy, buffer: _Bytes, fields: list[Field], spare: bool) -> Columns | None:
    """None if a record is not sound: raising here would leave views of `buffer` in a traceback."""
    layout, data = anatomy.layout, flat_bytes(buffer)
    rows, rest = divmod(len(data), layout.size)
    if rest:
        return None
    columns = {f.name: np.empty((rows, *item_shape(f)), item_dtype(f)) for f in fields}
    plan = [(columns[f.name], f.offset, f.shift, f.width) for f in fields]
    words = anatomy.dtypes.spare_words if spare else NO_SPARE
    transposer = Transposer(layout, rows, plan, data, layout.template, *words)
    if not in_turns(transposer.gather, rows, layout.size):
        return None
    columns |= {f.name: columns[f.name].astype(bool) for f in fields if f.is_flag}
    # The engine looks for spare bits in whole words, which a tiny record does not have.
    if spare and (transposer.saw_spare or (layout.size < 8 and _spare(anatomy, data).any())):
        columns["spare"] = _spare(anatomy, data)
    return columns


def _spare(anatomy: Anatomy, data: _Bytes) -> NDArray[np.uint8]:
    matrix = np.frombuffer(flat_bytes(data), np.uint8).reshape(-1, anatomy.layout.size)
    offsets = anatomy.dtypes.spare_bytes
    return matrix.take(offsets, axis=1) & anatomy.dtypes.spare_mask[offsets]
