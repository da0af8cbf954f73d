"""The times that the AI CPU notes of its own operators, in `aicpu` files."""

from mscodec.records._device.aicpu import AicpuInfo
from mscodec.records._machinery.registry import keep_reading
from mscodec.records.fields import constant, u16, u32, u64


class AicpuOperatorTime(AicpuInfo):
    """One run of an operator. The fields that end in `_time` are device ticks."""

    type: int = constant(u32(4), 0)
    stream_word: int = u16(24)
    task_word: int = u16(26)
    start_time: int = u64(40)
    compute_start_us: int = u64(48)
    copy_start_us: int = u64(56)
    copy_end_us: int = u64(64)
    end_time: int = u64(80)
    submit_time: int = u64(96)
    done_time: int = u64(120)
    dispatch_us: int = u32(132)


keep_reading(AicpuInfo, "aicpu", 0)  # programs read these through `columns(AicpuInfo)`
