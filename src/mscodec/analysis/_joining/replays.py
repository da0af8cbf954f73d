"""A graph's tracks are written once. What launches each of its runs is another task."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, take, where
from mscodec.analysis._joining.executions import Executions
from mscodec.analysis._reading.reader import Reader


def launching_tracks(reader: Reader, executions: Executions) -> Array:
    """By execution: its own track, or in a graph that of the latest task that ran a graph."""
    tasks, kinds = executions.tasks, executions.kinds
    if not (in_graph := executions.launches.tracks.is_static(tasks.track)).any():
        return tasks.track
    executes = take(reader.strings.among(kinds.host_type, "MODEL_EXECUTE"), tasks.kind, False)
    track, device = tasks.track.copy(), take(kinds.device, tasks.kind)
    for number in reader.devices:
        runs, rows = (where((device == number) & own) for own in (executes & ~in_graph, in_graph))
        run = np.searchsorted(tasks.start[runs], tasks.start[rows], "right") - 1
        track[rows] = take(tasks.track[runs], run)
    return track
