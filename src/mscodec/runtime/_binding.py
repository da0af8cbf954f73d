"""Binding: the one link between a process and CANN's collector, which all CannRuntimes share.

Before its first start command, we only register a callback with the collector. At that time it
would drop names, and reading its clock would set the wrong unit for the whole process. The clock is
safe once CANN has loaded the collector, so from then on `CannRuntime.start` also counts as a start.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Hashable
from ctypes import c_char_p, c_int32, c_uint16, c_uint32, c_void_p
from functools import partial
from typing import Any

from mscodec._locks import new_lock
from mscodec.errors import LibraryError, ReportError
from mscodec.runtime._cann_calls import EntryPoints, listen
from mscodec.runtime._switchboard import Switchboard

_START, _STOP, _FINALIZE = 1, 2, 3
_NATIVE_CALLS = (
    "MsprofSysCycleTime",
    "MsprofGetHashId",
    "MsprofReportApi",
    "MsprofReportEvent",
    "MsprofReportCompactInfo",
    "MsprofReportAdditionalInfo",
)


class Binding(EntryPoints):
    """To avoid deadlock, no lock that a command needs is held while the collector is called."""

    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(*(_address(function_of(library, name)) for name in _NATIVE_CALLS))
        self._name_type = function_of(library, "MsprofRegTypeInfo", c_uint16, c_uint32, c_char_p)
        self._set = function_of(library, "MsprofSetDeviceIdByGeModelIdx", c_uint32, c_uint32)
        self._unset = function_of(library, "MsprofUnsetDeviceIdByGeModelIdx", c_uint32, c_uint32)
        self._register = function_of(library, "MsprofRegisterCallback", c_uint32, c_void_p)
        self.switchboard = Switchboard(0)
        self._modules: set[int] = set()
        self._type_names: dict[tuple[int, int], bytes] = {}
        #: The calls that wait for the first start. A later one replaces that of the same key.
        self._postponed: dict[Hashable, Callable[[], object]] = {}
        #: The word of the latest start, or 0 after the last stop; and the devices that it is for.
        self._word = 0
        self._devices: set[int] = set()
        self._lock = new_lock()

    def register_module(self, module_id: int) -> None:
        if module_id not in self._modules:
            if code := self._register(module_id, _callback):
                raise ReportError(f"MsprofRegisterCallback failed with code {code}", code)
            self._modules.add(module_id)

    def register_type(self, level: int, kind: int, name: bytes) -> int:
        self._type_names[level, kind] = name
        return int(self._name_type(level, kind, name)) if self.has_started else 0

    def map_model(self, model_id: int, device_id: int, is_set: bool) -> int:
        call = partial(self._set if is_set else self._unset, model_id, device_id)
        return 0 if self._postpone(model_id, call) else int(call())

    def postpone_name(self, name: bytes) -> bool:
        return self._postpone(name, partial(self.send_name, name))

    def start_if_loaded(self) -> None:
        """Start if the collector is loaded. Until it is, it harmlessly gives each name the id 0."""
        if not self.has_started and self.send_name(b"mscodec"):
            self._send_postponed()

    def handle_command(self, command: int, word: int, devices: list[int]) -> None:
        """Commands come for each device, on any thread. A stop has the same word as its start."""
        if command not in (_START, _STOP, _FINALIZE):
            return
        with self._lock:
            if command == _START:
                self._word = word
                self._devices.update(devices)
            elif command == _STOP and devices and self._devices.difference(devices):
                self._devices.difference_update(devices)
                return
            else:
                self._word = 0
                self._devices.clear()
        if command == _START:
            self._send_postponed()
        with self.switchboard.lock:
            self.switchboard.announce(self._word)  # a later command may have changed the word

    def _postpone(self, key: Hashable, call: Callable[[], object]) -> bool:
        """Keep `call` until the first start. After that start, only return False."""
        with self._lock:
            if not self.has_started:
                self._postponed[key] = call
            return not self.has_started

    def _send_postponed(self) -> None:
        while not self.has_started:
            with self._lock:
                calls, self._postponed = self._postponed, {}
                self.has_started |= not calls
            for call in calls.values():
                call()
        # Each start makes a new capture, which needs the names again.
        for (level, kind), name in self._type_names.copy().items():
            self._name_type(level, kind, name)


def _handle_command(command: int, word: int, devices: list[int]) -> None:
    for binding in _bindings.copy().values():
        binding.handle_command(command, word, devices)


# A callback cannot be unregistered, so a binding lives as long as the process.
_bindings: dict[int, Binding] = {}
_callback = listen(_handle_command)
_registering = new_lock()


def bind(library: ctypes.CDLL, module_id: int) -> Binding:
    new = Binding(library)
    with _registering:
        binding = _bindings.setdefault(_address(new._register), new)
        binding.register_module(module_id)
    return binding


def function_of(library: ctypes.CDLL, name: str, *argument_types: Any) -> Any:
    try:
        function = library[name]
    except AttributeError:
        raise LibraryError(f"{library._name} has no {name}: is this CANN too old?") from None
    function.argtypes, function.restype = argument_types, c_int32
    return function


def _address(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0
