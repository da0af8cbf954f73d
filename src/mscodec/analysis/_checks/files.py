"""The losses in a capture's files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._device.tasks import log_streams
from mscodec.analysis._tasks import executions_of
from mscodec.capture import Capture
from mscodec.capture._internal import METADATA, stated_size, torch_files


def read_everything(capture: Capture) -> int:
    """Makes the capture's `problems` complete. The result is the number of sound records."""
    for folder in capture.folders:
        _ = folder.info, folder.sample, folder.start_info, folder.end_info, folder.clock
    _ = capture.names, capture.type_names
    records = 0
    for stream in capture.streams:
        if stream.has_records:
            records += stream.count()
        elif not stream.is_dictionary:  # its records are unknown, but its markers can be checked
            account, expected = stream._cursor()._account, 0
            for piece in stream._slices:
                account.missing_before(piece, expected)
                expected = piece.number + 1
            account.check_sizes(stream._slices, 0)
            account.close()
    return records + sum(file.count() for file in capture._framework.files.values() if file.format)


def check(analysis: Analysis) -> Iterator[Finding]:
    capture, normal = analysis.capture, set()
    if capture.folders and _is_host_only(analysis):
        normal.add("no_device_data")
        if capture.end_ns is None:  # the dictionaries come last, with end_info
            normal.add("missing_type_names")
    for problem in capture.problems:
        yield Finding(**asdict(problem), severity="note" if problem.kind in normal else None)
    yield from _rewritten_text(capture)
    yield from _missing_ops(capture)
    if capture.end_ns is None:
        message = "there is no end_info: the job was still running, or did not stop profiling"
        yield Finding(kind="no_end", message=message)


def _is_host_only(analysis: Analysis) -> bool:
    """No device has logs, and none was given any work."""
    reader, tracks = analysis.reader, executions_of(analysis).launches.tracks
    if any(log_streams(reader, device) for device in reader.devices):
        return False
    return bool(reader.strings.start_with(tracks.host_type, "PROFIL").all())


def _missing_ops(capture: Capture) -> Iterator[Finding]:
    """torch_npu may delete all of FRAMEWORK, but never a part."""
    framework, effect = capture._framework, "tasks lead to no op"
    if not framework.files and framework.records("CPU"):
        message = "PyTorch's ops were recorded too, but there is no FRAMEWORK folder"
        yield Finding(kind="no_framework", message=message, effect=effect)
    elif framework.files and framework.records("CPU") and not framework.has(torch_files.OPS):
        message = f"PyTorch's ops were recorded, but {torch_files.OPS} is missing or empty"
        remedy = "Copy the whole FRAMEWORK folder, once profiling has stopped."
        yield Finding(kind="missing_stream", message=message, effect=effect, remedy=remedy)


def _rewritten_text(capture: Capture) -> Iterator[Finding]:
    """People indent and anonymise text files. A file that no longer reads is a problem already."""
    paths = [folder._metadata.path_of(name) for folder in capture.folders for name in METADATA]
    paths += [path for stream in capture.streams if stream.is_dictionary for path in stream.paths]
    damaged = {problem.file for problem in capture.problems}
    changed = [
        (file, path.stat().st_size, stated)
        for path in paths
        if (file := capture._log.relative(path)) not in damaged
        and path.is_file()
        and (stated := stated_size(path)) not in (None, path.stat().st_size)
    ]
    if count := len(changed):
        file, size, stated = changed[0]
        fault = "changed in size, but still readable"
        example = f"it has {size} bytes, and its .done marker says {stated}"
        yield finding("rewritten_text", count, "text file", fault, file=file, example=example)
