"""CANN: the host's calls, a lane for each thread."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, take, where
from mscodec.analysis._internal import Analysis, is_event_call, selected_calls, spans_of
from mscodec.export.timeline._model import (
    LAUNCHES,
    Arg,
    Lane,
    Links,
    Process,
    Slices,
    Text,
    kinds_in_use,
)
from mscodec.records import AclClass, Level

_PREFIXES: dict[int, str] = {
    Level.ACL: "AscendCL",
    Level.MODEL: "Model",
    Level.NODE: "Node",
    Level.COMMUNICATION: "Communication",
    Level.RUNTIME: "Runtime",
}


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    spans, strings, time = spans_of(analysis), analysis.reader.strings, analysis.reader.host_time
    rows = where(selected_calls(analysis))
    kind, used = kinds_in_use(take(spans.code, rows), len(spans.calls))
    calls, type_name = spans.calls[used], spans.type_names[used]
    level, is_acl = calls["level"], calls["level"] == Level.ACL
    threads, lane = np.unique(calls["thread_id"], return_inverse=True)
    start, end = analysis.reader.run(
        lambda: time.ns(take(spans.begin, rows)), lambda: time.ns(take(spans.end, rows))
    )

    def name(level: int, code: int) -> str:
        return f"{_PREFIXES.get(level, 'Api')}@{strings.texts[code]}"

    def item(value: int, is_number: bool) -> str:
        return str(value) if is_number or not value else strings.name(value) or ""

    mode = np.where(is_acl, strings.labels(AclClass.label_of, calls["type"] >> 16), type_name)
    is_number = (level == Level.MODEL) | strings.among(type_name, "step_info")
    constant: dict[str, Array | Text] = {
        "Thread Id": calls["thread_id"],
        "Mode": Text.named(strings, mode),
        "level": Text.labels(lambda n: Level.label_of(n) if n in _PREFIXES else "", level),
        "id": Text.named(strings, np.where(is_acl, type_name, strings.code("0"))),
        "item_id": Text.labels(item, calls["item_id"], is_number),
    }
    ids = analysis.reader.connection_ids(rows)
    yield Slices(
        Process("CANN", 7),
        [Lane(thread, f"Thread {thread}") for thread in threads.tolist()],
        start,
        end,
        kind,
        lane,
        Text.labels(name, level, spans.names[used]),
        [*(Arg(key, values, True) for key, values in constant.items()), Arg("connection_id", ids)],
        sends=[Links(LAUNCHES, ids, (level == Level.NODE) | is_event_call(analysis)[used])],
    )
