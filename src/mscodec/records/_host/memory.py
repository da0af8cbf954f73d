"""Memory: copies, fills and allocations."""

from collections.abc import Sequence

from mscodec.records._host.enums import CopyDirection, Level
from mscodec.records._host.families import AdditionalInfo, CompactInfo
from mscodec.records.fields import array, i32, i64, name_id, u8, u16, u32, u64


class MemcpyInfo(CompactInfo, tag="memcpy_info", level=Level.RUNTIME, type=801, data_len=24):
    """A copy of `data_size` bytes, made by tasks of at most `max_size` each."""

    data_size: int = u64(24)
    max_size: int = u64(32)
    direction: CopyDirection | int = u16(40, CopyDirection)


class MemcpyExtInfo(CompactInfo, tag="memcpy_ext_info", level=Level.RUNTIME, type=810):
    """A copy, with its stream. The vendor's header calls this one MsprofMemcpyInfo."""

    bytes: int = u64(24)
    copy_kind: int = u16(32)
    device_id: int = u16(34)
    stream_id: int = u32(36)


class MemsetInfo(CompactInfo, tag="memset_info", level=Level.RUNTIME, type=811):
    """A fill of `bytes` bytes with `value`."""

    bytes: int = u64(24)
    value: int = i32(32)
    stream_id: int = u32(36)
    device_id: int = u16(40)
    rsv: Sequence[int] = array(u16(42), 3)


class MemMngInfo(CompactInfo, tag="memmng_info", level=Level.RUNTIME, type=812):
    """An allocation or a release. `memory_type` is 0 unknown, 1 host, 2 device or 3 managed."""

    address: int = u64(24)
    size: int = u64(32)
    memory_type: int = u32(40)
    mem_mng_type: int = u16(44)
    device_id: int = u16(46)
    stream_id: int = u32(48)
    rsv: int = u32(52)


class MemoryInfo(AdditionalInfo, tag="task_memory_info", level=Level.NODE, type=6):
    """An operator takes `size` bytes, or releases them if that is negative."""

    addr: int = u64(24)
    size: int = i64(32)
    node_id: int = name_id(40)
    total_allocate_memory: int = u64(48)
    total_reserve_memory: int = u64(56)
    device_id: int = u32(64)
    device_type: int = u32(68)


class StaticOpMem(AdditionalInfo, tag="static_op_mem", level=Level.NODE, type=11):
    """The memory of a static graph's operator, or with `op_name` 0 of the whole graph."""

    size: int = i64(24)
    op_name: int = name_id(32)
    life_start: int = u64(40)
    life_end: int = u64(48)
    total_allocate_memory: int = u64(56)
    dyn_op_name: int = name_id(64)
    graph_id: int = u32(72)


class MemoryApplicationInfo(AdditionalInfo):
    """The analyser's idea of a `memory_application` payload.

    No writer is known, so no tag selects this class: such records stay `AdditionalInfo`.
    """

    node_id: int = u64(24)
    ptr: int = u64(32)
    memory_size: int = u64(40)
    total_memory_size: int = u64(48)
    used_memory_size: int = u64(56)
    device_type: int = u8(64)
    device_id: int = u8(65)
