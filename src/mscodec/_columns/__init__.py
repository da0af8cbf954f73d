"""Columns as numpy arrays, and the native loops over them. Analysis and export share these."""

from mscodec._columns.arrays import (
    NULL,
    Array,
    Columns,
    Lists,
    distinct,
    group_starts,
    look_up,
    nowhere,
    offsets_of,
    packed,
    rank_in_group,
    sortable,
    task_keys,
    where,
)
from mscodec._columns.gather import accumulate, put, take, take_items, take_offsets
from mscodec._columns.interning import chain_records, intern_rows
from mscodec._columns.intervals import Intervals, overlaps
from mscodec._columns.search import KeyIndex, SpanIndex, last_before, sort_by
from mscodec._columns.strings import NO_NAMES, Strings
from mscodec._columns.values import Names, Numbers, optional
