"""Kernels that have lost their row or their name, even if no file looks damaged."""

from __future__ import annotations

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.expansion import expanded_streams
from mscodec.analysis._device.steps import Step, device_steps
from mscodec.analysis._device.tasks import log_streams
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._losses.absent import report_absent_parts
from mscodec.analysis._losses.launches import IncompleteLaunches, UnmatchedRecords
from mscodec.analysis._losses.streams import DeviceStreams
from mscodec.analysis._reading.reader import Reader
from mscodec.capture import Stream
from mscodec.capture._internal import counted
from mscodec.records import Api, NodeBasicInfo, Record, RuntimeTrack


def report_losses(analysis: Analysis, executions: Executions) -> None:
    reader = analysis.reader
    if report_absent_parts(reader, executions):
        return
    _report_launches(reader, executions)
    has_graphs = not reader.is_partial and not executions.launches.tracks.records.aging.all()
    steps = device_steps(analysis) if has_graphs else []
    is_expanded = expanded_streams(analysis).of_tasks != 0
    for device in reader.devices:
        if logs := [stream for stream, _ in log_streams(reader, device)]:
            streams = DeviceStreams(reader, executions, device, is_expanded)
            _report_device(reader, streams, logs, steps)


def _report_launches(reader: Reader, executions: Executions) -> None:
    launches, no_operator = IncompleteLaunches(reader, executions), "such a kernel is no operator"

    def report(kind: str, lacking: type[Record], found: UnmatchedRecords, *words: str) -> None:
        streams, (noun, fault, effect) = reader.streams(lacking), words
        message = f"{counted(found.count, noun)} {fault}"
        if found.whole_half and not any(s.name.startswith(found.whole_half) for s in streams):
            name = f"{found.whole_half}.{lacking.record_family}.{lacking.record_tag}"
            kind, message = "missing_stream", f"{message}, and there is no {name}"
        _report(reader, kind, streams, found.count, message, effect)

    words = "launch", "with no task track in the span", "no task gets the operator's name"
    report("launch_without_task", RuntimeTrack, launches.spans_without_tracks(), *words)
    words = "NodeBasicInfo record", "in no launch span", "no task gets the operator's info"
    report("info_outside_span", Api, launches.infos_without_spans(), *words)
    words = "kernel", "in a launch with no NodeBasicInfo", no_operator
    report("launch_without_info", NodeBasicInfo, launches.kernels_without_infos(), *words)
    if count := launches.kernels_with_stray_contexts():
        message = "with a context record but no sub-task, which only a MIX kernel has"
        reader.report("stray_context", f"{counted(count, 'kernel')} {message}", no_operator, count)
    if count := launches.kernels_of_other_types():
        message = f"{counted(count, 'kernel')} whose track has the task type of no kernel"
        reader.report("wrong_task_type", message, no_operator, count)
    if count := executions.launches.nodes.spans.crossings:
        message = "that began inside another of the same thread, and ended after it"
        effect = "kernels launched meanwhile may have the name of the wrong operator"
        reader.report(
            "overlapping_launches", f"{counted(count, 'launch')} {message}", effect, count
        )


def _report_device(
    reader: Reader, streams: DeviceStreams, logs: list[Stream], steps: list[Step]
) -> None:
    device, no_row = streams.device, "such a kernel has no row"
    count = len(streams.tasks_without_tracks(streams.is_kernel).lost)
    message = f"{counted(count, 'kernel')} on device {device} with no host record"
    effect = "such a kernel has a time, but no name, and is no operator"
    _report(reader, "task_without_track", reader.streams(RuntimeTrack), count, message, effect)
    if not reader.is_partial:  # a window does not read what it would be missing
        count = len(streams.kernels_without_tasks().lost)
        message = f"{counted(count, 'kernel')} launched on device {device} and not seen to run"
        _report(reader, "track_without_task", logs, count, message, no_row)
        count = max(streams.unended_kernels() - count, 0)  # in a graph, all runs share one track
        message = f"{counted(count, 'kernel')} on device {device} with a begin but no end"
        _report(reader, "unpaired_log", logs, count, message, no_row)
        if count := streams.kernels_of_empty_steps(steps) if steps else 0:
            message = f"about {counted(count, 'kernel')} of steps on device {device} with no logs"
        elif count := streams.graph_runs_without_tasks():
            message = f"{counted(count, 'graph run')} launched on device {device} and not seen"
        _report(reader, "track_without_task", logs, count, message, "their kernels have no row")


def _report(
    reader: Reader, kind: str, lacking: list[Stream], count: int, message: str, effect: str
) -> None:
    """Reports a loss, unless known problems of the `lacking` streams already explain as many."""
    if not count:
        return
    files = {reader.capture._log.relative(path) for stream in lacking for path in stream.paths}
    known = [p for p in reader.capture.problems if p.file in files or p.kind == "ambiguous_task"]
    if count > sum(problem.count for problem in known):
        reader.report(kind, message, effect, count)
