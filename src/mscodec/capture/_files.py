"""Which files belong to a capture. Discovery, archives and receipts all go by this list.

Whatever else lies in or beside a capture, such as the analyser's output, is ignored.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from glob import iglob
from pathlib import Path

#: In `host/`, and with the suffix `.<d>` in `device_<d>/`.
METADATA = ("info.json", "sample.json", "start_info", "end_info", "host_start.log", "dev_start.log")
HOST_PROFILE = "host/mscodec_profile.bin"
FRAMEWORK = "FRAMEWORK"
#: Where torch_npu puts the results of its analysis.
TORCH_OUTPUT = "ASCEND_PROFILER_OUTPUT"
_RANK_FILE = "profiler_info_<n>.json"

# `*` stands for any name, and `<n>` for a number.
#: In the capture's folder: the metadata, the host profile, the slices, and their markers.
_INSIDE = ("host/*", "host/data/*", "device_<n>/*", "device_<n>/data/*")
#: In the folder above it: what a framework, such as PyTorch, records itself.
_BESIDE = (_RANK_FILE, "profiler_info.json", "profiler_metadata.json", f"{FRAMEWORK}/*")


def _regex(*patterns: str) -> str:
    either = "|".join(map(re.escape, patterns))
    return either.replace("<n>", "([0-9]{1,9})").replace(r"\*", "[^/]+")


PART_NAME = re.compile(_regex("host", "device_<n>"))
RANK_FILE = re.compile(_regex(_RANK_FILE))
#: These match a whole path. `folder` is the part before the pattern, with its last slash.
INSIDE = re.compile(f"(?s)(?P<folder>.*/|)(?:{_regex(*_INSIDE)})")
BESIDE = re.compile(f"(?s)(?P<folder>.*/|)(?:{_regex(*_BESIDE)})")


def folders_above(capture: Path) -> list[Path]:
    """The folder that holds a capture; for a link, also the one that holds its target.

    What torch_npu recorded without a PROF folder is a capture too, and holds its files itself.
    """
    if os.path.isdir(f"{capture}/{FRAMEWORK}"):  # noqa: PTH112
        return [capture]
    given = Path(os.path.abspath(capture))  # noqa: PTH100
    return list(dict.fromkeys((given.parent, capture.resolve().parent)))


def file_stamps(capture: Path, rank: int | None) -> Iterator[tuple[str, int, int]]:
    """The name, size and time of each of a capture's files that can be read.

    The folders above it are not listed, as thousands of captures may share one.
    """
    places = [(capture, pattern.replace("<n>", "[0-9]*")) for pattern in _INSIDE]
    for above in folders_above(capture):
        places += [(above, pattern.replace("<n>", str(rank))) for pattern in _BESIDE]
    for folder, pattern in places:
        for name in iglob(pattern, root_dir=folder):  # noqa: PTH207
            with suppress(OSError):
                if stat.S_ISREG((status := os.stat(f"{folder}/{name}")).st_mode):  # noqa: PTH116
                    yield name, status.st_size, status.st_mtime_ns
