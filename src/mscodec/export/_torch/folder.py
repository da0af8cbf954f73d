"""The `*_ascend_pt` folder of an export, and the small files that lie beside its output."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from mscodec.analysis._internal import Analysis
from mscodec.capture._internal import TORCH_OUTPUT, home_of, is_half
from mscodec.export._folder.drafts import Drafts
from mscodec.export._format import Target

SUFFIX = "_ascend_pt"
_INFO, _METADATA = "profiler_info", "profiler_metadata"
_INFO_NAME = re.compile(rf"{_INFO}(_[0-9]+)?\.json")


def rank_folder(target: Target) -> Path:
    """Relative to the export's folder. Other tools know such a folder by the end of its name."""
    home = home_of(target.source)
    own = Path(os.path.abspath(home or target.source))  # noqa: PTH100
    if home and is_same(home, target.folder):
        return Path()
    for place in (own, own.resolve()) if home else ():
        if is_same(place.parent, target.folder):
            return Path(place.name)
    above = Path(target.name).parent if target.is_tree else Path()
    if home and not is_same(home, target.source):
        above = above.parent
    return above / (own.name.removesuffix(SUFFIX) + SUFFIX)


def output_folder(target: Target) -> Path:
    return rank_folder(target) / TORCH_OUTPUT


def has_raw_data(target: Target) -> bool:
    """Whether the folder that the export writes to is a capture's own."""
    return any(map(is_half, (target.folder / rank_folder(target)).glob("*")))


def is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def level_of(analysis: Analysis) -> int:
    """As torch_npu was asked, which can differ from what CANN was; -1 is `Level_none`."""
    stated = analysis.capture._framework.level, analysis.capture.level
    return next(
        (level for level in stated if level is not None), int(not analysis.reader.is_level_0)
    )


def small_files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """None in a capture's own folder, where they are raw data."""
    folder, rank = rank_folder(target), analysis.capture.rank
    if has_raw_data(target):
        return {}
    info = f"{_INFO}.json" if rank is None else f"{_INFO}_{rank}.json"
    return {_INFO: folder / info, _METADATA: folder / f"{_METADATA}.json"}


def info_files(analysis: Analysis, target: Target) -> list[Path]:
    """Those of earlier exports. The clients would take the rank from any of them."""
    found = [] if has_raw_data(target) else (target.folder / rank_folder(target)).glob(f"{_INFO}*")
    return [path for path in found if _INFO_NAME.fullmatch(path.name)]


def write_small_files(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    framework = analysis.capture._framework
    contents = {_INFO: framework.info or _inferred_info(analysis), _METADATA: framework.metadata}
    for name, content in contents.items():
        if name in paths and content:
            with drafts.open(paths[name]) as file:
                file.write(json.dumps(content, indent=4).encode())


def _inferred_info(analysis: Analysis) -> dict[str, Any]:
    capture, level = analysis.capture, level_of(analysis)
    halves = {"CPU": capture._framework.files, "NPU": capture.folders}
    activities = [f"ProfilerActivity.{name}" for name, files in halves.items() if files]
    config = {
        "common_config": {"activities": activities},
        "experimental_config": {"_profiler_level": f"Level{level}"},
    }
    return {"config": config} | ({} if capture.rank is None else {"rank_id": capture.rank})
