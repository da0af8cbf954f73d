"""Analysis: one capture under one selection, and the results that were built from it so far."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from mscodec._locks import new_lock
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._selection import Selection
from mscodec.capture import Capture

_T = TypeVar("_T")


def whole_reader(capture: Capture, selection: Selection) -> Reader:
    return Reader(capture, selection.devices)


class Analysis:
    """The argument of every builder. Builders call each other for what they need, on any thread."""

    def __init__(
        self,
        capture: Capture,
        name: str,
        selection: Selection,
        open_reader: Callable[[Capture, Selection], Reader] = whole_reader,
    ) -> None:
        self.capture, self.selection, self._open_reader = capture, selection, open_reader
        #: The folder's path, relative to what was loaded.
        self.name = name
        self._results: dict[object, Any] = {}
        self._locks: dict[object, Any] = {}

    @property
    def reader(self) -> Reader:
        return _reader(self)

    def between(self, start: int, end: int) -> Analysis:
        """Of another stretch of time, for a result that depends on more than a window has read."""
        selection = Selection(start=start, end=end, devices=self.selection.devices)
        other = Analysis(self.capture, self.name, selection, self._open_reader)
        other.reader.is_quiet = True
        return other


def result(build: Callable[[Analysis], _T]) -> Callable[[Analysis], _T]:
    """Makes a builder run once for each analysis. Other threads wait for that one builder only."""

    @wraps(build)
    def get(analysis: Analysis) -> _T:
        if build not in analysis._results:
            with analysis._locks.setdefault(build, new_lock()):
                if build not in analysis._results:
                    analysis._results[build] = build(analysis)
        built: _T = analysis._results[build]
        return built

    return get


@result
def _reader(analysis: Analysis) -> Reader:
    return analysis._open_reader(analysis.capture, analysis.selection)
