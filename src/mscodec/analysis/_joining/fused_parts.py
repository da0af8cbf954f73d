"""The parts of a wide chip's fused tasks, each with its execution."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Columns, nowhere
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._device.parts import read_fused_parts
from mscodec.analysis._joining.runs import RunsById
from mscodec.analysis._tasks import executions_of
from mscodec.records import WideEntryType

#: Where a part runs and on which die, by the bit length of its `kinds`.
_UNITS = ("UNKNOWN", "CPU", "AICPU", "AICORE", "CCU", "CCU")
_DIES = np.array([-1, -1, -1, -1, 0, 1], np.int32)


class FusedParts(Columns):
    """Times are ns on the device's `Timebase`. Texts are codes of `Strings`."""

    device: Array
    execution: Array
    task: Array
    unit: Array
    device_type: Array
    accelerator: Array
    #: These two are -1 for a part that is not on a CCU.
    die: Array
    mission: Array
    start: Array
    end: Array


@result
def fused_parts_of(analysis: Analysis) -> FusedParts:
    return FusedParts.concat([_parts(analysis, d) for d in analysis.reader.devices or [-1]])


def _parts(analysis: Analysis, device: int) -> FusedParts:
    reader = analysis.reader
    read = read_fused_parts(reader, device)
    task, begin, end = read["task_id"], read["begin_time"], read["end_time"]
    devices, execution = np.full(len(task), device, np.int32), nowhere(0)
    if len(task):
        executions = executions_of(analysis)
        execution = RunsById(executions.tasks, executions.kinds, device).find(task, begin, end)
    highest = np.frexp(read["kinds"])[1]
    return FusedParts(
        device=devices,
        execution=execution,
        task=task,
        unit=reader.strings.labels(_UNITS.__getitem__, highest),
        device_type=reader.strings.labels(WideEntryType.label_of, read["entry_type"]),
        accelerator=read["accelerator_id"].astype(np.int32),
        die=_DIES[highest],
        mission=np.where(_DIES[highest] >= 0, read["mission_id"].astype(np.int32), np.int32(-1)),
        start=reader.times.ns(devices, begin),
        end=reader.times.ns(devices, end),
    )
