"""What the runtime says about tasks and streams."""

from mscodec.records._host.enums import Level, RuntimeTaskType
from mscodec.records._host.families import CompactInfo
from mscodec.records._machinery.record import Record
from mscodec.records.fields import bits, name_id, nested, raw, u8, u16, u32, u64


class Dim3(Record, size=6):
    x: int = u16(0)
    y: int = u16(2)
    z: int = u16(4)


class KernelInfo(Record, size=16):
    """The `ext_info` of a kernel's track. Its mix blocks are `num_blocks` times `ratio`."""

    num_blocks: int = u16(0)
    args_size: int = u16(2)
    flags: int = u8(4)
    ratio: int = bits(flags, 0, 3)
    sched_mode: int = bits(flags, 3, 2)
    rsv: int = bits(flags, 5, 3)
    reserved: bytes = raw(5, 11)


class SimtKernelInfo(Record, size=16):
    """The `ext_info` of a KERNEL_SIMT track."""

    grid_dim: Dim3 = nested(0, Dim3)
    block_dim: Dim3 = nested(6, Dim3)
    args_size: int = u16(12)
    flags: int = u8(14)
    sched_mode: int = bits(flags, 0, 2)
    rsv: int = bits(flags, 2, 6)
    reserved: int = u8(15)


class ModelInfo(Record, size=16):
    """The `ext_info` of a MODEL_EXECUTE or MODEL_WAIT_COMPLETE track."""

    model_id: int = u32(0)
    rsv: bytes = raw(4, 12)


class RuntimeTrack(CompactInfo, tag="task_track", level=Level.RUNTIME, type=802):
    """One task put on a stream. The high half of `task_id` counts the wraps of the low half.

    `ext_info` takes a `KernelInfo`, a `SimtKernelInfo` or a `ModelInfo`, and reads as bytes.
    A new track has `data_len` 40 with it and 24 without, which is how readers tell.
    """

    device_id: int = u16(24)
    stream_id: int = u16(26)
    task_id: int = u32(28)
    task_type: RuntimeTaskType | int = u64(32, RuntimeTaskType)
    kernel_name: int = name_id(40)
    ext_info: bytes | Record = raw(48, 16, grows=True)


class RuntimeTrackV2(CompactInfo, tag="task_track_v2", level=Level.RUNTIME, type=808):
    """A repeat of some tracks with a 32-bit stream id. Counting both kinds counts those twice."""

    device_id: int = u16(24)
    rsv: bytes = raw(26, 2)
    stream_id: int = u32(28)
    task_id: int = u32(32)
    task_type: RuntimeTaskType | int = u32(36, RuntimeTaskType)
    kernel_name: int = name_id(40)
    ext_info: bytes | Record = raw(48, 16)


class DpuTrack(CompactInfo, tag="dpu_track", level=Level.RUNTIME, type=806):
    """A task on a DPU, from `start_time` to `timestamp`."""

    device_id: int = u16(24)
    stream_id: int = u16(26)
    task_id: int = u32(28)
    task_type: RuntimeTaskType | int = u32(32, RuntimeTaskType)
    res: int = u32(36)
    start_time: int = u64(40)


class CaptureStreamInfo(CompactInfo, tag="capture_stream_info", level=Level.RUNTIME, type=803):
    """A stream of a captured graph is made (`capture_status` 0) or destroyed (1)."""

    capture_status: int = u16(24)
    model_stream_id: int = u16(26)
    original_stream_id: int = u16(28)
    model_id: int = u16(30)
    device_id: int = u16(32)


class CaptureStreamInfoV2(CompactInfo, tag="capture_stream_info_v2", level=Level.RUNTIME, type=809):
    """A repeat of `CaptureStreamInfo` with 32-bit ids."""

    device_id: int = u16(24)
    capture_status: int = u8(26)
    rsv: int = u8(27)
    stream_id: int = u32(28)
    original_stream_id: int = u32(32)
    model_id: int = u32(36)


class StreamExpandSpecInfo(CompactInfo, tag="expand_stream_spec", level=Level.RUNTIME, type=804):
    """How the device packs stream and task ids: see `stream_and_task`."""

    expand_status: int = u8(24)
    reserve1: int = u8(25)
    reserve2: int = u16(26)


class StreamSqInfo(CompactInfo, tag="stream_sq_info", level=Level.RUNTIME, type=807, data_len=16):
    """A stream's queue is made (`stream_status` 0) or destroyed (1)."""

    stream_status: int = u16(24)
    stream_id: int = u32(28)
    rtsq_id: int = u16(32)
    device_id: int = u16(34)
    ts_id: int = u16(36)
