"""CannRuntime: the Runtime protocol on the real collector."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from ctypes import c_char_p, c_int32, c_void_p
from pathlib import Path

from mscodec import _arguments
from mscodec._arguments import U32_MAX, in_range
from mscodec.errors import FieldError, LibraryError
from mscodec.runtime._arguments import name_bytes, record_bytes
from mscodec.runtime._binding import Binding, bind, function_of
from mscodec.runtime._cann_calls import CannCalls
from mscodec.runtime._protocols import ResultCode, Switch

_APPLICATION = 33


class CannRuntime(CannCalls):
    """Sends records to the collector of an installed CANN. It has never run on hardware.

    `profapi` and `acl` are the paths of libprofapi.so and of libacl_rt.so or libascendcl.so. By
    default the loader's search path is tried, and then `$ASCEND_HOME_PATH/lib64`.

    Until the collector's first start command, nothing is sent to it: the clock reads 0, reports and
    trace calls return 6, and names and models wait for that start. `start` can end the wait early.
    """

    _binding: Binding

    def __init__(
        self,
        *,
        profapi: str | os.PathLike[str] | None = None,
        acl: str | os.PathLike[str] | None = None,
        module_id: int = _APPLICATION,
    ) -> None:
        module_id = in_range("module_id", module_id, 0, U32_MAX)
        library = _load("profapi", profapi, "libprofapi.so")
        runtime = _load("acl", acl, "libacl_rt.so", "libascendcl.so")
        self._trace = function_of(runtime, "aclrtProfTrace", c_char_p, c_int32, c_void_p)
        super().__init__(bind(library, module_id))

    def trace(self, data: bytes, stream: int | None = 0) -> int:
        """`stream` is the stream's handle as an integer; 0 or None is the default stream."""
        data, handle = record_bytes(data), 0 if stream is None else in_range("stream", stream)
        if not self._binding.has_started:
            return int(ResultCode.UNINITIALIZED)
        return int(self._trace(data, len(data), handle))

    def set_device(self, model_id: int, device_id: int) -> int:
        return self._binding.map_model(*_ids(model_id, device_id), is_set=True)

    def unset_device(self, model_id: int, device_id: int) -> int:
        return self._binding.map_model(*_ids(model_id, device_id), is_set=False)

    def register_type(self, level: int, type: int, name: str | bytes) -> int:
        """Name a type, for this start of the collector and for each later one."""
        if b"\0" in (text := name_bytes(name)):
            raise FieldError(f"the type name {name!r} has a NUL, where the collector would cut it")
        numbers = in_range("level", level, 0, 0xFFFF), in_range("type", type, 0, U32_MAX)
        return self._binding.register_type(*numbers, text)

    def start(self, switches: int = Switch.ALL) -> None:
        """Send a switch word to the listeners. Only msprof or a framework starts the collector.

        If CANN has loaded the collector, calls go to it from now on, even with no start command.
        """
        word = in_range("switches", switches)
        self._binding.start_if_loaded()
        self._binding.switchboard.announce(word)

    def stop(self) -> None:
        """Tell the listeners to stop. The collector itself keeps running."""
        self._binding.switchboard.announce(0)

    def subscribe(self, listener: Callable[[int], object]) -> Callable[[], None]:
        """Call `listener` with each switch word, on the thread that sends CANN's command."""
        return self._binding.switchboard.subscribe(listener)


def _ids(model_id: int, device_id: int) -> tuple[int, int]:
    return in_range("model_id", model_id, 0, U32_MAX), in_range("device_id", device_id, 0, U32_MAX)


def _load(keyword: str, path: str | os.PathLike[str] | None, *names: str) -> ctypes.CDLL:
    candidates = list(names)
    if path is not None:
        _arguments.path(keyword, path)  # a Path would lose a leading "./", which the loader needs
        candidates = [os.fsdecode(path)]
    elif home := os.environ.get("ASCEND_HOME_PATH"):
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
