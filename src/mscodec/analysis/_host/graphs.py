"""Captured graphs: the model that a stream belongs to, and the operators recorded at capture."""

from __future__ import annotations

import numpy as np

from mscodec.analysis._columns import Array, Lists, nowhere, packed, rank_in_group
from mscodec.analysis._host.tensors import RAW_TENSOR
from mscodec.analysis._native.gather import take, where
from mscodec.analysis._native.interning import intern_rows
from mscodec.analysis._native.search import KeyIndex
from mscodec.analysis._source import Source
from mscodec.records import CaptureOpInfo, CaptureStreamInfo, VariableCaptureOpInfo


def lanes(device: Array, stream: Array) -> Array:
    return device.astype(np.int32) << 16 | stream.astype(np.int32) & 0xFFFF


class CapturedStreams:
    """The streams of captured graphs. The n-th model on a stream id is its batch n."""

    def __init__(self, source: Source) -> None:
        self.columns: dict[str, Array] = {}
        if not source.streams(CaptureStreamInfo):
            return
        names = ("timestamp", "device_id", "model_stream_id", "original_stream_id", "model_id")
        read = source.columns(CaptureStreamInfo, ("capture_status", *names))
        rows = intern_rows(*(read[name] for name in ("capture_status", *names)))[1]
        rows = rows[read["capture_status"][rows] == 0]
        self.columns = {name: read[name][rows] for name in names}
        lane = lanes(self.columns["device_id"], self.columns["model_stream_id"])
        batch = rank_in_group(intern_rows(lane)[0], self.columns["timestamp"])
        self._index = KeyIndex(packed(lane, batch))

    def model_ids(self, lane: Array, batch: Array, launch_tick: Array) -> Array:
        row = self._index.find(packed(lane, batch))
        row[launch_tick < take(self.columns["timestamp"], row)] = -1
        return take(self.columns["model_id"].astype(np.int32), row)


class CapturedOps:
    """The records of both sizes as one set of columns."""

    def __init__(self, source: Source) -> None:
        self.columns: dict[str, Array] = {}
        self.tensors = Lists.of(np.zeros(0, np.int32), np.zeros(0, RAW_TENSOR))
        if not source.streams(CaptureOpInfo):
            return
        fixed, variable = source.columns(CaptureOpInfo), source.columns(VariableCaptureOpInfo)
        self.tensors = Lists.concat(
            [
                Lists.from_slots(fixed.pop("tensors").view(RAW_TENSOR), fixed["tensor_num"]),
                Lists.of(variable["tensor_num"], variable.pop("tensors").view(RAW_TENSOR)),
            ]
        )
        self.columns = {name: np.concatenate([fixed[name], variable[name]]) for name in fixed}
        self._order = np.argsort(self.columns["timestamp"], kind="stable").astype(np.int32)
        task = self.columns["task_id"] if source.is_wide else self.columns["task_id"] & 0xFFFF
        lane = lanes(self.columns["device_id"], self.columns["stream_id"])
        self._index = KeyIndex(packed(lane, task)[self._order])

    def find(self, lane: Array, task: Array, wanted: Array) -> Array:
        """The last record of each wanted task."""
        found, rows = nowhere(len(lane)), where(wanted)
        found[rows] = take(self._order, self._index.find(packed(lane[rows], task[rows])))
        return found

    def column(self, name: str, rows: Array, otherwise: Array) -> Array:
        """The field of the records in `rows`, and `otherwise` where there is none."""
        if not self.columns:
            return otherwise
        return np.where(rows >= 0, take(self.columns[name], rows), otherwise)
