"""Progress bars on standard error, for the work that turns out to be long."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mscodec import _progress
from mscodec._locks import new_lock
from mscodec._text import printable

_PATIENCE_SECONDS = 0.5


class _Bars:
    """Draws only while some task runs, so that bars never mix with a command's own output."""

    def __init__(self) -> None:
        self._lock = new_lock()
        self._began = time.monotonic()
        self._progress: Any = None

    @contextmanager
    def __call__(self, label: str, total: int) -> Iterator[_progress.Advance]:
        bar, done, began = None, 0, time.monotonic()

        def advance(amount: int) -> None:
            nonlocal bar, done
            with self._lock:
                done += amount
                if bar is None and done < total and self._is_due(began):
                    bar = self._started().add_task(printable(label), total=total, completed=done)
                elif bar is not None and self._progress:
                    self._progress.update(bar, completed=done)

        try:
            advance(0)
            yield advance
        finally:
            with self._lock:
                if bar is not None and self._progress:
                    self._progress.remove_task(bar)
                    if not self._progress.tasks:
                        self.stop()

    def stop(self) -> None:
        with self._lock:
            if self._progress:
                self._progress.stop()
            self._progress = None

    def _is_due(self, began: float) -> bool:
        """Whether a task has run long enough to get a bar. Short tasks in a long one get none."""
        now = time.monotonic()
        return now - self._began > _PATIENCE_SECONDS and now - began > _PATIENCE_SECONDS / 5

    def _started(self) -> Any:
        if self._progress is None:
            from rich import console, progress

            self._progress = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._progress.start()
        return self._progress


@contextmanager
def progress_bars(wanted: bool) -> Iterator[None]:
    """Show bars inside this block, if standard error is a terminal."""
    bars = _Bars()
    _progress.display = bars if sys.stderr.isatty() and wanted else None
    try:
        yield
    finally:
        _progress.display = None
        bars.stop()
