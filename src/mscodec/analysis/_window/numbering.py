"""Numbering the communication ops of a whole capture without analysing it.

This takes a few bytes for each communication task, and a few bits for each task that ran.
"""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    SpanIndex,
    distinct,
    intern_rows,
    last_before,
    sort_by,
    take,
)
from mscodec._lazy import cached_property
from mscodec.analysis._communication.ops import number_ops
from mscodec.analysis._device.tasks import Pairs, read_pairs, split_keys
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._window.launches import blocks_of, span_blocks, tracks_of
from mscodec.analysis._window.tasks import BatchKeys
from mscodec.records import Api, HcclInfo, HcclOpInfo, HcclOpInfoLegacy, Level, RuntimeTrack


class NumberedOps(Columns):
    device: Array
    began: Array
    index: Array
    collective_index: Array


class _Words(Columns):
    """Sets of task ids, with a bit for each of 64 neighbours."""

    word: Array
    ran: Array
    ran_late: Array

    def merged(self) -> _Words:
        """The same sets, with one row for each word."""
        row, first = intern_rows(self.word)
        result = _Words(self.word[first], *np.zeros((2, len(first)), np.uint64))
        np.bitwise_or.at(result.ran, row, self.ran)
        np.bitwise_or.at(result.ran_late, row, self.ran_late)
        return result


class _RanSince:
    """A filter that keeps nothing, but notes which ids ran at all, and which after a tick."""

    def __init__(self, batch_keys: BatchKeys, tick: int) -> None:
        self._batch_keys, self._tick = batch_keys, np.uint64(tick)
        self._parts = [_Words(*np.zeros((3, 0), np.uint64))]

    def add(self, pairs: Pairs) -> None:
        stream, task, _ = split_keys(pairs.key)
        word, bit = _word_and_bit(self._batch_keys.keys(stream, pairs.begin, task))
        self._parts.append(_Words(word, bit, bit * (pairs.begin >= self._tick)).merged())
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]):  # a graph's ids come again
            self._parts = [_Words.concat(self._parts).merged()]

    def finish(self) -> Pairs:
        return Pairs.empty(0)

    def levels(self, ids: Array) -> Array:
        """Once all are added: 0 for ids that never ran, 1 if they ran only early, and else 2."""
        (words, index), (word, bit) = self._indexed, _word_and_bit(ids)
        rows = index.find(word)
        ran, ran_late = (take(bits, rows, 0) & bit != 0 for bits in (words.ran, words.ran_late))
        return np.asarray(ran.astype(np.uint8) + ran_late)

    @cached_property
    def _indexed(self) -> tuple[_Words, KeyIndex]:
        words = _Words.concat(self._parts).merged()
        return words, KeyIndex(words.word)


def _word_and_bit(ids: Array) -> tuple[Array, Array]:
    return ids >> np.uint64(6), np.uint64(1) << (ids & np.uint64(63))


def number_all_ops(
    reader: Reader, host_keys: dict[int, BatchKeys], device_keys: dict[int, BatchKeys]
) -> NumberedOps:
    nodes = _op_spans(reader)
    threads, thread = np.unique(nodes["thread_id"], return_inverse=True)
    thread_codes = KeyIndex(threads).find
    began, ended = nodes["begin_time"].copy(), nodes["end_time"].copy()
    spans = SpanIndex(began, ended, thread.astype(np.int32), len(threads))

    def op_at(thread_id: Array, tick: Array) -> Array:
        found = spans.find(np.ascontiguousarray(tick), thread_codes(thread_id))
        return take(spans.rows, found)

    group = np.zeros(len(nodes), np.uint64)
    for cls in (HcclOpInfoLegacy, HcclOpInfo, HcclInfo):  # the last that names a group decides
        for records in blocks_of(reader, cls):
            op = op_at(records["thread_id"], records["timestamp"])
            named = (op >= 0) & (records["group_name"] != 0)
            group[op[named]] = records["group_name"][named]
    names = reader.strings.names(nodes["item_id"])

    parts = []
    for device, batch_keys in host_keys.items():
        time = reader.times[device]
        ran = _RanSince(device_keys[device], time.tick(time.begin_ns + 1))
        ran.add(read_pairs(reader, device, ran)[0])
        level, launched = np.zeros(len(nodes), np.uint8), np.full(len(nodes), 2**64 - 1, np.uint64)
        for records in blocks_of(reader, RuntimeTrack):
            block = tracks_of(reader, records)
            op = op_at(block.thread_id, block.tick)
            rows = (op >= 0) & (block.device == device) & ~block.is_flip
            own, op = block.take(rows), op[rows]
            levels = ran.levels(batch_keys.keys(own.stream, own.tick, own.task))
            np.maximum.at(level, op, levels)
            np.minimum.at(launched, op, own.tick)
        rows = np.flatnonzero(level)
        rows = rows[np.argsort(launched[rows], kind="stable")]
        devices = np.full(len(rows), device, np.int32)
        columns = devices, group[rows], names[rows], began[rows], level[rows] == 2
        parts.append(NumberedOps(devices, began[rows], *number_ops(reader.strings, *columns)))
    return NumberedOps.concat(parts)


def _op_spans(reader: Reader) -> Array:
    """The node spans that overlap a span of the communication level."""
    empty, names = Api.view(b""), ("thread_id", "begin_time", "end_time")
    parts = {name: [empty[name]] for name in names}
    for spans in span_blocks(reader, Level.COMMUNICATION):
        for name in names:
            parts[name].append(spans[name].copy())
    thread = np.concatenate(parts.pop("thread_id"))
    threads = distinct(thread)
    thread_codes = KeyIndex(threads).find
    thread = thread_codes(thread)
    begins, ends = (
        sort_by(np.concatenate(parts.pop(name)), thread, len(threads))[1:] for name in names[1:]
    )
    found = [empty]
    for nodes in span_blocks(reader, Level.NODE):
        thread = thread_codes(nodes["thread_id"])
        begun = last_before(*begins, nodes["end_time"].copy(), thread)
        over = last_before(*ends, nodes["begin_time"].copy(), thread, or_at=True)
        found.append(nodes[begun > over])
    return np.concatenate(found)
