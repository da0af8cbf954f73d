from contextlib import AbstractContextManager
from typing import Any

from typing_extensions import Unpack

from mscodec.reporting._keywords import LaunchKeywords, Name, TaskKeywords
from mscodec.runtime._internal import NativeRuntime

class TaskReporter:
    _native: NativeRuntime
    _switches: int
    def __init__(self, runtime: NativeRuntime, data_type_max: int) -> None: ...
    def _set_switches(self, word: int) -> None: ...
    def _is_open(self, gate: int) -> bool: ...
    def _wants_tasks(self) -> bool: ...
    def task(
        self,
        op_name: Name,
        op_type: Name,
        *,
        thread_id: int | None = None,
        launch_begin: int = 0,
        **keywords: Unpack[TaskKeywords],
    ) -> None: ...
    def launch(
        self, op_name: Name, op_type: Name, **keywords: Unpack[LaunchKeywords]
    ) -> AbstractContextManager[None, None]: ...
    def context_id(
        self, op_name: Name, context_id: int, timestamp: int, *, thread_id: int | None = None
    ) -> None: ...

def send_columns(reporter: TaskReporter, rows: int, columns: dict[str, Any]) -> None: ...
