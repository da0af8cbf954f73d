"""Python's calls, from the tracer's records, and the pauses of its garbage collector."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    KeyIndex,
    Strings,
    intern_rows,
    rank_in_group,
    sort_by,
    take,
    where,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._torch.reading import as_ticks, read_file, report_odd_kinds
from mscodec.analysis._torch.trees import pair_frames
from mscodec.capture._internal import counted, torch_files

#: Between the class and the identity in the name of a module's call.
_MODULE = "######"
_C_CALL = 2


class PythonCalls(Columns):
    """By thread, in order of start."""

    start: Array
    end: Array
    thread_id: Array
    process_id: Array
    name: Array
    #: Its place among the calls and returns of its thread, and that of its caller or -1.
    call_id: Array
    parent_id: Array
    #: Which of the thread's modules of its class it calls, or -1.
    module: Array
    is_builtin: Array


@result
def python_calls(analysis: Analysis) -> PythonCalls:
    fields = ("time", "thread_id", "process_id", "key", "kind")
    records = read_file(analysis, torch_files.TRACER, fields)
    records = report_odd_kinds(analysis, torch_files.TRACER, records, 4)
    thread, first = intern_rows(records.thread_id)
    order, _, offsets = sort_by(as_ticks(records.time), thread, len(first))
    is_call = take(records.kind, order) % 2 == 0
    ends, parents = (column[is_call] for column in pair_frames(is_call, offsets))
    rows = order[is_call]
    calls, thread = records.take(rows), thread[rows]
    name, module = _name_modules(analysis.reader.strings, thread, _names(analysis, calls.key))
    return PythonCalls(
        calls.time,
        take(records.time, take(order, ends)),
        calls.thread_id,
        calls.process_id,
        name,
        where(is_call) - offsets[thread],
        np.where(parents >= 0, parents - offsets[thread], np.int32(-1)),
        module,
        calls.kind == _C_CALL,
    )


@result
def collector_pauses(analysis: Analysis) -> Any:
    return read_file(analysis, torch_files.PAUSES, ("start", "end", "process_id"))


def _names(analysis: Analysis, keys: Array) -> Array:
    known = read_file(analysis, torch_files.TRACER_NAMES, ("key", "name"))
    names = take(known.name, KeyIndex(known.key).find(keys))
    if len(lost := where(names < 0)):
        names[lost] = analysis.reader.strings.labels(str, keys[lost].view(np.uint64))
        message = f"{torch_files.TRACER_NAMES} has no name for {counted(len(lost), 'Python call')}"
        remedy = "Copy the whole FRAMEWORK folder, once profiling has stopped."
        analysis.reader.report(
            "unnamed_hash", message, "they show as numbers", len(lost), remedy=remedy
        )
    return names


def _name_modules(strings: Strings, thread: Array, name: Array) -> tuple[Array, Array]:
    """The modules of a class are numbered on each thread, in order of their first call."""
    pair, first = intern_rows(thread, name)
    shown, number = name[first], np.full(len(first), -1, np.int32)
    own = where(strings.test(shown, lambda text: _MODULE in text))
    classes = strings.labels(lambda code: strings.texts[code].partition(_MODULE)[0], shown[own])
    number[own] = rank_in_group(intern_rows(thread[first[own]], classes)[0])
    shown[own] = strings.labels(
        lambda code, k: f"nn.Module: {strings.texts[code]}_{k}", classes, number[own]
    )
    return take(shown, pair), take(number, pair)
