"""The raw profiling format of Huawei's Ascend NPUs (CANN msprof)."""

import importlib
import os
from typing import TYPE_CHECKING

from mscodec.errors import (
    CaptureError,
    CaptureWarning,
    DamageError,
    DecodeError,
    Error,
    FieldError,
    FieldTypeError,
    LibraryError,
    MalformedError,
    OutputError,
    ReportError,
    TruncatedError,
    UsageError,
)

if TYPE_CHECKING:
    from mscodec.analysis import Profile, diff, load
    from mscodec.capture import Capture, CaptureWriter
    from mscodec.records import (
        AdditionalInfo,
        AicTimestampInfo,
        Api,
        AttrInfo,
        CaptureOpInfo,
        CaptureOpInfoLegacy,
        CaptureStreamInfo,
        CaptureStreamInfoV2,
        CcuGroupInfo,
        CcuTaskInfo,
        CcuWaitSignalInfo,
        CompactInfo,
        ContextIdInfo,
        DataType,
        Decoder,
        DpuHcclTrack,
        DpuTrack,
        Event,
        ExeomLoadInfo,
        Format,
        FusionOpInfo,
        GraphIdInfo,
        HcclInfo,
        HcclOpInfo,
        HcclOpInfoLegacy,
        Level,
        LogicStreamInfo,
        MemcpyExtInfo,
        MemcpyInfo,
        MemMngInfo,
        MemoryApplicationInfo,
        MemoryInfo,
        MemsetInfo,
        MultiThread,
        NodeBasicInfo,
        ProfilingDeviceCommResInfo,
        Record,
        RuntimeTrack,
        RuntimeTrackV2,
        ShapeInfo,
        StaticOpMem,
        StreamExpandSpecInfo,
        StreamSqInfo,
        TaskType,
        Tensor,
        TensorInfo,
        TensorType,
        TraceUserData,
        TxInfo,
        VariableCaptureOpInfo,
        VariableCaptureOpInfoLegacy,
        hash_name,
        join_context_ids,
        join_fusion_ops,
        join_tensors,
        pack_many,
        split_context_ids,
        split_fusion_ops,
        split_tensors,
        unpack,
        unpack_many,
    )
    from mscodec.reporting import ModelTaskType, Reporter
    from mscodec.runtime import CannRuntime, FakeRuntime, Runtime

__version__ = "0.2.0"

#: Names are imported on first use. These have a package of their own; the rest are records.
_LAZY = {
    "Capture": "capture",
    "CaptureWriter": "capture",
    "Profile": "analysis",
    "diff": "analysis",
    "load": "analysis",
    "CannRuntime": "runtime",
    "FakeRuntime": "runtime",
    "Runtime": "runtime",
    "ModelTaskType": "reporting",
    "Reporter": "reporting",
}

__all__ = [
    "AdditionalInfo",
    "AicTimestampInfo",
    "Api",
    "AttrInfo",
    "CannRuntime",
    "Capture",
    "CaptureError",
    "CaptureOpInfo",
    "CaptureOpInfoLegacy",
    "CaptureStreamInfo",
    "CaptureStreamInfoV2",
    "CaptureWarning",
    "CaptureWriter",
    "CcuGroupInfo",
    "CcuTaskInfo",
    "CcuWaitSignalInfo",
    "CompactInfo",
    "ContextIdInfo",
    "DamageError",
    "DataType",
    "DecodeError",
    "Decoder",
    "DpuHcclTrack",
    "DpuTrack",
    "Error",
    "Event",
    "ExeomLoadInfo",
    "FakeRuntime",
    "FieldError",
    "FieldTypeError",
    "Format",
    "FusionOpInfo",
    "GraphIdInfo",
    "HcclInfo",
    "HcclOpInfo",
    "HcclOpInfoLegacy",
    "Level",
    "LibraryError",
    "LogicStreamInfo",
    "MalformedError",
    "MemMngInfo",
    "MemcpyExtInfo",
    "MemcpyInfo",
    "MemoryApplicationInfo",
    "MemoryInfo",
    "MemsetInfo",
    "ModelTaskType",
    "MultiThread",
    "NodeBasicInfo",
    "OutputError",
    "Profile",
    "ProfilingDeviceCommResInfo",
    "Record",
    "ReportError",
    "Reporter",
    "Runtime",
    "RuntimeTrack",
    "RuntimeTrackV2",
    "ShapeInfo",
    "StaticOpMem",
    "StreamExpandSpecInfo",
    "StreamSqInfo",
    "TaskType",
    "Tensor",
    "TensorInfo",
    "TensorType",
    "TraceUserData",
    "TruncatedError",
    "TxInfo",
    "UsageError",
    "VariableCaptureOpInfo",
    "VariableCaptureOpInfoLegacy",
    "diff",
    "get_include",
    "hash_name",
    "join_context_ids",
    "join_fusion_ops",
    "join_tensors",
    "load",
    "pack_many",
    "split_context_ids",
    "split_fusion_ops",
    "split_tensors",
    "unpack",
    "unpack_many",
]


def get_include() -> str:
    """The folder of `mscodec.h`, which declares the records for C, C++ and Cython."""
    return os.path.join(os.path.dirname(__file__), "include")  # noqa: PTH118, PTH120


if not TYPE_CHECKING:  # type checkers must go on refusing unknown names

    def __getattr__(name: str) -> object:
        if name in (*_LAZY.values(), "records", "export", "runner", "testing"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(__getattr__(_LAZY.get(name, "records")), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
