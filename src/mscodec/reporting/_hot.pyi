from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from mscodec.records import Tensor
from mscodec.reporting._task_types import ModelTaskType
from mscodec.runtime._internal import NativeRuntime

_Name = str | bytes | None
_Tensors = Iterable[Tensor | None] | None

class TaskReporter:
    _native: NativeRuntime
    _switches: int
    def __init__(self, runtime: NativeRuntime, data_type_max: int) -> None: ...
    def _set_switches(self, word: int) -> None: ...
    def _is_open(self, gate: int) -> bool: ...
    def _wants_tasks(self) -> bool: ...
    def task(
        self,
        op_name: _Name,
        op_type: _Name,
        *,
        task_type: ModelTaskType | int = 0,
        block_dim: int = 1,
        thread_id: int | None = None,
        launch_begin: int = 0,
        inputs: _Tensors = (),
        outputs: _Tensors = (),
        original_op_names: _Name | Iterable[_Name] = None,
        input_mem_size: int = 0,
        output_mem_size: int = 0,
        workspace_mem_size: int = 0,
        weight_mem_size: int = 0,
    ) -> None: ...
    def launch(
        self,
        op_name: _Name,
        op_type: _Name,
        *,
        task_type: ModelTaskType | int = 0,
        block_dim: int = 1,
        inputs: _Tensors = (),
        outputs: _Tensors = (),
        original_op_names: _Name | Iterable[_Name] = None,
        input_mem_size: int = 0,
        output_mem_size: int = 0,
        workspace_mem_size: int = 0,
        weight_mem_size: int = 0,
        context_id: int | None = None,
    ) -> AbstractContextManager[None, None]: ...
    def context_id(
        self, op_name: _Name, context_id: int, timestamp: int, *, thread_id: int | None = None
    ) -> None: ...

def send_columns(reporter: TaskReporter, rows: int, columns: dict[str, Any]) -> None: ...
