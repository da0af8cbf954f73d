"""Folders and streams that are missing without a trace. Only other records can show that."""

from __future__ import annotations

from mscodec._columns import take
from mscodec.analysis._device.tasks import log_streams
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._reading.reader import Reader
from mscodec.capture._internal import is_host_profile
from mscodec.records import Api, NodeBasicInfo, Record, RuntimeTrack, TensorInfo

# No machine has more, but damaged tracks can name thousands.
_MOST_DEVICES = 16
_NO_NAMES = "tasks have times, but no names"


def report_absent_parts(reader: Reader, executions: Executions) -> bool:
    """Returns whether the host lacks so much that no launch can be judged."""
    capture, kinds = reader.capture, executions.kinds
    if not capture.folders:  # PyTorch's half alone
        if capture._framework.records("NPU"):
            message = "the NPU was profiled too, but there is no PROF folder"
            remedy = "Copy the whole *_ascend_pt folder."
            reader.report("no_device_data", message, "there are no tasks", remedy=remedy)
        return True
    logged = [d for d in capture.devices if any(s.size for s, _ in log_streams(reader, d))]
    _report_absent_devices(reader, executions, logged)
    if not set(logged) & set(reader.devices):
        return True

    def report(kind: str, message: str, effect: str) -> bool:
        kernels = take(kinds.is_kernel & ~kinds.is_outer, executions.tasks.kind, False).sum()
        reader.report(kind, message, effect, max(kernels, 1))
        return True

    if not capture.host:
        return report("no_host_data", "host/ is missing", _NO_NAMES)
    if not any(s.size for s in capture.streams if s.device is None and s.has_records):
        if kinds.is_kernel.any():  # other tasks need no host record
            report("no_host_data", "host/data has no records", _NO_NAMES)
        return True
    needs: list[tuple[type[Record], str, type[Record], str]] = [
        (RuntimeTrack, "task_track", NodeBasicInfo, _NO_NAMES),
        (Api, "api_event", NodeBasicInfo, "there are no calls, and no operator gets its info"),
    ]
    if capture.level != 0:
        needs.append((NodeBasicInfo, "node_basic_info", TensorInfo, "no kernel is an operator"))
    absent = [
        report(
            "missing_stream", f"host/data has {seen[0].tag}, but no {name} stream for it", effect
        )
        for cls, name, needed_by, effect in needs
        if (seen := reader.streams(needed_by)) and not reader.streams(cls)
    ]
    return any(absent)


def _report_absent_devices(reader: Reader, executions: Executions, logged: list[int]) -> None:
    tracks = executions.launches.tracks
    absent = sorted(set(tracks.devices()) - set(logged))
    if reader.chosen_devices is not None:
        absent = [device for device in absent if device in reader.chosen_devices]
    for device in absent[:_MOST_DEVICES]:
        what = "has no task logs" if device in reader.capture.devices else "is missing"
        reader.report(
            "no_device_data",
            f"the host launched tasks on device {device}, but device_{device}/ {what}",
            "there are no tasks or operators for it",
            len(tracks.on_device(device)),
        )
    if rest := len(absent[_MOST_DEVICES:]):
        message = f"the host's tracks name {rest:,} more devices that have no task logs"
        reader.report("no_device_data", message, "the tracks may be damaged", rest)
    if not logged and not tracks.devices() and not is_host_profile(reader.capture):
        message = "no device folder has task logs"
        if all(stream.device is None for stream in reader.capture.streams):
            message = f"this is a host-only capture: {message}"
        reader.report("no_device_data", message, "there are no tasks or operators")
