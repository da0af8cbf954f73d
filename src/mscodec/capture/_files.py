"""Which files belong to a capture. Discovery, archives and receipts all go by this list.

Whatever else lies in or beside a capture, such as the analyser's output, is ignored.
"""

from __future__ import annotations

import os
import re
from glob import iglob
from pathlib import Path

#: In `host/`, and with the suffix `.<d>` in `device_<d>/`.
METADATA = ("info.json", "sample.json", "start_info", "end_info", "host_start.log", "dev_start.log")
HOST_PROFILE = "host/mscodec_profile.bin"
_RANK_FILE = "profiler_info_<n>.json"

# `*` stands for any name, and `<n>` for a number.
#: In the capture's folder: the metadata, the host profile, the slices, and their markers.
_INSIDE = ("host/*", "host/data/*", "device_<n>/*", "device_<n>/data/*")
#: In the folder above it: what a framework, such as PyTorch, records itself.
_BESIDE = (_RANK_FILE, "profiler_info.json", "profiler_metadata.json", "FRAMEWORK/*")


def _regex(*patterns: str) -> str:
    either = "|".join(map(re.escape, patterns))
    return either.replace("<n>", "([0-9]{1,9})").replace(r"\*", "[^/]+")


PART_NAME = re.compile(_regex("host", "device_<n>"))
RANK_FILE = re.compile(_regex(_RANK_FILE))
#: These match a whole path. `folder` is the part before the pattern, with its last slash.
INSIDE = re.compile(f"(?s)(?P<folder>.*/|)(?:{_regex(*_INSIDE)})")
BESIDE = re.compile(f"(?s)(?P<folder>.*/|)(?:{_regex(*_BESIDE)})")


def folders_above(capture: Path) -> list[Path]:
    """The folder that holds a capture; for a link, also the one that holds its target."""
    given = Path(os.path.abspath(capture))  # noqa: PTH100
    return list(dict.fromkeys((given.parent, capture.resolve().parent)))


def files_of(capture: Path, rank: int | None) -> dict[str, Path]:
    """Each path that fits the list, by a name that stays the same when the folders are moved.

    The folders above are not listed, as thousands of captures may share one.
    """
    places = [("", capture, _INSIDE, "[0-9]*")]
    for count, above in enumerate(folders_above(capture), 1):
        places.append((f"{count}:", above, _BESIDE, str(rank)))
    return {
        prefix + name: folder / name
        for prefix, folder, patterns, number in places
        for pattern in patterns
        for name in iglob(pattern.replace("<n>", number), root_dir=folder)  # noqa: PTH207
    }
