"""From a path that a user gives, to its captures with their names and ranks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from mscodec import _arguments
from mscodec.capture._archives.copies import Recorder, Unpacked, as_given
from mscodec.capture._discovery.walk import Found, natural_order, ranks_in, search
from mscodec.capture._files import folders_above
from mscodec.capture._shortages import SHORTAGES
from mscodec.errors import CaptureError, DamageError


def find_captures(path: str | os.PathLike[str]) -> list[Path]:
    """Every capture folder at or below `path`, in natural order.

    A .zip or .tar.gz is unpacked into a temporary folder, which lasts until the process ends.
    """
    top, unpacked = _folder(path)
    captures = search(top).readable()
    if unpacked and captures:
        unpacked.keep()
    return captures


class Place(NamedTuple):
    #: Relative to the path that was searched.
    name: str
    folder: Path
    #: Why it cannot be opened: it is what is left of a capture, or it cannot be listed.
    fault: Literal["emptied", "unlisted"] | None


class Places(list[Place]):
    #: The archive's copy, which must be held for the folders to last.
    unpacked: Unpacked | None = None


def locate(path: str | os.PathLike[str] | Recorder) -> Places:
    """Each capture, in natural order. At least one has no fault."""
    if isinstance(path, Recorder):
        if isinstance(path, type):
            raise _arguments.wrong_type("path", "a path or an instance", path)
        saved = Unpacked.saved_by(path)  # it lasts through the call, and then the places hold it
        return locate(saved.folder)
    top, unpacked = _folder(path)
    found = search(top)
    if not found.captures:
        _required(found, path)
    unsorted = [
        *(Place(_name(folder, top), folder, None) for folder in found.captures),
        *(Place(_name(folder, top), folder, "emptied") for folder in found.emptied),
        *(Place(_name(folder, top), folder, "unlisted") for folder in found.unlisted),
    ]
    places = Places(sorted(unsorted, key=lambda place: natural_order(place.folder)))
    places.unpacked = unpacked
    return places


def only_capture(path: str | os.PathLike[str]) -> tuple[Path, Unpacked | None]:
    """The folder of the one capture at `path`, and the archive's copy that it lies in, if any."""
    top, unpacked = _folder(path)
    first, *others = _required(search(top), path)
    if others:
        advice = (
            "unpack it and name one, or use find_captures"
            if Path(os.fsdecode(path)).is_file()
            else f"name one, such as {first}"
        )
        raise CaptureError(f"{path} holds {len(others) + 1} captures: {advice}")
    return first, unpacked


def unpack_member(archive: Path, member: str) -> Unpacked:
    """A copy of the archive that has at least this one of its folders."""
    try:
        return Unpacked.of(archive, member)
    except OSError as error:
        raise CaptureError(f"cannot read {archive}: {error.strerror}") from None


def is_fault_of_capture(error: Exception) -> bool:
    """Whether other captures can go on after an error in reading one."""
    cause = error if isinstance(error, OSError) else error.__context__
    return not isinstance(error, DamageError) and getattr(cause, "errno", None) not in SHORTAGES


def rank_beside(folder: Path, ranks_in: Callable[[Path], set[int]] = ranks_in) -> int | None:
    """The number in the one `profiler_info_<rank>.json` beside a capture, or beside its target."""
    for parent in folders_above(folder):
        if (rank := _only(ranks_in(parent))) is not None:
            return rank
    return None


def ranks_of(places: Iterable[Place]) -> list[int | None]:
    """The number in the rank file of each place; a capture that is gone may have left one.

    Thousands of captures may share a folder, so each folder is listed once.
    """
    listed = cache(ranks_in)

    def rank_of(place: Place) -> int | None:
        try:
            if place.fault and not place.folder.name.startswith("PROF_"):
                return _only(listed(place.folder))
            return rank_beside(place.folder, listed)
        except OSError:
            return None

    return list(map(rank_of, places))


def _only(ranks: set[int]) -> int | None:
    return min(ranks) if len(ranks) == 1 else None


def _folder(path: str | os.PathLike[str]) -> tuple[Path, Unpacked | None]:
    top = _arguments.path("path", path)
    try:
        if top.is_dir():
            return top, Unpacked.around(top)
        if top.is_file():
            unpacked = Unpacked.of(top)
            return unpacked.folder, unpacked
        reason = "is not a folder" if top.exists() else "does not exist"
    except OSError as error:
        raise CaptureError(f"cannot read {top}: {error.strerror}") from None
    raise CaptureError(f"{top} {reason}: give a PROF folder, or any folder above one")


def _required(found: Found, given: str | os.PathLike[str]) -> list[Path]:
    if captures := found.readable():
        return captures
    shown = as_given(Path(os.fsdecode(given)))
    raise CaptureError(
        f"{shown} holds no capture: no folder in it has a host/ or a device_<d>/, or a FRAMEWORK/"
    )


def _name(folder: Path, top: Path) -> str:
    if folder != top and folder.is_relative_to(top):
        return folder.relative_to(top).as_posix()
    return Path(os.path.abspath(folder)).name or "capture"  # noqa: PTH100
