"""The files of FRAMEWORK as columns, with times in ns and texts as codes of `Strings`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mscodec._columns import Array, Columns, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._reading.timebase import Timebase
from mscodec.analysis._selection import EVER
from mscodec.capture._internal import counted, torch_files

_TIMES = ("start", "end", "time")
_TEXTS = ("name", "types", "shapes", "stack", "modules", "extra")
#: No collection lasts a year, so a time that far from the others is damaged.
_FURTHEST_NS = 365 * 86400 * 10**9


def has_file(analysis: Analysis, name: str) -> bool:
    return analysis.capture._framework.has(name)


def has_ops(analysis: Analysis) -> bool:
    return has_file(analysis, torch_files.OPS)


@result
def torch_time(analysis: Analysis) -> Timebase:
    return Timebase(analysis.capture._framework)


def read_file(analysis: Analysis, name: str, fields: Sequence[str]) -> Any:
    """A field that the file's layout lacks is 0, or no text. Numbers are signed."""
    file = analysis.capture._framework.files.get(name)
    found, texts = file.columns(fields) if file else ({}, [])
    count, codes = len(next(iter(found.values()), ())), analysis.reader.strings.codes(texts)
    columns = {}
    for field in fields:
        values = found.pop(field, None)
        if field in _TEXTS:
            columns[field] = take(codes, np.full(count, -1) if values is None else values)
        elif values is None:
            columns[field] = np.zeros(count, np.int64)
        elif field in _TIMES:
            columns[field] = torch_time(analysis).ns(values.view(np.uint64))
            columns[field][values == 0] = 0  # no reading of a clock, so it is dropped below
        else:
            columns[field] = values.view(np.int64) if values.itemsize == 8 else values
    rows = Columns(**columns)
    if not file or not count or not (times := [columns[f] for f in _TIMES if f in columns]):
        return rows
    is_possible = _is_possible(times[0], times[-1])
    if lost := count - int(np.count_nonzero(is_possible)):
        message = f"it has {counted(lost, 'record')} with an impossible time"
        file.report("impossible_time", message, "those records are lost", lost)
    return rows.take(is_possible)


def report_odd_kinds(analysis: Analysis, name: str, rows: Any, kinds: int) -> Any:
    """The rows whose `kind` is below `kinds`. The others are reported."""
    is_known = (rows.kind >= 0) & (rows.kind < kinds)
    if lost := len(rows) - int(np.count_nonzero(is_known)):
        message = f"it has {counted(lost, 'record')} of a kind that is not known"
        file = analysis.capture._framework.files[name]
        file.report("malformed", message, "those records are lost", lost)
    return rows.take(is_known)


def as_ticks(ns: Array) -> Array:
    """For the searches, which take uint64. All times here are above 0."""
    return ns.view(np.uint64)


def _is_possible(start: Array, end: Array) -> Array:
    timed = start[start > 0]  # zeros may well be the most
    sample = np.sort(timed[:: len(timed) // 1001 + 1])
    middle = int(sample[len(sample) // 2]) if len(sample) else 0
    low, high = max(middle - _FURTHEST_NS, 0), min(middle + _FURTHEST_NS, EVER[1] - 1)
    return np.asarray((start > low) & (start <= end) & (end < high))
