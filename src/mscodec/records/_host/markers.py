"""Markers that applications and kernels set themselves."""

from collections.abc import Sequence

from mscodec.records._host.enums import Level
from mscodec.records._host.families import AdditionalInfo
from mscodec.records._machinery.record import Record
from mscodec.records.fields import array, i32, name_id, nested, text, u16, u32, u64


class TxInfo(AdditionalInfo, tag="msproftx", level=Level.MSPROFTX, type=0):
    """A marker or a range of msproftx (`info_type` 0) or mstx (1).

    Writers set the inner thread and times, never the outer. An mstx message comes in pieces of
    155 bytes with one `mark_id`, numbered by `res0`: join the bytes before decoding them.
    """

    info_type: int = u16(24)
    res0: int = u16(26)
    res1: int = u32(28)
    inner_magic_number: int = u16(32)
    data_tag: int = u16(34)
    process_id: int = u32(36)
    inner_thread_id: int = u32(40)
    category: int = u32(44)
    event_type: int = u32(48)
    payload_type: int = i32(52)
    payload: int = u64(56)
    start_time: int = u64(64)
    end_time: int = u64(72)
    mark_id: int = u64(80)
    domain: int = name_id(88)
    message_type: int = i32(96)
    message: bytes = text(100, 156)


class AicTimestamp(Record, size=24):
    """The tick at which a block of a kernel passed a point in its code."""

    syscyc: int = u64(0)
    block_id: int = u32(8)
    desc_id: int = u32(12)
    cur_pc: int = u64(16)


class AicTimestampInfo(AdditionalInfo, level=Level.AI_CORE, type=0):
    """Up to nine `AicTimestamp` entries, counted by `data_len`."""

    entries: Sequence[AicTimestamp] = array(
        nested(24, AicTimestamp), 9, count="data_len", unit=24, grows=True
    )


class TraceUserData(Record, size=18):
    """The argument of the trace call, which the device turns into a `StepMark`."""

    id: int = u64(0)
    model_id: int = u64(8)
    tag_id: int = u16(16)
