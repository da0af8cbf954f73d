"""Streams that are gone with their markers. Only the streams that depend on them can tell."""

from __future__ import annotations

from mscodec.analysis._columns import Array, nowhere
from mscodec.analysis._device.tasks import log_streams
from mscodec.analysis._host.launches import Launches
from mscodec.analysis._joining.facts import Facts
from mscodec.analysis._native.gather import put, take
from mscodec.analysis._source import Source
from mscodec.records import Api, NodeBasicInfo, Record, RuntimeTrack, TensorInfo

_FEW = 8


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


def report_absent_halves(source: Source, launches: Launches, facts: Facts) -> None:
    """An aging stream without its unaging one, or the reverse, is usual. So this is said only
    where launches show that records are lacking."""

    def half_is_absent(cls: type[Record]) -> bool:
        return len({stream.aging for stream in source.streams(cls)}) == 1

    def report(cls: type[Record], count: int, what: str, effect: str) -> None:
        if count:
            (stream, *_), absent = source.streams(cls), {True: "unaging", False: "aging"}
            name = f"{absent[bool(stream.aging)]}.{stream.family}.{stream.tag}"
            source.report(
                "missing_stream", f"{count} {what}, and there is no {name}", effect, count
            )

    nodes, tracks, basics = launches.nodes, launches.tracks, launches.nodes.records.basics
    described = nodes.first_basic >= 0
    if half_is_absent(RuntimeTrack) and (facts.track < 0).any():
        count = _unless_few(described & (put(len(described), launches.node) < 0))
        report(
            RuntimeTrack, count, "operators' launches have no track", "their tasks have no names"
        )
    kernel_kinds = take(tracks.of_kernel, facts.track, False)
    if (
        half_is_absent(NodeBasicInfo)
        and not source.is_level_0
        and (kernel_kinds & (facts.basic < 0)).any()
    ):
        agings = {stream.aging for stream in source.streams(NodeBasicInfo)}
        of_that_half = tracks.of_kernel & (tracks.records.aging != agings.pop())
        bare = take(of_that_half, tracks.code, False) & take(~described, _each(launches), False)
        count = _unless_few(bare)
        report(NodeBasicInfo, count, "launches have no basic info", "they are no operators")
    if half_is_absent(Api) and (kernel_kinds & (facts.node < 0)).any():
        count = _unless_few(nodes.spans.around(basics) < 0)
        report(Api, count, "basic infos lie in no launch", "those operators lack their info")


def _each(launches: Launches) -> Array:
    """The node span of each track."""
    return launches.node if len(launches.node) else nowhere(len(launches.tracks))


def _unless_few(lacking: Array) -> int:
    """The stop of collection may cut off a launch or two on each thread."""
    count = int(lacking.sum())
    return count if count > _FEW else 0
