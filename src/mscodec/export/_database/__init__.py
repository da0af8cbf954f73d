"""The vendor's SQLite databases, which MindStudio Insight and msprof-analyze read."""

from __future__ import annotations

from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import home_of
from mscodec.export._database import plain_layout, torch_layout
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Format, Options, Target
from mscodec.export._torch.folder import output_folder


def _pattern(target: Target) -> Path:
    return (output_folder if home_of(target.source) else plain_layout.prof_folder)(target) / "*"


def _files(analysis: Analysis, target: Target) -> dict[str, Path]:
    return (torch_layout.files if _is_torch(analysis) else plain_layout.files)(analysis, target)


def _leftovers(analysis: Analysis, target: Target) -> list[Path]:
    find = torch_layout.leftovers if _is_torch(analysis) else plain_layout.leftovers
    return find(analysis, target)


def _write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts, options: Options) -> None:
    if paths:
        (torch_layout.write if _is_torch(analysis) else plain_layout.write)(analysis, paths, drafts)


def _is_torch(analysis: Analysis) -> bool:
    return analysis.capture._framework.home is not None


DATABASE = Format("db", _pattern, _files, _write, leftovers=_leftovers, joins_capture=True)
