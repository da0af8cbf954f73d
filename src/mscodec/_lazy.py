"""What is made or imported on first use must hold up neither another thread nor a forked child."""

from __future__ import annotations

import functools
import sys
import threading
import time
from types import FrameType
from typing import TYPE_CHECKING, Any

from mscodec._locks import register_at_fork

__all__ = ["LOADED_NS", "cached_property", "finish_imports"]

#: A file of the package that has changed since then may differ from the code that runs.
LOADED_NS = time.time_ns()
_LONGEST_IMPORT_SECONDS = 30

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Before Python 3.12 all instances share one lock, so only one rank would ever work."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


def finish_imports() -> None:
    """Before a fork, let other threads finish what mscodec has them import, such as pyarrow.

    A child would wait for ever for a module that was half imported.
    """
    deadline, own = time.monotonic() + _LONGEST_IMPORT_SECONDS, threading.get_ident()
    while time.monotonic() < deadline and any(
        _is_importing(frame) for thread, frame in sys._current_frames().items() if thread != own
    ):
        time.sleep(0.001)


def _is_importing(frame: FrameType | None) -> bool:
    """Whether code of mscodec has called, directly or not, an import that still runs."""
    in_import = False
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if in_import and module.partition(".")[0] == "mscodec":
            return True
        in_import = in_import or module == "importlib._bootstrap"
        frame = frame.f_back
    return False


register_at_fork(before=finish_imports)
