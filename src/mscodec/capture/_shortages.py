"""Errors of the system that say nothing about the file that was being read."""

from __future__ import annotations

import errno
from pathlib import Path

from mscodec.errors import CaptureError

SHORTAGES = (errno.ENOMEM, errno.EMFILE, errno.ENFILE)


def raise_if_shortage(error: OSError, path: Path | str) -> None:
    """Raise if the process lacks memory or descriptors, so that this is not taken for damage."""
    if error.errno in SHORTAGES:
        raise CaptureError(f"cannot read {path}: {error.strerror}") from error
