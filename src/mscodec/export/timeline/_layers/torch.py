"""Python: its calls, PyTorch's ops, their queue and their memory, on a lane for each thread."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, intern_rows, put, take, where
from mscodec.analysis._internal import (
    TABLES,
    WORKSPACE,
    Analysis,
    has_ops,
    ops_of,
    queue_of,
    selected_ops,
    selected_queue_calls,
    task_origins,
    work_of,
)
from mscodec.export._text.arguments import on_lines
from mscodec.export.timeline._model import (
    Arg,
    Counter,
    Drawing,
    Lane,
    Links,
    Process,
    Slices,
    Text,
    kinds_in_use,
)

_TO_DEVICE = Links("async_npu", np.zeros(0, np.int32), name="torch_to_npu")
_ARGS = {
    "Input Dims": "shapes",
    "Input type": "types",
    "Call stack": "stack",
    "Module Hierarchy": "modules",
    "flops": "extra",
}
_ON_LINES = ("shapes", "types", "stack")


def draw_ops(analysis: Analysis, vendor: bool) -> Iterator[Drawing]:
    if has_ops(analysis):
        yield _ops(analysis, vendor)
    if TABLES["torch_memory"].is_present(analysis) and not vendor:
        yield from _memory(analysis)


def draw_queue(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    if not analysis.capture._framework.files:
        return
    enqueues, dequeues = selected_queue_calls(analysis)
    # The vendor puts the queue's thread below the others.
    threads = (ops_of(analysis).kinds.thread_id, enqueues.thread_id, dequeues.thread_id)
    last = max(int(own.max(initial=0)) for own in threads) + 1
    for side, calls, place in (("enqueue", enqueues, None), ("dequeue", dequeues, last)):
        kind, first = intern_rows(calls.thread_id, calls.name)
        ids = calls.correlation_id
        links = [Links("async_task_queue", ids, name="enqueue_to_dequeue", is_one_to_one=True)]
        lanes, lane = _lanes(calls.thread_id[first], "queue", place)
        yield Slices(
            _process(analysis),
            lanes,
            calls.start,
            calls.end,
            kind,
            lane,
            Text.named(analysis.reader.strings, calls.name[first]),
            [Arg("correlation_id", ids)],
            _category(side, len(first)),
            sends=links if calls is enqueues else (),
            receives=links if calls is dequeues else (),
        )


def draw_python(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    if TABLES["python_calls"].is_present(analysis):
        yield _python_calls(analysis)
    if TABLES["gc_pauses"].is_present(analysis) and len(rows := TABLES["gc_pauses"].rows(analysis)):
        pid, device = int(rows.process_id[0]) % 2**32, min(analysis.capture.devices, default=0)
        process = Process("Python GC", 1, is_torch=True, pid=pid * 1024 + 32 + device % 32)
        kind, lane = np.zeros(len(rows), np.int32), np.zeros(1, np.int32)
        lanes, name = [Lane(pid, "Python GC")], Text.of(["GC"])
        yield Slices(process, lanes, rows.start, rows.end, kind, lane, name, category=name)


def from_ops(analysis: Analysis, executions: Array, *, are_tasks: bool) -> Links:
    """What tasks receive from the ops that launched them; or communication ops, by a first task."""
    op = task_origins(analysis).op
    if are_tasks:
        work = work_of(analysis)
        op = put(len(op), work.execution[work.kind >= 0], work.op[work.kind >= 0])
    return _TO_DEVICE.with_keys(take(op, executions))


def _process(analysis: Analysis) -> Process:
    pids = ops_of(analysis).kinds.process_id[:1].tolist()
    if not pids:
        pids = TABLES["python_calls"].rows(analysis).process_id[:1].tolist()
        pids += queue_of(analysis).enqueues.process_id[:1].tolist()
    return Process("Python", 0, is_torch=True, pid=[*pids, 0][0] % 2**32)


def _lanes(threads: Array, part: str, place: int | None = None) -> tuple[list[Lane], Array]:
    distinct, lane = np.unique(threads, return_inverse=True)
    return [Lane(t, f"Thread {t}", part, sort_index=place) for t in distinct.tolist()], lane


def _category(name: str, count: int) -> Text:
    return Text(np.zeros(count, np.int32), [name])


def _ops(analysis: Analysis, vendor: bool) -> Slices:
    ops, rows, strings = ops_of(analysis), selected_ops(analysis), analysis.reader.strings

    def selected(column: Array) -> Array:
        return column if len(rows) == len(ops) else take(column, rows)

    kind, used = kinds_in_use(selected(ops.kind), len(ops.kinds))
    kinds = ops.kinds.take(used)
    args = [
        Arg("Sequence number", selected(ops.sequence)),
        Arg("Fwd thread id", kinds.forward_thread, True),
    ]
    for key, name in _ARGS.items():
        if (has_text := (codes := getattr(kinds, name)) >= 0).any():
            text = Text.named(strings, codes)
            if vendor and name in _ON_LINES:
                text.texts = list(map(on_lines, text.texts))
            args.append(Arg(key, text, True, has_text))
    forward, backward = ops.passes(ops.start)
    if vendor:  # which links only ops of different threads
        crosses = ops.of_kinds("thread_id", forward) != ops.of_kinds("thread_id", backward)
        forward, backward = forward[crosses], backward[crosses]

    def passes(own: Array) -> Links:
        keys = np.full(len(ops), -1, np.int64)
        keys[own] = ops.sequence[own]
        return Links("fwdbwd", selected(keys), name="fwdbwd", is_one_to_one=True)

    lanes, lane = _lanes(kinds.thread_id, "ops")
    return Slices(
        _process(analysis),
        lanes,
        selected(ops.start),
        selected(ops.end),
        kind,
        lane,
        Text.named(strings, kinds.name),
        args,
        _category("cpu_op", len(kinds)),
        sends=[passes(forward), _TO_DEVICE.with_keys(rows)],
        receives=[passes(backward)],
    )


def _python_calls(analysis: Analysis) -> Slices:
    calls = TABLES["python_calls"].rows(analysis)
    kind, first = intern_rows(calls.thread_id, calls.name, calls.module)
    lanes, lane = _lanes(calls.thread_id[first], "Python")
    args = [
        Arg("Python id", calls.call_id),
        Arg("Python parent id", np.maximum(calls.parent_id, 0)),
        Arg("Python module id", calls.module[first], True, calls.module[first] >= 0),
    ]
    name = Text.named(analysis.reader.strings, calls.name[first])
    category = _category("python_function", len(first))
    return Slices(
        _process(analysis), lanes, calls.start, calls.end, kind, lane, name, args, category
    )


def _memory(analysis: Analysis) -> Iterator[Counter]:
    records = TABLES["torch_memory"].rows(analysis)
    pool, first = intern_rows(records.device, records.component == WORKSPACE)
    for number, row in enumerate(first.tolist()):
        own = records.take(where(pool == number))
        part = "workspace " if records.component[row] == WORKSPACE else ""
        name = f"NPU {records.device[row]} {part}"
        for total in ("allocated", "reserved"):
            yield Counter(_process(analysis), name + total, "bytes", own.time, getattr(own, total))
