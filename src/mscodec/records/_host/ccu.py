"""The collective communication unit of the newest chips. Levels and types are not known."""

from collections.abc import Sequence

from mscodec.records._host.communication_enums import HcclDataType, ReduceOp
from mscodec.records._host.families import AdditionalInfo
from mscodec.records.fields import array, name_id, u8, u16, u32, u64


class _CcuInfo(AdditionalInfo):
    version: int = u8(24)
    item_id: int = name_id(32)
    group_name: int = name_id(40)
    rank_id: int = u32(48)
    rank_size: int = u32(52)
    task_id: int = u32(60)
    die_id: int = u8(64)
    instr_id: int = u16(66)


class CcuTaskInfo(_CcuInfo, tag="ccu_task_info"):
    """A task of the unit."""

    work_flow_mode: int = u8(25)
    stream_id: int = u16(56)
    mission_id: int = u8(65)


class _CcuChannels(_CcuInfo):
    work_flow_mode: int = u8(56)
    stream_id: int = u16(58)
    mission_id: int = u8(68)
    channel_ids: Sequence[int] = array(u16(80), 16)
    remote_rank_ids: Sequence[int] = array(u32(112), 16)


class CcuWaitSignalInfo(_CcuChannels, tag="ccu_wait_signal_info"):
    """A wait for signals on some channels."""

    cke_id: int = u32(72)
    mask: int = u32(76)


class CcuGroupInfo(_CcuChannels, tag="ccu_group_info"):
    """A transfer or a reduction over some channels."""

    reduce_op_type: ReduceOp | int = u8(69, ReduceOp)
    input_data_type: HcclDataType | int = u8(70, HcclDataType)
    output_data_type: HcclDataType | int = u8(71, HcclDataType)
    data_size: int = u64(72)
