"""The stream and task ids in the AI CPU's records."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, KeyIndex, take
from mscodec.analysis._device.logs import streams_and_tasks
from mscodec.analysis._host.tracks import TrackStreams
from mscodec.analysis._reading.reader import Reader
from mscodec.records import AicpuTaskInfo


def aicpu_ids(reader: Reader, device: int, streams: Array, tasks: Array) -> tuple[Array, Array]:
    """The ids that two words stand for. A wide chip's are plain, and a track knows better."""
    if not reader.is_wide or not len(tasks):
        return streams_and_tasks(streams, tasks, reader.is_expanded)
    tracks = TrackStreams(reader, device)
    if tasks.itemsize == 2 and tracks.last_id > 0xFFFF:  # these bits may be another task's id
        return streams.astype(np.int32), tasks.astype(np.uint32)
    launched_on = tracks.of(tasks)
    return np.where(launched_on >= 0, launched_on, streams), tasks.astype(np.uint32)


def queued_tasks(reader: Reader, device: int) -> dict[str, Array]:
    """The fields of the `AicpuTask` entries that are not empty."""
    both = reader.columns(AicpuTaskInfo, ("tasks",), device)["tasks"].reshape(-1)
    used = both["group_name"] != 0
    return {name: both[name][used] for name in both.dtype.names or ()}


def expanded_task_streams(reader: Reader, device: int, tasks: Array) -> Array:
    """On a wide chip, the streams on which the AI CPU queued these tasks; else -1."""
    queued = queued_tasks(reader, device)
    return take(queued["stream_word"].astype(np.int32), KeyIndex(queued["task_word"]).find(tasks))
