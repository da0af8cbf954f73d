"""Walking a tree for captures. They are known by what they hold, and lost ones by their traces."""

from __future__ import annotations

import json
import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mscodec.capture._files import FRAMEWORK, PART_NAME, RANK_FILE, TORCH_OUTPUT, folders_above
from mscodec.capture._shortages import raise_if_shortage
from mscodec.errors import CaptureError

#: Ends the name of a folder that a writer has not finished.
UNFINISHED = ".partial"
#: An info.json that starts with this entry is no raw file. It lies beside an exported database.
STAND_IN = {"exported_by": "mscodec"}
_STAND_IN_START = json.dumps(STAND_IN).encode()[:-1]
_CAPTURE_NAME = re.compile(r"PROF_[0-9]+_[0-9]+_\w+")


class Found(NamedTuple):
    captures: list[Path]
    #: Folders with the name or the rank file of a capture, and no capture.
    emptied: list[Path]
    unlisted: dict[Path, OSError]

    def readable(self) -> list[Path]:
        for error in self.unlisted.values():
            raise CaptureError(f"cannot read {error.filename}: {error.strerror}")
        return sorted(self.captures, key=natural_order)


def search(top: Path) -> Found:
    found, seen, waiting = Found([], [], {}), set(), deque([top])
    candidates: list[Path] = []
    while waiting:
        folder = waiting.popleft()
        try:
            if folder is top:
                if _is_part(real := top.resolve()):
                    return Found([real.parent], [], {})
                if _is_framework(real):
                    return search(real.parent)
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen:  # a link back, or a second way here
                continue
            seen.add((status.st_dev, status.st_ino))
            children = subfolders(folder)
            if any(map(_is_part, children)):
                found.captures.append(folder)
                continue
            waiting += [child for child in children if not _is_ignored(child.name)]
            if any(map(_is_framework, children)) and not _first_capture(children):
                found.captures.append(folder)  # PyTorch's half alone
            elif _CAPTURE_NAME.fullmatch(folder.name) or ranks_in(folder):
                candidates.append(folder)
        except OSError as error:
            raise_if_shortage(error, folder)
            found.unlisted[folder] = error.with_traceback(None)  # no cycle through this frame
    emptied, unlisted = _emptied(candidates, found), _relevant_unlisted(found)
    return Found(found.captures, emptied, unlisted)


def home_of(capture: Path) -> Path | None:
    """The `*_ascend_pt` folder of a capture, whatever its name. Only its first capture has it."""
    for above in folders_above(capture):
        with suppress(OSError):
            if above is capture:
                return capture
            if _is_of_torch(above):
                first = _first_capture(subfolders(above))
                return above if first and first.samefile(capture) else None
    return None


def is_half(folder: Path) -> bool:
    """Whether it is a PROF folder or a FRAMEWORK folder."""
    return _is_framework(folder) or _is_capture(folder)


def raw_folders(capture: Path) -> list[Path]:
    """The folders that hold nothing but a capture's raw files."""
    if (home := home_of(capture)) is None:
        return [capture]
    return [home / FRAMEWORK, *[capture] * (home is not capture or _is_capture(capture))]


def stand_ins(folder: Path) -> list[Path]:
    """The files that an export wrote into `folder`, in the place of a capture's info.json."""
    return [path for path in folder.glob("*/info.json*") if _is_stand_in(path)]


def subfolders(folder: Path) -> list[Path]:
    """The folders in `folder`. Links come last, so a folder is first found under its own name."""
    with os.scandir(folder) as entries:
        names = [(e.is_symlink(), e.name) for e in entries if os.path.isdir(e)]  # noqa: PTH112
    return [folder / name for _, name in sorted(names)]


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts `rank_9` before `rank_10`."""
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _emptied(candidates: list[Path], found: Found) -> list[Path]:
    """Of the folders with the name or the rank file of a capture, those that lead to none."""
    accounted = {above for path in (*found.captures, *found.unlisted) for above in path.parents}
    names, emptied = {capture.name for capture in found.captures}, []
    homes = {_stem(above) for c in found.captures for above in (c, c.parent)}
    for folder in reversed(candidates):  # the deepest first
        with suppress(OSError):
            is_export = folder.name in names or any(folder.glob("*.csv")) or stand_ins(folder)
            if _stem(folder) in homes and (folder / TORCH_OUTPUT).is_dir():  # an export of one
                continue
            if folder in accounted or (is_export and not ranks_in(folder)):
                continue
            if any(map(_is_part, folder.glob("*/*"))):  # a link to one that was found elsewhere
                continue
        emptied.append(folder)
        accounted.update(folder.parents)
    return emptied


def _relevant_unlisted(found: Found) -> dict[Path, OSError]:
    """The unlisted folders, without those (such as logs) that lie beside a rank's capture."""
    parents = {c.parent for c in found.captures} & {folder.parent for folder in found.unlisted}
    parents = set(filter(ranks_in, parents))
    return {
        folder: error
        for folder, error in found.unlisted.items()
        if folder.name.startswith("PROF_") or folder.parent not in parents
    }


def ranks_in(folder: Path) -> set[int]:
    matches = (RANK_FILE.fullmatch(path.name) for path in folder.glob("profiler_info_*"))
    return {int(match[1]) for match in matches if match}


def _is_part(folder: Path) -> bool:
    if not PART_NAME.fullmatch(folder.name):
        return False
    if not all(map(_is_stand_in, folder.glob("info.json*"))):
        return True
    # With folders in it, host/data is more likely the way to some captures than part of one.
    data = folder / "data"
    return data.is_dir() and (any(data.glob("*.slice_*")) or not subfolders(data))


def _is_stand_in(path: Path) -> bool:
    if (path.parent / "data").exists() or not path.is_file():  # so a capture's is not opened
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_STAND_IN_START)) == _STAND_IN_START
    return False


def _is_capture(folder: Path) -> bool:
    try:
        return any(map(_is_part, subfolders(folder)))
    except OSError:
        return False


def _first_capture(folders: list[Path]) -> Path | None:
    return next((f for f in folders if not _is_ignored(f.name) and _is_capture(f)), None)


def _is_framework(folder: Path) -> bool:
    return folder.name == FRAMEWORK and any(folder.glob("torch.*"))


def _is_of_torch(folder: Path) -> bool:
    """Without listing it, as thousands of captures may share a folder."""
    if folder.name.endswith("_ascend_pt") or _is_framework(folder / FRAMEWORK):
        return True
    has_info = any((folder / f"profiler_{name}.json").exists() for name in ("info", "metadata"))
    return has_info and not folder.name.endswith("_ascend_ms")


def _stem(folder: Path) -> str:
    return folder.absolute().name.removesuffix("_ascend_pt")


def _is_ignored(name: str) -> bool:
    unfinished = name.startswith(".") and name.endswith(UNFINISHED)
    return unfinished or name in ("__MACOSX", "lost+found")
