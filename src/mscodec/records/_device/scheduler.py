"""The task scheduler's notes, in `ts_track` files. `tag` says which one a record is."""

from mscodec.records._device.chips import WIDE_PLATFORMS
from mscodec.records._machinery.framing import Framing
from mscodec.records._machinery.record import Record
from mscodec.records.fields import constant, raw, u8, u16, u32, u64


class TsTrack(Record, size=40, family="device", tag="ts_track"):
    """A note with a tag that has no class of its own."""

    _framing = Framing("note", usual_field="size", chosen_by="tag")

    mode: int = u8(0, default=1)
    tag: int = u8(1)
    size: int = u16(2, default=40)
    timestamp: int = u64(8)
    data: bytes = raw(16, 24)


class _Step(TsTrack):
    index_id: int = u64(16)
    model_id: int = u64(24)


class StepMark(_Step):
    """A trace call has reached the device. `tag_id` says which point of step `index_id`."""

    tag: int = constant(u8(1), 10)
    stream_id: int = u16(32)
    task_id: int = u16(34)
    tag_id: int = u16(36)


class WideStepMark(_Step, platforms=WIDE_PLATFORMS):
    """`StepMark` on chips 15 and 16."""

    tag: int = constant(u8(1), 10)
    tag_id: int = u16(32)
    stream_id: int = u16(34)
    task_id: int = u32(36)


class CopyState(TsTrack):
    """A copy was received (`state` 0), started (1) or ended (2)."""

    tag: int = constant(u8(1), 11)
    stream_id: int = u16(16)
    task_id: int = u16(18)
    state: int = u8(20)


class TaskState(TsTrack):
    """A task was received (`state` 0), started (1) or ended (2)."""

    tag: int = constant(u8(1), 12)
    stream_id: int = u16(16)
    task_id: int = u16(18)
    entry_type: int = u16(20)
    state: int = u8(22)


class TaskFlip(TsTrack):
    """A stream's task ids wrap; or, with `flip_num` and `task_id` 65535, it is destroyed."""

    tag: int = constant(u8(1), 14)
    stream_id: int = u16(16)
    flip_num: int = u16(18)
    task_type: int = u16(20, default=98)
    task_id: int = u16(22)


class BlockCount(TsTrack):
    """The `block_dim` of a task, when the device decides it."""

    tag: int = constant(u8(1), 15)
    stream_id: int = u16(16)
    task_id: int = u16(18)
    block_dim: int = u32(20)


class WideBlockCount(TsTrack, platforms=WIDE_PLATFORMS):
    """`BlockCount` on chips 15 and 16."""

    tag: int = constant(u8(1), 15)
    task_id: int = u32(16)
    block_dim: int = u32(20)
