"""Exporting a profile's tables, a capture at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mscodec import _arguments
from mscodec._warning import warn
from mscodec.analysis import Profile
from mscodec.analysis._internal import Analysis, Contents, contents_of
from mscodec.capture._internal import home_of
from mscodec.errors import UsageError
from mscodec.export._csv import CSV
from mscodec.export._database import DATABASE
from mscodec.export._folder.drafts import Drafts, output_folder
from mscodec.export._folder.inputs import refuse_to_write_into
from mscodec.export._format import Format, Options, Target
from mscodec.export._parquet import PARQUET
from mscodec.export._torch import TORCH

FORMATS = {format.name: format for format in (CSV, PARQUET, TORCH, DATABASE)}


def write_csv(
    profile: Profile, folder: str | os.PathLike[str], *, sub_tasks: bool = True, force: bool = False
) -> list[Path]:
    """Write the vendor's tables, and return the files. A table with no rows gets none.

    One capture's go to `folder/<table>.csv`, those of several to `folder/<capture>/<table>.csv`.
    Of several, those that an earlier export finished and that are unchanged are left as they are,
    unless `force`. Without `sub_tasks`, task_time leaves out FFTS+ graphs whole.
    """
    return _files(export(profile, folder, CSV, force, sub_tasks))


def write_parquet(
    profile: Profile, folder: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Write the typed tables as `folder/<table>/<capture>.parquet`, and return the files."""
    return _files(export(profile, folder, PARQUET, force))


def write_torch(
    profile: Profile, folder: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Write what torch_npu's analysis would, and return the files.

    They go to `folder/<name>_ascend_pt/ASCEND_PROFILER_OUTPUT/`. So with the folder that holds
    the capture, they land where torch_npu would put them.
    """
    return _files(export(profile, folder, TORCH, force))


def write_database(
    profile: Profile, folder: str | os.PathLike[str], *, force: bool = False
) -> list[Path]:
    """Write the databases that MindStudio Insight and msprof-analyze read, and return the files.

    They go to `folder/PROF_*/`, or for a PyTorch capture to where `write_torch` writes. So with
    the folder that holds the capture, they land where the vendor would put them.
    """
    return _files(export(profile, folder, DATABASE, force))


class Outcome(NamedTuple):
    files: list[Path]
    was_skipped: bool
    contents: Contents
    #: By file, the draft that will replace it.
    drafts: dict[Path, Path]
    #: All files that this export replaces or removes.
    replaced: list[Path]
    #: Whether earlier files stay, with a warning, in the place of new ones.
    has_kept: bool = False


def _files(outcomes: list[Outcome]) -> list[Path]:
    return [path for outcome in outcomes for path in outcome.files]


def export(
    profile: Profile,
    folder: str | os.PathLike[str],
    format: Format,
    force: bool,
    sub_tasks: bool = True,
    on_wait: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`on_wait` is called now and then while another export has the folder."""
    ranks, is_tree = _arguments.instance("profile", profile, Profile)._ranks, profile._is_tree
    folder = _arguments.path("folder", folder)
    force = _arguments.flag("force", force)
    options, top = Options(is_tree, _arguments.flag("sub_tasks", sub_tasks)), folder.absolute()
    by_place = {}
    # The files of a capture may have a folder of their own.
    patterns = [format.pattern(Target(p.name, p.path, top, is_tree, [])) for p in ranks.parts]
    _refuse_shared_places(
        {p.name: own for p, own in zip(ranks.parts, patterns, strict=True) if not p.is_lost}
    )
    own = [folder if pattern.name[0] != "*" else folder / pattern.parent for pattern in patterns]
    refuse_to_write_into(profile, folder)
    refuse_to_write_into(profile, *own, but_beside=format.joins_capture)
    with output_folder(top, map(str, patterns), on_wait) as output:
        job = _Job(format, top, options, output.drafts, force)

        def put_in_place(place: int, outcome: Outcome) -> None:
            with output.also_locking(own[place]):
                output.replace(outcome.replaced, outcome.drafts)

        with closing(ranks.each("exporting", job)) as finished:
            for place, outcome in finished:
                if outcome.contents.has_rows and not outcome.was_skipped:
                    put_in_place(place, outcome)
                by_place[place] = outcome
        outcomes = [by_place[place] for place in sorted(by_place)]
        ranks.refuse_empty([outcome.contents for outcome in outcomes])
        for place, outcome in by_place.items():
            if not outcome.contents.has_rows:
                put_in_place(place, outcome)  # an earlier export's files would look like this one's
        output.finish()
        if format.finish:
            format.finish(top, _files(outcomes))
    return [o._replace(files=[folder / p.relative_to(top) for p in o.files]) for o in outcomes]


def _refuse_shared_places(patterns: dict[str, Path]) -> None:
    first: dict[Path, str] = {}
    for name, pattern in patterns.items():
        if (other := first.setdefault(pattern, name)) != name:
            raise UsageError(f"{other} and {name} would both be written to {pattern}: rename one")


def _warn_of_replacing(paths: Iterable[Path]) -> None:
    """Other tools take the files in a capture's own folder for all of it."""
    if earlier := next(filter(Path.is_file, paths), None):
        warn(
            f"the files in {earlier.parent} are replaced by those of a selection. "
            "An export without one brings back the whole"
        )


@dataclass(frozen=True)
class _Job:
    """Runs on a worker, writes drafts there, and returns only the names of the files."""

    format: Format
    folder: Path
    options: Options
    no_drafts: Drafts
    force: bool

    def __call__(self, analysis: Analysis) -> Outcome:
        source = analysis.capture.path
        target = Target(analysis.name, source, self.folder, self.options.is_tree, [])
        receipt = None
        if self.options.is_tree:
            from mscodec.export._folder.receipts import Receipt

            receipt = Receipt(analysis, self.folder, self.format.name, self.options)
            files = (
                None if self.force else receipt.finished_files(self._leftovers(analysis, target))
            )
            if files is not None:
                return Outcome(files, True, Contents((), (), has_rows=True), {}, [])
        contents = contents_of(analysis)
        if not contents.has_rows and self._is_in_place(target):  # those may be the vendor's files
            return Outcome([], False, contents, {}, [])
        paths = {name: self.folder / p for name, p in self.format.files(analysis, target).items()}
        replaced = [receipt.path, *paths.values()] if receipt else list(paths.values())
        if paths:
            replaced = list(dict.fromkeys(replaced + self._leftovers(analysis, target)))
        if not contents.has_rows:  # the export may yet be refused, and must then change nothing
            return Outcome([], False, contents, {}, replaced)
        if analysis.selection and self._is_in_place(target):
            _warn_of_replacing(paths.values())
        drafts = replace(self.no_drafts, files={})
        self.format.write(analysis, paths, drafts, self.options)
        files = [path for path in paths.values() if path in drafts.files]
        if receipt and not target.kept:  # else deleting those would not have them written anew
            receipt.write(files, drafts)
        return Outcome(files, False, contents, drafts.files, replaced, bool(target.kept))

    def _leftovers(self, analysis: Analysis, target: Target) -> list[Path]:
        return self.format.leftovers(analysis, target) if self.format.leftovers else []

    def _is_in_place(self, target: Target) -> bool:
        place = Path(os.path.realpath(self.folder / self.format.pattern(target)))
        return place.is_relative_to(os.path.realpath(home_of(target.source) or target.source))
