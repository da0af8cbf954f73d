"""Ranks: the captures of a profile, and doing one piece of work on each of them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from mscodec import _progress
from mscodec._parallel import limited_threads, thread_count
from mscodec._text import printable
from mscodec._warning import warn
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._selection import Contents, Selection
from mscodec.capture import Capture, Problem
from mscodec.capture._finding import rank_of_lost
from mscodec.capture._problems import left_out
from mscodec.errors import CaptureError, CaptureWarning, DamageError, OutputError, UsageError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Part:
    """One capture of a profile: all that a worker on another machine needs to open it."""

    name: str
    path: Path
    strict: bool
    selection: Selection
    #: Whether it is known beforehand that it cannot be opened.
    is_lost: bool = False

    def open(self) -> Analysis:
        capture = Capture(self.path, strict=self.strict)
        capture._log.warns = False  # `Ranks` does, once for all
        return Analysis(capture, self.name, self.selection)

    def peek(self, name: str) -> int | None:
        """A fact from the metadata. What is wrong with that is for the real work to say."""
        if self.is_lost:
            return rank_of_lost(self.path) if name == "rank" else None
        try:
            fact: int | None = getattr(replace(self, strict=False).open().capture, name)
        except CaptureError:
            return None
        return fact


def _work_on(
    part: Part, work: Callable[[Analysis], Result], threads: int | None
) -> tuple[Result, tuple[Problem, ...]]:
    analysis = part.open()
    with limited_threads(threads):
        return work(analysis), analysis.capture.problems


class Ranks:
    """A lone capture stays analysed. Of several, each is let go as soon as its work is done."""

    def __init__(self, parts: list[Part], executor: Executor | None, jobs: int | None) -> None:
        self.parts = parts
        self._executor, self._jobs = executor, jobs
        self._lone = parts[0].open() if len(parts) == 1 and executor is None else None
        self._problems: dict[str, dict[Problem, None]] = {part.name: {} for part in parts}
        self._lock = threading.RLock()

    def problems(self) -> dict[str, list[Problem]]:
        """By capture, those that any work has met so far."""
        return {name: list(found) for name, found in self._problems.items()}

    def captures(self) -> dict[str, Capture]:
        found = {}
        for part in self.parts:
            try:
                found[part.name] = Capture(part.path, strict=part.strict)
            except CaptureError as error:
                self._fail(part, error)
        return found

    def refuse_empty(self, contents: Sequence[Contents]) -> None:
        if reason := self.parts[0].selection.why_empty(contents):
            raise UsageError(reason)

    def each(self, label: str, work: Callable[[Analysis], Result]) -> Iterator[tuple[int, Result]]:
        """The place in `parts` and the result of each capture, as they finish.

        `work` and its result may be pickled. A capture that fails becomes a problem.
        """
        if self._lone:
            with self._lock, self._noting(self._lone), limited_threads(self._jobs):
                result = work(self._lone)
            yield 0, result
            return
        succeeded = 0
        with ExitStack() as stack:
            executor, threads = self._executor, self._jobs
            if executor is None:
                jobs = self._jobs or thread_count()
                workers = min(jobs, len(self.parts))
                executor, threads = (
                    stack.enter_context(ThreadPoolExecutor(workers)),
                    jobs // workers,
                )
            advance = stack.enter_context(_progress.task(label, len(self.parts)))
            waiting = {
                executor.submit(_work_on, part, work, threads): place
                for place, part in enumerate(self.parts)
            }
            stack.callback(lambda: [future.cancel() for future in waiting])
            for future in as_completed(waiting):
                part = self.parts[place := waiting.pop(future)]
                advance(1)
                try:
                    result, problems = future.result()
                except Exception as error:
                    self._fail(part, error)
                    continue
                self._note(part.name, problems)
                succeeded += 1
                yield place, result
        self._refuse_if_none(succeeded)

    def in_turn(self) -> Iterator[Analysis]:
        """The captures one after the other, in this thread; less those that cannot be read."""
        contents = []
        for part in self.parts:
            try:
                analysis = self._lone or part.open()
                with self._noting(analysis), limited_threads(self._jobs):
                    _ = analysis.tasks
                    contents.append(analysis.contents())
            except Exception as error:
                self._fail(part, error)
                continue
            with self._noting(analysis):
                yield analysis
            del analysis
        self._refuse_if_none(len(contents))
        self.refuse_empty(contents)

    @contextmanager
    def _noting(self, analysis: Analysis) -> Iterator[None]:
        yield
        self._note(analysis.name, analysis.capture.problems)

    def _note(self, name: str, problems: tuple[Problem, ...]) -> None:
        with self._lock:
            is_first = not any(self._problems.values())
            self._problems[name].update(dict.fromkeys(problems))
        if problems and is_first:
            text = f"{printable(name)}: {problems[0]} (`problems` lists any more)"
            warn(text, CaptureWarning)

    def _fail(self, part: Part, error: Exception) -> None:
        """Raises unless the trouble is this one capture's, and others can go on."""
        if len(self.parts) == 1 or isinstance(
            error, DamageError | OutputError | UsageError | Warning
        ):
            raise error
        reason = str(error) if isinstance(error, CaptureError) else repr(error)
        problem = left_out(reason)
        if part.strict:
            raise DamageError(f"{printable(part.name)}: {problem}", problem) from error
        self._note(part.name, (problem,))

    def _refuse_if_none(self, succeeded: int) -> None:
        if not succeeded:
            name, problems = next(iter(self.problems().items()))
            raise CaptureError(f"none of the captures can be read; {name}: {problems[-1].message}")
