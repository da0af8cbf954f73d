"""Folders that last only as long as the object that made them."""

from __future__ import annotations

import os
import shutil
import weakref
from pathlib import Path
from typing import Any


def remove_with(owner: Any, folder: Path) -> weakref.finalize[[Path, int], Any]:
    """Have `folder` go with `owner` or with the process. Calling the result removes it now."""
    return weakref.finalize(owner, _remove, folder, os.getpid())


def _remove(folder: Path, pid: int) -> None:
    if os.getpid() == pid:  # a forked child must leave its parent's folder alone
        shutil.rmtree(folder, ignore_errors=True)
