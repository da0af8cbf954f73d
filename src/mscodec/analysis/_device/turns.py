"""The phases of each turn of the AI CPU's communication server, and of the computation it feeds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mscodec._columns import Array, Columns, overlaps
from mscodec.analysis._device.aicpu import aicpu_ids
from mscodec.analysis._reading.reader import Reader
from mscodec.records import AicpuComputeTurn, AicpuServerTurn, Record

#: Each phase lies between two fields of a record.
_BOUNDS: dict[type[Record], dict[str, tuple[str, str]]] = {
    AicpuServerTurn: {
        "StartServer": ("server_start_time", "wait_time"),
        "TaskWaitRequest": ("wait_time", "orchestration_time"),
        "TaskOrchestration": ("orchestration_time", "launch_time"),
        "TaskLaunch": ("launch_time", "launch_done_time"),
        "TaskExecute": ("launch_done_time", "execution_done_time"),
        "Finalize": ("execution_done_time", "server_end_time"),
    },
    AicpuComputeTurn: {
        "WaitCompute": ("wait_time", "start_time"),
        "Compute": ("start_time", "end_time"),
    },
}


class Turns(Columns):
    """A row for each phase of a turn. Times are ns on the device's `Timebase`."""

    stream: Array
    task: Array
    turn: Array
    #: Its name, as a code of `Strings`.
    phase: Array
    start: Array
    end: Array


def find_turns(reader: Reader, device: int, windows: Sequence[tuple[int, int]]) -> Turns:
    """The phases that overlap a window. A phase with a tick of 0 did not take place."""
    time, parts = reader.times[device], []
    for cls, phases in _BOUNDS.items():
        read = reader.columns(cls, None, device)
        ids = aicpu_ids(reader, device, read["stream_word"], read["task_word"])
        for name, (first, last) in phases.items():
            start, end = time.ns(read[first]), time.ns(read[last])
            phase = np.full(len(start), reader.strings.code(name), np.int32)
            keep = (read[first] != 0) & (read[last] != 0) & (end >= time.begin_ns)
            turns = Turns(*ids, read["turn"], phase, start, end)
            parts.append(turns.take(keep & overlaps(windows, start, end)))
    return Turns.concat(parts)
