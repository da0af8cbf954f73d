"""The counters that tables declare."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Names, intern_rows, sort_by, sortable, take, where
from mscodec.analysis._internal import TABLES, Analysis, CounterForm, Table
from mscodec.export.timeline._model import Counter, Process


def draw(analysis: Analysis, layer: str, vendor: bool = False) -> Iterator[Counter]:
    for table in TABLES.values():
        forms = [form for form in table.counters if form.layer == layer]
        if not forms or not table.is_present(analysis):
            continue
        selected = {build: table.rows(analysis, build) for build in {form.rows for form in forms}}
        found = (c for f in forms for c in _counters(analysis, table, f, selected[f.rows], vendor))
        yield from _joined(found) if vendor else found


def _counters(
    analysis: Analysis, table: Table, form: CounterForm, rows: Any, vendor: bool
) -> Iterator[Counter]:
    start, is_shown = _times(analysis, table, rows, vendor)
    value = (vendor and form.vendor) or form.value
    values, valid, *_ = table.value(analysis, rows, value).gathered()
    shown = where(is_shown & np.isfinite(values) & (True if valid is None else valid))
    if values.dtype.kind in "iu" and values.itemsize < 8:
        values = values.astype(np.int64)
    by = {name: table.value(analysis, rows, key).gathered() for name, key in form.by.items()}
    devices = table.devices(analysis, rows)
    keys = [np.zeros(len(rows), np.int32) if devices is None else devices]
    series, first = intern_rows(*(take(k, shown) for k in (*keys, *(c[0] for c in by.values()))))
    order, _, offsets = sort_by(sortable(start[shown]), series, len(first))
    for low, high in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        own = take(shown, order[low:high])
        labels = {name: _label(analysis, column, own[0]) for name, column in by.items()}
        name, unit = (text.format_map(labels) if by else text for text in (form.name, form.unit))
        device = None if devices is None else int(devices[own[0]])
        process = Process(form.process, form.sort_index, device)
        yield Counter(process, name, unit, take(start, own), take(values, own))


def _times(analysis: Analysis, table: Table, rows: Any, vendor: bool) -> tuple[Array, Array]:
    """The time of each row, and whether it has a place on the axis of its device's tasks."""
    start, is_unix, *_ = table.value(analysis, rows, table.time or "").gathered()
    reader, devices = analysis.reader, table.devices(analysis, rows)
    is_shown = start != NULL
    if devices is None:
        return start, is_shown
    anchored = [device for device, time in reader.times.items() if time.is_anchored]
    is_shown &= np.isin(devices, anchored) == (True if is_unix is None else is_unix)
    if count := np.count_nonzero(~is_shown):
        message = f"the clock of the samples in {table.name} is not tied to that of the tasks"
        reader.report("unplaced_clock", message, "the timeline leaves them out", int(count))
    if vendor:  # which leaves out what was sampled before collection began
        is_shown &= start >= reader.times.begin_ns(devices)
    return start, is_shown


def _label(analysis: Analysis, column: Any, row: int) -> Any:
    key = int(column[0][row])
    return analysis.reader.strings.text(key) if isinstance(column, Names) else key


def _joined(counters: Iterator[Counter]) -> Iterator[Counter]:
    """The vendor puts the counters of one name into one event, each as an arg."""
    firsts: dict[tuple[Process, str], Counter] = {}
    for counter in counters:
        first = firsts.setdefault((counter.process, counter.name), counter)
        if first is not counter and np.array_equal(first.start, counter.start):
            first.more[counter.unit] = counter.values
        elif first is not counter:
            yield counter
    yield from firsts.values()
