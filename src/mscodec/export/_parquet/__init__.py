"""The typed tables as Parquet: a folder for each table, with a file for each capture."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from mscodec._warning import warn
from mscodec.analysis._internal import TABLES, Analysis
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Format, Options, Target

#: Every file says which version of the schema it has.
_METADATA = {"mscodec.format": "1"}
_LONGEST_STEM = 200


def _path(target: Target, table: str = "*") -> Path:
    return Path(table, f"{_stem(target.name)}.parquet")


def _files(analysis: Analysis, target: Target) -> dict[str, Path]:
    return {table: _path(target, table) for table in TABLES}


def _warn_of_other_captures(folder: Path, own: Collection[Path]) -> None:
    """Readers take all files of a folder as one dataset, even those of other exports."""
    if others := sorted(set((folder / "tasks").glob("*.parquet")) - set(own)):
        warn(
            f"{folder} also holds the tables of {len(others)} captures of an earlier export, such "
            f"as {others[0].stem}; they are read together with this one's"
        )


def _write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts, options: Options) -> None:
    import pyarrow.parquet as pq

    for name, path in paths.items():
        if not TABLES[name].is_present(analysis):
            continue
        table = TABLES[name].to_arrow(analysis).replace_schema_metadata(_METADATA)
        with drafts.open(path) as file:
            pq.write_table(table, file, compression="zstd", row_group_size=1 << 18)


def _stem(name: str) -> str:
    """A file name of its own for each capture. Datasets skip those that start with . or _."""
    stem = quote(os.fsencode(name), safe="/").replace("/", "+")
    if stem[0] in "._":
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if len(stem) > _LONGEST_STEM:
        from hashlib import sha256  # it would add 3 ms to every export

        stem = f"{sha256(stem.encode()).hexdigest()[:16]}+{stem[-_LONGEST_STEM:]}"
    return stem


PARQUET = Format("parquet", _path, _files, _write, _warn_of_other_captures)
