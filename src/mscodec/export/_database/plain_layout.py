"""The `PROF_*` folder of an export: the capture's own, or a stand-in with no raw data."""

from __future__ import annotations

import os
import re
from datetime import datetime, timezone
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import is_half, stand_ins
from mscodec.errors import UsageError
from mscodec.export._communication import communication_files, write_communication
from mscodec.export._database.replacing import databases, journals, replaced_files, rivals_of
from mscodec.export._database.stand_ins import stand_in_files, write_stand_ins
from mscodec.export._folder.drafts import Drafts
from mscodec.export._folder.earlier import NOTE, EarlierOutput
from mscodec.export._format import Target
from mscodec.export._torch.folder import is_same

_ANALYZE = "analyze"
_PREFIX = "PROF_"
_DATABASE = re.compile(r"msprof_[0-9]+\.db")


def prof_folder(target: Target) -> Path:
    """Relative to the export's folder. The clients know such a folder by its name's start."""
    name = Path(os.path.abspath(target.source)).name  # noqa: PTH100
    for own in (target.name, name):
        if is_same(target.folder / own, target.source):
            return Path(own)
    above = Path(target.name).parent if target.is_tree else Path()
    return above / (name if name.startswith(_PREFIX) else f"{_PREFIX}0_0_{name}")


def files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """None for a capture whose records are gone: its database could not be made again."""
    if not analysis.capture.streams:
        return {}
    own, name, is_in_place = prof_folder(target), _name(analysis), _is_in_place(target)
    if not is_in_place and is_half(place := target.folder / own):
        raise UsageError(f"{place} is another capture than {target.source}: choose another place")
    names = [name, *map(Path.as_posix, communication_files(analysis, Path(_ANALYZE)).values())]
    rivals = rivals_of(target.folder / own / name, _DATABASE, is_in_place)
    paths = replaced_files(analysis, target, own, names, rivals)
    paths = {key.removeprefix(f"{_ANALYZE}/"): path for key, path in paths.items()}
    return paths | stand_in_files(analysis, own) if paths and not is_in_place else paths


def leftovers(analysis: Analysis, target: Target) -> list[Path]:
    """Insight takes each database in a folder for a rank. But a capture keeps the vendor's."""
    folder = target.folder / (own := prof_folder(target))
    logs = journals(target, own / _ANALYZE, "communication_*.db")
    if _is_in_place(target):
        return logs + journals(target, own, _name(analysis))
    logs += journals(target, own, "msprof_[0-9]*.db")
    return logs + databases(folder, _DATABASE) + stand_ins(folder)


def write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    from mscodec.export._database.cann import add_cann_tables
    from mscodec.export._database.writing import new_database

    with new_database(drafts, paths[_name(analysis)], analysis.reader.strings) as database:
        add_cann_tables(database, analysis)
    write_communication(analysis, paths, drafts)
    EarlierOutput(analysis, paths[NOTE].parent).write_note(drafts)
    write_stand_ins(analysis, paths, drafts)


def _name(analysis: Analysis) -> str:
    """The vendor's has the time of the export. That of the capture gives it one known name."""
    start = datetime.fromtimestamp((analysis.capture.start_ns or 0) // 10**9, timezone.utc)
    return f"msprof_{start:%Y%m%d%H%M%S}.db"


def _is_in_place(target: Target) -> bool:
    return is_same(target.folder / prof_folder(target), target.source)
