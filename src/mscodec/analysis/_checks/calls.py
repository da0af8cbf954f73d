"""The host's spans, and the launches among them."""

from __future__ import annotations

from collections.abc import Iterator

from mscodec._columns import Array, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._checks.places import place_of
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._losses.launches import IncompleteLaunches
from mscodec.analysis._tasks import executions_of
from mscodec.records import Api


def check(analysis: Analysis) -> Iterator[Finding]:
    def found(rows: Array, kind: str, noun: str, fault: str, effect: str = "") -> Iterator[Finding]:
        if len(rows):
            place = place_of(analysis.reader, Api, int(rows.min()))
            yield finding(kind, len(rows), noun, fault, effect, **place)

    spans, left_out = spans_of(analysis), "such a call is left out, and nothing attaches to it"
    yield from found(spans.unpaired, "unpaired_event", "Event", "with no partner", left_out)
    backward = where(spans.end < spans.begin)
    yield from found(backward, "backward_span", "call", "with the end before the begin", left_out)
    fault = "with begin 0, as when collection starts during a call"
    yield from found(spans.unbegun(), "unbegun_span", "call", fault)

    executions = executions_of(analysis)
    launches, rows = IncompleteLaunches(analysis.reader, executions), spans.nodes.row
    if len(executions.launches.tracks) or len(executions.tasks):  # not if only the host was seen
        fault, effect = "with no task track in the span", "no task gets the operator's name"
        yield from found(
            rows[launches.lacks_track()], "launch_without_task", "launch", fault, effect
        )
    fault, effect = "with a kernel but no NodeBasicInfo in the span", "the kernel is no operator"
    yield from found(rows[launches.lacks_info()], "launch_without_info", "launch", fault, effect)
