"""The `PROF_*` folder of an export: the capture's own, or a stand-in with no raw data."""

from __future__ import annotations

import json
import os
import re
from datetime import datetime, timezone
from pathlib import Path

from mscodec._warning import warn
from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import STAND_IN, is_half, stand_ins
from mscodec.errors import UsageError
from mscodec.export._communication import communication_files, write_communication
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Target
from mscodec.export._torch.folder import is_same

_MAIN, _ANALYZE = "database", "analyze"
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
    own, name = prof_folder(target), _name(analysis)
    if others := [p for p in _databases(target) if p.name != name and _is_in_place(target)]:
        warn(f"Insight would take {others[0]} for one more rank: move it, or delete it")
    return {
        _MAIN: own / name,
        **communication_files(analysis, own / _ANALYZE),
        **_info_files(analysis, target),
    }


def leftovers(analysis: Analysis, target: Target) -> list[Path]:
    """Insight takes each database in a folder for a rank. But a capture keeps the vendor's."""
    folder = target.folder / prof_folder(target)
    logs = journals(folder / _ANALYZE, "communication_*.db")
    if _is_in_place(target):
        return logs + journals(folder, _name(analysis))
    return logs + journals(folder, "msprof_[0-9]*.db") + _databases(target) + stand_ins(folder)


def write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    from mscodec.export._database.cann import add_cann_tables
    from mscodec.export._database.session import host_uid
    from mscodec.export._database.writing import new_database

    rank = analysis.capture.rank
    with new_database(drafts, paths[_MAIN], analysis.reader.strings) as database:
        add_cann_tables(database, analysis, rank)
    write_communication(analysis, paths, drafts)
    info = {**STAND_IN, "rank_id": -1 if rank is None else rank, "hostUid": host_uid(analysis)}
    for path in (path for path in paths.values() if path.name.startswith("info.json")):
        with drafts.open(path) as file:
            file.write(json.dumps(info).encode())


def _name(analysis: Analysis) -> str:
    """The vendor's has the time of the export. That of the capture gives it one known name."""
    start = datetime.fromtimestamp((analysis.capture.start_ns or 0) // 10**9, timezone.utc)
    return f"msprof_{start:%Y%m%d%H%M%S}.db"


def journals(folder: Path, pattern: str) -> list[Path]:
    """Of the databases whose names match. SQLite would apply them to a new file of that name."""
    return [
        path for suffix in ("journal", "wal", "shm") for path in folder.glob(f"{pattern}-{suffix}")
    ]


def _is_in_place(target: Target) -> bool:
    return is_same(target.folder / prof_folder(target), target.source)


def _databases(target: Target) -> list[Path]:
    found = (target.folder / prof_folder(target)).glob("msprof_*.db")
    return [path for path in found if _DATABASE.fullmatch(path.name)]


def _info_files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """The stand-ins for the capture's own, from which the clients take the rank and device."""
    if _is_in_place(target):
        return {}
    if is_half(place := target.folder / (folder := prof_folder(target))):
        raise UsageError(f"{place} is another capture than {target.source}: choose another place")
    names = [f"device_{d}/info.json.{d}" for d in analysis.reader.devices] or ["host/info.json"]
    return {name: folder / name for name in names}
