"""Finding capture folders under a path. They are known by what they hold, not by their name."""

from __future__ import annotations

import os
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from mscodec.capture._archives import Unpacked
from mscodec.capture._slices import PART_NAME, RANK_FILE
from mscodec.errors import CaptureError

#: Ends the name of a folder that a writer has not finished.
UNFINISHED = ".partial"
_CAPTURE_NAME = re.compile(r"PROF_[0-9]+_[0-9]+_\w+")


def find_captures(path: str | os.PathLike[str]) -> list[Path]:
    """Every capture folder at or below `path`, in natural order.

    A .zip or .tar.gz is unpacked into a temporary folder, which lasts until the process ends.
    """
    return _search(_lasting_folder(path)).readable()


def locate(path: str | os.PathLike[str]) -> tuple[dict[str, Path], set[str]]:
    """The folder of each capture, by its name relative to `path`; and the names of the lost ones.

    A lost one cannot be opened: it cannot be listed, or is what is left of a capture. At least
    one is not lost.
    """
    top = _lasting_folder(path)
    found = _search(top)
    if not found.captures:
        _required(found, path)
    folders = sorted({*found.captures, *found.emptied, *found.unlisted}, key=natural_order)
    lost = {_name(folder, top) for folder in (*found.emptied, *found.unlisted)}
    return {_name(folder, top): folder for folder in folders}, lost


def only_capture(path: str | os.PathLike[str]) -> tuple[Path, Unpacked | None]:
    """The folder, and what must be held for it to last."""
    top, unpacked = _folder(path)
    first, *others = _required(_search(top), path)
    if others:
        advice = (
            "unpack it and name one, or use find_captures"
            if unpacked
            else f"name one, such as {first}"
        )
        raise CaptureError(f"{path} holds {len(others) + 1} captures: {advice}")
    return first, unpacked


def rank_beside(folder: Path) -> int | None:
    """The number in the one `profiler_info_<rank>.json` beside a capture, or beside its target."""
    for parent in (Path(os.path.abspath(folder)).parent, folder.resolve().parent):  # noqa: PTH100
        if len(ranks := _ranks_in(parent)) == 1:
            return ranks.pop()
    return None


def subfolders(folder: Path) -> list[Path]:
    """Links come last, so that a folder is found under its own name first."""
    with os.scandir(folder) as entries:
        names = [(e.is_symlink(), e.name) for e in entries if os.path.isdir(e)]  # noqa: PTH112
    return [folder / name for _, name in sorted(names)]


def natural_order(path: Path) -> list[str | int]:
    """`rank_9` before `rank_10`."""
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _folder(path: str | os.PathLike[str]) -> tuple[Path, Unpacked | None]:
    top = Path(path)
    try:
        if top.is_dir():
            return top, None
        if top.is_file():
            unpacked = Unpacked.of(top)
            return unpacked.folder, unpacked
        reason = "is not a folder" if top.exists() else "does not exist"
    except OSError as error:
        raise CaptureError(f"cannot read {top}: {error.strerror}") from None
    raise CaptureError(f"{top} {reason}: give a PROF folder, or any folder above one")


def _lasting_folder(path: str | os.PathLike[str]) -> Path:
    top, unpacked = _folder(path)
    if unpacked:
        unpacked.keep()
    return top


def _required(found: _Found, given: str | os.PathLike[str]) -> list[Path]:
    if captures := found.readable():
        return captures
    raise CaptureError(f"{given} holds no capture: no folder in it has a host/ or a device_<d>/")


class _Found(NamedTuple):
    captures: list[Path]
    #: Folders with the name or the rank file of a capture, and no capture.
    emptied: list[Path]
    unlisted: dict[Path, OSError]

    def readable(self) -> list[Path]:
        for error in self.unlisted.values():
            raise CaptureError(f"cannot read {error.filename}: {error.strerror}")
        return sorted(self.captures, key=natural_order)


def _search(top: Path) -> _Found:
    found, seen, waiting = _Found([], [], {}), set(), deque([top])
    signs: list[Path] = []
    while waiting:
        folder = waiting.popleft()
        try:
            if folder is top and _is_part(top.resolve()):
                return _Found([top.resolve().parent], [], {})
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen:  # a link back, or a second way here
                continue
            seen.add((status.st_dev, status.st_ino))
            children = subfolders(folder)
            if any(map(_is_part, children)):
                found.captures.append(folder)
                continue
            waiting += [child for child in children if not _is_litter(child.name)]
            if _CAPTURE_NAME.fullmatch(folder.name) or _ranks_in(folder):
                signs.append(folder)
        except OSError as error:
            found.unlisted[folder] = error
    accounted = {above for path in (*found.captures, *found.unlisted) for above in path.parents}
    for folder in reversed(signs):  # the deepest first
        if folder not in accounted and not _leads_to_a_capture(folder):
            found.emptied.append(folder)
            accounted.update(folder.parents)
    return found


def _leads_to_a_capture(folder: Path) -> bool:
    """By a link to one that was found under its own name."""
    try:
        return any(map(_is_part, folder.glob("*/*")))
    except OSError:
        return False


def _ranks_in(folder: Path) -> set[int]:
    matches = (RANK_FILE.fullmatch(path.name) for path in folder.glob("profiler_info_*"))
    return {int(match[1]) for match in matches if match}


def _name(folder: Path, top: Path) -> str:
    if folder != top and folder.is_relative_to(top):
        return folder.relative_to(top).as_posix()
    return Path(os.path.abspath(folder)).name or "capture"  # noqa: PTH100


def _is_part(folder: Path) -> bool:
    if not PART_NAME.fullmatch(folder.name):
        return False
    if any(folder.glob("info.json*")):
        return True
    # With folders in it, host/data is more likely the way to some captures than part of one.
    data = folder / "data"
    return data.is_dir() and (any(data.glob("*.slice_*")) or not subfolders(data))


def _is_litter(name: str) -> bool:
    unfinished = name.startswith(".") and name.endswith(UNFINISHED)
    return unfinished or name in ("__MACOSX", "lost+found")
