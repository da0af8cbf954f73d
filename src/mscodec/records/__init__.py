"""What the records are: one declaration each, and the enumerations of their fields."""

from typing import TYPE_CHECKING

from mscodec._codec import Tensor, hash_name, pack_many
from mscodec.records import fields
from mscodec.records._device.aicpu import (
    AicpuComputeTurn,
    AicpuFlip,
    AicpuInfo,
    AicpuOpBoundary,
    AicpuOpInfo,
    AicpuServerTurn,
    AicpuTask,
    AicpuTaskInfo,
)
from mscodec.records._device.aicpu_operator import AicpuOperatorTime
from mscodec.records._device.bandwidths import (
    DdrSample,
    HbmSample,
    HbmSampleV2,
    LlcSample,
    LlcSampleV2,
    PcieSample,
)
from mscodec.records._device.counters import CoreSample, L2CacheProfile, SocProfile, WideCoreSample
from mscodec.records._device.enums import (
    EntryType,
    HwtsEntryType,
    StarsFunction,
    SubTaskType,
    WideEntryType,
)
from mscodec.records._device.memory import NpuMemSample, NpuMemSampleV2, NpuModuleMemSample
from mscodec.records._device.scheduler import (
    BlockCount,
    CopyState,
    StepMark,
    TaskFlip,
    TaskState,
    TsTrack,
    WideBlockCount,
    WideStepMark,
)
from mscodec.records._device.soc import (
    AcceleratorSample,
    FrequencySample,
    OnChipSample,
    QosSample,
    SocSample,
)
from mscodec.records._device.tasks import (
    AiCoreProfile,
    BlockLog,
    FftsProfile,
    FusedPartLog,
    HwtsLog,
    PowerHistory,
    PowerSample,
    StarsLog,
    WideFftsProfile,
    WideStarsLog,
    stream_and_task,
)
from mscodec.records._host.ccu import CcuGroupInfo, CcuTaskInfo, CcuWaitSignalInfo
from mscodec.records._host.communication import (
    DpuHcclTrack,
    HcclInfo,
    HcclOpInfo,
    HcclOpInfoLegacy,
    MultiThread,
    ProfilingDeviceCommResInfo,
)
from mscodec.records._host.communication_enums import (
    HcclAlgorithm,
    HcclDataType,
    HcclRole,
    LinkType,
    RdmaType,
    ReduceOp,
    TransportType,
)
from mscodec.records._host.enums import AclClass, CopyDirection, Level, RuntimeTaskType, TaskType
from mscodec.records._host.families import AdditionalInfo, Api, CompactInfo, Event, ShapeInfo
from mscodec.records._host.long_lists import (
    OpKey,
    join_context_ids,
    join_fusion_ops,
    join_tensors,
    split_context_ids,
    split_fusion_ops,
    split_tensors,
)
from mscodec.records._host.markers import AicTimestamp, AicTimestampInfo, TraceUserData, TxInfo
from mscodec.records._host.memory import (
    MemcpyExtInfo,
    MemcpyInfo,
    MemMngInfo,
    MemoryApplicationInfo,
    MemoryInfo,
    MemsetInfo,
    StaticOpMem,
)
from mscodec.records._host.model import (
    CaptureOpInfo,
    CaptureOpInfoLegacy,
    ExeomLoadInfo,
    GraphIdInfo,
    LogicStreamInfo,
    VariableCaptureOpInfo,
    VariableCaptureOpInfoLegacy,
)
from mscodec.records._host.node import (
    AttrInfo,
    ContextIdInfo,
    FusionOpInfo,
    NodeBasicInfo,
    TensorInfo,
)
from mscodec.records._host.runtime import (
    CaptureStreamInfo,
    CaptureStreamInfoV2,
    Dim3,
    DpuTrack,
    KernelInfo,
    ModelInfo,
    RuntimeTrack,
    RuntimeTrackV2,
    SimtKernelInfo,
    StreamExpandSpecInfo,
    StreamSqInfo,
)
from mscodec.records._host.tensor_enums import DataType, Format, TensorType, format_name
from mscodec.records._machinery.decoder import Decoder, unpack_many
from mscodec.records._machinery.record import Record
from mscodec.records._machinery.unpack import unpack

__all__ = [
    "TENSOR_DTYPE",
    "AcceleratorSample",
    "AclClass",
    "AdditionalInfo",
    "AiCoreProfile",
    "AicTimestamp",
    "AicTimestampInfo",
    "AicpuComputeTurn",
    "AicpuFlip",
    "AicpuInfo",
    "AicpuOpBoundary",
    "AicpuOpInfo",
    "AicpuOperatorTime",
    "AicpuServerTurn",
    "AicpuTask",
    "AicpuTaskInfo",
    "Api",
    "AttrInfo",
    "BlockCount",
    "BlockLog",
    "CaptureOpInfo",
    "CaptureOpInfoLegacy",
    "CaptureStreamInfo",
    "CaptureStreamInfoV2",
    "CcuGroupInfo",
    "CcuTaskInfo",
    "CcuWaitSignalInfo",
    "CompactInfo",
    "ContextIdInfo",
    "CopyDirection",
    "CopyState",
    "CoreSample",
    "DataType",
    "DdrSample",
    "Decoder",
    "Dim3",
    "DpuHcclTrack",
    "DpuTrack",
    "EntryType",
    "Event",
    "ExeomLoadInfo",
    "FftsProfile",
    "Format",
    "FrequencySample",
    "FusedPartLog",
    "FusionOpInfo",
    "GraphIdInfo",
    "HbmSample",
    "HbmSampleV2",
    "HcclAlgorithm",
    "HcclDataType",
    "HcclInfo",
    "HcclOpInfo",
    "HcclOpInfoLegacy",
    "HcclRole",
    "HwtsEntryType",
    "HwtsLog",
    "KernelInfo",
    "L2CacheProfile",
    "Level",
    "LinkType",
    "LlcSample",
    "LlcSampleV2",
    "LogicStreamInfo",
    "MemMngInfo",
    "MemcpyExtInfo",
    "MemcpyInfo",
    "MemoryApplicationInfo",
    "MemoryInfo",
    "MemsetInfo",
    "ModelInfo",
    "MultiThread",
    "NodeBasicInfo",
    "NpuMemSample",
    "NpuMemSampleV2",
    "NpuModuleMemSample",
    "OnChipSample",
    "OpKey",
    "PcieSample",
    "PowerHistory",
    "PowerSample",
    "ProfilingDeviceCommResInfo",
    "QosSample",
    "RdmaType",
    "Record",
    "ReduceOp",
    "RuntimeTaskType",
    "RuntimeTrack",
    "RuntimeTrackV2",
    "ShapeInfo",
    "SimtKernelInfo",
    "SocProfile",
    "SocSample",
    "StarsFunction",
    "StarsLog",
    "StaticOpMem",
    "StepMark",
    "StreamExpandSpecInfo",
    "StreamSqInfo",
    "SubTaskType",
    "TaskFlip",
    "TaskState",
    "TaskType",
    "Tensor",
    "TensorInfo",
    "TensorType",
    "TraceUserData",
    "TransportType",
    "TsTrack",
    "TxInfo",
    "VariableCaptureOpInfo",
    "VariableCaptureOpInfoLegacy",
    "WideBlockCount",
    "WideCoreSample",
    "WideEntryType",
    "WideFftsProfile",
    "WideStarsLog",
    "WideStepMark",
    "fields",
    "format_name",
    "hash_name",
    "join_context_ids",
    "join_fusion_ops",
    "join_tensors",
    "pack_many",
    "split_context_ids",
    "split_fusion_ops",
    "split_tensors",
    "stream_and_task",
    "unpack",
    "unpack_many",
]

if TYPE_CHECKING:
    from mscodec.records._machinery.dtypes import TENSOR_DTYPE
else:

    def __getattr__(name):
        """Records work without numpy, which takes longer to import than they do."""
        if name != "TENSOR_DTYPE":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mscodec.records._machinery.dtypes import TENSOR_DTYPE

        return TENSOR_DTYPE

    def __dir__():
        return sorted({*globals(), *__all__})


# Pickles and reprs then name the public module, so private ones are free to move.
for _name in __all__:
    if isinstance(_value := globals().get(_name), type) and _value is not Tensor:
        _value.__module__ = __name__
