"""Format: all that `export` needs to know of one way to write a capture's tables."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from mscodec.analysis._internal import Analysis
from mscodec.export._folder.drafts import Drafts


class Options(NamedTuple):
    #: Whether several captures were found, even if only one was chosen.
    is_tree: bool
    #: Whether task_time.csv has FFTS+ graphs.
    sub_tasks: bool = True


class Format(NamedTuple):
    """A format is pickled for workers, so its functions must not be lambdas."""

    name: str
    #: The names of the tables that it may write.
    tables: Callable[[], Iterable[str]]
    #: From a capture's name and a table's to the file, relative to the folder of the export.
    path: Callable[[str, str, Options], Path]
    #: Writes one capture's drafts, given the file of each table.
    write: Callable[[Analysis, dict[str, Path], Drafts, Options], None]
    #: Is called last, with the folder and all the files of the export.
    finish: Callable[[Path, Collection[Path]], None] | None = None
