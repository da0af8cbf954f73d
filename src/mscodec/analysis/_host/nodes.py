"""Attaching an operator's info records to the node span that launched it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, KeyIndex, Lists, nowhere, packed, put, take, where
from mscodec.analysis._host.spans import LevelSpans
from mscodec.analysis._host.tensors import TensorChains, TensorRecords
from mscodec.analysis._reading.reader import Interned, Reader
from mscodec.records import Level


class NodeRecords(NamedTuple):
    basics: Interned
    attributes: Interned
    contexts: Interned


class Nodes:
    """What is known of the operators under each node span.

    An operator has a *slot*. Usually that is the number of its span. A fused graph launches
    several operators at once: each then has a slot of its own, found through its context ids.
    """

    def __init__(
        self, reader: Reader, spans: LevelSpans, records: NodeRecords, tensors: TensorRecords
    ) -> None:
        self.spans, self.records, self._strings = spans, records, reader.strings
        basics, count = records.basics, len(spans)
        owners = spans.around(basics)
        self.first_basic = put(count, owners, basics.code, keep_first=True)
        #: By slot, as are `tensors.chain` and `attributes`: a code of the record.
        self.basic = put(count, owners, basics.code)

        context_owners = spans.around(records.contexts, outermost=True)
        context_owners[
            take(records.contexts.distinct["level"], records.contexts.code) != Level.NODE.value
        ] = -1
        if reader.is_wide:
            context_owners[:] = -1
        last_context = put(count, context_owners) if len(context_owners) else context_owners
        #: By span; it may be empty if no span has any.
        self.has_contexts = last_context >= 0
        self._is_fused = np.zeros(0, bool)
        self._operators = KeyIndex(np.zeros(0, np.uint64))
        if self.has_contexts.any():
            self._find_fused(owners)
        self._contexts, self._context_record = self._operators, nowhere(0)
        self._context_slot = nowhere(0)
        if len(records.contexts):
            self._index_contexts(context_owners, last_context)

        slots = len(self.basic)
        tensor_slots = self._slots(spans.around(tensors.records, outermost=True), tensors.records)
        self.tensors = TensorChains(tensors, tensor_slots, slots if len(tensor_slots) else 0)
        attributes = records.attributes
        attribute_slots = self._slots(spans.around(attributes, outermost=True), attributes)
        self.attributes = put(slots if len(attributes) else 0, attribute_slots, attributes.code)

    def find_context(self, spans: Array, contexts: Array) -> tuple[Array, Array]:
        """The code of the record that lists each context for its span, and the operator's slot."""
        entry = self._contexts.find(packed(spans, contexts))
        record = take(self._context_record, entry)
        slot = np.where(take(self._is_fused, spans, False), take(self._context_slot, record), spans)
        return take(self.records.contexts.code, record), slot

    def _find_fused(self, owners: Array) -> None:
        basics = self.records.basics
        names = basics.distinct["op_name"]
        other = take(names, basics.code) != take(names, take(self.basic, owners))
        self._is_fused = self.has_contexts & (put(len(self.spans), owners[other]) >= 0)
        rows = where(take(self._is_fused, owners, False))
        self._operators = KeyIndex(self._operator_keys(owners[rows], basics, rows))
        self.basic = np.concatenate([self.basic, basics.code[rows]])

    def _operator_keys(self, owners: Array, records: Interned, rows: Array) -> Array:
        return packed(owners, self._strings.names(records.column("op_name", rows)))

    def _slots(self, owners: Array, records: Interned) -> Array:
        if not self._is_fused.any():
            return owners
        slots, rows = owners.copy(), where(take(self._is_fused, owners, False))
        found = self._operators.find(self._operator_keys(owners[rows], records, rows))
        slots[rows] = np.where(found < 0, -1, found + len(self.spans))
        return slots

    def _index_contexts(self, owners: Array, last: Array) -> None:
        """A span keeps its last list of ids, which may fill several records. A fused one, all."""
        records = self.records.contexts
        names, final = take(records.distinct["op_name"], records.code), take(last, owners)
        in_last = (records.tick == take(records.tick, final)) & (names == take(names, final))
        rows = where((owners >= 0) & (in_last | take(self._is_fused, owners, False)))
        lists = Lists.from_slots(records.distinct["context_ids"], records.distinct["ctx_id_num"])
        ids = lists.take(records.code[rows])
        self._context_record = rows[ids.owners]
        self._context_slot = self._slots(owners, records)
        # The id NONE and the row number -1 are the same 32 bits.
        self._contexts = KeyIndex(packed(owners[self._context_record], ids.values))
