"""Models: their names, their streams, and the operators of captured graphs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mscodec._codec import Tensor
from mscodec.records._families import AdditionalInfo
from mscodec.records._host_enums import Level, TaskType
from mscodec.records._record import VARIABLE_LIMIT
from mscodec.records.fields import array, name_id, tensor, u32, u64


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


class CaptureOpInfo(AdditionalInfo, tag="capture_op_info", level=Level.RUNTIME, type=805):
    """An operator of a captured graph.

    Three tensors fit its 256 bytes. Made with more, it is a `VariableCaptureOpInfo`.
    """

    model_id: int = u32(24)
    device_id: int = u32(28)
    stream_id: int = u32(32)
    task_id: int = u32(36)
    task_type: TaskType | int = u32(40, TaskType)
    block_dim: int = u32(44)
    op_name: int = name_id(48)
    op_type: int = name_id(56)
    attr_id: int = name_id(64)
    reserve: int = u64(72)
    op_flag: int = u32(80)
    tensor_num: int = u32(84)
    tensors: Sequence[Tensor] = array(tensor(88), 3, count="tensor_num", grows=True)

    if not TYPE_CHECKING:  # type checkers derive the constructor from the fields

        def __new__(cls, *arguments: Any, **fields: Any) -> CaptureOpInfo:
            tensors = fields.get("tensors")
            if cls is CaptureOpInfo and isinstance(tensors, Sequence) and len(tensors) > 3:
                cls = VariableCaptureOpInfo
            return super().__new__(cls, *arguments, **fields)


class VariableCaptureOpInfo(CaptureOpInfo, family="variable", tag="capture_op_info", type=805):
    """An operator of a captured graph, as a variable record."""

    tensors: Sequence[Tensor] = array(
        tensor(88), (VARIABLE_LIMIT - 64) // 44, count="tensor_num", grows=True
    )
