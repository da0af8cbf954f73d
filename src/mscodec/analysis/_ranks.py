"""Ranks: the captures of a profile, and doing one piece of work on each of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    as_completed,
    wait,
)
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from mscodec import _arguments, _progress
from mscodec._locks import new_lock
from mscodec._parallel import limited_threads, thread_count
from mscodec._text import printable, with_name
from mscodec._warning import warn
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._selection import Contents, Selection
from mscodec.analysis._tables.table import contents_of
from mscodec.analysis._tasks import selected_tasks
from mscodec.capture import Capture, Problem
from mscodec.capture._internal import Unpacked, is_fault_of_capture, left_out, starting_workers
from mscodec.errors import CaptureError, CaptureWarning, DamageError, UsageError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Part:
    """One capture of a profile: all that a worker on another machine needs to open it."""

    name: str
    path: Path
    strict: bool
    selection: Selection
    #: Whether discovery already found that it cannot be opened.
    is_lost: bool = False
    #: The number in its rank file.
    filed_rank: int | None = None
    #: Keeps the extracted copy of an archive from being deleted.
    unpacked: Unpacked | None = None

    def capture(self, is_fresh: bool = False) -> Capture:
        """`is_fresh` if it was found just now, by this process."""
        if is_fresh and not self.is_lost:
            capture = Capture._found(self.path, self.unpacked, self.strict)
        else:
            capture = Capture(self.path, strict=self.strict)
        capture._seeks_rank_file, capture._filed_rank = False, self.filed_rank
        return capture

    def open(self, is_fresh: bool = False) -> Analysis:
        capture = self.capture(is_fresh)
        capture._log.warns = False  # `Ranks` warns, once for all captures
        # The time of a range may depend on any task, so no window is known beforehand.
        if not self.selection.cuts_time or self.selection.ranges is not None:
            return Analysis(capture, self.name, self.selection)
        from mscodec.analysis._window.reader import window_reader

        return Analysis(capture, self.name, self.selection, window_reader)

    def peek(self, name: str) -> int | None:
        """A value from the metadata, or None. Damage there is reported later, by the analysis."""
        if self.is_lost:
            return self.filed_rank if name == "rank" else None
        try:
            value: int | None = getattr(replace(self, strict=False).open().capture, name)
        except Exception as error:
            self.fault(error)
            return None
        return value

    def fault(self, error: Exception) -> CaptureError:
        """Returns `error` if this capture's own files caused it, and else raises it."""
        if not is_fault_of_capture(error):
            raise error
        if isinstance(error, CaptureError):
            return error
        if isinstance(error, OSError) and Path(str(error.filename)).is_relative_to(self.path):
            return CaptureError(f"cannot read {error.filename}: {error.strerror}")
        raise error


def _work_on(
    part: Part, work: Callable[[Analysis], Result], threads: int | None
) -> tuple[Result, tuple[Problem, ...]] | CaptureError:
    """Returns the error of a bad capture. Any other error is raised, and ends all the work."""
    try:
        analysis = part.open()
        with limited_threads(threads):
            return work(analysis), analysis.capture.problems
    except Exception as error:
        return CaptureError(str(part.fault(error)))  # without the frames, which hold much memory


def _submit(
    executor: Executor, part: Part, work: Callable[[Analysis], Any], threads: int | None
) -> Future[Any]:
    try:
        future = executor.submit(_work_on, part, work, threads)
    except RuntimeError as error:
        if "can't start new thread" in str(error):  # there is no room for its stack
            raise MemoryError(str(error)) from None
        raise
    if not isinstance(future, Future):  # as a Dask client gives
        raise _arguments.wrong_type("executor", "a concurrent.futures.Executor", executor)
    return future


def _stop(futures: Iterable[Future[Any]]) -> None:
    """Waits for work that has begun, as the folders that it uses may be deleted next."""
    wait([future for future in futures if not future.cancel()])


def _named(name: str, problem: Problem) -> str:
    return with_name(f"{printable(name)}: ", problem)


class Ranks:
    """A single capture keeps its analysis. With several, each is freed when its work is done."""

    def __init__(self, parts: list[Part], executor: Executor | None, jobs: int | None) -> None:
        self.parts = parts
        self._executor, self._jobs, self._pid = executor, jobs, os.getpid()
        self._single = (
            parts[0].open(is_fresh=True) if len(parts) == 1 and executor is None else None
        )
        self._problems: dict[str, dict[Problem, None]] = {part.name: {} for part in parts}
        self._has_warned = False
        self._lock = new_lock()

    def problems(self) -> dict[str, list[Problem]]:
        """By capture, the problems that were found so far."""
        return {name: list(found) for name, found in self._problems.items()}

    def captures(self) -> dict[str, Capture]:
        found = {}
        for part in self.parts:
            try:
                found[part.name] = part.capture()
            except Exception as error:
                self._fail(part, part.fault(error))
        return found

    def refuse_empty(self, contents: Sequence[Contents]) -> None:
        if reason := self.parts[0].selection.why_empty(contents):
            raise UsageError(reason)

    def each(self, label: str, work: Callable[[Analysis], Result]) -> Generator[tuple[int, Result]]:
        """The place in `parts` and the result of each capture, as they finish.

        `work` and its result may be pickled. A capture that cannot be read becomes a problem.
        """
        if self._single:
            with limited_threads(self._jobs):
                result = work(self._single)
            self._note(self._single.name, self._single.capture.problems)
            yield 0, result
            return
        succeeded = 0
        with ExitStack() as stack:
            executor, threads = self._executor, self._jobs
            if executor is None or os.getpid() != self._pid:  # a pool does not survive a fork
                jobs = self._jobs or thread_count()
                workers = min(jobs, len(self.parts))
                executor, threads = (
                    stack.enter_context(ThreadPoolExecutor(workers)),
                    jobs // workers,
                )
            advance = stack.enter_context(_progress.task(label, len(self.parts)))
            waiting: dict[Future[Any], int] = {}
            stack.callback(_stop, waiting)
            with starting_workers():
                for place, part in enumerate(self.parts):
                    waiting[_submit(executor, part, work, threads)] = place
            for future in as_completed(waiting):
                part = self.parts[place := waiting.pop(future)]
                advance(1)
                if isinstance(future.exception(), BrokenExecutor):
                    waiting.clear()  # the broken pool fails if one of them is cancelled
                if isinstance(outcome := future.result(), CaptureError):
                    self._fail(part, outcome)
                    continue
                result, problems = outcome
                self._note(part.name, problems)
                succeeded += 1
                yield place, result
        self._refuse_if_none(succeeded)

    def in_turn(self) -> Iterator[Analysis]:
        """The captures one after the other, in this thread, except those that cannot be read."""
        contents = []
        for part in self.parts:
            try:
                analysis = self._single or part.open()
                with limited_threads(self._jobs):
                    selected_tasks(analysis)
                    contents.append(contents_of(analysis))
            except Exception as error:
                self._fail(part, part.fault(error))
                continue
            self._note(part.name, analysis.capture.problems)
            yield analysis
            self._note(part.name, analysis.capture.problems)
            del analysis
        self._refuse_if_none(len(contents))
        self.refuse_empty(contents)

    def _note(self, name: str, problems: tuple[Problem, ...]) -> None:
        with self._lock:
            is_first = bool(problems) and not self._has_warned
            self._has_warned |= is_first
            self._problems[name].update(dict.fromkeys(problems))
        if is_first:
            warn(f"{_named(name, problems[0])} (`problems` lists any more)", CaptureWarning)

    def _fail(self, part: Part, error: CaptureError) -> None:
        """Notes that a capture is left out. Raises if it is the only one, or if strict."""
        if len(self.parts) == 1:
            raise error
        problem = left_out(str(error))
        if part.strict:
            raise DamageError(_named(part.name, problem), problem) from error
        self._note(part.name, (problem,))

    def _refuse_if_none(self, succeeded: int) -> None:
        if not succeeded:
            name, problems = next(iter(self.problems().items()))
            reasons = [problem.message for problem in problems if problem.kind == "failed_capture"]
            raise CaptureError(f"none of the captures can be read; {name}: {reasons[-1]}")
