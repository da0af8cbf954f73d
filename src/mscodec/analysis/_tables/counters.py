"""The tables `l2_cache` and `core_samples`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from mscodec import records as r
from mscodec._columns import NULL, Numbers, take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._counters.core_samples import core_samples_of, sampled_counters
from mscodec.analysis._counters.formulas import typed
from mscodec.analysis._counters.l2_cache import cache_counts_of
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.samples import measured
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tasks import executions_of


def _per_request(name: str, analysis: Analysis, rows: Any) -> Numbers:
    return Numbers(rates := rows.per_request(getattr(rows, name)), ~np.isnan(rates))


def _count(name: str, analysis: Analysis, rows: Any) -> Numbers:
    counts = getattr(rows, name)
    fits = np.abs(counts) < 2.0**63
    return Numbers(np.where(fits, counts, 0).astype(np.int64), fits)


def _duration(analysis: Analysis, rows: Any) -> Numbers:
    tasks, ran = executions_of(analysis).tasks, rows.execution
    lasted = np.where(ran >= 0, take(tasks.end, ran) - take(tasks.start, ran), NULL)
    return c.times(analysis, rows.device, lasted, "micros")


Table(
    "l2_cache",
    "One row for each kernel whose use of the L2 cache was counted.",
    cache_counts_of,
    [
        c.DEVICE,
        Column("stream", "The stream's id"),
        c.TASK,
        c.TASK_NAME,
        c.OP_NAME,
        c.START._replace(value=c.TASK_START.value),
        c.DURATION._replace(value=_duration),
        Column("requests", "Reads and writes", partial(_count, "requests")),
        Column("hits", "Requests that the cache served", partial(_count, "hits")),
        Column("victims", "Lines that were evicted", partial(_count, "victims")),
        Column("hit_rate", "Hits per request", partial(_per_request, "hits")),
        Column("victim_rate", "Victims per request", partial(_per_request, "victims")),
    ],
    time="start_ns",
    selects_itself=True,
    reads=[r.L2CacheProfile, r.SocProfile],
    optional=True,
    csv=[Form("l2_cache")],
)

Table(
    "core_samples",
    "One row for each sample of a core's counters, if they were collected as samples.",
    core_samples_of,
    [
        c.DEVICE,
        c.TIME,
        c.CORE_KIND,
        c.CORE_ID,
        Column(
            "utilization",
            "`total_cycles`, in per cent of all at the nominal frequency; null in the first sample",
            measured("utilization"),
        ),
        Column("total_cycles", "How many cycles the core worked since its previous sample"),
        Column(
            "...",
            "The [counters](counters.md#core_samples) of that time",
            lambda a, samples: typed(sampled_counters(a, samples)),
        ),
    ],
    time="time_ns",
    reads=[r.CoreSample, r.WideCoreSample],
    optional=True,
    csv=[Form("ai_core_utilization"), Form("ai_vector_core_utilization")],
)
