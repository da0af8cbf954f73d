"""The keywords that describe a kernel, for type checkers."""

from collections.abc import Iterable
from typing import TypedDict

from mscodec.records import TaskType, Tensor
from mscodec.records._internal import PlainInt
from mscodec.reporting._task_types import ModelTaskType

Name = str | bytes | None


class TaskKeywords(TypedDict, total=False):
    task_type: ModelTaskType | PlainInt
    core_type: TaskType | PlainInt | None
    block_dim: int
    inputs: Iterable[Tensor | None] | None
    outputs: Iterable[Tensor | None] | None
    original_op_names: Name | Iterable[Name]
    input_mem_size: int
    output_mem_size: int
    workspace_mem_size: int
    weight_mem_size: int


class LaunchKeywords(TaskKeywords, total=False):
    context_id: int | None


class OpKeywords(LaunchKeywords, total=False):
    stream: int | None
    kernel: bool
