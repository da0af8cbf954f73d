"""The temporary folders that stand in for archives and fake NPUs, and how long they last."""

from __future__ import annotations

import os
import re
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from mscodec.capture._archives.scratch import share_until_gone
from mscodec.errors import CaptureError

_alive: weakref.WeakValueDictionary[tuple[object, ...], Unpacked] = weakref.WeakValueDictionary()
_by_folder: weakref.WeakValueDictionary[Path, Unpacked] = weakref.WeakValueDictionary()
_kept: set[Unpacked] = set()


@runtime_checkable
class Recorder(Protocol):
    """What holds a capture in memory, as `FakeRuntime` does."""

    def save(self, path: Path) -> Path: ...
    def report(self, family: Literal["api"], aging: bool, data: bytes) -> int: ...


class Unpacked:
    """An archive's content in `folder`, which goes with this object or with the process."""

    def __init__(self, archive: Path, fill: Callable[[Path], object], is_file: bool = True) -> None:
        self.archive, self.absolute_archive = archive, archive.absolute() if is_file else None
        try:
            scratch = Path(tempfile.mkdtemp(prefix="mscodec-")).resolve()
        except OSError as error:
            raise CaptureError(f"cannot unpack {archive}: {error.strerror}") from None
        remove = share_until_gone(self, scratch)
        # An archive of host/ and device_0/ themselves gives the capture its own name.
        stem = re.sub(r"(?i)\.(zip|tgz|tar\.gz|tar)$", "", archive.name).strip(".")
        self.folder = scratch / (stem or "capture")
        try:
            self.folder.mkdir()
            fill(self.folder)
        except BaseException:
            remove()
            raise
        _by_folder[self.folder] = self

    @classmethod
    def of(cls, archive: Path, only: str = "") -> Unpacked:
        """Unpacks an archive only if no copy of it, as it is now, is in use.

        With `only`, a folder in the archive, the other captures are left out.
        """
        from mscodec.capture._archives import extraction  # slow to import, and seldom needed

        status = archive.stat()
        key = (os.getpid(), status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if (unpacked := _alive.get((*key, "")) or _alive.get((*key, only))) is None:
            unpacked = _alive[(*key, only)] = cls(
                archive, lambda folder: extraction.unpack_archive(archive, folder, only)
            )
        return unpacked

    @classmethod
    def saved_by(cls, recorder: Recorder) -> Unpacked:
        return cls(Path(type(recorder).__name__), recorder.save, is_file=False)

    @staticmethod
    def around(path: Path) -> Unpacked | None:
        """The copy that `path` lies in, if it must be held for `path` to last."""
        unpacked = _copy_with(path)
        return None if unpacked in _kept else unpacked

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """A worker in another process gets None: only this process holds the copy."""
        return type(None), ()

    def keep(self) -> None:
        """Keep the copy until the process ends, for callers that hold only a path."""
        _kept.add(self)


def as_given(path: Path) -> Path:
    """`path` as its user knows it: in an archive, not in the temporary folder."""
    unpacked = _copy_with(path)
    return unpacked.archive / path.relative_to(unpacked.folder) if unpacked else path


def _copy_with(path: Path) -> Unpacked | None:
    folders = (path, *path.parents) if _by_folder else ()
    return next(filter(None, map(_by_folder.get, folders)), None)
