"""Info records. Nothing but thread and time ties them to a call, or to each other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array, intern_rows, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._checks.places import place_of
from mscodec.analysis._host.spans import LevelSpans, Spans
from mscodec.analysis._reading.reader import Interned
from mscodec.analysis._tasks import executions_of
from mscodec.capture._internal import counted
from mscodec.records import (
    AttrInfo,
    ContextIdInfo,
    FusionOpInfo,
    HcclInfo,
    HcclOpInfo,
    HcclOpInfoLegacy,
    Level,
    NodeBasicInfo,
    Record,
    TensorInfo,
)

_SPAN_NAMES = {Level.NODE: "launch", Level.COMMUNICATION: "communication", Level.MODEL: "model"}


@dataclass
class _Infos:
    cls: type[Record]
    level: Level
    records: Interned

    def column(self, name: str, rows: Array) -> Array:
        return self.records.column(name, rows)


def check(analysis: Analysis) -> Iterator[Finding]:
    launches = executions_of(analysis).launches
    read, spans = launches.nodes.records, launches.spans

    def more(cls: type[Record], *fields: str) -> Interned:
        return analysis.reader.interned(cls, ("thread_id", *fields))

    basics = _Infos(NodeBasicInfo, Level.NODE, read.basics)
    described = analysis.reader.interned(TensorInfo, ("thread_id",), ("timestamp", "op_name"))
    tensors = _Infos(TensorInfo, Level.NODE, described)
    by_level = {
        Level.NODE: launches.nodes.spans,
        Level.COMMUNICATION: launches.transfers.spans,
        Level.MODEL: launches.models,
    }
    for infos in (
        basics,
        tensors,
        _Infos(AttrInfo, Level.NODE, read.attributes),
        _Infos(ContextIdInfo, Level.NODE, read.contexts),
        _Infos(ContextIdInfo, Level.COMMUNICATION, read.contexts),
        _Infos(HcclOpInfo, Level.NODE, more(HcclOpInfo)),
        _Infos(HcclOpInfoLegacy, Level.NODE, more(HcclOpInfoLegacy)),
        _Infos(HcclInfo, Level.COMMUNICATION, launches.transfers.infos),
        _Infos(FusionOpInfo, Level.MODEL, more(FusionOpInfo, "op_name")),
    ):
        yield from _outside(analysis, infos, spans, by_level[infos.level])
    if len(tensors.records) and len(basics.records):
        yield from _stray_tensors(analysis, tensors, basics, launches.nodes.spans)


def _outside(
    analysis: Analysis, infos: _Infos, spans: Spans, level: LevelSpans
) -> Iterator[Finding]:
    rows = where(level.around(infos.records) < 0)
    if infos.cls is ContextIdInfo:
        rows = rows[infos.column("level", rows) == infos.level]
    if infos.cls is FusionOpInfo:  # a single operator's follows its launch, and bears its name
        launched = spans.calls["item_id"][spans.calls["level"] == Level.NODE]
        rows = rows[~np.isin(infos.column("op_name", rows), launched)]
    if not len(rows):
        return
    threads, ticks = infos.column("thread_id", rows), infos.column("timestamp", rows)
    late = ticks > take(_unbegun_ends(spans, infos.level), spans.thread_codes(threads), 0)
    late |= ticks == 0
    if not late.any():
        return
    first, count, what = int(late.argmax()), int(late.sum()), _SPAN_NAMES[infos.level]
    place = place_of(analysis.reader, infos.cls, int(rows[first]))
    miss = _miss(spans, level, int(threads[first]), int(ticks[first]))
    place["example"] = f"{place.get('example')} {miss}"
    noun, fault = f"{infos.cls.__name__} record", f"in no {what} span"
    effect = "it belongs to no call, and the vendor's analyser ignores it"
    yield finding("info_outside_span", count, noun, fault, effect, **place)


def _unbegun_ends(spans: Spans, level: Level) -> Array:
    """By thread, the end of the call that was under way when collection began; else 0."""
    rows = spans.unbegun()
    rows = rows[spans.calls["level"][spans.code[rows]] == level]
    rows = rows[np.argsort(spans.end[rows])[::-1]]
    ends = np.zeros(len(spans.threads), np.uint64)
    ends[spans.thread_codes(spans.calls["thread_id"][spans.code[rows]])] = spans.end[rows]
    return ends


def _miss(spans: Spans, level: LevelSpans, thread: int, tick: int) -> str:
    """How one record misses, in words."""
    threads = spans.calls["thread_id"][level.code]
    begin, end, at = spans.begin[level.row], spans.end[level.row], np.uint64(tick)
    own = threads == thread
    if (begin[own] == at).any():
        return "is stamped at the very begin of a span, which does not count as inside"
    if (around := (begin < at) & (at <= end)).any():
        return f"lies in a span of thread {threads[around][0]}"
    if not own.any():
        return "is on a thread that has no such span"
    early = np.where(begin[own] > at, begin[own] - at, np.uint64(2**64 - 1)).min()
    late = np.where(end[own] < at, at - end[own], np.uint64(2**64 - 1)).min()
    side = "before" if early < late else "after"
    return f"is {counted(int(min(early, late)), 'tick')} {side} the nearest span"


def _stray_tensors(
    analysis: Analysis, tensors: _Infos, basics: _Infos, nodes: LevelSpans
) -> Iterator[Finding]:
    """A writer copies the thread, time and name of a node's basic info into its tensors."""
    everyone = np.arange(len(basics.records), dtype=np.int32)

    def matched(rows: Array, *names: str) -> Array:
        columns = (
            np.concatenate([basics.column(name, everyone), tensors.column(name, rows)])
            for name in names
        )
        codes, first = intern_rows(*columns)
        return np.asarray(first[codes[len(everyone) :]] < len(everyone))

    rows = np.arange(len(tensors.records), dtype=np.int32)
    rows = rows[~matched(rows, "thread_id", "timestamp", "op_name")]
    for differs, same in (
        ("thread", ("timestamp", "op_name")),
        ("name", ("thread_id", "timestamp")),
        ("time", ("thread_id", "op_name")),
        ("name and time", ()),
    ):
        if not len(rows):
            return
        # Those that match in nothing and lie in no span are reported as outside.
        hit = matched(rows, *same) if same else nodes.around(tensors.records, rows) >= 0
        if count := int(hit.sum()):
            fault = f"with another {differs} than the node's NodeBasicInfo"
            effect = "the shapes may be lost, or go to another operator"
            place = place_of(analysis.reader, TensorInfo, int(rows[hit][0]))
            yield finding("tensor_mismatch", count, "TensorInfo record", fault, effect, **place)
        rows = rows[~hit]
