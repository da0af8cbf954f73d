"""PYTORCH_API, with its ops, queue calls and Python frames, and the lists that it refers to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mscodec._columns import Array, Columns, Names, Numbers, distinct, optional, packed, take, where
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    host_markers,
    ops_of,
    origins_of_calls,
    queue_of,
    selected_calls,
    selected_markers,
    selected_ops,
    selected_queue_calls,
    spans_of,
)
from mscodec.export._database.conventions import marker_connection_ids
from mscodec.export._database.writing import Database, Values
from mscodec.export._text.arguments import on_lines
from mscodec.records import Level

_OP, _QUEUE, _FRAME = 50001, 50002, 50003
API_TYPES = {_OP: "op", _QUEUE: "queue", _FRAME: "trace", 50004: "mstx"}
#: Connection ids from here on are PyTorch's own.
_FIRST_CONNECTION = 5 * 2**28
_COMMON = ("globalTid", "connectionId", "name")
_OF_OPS = ("sequenceNumber", "fwdThreadId", "inputDtypes", "inputShapes", "callchainId")


def add_calls(database: Database, analysis: Analysis) -> None:
    """A row's `connectionId` is the id of a list in CONNECTION_IDS. An op's list has its id."""
    _add_ops(database, analysis)
    first = len(ops_of(analysis))
    for calls in selected_queue_calls(analysis):
        lists = np.arange(first, first := first + len(calls))
        _add_rows(database, _QUEUE, calls, global_threads(calls), lists, Names(calls.name))
        connections = _FIRST_CONNECTION + calls.correlation_id
        database.add("CONNECTION_IDS", {"id": lists, "connectionId": connections})
    frames = TABLES["python_calls"].rows(analysis)
    _add_rows(database, _FRAME, frames, global_threads(frames), None, Names(frames.name))


def global_threads(rows: Any) -> Array:
    return packed(rows.process_id, rows.thread_id)


def _add_rows(database: Database, kind: int, times: Any, *values: Values) -> None:
    columns: dict[str, Values] = {"startNs TEXT": times.start, "endNs TEXT": times.end}
    columns |= dict.fromkeys((*_COMMON, *_OF_OPS))
    columns.update(zip((*_COMMON, *_OF_OPS), values, strict=False))
    database.add("PYTORCH_API", columns | {"type": kind})


def _add_ops(database: Database, analysis: Analysis) -> None:
    ops, rows, strings = ops_of(analysis), selected_ops(analysis), analysis.reader.strings
    kind, kinds = take(ops.kind, rows), ops.kinds
    is_selected, has_list = np.zeros((2, len(ops)), bool)
    is_selected[rows] = True
    for op, connection in _connections(analysis):
        kept = take(is_selected, op, False)
        has_list[op[kept]] = True
        database.add("CONNECTION_IDS", {"id": op[kept], "connectionId": connection[kept]})

    def by_argument(codes: Array) -> Names:
        return Names(strings.labels(lambda c: on_lines(strings.text(c) or "") or None, codes), kind)

    _add_rows(
        database,
        _OP,
        Columns(start=take(ops.start, rows), end=take(ops.end, rows)),
        Numbers(global_threads(kinds), rows=kind),
        Numbers(rows, take(has_list, rows)),
        Names(np.where(kinds.name < 0, strings.codes([""]), kinds.name), kind),
        take(ops.sequence, rows),
        Numbers(kinds.forward_thread, rows=kind),
        by_argument(kinds.types),
        by_argument(kinds.shapes),
        optional(np.where(strings.among(kinds.stack, ""), -1, kinds.stack), kind),
    )
    _add_stacks(database, distinct(take(kinds.stack, kind)))


def _add_stacks(database: Database, codes: Array) -> None:
    """The id of a stack is the code of its text."""
    stacks = [text.split(";") if text else [] for text in map(database.strings.text, codes)]
    columns: dict[str, Values] = {
        "id": np.repeat(codes, np.fromiter(map(len, stacks), np.intp)),
        "stack": [frame for stack in stacks for frame in stack],
        "stackDepth": np.array([depth for stack in stacks for depth in range(len(stack))], int),
    }
    database.add("PYTORCH_CALLCHAINS", columns)


def _connections(analysis: Analysis) -> Iterator[tuple[Array, Array]]:
    """Ops, and an id that each shares with a launch, a marker or the other pass."""
    ops, spans, reader = ops_of(analysis), spans_of(analysis), analysis.reader
    is_launch = reader.strings.among(spans.type_names, "launch")
    is_launch &= spans.calls["level"] == Level.NODE
    rows = where(take(is_launch, spans.code) & selected_calls(analysis))
    threads = take(spans.calls["thread_id"].astype(np.int64), take(spans.code, rows))
    origins = origins_of_calls(analysis, threads, take(spans.begin, rows))
    yield origins.op, reader.connection_ids(rows)

    markers = host_markers(analysis)
    markers = markers.take(selected_markers(analysis).markers & ~markers.is_stamp)
    op = origins_of_calls(analysis, markers.thread_id.astype(np.int64), markers.start_tick).op
    is_marking = reader.strings.start_with(ops.of_kinds("name", op), "mstx_")
    yield op[is_marking], marker_connection_ids(markers.mark_id[is_marking])

    queue = queue_of(analysis)
    last = max(calls.correlation_id.max(initial=0) for calls in (queue.enqueues, queue.dequeues))
    for side in ops.passes(ops.end):
        yield side, np.arange(len(side)) + last + (_FIRST_CONNECTION + 1)
