"""Files that appear whole or not at all."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

from mscodec._locks import try_lock
from mscodec.errors import OutputError

#: So many numbers are searched for abandoned files, even if a lower one is free.
_USUAL_WRITERS = 8


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only if the block ends without an error.

    Of several writers at once each has a file of its own, and the last to finish wins.
    """
    with writing(path):
        if is_special(path):
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with _new_partial(target) as partial:
            try:
                # Closing a file can fail, so it comes before the rename. The lock stays.
                with os.fdopen(os.dup(partial.fileno()), "wb") as file:
                    yield file
                if not has_its_name(partial):
                    raise OutputError(f"cannot write {path}: its unfinished file was removed")
                Path(partial.name).replace(target)
            except BaseException:
                if has_its_name(partial):
                    Path(partial.name).unlink()
                raise


def is_special(path: Path) -> bool:
    """A pipe or a device must be written, not replaced. A folder then refuses."""
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Names the file in any error of the system."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def has_its_name(file: FileIO) -> bool:
    """Whether nobody has removed or replaced the file since it was opened."""
    try:
        return os.path.samestat(os.fstat(file.fileno()), Path(file.name).stat())
    except OSError:
        return False


def _new_partial(target: Path) -> FileIO:
    """A locked file beside `target`. The names are numbered, so nobody has to search for them."""
    family = f".{zlib.crc32(os.fsencode(target.name)):08x}"

    def numbered(number: int) -> Path:
        return target.with_name(f"{family}.{number}.partial")

    for number in count():
        if number >= _USUAL_WRITERS and not os.path.lexists(numbered(number)):
            break
        with suppress(OSError), FileIO(numbered(number), "r+") as file:
            if try_lock(file.fileno()) and has_its_name(file):  # its writer was killed
                numbered(number).unlink()
    number = 0
    while True:
        with suppress(FileExistsError):
            file = FileIO(numbered(number), "x")
            try:
                if try_lock(file.fileno()) and has_its_name(file):
                    return file
            except OSError:  # without locks, nobody takes it for abandoned either
                return file
            file.close()
        number += 1
