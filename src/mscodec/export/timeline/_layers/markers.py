"""Markers: the application's marks and ranges, on their threads and on their streams."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, intern_rows, take, where
from mscodec.analysis._internal import (
    Analysis,
    host_markers,
    occurrences_of,
    selected_markers,
    vendor_domains,
)
from mscodec.export.timeline._layers import hardware
from mscodec.export.timeline._model import Arg, Lane, Links, Process, Slices, Text
from mscodec.records._internal import marker_codes

_CATEGORY = "MsTx"
_FIRST_VENDOR_ID = 4_000_000_001


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    markers, found = host_markers(analysis), occurrences_of(analysis)
    selected, reader = selected_markers(analysis), analysis.reader
    # The vendor also leaves out a range that was open when collection began.
    has_begun = (markers.start if vendor else markers.end) >= reader.host_time.begin_ns
    if len(rows := where(selected.markers & markers.is_timed & has_begun)):
        yield _on_host(analysis, rows)
    has_begun = (found.start if vendor else found.end) >= reader.times.begin_ns(found.device)
    for device in reader.devices:
        if len(rows := where(selected.occurrences & has_begun & (found.device == device))):
            yield _on_device(analysis, device, rows)


def _on_host(analysis: Analysis, rows: Array) -> Slices:
    markers, strings = host_markers(analysis).take(rows), analysis.reader.strings
    domain, is_stamp = vendor_domains(analysis)[rows], markers.is_stamp
    kind, first = intern_rows(markers.thread_id, markers.name, markers.event_type, domain)
    kinds = markers.take(first)
    args = [
        Arg("event_type", Text.labels(marker_codes.event_name, kinds.event_type), True),
        Arg("domain", Text.named(strings, domain[first]), True, ~kinds.is_stamp),
    ]
    if is_stamp.any():
        args += [
            Arg("Category", Text.labels(str, markers.category), present=is_stamp),
            Arg("Payload_type", markers.payload_type, present=is_stamp),
            Arg("Payload_value", markers.payload, present=is_stamp),
            Arg("Message_type", markers.message_type, present=is_stamp),
        ]
    threads, lane = np.unique(kinds.thread_id, return_inverse=True)
    keys = np.where(is_stamp, -1, markers.mark_id.view(np.int64))
    return Slices(
        Process(_program_name(analysis), 6),
        [Lane(thread, f"Thread {thread}") for thread in threads.tolist()],
        markers.start,
        markers.end,
        kind,
        lane,
        Text.named(strings, kinds.name),
        args,
        sends=[Links(_CATEGORY, keys, ~kinds.is_stamp, _FIRST_VENDOR_ID)],
    )


def _program_name(analysis: Analysis) -> str:
    stated = (folder.info.get("pid_name") for folder in analysis.capture.folders)
    return next((name for name in stated if name and isinstance(name, str)), "Markers")


def _on_device(analysis: Analysis, device: int, rows: Array) -> Slices:
    found = occurrences_of(analysis).take(rows)
    name = take(host_markers(analysis).name, found.marker)
    kind, first = intern_rows(found.stream, name)
    streams = found.stream[first]
    lanes, lane = hardware.stream_lanes(streams, hardware.logical_streams(analysis), "markers")
    return Slices(
        hardware.process(device),
        lanes,
        found.start,
        found.end,
        kind,
        lane,
        Text.named(analysis.reader.strings, name[first]),
        [Arg("Physic Stream Id", streams, True), Arg("Task Id", found.task)],
        receives=[Links(_CATEGORY, found.mark_id.view(np.int64))],
    )
