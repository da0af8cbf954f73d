"""The device's logs of tasks that begin and end, and of their counters. Times are device ticks."""

from collections.abc import Sequence

from mscodec._arguments import integer
from mscodec.records._device.chips import WIDE_PLATFORMS
from mscodec.records._device.enums import EntryType, HwtsEntryType, StarsFunction, SubTaskType
from mscodec.records._machinery.framing import Framing
from mscodec.records._machinery.record import Record
from mscodec.records.fields import array, bits, constant, flag, nested, u8, u16, u32, u64

DEVICE_MAGIC = 0x6BD3


def stream_and_task(
    stream_word: int, task_word: int, expand_status: int = 0, entry_type: int | None = None
) -> tuple[int, int]:
    """The stream id and task id that a device record's two words stand for.

    `expand_status` is that of the capture's `StreamExpandSpecInfo`. Pass the `entry_type` of a
    `StarsLog`; other records have none.
    """
    stream_word, task_word = integer("stream_word", stream_word), integer("task_word", task_word)
    entry_type = None if entry_type is None else integer("entry_type", entry_type)
    if expand_status is not None and integer("expand_status", expand_status) == 1:
        plain = entry_type in (EntryType.PLACE_HOLDER_SQE, EntryType.EVENT_RECORD_SQE)
        if stream_word & 0x8000 and not plain:
            return task_word & 0x7FFF, task_word & 0x8000 | stream_word & 0x7FFF
        return stream_word & 0x7FFF, task_word
    if stream_word & 0x1000:
        return stream_word & 0x7FF, stream_word & 0xE000 | task_word & 0x1FFF
    if stream_word & 0x2000:
        return task_word & 0x7FF, task_word & 0xF000 | stream_word & 0x0FFF
    return stream_word & 0x7FF, task_word


class _Stars(Record, size=16, family="device"):
    _framing = Framing("log", counter_shift=6, functions=(0, 1, 34, 35))

    head: int = u16(0)
    function: StarsFunction | int = bits(head, 0, 6, StarsFunction)
    counter: int = bits(head, 6, 4)
    entry_type: EntryType | int = bits(head, 10, 6, EntryType)
    magic_number: int = constant(u16(2), DEVICE_MAGIC, hidden=True)
    timestamp: int = u64(8)


class StarsLog(_Stars, size=64, tag="stars_soc"):
    """A task or sub-task begins or ends. `counter` steps by 1, modulo 16, from log to log.

    The fields from `sub_task_type` on mean something only for a sub-task.
    """

    stream_word: int = u16(4)
    task_word: int = u16(6)
    sub_task_type: SubTaskType | int = u8(16, SubTaskType)
    context_id: int = u16(18)
    ffts_word: int = u16(20)
    ffts_type: int = bits(ffts_word, 13, 3)
    thread_id: int = u16(22)


class WideStarsLog(_Stars, size=32, tag="stars_soc", platforms=WIDE_PLATFORMS):
    """`StarsLog` on chips 15 and 16: no stream, and a task id that is unique on the device.

    The number of `entry_type` is a `WideEntryType`. Stored dumps hold the names of `EntryType`,
    so it keeps those.
    """

    _framing = Framing("log", counter_shift=6, functions=(0, 1, 22, 23, 36, 37))

    task_id: int = u32(4)


class FusedPartLog(WideStarsLog):
    """A `WideStarsLog` of function 22 or 23, with its further fields.

    The highest bit of `kinds` says where the part runs: CPU, AI CPU, AI core, CCU of die 0 or 1.
    """

    part_word: int = u16(16)
    kinds: int = bits(part_word, 0, 5)
    mission_id: int = bits(part_word, 5, 4)
    accelerator_id: int = u16(18)


class BlockLog(WideStarsLog):
    """A `WideStarsLog` of function 36 or 37, with its further fields."""

    core_word: int = u8(20)
    core_kind: int = bits(core_word, 0, 1)
    core_id: int = u8(21)
    block_id: int = u16(26)


class HwtsLog(Record, size=64, family="device", tag=("hwts", "hwts.aiv_data")):
    """A task begins (`kind` 0) or ends (1), on the chips before STARS."""

    _framing = Framing("log", counter_shift=4, functions=(0, 1, 16, 17, 32, 33, 48, 49))

    head: int = u8(0)
    kind: int = bits(head, 0, 3)
    counter: int = bits(head, 4, 4)
    entry_type: HwtsEntryType | int = u8(1, HwtsEntryType)
    magic_number: int = constant(u16(2), DEVICE_MAGIC, hidden=True)
    task_id: int = u16(6)
    timestamp: int = u64(8)
    stream_word: int = u32(16)
    stream_id: int = bits(stream_word, 0, 11)


class FftsProfile(Record, size=128, family="device", tag="ffts_profile"):
    """The hardware counters of a task, or of one of its blocks.

    `core_kind` is 0 for cube and 1 for vector. The format promises no magic number here, so it
    is written but not checked.
    """

    _framing = Framing("log", usual_field="magic_number", counter_shift=6, functions=(40, 41))

    head: int = u16(0)
    function: StarsFunction | int = bits(head, 0, 6, StarsFunction)
    counter: int = bits(head, 6, 4)
    magic_number: int = u16(2, default=DEVICE_MAGIC)
    stream_word: int = u16(4)
    task_word: int = u16(6)
    sub_task_type: SubTaskType | int = u8(16, SubTaskType)
    flags: int = u8(17)
    overflowed: bool = flag(flags, 2)
    context_id: int = u16(18)
    core_word: int = u8(20)
    core_kind: int = bits(core_word, 0, 1)
    core_id: int = bits(core_word, 1, 7)
    ffts_word: int = u8(21)
    ffts_type: int = bits(ffts_word, 5, 3)
    sub_block_id: int = u16(28)
    block_id: int = u16(30)
    total_cycles: int = u64(32)
    counters: Sequence[int] = array(u64(48), 8)
    begin_time: int = u64(112)
    end_time: int = u64(120)


class WideFftsProfile(
    Record, size=128, family="device", tag="ffts_profile", platforms=WIDE_PLATFORMS
):
    """`FftsProfile` on chips 15 and 16: of a task's cores of one kind (42), or of a block (41).

    A MIX kernel has a task record for each kind of core, and only one of the two `is_main`.
    """

    _framing = Framing("log", usual_field="magic_number", counter_shift=6, functions=(41, 42))

    head: int = u16(0)
    function: StarsFunction | int = bits(head, 0, 6, StarsFunction)
    counter: int = bits(head, 6, 4)
    magic_number: int = u16(2, default=DEVICE_MAGIC)
    task_id: int = u32(4)
    total_cycles: int = u64(8)
    flags: int = u8(17)
    is_main: bool = flag(flags, 0)
    is_mix: bool = flag(flags, 1)
    overflowed: bool = flag(flags, 2)
    core_word: int = u8(20)
    core_kind: int = bits(core_word, 0, 1)
    core_id: int = u8(21)
    sub_block_id: int = u16(24)
    block_id: int = u16(26)
    counters: Sequence[int] = array(u64(32), 10)
    begin_time: int = u64(112)
    end_time: int = u64(120)


class AiCoreProfile(Record, size=128, family="device", tag="aicore"):
    """The hardware counters of a task, on the chips before STARS."""

    _framing = Framing(
        "log", usual_field="magic_number", counter_shift=4, functions=(0, 16, 32, 48)
    )

    head: int = u8(0)
    counter: int = bits(head, 4, 4)
    magic_number: int = u16(2, default=DEVICE_MAGIC)
    task_id: int = u16(6)
    total_cycles: int = u64(16)
    counters: Sequence[int] = array(u64(32), 8)
    stream_word: int = u32(96)
    stream_id: int = bits(stream_word, 0, 11)


class PowerSample(Record, size=16):
    """From `timestamp` on, a frequency in MHz or a voltage has this `value`."""

    timestamp: int = u64(0)
    value: int = u32(8)


class PowerHistory(Record, size=888, family="device", tag=("lpmInfoConv", "lpmFreqConv")):
    """Changes of the core's frequency (`kind` 0), its voltage (1) or the bus's (2).

    In `lpmFreqConv` files all are frequencies, whatever `kind` says.
    """

    _framing = Framing("power")

    count: int = u32(0)
    kind: int = u32(4)
    samples: Sequence[PowerSample] = array(nested(8, PowerSample), 55, count="count")
