"""The vendor's SQLite databases, which MindStudio Insight and msprof-analyze read."""

from __future__ import annotations

from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.export._database import folder
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Format, Options, Target

_MAIN = "database"


def _pattern(target: Target) -> Path:
    return folder.prof_folder(target) / "*"


def _files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """None for a capture whose records are gone: its database could not be made again."""
    if not analysis.capture.streams:
        return {}
    main = folder.prof_folder(target) / folder.database_name(analysis)
    return {_MAIN: main} | folder.info_files(analysis, target)


def _leftovers(target: Target) -> list[Path]:
    return folder.earlier_files(target.folder / folder.prof_folder(target))


def _write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts, options: Options) -> None:
    from mscodec.export._database.cann import add_cann_tables
    from mscodec.export._database.session import host_uid
    from mscodec.export._database.writing import new_database

    if not paths:
        return
    rank = analysis.capture.rank
    with new_database(drafts, paths[_MAIN], analysis.reader.strings) as database:
        add_cann_tables(database, analysis, rank)
    infos = [path for path in paths.values() if path.name.startswith("info.json")]
    folder.write_info_files(infos, drafts, rank, host_uid(analysis))


DATABASE = Format("db", _pattern, _files, _write, leftovers=_leftovers, joins_capture=True)
