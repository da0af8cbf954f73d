"""Finding capture folders under a path. They are known by what they hold, not by their name."""

from __future__ import annotations

import os
import re
from collections import deque
from pathlib import Path

from mscodec.errors import CaptureError

PART_NAME = re.compile(r"host|device_([0-9]{1,9})")
#: Ends the name of a folder that a writer has not finished.
UNFINISHED = ".partial"


def find_captures(path: str | os.PathLike[str]) -> list[Path]:
    """Every capture folder at or below `path`, in natural order."""
    top = Path(path)
    if not top.is_dir():
        reason = "is not a folder" if top.exists() else "does not exist"
        raise CaptureError(f"{top} {reason}: give a PROF folder, or any folder above one")
    if _is_part(top.resolve()):
        return [top.resolve().parent]
    found, seen, waiting = [], set(), deque([top])
    while waiting:
        folder = waiting.popleft()
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen:  # a link back, or a second way here
                continue
            seen.add((status.st_dev, status.st_ino))
            children = subfolders(folder)
        except OSError as error:
            raise CaptureError(f"cannot read {folder}: {error.strerror}") from None
        if any(map(_is_part, children)):
            found.append(folder)
        else:
            waiting += [child for child in children if not _is_litter(child.name)]
    return sorted(found, key=natural_order)


def require_captures(path: str | os.PathLike[str]) -> list[Path]:
    if found := find_captures(path):
        return found
    raise CaptureError(f"{path} holds no capture: no folder in it has a host/ or a device_<d>/")


def subfolders(folder: Path) -> list[Path]:
    """Links come last, so that a folder is found under its own name first."""
    with os.scandir(folder) as entries:
        names = [(e.is_symlink(), e.name) for e in entries if os.path.isdir(e)]  # noqa: PTH112
    return [folder / name for _, name in sorted(names)]


def natural_order(path: Path) -> list[str | int]:
    """`rank_9` before `rank_10`."""
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _is_part(folder: Path) -> bool:
    if not PART_NAME.fullmatch(folder.name):
        return False
    return (folder / "data").is_dir() or any(folder.glob("info.json*"))


def _is_litter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name.endswith(UNFINISHED))
