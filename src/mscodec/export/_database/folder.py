"""The `PROF_*` folder of an export: the capture's own, or a stand-in with no raw data."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import STAND_IN, is_half, stand_ins
from mscodec.errors import UsageError
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Target
from mscodec.export._torch.folder import is_same

_PREFIX = "PROF_"
_DATABASE = re.compile(r"msprof_[0-9]+\.db")
#: SQLite would apply those of an earlier file to a new one of the same name.
_JOURNALS = ("-journal", "-wal", "-shm")


def prof_folder(target: Target) -> Path:
    """Relative to the export's folder. The clients know such a folder by its name's start."""
    name = Path(os.path.abspath(target.source)).name  # noqa: PTH100
    for own in (target.name, name):
        if is_same(target.folder / own, target.source):
            return Path(own)
    above = Path(target.name).parent if target.is_tree else Path()
    return above / (name if name.startswith(_PREFIX) else f"{_PREFIX}0_0_{name}")


def database_name(analysis: Analysis) -> str:
    """The vendor's has the time of the export. That of the capture gives it one known name."""
    start = datetime.fromtimestamp((analysis.capture.start_ns or 0) // 10**9, timezone.utc)
    return f"msprof_{start:%Y%m%d%H%M%S}.db"


def with_journals(databases: Iterable[Path]) -> list[Path]:
    return [Path(f"{path}{suffix}") for path in databases for suffix in ("", *_JOURNALS)]


def earlier_files(folder: Path) -> list[Path]:
    """Insight takes each database in a folder for a rank, so none may stay beside the new one."""
    databases = [path for path in folder.glob("msprof_*.db") if _DATABASE.fullmatch(path.name)]
    return with_journals(databases) + stand_ins(folder)


def info_files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """The stand-ins for the capture's own, from which the clients take the rank and device."""
    folder = prof_folder(target)
    if is_same(place := target.folder / folder, target.source):
        return {}
    if is_half(place):
        raise UsageError(f"{place} is another capture than {target.source}: choose another place")
    names = [f"device_{d}/info.json.{d}" for d in analysis.reader.devices] or ["host/info.json"]
    return {name: folder / name for name in names}


def write_info_files(paths: Iterable[Path], drafts: Drafts, rank: int | None, uid: str) -> None:
    content = {**STAND_IN, "rank_id": -1 if rank is None else rank, "hostUid": uid}
    for path in paths:
        with drafts.open(path) as file:
            file.write(json.dumps(content).encode())
