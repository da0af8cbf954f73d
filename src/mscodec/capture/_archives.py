"""The temporary folders that stand in for archives, and how long they last."""

from __future__ import annotations

import os
import re
import tempfile
import weakref
from pathlib import Path

from mscodec.capture._scratch import remove_with
from mscodec.errors import CaptureError

_alive: weakref.WeakValueDictionary[tuple[int, ...], Unpacked] = weakref.WeakValueDictionary()
_kept: set[Unpacked] = set()


class Unpacked:
    """An archive's content in `folder`, which goes with this object or with the process."""

    def __init__(self, archive: Path) -> None:
        from mscodec.capture._unpacking import unpack_archive  # slow to import, and seldom needed

        self.archive = archive
        try:
            scratch = Path(tempfile.mkdtemp(prefix="mscodec-"))
        except OSError as error:
            raise CaptureError(f"cannot unpack {archive}: {error.strerror}") from None
        remove = remove_with(self, scratch)
        # An archive of host/ and device_0/ themselves lends the capture its own name.
        stem = re.sub(r"(?i)\.(zip|tgz|tar\.gz|tar)$", "", archive.name).strip(".")
        self.folder = scratch / (stem or "capture")
        try:
            self.folder.mkdir()
            unpack_archive(archive, self.folder)
        except BaseException:
            remove()
            raise

    @classmethod
    def of(cls, archive: Path) -> Unpacked:
        """Unpacks an archive only if no copy of it, as it is now, is in use."""
        status = archive.stat()
        key = (os.getpid(), status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if (unpacked := _alive.get(key)) is None:
            unpacked = _alive[key] = cls(archive)
        return unpacked

    def keep(self) -> None:
        """Until the process ends, for those who hold only a path."""
        _kept.add(self)


def as_given(path: Path) -> Path:
    """`path` as its user knows it: in an archive, not in the temporary folder."""
    for reference in _alive.valuerefs():
        if (unpacked := reference()) and path.is_relative_to(unpacked.folder):
            return unpacked.archive / path.relative_to(unpacked.folder)
    return path
