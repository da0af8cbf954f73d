"""The databases of an `*_ascend_pt` folder, where torch_npu puts them."""

from __future__ import annotations

import json
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.export._communication import (
    JSON_FILES,
    TORCH_ANALYSIS,
    communication_files,
    write_torch_communication,
)
from mscodec.export._database.plain_layout import journals
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Target
from mscodec.export._torch.earlier import NOTE, EarlierOutput
from mscodec.export._torch.folder import level_of, output_folder, small_files, write_small_files

_STEM = "ascend_pytorch_profiler"


def files(analysis: Analysis, target: Target) -> dict[str, Path]:
    output, names = output_folder(target), [_name(analysis)]
    if analysis.capture.folders:
        of_level = JSON_FILES if level_of(analysis) >= 1 else ()
        names += communication_files(analysis, output, TORCH_ANALYSIS, *of_level)
    names = EarlierOutput(analysis, target.folder / output).replaceable(names)
    if _name(analysis) not in names:  # the others must go on matching it
        return {}
    return {name: output / name for name in names} | small_files(analysis, target)


def leftovers(analysis: Analysis, target: Target) -> list[Path]:
    output = target.folder / output_folder(target)
    return journals(output, f"{_STEM}*.db") + journals(output, "analysis*.db")


def write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    from mscodec.export._database.cann import add_cann_tables
    from mscodec.export._database.torch import add_torch_tables
    from mscodec.export._database.torch_calls import API_TYPES
    from mscodec.export._database.writing import new_database

    meta_data = {k: json.dumps(v) for k, v in analysis.capture._framework.metadata.items()}
    with new_database(drafts, paths[_name(analysis)], analysis.reader.strings) as database:
        add_cann_tables(database, analysis, analysis.capture.rank, API_TYPES, meta_data)
        add_torch_tables(database, analysis)
    write_torch_communication(analysis, paths, drafts)
    write_small_files(analysis, paths, drafts)
    EarlierOutput(analysis, paths[NOTE].parent).write_note(drafts)


def _name(analysis: Analysis) -> str:
    rank = analysis.capture.rank
    return f"{_STEM}.db" if rank is None else f"{_STEM}_{rank}.db"
