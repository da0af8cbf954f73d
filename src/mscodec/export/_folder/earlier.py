"""An earlier analysis may have had raw data that is gone. Its files cannot be rebuilt, and stay.

Those that the incomplete capture itself gave can be. A note beside them says which they are.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from pathlib import Path

from mscodec._warning import warn
from mscodec.analysis._internal import Analysis, executions_of, has_ops, task_origins
from mscodec.export._folder.drafts import Drafts

NOTE = ".mscodec.json"
_OPS = "PyTorch's ops"
#: What each of these problems says is absent.
_ABSENT = {
    "no_device_data": "a device's logs",
    "no_host_data": "the host's records",
    "missing_stream": "a stream",
}


class EarlierOutput:
    """The files below `folder`, by path. Those of `cann_only` draw nothing from PyTorch's half."""

    def __init__(self, analysis: Analysis, folder: Path, cann_only: Collection[str] = ()) -> None:
        self._folder, self._cann_only, self._lacks = folder, cann_only, _lacks(analysis)
        try:
            note = json.loads((folder / NOTE).read_bytes())
            self._own = set(note["files"]) if set(self._lacks) <= set(note["lacks"]) else set()
        except (OSError, ValueError, KeyError, TypeError):
            self._own = set()

    def replaceable(self, names: Iterable[str], staying: list[Path]) -> list[str]:
        """Those that may be replaced or removed, and the note. The others join `staying`."""
        names = list(dict.fromkeys(names))
        earlier = (name for name in self._at_risk(names) if (self._folder / name).is_file())
        if kept := [name for name in earlier if name not in self._own]:
            warn(
                f"{self._folder} keeps its {', '.join(kept)}: they may have been made with "
                f"{' and '.join(self._lacks)}, which the capture lacks. "
                "Delete them to have them written anew"
            )
        staying += [self._folder / name for name in kept]
        return [name for name in (*names, NOTE) if name not in kept]

    def write_note(self, drafts: Drafts) -> None:
        """Call it once the files that it is to list have their drafts."""
        inside = (path for path in drafts.files if path.is_relative_to(self._folder))
        new = (path.relative_to(self._folder).as_posix() for path in inside)
        if own := self._at_risk(sorted(self._own.union(new))):
            with drafts.open(self._folder / NOTE) as file:
                file.write(json.dumps({"lacks": self._lacks, "files": own}).encode())

    def _at_risk(self, names: list[str]) -> list[str]:
        if self._lacks == [_OPS]:
            return [name for name in names if name not in self._cann_only]
        return names if self._lacks else []


def _lacks(analysis: Analysis) -> list[str]:
    capture, framework = analysis.capture, analysis.capture._framework
    if has_ops(analysis):  # these two find what is absent
        task_origins(analysis)
    launched = executions_of(analysis).launches.tracks.devices()
    lacks = {_ABSENT[problem.kind] for problem in capture.problems if problem.kind in _ABSENT}
    if set(launched) - {stream.device for stream in capture.streams if stream.size}:
        lacks.add(_ABSENT["no_device_data"])  # which is no problem if that device is not chosen
    if framework.home and not has_ops(analysis) and framework.records("CPU") is not False:
        lacks.add(_OPS)  # some releases delete FRAMEWORK once they have analysed it
    if not all(map(framework.has, framework.files)):
        lacks.add(_ABSENT["missing_stream"])
    if not capture.folders and framework.records("NPU") is not False:
        lacks |= {_ABSENT["no_device_data"], _ABSENT["no_host_data"]}
    return sorted(lacks)
