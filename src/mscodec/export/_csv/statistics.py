"""op_statistic.csv, communication_statistic.csv and api_statistic.csv."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array
from mscodec._text import as_utf8
from mscodec.analysis._internal import Analysis, Totals, call_totals, task_totals, totals
from mscodec.export._csv import cells as _cells
from mscodec.records import Level

_FIGURES = ["Count", "Total Time(us)", "Min Time(us)", "Avg Time(us)", "Max Time(us)", "Ratio(%)"]
_NAMED_LEVELS = (Level.ACL, Level.MODEL, Level.NODE, Level.COMMUNICATION, Level.RUNTIME)


def op_statistic(analysis: Analysis) -> _cells.CsvTable:
    kinds, strings = analysis.kinds, analysis.source.strings
    counted = kinds.is_described & ~strings.among(kinds.task_type, "COMMUNICATION", "HCCL_AI_CPU")
    counted &= analysis.is_timed(kinds.device)
    by = kinds.device, kinds.op_type, kinds.task_type
    groups = task_totals(analysis, by, counted, begun=True)
    hidden = (kinds.op_type < 0) | strings.among(kinds.task_type, "WRITE_BACK", "INVALID")
    return _by_type(analysis, ["OP Type", "Core Type"], groups, by, hidden)


def communication_statistic(analysis: Analysis) -> _cells.CsvTable:
    ops = analysis.communication_ops
    ops = ops.take(~ops.is_fused & analysis.is_timed(ops.device))
    by, everything = (ops.device, ops.op_type), np.ones(len(ops), bool)
    groups = totals(by, everything, [(np.arange(len(ops), dtype=np.int32), ops.end - ops.start)])
    hidden = (ops.op_type < 0) | analysis.source.is_level_0
    return _by_type(analysis, ["OP Type"], groups, by, hidden)


def _by_type(
    analysis: Analysis, header: list[str], groups: Totals, by: tuple[Array, ...], hidden: Array
) -> _cells.CsvTable:
    """A group's ratio is to its device's total, which hidden groups still count in."""
    device = by[0][groups.member]
    ratio = 100 * (groups.total / np.maximum(np.bincount(device, groups.total), 1)[device])
    order = np.lexsort((-groups.total, device))
    order = order[~hidden[groups.member[order]]]
    groups = groups.take(order)
    return _cells.whole(
        ["Device_id", *header, *_FIGURES],
        len(groups),
        _cells.integer(device[order]),
        *(_cells.names(analysis.source.strings, codes[groups.member]) for codes in by[1:]),
        _cells.integer(groups.count),
        *map(_microseconds, (groups.total, groups.low, groups.mean, groups.high)),
        _cells.number("trim", ratio[order]),
    )


def api_statistic(analysis: Analysis) -> _cells.CsvTable:
    spans, strings, groups = analysis.spans, analysis.source.strings, call_totals(analysis)
    names = [strings.texts[code] for code in spans.names[groups.member].tolist()]
    levels = spans.calls["level"][groups.member].tolist()
    order = sorted(range(len(groups)), key=lambda row: (as_utf8(names[row]), levels[row]))
    groups = groups.take(np.array(order, np.int32))
    return _cells.whole(
        [
            "Device_id",
            "Level",
            "API Name",
            "Time(us)",
            "Count",
            "Avg(us)",
            "Min(us)",
            "Max(us)",
            "Variance",
        ],
        len(groups),
        b"host,",
        _cells.words(
            Level.label_of(levels[r]) if levels[r] in _NAMED_LEVELS else "" for r in order
        ),
        _cells.words(names[row] for row in order),
        _microseconds(groups.total),
        _cells.integer(groups.count),
        *map(_microseconds, (groups.mean, groups.low, groups.high)),
        _cells.number("trim", groups.variance / 1e6),
    )


def _microseconds(ns: Array) -> _cells.Part:
    return _cells.number("trim", ns / 1000)
