"""Problem, and the log of what a capture has lost."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from mscodec._locks import new_lock
from mscodec._text import printable
from mscodec._warning import warn
from mscodec.capture._archives.copies import Unpacked, as_given
from mscodec.capture._problem_kinds import KINDS, declared_kind
from mscodec.errors import CaptureWarning, DamageError


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One loss: what happened, where, to how many records, and what it means for the results."""

    kind: str
    message: str
    effect: str = ""
    #: Relative to the capture's folder.
    file: str | None = None
    offset: int | None = None
    count: int = 1
    #: What to do about it. Unless given, it is the usual one for the kind.
    remedy: str = ""

    def __post_init__(self) -> None:
        if not self.remedy and self.kind in KINDS:
            object.__setattr__(self, "remedy", KINDS[self.kind].remedy)

    def __str__(self) -> str:
        where = self.file or ""
        if self.offset is not None:
            where += f" at offset {self.offset}"
        text = f"{where}: {self.message}" if where else self.message
        return printable(f"{text}; {self.effect}" if self.effect else text)


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("ch", "sh")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def left_out(reason: str) -> Problem:
    """The problem of a capture that cannot be read, among others that can."""
    return Problem(kind="failed_capture", message=reason, effect="it is left out")


class ProblemLog:
    """Keeps each problem once, however often its file is read, and warns of the first."""

    def __init__(self, root: Path, strict: bool, unpacked: Unpacked | None = None) -> None:
        self.root = root
        #: Every stream and folder holds the log, so an archive's copy lasts as long as they do.
        self.unpacked = unpacked
        self.strict = strict
        #: Off where the problems of many captures are warned of as one.
        self.warns = True
        self._problems: dict[Problem, None] = {}
        self._lock = new_lock()

    def relative(self, path: Path) -> str:
        is_inside = path.is_relative_to(self.root)  # a framework's files lie beside the capture
        found = path.relative_to(self.root) if is_inside else Path(os.path.relpath(path, self.root))
        return found.as_posix()

    def add(self, problem: Problem) -> None:
        declared_kind(problem.kind)
        with self._lock:
            first = not self._problems
            self._problems[problem] = None
        text = f"{printable(str(as_given(self.root)))}: {problem}"
        if self.strict:
            raise DamageError(text, problem)
        if first and self.warns:
            warn(f"{text} (`problems` lists any more)", CaptureWarning)

    def sort_from(self, place: int) -> None:
        """Threads find problems in any order. This gives those from `place` on a fixed one."""
        with self._lock:
            found = list(self._problems)
            self._problems = dict.fromkeys(found[:place] + sorted(found[place:], key=str))

    def found(self) -> tuple[Problem, ...]:
        with self._lock:
            return tuple(self._problems)
