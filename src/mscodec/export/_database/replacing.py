"""What a new database replaces, in either layout."""

from __future__ import annotations

import re
from pathlib import Path

from mscodec._warning import warn
from mscodec.analysis._internal import Analysis
from mscodec.export._folder.earlier import EarlierOutput
from mscodec.export._format import Target


def replaced_files(
    analysis: Analysis, target: Target, folder: Path, names: list[str], rivals: list[str]
) -> dict[str, Path]:
    """Of `names` in `folder`, those that may be replaced, and the `rivals` that are to go.

    The first name is the main database's. If that or a rival must stay, then all must: the others
    are to go on matching it.
    """
    earlier = EarlierOutput(analysis, target.folder / folder)
    free = earlier.replaceable([*names, *rivals], target.kept)
    return {name: folder / name for name in free} if {names[0], *rivals} <= {*free} else {}


def databases(folder: Path, kind: re.Pattern[str]) -> list[Path]:
    return sorted(path for path in folder.glob("*.db") if kind.fullmatch(path.name))


def rivals_of(path: Path, kind: re.Pattern[str], is_in_place: bool) -> list[str]:
    """The databases beside `path` that clients take for another rank. A capture keeps its own."""
    found = [other for other in databases(path.parent, kind) if other != path]
    if found and is_in_place:
        warn(f"Insight would take {found[0]} for one more rank: move it, or delete it")
    return [] if is_in_place else [other.name for other in found]


def journals(target: Target, folder: Path, *patterns: str) -> list[Path]:
    """Of the databases that match and do not stay. SQLite would apply them to a new file."""
    return [
        path
        for pattern in patterns
        for suffix in ("-journal", "-wal", "-shm")
        for path in (target.folder / folder).glob(pattern + suffix)
        if path.with_name(path.name.removesuffix(suffix)) not in target.kept
    ]
