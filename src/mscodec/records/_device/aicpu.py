"""Communication that the AI CPU expands, in `aicpu` files. `type` says which record it is."""

from collections.abc import Sequence

from mscodec.records._host.communication_enums import (
    HcclDataType,
    HcclRole,
    LinkType,
    RdmaType,
    ReduceOp,
    TransportType,
)
from mscodec.records._host.enums import Level
from mscodec.records._host.families import _Info
from mscodec.records._machinery.framing import Framing
from mscodec.records._machinery.record import Record
from mscodec.records.fields import (
    array,
    constant,
    f64,
    flag,
    name_id,
    nested,
    raw,
    u8,
    u16,
    u32,
    u64,
)

_UNSET = 255


class AicpuInfo(_Info, size=256, family="device", tag="aicpu", level=Level.AICPU, data_len=232):
    """A record of a type that has no class of its own. Times are device ticks."""

    _framing = Framing("host", chosen_by="type")

    data: bytes = raw(24, 232)


class AicpuServerTurn(AicpuInfo, data_len=75):
    """The seven moments of one turn of the communication server."""

    type: int = constant(u32(4), 4)
    server_start_time: int = u64(24)
    wait_time: int = u64(32)
    orchestration_time: int = u64(40)
    launch_time: int = u64(48)
    launch_done_time: int = u64(56)
    execution_done_time: int = u64(64)
    server_end_time: int = u64(72)
    data_size: int = u64(80)
    device_id: int = u32(88)
    stream_word: int = u16(92)
    task_word: int = u16(94)
    version: int = u8(96)
    turns: int = u8(97)
    turn: int = u8(98)


class AicpuComputeTurn(AicpuInfo, data_len=43):
    """One turn of the computation that is fused with communication."""

    type: int = constant(u32(4), 5)
    wait_time: int = u64(24)
    start_time: int = u64(32)
    end_time: int = u64(40)
    data_size: int = u64(48)
    device_id: int = u32(56)
    stream_word: int = u16(60)
    task_word: int = u16(62)
    version: int = u8(64)
    turns: int = u8(65)
    turn: int = u8(66)


class AicpuOpInfo(AicpuInfo, data_len=36):
    """The collective that an AI CPU kernel carries out."""

    type: int = constant(u32(4), 10)
    flags: int = u8(24)
    relay: bool = flag(flags, 0)
    retry: bool = flag(flags, 1)
    data_type: HcclDataType | int = u8(25, HcclDataType)
    alg_type: int = name_id(26)
    count: int = u64(34)
    group_name: int = name_id(42)
    rank_size: int = u32(50)
    stream_word: int = u16(54)
    task_word: int = u32(56)


class AicpuFlip(AicpuInfo, data_len=8):
    """The task ids of a stream that the AI CPU fills wrap."""

    type: int = constant(u32(4), 11)
    stream_word: int = u16(24)
    task_word: int = u16(26)
    flip_num: int = u32(28)


class AicpuOpBoundary(AicpuInfo, data_len=10):
    """A kernel's first (`which` 0) or last (1) task on its main stream."""

    type: int = constant(u32(4), 12)
    kernel_stream_word: int = u16(24)
    kernel_task_word: int = u16(26)
    stream_word: int = u16(28)
    task_word: int = u16(30)
    which: int = u16(32)


class AicpuTask(Record, size=116):
    """One task that the AI CPU queued. With `group_name` 0 the entry is empty."""

    item_id: int = name_id(0)
    ccl_tag: int = name_id(8)
    group_name: int = name_id(16)
    local_rank: int = u32(24)
    remote_rank: int = u32(28)
    rank_size: int = u32(32)
    stage: int = u32(36)
    notify_id: int = u64(40)
    timestamp: int = u64(48)
    duration_estimated: float = f64(56)
    src_addr: int = u64(64)
    dst_addr: int = u64(72)
    data_size: int = u64(80)
    task_word: int = u32(88)
    stream_word: int = u16(96)
    plane_id: int = u16(98)
    op_type: ReduceOp | int = u8(100, ReduceOp, default=_UNSET)
    data_type: HcclDataType | int = u8(101, HcclDataType, default=_UNSET)
    link_type: LinkType | int = u8(102, LinkType, default=_UNSET)
    transport_type: TransportType | int = u8(103, TransportType, default=_UNSET)
    rdma_type: RdmaType | int = u8(104, RdmaType, default=_UNSET)
    role: HcclRole | int = u8(105, HcclRole, default=_UNSET)
    work_flow_mode: int = u8(106)


class AicpuTaskInfo(AicpuInfo):
    """Two `AicpuTask` entries."""

    type: int = constant(u32(4), 13)
    tasks: Sequence[AicpuTask] = array(nested(24, AicpuTask), 2)
