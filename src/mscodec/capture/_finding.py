"""From a path that a user gives, to its captures with their names and ranks."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal, NamedTuple

from mscodec.capture._archives import Unpacked, as_given
from mscodec.capture._searching import Found, natural_order, ranks_in, search
from mscodec.errors import CaptureError


def find_captures(path: str | os.PathLike[str]) -> list[Path]:
    """Every capture folder at or below `path`, in natural order.

    A .zip or .tar.gz is unpacked into a temporary folder, which lasts until the process ends.
    """
    return search(_lasting_folder(path)).readable()


class Place(NamedTuple):
    #: Relative to the path that was searched.
    name: str
    folder: Path
    #: Why it cannot be opened: it is what is left of a capture, or it cannot be listed.
    fault: Literal["emptied", "unlisted"] | None


def locate(path: str | os.PathLike[str]) -> list[Place]:
    """Each capture, in natural order. At least one has no fault."""
    top = _lasting_folder(path)
    found = search(top)
    if not found.captures:
        _required(found, path)
    places = [
        *(Place(_name(folder, top), folder, None) for folder in found.captures),
        *(Place(_name(folder, top), folder, "emptied") for folder in found.emptied),
        *(Place(_name(folder, top), folder, "unlisted") for folder in found.unlisted),
    ]
    return sorted(places, key=lambda place: natural_order(place.folder))


def only_capture(path: str | os.PathLike[str]) -> tuple[Path, Unpacked | None]:
    """The folder, and what must be held for it to last."""
    top, unpacked = _folder(path)
    first, *others = _required(search(top), path)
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
        if (rank := _only_rank_in(parent)) is not None:
            return rank
    return None


def rank_of_lost(folder: Path) -> int | None:
    """A capture that is gone may have left its rank file."""
    try:
        return rank_beside(folder) if folder.name.startswith("PROF_") else _only_rank_in(folder)
    except OSError:
        return None


def _only_rank_in(folder: Path) -> int | None:
    return ranks.pop() if len(ranks := ranks_in(folder)) == 1 else None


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


def _required(found: Found, given: str | os.PathLike[str]) -> list[Path]:
    if captures := found.readable():
        return captures
    shown = as_given(Path(given))
    raise CaptureError(f"{shown} holds no capture: no folder in it has a host/ or a device_<d>/")


def _name(folder: Path, top: Path) -> str:
    if folder != top and folder.is_relative_to(top):
        return folder.relative_to(top).as_posix()
    return Path(os.path.abspath(folder)).name or "capture"  # noqa: PTH100
