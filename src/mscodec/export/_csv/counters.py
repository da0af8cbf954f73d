"""l2_cache.csv, and the two files that sum up the samples of each core."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Names, Numbers
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    cache_counts_of,
    core_totals,
    kinds_of,
    of_kinds,
)
from mscodec.export._csv import cells
from mscodec.export._csv.op_summary import counter_header


def l2_cache(analysis: Analysis) -> cells.CsvTable:
    rows, reader = cache_counts_of(analysis), analysis.reader

    def rate(counts: Array) -> Numbers:
        rates = np.where(rows.requests == 0, counts * 0, rows.per_request(counts))
        return Numbers(rates.round(6), style="real")

    hits = np.full(len(rows), np.nan) if reader.is_stars else rows.hits  # as the vendor has it
    columns: list[tuple[str, Numbers | Names]] = [
        ("Device_id", Numbers(rows.device)),
        ("Stream Id", Numbers(rows.stream)),
        ("Task Id", Numbers(rows.task)),
        ("Hit Rate", rate(hits)),
        ("Victim Rate", rate(rows.victims)),
    ]
    if kinds_of(analysis).is_described.any():
        columns.append(("Op Name", Names(of_kinds(analysis, rows.execution, "op_name"))))
    return cells.table_of(columns, len(rows), reader.strings)


def core_utilization(analysis: Analysis, core_kind: int) -> cells.CsvTable:
    samples, strings = TABLES["core_samples"].rows(analysis), analysis.reader.strings
    totals = list(core_totals(analysis, samples, core_kind))
    devices = [device for device, cores, _ in totals for _ in range(len(cores) + 1)]
    names = [name for _, cores, _ in totals for name in (*map("Core{}".format, cores), "Average")]
    columns: list[tuple[str, Numbers | Names]] = [
        ("Device_id", Numbers(np.array(devices, np.int32))),
        ("Core ID", Names(strings.codes(names))),
    ]
    for column in dict.fromkeys(column for *_, own in totals for column in own):
        parts = [own.get(column, np.full(len(cores) + 1, np.nan)) for _, cores, own in totals]
        columns.append((counter_header(column), Numbers(np.concatenate(parts))))
    return cells.table_of(columns, len(names), strings)
