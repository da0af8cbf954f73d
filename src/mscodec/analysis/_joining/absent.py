"""Streams that are gone with their markers. Only the streams that depend on them can tell."""

from __future__ import annotations

from mscodec.analysis._device.tasks import log_streams
from mscodec.analysis._source import Source
from mscodec.records import Api, NodeBasicInfo, Record, RuntimeTrack, TensorInfo


def report_absent_streams(source: Source) -> None:
    def need(cls: type[Record], name: str, witness: type[Record], effect: str) -> None:
        if (witnesses := source.streams(witness)) and not source.streams(cls):
            message = f"host/data has {witnesses[0].tag}, but no {name} stream to go with it"
            source.report("missing_stream", message, effect)

    if not any(log_streams(source, device) for device in source.devices):
        return  # there are no tasks that could lack anything
    need(RuntimeTrack, "task_track", NodeBasicInfo, "tasks have times, but no names")
    need(Api, "api_event", NodeBasicInfo, "there are no calls, and no operator gets its info")
    if source.capture.level != 0:
        need(NodeBasicInfo, "node_basic_info", TensorInfo, "no operator gets its type or shapes")
