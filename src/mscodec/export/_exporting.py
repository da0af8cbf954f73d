"""Exporting a profile's tables, a capture at a time."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mscodec import _arguments
from mscodec.analysis import Profile
from mscodec.analysis._internal import Analysis, Contents
from mscodec.errors import UsageError
from mscodec.export._csv.files import capture_csv, csv_paths
from mscodec.export._folder.drafts import Drafts, output_folder
from mscodec.export._parquet.files import capture_parquet, parquet_paths, warn_of_strangers


def write_csv(
    profile: Profile, folder: str | os.PathLike[str], *, sub_tasks: bool = True, force: bool = False
) -> list[Path]:
    """Write the vendor's tables, and return the files. A table with no rows gets none.

    One capture's go to `folder/<table>.csv`, those of several to `folder/<capture>/<table>.csv`.
    Of several, those that an earlier export finished and that are unchanged are left as they are,
    unless `force`. Without `sub_tasks`, task_time leaves out FFTS+ graphs whole.
    """
    return _files(export(profile, folder, "csv", force, sub_tasks))


def write_parquet(
    profile: Profile, folder: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Write the typed tables as `folder/<table>/<capture>.parquet`, and return the files."""
    return _files(export(profile, folder, "parquet", force))


class Outcome(NamedTuple):
    files: list[Path]
    was_skipped: bool
    contents: Contents
    #: By file, what is to take its place.
    drafts: dict[Path, Path]


def _files(outcomes: list[Outcome]) -> list[Path]:
    return [path for outcome in outcomes for path in outcome.files]


def export(
    profile: Profile,
    folder: str | os.PathLike[str],
    kind: str,
    force: bool,
    sub_tasks: bool = True,
    on_wait: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`on_wait` is called now and then while another export has the folder."""
    ranks, is_tree = _arguments.instance("profile", profile, Profile)._ranks, profile._is_tree
    folder = _arguments.path("folder", folder)
    force, sub_tasks = _arguments.flag("force", force), _arguments.flag("sub_tasks", sub_tasks)
    own = [folder / part.name for part in ranks.parts] if is_tree and kind == "csv" else []
    refuse_to_write_into(profile, folder, *own)
    layout = _Layout(folder.absolute(), kind, is_tree)
    names, by_place = [part.name for part in ranks.parts], {}
    with output_folder(layout.folder, map(layout.pattern, names), on_wait) as output:

        def put_in_place(place: int, drafts: dict[Path, Path]) -> None:
            with output.also_locking(own[place] if own else folder):
                output.replace(layout.all_files(names[place]), drafts)

        job = _Job(layout, output.drafts, sub_tasks, force)
        with closing(ranks.each("exporting", job)) as finished:
            for place, outcome in finished:
                if outcome.contents.has_rows and not outcome.was_skipped:
                    put_in_place(place, outcome.drafts)
                by_place[place] = outcome
        outcomes = [by_place[place] for place in sorted(by_place)]
        ranks.refuse_empty([outcome.contents for outcome in outcomes])
        for place, outcome in by_place.items():
            if not outcome.contents.has_rows:  # an earlier export's files would pass for this one's
                put_in_place(place, {})
        output.finish()
        if kind == "parquet":
            warn_of_strangers(layout.folder, _files(outcomes))
    return [
        o._replace(files=[folder / p.relative_to(layout.folder) for p in o.files]) for o in outcomes
    ]


def refuse_to_write_into(profile: Profile, *targets: Path) -> None:
    parts = (part for part in profile._ranks.parts if not part.is_lost)
    captures = {Path(os.path.realpath(part.path)) for part in parts}
    for target in targets:
        real = Path(os.path.realpath(target))
        if inside := captures.intersection([real, *real.parents]):
            raise UsageError(f"{target} is inside the capture {inside.pop()}: choose another place")


@dataclass(frozen=True)
class _Layout:
    """Where the files of each capture go."""

    folder: Path
    kind: str
    is_tree: bool

    def tables(self, capture: str) -> dict[str, Path]:
        if self.kind == "csv":
            return csv_paths(capture, self.folder, self.is_tree)
        return parquet_paths(capture, self.folder)

    def all_files(self, capture: str) -> list[Path]:
        if not self.is_tree:
            return list(self.tables(capture).values())
        from mscodec.export._folder.receipts import receipt_path

        return [receipt_path(capture, self.folder, self.kind), *self.tables(capture).values()]

    def pattern(self, capture: str) -> str:
        """The capture's files, with * for the name of the table."""
        if self.kind == "csv":
            return f"{capture}/*.csv" if self.is_tree else "*.csv"
        return f"*/{self.tables(capture)['tasks'].name}"


@dataclass(frozen=True)
class _Job:
    """Runs on a worker, writes drafts there, and returns only the names of the files."""

    layout: _Layout
    no_drafts: Drafts
    sub_tasks: bool
    force: bool

    def __call__(self, analysis: Analysis) -> Outcome:
        layout, receipt = self.layout, None
        if layout.is_tree:
            from mscodec.export._folder.receipts import Receipt

            receipt = Receipt(analysis, layout.folder, layout.kind, self.sub_tasks)
            if not self.force and (files := receipt.redeem()) is not None:
                return Outcome(files, True, Contents((), (), has_rows=True), {})
        contents = analysis.contents()
        if not contents.has_rows:  # the export may yet be refused, and must then change nothing
            return Outcome([], False, contents, {})
        paths, drafts = layout.tables(analysis.name), replace(self.no_drafts, files={})
        if layout.kind == "csv":
            capture_csv(analysis, paths, drafts, sub_tasks=self.sub_tasks)
        else:
            capture_parquet(analysis, paths, drafts)
        files = [path for path in paths.values() if path in drafts.files]
        if receipt:
            receipt.issue(files, drafts)
        return Outcome(files, False, contents, drafts.files)
