"""AI Core Freq: the cores' clock as a counter."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import distinct, overlaps, take
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    CoreFrequency,
    kinds_of,
    selected_tasks,
    windows_of,
)
from mscodec.export.timeline._model import Counter, Process

_NAME = "AI Core Freq"


def draw(analysis: Analysis, vendor: bool) -> Iterator[Counter]:
    """A value at each change, and at both ends of the collection or of each window."""
    dies = TABLES["core_frequency"]
    sampled = dies.build(analysis).device if dies.is_present(analysis) else ()
    for device in analysis.reader.devices:
        if device in sampled:  # that table's counters take the place of this one
            continue
        frequency, time = CoreFrequency(analysis.reader, device), analysis.reader.times[device]
        changes, (first, last) = time.ns(frequency.ticks), _extent(analysis, device)
        # The history reaches back before the device's start tick, where the vendor shows its value.
        shown = np.maximum(changes, time.clock.anchor_ns or 0)
        windows = [
            (begin, end)
            for low, high in windows_of(analysis)[device]
            if (begin := max(low, first)) <= (end := min(high, last))
        ]
        edges = np.array(windows, np.int64).reshape(-1)
        start = distinct(np.append(edges, shown[overlaps(windows, shown, shown)]))
        mhz = take(frequency.mhz, np.searchsorted(changes, start, "right") - 1, frequency.nominal)
        if (mhz < 2**32).all() and (mhz == np.rint(mhz)).all():
            mhz = mhz.astype(np.int64)
        yield Counter(Process(_NAME, 15, device), _NAME, "MHz", start[mhz > 0], mhz[mhz > 0])


def _extent(analysis: Analysis, device: int) -> tuple[int, int]:
    """The start and end of collection, or if the folder lacks them, of the device's tasks."""
    folder, time = analysis.capture.devices[device], analysis.reader.times[device]
    first, last = (folder.start_ns, folder.end_ns) if time.is_anchored else (None, None)
    if first is None or last is None:
        tasks = selected_tasks(analysis)
        own = take(kinds_of(analysis).device, tasks.kind) == device
        first = int(tasks.start[own].min(initial=2**62)) if first is None else first
        last = int(tasks.end[own].max(initial=0)) if last is None else last
    return first, last
