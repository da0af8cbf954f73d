"""Collective communication (HCCL), as the host reports it."""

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
from mscodec.records._host.families import NONE, AdditionalInfo, CompactInfo
from mscodec.records.fields import array, f64, flag, name_id, u8, u16, u32, u64


class HcclOpInfo(CompactInfo, tag="hccl_op_info", level=Level.NODE, type=10):
    """A collective as a whole: `count` elements over the group `group_name`."""

    flags: int = u8(24)
    relay: bool = flag(flags, 0)
    retry: bool = flag(flags, 1)
    data_type: HcclDataType | int = u8(25, HcclDataType)
    alg_type: int = name_id(26)
    count: int = u64(34)
    group_name: int = name_id(42)


class HcclOpInfoLegacy(CompactInfo):
    """`HcclOpInfo` of older releases: `alg_type` holds four `HcclAlgorithm` stages of 4 bits.

    Nothing in the bytes tells the two apart. `Capture` does, from its dictionary.
    """

    level: Level | int = u16(2, Level, default=Level.NODE)
    type: int = u32(4, default=10)
    flags: int = u8(24)
    relay: bool = flag(flags, 0)
    retry: bool = flag(flags, 1)
    data_type: HcclDataType | int = u8(25, HcclDataType)
    alg_type: int = u16(26)
    count: int = u64(28)
    group_name: int = name_id(36)


class HcclInfo(AdditionalInfo, tag="hccl_info", level=Level.COMMUNICATION, type=0):
    """One task of a collective. `item_id` is its name; `duration_estimated` is in microseconds."""

    item_id: int = name_id(24)
    ccl_tag: int = name_id(32)
    group_name: int = name_id(40)
    local_rank: int = u32(48)
    remote_rank: int = u32(52)
    rank_size: int = u32(56)
    work_flow_mode: int = u32(60)
    plane_id: int = u32(64)
    ctx_id: int = u32(68)
    notify_id: int = u64(72)
    stage: int = u32(80)
    role: HcclRole | int = u32(84, HcclRole, default=NONE)
    duration_estimated: float = f64(88)
    src_addr: int = u64(96)
    dst_addr: int = u64(104)
    data_size: int = u64(112)
    op_type: ReduceOp | int = u32(120, ReduceOp, default=NONE)
    data_type: HcclDataType | int = u32(124, HcclDataType, default=NONE)
    link_type: LinkType | int = u32(128, LinkType, default=NONE)
    transport_type: TransportType | int = u32(132, TransportType, default=NONE)
    rdma_type: RdmaType | int = u32(136, RdmaType, default=NONE)
    reserve2: int = u32(140)


class MultiThread(AdditionalInfo, tag="Multi_Thread", level=Level.COMMUNICATION, type=10):
    """The threads that work for the thread `thread_id`."""

    thread_num: int = u32(24)
    thread_ids: Sequence[int] = array(u32(28), 25, count="thread_num")


class ProfilingDeviceCommResInfo(AdditionalInfo, tag="mc2_comm_info", level=Level.NODE, type=12):
    """The streams of a group whose communication the AI CPU expands."""

    group_name: int = name_id(24)
    rank_size: int = u32(32)
    rank_id: int = u32(36)
    usr_rank_id: int = u32(40)
    aicpu_kfc_stream_id: int = u32(44)
    comm_stream_size: int = u32(48)
    comm_stream_ids: Sequence[int] = array(u32(52), 8, count="comm_stream_size")
    reserve: int = u32(84)


class DpuHcclTrack(AdditionalInfo, tag="dpu_hccl_info"):
    """One task of a collective on a DPU. Its level and type are not known."""

    item_id: int = name_id(24)
    ccl_tag: int = name_id(32)
    group_name: int = name_id(40)
    local_rank: int = u32(48)
    remote_rank: int = u32(52)
    rank_size: int = u32(56)
    stage: int = u32(60)
    notify_id: int = u64(64)
    inner_timestamp: int = u64(72)
    duration_estimated: float = f64(80)
    src_addr: int = u64(88)
    dst_addr: int = u64(96)
    data_size: int = u64(104)
    task_id: int = u32(112)
    aicpu_task_id: int = u32(116)
    stream_id: int = u16(120)
    plane_id: int = u16(122)
    npu_dev_id: int = u16(124)
    dpu_dev_id: int = u16(126)
    op_type: ReduceOp | int = u8(128, ReduceOp)
    data_type: HcclDataType | int = u8(129, HcclDataType)
    link_type: LinkType | int = u8(130, LinkType)
    transport_type: TransportType | int = u8(131, TransportType)
    rdma_type: RdmaType | int = u8(132, RdmaType)
    role: HcclRole | int = u8(133, HcclRole)
    work_flow_mode: int = u8(134)
    reserves: int = u8(135)
