"""TASK, and the tables that describe its rows. A globalTaskId is a row among all executions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec._columns import Array, Names, Numbers, take, where
from mscodec.analysis._internal import (
    Analysis,
    copies_of,
    executions_of,
    expanded_streams,
    kinds_of,
    occurrences_of,
    selected_markers,
    tensor_sets_of,
    tensors_of,
)
from mscodec.export._csv.tensors import side_cells
from mscodec.export._database.conventions import (
    ABSENT,
    INVALID,
    device_times,
    global_pid,
    marker_connection_ids,
    or_none,
)
from mscodec.export._database.rows import connection_ids
from mscodec.export._database.writing import Database, Values
from mscodec.records import CopyDirection
from mscodec.records._internal import NONE


def add_tasks(database: Database, analysis: Analysis, executions: Array) -> None:
    database.add_index("TaskIndex", "TASK", "startNs", "globalTaskId")
    database.add("TASK", _executions(analysis, executions), ABSENT)
    database.add("TASK", _device_markers(analysis))


def _executions(analysis: Analysis, rows: Array) -> dict[str, Values]:
    tasks, kinds, strings = (
        executions_of(analysis).tasks,
        kinds_of(analysis),
        analysis.reader.strings,
    )
    tasks = tasks if len(rows) == len(tasks) else tasks.take(rows)
    device = take(kinds.device, tasks.kind)
    is_unnamed = strings.test(kinds.device_type, str.isdecimal)
    device_type = np.where(is_unnamed, strings.codes(["Other"]), kinds.device_type)
    by_host = kinds.has_host & ~strings.among(kinds.host_type, "FFTS_PLUS")
    return {
        "startNs": device_times(analysis, device, tasks.start),
        "endNs": device_times(analysis, device, tasks.end),
        "deviceId": device,
        "connectionId": connection_ids(analysis, tasks.track),
        "globalTaskId": rows,
        "globalPid": global_pid(analysis),
        "taskType": Names(np.where(by_host, kinds.host_type, device_type), tasks.kind),
        "contextId": or_none(tasks.context),
        "streamId": Numbers(or_none(kinds.stream), rows=tasks.kind),
        "taskId": tasks.task,
        "modelId": Numbers(kinds.model_id, rows=tasks.kind),
    }


def _device_markers(analysis: Analysis) -> dict[str, Values]:
    found = occurrences_of(analysis)
    has_begun = found.start >= analysis.reader.times.begin_ns(found.device)
    found = found.take(rows := where(selected_markers(analysis).occurrences & has_begun))
    return {
        "startNs": device_times(analysis, found.device, found.start),
        "endNs": device_times(analysis, found.device, found.end),
        "deviceId": found.device,
        "connectionId": marker_connection_ids(found.mark_id),
        "globalTaskId": rows.astype(np.int64) + len(executions_of(analysis).tasks),
        "globalPid": global_pid(analysis),
        "taskType": "MsTx",
        "contextId": NONE,
        "streamId": found.stream,
        "taskId": found.task,
        "modelId": found.model_id,
    }


def compute_kinds(analysis: Analysis) -> Array:
    """Which kinds are those of COMPUTE_TASK_INFO."""
    return np.asarray(kinds_of(analysis).is_described & ~_schedules(analysis))


def _schedules(analysis: Analysis) -> Array:
    """Which kinds are kernels that queue communication on the device."""
    kinds, strings = kinds_of(analysis), analysis.reader.strings
    on_stream = take(expanded_streams(analysis).of_kernels, kinds.stream, 0) != 0
    by_name = strings.end_with(kinds.op_name, "AicpuKernel")
    return np.asarray(kinds.is_described & (on_stream | by_name))


def _of_kinds(analysis: Analysis, executions: Array, is_wanted: Array) -> Array:
    kind = take(executions_of(analysis).tasks.kind, executions)
    return take(executions, where(take(is_wanted, kind, False)))


def add_descriptions(database: Database, analysis: Analysis, executions: Array) -> None:
    kinds, strings = kinds_of(analysis), analysis.reader.strings
    rows = _of_kinds(analysis, executions, compute_kinds(analysis))
    kind = take(executions_of(analysis).tasks.kind, rows)
    sets = tensor_sets_of(analysis, rows)
    attributes = np.where(kinds.attributes < 0, strings.codes([""]), kinds.attributes)
    described: dict[str, Values] = {
        "name": Names(kinds.op_name, kind),
        "globalTaskId INTEGER PRIMARY KEY": rows,
        "blockNum": Numbers(kinds.blocks, rows=kind),
        "mixBlockNum": Numbers(kinds.mix_blocks, rows=kind),
        "taskType": Names(kinds.task_type, kind),
        "opType": Names(kinds.op_type, kind),
        **{head: Names(codes, sets) for head, codes in _tensor_texts(analysis)},
        "attrInfo": Names(attributes, kind),
        "opState": Names(kinds.state, kind),
        "hf32Eligible": Names(take(strings.codes(["NO", "YES"]), kinds.hf32.astype("i4")), kind),
        "gridDim": Names(kinds.grid_dim, kind),
        "blockDim": Names(kinds.block_dim, kind),
    }
    database.add("COMPUTE_TASK_INFO", described, ABSENT)

    rows = _of_kinds(analysis, executions, _schedules(analysis))
    kind = take(executions_of(analysis).tasks.kind, rows)
    scheduling: dict[str, Values] = {
        "name": Names(kinds.op_name, kind),
        "globalTaskId INTEGER PRIMARY KEY": rows,
        "taskType": Names(kinds.task_type, kind),
        "opType": Names(kinds.op_type, kind),
    }
    database.add("COMMUNICATION_SCHEDULE_TASK_INFO", scheduling, ABSENT)


def _tensor_texts(analysis: Analysis) -> Iterator[tuple[str, Array]]:
    """By set, as in op_summary. Shapes keep their quotes."""
    strings = analysis.reader.strings
    for name, side in zip(("input", "output"), tensors_of(analysis), strict=True):
        shapes, data_types, formats = side_cells(strings, side, b'"')
        for head, part in (("Formats", formats), ("DataTypes", data_types), ("Shapes", shapes)):
            assert part.texts is not None
            yield name + head, take(strings.texts.add_pieces(*part.texts.pieces()), part.values)


def add_copies(database: Database, analysis: Analysis, executions: Array) -> None:
    if not (copies := copies_of(analysis)):
        return
    strings = analysis.reader.strings
    rows = _of_kinds(
        analysis, executions, strings.among(kinds_of(analysis).host_type, "MEMCPY_ASYNC")
    )
    size, direction = (take(c, take(executions_of(analysis).tasks.track, rows)) for c in copies)
    operation = np.full(len(rows), INVALID)
    for known in CopyDirection:
        operation[strings.among(direction, str(known))] = known
    columns = {
        "globalTaskId NUMERIC": rows,
        "size NUMERIC": np.where(direction < 0, 0, size),
        "memcpyOperation NUMERIC": operation,
    }
    database.add("MEMCPY_INFO", columns)
