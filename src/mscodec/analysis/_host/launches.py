"""Launches: for each track, the spans around it and all that is attached to those."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, KeyIndex, nowhere, packed, put, take, where
from mscodec.analysis._host.nodes import NodeRecords, Nodes
from mscodec.analysis._host.spans import LevelSpans, Spans
from mscodec.analysis._host.tensors import TensorRecords
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._reading.reader import Interned, Reader
from mscodec.records import (
    AttrInfo,
    ContextIdInfo,
    HcclInfo,
    Level,
    NodeBasicInfo,
    Record,
)

#: The fields that host and AI CPU records of a communication task share.
DETAILS = (
    *("item_id", "local_rank", "remote_rank", "rank_size", "notify_id", "duration_estimated"),
    *("data_size", "op_type", "data_type", "link_type", "transport_type", "rdma_type"),
)
_INFO_FIELDS: dict[type[Record], tuple[str, ...]] = {
    NodeBasicInfo: ("op_name", "task_type", "op_type", "block_dim", "op_flag"),
    AttrInfo: ("op_name", "hash_id"),
    ContextIdInfo: ("level", "op_name", "context_ids"),
    HcclInfo: ("group_name", "plane_id", "ctx_id", *DETAILS),
}


def read_infos(reader: Reader, cls: type[Record]) -> Interned:
    return reader.interned(cls, ("thread_id", *_INFO_FIELDS[cls]))


class Transfers:
    """The spans of the communication level. Each launches one task, or ranges of sub-tasks."""

    def __init__(self, spans: LevelSpans, infos: Interned, contexts: Interned) -> None:
        self.spans, self.infos = spans, infos
        owners = spans.around(infos)
        self._last_info = put(len(spans), owners, infos.code)
        distinct = contexts.distinct
        is_range = (distinct["level"] == Level.COMMUNICATION.value) & (distinct["ctx_id_num"] >= 1)
        rows = where(take(is_range, contexts.code, False))
        owner = spans.around(contexts, rows)
        codes, owner = contexts.code[rows][owner >= 0], owner[owner >= 0]
        ids, last = distinct["context_ids"], np.minimum(distinct["ctx_id_num"][codes], 2) - 1
        self._has_ranges = put(len(spans) if len(owner) else 0, owner) >= 0
        # Ranges are searched and never expanded, so a huge one costs nothing.
        first = packed(owner, ids[codes, 0])
        order = np.argsort(first)
        self._first = first[order]
        self._last = np.maximum.accumulate(packed(owner, ids[codes, last])[order])
        keys = packed(owners, take(infos.distinct["ctx_id"], infos.code)) if len(owner) else first
        self._by_context = KeyIndex(keys)

    def holds(self, spans: Array, contexts: Array) -> Array:
        """Whether each (span, context) is a communication task."""
        plain = (spans >= 0) & (contexts < 0) & ~take(self._has_ranges, spans, False)
        if len(self._first):
            keys = packed(spans, contexts)
            at = (np.searchsorted(self._first, keys, "right") - 1).astype(np.int32)
            plain |= (spans >= 0) & (at >= 0) & (keys <= take(self._last, at, 0))
        return np.asarray(plain)

    def info(self, spans: Array, contexts: Array) -> Array:
        """The code of each task's `HcclInfo`."""
        listed = take(self.infos.code, self._by_context.find(packed(spans, contexts)))
        return np.where(take(self._has_ranges, spans, False), listed, take(self._last_info, spans))


class Launches:
    """By track: its `node`, `transfer` and `model` span, and the row of the `call` that made it.

    An array is empty when the capture has no span of that level; `take` then gives -1.
    """

    def __init__(
        self,
        reader: Reader,
        spans: Spans,
        tracks: Tracks,
        records: NodeRecords,
        tensors: TensorRecords,
        infos: Interned,
    ) -> None:
        self.spans, self.tracks = spans, tracks
        self.nodes = Nodes(reader, spans.nodes, records, tensors)
        self.transfers = Transfers(spans.level(Level.COMMUNICATION), infos, records.contexts)
        self.models = spans.level(Level.MODEL)
        self.node, self.transfer, self.model = (
            level.around(tracks.records) if len(level) else nowhere(0)
            for level in (self.nodes.spans, self.transfers.spans, self.models)
        )
        self.call = (
            take(self.nodes.spans.row, self.node) if len(self.node) else nowhere(len(tracks))
        )
        for level in (Level.ACL, Level.COMMUNICATION, Level.MODEL, Level.RUNTIME):
            if len(rows := where((self.call < 0) & tracks.is_task())):
                around = spans.level(level)
                self.call[rows] = take(around.row, around.around(tracks.records, rows))
