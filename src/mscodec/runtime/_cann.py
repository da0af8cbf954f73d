"""CannRuntime: the Runtime protocol on the real collector."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable
from ctypes import c_char_p, c_int32, c_uint16, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from mscodec._codec import flat_bytes
from mscodec.errors import FieldError, LibraryError, ReportError
from mscodec.runtime._arguments import U32_MAX, integer, name_bytes
from mscodec.runtime._cann_calls import CannCalls, listen
from mscodec.runtime._protocols import Switch
from mscodec.runtime._switchboard import Switchboard

_APPLICATION = 33
_NATIVE_CALLS = (
    "MsprofSysCycleTime",
    "MsprofGetHashId",
    "MsprofReportApi",
    "MsprofReportEvent",
    "MsprofReportCompactInfo",
    "MsprofReportAdditionalInfo",
)

# A process has one collector, and a callback can never be taken back.
_switchboard = Switchboard()
_callback = listen(_switchboard.announce)
_registered: set[tuple[int, int]] = set()
_registering = threading.Lock()


class CannRuntime(CannCalls):
    """Sends records to the collector of an installed CANN. It has never run on hardware.

    `profapi` and `acl` are the paths of libprofapi.so and of libacl_rt.so or libascendcl.so. By
    default the loader's search path is tried, and then `$ASCEND_HOME_PATH/lib64`.
    """

    def __init__(
        self,
        *,
        profapi: str | os.PathLike[str] | None = None,
        acl: str | os.PathLike[str] | None = None,
        module_id: int = _APPLICATION,
    ) -> None:
        module_id = integer(module_id, "module_id", 0, U32_MAX)
        library = _load("profapi", profapi, "libprofapi.so")
        super().__init__(*(_address(_function(library, name)) for name in _NATIVE_CALLS))
        self._name_type = _function(library, "MsprofRegTypeInfo", c_uint16, c_uint32, c_char_p)
        self._set = _function(library, "MsprofSetDeviceIdByGeModelIdx", c_uint32, c_uint32)
        self._unset = _function(library, "MsprofUnsetDeviceIdByGeModelIdx", c_uint32, c_uint32)
        register = _function(library, "MsprofRegisterCallback", c_uint32, c_void_p)
        library = _load("acl", acl, "libacl_rt.so", "libascendcl.so")
        self._trace = _function(library, "aclrtProfTrace", c_char_p, c_int32, c_void_p)
        with _registering:
            if (key := (_address(register), module_id)) not in _registered:
                if code := register(module_id, _callback):
                    raise ReportError(f"MsprofRegisterCallback failed with code {code}", code)
                _registered.add(key)

    def trace(self, data: bytes, stream: int | None = 0) -> int:
        """`stream` is the stream's handle as an integer; 0 or None is the default stream."""
        data = bytes(flat_bytes(data))
        return int(self._trace(data, len(data), 0 if stream is None else integer(stream, "stream")))

    def set_device(self, model_id: int, device_id: int) -> int:
        return int(self._set(*_ids(model_id, device_id)))

    def unset_device(self, model_id: int, device_id: int) -> int:
        return int(self._unset(*_ids(model_id, device_id)))

    def register_type(self, level: int, type: int, name: str | bytes) -> int:
        if b"\0" in (text := name_bytes(name)):
            raise FieldError(f"the type name {name!r} has a NUL, where the collector would cut it")
        numbers = integer(level, "level", 0, 0xFFFF), integer(type, "type", 0, U32_MAX)
        return int(self._name_type(*numbers, text))

    def start(self, switches: int = Switch.ALL) -> None:
        """Tell the listeners a switch word. Only msprof or a framework starts the collector."""
        _switchboard.announce(integer(switches, "switches"))

    def stop(self) -> None:
        """Tell the listeners to stop. The collector itself goes on."""
        _switchboard.announce(0)

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        """The collector's commands reach `listener` on whichever thread sends them."""
        return _switchboard.subscribe(listener)


def _ids(model_id: int, device_id: int) -> tuple[int, int]:
    return integer(model_id, "model_id", 0, U32_MAX), integer(device_id, "device_id", 0, U32_MAX)


def _load(keyword: str, path: str | os.PathLike[str] | None, *names: str) -> ctypes.CDLL:
    candidates = list(names) if path is None else [os.fspath(path)]
    if path is None and (home := os.environ.get("ASCEND_HOME_PATH")):
        candidates += [str(Path(home, "lib64", name)) for name in names]
    reasons = []
    for candidate in candidates:
        try:
            return ctypes.CDLL(candidate)
        except OSError as error:
            reasons.append(str(error))
    raise LibraryError(
        f"cannot load CANN's {names[0]} ({'; '.join(reasons)}). Source CANN's set_env.sh, or give "
        f"the library's path as {keyword}=. Without an NPU, use mscodec.FakeRuntime"
    )


def _function(library: ctypes.CDLL, name: str, *argument_types: Any) -> Any:
    try:
        function = library[name]
    except AttributeError:
        raise LibraryError(f"{library._name} has no {name}: is this CANN too old?") from None
    function.argtypes, function.restype = argument_types, c_int32
    return function


def _address(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0
