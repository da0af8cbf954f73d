"""Copies the raw files of captures out of a zip or tar file, and nothing else."""

from __future__ import annotations

import gzip
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from mscodec._text import printable
from mscodec.capture import _limits
from mscodec.capture._files import BESIDE, INSIDE, RANK_FILE
from mscodec.errors import CaptureError

_FAULTS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


class _Member(NamedTuple):
    name: str
    size: int
    #: None for a link or a special file.
    open: Callable[[], IO[bytes] | None] | None
    is_folder: bool


def unpack_archive(archive: Path, target: Path, only: str = "") -> None:
    """Unpack into `target`; with `only`, just the files of the capture in that folder."""
    try:
        with archive.open("rb") as file:
            head = file.read(262)
            file.seek(0)
            if head.startswith(b"PK"):
                members = _zip_members(file)
            elif head.startswith(b"\x1f\x8b"):
                members = _tar_members(gzip.GzipFile(fileobj=file))
            elif head[257:] == b"ustar":
                members = _tar_members(file)
            else:
                raise CaptureError(
                    f"{archive} is not a folder, a .zip or a .tar.gz: "
                    "give a PROF folder, or any folder above one"
                )
            with closing(members):
                _copy(members, target, only, _limits.ARCHIVE_RATIO * archive.stat().st_size)
    except _FAULTS as error:
        reason = printable(getattr(error, "strerror", None) or str(error))
        raise CaptureError(
            f"cannot unpack {archive}: {reason}. Unpack it yourself, and give the folder"
        ) from None


def _copy(members: Generator[_Member], target: Path, only: str, limit: int) -> None:
    limit, total = max(limit, _limits.ARCHIVE_FLOOR_BYTES), 0
    for count, member in enumerate(members, 1):
        total += member.size
        if count > _limits.ARCHIVE_MEMBERS:
            raise ValueError(f"it has more than the limit of {_limits.ARCHIVE_MEMBERS:,} members")
        if total > limit or member.size < 0:
            raise ValueError(f"it expands past the limit of {limit:,} bytes for its size")
        parts = [part for part in re.split(r"[/\\]", member.name) if part not in ("", ".")]
        if ".." in parts:
            raise ValueError(f"the member {member.name!r} leads out of it")
        if member.is_folder or not _is_wanted(name := "/".join(parts), only):
            continue
        if not (source := member.open and member.open()):
            if INSIDE.fullmatch(name) or RANK_FILE.fullmatch(parts[-1]):
                raise ValueError(f"the member {member.name!r} is a link or a special file")
            continue  # the capture can be read without it
        if not (path := target.joinpath(*parts)).is_relative_to(target):  # by a drive letter
            raise ValueError(f"the member {member.name!r} leads out of it")
        path.parent.mkdir(parents=True, exist_ok=True)
        with source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy, _limits.ARCHIVE_HEADER_BYTES)


def _is_wanted(name: str, only: str) -> bool:
    """Whether a member is a capture's file. The analyser's output is often far larger."""
    if INSIDE.fullmatch(name):
        return not only or name.startswith(f"{only}/")
    beside = BESIDE.fullmatch(name)
    homes = only[: only.rfind("/") + 1], f"{only}/"
    return beside is not None and (not only or beside["folder"] in homes)


def _zip_members(file: IO[bytes]) -> Generator[_Member]:
    with zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            # For the other methods, zipfile expands a block in memory whatever its size.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"the member {info.filename!r} is not compressed with deflate")
            opener = None if stat.S_ISLNK(info.external_attr >> 16) else partial(archive.open, info)
            yield _Member(info.filename, info.file_size, opener, info.filename[-1:] in "/\\")


def _tar_members(file: Any) -> Generator[_Member]:
    source: Any = _SmallReads(file)
    with tarfile.open(fileobj=source, mode="r:") as archive:
        while info := archive.next():
            opener = partial(archive.extractfile, info) if info.isfile() else None
            size = info.size + info.offset_data - info.offset  # long headers count as well
            source.is_at_header = False  # a member's bytes are read in blocks of Python's choosing
            yield _Member(info.name, size, opener, info.isdir())
            source.is_at_header = True
            archive.members.clear()  # type: ignore[attr-defined]
        # tarfile takes a damaged header for the end, and gzip checks its sum only at the end.
        file.seek(archive.offset)
        padding = file.read(_limits.ARCHIVE_HEADER_BYTES << 8)
        if not padding or padding.strip(b"\0"):
            raise ValueError("it is cut short or damaged")


class _SmallReads:
    """A file that refuses large headers. tarfile reads a name at once, whatever its stated size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.is_at_header = True

    def read(self, size: int) -> bytes:
        if self.is_at_header and not 0 <= size <= _limits.ARCHIVE_HEADER_BYTES:
            raise ValueError(
                f"a header is past the limit of {_limits.ARCHIVE_HEADER_BYTES:,} bytes"
            )
        return self._file.read(size)
