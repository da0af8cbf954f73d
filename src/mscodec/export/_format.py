"""Format: all that `export` needs to know of one way to write a capture's tables."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from mscodec.analysis._internal import Analysis
from mscodec.export._folder.drafts import Drafts


class Options(NamedTuple):
    #: Whether several captures were found, even if only one was chosen.
    is_tree: bool
    #: Whether task_time.csv has FFTS+ graphs.
    sub_tasks: bool = True


class Target(NamedTuple):
    """One capture, and the folder of the export."""

    #: The capture's name in the tables, and its own folder.
    name: str
    source: Path
    folder: Path
    is_tree: bool
    #: Earlier files that stay, as they could not be made again. `Format.files` adds them.
    kept: list[Path]


class Format(NamedTuple):
    """A format is pickled for workers, so its functions must not be lambdas."""

    name: str
    #: Where a capture's files go, relative to the folder of the export, with * for the table.
    pattern: Callable[[Target], Path]
    #: By table, each file that the export replaces; one that gets no draft is removed.
    files: Callable[[Analysis, Target], dict[str, Path]]
    #: Writes one capture's drafts, given those files.
    write: Callable[[Analysis, dict[str, Path], Drafts, Options], None]
    #: Is called last, with the folder and all the files of the export.
    finish: Callable[[Path, Collection[Path]], None] | None = None
    #: Files that may be there, in full paths, and that must not stay beside a capture's new ones.
    leftovers: Callable[[Analysis, Target], list[Path]] | None = None
    #: Whether a capture's files may go into its own folder, beside `host` and the devices.
    joins_capture: bool = False
