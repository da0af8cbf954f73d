"""The headline capture: a 910B that serves a model, with counters, many names and many shapes."""

from __future__ import annotations

from pathlib import Path

import numpy as np

import mscodec as ms
from mscodec import records as r
from mscodec.capture import CaptureSettings

NAMES = 400
#: Enough that the ids of a million tasks do not wrap.
_STREAMS, _BLOCK, _THREAD = 20, 100_000, 4242
_FIRST_TICK, _LAUNCH, _ACL_CALL, _RUNTIME_CALL = 10**9, 5, 0x50001, 1001
_SAMPLE = {
    "ai_core_metrics": "PipeUtilizationExct",
    "ai_core_profiling_events": "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55",
    "aiv_metrics": "PipeUtilization",
    "aiv_profiling_events": "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55",
}
_TYPES = ("MatMulV2", "Add", "RmsNorm", "Cast", "IncreFlashAttention", "SwiGlu", "Mul", "Slice")


def write(folder: Path, tasks: int, names: int, shapes: int) -> None:
    """A launch every 20 us, each with an ACL, a node and a runtime call, as at level 1.

    There are so many `names`, and so many distinct sets of `shapes`.
    """
    ticks = dict.fromkeys(("monotonic_ns", "host_tick", "device_tick"), _FIRST_TICK)
    settings = CaptureSettings(
        platform=5,
        duration_ns=20_000 * (tasks + 10),
        host_frequency="100",
        device_frequency="49.999001",
        sample=_SAMPLE,
        **ticks,
    )
    chance = np.random.default_rng(0)
    with ms.CaptureWriter(folder / "PROF_000001_20260101000000000_SERVING", settings) as writer:
        writer.add_type_name(ms.Level.NODE, _LAUNCH, "launch")
        writer.add_type_name(ms.Level.ACL, _ACL_CALL, "aclnnExecute")
        writer.add_type_name(ms.Level.RUNTIME, _RUNTIME_CALL, "KernelLaunch")
        types = np.array([writer.add_name(name) for name in _TYPES], np.uint64)
        texts = (f"aclnn{_TYPES[n % 8]}_{_TYPES[n % 8]}{n}_{_TYPES[n % 8]}" for n in range(names))
        hashes = np.array([writer.add_name(text) for text in texts], np.uint64)
        for first in range(0, tasks, _BLOCK):
            number = np.arange(first, min(first + _BLOCK, tasks), dtype=np.uint64)
            shape = chance.permutation(number) % shapes
            name = shape % names if names < tasks else number
            _host(writer, number, hashes[name], types[name % 8], shape)
            _device(writer, number, shape % 2, chance)


def _host(writer: ms.CaptureWriter, number, name, op_type, shape) -> None:
    tick, on_vector = _FIRST_TICK + 2000 * (number + 1), shape % 2
    calls = np.zeros((len(number), 3), ms.Api.dtype)
    spans = [(ms.Level.RUNTIME, _RUNTIME_CALL), (ms.Level.NODE, _LAUNCH), (ms.Level.ACL, _ACL_CALL)]
    for place, (level, kind) in enumerate(spans):
        times = {"begin_time": tick + 200 - 100 * place, "end_time": tick + 900 + 100 * place}
        item = name * (level == ms.Level.NODE)
        data = ms.Api.from_columns(level=level, type=kind, thread_id=_THREAD, item_id=item, **times)
        calls[:, place] = ms.Api.view(data)
    writer.write(calls.tobytes(), "api_event")

    at = {"thread_id": _THREAD, "timestamp": tick + 950, "op_name": name}
    infos = ms.NodeBasicInfo.from_columns(
        op_type=op_type, task_type=2 * on_vector, block_dim=24 + 24 * on_vector, **at
    )
    writer.write(infos, "compact", "node_basic_info")
    tensors = np.zeros((len(number), 5), r.TENSOR_DTYPE)
    tensors["tensor_type"][:, 2], tensors["format"][:, :3], tensors["data_type"][:, :3] = 1, 2, 27
    tokens, width = 1 + shape // NAMES, 128 * (1 + shape % NAMES)
    for slot, dims in enumerate([(tokens, 4096), (4096, width), (tokens, width)]):
        tensors["shape"][:, slot, 0], tensors["shape"][:, slot, 1] = dims
    described = ms.TensorInfo.from_columns(tensor_num=3, tensors=tensors, **at)
    writer.write(described, "additional", "tensor_info")
    tracks = ms.RuntimeTrack.from_columns(
        thread_id=_THREAD,
        timestamp=tick + 500,
        stream_id=number % _STREAMS,
        task_id=number // _STREAMS,
        task_type=on_vector * np.uint64(r.RuntimeTaskType.KERNEL_AIVEC),
        kernel_name=name,
    )
    writer.write(tracks, "compact", "task_track")


def _device(writer: ms.CaptureWriter, number, on_vector, chance: np.random.Generator) -> None:
    begin = _FIRST_TICK + 1000 * (number + 2)
    lasted = chance.integers(100, 900, len(number), np.uint64)
    ids = {"stream_word": number % _STREAMS, "task_word": number // _STREAMS}
    is_end = np.tile(np.arange(2, dtype=np.uint64), len(number))
    logs = r.StarsLog.from_columns(
        function=is_end,
        counter=(2 * number.repeat(2) + is_end) % 16,
        timestamp=begin.repeat(2) + lasted.repeat(2) * is_end,
        **{name: column.repeat(2) for name, column in ids.items()},
    )
    writer.write(logs, "device", "stars_soc")
    cycles = 36 * 24 * lasted
    counters = r.FftsProfile.from_columns(
        function=40,
        counter=number % 16,
        ffts_type=on_vector,
        begin_time=begin + 5,
        end_time=begin + lasted - 5,
        total_cycles=cycles,
        counters=(chance.random((len(number), 8)) * cycles[:, None]).astype(np.uint64),
        **ids,
    )
    writer.write(counters, "device", "ffts_profile")
