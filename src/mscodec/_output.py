"""Files that appear whole or not at all."""

from __future__ import annotations

import os
import zlib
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
    family = f".{zlib.crc32(os.fsencode(target.name)):08x}"
    work = path if direct else target.with_name(f"{family}.{os.urandom(16).hex()}.partial")
    with writing(path):
        try:
            work.parent.mkdir(parents=True, exist_ok=True)
            with work.open("wb") as file:
                yield file
            if not direct:
                work.replace(target)
                for abandoned in target.parent.glob(f"{family}.*.partial"):  # by a killed process
                    abandoned.unlink(missing_ok=True)
        finally:
            if not direct and work.exists():
                work.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the file in any error of the system."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def remove(path: Path) -> None:
    """Remove an outdated file, if it is there."""
    try:
        if path.is_file():
            path.unlink()
    except OSError as error:
        raise OutputError(f"cannot remove the outdated {path}: {error.strerror}") from error
