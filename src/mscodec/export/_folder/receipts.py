"""Receipts: what an export of one capture was made from, so that the next can skip it."""

from __future__ import annotations

import hashlib
import json
import os
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path

import mscodec
from mscodec._lazy import LOADED_NS
from mscodec.analysis._internal import Analysis
from mscodec.capture import Problem
from mscodec.capture._internal import file_stamps
from mscodec.export._folder.drafts import Drafts


class Receipt:
    """`options` are whatever else decides the output. Files count as unchanged by size and time."""

    def __init__(self, analysis: Analysis, folder: Path, kind: str, *options: object) -> None:
        self._capture, self._folder = analysis.capture, folder
        key = hashlib.sha256(os.fsencode(analysis.name)).hexdigest()[:32]
        self.path = folder / ".mscodec" / f"{key}.{kind}.json"
        root, rank = analysis.capture.path, analysis.capture.rank
        stamps = sorted(file_stamps(root, rank))
        inputs = _code_digest(), analysis.name, rank, analysis.selection, options, stamps
        self._inputs = hashlib.sha256(ascii(inputs).encode()).hexdigest()

    def finished_files(self, leftovers: list[Path]) -> list[Path] | None:
        """The files of an earlier export that still holds. Its problems are reported again."""
        try:
            stored = json.loads(self.path.read_bytes())
            files = {self._folder / name: stamp for name, stamp in stored["files"].items()}
            if stored["inputs"] != self._inputs or any(_stamp(p) != s for p, s in files.items()):
                return None
            if files and any(path.is_file() for path in leftovers if path not in files):
                return None
            problems = [Problem(**fields) for fields in stored["problems"]]
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None
        for problem in problems:
            self._capture._log.add(problem)
        return list(files)

    def write(self, files: list[Path], drafts: Drafts) -> None:
        """A draft keeps its size and time when it gets its name."""
        with drafts.open(self.path) as file:
            stored = {
                "inputs": self._inputs,
                "files": {str(p.relative_to(self._folder)): _stamp(drafts.files[p]) for p in files},
                "problems": [asdict(problem) for problem in self._capture.problems],
            }
            file.write(json.dumps(stored).encode())


@cache
def _code_digest() -> str:
    """Differs after any change of the installed code, whether or not its version changes."""
    package, sums = Path(mscodec.__file__).parent, []
    try:
        for path in sorted(package.rglob("*")):
            if path.suffix in (".py", ".pyc", ".so") and path.parent.name != "__pycache__":
                sums.append((str(path.relative_to(package)), zlib.crc32(path.read_bytes())))
                if path.stat().st_ctime_ns > LOADED_NS:
                    break
        else:
            return hashlib.sha256(ascii(sums).encode()).hexdigest()
    except OSError:
        pass
    return os.urandom(32).hex()  # the files may not be the code that runs, so match nobody's


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
