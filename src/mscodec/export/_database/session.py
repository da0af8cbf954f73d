"""The small tables: where and when the capture was made, and what the enumerations mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from mscodec import records as r
from mscodec._columns import take, where
from mscodec.analysis._internal import Analysis, selected_calls, selected_tasks, spans_of
from mscodec.export._database.conventions import ABSENT, INVALID, UNRECORDED
from mscodec.export._database.writing import Database
from mscodec.records._internal import NONE, VendorEnum, chip_of, marker_codes

_VERSION = {"": "1.2.0", "_MAJOR": "1", "_MINOR": "2", "_MICRO": "0"}
_LEVELS = (r.Level.RUNTIME, r.Level.COMMUNICATION, r.Level.NODE, r.Level.MODEL, r.Level.ACL)
_OVERLAPS = ("COMPUTE", "COMMUNICATION", "COMM_NOT_OVERLAP_COMP", "FREE")
_UNENDED_NS = 30 * 60 * 10**9


def add_session(database: Database, analysis: Analysis, meta_data: Mapping[str, str]) -> None:
    meta_data = {**meta_data, **{f"SCHEMA_VERSION{part}": n for part, n in _VERSION.items()}}
    database.add("META_DATA", {"name TEXT": [*meta_data], "value TEXT": [*meta_data.values()]})
    start, end = _extent(analysis)
    database.add("SESSION_TIME_INFO", {"startTimeNs": start, "endTimeNs": end})
    host = {"hostUid TEXT": host_uid(analysis), "hostName TEXT": _stated(analysis, "hostname", "")}
    database.add("HOST_INFO", host)
    ranks = device_ranks(analysis)
    devices = np.array([*ranks])
    chip = chip_of(analysis.capture.platform).name if analysis.reader.devices else None
    name = "UNKNOWN" if chip is None else "Ascend910A" if chip == "910" else f"Ascend{chip}"
    database.add("NPU_INFO", {"id": devices, "name TEXT": name})
    database.add("RANK_DEVICE_MAP", {"rankId": np.array([*ranks.values()]), "deviceId": devices})


def device_ranks(analysis: Analysis) -> dict[int, int]:
    """By chosen device: the capture's rank, unless it has no rank file and its devices differ.

    -1 is no device, or no rank.
    """
    capture, devices = analysis.capture, analysis.reader.devices or [-1]
    own = {d: rank for d, folder in capture.devices.items() if (rank := folder._rank) is not None}
    if capture._filed_rank is None and len(set(own.values())) > 1:
        return {device: own.get(device, -1) for device in devices}
    return dict.fromkeys(devices, -1 if capture.rank is None else capture.rank)


def host_uid(analysis: Analysis) -> str:
    return _stated(analysis, "hostUid", "0")


def _stated(analysis: Analysis, key: str, default: str) -> str:
    values = (folder.info.get(key) for folder in analysis.capture.folders)
    return next((str(v) for v in values if isinstance(v, str | int) and v != ""), default)


def _extent(analysis: Analysis) -> tuple[int, int]:
    """Of the collection; or if its start is not recorded, of the tasks and calls."""
    capture = analysis.capture
    source = capture.host if capture.host and capture.host.start_ns else capture
    if (start := source.start_ns) is not None:
        return start, source.end_ns or min(start + _UNENDED_NS, 2**63 - 1)
    tasks, spans, rows = selected_tasks(analysis), spans_of(analysis), selected_calls(analysis)
    calls = (analysis.reader.host_time.ns(take(t, where(rows))) for t in (spans.begin, spans.end))
    times = np.concatenate([tasks.start, tasks.end, *calls])
    return (int(times.min()), int(times.max())) if len(times) else (0, 0)


def add_enumerations(database: Database, api_types: Mapping[int, str]) -> None:
    of_hccl = {
        "DATA": r.HcclDataType,
        "LINK": r.LinkType,
        "TRANSPORT": r.TransportType,
        "RDMA": r.RdmaType,
    }
    tables = {
        "API_TYPE": {**_labels(_LEVELS), **api_types},
        **{f"HCCL_{x}_TYPE": _labels(enum) | {UNRECORDED: ABSENT} for x, enum in of_hccl.items()},
        "MEMCPY_OPERATION": _labels(r.CopyDirection) | {INVALID: "other"},
        "MSTX_EVENT_TYPE": marker_codes.EVENT_NAMES,
        "OVERLAP_ANALYSIS_TYPE": dict(enumerate(_OVERLAPS)) | {INVALID: "RESERVE"},
    }
    for name, labels in tables.items():
        ids, names = np.array([*labels]), [*labels.values()]
        database.add(f"ENUM_{name}", {"id INTEGER PRIMARY KEY": ids, "name TEXT": names})


def _labels(members: Iterable[VendorEnum]) -> dict[int, str]:
    return {INVALID if member == NONE else int(member): str(member) for member in members}
