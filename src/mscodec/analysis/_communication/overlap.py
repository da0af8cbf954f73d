"""When communication overlaps computation, and when a device does neither."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Intervals, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._communication.expansion import expanded_streams
from mscodec.analysis._communication.ops import CommunicationOps
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._joining.executions import Tasks
from mscodec.analysis._selection import EVER, outside_of
from mscodec.analysis._tasks import kinds_of, selected_tasks
from mscodec.analysis._windows import windows_of

# Tasks of these types do not extend the device's time in use, unless they are operators.
_OUTSIDE_THE_RANGE = (
    *("KERNEL_AICORE", "KERNEL_AIVEC", "KERNEL_MIX_AIC", "KERNEL_MIX_AIV", "FFTS_PLUS"),
    *("PROFILING_ENABLE", "PROFILING_DISABLE"),
)


class Overlap(NamedTuple):
    computing: Intervals
    communication: Intervals
    #: Communication while nothing computes.
    exposed: Intervals
    free: Intervals

    def within(self, windows: Sequence[tuple[int, int]]) -> Overlap:
        if windows == [EVER]:
            return self
        outside = outside_of(windows)
        return Overlap(*(intervals - outside for intervals in self))


@result
def overlap_of(analysis: Analysis) -> dict[int, Overlap]:
    """The overlap on each device, cut off at the edges of the selection."""
    work, windows = (selected_tasks(analysis), communication_ops(analysis)), windows_of(analysis)
    return {d: overlap_on(analysis, d, *work).within(own) for d, own in windows.items() if own}


def is_named_as_communication(analysis: Analysis) -> Array:
    """By kind. Such kernels carry out a collective."""
    names, strings = kinds_of(analysis).op_name, analysis.reader.strings
    return np.asarray(strings.end_with(names, "AicpuKernel") | strings.end_with(names, "AivKernel"))


def overlap_on(analysis: Analysis, device: int, tasks: Tasks, ops: CommunicationOps) -> Overlap:
    kinds = kinds_of(analysis)
    streams, strings = expanded_streams(analysis), analysis.reader.strings
    here = kinds.device == device
    computes = here & kinds.is_described & (take(streams.of_kernels, kinds.stream, 0) == 0)
    computes &= ~is_named_as_communication(analysis)
    rows = take(computes, tasks.kind, False)
    computing = Intervals.merged(tasks.start[rows], tasks.end[rows])
    communication = Intervals.merged(ops.start[ops.device == device], ops.end[ops.device == device])
    busy = computing | communication
    # The vendor does not know the host type of a bare MIX kernel's outer task, so that counts.
    in_range = ~strings.among(kinds.host_type, *_OUTSIDE_THE_RANGE) | kinds.is_bare & kinds.is_outer
    rows = take(here & in_range, tasks.kind, False)
    starts = np.append(tasks.start[rows], busy.start[:1])
    ends = np.append(tasks.end[rows], busy.end[-1:])
    free = busy.gaps(int(starts.min()), int(ends.max())) if len(starts) else busy
    return Overlap(computing, communication, communication - computing, free)
