"""An earlier analysis may have had raw data that is gone. Its files cannot be rebuilt, and stay.

What an incomplete capture itself gave can be. A note beside the files says which those are.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path

from mscodec._warning import warn
from mscodec.analysis._internal import Analysis, has_ops, selected_tasks, task_origins
from mscodec.export._folder.drafts import Drafts

NOTE = "note"
_OPS = "PyTorch's ops"
#: What each of these problems says is absent.
_ABSENT = {
    "no_device_data": "the device's logs",
    "no_host_data": "the host's records",
    "missing_stream": "a stream",
}


def replaceable(
    analysis: Analysis, folder: Path, files: dict[str, Path], of_ops: Collection[str], note: Path
) -> dict[str, Path]:
    """Those of `files` that may be replaced or removed; and the `note`. They are below `folder`.

    The files that are named in `of_ops` draw on PyTorch's half too.
    """
    lacks = _lacks(analysis)
    at_risk = files.keys() & of_ops if lacks == [_OPS] else files.keys() if lacks else ()
    own = _made_with_no_more(folder / note, lacks)
    kept = [n for n in files if n in at_risk and n not in own and (folder / files[n]).is_file()]
    if kept:
        names = ", ".join(files[name].name for name in kept)
        warn(
            f"{note.parent} keeps its {names}: the capture lacks {' and '.join(lacks)}, which "
            "they may have been made with. Delete them to have them written anew"
        )
    return {name: path for name, path in files.items() if name not in kept} | {NOTE: note}


def write_note(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    if lacks := _lacks(analysis):
        with drafts.open(paths[NOTE]) as file:
            file.write(json.dumps({"lacks": lacks, "files": list(paths)}).encode())


def _lacks(analysis: Analysis) -> list[str]:
    capture, framework = analysis.capture, analysis.capture._framework
    selected_tasks(analysis)  # which finds what is absent
    if has_ops(analysis):
        task_origins(analysis)
    lacks = {_ABSENT[problem.kind] for problem in capture.problems if problem.kind in _ABSENT}
    if framework.home and not has_ops(analysis) and framework.records("CPU") is not False:
        lacks.add(_OPS)  # some releases delete FRAMEWORK once they have analysed it
    if not capture.folders and framework.records("NPU") is not False:
        lacks.update(_ABSENT.values())
    return sorted(lacks)


def _made_with_no_more(note: Path, lacks: list[str]) -> list[str]:
    try:
        stored = json.loads(note.read_bytes())
        return list(stored["files"]) if set(lacks) <= set(stored["lacks"]) else []
    except (OSError, ValueError, KeyError, TypeError):
        return []
