"""The two back ends: the host alone, and the host with a runtime."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from mscodec.errors import UsageError
from mscodec.reporting._codes import require
from mscodec.reporting._profiling.boundaries import type_of
from mscodec.reporting._profiling.marks import StepMarks, TracedStep
from mscodec.reporting._profiling.output import write_bare_capture
from mscodec.reporting._profiling.resumes import PiecedLaunch, Span, Turns
from mscodec.reporting._profiling.timing import OpLog
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._trace_points import TracePoints
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry
from mscodec.runtime._internal import as_keeper


class HostBackend:
    """It has nothing to start and nothing to mark."""

    name = "CPU"
    reporter: Reporter | None = None
    model_id: int | None = None
    turns: Turns | None = None
    #: See `OpTimer._report_op`.
    reported: Callable[..., AbstractContextManager[None] | None] | None = None

    def rank(self, given: int | None) -> int | None:
        return given

    def new_log(self) -> OpLog:
        return OpLog(None, threading.get_native_id)

    def start(self, device_id: int | None) -> None:
        pass

    def collect(self, wanted: bool) -> None:
        """Pause or resume between a start and a stop."""

    def begin_step(self, step_id: int, stream: int, points: TracePoints | None) -> None:
        pass

    def end_step(self) -> None:
        pass

    def stop(self) -> None:
        pass

    def save(self, folder: Path, start_ns: int, end_ns: int) -> Path:
        """Write a capture in `folder`, and give its path."""
        return write_bare_capture(folder, start_ns, end_ns)

    def end_capture(self) -> None:
        """What was recorded so far is not for the next run's capture."""


class RuntimeBackend(HostBackend):
    name = "Ascend"
    reporter: Reporter
    model_id: int
    turns: Turns

    def __init__(self, runtime: Runtime, model_id: int) -> None:
        self.reporter, self.model_id, self.reported = Reporter(runtime), model_id, self._report
        self._runtime, self._keeper, self.turns = runtime, as_keeper(runtime), Turns()
        self._step: StepMarks | None = None
        self._is_wanted = self._is_collecting = self._is_registered = self._is_over = False

    def rank(self, given: int | None) -> int | None:
        own = None if self._keeper is None else self._keeper.settings.rank
        if None not in (given, own) and given != own:
            raise UsageError(f"rank is {given}, but the runtime's settings say {own}")
        return given if own is None else own

    def new_log(self) -> OpLog:
        return OpLog(getattr(self._runtime, "time_ns", None), self._runtime.thread_id)

    def start(self, device_id: int | None) -> None:
        if self._is_over and self._keeper is not None:
            self._keeper.clear()  # or the next capture would repeat the last
        self._is_over = False
        self.collect(True)
        if isinstance(self._runtime, TypeRegistry):
            self.reporter.register_type_names()
        if device_id is not None:
            code = self._runtime.set_device(self.model_id, device_id)
            require(code, f"to register model {self.model_id}", may_be_stopped=True)
            self._is_registered = True

    def collect(self, wanted: bool) -> None:
        self._is_wanted = wanted
        collects = wanted or self._step is not None  # a step that has its start needs its end
        if collects != self._is_collecting and isinstance(self._runtime, Switchable):
            if collects:
                self._runtime.start()
            else:
                self._runtime.stop()
        self._is_collecting = collects

    def begin_step(self, step_id: int, stream: int, points: TracePoints | None) -> None:
        self._step = None
        if not (self.reporter.enabled and self.reporter.switches & Switch.TASK_TIME):
            return  # should the gate open during the step, its end would have no start
        where = self.reporter, self.model_id, step_id, stream
        step = StepMarks(*where) if points is None else TracedStep(*where, points)
        step.begin()
        self._step = step

    def end_step(self) -> None:
        step, self._step = self._step, None
        try:
            if step is not None:
                step.end()
        finally:
            self.collect(self._is_wanted)

    def stop(self) -> None:
        try:
            if self._is_registered:
                self._is_registered = False
                self.collect(True)  # a stopped collector would not hear it
                code = self._runtime.unset_device(self.model_id, 0)
                require(code, f"to unregister model {self.model_id}", may_be_stopped=True)
        finally:
            self.collect(False)

    def save(self, folder: Path, start_ns: int, end_ns: int) -> Path:
        if self._keeper is None:  # the runtime's collector writes the device's part
            return super().save(folder, start_ns, end_ns)
        return self._keeper.save(folder)

    def end_capture(self) -> None:
        self._is_over = True

    def _report(
        self,
        name: str,
        op_type: str | None = None,
        stream: int | None = None,
        kernel: bool = True,
        **keywords: Any,
    ) -> AbstractContextManager[None] | None:
        op_type = type_of(name) if op_type is None else op_type
        launch: AbstractContextManager[None] | None = None
        if kernel and (call := self.turns.call) is not None:
            again: dict[str, Any] = {
                k: tuple(v) if isinstance(v, Iterator) else v for k, v in keywords.items()
            }
            self.reporter.launch(name, op_type, **again)  # bad values fail before the op counts
            launch = PiecedLaunch(call, partial(self._new_span, name, op_type, again))
        elif kernel:
            launch = self.reporter.launch(name, op_type, **keywords)
        if isinstance(step := self._step, TracedStep) and step.is_point(name):
            return step.around(name, stream, launch or nullcontext())
        return launch

    def _new_span(self, name: str, op_type: str, keywords: dict[str, Any]) -> Span | None:
        if not (self._is_wanted and self.reporter.enabled):
            return None
        launch, keeper = self.reporter.launch(name, op_type, **keywords), self._keeper
        if keeper is None:
            return Span(launch, lambda: None)
        thread_id, begin = self._runtime.thread_id(), self._runtime.now()
        return Span(launch, lambda: keeper._last_track_tick(thread_id) > begin)
