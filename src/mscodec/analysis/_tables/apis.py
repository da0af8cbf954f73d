"""The table `apis`."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import Columns, Names, Numbers, take, where
from mscodec._text import as_utf8
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._summary.statistics import call_totals
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._tasks import selected_calls
from mscodec.records import Api, Level

_NAMED_LEVELS = (Level.ACL, Level.MODEL, Level.NODE, Level.COMMUNICATION, Level.RUNTIME)


def _rows(analysis: Analysis) -> Columns:
    spans, rows, time = (
        spans_of(analysis),
        where(selected_calls(analysis)),
        analysis.reader.host_time,
    )
    code, begin, end = (take(column, rows) for column in (spans.code, spans.begin, spans.end))
    ticks = {"start_tick": begin, "end_tick": end}
    return Columns(row=rows, code=code, start=time.ns(begin), end=time.ns(end), **ticks)


def _field(name: str, dtype: type) -> c.Make:
    return lambda a, calls: Numbers(spans_of(a).calls[name].astype(dtype), rows=calls.code)


def _level(analysis: Analysis, calls: Any) -> Names:
    levels = spans_of(analysis).calls["level"]
    return Names(analysis.reader.strings.labels(Level.label_of, levels), calls.code)


def _item_name(analysis: Analysis, calls: Any) -> Names:
    items = spans_of(analysis).calls["item_id"]
    return Names(analysis.reader.strings.known_names(items), calls.code)


def _totals_by_name(analysis: Analysis) -> Columns:
    spans, strings, groups = spans_of(analysis), analysis.reader.strings, call_totals(analysis)
    name, level = spans.names[groups.member], spans.calls["level"][groups.member]
    keys = [(as_utf8(strings.texts[code]), n) for code, n in zip(name, level.tolist(), strict=True)]
    level = strings.labels(lambda n: Level.label_of(n) if n in _NAMED_LEVELS else "", level)
    rows = Columns(**vars(groups), mean=groups.mean, name=name, level=level)
    return rows.take(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int32))


Table(
    "apis",
    "One row for each call on the host, in the order of the files.",
    _rows,
    [
        Column(
            "connection_id",
            "Unique within its capture",
            lambda a, t: a.reader.connection_ids(t.row).astype(np.int64),
        ),
        Column("thread_id", "The thread that made the call", _field("thread_id", np.int64)),
        Column("level", "Such as `acl`, `node` or `runtime`", _level),
        Column(
            "name",
            "`type_name`, or at the communication level `item_name`",
            lambda a, t: Names(spans_of(a).names, t.code),
        ),
        c.START,
        c.DURATION,
        Column("type", "The raw type", _field("type", np.uint32)),
        Column("type_name", "The type's name", lambda a, t: Names(spans_of(a).type_names, t.code)),
        Column("item_id", "The raw item", _field("item_id", np.uint64)),
        Column("item_name", "The item's name, if it is a hash", _item_name),
        Column("start_tick", "The host's raw counter at the start"),
        Column("end_tick", "The same at the end"),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(Api,),
    csv=[
        Form(
            "api_statistic",
            {
                "Device_id": c.constant("host"),
                "Level": c.named("level"),
                "API Name": c.named("name"),
                "Time(us)": c.trimmed("total"),
                "Count": "count",
                "Avg(us)": c.trimmed("mean"),
                "Min(us)": c.trimmed("low"),
                "Max(us)": c.trimmed("high"),
                "Variance": c.trimmed("variance", 1e6),
            },
            _totals_by_name,
        )
    ],
)
