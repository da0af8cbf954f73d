"""The databases of an `*_ascend_pt` folder, where torch_npu puts them."""

from __future__ import annotations

import json
import re
from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import stand_ins
from mscodec.export._communication import (
    JSON_FILES,
    TORCH_ANALYSIS,
    communication_files,
    write_torch_communication,
)
from mscodec.export._database.replacing import databases, journals, replaced_files, rivals_of
from mscodec.export._database.stand_ins import stand_in_files, write_stand_ins
from mscodec.export._folder.drafts import Drafts
from mscodec.export._folder.earlier import NOTE, EarlierOutput
from mscodec.export._format import Target
from mscodec.export._torch.folder import (
    has_raw_data,
    info_files,
    level_of,
    output_folder,
    small_files,
    write_small_files,
)

_STEM = "ascend_pytorch_profiler"
_DATABASE = re.compile(rf"{_STEM}(_[0-9]+)?\.db")


def files(analysis: Analysis, target: Target) -> dict[str, Path]:
    output, names = output_folder(target), [_name(analysis)]
    if analysis.capture.folders:
        of_level = JSON_FILES if level_of(analysis) >= 1 else ()
        names += communication_files(analysis, output, TORCH_ANALYSIS, *of_level)
    is_in_place = has_raw_data(target)
    rivals = rivals_of(target.folder / output / names[0], _DATABASE, is_in_place)
    paths = replaced_files(analysis, target, output, names, rivals)
    if not paths or is_in_place:
        return paths
    of_devices = stand_in_files(analysis, output.parent) if analysis.reader.devices else {}
    return paths | small_files(analysis, target) | of_devices


def leftovers(analysis: Analysis, target: Target) -> list[Path]:
    folder = target.folder / (output := output_folder(target))
    logs = journals(target, output, "analysis*.db")
    if has_raw_data(target):
        return logs + journals(target, output, _name(analysis))
    logs += journals(target, output, f"{_STEM}*.db")
    return (
        logs
        + databases(folder, _DATABASE)
        + info_files(analysis, target)
        + stand_ins(folder.parent)
    )


def write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    from mscodec.export._database.cann import add_cann_tables
    from mscodec.export._database.torch import add_torch_tables
    from mscodec.export._database.torch_calls import API_TYPES
    from mscodec.export._database.writing import new_database

    meta_data = {k: json.dumps(v) for k, v in analysis.capture._framework.metadata.items()}
    with new_database(drafts, paths[_name(analysis)], analysis.reader.strings) as database:
        add_cann_tables(database, analysis, API_TYPES, meta_data)
        add_torch_tables(database, analysis)
    write_torch_communication(analysis, paths, drafts)
    write_small_files(analysis, paths, drafts)
    write_stand_ins(analysis, paths, drafts)
    EarlierOutput(analysis, paths[NOTE].parent).write_note(drafts)


def _name(analysis: Analysis) -> str:
    rank = analysis.capture.rank
    return f"{_STEM}.db" if rank is None else f"{_STEM}_{rank}.db"
