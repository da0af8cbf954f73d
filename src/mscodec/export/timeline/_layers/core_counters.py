"""AI Core Utilization and L2 Cache, as counters."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import NULL, group_starts, take, where
from mscodec.analysis._internal import TABLES, Analysis, cache_counts_of, executions_of
from mscodec.export.timeline._model import Counter, Process

_UNIT = "Utilization(%)"
#: By the kind of core. The vendor draws only the first.
_PROCESSES = ("AI Core Utilization", "AI Vector Core Utilization")


def draw_cores(analysis: Analysis, vendor: bool) -> Iterator[Counter]:
    """Each core, and the mean of those that were sampled at the same time."""
    samples = TABLES["core_samples"].rows(analysis)
    samples = samples.take(np.isfinite(samples.utilization) & (samples.start != NULL))
    for device in analysis.reader.devices:
        for core_kind, name in enumerate(_PROCESSES[: 1 if vendor else 2]):
            own = samples.take((samples.device == device) & (samples.core_kind == core_kind))
            if not len(own):
                continue
            process = Process(name, 18, device)
            times, moment = np.unique(own.start, return_inverse=True)
            mean = np.bincount(moment, own.utilization) / np.bincount(moment)
            yield Counter(process, "Average", _UNIT, times, mean)
            own = own.take(np.lexsort((own.start, own.core_id)))
            firsts = where(group_starts(own.core_id)).tolist()
            for first, stop in zip(firsts, [*firsts[1:], len(own)], strict=True):
                core = own[first:stop]
                yield Counter(
                    process, f"Core {core.core_id[0]}", _UNIT, core.start, core.utilization
                )


def draw_cache(analysis: Analysis, vendor: bool) -> Iterator[Counter]:
    """A kernel's rates hold from its start on. The vendor has no such layer."""
    if vendor or not len(counts := cache_counts_of(analysis)):
        return
    counts = counts.take(counts.execution >= 0)
    counts = counts.take(np.argsort(counts.execution, kind="stable"))
    start = take(executions_of(analysis).tasks.start, counts.execution)
    for name, values in (("Hit Rate", counts.hits), ("Victim Rate", counts.victims)):
        rate = counts.per_request(values)
        for device in analysis.reader.devices:
            if (own := (counts.device == device) & np.isfinite(rate)).any():
                process = Process("L2 Cache", 26, device)
                yield Counter(process, name, "per request", start[own], rate[own])
