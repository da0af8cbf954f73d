"""Lists that are too long for one record: cutting them up, and joining them again."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar

from mscodec._codec import Tensor, is_sequence
from mscodec.errors import FieldTypeError
from mscodec.records._host.node import ContextIdInfo, FusionOpInfo, TensorInfo
from mscodec.records._machinery.record import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack

_R = TypeVar("_R", bound=Record)


class _Fields(TypedDict, total=False):
    level: int
    type: int
    thread_id: int
    data_len: int
    timestamp: int
    op_name: int


class _FusionFields(_Fields, total=False):
    input_mem_size: int
    output_mem_size: int
    weight_mem_size: int
    workspace_mem_size: int
    total_mem_size: int


class OpKey(NamedTuple):
    """What the records of one operator have in common."""

    op_name: int
    timestamp: int
    thread_id: int


def split_tensors(tensors: Iterable[Tensor], **fields: Unpack[_Fields]) -> list[TensorInfo]:
    """The tensors in fives, each record with the other `fields`. Put inputs before outputs."""
    return _split(TensorInfo, "tensors", tensors, fields)


def split_fusion_ops(
    fusion_op_ids: Iterable[int], **fields: Unpack[_FusionFields]
) -> list[FusionOpInfo]:
    """The name hashes in eights. Every record repeats the sizes, so never add those up."""
    return _split(FusionOpInfo, "fusion_op_ids", fusion_op_ids, fields)


def split_context_ids(context_ids: Iterable[int], **fields: Unpack[_Fields]) -> list[ContextIdInfo]:
    """The context ids in 55s."""
    return _split(ContextIdInfo, "context_ids", context_ids, fields)


def join_tensors(records: Iterable[TensorInfo]) -> dict[OpKey, list[Tensor]]:
    """Each operator's tensors, in the order of the records, which need not be adjacent."""
    return _join(TensorInfo, "tensors", records)


def join_fusion_ops(records: Iterable[FusionOpInfo]) -> dict[OpKey, list[int]]:
    """The hashes of the operators that were fused into each operator."""
    return _join(FusionOpInfo, "fusion_op_ids", records)


def join_context_ids(records: Iterable[ContextIdInfo]) -> dict[OpKey, list[int]]:
    """Each operator's context ids."""
    return _join(ContextIdInfo, "context_ids", records)


def _split(cls: type[_R], name: str, items: Iterable[Any], fields: Mapping[str, Any]) -> list[_R]:
    if not is_sequence(items):
        message = f"{cls.__name__}.{name} must be a sequence, not {type(items).__name__}"
        raise FieldTypeError(message, cls.__name__, name)
    values, step = list(items), getattr(cls, name).capacity
    if not values:
        cls(**fields)  # a wrong field is an error, with or without items
    return [cls(**fields, **{name: values[at : at + step]}) for at in range(0, len(values), step)]


def _join(cls: type[Record], name: str, records: Iterable[Any]) -> dict[OpKey, list[Any]]:
    if not is_sequence(records) and not isinstance(records, set | frozenset | dict):
        given = type(records).__name__
        raise FieldTypeError(f"expected {cls.__name__} records in a list, not {given}")
    joined: dict[OpKey, list[Any]] = {}
    for record in records:
        if not issubclass(type(record), cls):
            raise FieldTypeError(f"expected {cls.__name__} records, not {type(record).__name__}")
        key = OpKey(record.op_name, record.timestamp, record.thread_id)
        joined.setdefault(key, []).extend(getattr(record, name))
    return joined
