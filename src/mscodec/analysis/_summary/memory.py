"""The most memory that was in use, and when."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, intern_rows, put, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._summary.types import MemoryPeak
from mscodec.analysis._tables.device_memory import DEVICE_MEMORY, MODULE_MEMORY, scope_of
from mscodec.records._internal import MODULE_NAMES


def memory_peaks(analysis: Analysis) -> list[MemoryPeak]:
    """By device: each scope, and then the modules that reserved anything, largest first."""
    peaks = []
    if DEVICE_MEMORY.is_present(analysis):
        rows = DEVICE_MEMORY.rows(analysis)
        sizes = (rows.hbm_bytes + rows.ddr_bytes).view(np.int64)
        found = sorted(_peaks(rows, rows.event, sizes), key=lambda pair: pair[0])
        for event, peak in found:
            peak["scope"] = scope_of(event)
            peaks.append(peak)
    if MODULE_MEMORY.is_present(analysis):
        rows = MODULE_MEMORY.rows(analysis)
        rows = rows.take(rows.reserved_bytes.view(np.int64) > 0)
        sizes = rows.reserved_bytes.view(np.int64)
        found = sorted(_peaks(rows, rows.module_id, sizes), key=lambda p: -p[1]["peak_bytes"])
        for module, peak in found:
            peak["module"] = MODULE_NAMES.get(module, str(module))
            peaks.append(peak)
    return sorted(peaks, key=lambda peak: peak["device"])


def _peaks(rows: Any, keys: Array, sizes: Array) -> Iterator[tuple[int, MemoryPeak]]:
    """For each device and key, its first row of the largest size."""
    series, first = intern_rows(rows.device, keys)
    largest = np.zeros(len(first), np.int64)
    np.maximum.at(largest, series, sizes)
    highest = where(sizes == largest[series])
    for row in put(len(first), series[highest], highest, keep_first=True).tolist():
        time = None if rows.start[row] == NULL else int(rows.start[row])
        device, size = int(rows.device[row]), int(sizes[row])
        peak = MemoryPeak(device=device, scope="module", module=None, peak_bytes=size, time_ns=time)
        yield int(keys[row]), peak
