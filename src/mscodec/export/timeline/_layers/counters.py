"""The counters that tables declare."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec.analysis._internal import TABLES, Analysis, CounterForm, Table
from mscodec.export.timeline._model import Counter, Process


def draw(analysis: Analysis, layer: str) -> Iterator[Counter]:
    for table in TABLES.values():
        for form in table.counters:
            if form.layer == layer:
                yield from _counters(analysis, table, form)


def _counters(analysis: Analysis, table: Table, form: CounterForm) -> Iterator[Counter]:
    rows = table.rows(analysis, form.rows)
    start = table.value(analysis, rows, table.time or "time_ns").gathered().values
    values, valid, *_ = table.value(analysis, rows, form.value).gathered()
    order = np.argsort(start, kind="stable")
    order = order[np.isfinite(values[order]) & (True if valid is None else valid[order])]
    devices = table.devices(analysis, rows)
    for device in [None] if devices is None else analysis.reader.devices:
        if len(own := order if device is None else order[devices[order] == device]):
            process = Process(form.process, form.sort_index, device)
            yield Counter(process, form.name, form.unit, start[own], values[own])
