"""Captured graphs: the model that a stream belongs to, and the operators recorded at capture."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    KeyIndex,
    Lists,
    group_starts,
    last_before,
    look_up,
    nowhere,
    packed,
    sort_by,
    take,
)
from mscodec.analysis._host.tensors import RAW_TENSOR
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._reading.reader import Reader
from mscodec.records import (
    CaptureOpInfo,
    CaptureOpInfoLegacy,
    CaptureStreamInfo,
    VariableCaptureOpInfo,
    VariableCaptureOpInfoLegacy,
)
from mscodec.records._internal import NONE


def stream_keys(device: Array, stream: Array) -> Array:
    return device.astype(np.int32) << 16 | stream.astype(np.int32) & 0xFFFF


def captured_streams(reader: Reader) -> dict[str, Array]:
    """A row for each time that a graph was given a stream."""
    names = ("timestamp", "device_id", "model_stream_id", "original_stream_id", "model_id")
    read = reader.columns(CaptureStreamInfo, ("capture_status", *names))
    return {name: read[name][read["capture_status"] == 0] for name in names}


class StreamUses:
    """Tells apart the uses of a stream id, which is given out again after its stream's end.

    A use ends when the stream is destroyed, or when another graph is given the id.
    """

    def __init__(self, reader: Reader, tracks: Tracks) -> None:
        made = captured_streams(reader)
        stream = [stream_keys(made["device_id"], made["model_stream_id"])]
        tick = [made["timestamp"]]
        for device in reader.devices:
            flips = tracks.flips(device)
            flips = flips.take(flips.destroys | (flips.task == NONE))  # 32-bit ids have no number
            stream.append(stream_keys(np.full(len(flips), device), flips.stream))
            tick.append(flips.tick + np.uint64(1))
        every_stream = np.concatenate(stream)
        self._streams = KeyIndex(every_stream)
        order, self._ticks, self._offsets = sort_by(
            np.concatenate(tick), self._streams.find(every_stream), len(every_stream)
        )
        # By event, in order of stream and time. A destroyed stream has no model.
        self._model_id = model_id = take(made["model_id"].astype(np.int32), order)
        model_id[order >= len(made["model_id"])] = -1
        is_first = group_starts(every_stream[order])
        before = np.where(is_first, -1, np.roll(model_id, 1))
        begins_use = (model_id < 0) | (before >= 0) & (before != model_id)
        # The first use of a stream is -1, and a later one is known by the event that began it.
        began = np.maximum.accumulate(np.where(begins_use | is_first, np.arange(len(order)), 0))
        self._use = np.where(begins_use[began], began, -1).astype(np.int32)
        self._by_model = KeyIndex(packed(every_stream[order], model_id))

    def at(self, stream: Array, tick: Array) -> tuple[Array, Array]:
        """The use of each stream at a host tick, and the model id of its graph or -1."""
        event = last_before(
            self._ticks, self._offsets, tick, self._streams.find(stream), or_at=True
        )
        return take(self._use, event), take(self._model_id, event)

    def of_model(self, stream: Array, tick: Array, model_id: Array) -> Array:
        """The use in which a stream served a model. If there are several, the tick decides."""
        use, current = self.at(stream, tick)
        model_id = model_id & 0xFFFF  # a stream's record holds no more
        event = self._by_model.find(packed(stream, model_id))
        return np.where((current == model_id) | (event < 0), use, take(self._use, event))


class CapturedOps:
    """The records of both sizes as one set of columns."""

    def __init__(self, reader: Reader) -> None:
        self.columns: dict[str, Array] = {}
        self.tensors = Lists.of(np.zeros(0, np.int32), np.zeros(0, RAW_TENSOR))
        if not reader.streams(CaptureOpInfo):
            return
        fixed = [reader.columns(cls) for cls in (CaptureOpInfo, CaptureOpInfoLegacy)]
        variable = [reader.columns(c) for c in (VariableCaptureOpInfo, VariableCaptureOpInfoLegacy)]
        self.tensors = Lists.concat(
            [Lists.from_slots(p.pop("tensors").view(RAW_TENSOR), p["tensor_num"]) for p in fixed]
            + [Lists.of(p["tensor_num"], p.pop("tensors").view(RAW_TENSOR)) for p in variable]
        )
        for legacy in (fixed[1], variable[1]):
            legacy["attr_id"] = legacy["reserve"] = np.zeros_like(legacy["op_name"])
        self.columns = {n: np.concatenate([p[n] for p in fixed + variable]) for n in fixed[0]}

    def by_track(self, reader: Reader, tracks: Tracks) -> tuple[Array, Array]:
        """For each track, the model id of its graph and the row of its last record; or -1.

        Both are empty if the capture has no graph.
        """
        if not self.columns and not reader.streams(CaptureStreamInfo):
            return nowhere(0), nowhere(0)
        uses, stream = StreamUses(reader, tracks), stream_keys(tracks.device_ids(), tracks.stream)
        use, model_id = uses.at(stream, tracks.tick)
        if not self.columns:
            return model_id, nowhere(0)
        order = np.argsort(self.columns["timestamp"], kind="stable").astype(np.int32)
        ops = {name: column[order] for name, column in self.columns.items()}
        op_stream = stream_keys(ops["device_id"], ops["stream_id"])
        op_use = uses.of_model(op_stream, ops["timestamp"], ops["model_id"])
        op_task = ops["task_id"] if reader.is_wide else ops["task_id"] & 0xFFFF
        rows = look_up((op_stream, op_use, op_task), (stream, use, tracks.task))
        return model_id, take(order, rows)

    def column(self, name: str, rows: Array, otherwise: Array) -> Array:
        """The field of the records in `rows`, and `otherwise` where there is none."""
        if not self.columns:
            return otherwise
        return np.where(rows >= 0, take(self.columns[name], rows), otherwise)
