"""What the host recorded: CANN_API, MSTX_EVENTS and NPU_OP_MEM."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Names, Numbers, take, where
from mscodec.analysis._internal import (
    TABLES,
    Analysis,
    host_markers,
    selected_markers,
    spans_of,
    vendor_domains,
)
from mscodec.export._database.conventions import (
    ABSENT,
    STAMP_CONNECTION,
    global_tids,
    host_times,
    marker_connection_ids,
)
from mscodec.export._database.writing import Database, Values
from mscodec.records._internal import NONE

_BLOCK_ROWS = 1 << 20


def add_calls(database: Database, analysis: Analysis, selected: Array) -> None:
    spans, reader = spans_of(analysis), analysis.reader
    levels = np.ascontiguousarray(spans.calls["level"])
    tids = global_tids(analysis, spans.calls["thread_id"])
    for start in range(0, len(selected), _BLOCK_ROWS):
        code = take(spans.code, rows := selected[start : start + _BLOCK_ROWS])
        columns: dict[str, Values] = {
            "startNs": host_times(analysis, reader.host_time.ns(take(spans.begin, rows))),
            "endNs": host_times(analysis, reader.host_time.ns(take(spans.end, rows))),
            "type": Numbers(levels, rows=code),
            "globalTid": Numbers(tids, rows=code),
            "connectionId INTEGER PRIMARY KEY": reader.connection_ids(rows),
            "name": Names(spans.names, code),
        }
        database.add("CANN_API", columns, ABSENT)


def add_markers(database: Database, analysis: Analysis) -> None:
    markers, reader = host_markers(analysis), analysis.reader
    has_begun = markers.start >= reader.host_time.begin_ns
    rows = where(selected_markers(analysis).markers & markers.is_timed & has_begun)
    markers, domains = markers.take(rows), take(vendor_domains(analysis), rows)
    tids, is_stamp = global_tids(analysis, markers.thread_id), markers.is_stamp
    connection_ids = np.where(is_stamp, STAMP_CONNECTION, marker_connection_ids(markers.mark_id))
    columns: dict[str, Values] = {
        "startNs": host_times(analysis, markers.start),
        "endNs": host_times(analysis, markers.end),
        "eventType": markers.event_type,
        "rangeId": NONE,
        "category": np.where(is_stamp, markers.category, np.int64(NONE)),
        "message": Names(markers.name),
        "globalTid": tids,
        "endGlobalTid": tids,
        "domainId": Names(np.where(is_stamp, reader.strings.codes([""]), domains)),
        "connectionId": connection_ids,
    }
    database.add("MSTX_EVENTS", columns, ABSENT)


def add_operator_memory(database: Database, analysis: Analysis) -> None:
    if not (table := TABLES["memory_records"]).is_present(analysis):
        return
    rows, strings = table.rows(analysis), analysis.reader.strings
    rows = rows.take(rows.start >= analysis.reader.host_time.begin_ns)
    columns: dict[str, Values] = {
        "operatorName": Names(strings.names(rows.node_id)),
        "addr": rows.addr,
        "type": Names(strings.codes(["allocate", "release"]), (rows.size < 0).astype(np.int32)),
        "size": np.abs(rows.size),
        "timestampNs": host_times(analysis, rows.start),
        "globalTid": global_tids(analysis, rows.thread_id),
        "totalAllocate NUMERIC": rows.total_allocate_memory,
        "totalReserve NUMERIC": rows.total_reserve_memory,
        "component": "GE",
        "deviceId": rows.device_id,
    }
    database.add("NPU_OP_MEM", columns, ABSENT)
