"""The kernels of a decoder of about seven billion parameters, with plausible durations."""

from __future__ import annotations

import math
from typing import NamedTuple

from mscodec.records import DataType, TaskType, Tensor
from mscodec.reporting._task_types import ModelTaskType

LAYERS = 32
TOKENS, _HIDDEN, _INNER, _HEADS, _VOCABULARY = 2048, 4096, 11008, 32, 32000
#: The weights of one layer.
LAYER_PARAMETERS = 4 * _HIDDEN * _HIDDEN + 3 * _HIDDEN * _INNER
_FLOPS_PER_NS, _BYTES_PER_NS, _OVERHEAD_NS = 280_000, 1100, 4000
_CUBE = ModelTaskType.KERNEL, TaskType.AI_CORE, 24
_VECTOR = ModelTaskType.VECTOR_KERNEL, TaskType.AI_VECTOR_CORE, 48


class Op(NamedTuple):
    name: str
    op_type: str
    model_type: ModelTaskType
    task_type: TaskType
    block_dim: int
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    duration_ns: float


def _tensor(*shape: int, data_type: DataType = DataType.DT_BF16) -> Tensor:
    return Tensor(shape, data_type)


def _matmul(name: str, m: int, k: int, n: int) -> Op:
    inputs, outputs = (_tensor(m, k), _tensor(k, n)), (_tensor(m, n),)
    duration_ns = _OVERHEAD_NS + 2 * m * k * n / _FLOPS_PER_NS
    return Op(name, "MatMulV2", *_CUBE, inputs, outputs, duration_ns)


def _vector(name: str, op_type: str, inputs: list[Tensor], outputs: list[Tensor]) -> Op:
    traffic = sum(2 * math.prod(tensor.shape) for tensor in inputs + outputs)
    duration_ns = _OVERHEAD_NS + traffic / _BYTES_PER_NS
    return Op(name, op_type, *_VECTOR, tuple(inputs), tuple(outputs), duration_ns)


def _attention(name: str, op_type: str, inputs: int, outputs: int, passes: int) -> Op:
    duration_ns = passes * 4 * TOKENS * TOKENS * _HIDDEN / _FLOPS_PER_NS
    return Op(name, op_type, *_CUBE, (_QUERY,) * inputs, (_QUERY,) * outputs, duration_ns)


def _gradients(name: str, k: int, n: int) -> list[Op]:
    return [_matmul(f"{name}/dx", TOKENS, n, k), _matmul(f"{name}/dw", k, TOKENS, n)]


_X, _GAIN = _tensor(TOKENS, _HIDDEN), _tensor(_HIDDEN)
_QUERY = _tensor(1, _HEADS, TOKENS, _HIDDEN // _HEADS)
_GATED, _ACTIVE = _tensor(TOKENS, 2 * _INNER), _tensor(TOKENS, _INNER)
_IDS, _LOGITS = _tensor(TOKENS, data_type=DataType.INT64), _tensor(TOKENS, _VOCABULARY)
_LOSS = _tensor(1, data_type=DataType.FLOAT)
_SHARD = _tensor(LAYER_PARAMETERS // 8, data_type=DataType.FLOAT)

_FORWARD = [
    _vector("attention/norm", "RmsNorm", [_X, _GAIN], [_X]),
    _matmul("attention/qkv", TOKENS, _HIDDEN, 3 * _HIDDEN),
    _vector("attention/rotary", "RotaryMul", [_QUERY, _QUERY], [_QUERY, _QUERY]),
    _attention("attention/scores", "FlashAttentionScore", 3, 1, 1),
    _matmul("attention/out", TOKENS, _HIDDEN, _HIDDEN),
    _vector("attention/residual", "Add", [_X, _X], [_X]),
    _vector("mlp/norm", "RmsNorm", [_X, _GAIN], [_X]),
    _matmul("mlp/up", TOKENS, _HIDDEN, 2 * _INNER),
    _vector("mlp/activation", "SwiGlu", [_GATED], [_ACTIVE]),
    _matmul("mlp/down", TOKENS, _INNER, _HIDDEN),
    _vector("mlp/residual", "Add", [_X, _X], [_X]),
]
_BACKWARD = [
    *_gradients("mlp/down", _INNER, _HIDDEN),
    _vector("mlp/activation/dx", "SwiGluGrad", [_ACTIVE, _GATED], [_GATED]),
    *_gradients("mlp/up", _HIDDEN, 2 * _INNER),
    _vector("mlp/norm/dx", "RmsNormGrad", [_X, _X, _GAIN], [_X, _GAIN]),
    *_gradients("attention/out", _HIDDEN, _HIDDEN),
    _attention("attention/scores/dx", "FlashAttentionScoreGrad", 5, 3, 3),
    _vector("attention/rotary/dx", "RotaryMulGrad", [_QUERY, _QUERY], [_QUERY, _QUERY]),
    *_gradients("attention/qkv", _HIDDEN, 3 * _HIDDEN),
    _vector("attention/norm/dx", "RmsNormGrad", [_X, _X, _GAIN], [_X, _GAIN]),
]
_UPDATE = [_vector("update", "ApplyAdamW", [_SHARD] * 4, [_SHARD] * 3)]


def _for_each_layer(ops: list[Op]) -> list[list[Op]]:
    return [[op._replace(name=f"layer{n}/{op.name}") for op in ops] for n in range(LAYERS)]


FORWARD, BACKWARD, UPDATE = map(_for_each_layer, (_FORWARD, _BACKWARD, _UPDATE))
EMBEDDING = [_vector("embedding", "GatherV2", [_X, _IDS], [_X])]
HEAD = [
    _matmul("head", TOKENS, _HIDDEN, _VOCABULARY),
    _vector("loss", "SoftmaxCrossEntropyWithLogits", [_LOGITS, _IDS], [_LOSS, _LOGITS]),
    *_gradients("head", _HIDDEN, _VOCABULARY),
]
#: Small kernels, to bring a step to an exact number of tasks.
CLIPPING = [
    _vector("clip/square_sum", "SquareSumV1", [_X], [_LOSS]),
    _vector("clip/scale", "Mul", [_X, _LOSS], [_X]),
    _vector("clip/cast", "Cast", [_X], [_X]),
]
