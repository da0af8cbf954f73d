"""The table `markers`."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, Names, Numbers, nowhere, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._markers.device import occurrences_of
from mscodec.analysis._markers.host import host_markers
from mscodec.analysis._markers.selected import selected_markers
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.records import TxInfo
from mscodec.records._internal import marker_codes


def _rows(analysis: Analysis) -> Columns:
    """Each row's `marker` and `occurrence`, of which one may be -1."""
    found, (markers, is_shown) = occurrences_of(analysis), selected_markers(analysis)
    # A marker that is selected only for its time on the host keeps its first occurrence.
    alone = markers.copy()
    alone[found.marker[is_shown & (found.marker >= 0)]] = False
    is_first = (found.replay == 0) & np.isin(found.device, analysis.reader.devices)
    shown = where(is_shown | is_first & take(alone, found.marker, False))
    alone[found.marker[found.marker >= 0]] = False
    marker = np.append(found.marker[shown], where(alone))
    occurrence = np.append(shown, nowhere(len(marker) - len(shown)))
    order = np.argsort(marker.view(np.uint32), kind="stable")  # -1 comes last
    return Columns(marker=marker[order], occurrence=occurrence[order])


def _with_host_record(analysis: Analysis) -> Any:
    """The vendor has only these."""
    rows: Any = _rows(analysis)
    return rows.take(rows.marker >= 0)


def _at(values: Array, rows: Array, valid: Array | None = None) -> Numbers:
    """Null where there is no row, and where `valid` is false."""
    return Numbers(take(values, rows, 0), rows >= 0 if valid is None else take(valid, rows, False))


def _of_marker(name: str) -> c.Make:
    return lambda a, t: _at(getattr(host_markers(a), name).astype(np.int64), t.marker)


def _of_stamp(name: str) -> c.Make:
    return lambda a, t: _at(getattr(host_markers(a), name), t.marker, host_markers(a).is_stamp)


def _of_occurrence(name: str) -> c.Make:
    return lambda a, t: _at(getattr(occurrences_of(a), name), t.occurrence)


def _host_time(name: str) -> c.Make:
    def make(analysis: Analysis, rows: Any) -> Numbers:
        markers = host_markers(analysis)
        ns = np.where(markers.is_timed, _time(markers, name), NULL)
        return c.times(analysis, None, _or_null(ns, rows.marker), _style(name))

    return make


def _device_time(name: str) -> c.Make:
    def make(analysis: Analysis, rows: Any) -> Numbers:
        found = occurrences_of(analysis)
        ns = _or_null(_time(found, name), rows.occurrence)
        return c.times(analysis, take(found.device, rows.occurrence), ns, _style(name))

    return make


def _time(rows: Any, name: str) -> Array:
    return np.asarray(rows.end - rows.start if name == "duration" else getattr(rows, name))


def _style(name: str) -> str:
    return "micros" if name == "duration" else "stamp"


def _or_null(ns: Array, rows: Array) -> Array:
    return np.where(rows >= 0, take(ns, rows), NULL)


def _name(analysis: Analysis, rows: Any) -> Names:
    return Names(take(host_markers(analysis).name, rows.marker))


def _domain(analysis: Analysis, rows: Any) -> Names:
    return Names(take(analysis.reader.strings.names(host_markers(analysis).domain), rows.marker))


def _event_type(analysis: Analysis, rows: Any) -> Names:
    types = host_markers(analysis).event_type
    return Names(take(analysis.reader.strings.labels(marker_codes.event_name, types), rows.marker))


def _mark_id(analysis: Analysis, rows: Any) -> Numbers:
    markers = host_markers(analysis)
    on_host = _at(markers.mark_id, rows.marker, ~markers.is_stamp)
    on_device = take(occurrences_of(analysis).mark_id, rows.occurrence, 0)
    is_on_device = rows.occurrence >= 0
    return Numbers(np.where(is_on_device, on_device, on_host.values), is_on_device | on_host.valid)


def vendor_domains(analysis: Analysis) -> Array:
    """By row of `HostMarkers`, the code of the domain as the vendor's files name it."""
    markers, strings = host_markers(analysis), analysis.reader.strings
    domains = strings.known_names(markers.domain)
    domains[domains < 0] = strings.code("invalid")
    return np.where(markers.is_stamp, np.int32(-1), domains)


def _device_or_host(analysis: Analysis, rows: Any) -> Names:
    devices = take(occurrences_of(analysis).device, rows.occurrence)
    return Names(analysis.reader.strings.labels(lambda d: "host" if d < 0 else str(d), devices))


def _payload_text(analysis: Analysis, rows: Any) -> Names:
    """A CSV column of numbers that may be missing cannot hold all 64 bits."""
    values, is_stamp, *_ = _of_stamp("payload")(analysis, rows)
    texts = nowhere(len(values))
    texts[is_stamp] = analysis.reader.strings.labels(str, values[is_stamp])
    return Names(texts)


Table(
    "markers",
    "One row for each mark or range of the application, and for each replay of one in a graph.",
    _rows,
    [
        Column("name", "Its message", _name),
        Column("domain", "Its mstx domain", _domain),
        Column("event_type", "`marker`, `marker_ex`, `start/end` or `push/pop`", _event_type),
        Column("start_ns", "Unix time on the host", _host_time("start")),
        Column("duration_ns", "How long it lasted there; 0 for a mark", _host_time("duration")),
        Column("thread_id", "The thread that made it", _of_marker("thread_id")),
        Column("mark_id", "Its number, which its replays share", _mark_id),
        Column("device", "The NPU that reached it, if it has a stream", _of_occurrence("device")),
        Column("stream", "That stream", _of_occurrence("stream")),
        Column("task", "The task that left its first mark there", _of_occurrence("task")),
        Column("replay", "How often the device had reached it before", _of_occurrence("replay")),
        Column("device_start_ns", "Unix time on the device", _device_time("start")),
        Column("device_duration_ns", "How long it lasted there", _device_time("duration")),
        Column("category", "A stamp's category", _of_stamp("category")),
        Column("payload_type", "The type of a stamp's payload", _of_stamp("payload_type")),
        Column("payload", "The raw bits of that payload", _of_stamp("payload")),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(TxInfo,),
    csv=[
        Form(
            "msprof_tx",
            {
                "Device_id": _device_or_host,
                "pid": _of_marker("process_id"),
                "tid": "thread_id",
                "category": "category",
                "event_type": "event_type",
                "payload_type": "payload_type",
                "payload_value": _payload_text,
                "Start_time(us)": "start_ns",
                "End_time(us)": _host_time("end"),
                "message_type": _of_stamp("message_type"),
                "message": "name",
                "domain": lambda a, t: Names(vendor_domains(a), t.marker),
                "Device Start_time(us)": "device_start_ns",
                "Device End_time(us)": _device_time("end"),
            },
            _with_host_record,
        )
    ],
)
