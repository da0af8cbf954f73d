"""Exporting a profile's tables, a capture at a time."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mscodec._output import remove
from mscodec.analysis import Profile
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._selection import Contents
from mscodec.errors import UsageError
from mscodec.export._csv import capture_csv, csv_paths
from mscodec.export._parquet import capture_parquet, parquet_paths, warn_of_strangers


def write_csv(
    profile: Profile, folder: str | os.PathLike[str], *, sub_tasks: bool = True, force: bool = False
) -> list[Path]:
    """Write the vendor's tables, and return the files. A table with no rows gets none.

    One capture's go to `folder/<table>.csv`, those of several to `folder/<capture>/<table>.csv`.
    Of several, those that an earlier export finished and that are unchanged are left as they are,
    unless `force`. Without `sub_tasks`, task_time leaves out FFTS+ graphs whole.
    """
    return _files(export(profile, Path(folder), "csv", force, sub_tasks))


def write_parquet(
    profile: Profile, folder: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Write the typed tables as `folder/<table>/<capture>.parquet`, and return the files."""
    return _files(export(profile, Path(folder), "parquet", force))


class Outcome(NamedTuple):
    files: list[Path]
    was_skipped: bool
    contents: Contents


def _files(outcomes: list[Outcome]) -> list[Path]:
    return [path for outcome in outcomes for path in outcome.files]


def export(
    profile: Profile, folder: Path, kind: str, force: bool, sub_tasks: bool = True
) -> list[Outcome]:
    ranks, is_tree = profile._ranks, profile._is_tree
    write = partial(capture_csv, nested=is_tree, sub_tasks=sub_tasks)
    own = [folder / part.name for part in ranks.parts] if is_tree and kind == "csv" else []
    refuse_to_write_into(profile, folder, *own)
    job = _Job(
        write if kind == "csv" else capture_parquet,
        folder.absolute(),
        kind,
        sub_tasks,
        is_tree,
        force,
    )
    by_place = dict(ranks.each("exporting", job))
    outcomes = [by_place[place] for place in sorted(by_place)]
    ranks.refuse_empty([outcome.contents for outcome in outcomes])
    for place, outcome in by_place.items():
        if not outcome.contents.has_rows:  # an earlier export's files would pass for this one's
            name = ranks.parts[place].name
            paths = (
                csv_paths(name, folder, is_tree) if kind == "csv" else parquet_paths(name, folder)
            )
            for path in paths.values():
                remove(path)
    if kind == "parquet":
        warn_of_strangers(job.folder, _files(outcomes))
    return [
        o._replace(files=[folder / p.relative_to(job.folder) for p in o.files]) for o in outcomes
    ]


def refuse_to_write_into(profile: Profile, *targets: Path) -> None:
    parts = (part for part in profile._ranks.parts if not part.is_lost)
    captures = {Path(os.path.realpath(part.path)) for part in parts}
    for target in targets:
        real = Path(os.path.realpath(target))
        if inside := captures.intersection([real, *real.parents]):
            raise UsageError(f"{target} is inside the capture {inside.pop()}: choose another place")


@dataclass(frozen=True)
class _Job:
    """Runs on a worker, writes there, and returns only the names of the files."""

    write: Callable[[Analysis, Path], list[Path]]
    folder: Path
    kind: str
    sub_tasks: bool
    is_tree: bool
    force: bool

    def __call__(self, analysis: Analysis) -> Outcome:
        receipt = None
        if self.is_tree:
            from mscodec.export._receipts import Receipt

            receipt = Receipt(analysis, self.folder, self.kind, self.sub_tasks)
            if not self.force and (files := receipt.redeem()) is not None:
                return Outcome(files, True, Contents((), (), has_rows=True))
        contents = analysis.contents()
        if not contents.has_rows:  # the export may yet be refused, and must then change nothing
            return Outcome([], False, contents)
        if receipt:
            receipt.cancel()
        files = self.write(analysis, self.folder)
        if receipt:
            receipt.issue(files)
        return Outcome(files, False, contents)
