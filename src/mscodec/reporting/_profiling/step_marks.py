"""The marks of one step. A step uses only one of the two classes, or it would show twice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from mscodec._locks import new_lock
from mscodec.records import TraceUserData
from mscodec.records._internal import step_tags as tags
from mscodec.reporting._codes import require
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._trace_points import TracePoints
from mscodec.runtime import Switch


class MarkedStep:
    """A step of the application: a start and an end."""

    def __init__(self, reporter: Reporter, model_id: int, step_id: int, stream: int) -> None:
        self._reporter, self._model_id, self._id, self._stream = reporter, model_id, step_id, stream

    def begin(self) -> None:
        self._mark(tags.STEP_START)

    def end(self) -> None:
        self._mark(tags.STEP_END)

    def _mark(self, tag: int, stream: int | None = None) -> None:
        if self._reporter.switches & Switch.TASK_TIME:
            data = TraceUserData(id=self._id, model_id=self._model_id, tag_id=tag).pack()
            code = self._reporter.runtime.trace(data, self._stream if stream is None else stream)
            require(code, f"the mark {tag} of step {self._id}", may_be_stopped=True)


class TracedStep(MarkedStep):
    """An iteration of a model, with its phases and reduces.

    To the analysis, a phase mark that is repeated or out of order starts a new iteration. So each
    is made once, in rising order, and on the step's own stream, which keeps that order.
    """

    def __init__(
        self, reporter: Reporter, model_id: int, step_id: int, stream: int, points: TracePoints
    ) -> None:
        super().__init__(reporter, model_id, step_id, stream)
        self._points = points
        self._phase_names = {points.fp_start, points.bp_end, points.iter_end} - {""}
        self._reduces = {name: index for index, name in enumerate(points.communication)}
        self._phase = tags.MODEL_START
        self._lock = new_lock()

    def begin(self) -> None:
        self._reporter.step_begin(self._model_id, self._id, self._stream)

    def end(self) -> None:
        with self._lock:
            self._phase = tags.ITERATION_END
        self._reporter.step_end(self._model_id, self._id, self._stream)

    def is_point(self, name: str) -> bool:
        return name in self._phase_names or name in self._reduces

    @contextmanager
    def around(
        self, name: str, stream: int | None, launch: AbstractContextManager[None]
    ) -> Iterator[None]:
        """Put marks around a launch. Inside it, their tasks would count as the op's kernels."""
        reduce = None
        if name == self._points.fp_start:
            self._reach(tags.FP_START)
        if name in self._reduces and self._phase < tags.ITERATION_END:
            reduce = tags.reduce_tag(self._reduces[name])
            self._mark(reduce, stream)
        try:
            with launch:
                yield
        finally:
            if reduce is not None:
                self._mark(reduce + 1, stream)
            if name == self._points.bp_end:
                self._reach(tags.BP_END)
            if name == self._points.iter_end:
                self._reach(tags.ITERATION_END)

    def _reach(self, phase: int) -> None:
        with self._lock:
            if phase > self._phase:
                self._phase = phase
                self._mark(phase)
