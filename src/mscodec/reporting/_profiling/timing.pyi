from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

_F = TypeVar("_F", bound=Callable[..., Any])

class OpLog:
    codes: dict[str, int]
    names: list[str]
    streams: dict[str, int]
    count: int
    def __init__(self, clock: Callable[[], int] | None, thread_id: Callable[[], int]) -> None: ...
    def now(self) -> int: ...
    def thread_id(self) -> int: ...
    def forget_thread(self) -> None: ...
    def packed(self, first: int, last: int) -> bytes: ...
    def end_open_rows(self, now: int) -> None: ...

class Op:
    def __enter__(self) -> None: ...
    def __exit__(self, kind: object, error: object, traceback: object) -> None: ...
    def __call__(self, function: _F) -> _F: ...

class OpTimer:
    _log: OpLog | None
    _report_op: Callable[..., AbstractContextManager[None] | None] | None
    _launch_start: int
    _launch_end: int
    def op(
        self,
        name: str,
        op_type: str | None = None,
        *,
        stream: int | None = None,
        kernel: bool = True,
        **launch: Any,
    ) -> Op: ...
