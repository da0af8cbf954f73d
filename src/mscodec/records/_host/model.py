"""Models: their names, their streams, and the operators of captured graphs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mscodec._codec import Tensor
from mscodec.records._host.enums import Level, TaskType
from mscodec.records._host.families import AdditionalInfo
from mscodec.records._machinery.declaration import VARIABLE_LIMIT
from mscodec.records._machinery.registry import add_older_form
from mscodec.records.fields import array, name_id, tensor, u16, u32, u64


class GraphIdInfo(AdditionalInfo, tag="graph_id_map", level=Level.MODEL, type=0):
    """A model's name. A `graph_id` of 2**32 - 1 is none."""

    model_name: int = name_id(24)
    graph_id: int = u32(32)
    model_id: int = u32(36)


class LogicStreamInfo(AdditionalInfo, tag="logic_stream_info", level=Level.MODEL, type=7):
    """The physical streams behind one logical stream."""

    logic_stream_id: int = u32(24)
    physic_stream_num: int = u32(28)
    physic_stream_ids: Sequence[int] = array(u32(32), 56, count="physic_stream_num")


class ExeomLoadInfo(AdditionalInfo, tag="model_exeom", level=Level.MODEL, type=8):
    """The name of a model loaded from an .exeom file."""

    model_id: int = u32(24)
    reserve: int = u32(28)
    model_name: int = name_id(32)


class _CapturedOp(AdditionalInfo):
    level: Level | int = u16(2, Level, default=Level.RUNTIME)
    type: int = u32(4, default=805)
    model_id: int = u32(24)
    device_id: int = u32(28)
    stream_id: int = u32(32)
    task_id: int = u32(36)
    task_type: TaskType | int = u32(40, TaskType)
    block_dim: int = u32(44)
    op_name: int = name_id(48)
    op_type: int = name_id(56)

    if not TYPE_CHECKING:  # type checkers derive the constructor from the fields

        def __new__(cls, /, *arguments: Any, **fields: Any) -> _CapturedOp:
            tensors = fields.get("tensors")
            if cls in _VARIABLE_FORMS and isinstance(tensors, Sequence):
                cls = _VARIABLE_FORMS[cls] if len(tensors) > cls.tensors.capacity else cls
            return super().__new__(cls, *arguments, **fields)


class CaptureOpInfo(_CapturedOp, tag="capture_op_info", type=805):
    """An operator of a captured graph.

    Three tensors fit its 256 bytes. Made with more, it is a `VariableCaptureOpInfo`.
    """

    attr_id: int = name_id(64)
    reserve: int = u64(72)
    op_flag: int = u32(80)
    tensor_num: int = u32(84)
    tensors: Sequence[Tensor] = array(tensor(88), 3, count="tensor_num", grows=True)


class VariableCaptureOpInfo(CaptureOpInfo, family="variable", tag="capture_op_info", type=805):
    """An operator of a captured graph, as a variable record."""

    tensors: Sequence[Tensor] = array(
        tensor(88), (VARIABLE_LIMIT - 64) // 44, count="tensor_num", grows=True
    )


class CaptureOpInfoLegacy(_CapturedOp):
    """`CaptureOpInfo` of CANN 8.5. Readers know it by its `data_len`, which is 48 + 44n.

    Four tensors fit its 256 bytes. Made with more, it is a `VariableCaptureOpInfoLegacy`.
    """

    op_flag: int = u32(64)
    tensor_num: int = u32(68)
    tensors: Sequence[Tensor] = array(tensor(72), 4, count="tensor_num", grows=True)


class VariableCaptureOpInfoLegacy(CaptureOpInfoLegacy, family="variable"):
    """`VariableCaptureOpInfo` of CANN 8.5."""

    tensors: Sequence[Tensor] = array(
        tensor(72), (VARIABLE_LIMIT - 48) // 44, count="tensor_num", grows=True
    )


_VARIABLE_FORMS = {
    CaptureOpInfo: VariableCaptureOpInfo,
    CaptureOpInfoLegacy: VariableCaptureOpInfoLegacy,
}
add_older_form(CaptureOpInfo, CaptureOpInfoLegacy)
add_older_form(VariableCaptureOpInfo, VariableCaptureOpInfoLegacy)
