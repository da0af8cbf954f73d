"""Spans: the host's calls, from Api records and pairs of Events."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    KeyIndex,
    SpanIndex,
    distinct,
    intern_rows,
    nowhere,
    rank_in_group,
    take,
    where,
)
from mscodec._lazy import cached_property
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._reading.reader import Interned, Reader
from mscodec.records import Api, Event, Level
from mscodec.records._internal import EVENT_FLAG

_EVENT_FLAG = np.uint64(EVENT_FLAG)
_NO_SPANS = SpanIndex(np.zeros(0, np.uint64), np.zeros(0, np.uint64), nowhere(0), 0)
_CALL_FIELDS = ("level", "type", "thread_id", "item_id")


class Spans:
    """A row for each record of the API streams. The row of a span is its connection id.

    A pair of Events takes the row of the second. A row that is no span has `begin` 0.
    `calls` holds the distinct (level, type, thread_id, item_id), by `code`.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        requests: list[Array] = []

        def note_events(view: memoryview, columns: list[Array]) -> None:
            if columns[1].max() == _EVENT_FLAG:
                requests.append(Event.view(view)["request_id"][columns[1] == _EVENT_FLAG])

        read = reader.interned(Api, _CALL_FIELDS, ("begin_time", "end_time"), on_block=note_events)
        self.code, self.calls = read.code, read.distinct
        self.begin, self.end = read.plain["begin_time"], read.plain["end_time"]
        self.threads = distinct(self.calls["thread_id"])
        #: From thread ids to their places in `threads`.
        self.thread_codes = KeyIndex(self.threads).find
        self._thread_codes = self.thread_codes(self.calls["thread_id"])
        #: The rows of Events that have no partner.
        self.unpaired = np.zeros(0, np.int32)
        if requests:
            self._pair_events(np.concatenate(requests))

    def __len__(self) -> int:
        return len(self.code)

    @cached_property
    def type_names(self) -> Array:
        """By code: the name of the call's type."""
        return self._reader.strings.labels(
            self._reader.type_name, self.calls["level"], self.calls["type"]
        )

    @cached_property
    def names(self) -> Array:
        """By code: the name of the type, or at the communication level that of the item."""
        names, own = self.type_names.copy(), self.calls["level"] == Level.COMMUNICATION
        items = self._reader.strings.names(self.calls["item_id"][own])
        names[own] = np.where(items < 0, names[own], items)
        return names

    @cached_property
    def nodes(self) -> LevelSpans:
        return self.level(Level.NODE)

    def level(self, level: Level) -> LevelSpans:
        if not np.count_nonzero(is_own := self.calls["level"] == level.value):
            return LevelSpans(self, _NO_SPANS)
        table = np.where(is_own, self._thread_codes, np.int32(-1))
        columns = self.begin, self.end, self.code
        return LevelSpans(
            self, SpanIndex(*columns, len(self.threads), table, nested=level == Level.NODE)
        )

    def unbegun(self) -> Array:
        """The rows of calls that were already running when collection began."""
        return where((self.begin == 0) & (self.end != 0))

    def shown(self) -> Array:
        """Which rows are spans that were not over before collection began, or load a model."""
        valid = (self.begin != 0) & (self.end >= self.begin)
        time = self._reader.host_time
        early = where(valid & (self.end < np.uint64(time.tick(time.begin_ns))))
        if len(early):
            loads = self._reader.strings.among(self.type_names, "ModelLoad")
            loads &= self.calls["level"] == Level.MODEL
            table = np.where(loads, self._thread_codes, np.int32(-1))
            index = SpanIndex(
                self.begin, self.end, self.code, len(self.threads), table, closed=True
            )
            load = take(
                index.rows, index.find(self.end[early], self.code[early], self._thread_codes)
            )
            valid[early] = (load >= 0) & (take(self.begin, load) <= self.begin[early])
        return np.asarray(valid)

    def _pair_events(self, requests: Array) -> None:
        rows = where(self.end == _EVENT_FLAG)
        calls = self.calls[self.code[rows]]  # codes also tell aging from unaging; keys do not
        opening, closing = event_pairs(requests, calls)
        ticks = self.begin[rows]
        self.begin[rows] = self.end[rows] = 0
        self.begin[rows[closing]], self.end[rows[closing]] = ticks[opening], ticks[closing]
        self.unpaired = np.delete(rows, np.concatenate([opening, closing]))


class LevelSpans:
    """The spans of one level, numbered from 0, to which other records are attached."""

    def __init__(self, spans: Spans, index: SpanIndex) -> None:
        self._thread_codes, self._index = spans.thread_codes, index
        self.row = index.rows
        self.code = take(spans.code, index.rows)
        #: The outermost span around each, or None if none nests.
        self.root = index.outermost()
        self.crossings = index.crossings

    def __len__(self) -> int:
        return len(self.row)

    def find(self, thread_ids: Array, ticks: Array, *, outermost: bool = False) -> Array:
        """The span that holds each tick on its thread."""
        found = self._index.find(ticks, self._thread_codes(thread_ids))
        return take(self.root, found) if outermost and self.root is not None else found

    def around(
        self, records: Interned, rows: Array | None = None, *, outermost: bool = False
    ) -> Array:
        """The span that holds each of the records, or each of those in `rows`."""
        if not len(records):
            return nowhere(0)
        ticks = records.tick if rows is None else take(records.tick, rows)
        codes = records.code if rows is None else take(records.code, rows)
        found = self._index.find(ticks, codes, self._thread_codes(records.distinct["thread_id"]))
        return take(self.root, found) if outermost and self.root is not None else found


@result
def spans_of(analysis: Analysis) -> Spans:
    return Spans(analysis.reader)


def event_pairs(requests: Array, calls: Array) -> tuple[Array, Array]:
    """The rows that open spans, and those that close them: the Events of one key alternate."""
    keys, _ = intern_rows(requests, *(calls[name] for name in _CALL_FIELDS))
    order = np.argsort(keys, kind="stable")
    closing = where(rank_in_group(keys)[order] % 2 == 1)
    return order[closing - 1], order[closing]
