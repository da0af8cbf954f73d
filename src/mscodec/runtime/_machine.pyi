from collections.abc import Callable, Iterable
from typing import Any, Final, TypeAlias, final

from typing_extensions import Self

from mscodec.records import Record, RuntimeTaskType
from mscodec.runtime._native import NativeRuntime

_After: TypeAlias = Task | Iterable[Task] | None

@final
class RecordBuffer:
    family: str
    kind: Any
    aging: bool | None
    device: int | None
    blocks: list[list[Any]]
    def snapshot(self, size: int) -> list[tuple[Any, int]]: ...

@final
class HostClock:
    real: bool
    elapsed_ns: int
    def __new__(cls, real: bool, first_tick: int, period_ns: int) -> Self: ...
    def move_to(self, tick: int) -> None: ...
    def advance(self, duration_ns: int) -> int: ...

class Collector(NativeRuntime):
    _clock: HostClock
    _names: dict[bytes, int]
    _faults: dict[int, int]
    _call_count: int
    _calls: list[tuple[Any, ...]] | None
    _running: bool
    def __init__(
        self,
        clock: HostClock,
        first_thread_id: int,
        memory_limit: int,
        spill: Callable[[Iterable[RecordBuffer]], list[Any]],
    ) -> None: ...
    def _set_running(self, running: bool) -> None: ...
    def _last_track_tick(self, thread_id: int) -> int: ...
    def _saved_sizes(self) -> dict[RecordBuffer, int]: ...
    def _clear_buffers(self) -> None: ...
    def _next_code(self) -> int: ...
    def _store(self, record: Record, aging: bool) -> None: ...

@final
class Task:
    name: Final[str | bytes | None]
    task_type: Final[RuntimeTaskType]
    device: Final[int]
    stream: Final[int]
    task_id: Final[int]
    batch: Final[int]
    start_ns: Final[int | None]
    duration_ns: Final[int]
    end_ns: Final[int | None]
    timestamp: Final[int]
    thread_id: Final[int]
    _device_token: Final[object]

def task_delays_ns(period_ns: int) -> tuple[int, int]: ...
def task_tuple(after: _After) -> tuple[Task, ...]: ...

@final
class Device:
    def widen(self, first_task_id: int, entry_types: dict[int, int]) -> None: ...
    id: int
    token: object
    end_ns: int
    def __new__(
        cls, collector: Collector, id: int, origin_ns: int, first_tick: int, period_ns: int
    ) -> Self: ...

@final
class Queue:
    device: Device
    id: int
    free_ns: int
    program: list[Any] | None
    def __new__(
        cls, device: Device, id: int, first_task_id: int, program: list[Any] | None
    ) -> Self: ...
    def ready_ns(self, after: _After) -> int: ...
    def submit(
        self,
        task_type: RuntimeTaskType | int,
        entry_type: int,
        duration_ns: int,
        after: _After = None,
        *,
        name: str | bytes | None = None,
        thread_id: int | None = None,
        call: int = 0,
        ext_info: bytes | None = None,
        sub_task_type: int = -1,
        counters: bytes | None = None,
        mark: bytes | None = None,
        waits: bool = False,
        until_ns: int = 0,
        name_id: int = 0,
    ) -> Task: ...
    def run(self, program: list[Any], not_before_ns: int) -> list[Task]: ...
