"""The host's spans, and the launches among them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, Severity, counted
from mscodec.analysis._checks.places import place_of
from mscodec.analysis._columns import Array
from mscodec.analysis._native.gather import put, take, where
from mscodec.records import Api, TaskType

#: These may be done without any task on a device.
_WITHOUT_TASKS = (TaskType.COMMUNICATION, TaskType.INVALID)


def check(analysis: Analysis) -> Iterator[Finding]:
    def found(
        rows: Array, kind: str, noun: str, fault: str, effect: str, severity: Severity = "error"
    ) -> Iterator[Finding]:
        if len(rows):
            yield Finding(
                severity=severity,
                kind=kind,
                message=f"{counted(len(rows), noun)} {fault}",
                effect=effect,
                count=len(rows),
                **place_of(analysis.source, Api, int(rows.min())),
            )

    spans, left_out = analysis.spans, "such a call is left out, and nothing attaches to it"
    yield from found(spans.unpaired, "unpaired_event", "Event", "with no partner", left_out)
    backward = where(spans.end < spans.begin)
    yield from found(backward, "backward_span", "call", "with the end before the begin", left_out)
    fault = "with begin 0, as when collection starts during a call"
    yield from found(spans.unbegun(), "unbegun_span", "call", fault, "", "note")

    no_task, no_info = _incomplete_launches(analysis)
    fault, effect = "with no task track in the span", "no task gets the operator's name"
    yield from found(no_task, "launch_without_task", "launch", fault, effect)
    fault, effect = "with a kernel but no NodeBasicInfo in the span", "the kernel is no operator"
    yield from found(no_info, "launch_without_info", "launch", fault, effect)


def _incomplete_launches(analysis: Analysis) -> tuple[Array, Array]:
    """The rows of launches with basic info and no track, and with a kernel and no basic info."""
    source, launches = analysis.source, analysis.executions.launches
    nodes, tracks, strings = launches.nodes, launches.tracks, source.strings
    spans, count = nodes.spans, len(nodes.spans)
    is_launch = take(strings.among(launches.spans.type_names, "launch"), spans.code, False)

    has_track = put(count, launches.node) >= 0
    if spans.root is not None:  # the task of an outer launch may lie in an inner one
        has_track[spans.root[has_track]] = True
    needs_task = ~np.isin(nodes.records.basics.distinct["task_type"], _WITHOUT_TASKS)
    no_task = is_launch & ~has_track & take(needs_task, nodes.first_basic, False)
    no_task &= bool(len(tracks) or len(analysis.executions.tasks))  # not if only the host was seen

    holders = take(launches.node, where(tracks.is_kernel()))
    no_info = is_launch & (put(count, holders) >= 0) & (nodes.first_basic < 0)
    no_info &= not source.is_level_0
    items = strings.names(launches.spans.calls["item_id"][spans.code[no_info]])
    no_info[no_info] = ~strings.test(items, lambda name: name.startswith("Lccl"))
    return spans.row[no_task], spans.row[no_info]
