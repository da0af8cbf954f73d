"""The protocols of a runtime, its result codes, and the bits of its switch word."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum, IntFlag
from pathlib import Path
from typing import Literal, Protocol, cast, runtime_checkable

from mscodec.capture import CaptureSettings

#: A runtime has a call for each. Ours also take the `record_family` of a host's record.
ReportFamily = Literal["api", "event", "compact", "additional"]


class ResultCode(IntEnum):
    """What a call to the collector returns."""

    REFUSED = -1
    OK = 0
    NO_MEMORY = 1
    GET_ENV = 2
    CONFIG_INVALID = 3
    ACL_JSON_OFF = 4
    ERROR = 5
    #: The collector is not set up, and has dropped the record. A stopped one returns `OK`.
    UNINITIALIZED = 6


class Switch(IntFlag):
    """The bits of the collector's switch word that the reporter knows."""

    TASK_TIME_L1 = 0x2
    TASK_TIME = 0x800
    MODEL_EXECUTE = 0x100_0000
    OP_DETAIL = 0x8000_0000
    MODEL_LOAD = 0x8000_0000_0000_0000
    ALL = TASK_TIME_L1 | TASK_TIME | MODEL_EXECUTE | OP_DETAIL | MODEL_LOAD


@runtime_checkable
class Runtime(Protocol):
    """Where records go. The last four methods return a `ResultCode`."""

    def now(self) -> int:
        """The host's clock, in ticks."""

    def thread_id(self) -> int:
        """The calling thread's id."""

    def hash_name(self, name: bytes) -> int:
        """The name's id. The runtime keeps the name for the capture's dictionary."""

    def report(self, family: ReportFamily, aging: bool, data: bytes) -> int:
        """Take one record of the family `api`, `event`, `compact` or `additional`."""

    def trace(self, data: bytes, stream: int) -> int:
        """Queue a packed `TraceUserData` on a stream."""

    def set_device(self, model_id: int, device_id: int) -> int:
        """Record that a model runs on a device."""

    def unset_device(self, model_id: int, device_id: int) -> int:
        """Forget where a model runs."""


@runtime_checkable
class TypeRegistry(Protocol):
    """A runtime that keeps the names of record types."""

    def register_type(self, level: int, type: int, name: str | bytes) -> int:
        """Name a type of Api, Event or payload. A payload's name becomes its file's tag."""


@runtime_checkable
class Switchable(Protocol):
    """A runtime that can be started and stopped, and tells its listeners."""

    def start(self, switches: int = Switch.ALL) -> None:
        """Start with a switch word, which replaces the last one."""

    def stop(self) -> None:
        """Stop, which clears the switch word."""

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        """Tell `listener` the switch word, now if there is one and then on each change.

        Returns a function that unsubscribes.
        """


class SavingRuntime(Protocol):
    """A runtime that keeps and saves its own capture, as the fake NPU does. It is not public."""

    @property
    def settings(self) -> CaptureSettings: ...

    def save(self, path: Path) -> Path: ...

    def clear(self) -> None: ...

    def _last_track_tick(self, thread_id: int) -> int:
        """When the thread last queued a task other than a step mark, or 0."""

    def _trace_queue(self, model_id: int, stream: int | None) -> object:
        """Raises if the model's device has no such stream."""


def as_saving(runtime: Runtime) -> SavingRuntime | None:
    """`runtime` if it saves its own capture. The class is tested, so mocks do not match."""
    return cast(SavingRuntime, runtime) if hasattr(type(runtime), "_last_track_tick") else None
