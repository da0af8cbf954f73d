"""Receipts: what an export of one capture was made from, so that the next can skip it."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from mscodec import __version__
from mscodec._files import entries
from mscodec._output import remove, whole_file
from mscodec.analysis._analysis import Analysis
from mscodec.capture import Problem

_DEPTH = 3  # as in host/data/<slice>


class Receipt:
    """`options` are whatever else decides the output. Files count as unchanged by size and time."""

    def __init__(self, analysis: Analysis, folder: Path, kind: str, *options: object) -> None:
        self._capture, self._folder = analysis.capture, folder
        key = hashlib.sha256(os.fsencode(analysis.name)).hexdigest()[:32]
        self._path = folder / ".mscodec" / f"{key}.{kind}.json"
        root, rank = analysis.capture.path, analysis.capture.rank
        stamps = sorted(_stamps(root, _DEPTH))
        facts = __version__, analysis.name, rank, analysis.selection, options, stamps
        self._source = hashlib.sha256(ascii(facts).encode()).hexdigest()

    def redeem(self) -> list[Path] | None:
        """The files of an earlier export that still holds. Its problems are reported again."""
        try:
            stored = json.loads(self._path.read_bytes())
            files = {self._folder / name: stamp for name, stamp in stored["files"].items()}
            if stored["source"] != self._source or any(_stamp(p) != s for p, s in files.items()):
                return None
            problems = [Problem(**fields) for fields in stored["problems"]]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None
        for problem in problems:
            self._capture._log.add(problem)
        return list(files)

    def cancel(self) -> None:
        remove(self._path)

    def issue(self, files: list[Path]) -> None:
        stored = {
            "source": self._source,
            "files": {str(path.relative_to(self._folder)): _stamp(path) for path in files},
            "problems": [asdict(problem) for problem in self._capture.problems],
        }
        with whole_file(self._path) as file:
            file.write(json.dumps(stored).encode())


def _stamps(folder: Path, depth: int, prefix: str = "") -> Iterator[tuple[str, list[int]]]:
    """What cannot be read is left for the analysis to report."""
    with suppress(OSError):
        for name, entry in entries(bytes(folder)).items():
            if isinstance(entry, tuple):
                yield prefix + name, list(entry)
            elif entry == "folder" and depth > 1:
                yield from _stamps(folder / name, depth - 1, f"{prefix}{name}/")


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
