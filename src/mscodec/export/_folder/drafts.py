"""An export's folder: one export at a time, and a capture's files all together or not at all.

Workers only write drafts, in a hidden folder. The process that holds the lock gives them their
names, so a worker that dies, or that outlives its export, changes nothing.
"""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from mscodec._output import is_special, writing
from mscodec._text import printable
from mscodec.errors import OutputError
from mscodec.export._folder.locking import locked

_NOTICE = "_UNFINISHED.txt"
_NOTICE_HEAD = "An export has not finished. Until it is repeated, these may be missing or outdated:"


@dataclass
class Drafts:
    """The new files of one capture, which do not have their names yet."""

    folder: Path
    #: Why `folder` could not be made. That matters only if there is something to write.
    fault: OSError | None = None
    #: The draft of each file. A pipe or a device is written directly, and is its own draft.
    files: dict[Path, Path] = field(default_factory=dict)

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with writing(path):
            if is_special(path):
                self.files[path] = path
            elif self.fault:
                raise self.fault
            else:
                self.files[path] = self.new_name()
            with self.files[path].open("wb") as file:
                yield file

    @contextmanager
    def reserve(self, path: Path) -> Iterator[Path]:
        """An empty draft, for a writer that opens files by name."""
        with writing(path):
            if is_special(path):
                raise OutputError(f"cannot write {path}: it is not a regular file")
            with self.open(path):
                pass
            yield self.files[path].absolute()

    def new_name(self) -> Path:
        return self.folder / os.urandom(16).hex()


class OutputFolder:
    """Get one from `output_folder`."""

    def __init__(
        self, path: Path, drafts: Drafts, patterns: Iterable[str], on_wait: Callable[[], object]
    ) -> None:
        self.drafts, self._on_wait = drafts, on_wait
        self._notice = path / _NOTICE
        self._patterns = set(map(printable, patterns))
        self._earlier: set[str] = set()
        with suppress(OSError):
            self._earlier.update(self._notice.read_text("utf-8", "replace").splitlines()[1:])
        self._listed = self._earlier
        self._has_changed = False

    def replace(self, paths: list[Path], drafts: Mapping[Path, Path]) -> None:
        """Give each of `paths` its draft, or remove it if it has none.

        All old files go before any new one comes, so even a kill leaves no mix of the two.
        The first of `paths` goes first and comes last.
        """
        old, new = [], []
        for path in paths:
            with writing(path):
                if drafts.get(path) == path:
                    continue
                target = Path(os.path.realpath(path)) if path in drafts else path
                if target.is_file():
                    old.append((path, target, self.drafts.new_name()))
                if path in drafts:
                    new.append((path, drafts[path], target))
        if old or new:
            self._move_all([*old, *reversed(new)])
            for _, _, outdated in old:
                with suppress(OSError):
                    outdated.unlink()
            for folder in {path.parent for path, _, _ in old if path not in drafts}:
                with suppress(OSError):
                    folder.rmdir()  # if it is now empty

    @contextmanager
    def also_locking(self, folder: Path) -> Iterator[None]:
        """For a folder further down, which another export may have been given as its own."""
        with ExitStack() as stack:
            if os.path.realpath(folder) != os.path.realpath(self._notice.parent):
                with writing(folder):
                    stack.enter_context(locked(folder, self._on_wait))
            yield

    def finish(self) -> None:
        self._list_as_unfinished(self._earlier - self._patterns)

    def give_up(self) -> None:
        if not self._has_changed:
            with suppress(OutputError):
                self._list_as_unfinished(self._earlier)

    def _move_all(self, moves: list[tuple[Path, Path, Path]]) -> None:
        had_changed, self._has_changed = self._has_changed, True
        begun = []
        try:
            if not had_changed:
                self._list_as_unfinished(self._earlier | self._patterns)
            for path, source, target in moves:
                begun.append((source, target))
                with writing(path):
                    if target.parent != self.drafts.folder:
                        target.parent.mkdir(parents=True, exist_ok=True)
                    _move(source, target)
        except BaseException:
            with suppress(OSError):
                for source, target in reversed(begun):
                    if target.is_file() and os.path.lexists(source):  # half a copy
                        target.unlink()
                    elif target.is_file():
                        _move(target, source)
                self._has_changed = had_changed
            raise

    def _list_as_unfinished(self, patterns: set[str]) -> None:
        if patterns == self._listed:
            return
        with writing(self._notice):
            if not patterns:
                self._notice.unlink(missing_ok=True)
            elif self.drafts.fault:
                raise self.drafts.fault
            else:
                draft = self.drafts.new_name()
                draft.write_text("\n".join([_NOTICE_HEAD, *sorted(patterns), ""]), "utf-8")
                draft.replace(self._notice)
        self._listed = patterns


@contextmanager
def output_folder(
    path: Path, patterns: Iterable[str], on_wait: Callable[[], object]
) -> Iterator[OutputFolder]:
    """Waits until no other export writes to `path`.

    From the first change until `finish`, a notice in `path` lists `patterns`, which
    stand for the files of this export.
    """
    drafts = Drafts(path / f".mscodec.{os.urandom(16).hex()}.partial")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(path, on_wait))
            stack.callback(shutil.rmtree, drafts.folder, ignore_errors=True)
            drafts.folder.mkdir()
        except OSError as error:
            drafts.fault = error
        else:
            with suppress(OSError):
                shutil.copymode(path, drafts.folder)  # workers may run as another user
            # Those of killed exports. Where locks do not work, this also stops one that still runs.
            for other in set(path.glob(".mscodec.*.partial")) - {drafts.folder}:
                shutil.rmtree(other, ignore_errors=True)
        folder = OutputFolder(path, drafts, patterns, on_wait)
        try:
            yield folder
        except BaseException as error:
            if drafts.fault or drafts.folder.exists():
                folder.give_up()
            elif isinstance(error, OutputError):
                raise OutputError(f"another export has taken over {path}, or removed it") from error
            raise


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)  # a link leads to another file system
