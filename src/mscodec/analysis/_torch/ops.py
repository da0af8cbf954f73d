"""PyTorch's ops, as a tree."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    SpanIndex,
    intern_rows,
    nowhere,
    put,
    take,
    where,
)
from mscodec._lazy import cached_property
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._torch.reading import as_ticks, read_file
from mscodec.capture._internal import torch_files

STEP_NAME = "ProfilerStep#"


class OpKinds(Columns):
    """What repeats in ops. Texts are codes of `Strings`."""

    process_id: Array
    thread_id: Array
    #: PyTorch's own number for the thread of the forward op; 0 outside the backward pass.
    forward_thread: Array
    name: Array
    types: Array
    shapes: Array
    stack: Array
    modules: Array
    extra: Array


class Ops:
    """In order of start, each after its parent. The row of an op is its id.

    Each thread has a tree of its own. That of a backward thread hangs in the main thread's.
    """

    def __init__(self, analysis: Analysis) -> None:
        fields = ("start", "end", "sequence", *OpKinds._names)
        read = read_file(analysis, torch_files.OPS, fields)
        traits = OpKinds(*(vars(read).pop(name) for name in OpKinds._names))
        kind, first = intern_rows(*vars(traits).values())
        self.kinds = kinds = traits.take(first)
        del traits
        #: By kind.
        self.is_step = analysis.reader.strings.test(kinds.name, lambda name: STEP_NAME in name)
        threads = self._threads_in_order()
        self._thread_codes = KeyIndex(threads).find
        thread = self._thread_codes(kinds.thread_id)
        self._index = index = SpanIndex(
            as_ticks(read.start), as_ticks(read.end), kind, len(threads), thread, closed=True
        )
        start, end, kind = (take(column, index.rows) for column in (read.start, read.end, kind))
        parent = nowhere(len(index)) if index.parents is None else index.parents.copy()
        is_backward = np.isin(thread, thread[kinds.forward_thread != 0]) & (thread > 0)
        roots = where((parent < 0) & take(is_backward, kind, False))
        main = np.zeros(len(roots), np.int32)
        parent[roots] = index.find(as_ticks(start[roots]), main, until=as_ticks(end[roots]))

        order = np.argsort(start, kind="stable").astype(np.int32)
        self._row = put(len(order), order)
        self.start, self.end, self.kind = (take(column, order) for column in (start, end, kind))
        self.parent = take(self._row, take(parent, order))
        self.sequence = take(read.sequence, take(index.rows, order))

    def __len__(self) -> int:
        return len(self.kind)

    def of_kinds(self, name: str, rows: Array) -> Array:
        """A column of `OpKinds` for these ops, and -1 for row -1."""
        return take(getattr(self.kinds, name), take(self.kind, rows))

    def at(self, thread_ids: Array, ns: Array, until: Array | None = None) -> Array:
        """The innermost op of each thread that holds that time, or all up to `until`."""
        last = None if until is None else as_ticks(until)
        found = self._index.find(as_ticks(ns), self._thread_codes(thread_ids), until=last)
        return take(self._row, found)

    @cached_property
    def self_duration(self) -> Array:
        """Without the children. Those of several threads may overlap, so it stops at 0."""
        own, children = self.end - self.start, where(self.parent >= 0)
        np.subtract.at(own, take(self.parent, children), take(own, children))
        return np.asarray(np.maximum(own, 0))

    def passes(self, by: Array) -> tuple[Array, Array]:
        """The forward ops and their backward ops: of each sequence number, the last `by` a time."""
        rows = where(self.sequence >= 0)
        rows = rows[np.argsort(take(by, rows), kind="stable")]
        is_backward = self.of_kinds("forward_thread", rows) != 0
        number, first = intern_rows(take(self.sequence, rows))
        forward, backward = (
            put(len(first), number[side], rows[side]) for side in (~is_backward, is_backward)
        )
        is_linked = (forward >= 0) & (backward >= 0)
        return forward[is_linked], backward[is_linked]

    def _threads_in_order(self) -> Array:
        """The main thread comes first: that of the steps, else the one with the process's id."""
        threads, kinds = self.kinds.thread_id, self.kinds
        order = np.lexsort((threads != kinds.process_id, ~self.is_step))
        return np.asarray(threads[order][intern_rows(threads[order])[1]])


@result
def ops_of(analysis: Analysis) -> Ops:
    return Ops(analysis)
