"""Where our libraries are, and how a linker and a loader find them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from mscodec import get_include
from mscodec.errors import LibraryError

#: setup.py builds them here, or else leaves the reason. It is `lib64` as in CANN's home.
_FOLDER = Path(__file__).resolve().with_name("lib64")
_NAMES = ("runtime", "ascendcl", "acl_rt", "profapi", "msprofiler", "ms_tools_ext")


def link_flags() -> list[str]:
    """The compiler's flags that build a program against our libraries, where CANN is absent.

    They belong after the source files, and also find mscodec.h.
    """
    folder = _library_folder()
    libraries = [f"-l{name}" for name in _NAMES]
    return [f"-I{get_include()}", f"-L{folder}", f"-Wl,-rpath,{folder}", *libraries]


def loader_environment(given: Mapping[str, str]) -> dict[str, str]:
    """`given`, changed so that a program gets our libraries however it asks for CANN's."""
    folder = _library_folder()
    # Preloading also wins over an RPATH to a real CANN. Its list cannot hold a path with a blank.
    preloaded = Path() if " " in str(folder) else folder

    def joined(*parts: object) -> str:
        return os.pathsep.join(str(part) for part in parts if part)

    return {
        "ASCEND_HOME_PATH": str(folder.parent),
        **given,
        "LD_LIBRARY_PATH": joined(folder, given.get("LD_LIBRARY_PATH")),
        "LD_PRELOAD": joined(given.get("LD_PRELOAD"), *(preloaded / f"lib{n}.so" for n in _NAMES)),
        # AddressSanitizer refuses to start behind a preloaded library, unless it is told not to.
        "ASAN_OPTIONS": joined("verify_asan_link_order=0", given.get("ASAN_OPTIONS")),
        "MSTX_INJECTION_PATH": str(folder / "libprofapi.so"),
    }


def _library_folder() -> Path:
    if all((_FOLDER / f"lib{name}.so").is_file() for name in _NAMES):
        return _FOLDER
    note = _FOLDER / "not_built.txt"
    reason = note.read_text(errors="replace") if note.exists() else f"they are not in {_FOLDER}"
    raise LibraryError(
        f"this installation has no C libraries of the fake NPU: {reason.strip()}. They need Linux "
        "and GCC or Clang: install mscodec again there, and `pip install -v` shows any error"
    )
