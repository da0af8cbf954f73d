"""Files that appear whole or not at all."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mscodec.errors import OutputError


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    # A pipe or a device must be written, not replaced.
    direct = path.exists() and not path.is_file()
    work = path if direct else target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        try:
            work.parent.mkdir(parents=True, exist_ok=True)
            with work.open("wb") as file:
                yield file
            if not direct:
                work.replace(target)
        finally:
            if not direct and work.exists():
                work.unlink()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
