"""FakeCollector: the half of the fake NPU that takes names and records, and gives them back."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

from mscodec._arguments import U32_MAX, flag, in_range, instance
from mscodec.capture import CaptureSettings
from mscodec.capture._internal import decode_name
from mscodec.errors import UsageError
from mscodec.records import Record
from mscodec.records._internal import decode_all, type_names
from mscodec.runtime._arguments import name_bytes
from mscodec.runtime._machine import Collector, HostClock
from mscodec.runtime._protocols import ResultCode
from mscodec.runtime._recording import Recording
from mscodec.runtime._spool import Spool
from mscodec.runtime._streams import Streams
from mscodec.runtime._switchboard import Switchboard

_R = TypeVar("_R", bound=Record)
_TYPE_NAMES = type_names.registered_by("collector", "reporter", "runtime", "hccl")
#: The switch words with which CANN starts at level 0, and at level 1.
START_WORDS = (0xC000_0000_8400_0840, 0xC000_0000_8400_0842)


class Call(NamedTuple):
    """A call that the fake NPU received, and the `code` that it returned."""

    #: `api`, `event`, `compact`, `additional`, `trace`, `set_device` or `unset_device`.
    kind: str
    code: int
    aging: bool | None = None
    data: bytes | None = None
    stream: int | None = None
    model_id: int | None = None
    device_id: int | None = None


class FakeCollector(Collector):
    #: The streams of the devices that write to this collector. `FakeRuntime` makes them.
    _streams: Streams

    def __init__(
        self,
        clock: HostClock,
        settings: CaptureSettings,
        keep_calls: bool,
        memory_limit: int,
        spool_dir: str | os.PathLike[str] | None,
    ) -> None:
        spool, keep_calls = Spool(spool_dir), flag("keep_calls", keep_calls)
        limit = in_range("memory_limit", memory_limit, 1 << 16, 2**62)
        super().__init__(clock, settings.pid, limit, spool.spill)
        self._spool, self._calls = spool, [] if keep_calls else None
        self._type_names = {key: name.encode() for key, name in _TYPE_NAMES.items()}
        self._platform = settings.platform
        self._start_word = START_WORDS[min(settings.level, 1)]
        self._switchboard = Switchboard(self._start_word)

    def start(self, switches: int | None = None) -> None:
        """Start collecting, and send listeners a switch word: by default CANN's for the level.

        A new fake NPU is collecting.
        """
        self._switch(True, self._start_word if switches is None else in_range("switches", switches))

    def stop(self) -> None:
        """Stop collecting. Tasks run unrecorded; reports are saved only if a start follows."""
        self._switch(False, 0)

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        """Call `listener` with the switch word, now and on each change, until unsubscribed."""
        return self._switchboard.subscribe(listener)

    def register_type(self, level: int, type: int, name: str | bytes) -> int:
        """Name a type. A payload of a type with no name is saved under the tag `invalid`."""
        key = in_range("level", level, 0, 0xFFFF), in_range("type", type, 0, U32_MAX)
        self._type_names[key] = name_bytes(name)
        return 0

    def fail_call(self, number: int = 1, code: int = ResultCode.ERROR) -> None:
        """Make a later call return `code` and do nothing. The next call is number 1.

        Calls of `report`, `trace`, `set_device` and `unset_device` count. Code 0 means success.
        """
        call = self._call_count + in_range("number", number, 1, 2**62)
        self._faults[call] = in_range("code", code, -(2**31), U32_MAX)

    @property
    def running(self) -> bool:
        return self._running

    @property
    def names(self) -> dict[int, str]:
        """The dictionary, in order of first use."""
        return {key: decode_name(name) for name, key in self._names.copy().items()}

    @property
    def type_names(self) -> dict[tuple[int, int], str]:
        return {key: decode_name(name) for key, name in self._type_names.copy().items()}

    @property
    def calls(self) -> list[Call]:
        """Every call so far, in order. This needs `keep_calls=True`."""
        if self._calls is None:
            raise UsageError("calls are not kept: make the FakeRuntime with keep_calls=True")
        return [Call(*call) for call in self._calls]

    @overload
    def records(
        self, *, tag: str | None = None, device: int | None = None, aging: bool | None = None
    ) -> list[Any]: ...
    @overload
    def records(
        self,
        cls: type[_R],
        *,
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> list[_R]: ...
    def records(
        self,
        cls: type[Record] = Record,
        *,
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> list[Any]:
        """The records so far, or the instances of `cls`, as a saved capture would give them."""
        if not isinstance(cls, type) or not issubclass(cls, Record):
            raise UsageError(f"records takes a record class, not {cls!r}")
        tag = None if tag is None else instance("tag", tag, str)
        device = None if device is None else in_range("device", device, -(2**63))
        aging = None if aging is None else flag("aging", aging)
        recording = self._recording()
        return [
            record
            for stream in recording.streams
            if tag in (None, stream.tag)
            and device in (None, stream.device)
            and aging in (None, stream.aging)
            and cls.record_family in (None, stream.family, _base_family(stream.family))
            for chunk in recording.chunks(stream)
            for record in decode_all(recording.schema(stream), chunk)
            if isinstance(record, cls)
        ]

    def clear(self) -> None:
        """Forget the records and calls so far. Names, clocks and queues stay."""
        self._clear_buffers()
        self._spool.forget()
        if self._calls:
            self._calls.clear()

    def _switch(self, running: bool, word: int) -> None:
        with self._switchboard.lock:
            self._set_running(running)
            self._switchboard.announce(word)

    def _recording(self) -> Recording:
        return Recording(self._saved_sizes(), self._type_names, self._platform)

    def _log_call(self, call: Call) -> int:
        if self._calls is not None:
            self._calls.append(call)
        return call.code


def _base_family(family: str) -> str:
    """The family of a record's base class: a variable record derives from an additional one."""
    return "additional" if family == "variable" else family
