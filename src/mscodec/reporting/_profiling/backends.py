"""The profiler's two back ends: the host alone, and the host with a runtime."""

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
from mscodec.reporting._profiling.output import write_empty_capture
from mscodec.reporting._profiling.split_launches import LaunchPart, SplitLaunch, ThreadState
from mscodec.reporting._profiling.step_marks import MarkedStep, TracedStep
from mscodec.reporting._profiling.timing import OpLog
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._trace_points import TracePoints
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry
from mscodec.runtime._internal import as_saving


class HostBackend:
    """The back end without a runtime: there is no collector to start, and no step to mark."""

    name = "CPU"
    reporter: Reporter | None = None
    model_id: int | None = None
    thread_state: ThreadState | None = None
    #: See `OpTimer._report_op`.
    report_op: Callable[..., AbstractContextManager[None] | None] | None = None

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
        """Write a capture in `folder`, and return its path."""
        return write_empty_capture(folder, start_ns, end_ns)

    def end_capture(self) -> None:
        """Keep what was recorded so far out of the next run's capture."""


class RuntimeBackend(HostBackend):
    name = "Ascend"
    reporter: Reporter
    model_id: int
    thread_state: ThreadState

    def __init__(self, runtime: Runtime, model_id: int) -> None:
        self.reporter, self.model_id, self.report_op = Reporter(runtime), model_id, self._report
        self._runtime, self._saver, self.thread_state = runtime, as_saving(runtime), ThreadState()
        self._step: MarkedStep | None = None
        self._is_wanted = self._is_collecting = self._is_registered = self._needs_clearing = False

    def rank(self, given: int | None) -> int | None:
        own = None if self._saver is None else self._saver.settings.rank
        if None not in (given, own) and given != own:
            raise UsageError(f"rank is {given}, but the runtime's settings say {own}")
        return given if own is None else own

    def new_log(self) -> OpLog:
        return OpLog(getattr(self._runtime, "time_ns", None), self._runtime.thread_id)

    def start(self, device_id: int | None) -> None:
        if self._needs_clearing and self._saver is not None:
            self._saver.clear()  # or the next capture would repeat the last
        self._needs_clearing = False
        self.collect(True)
        if isinstance(self._runtime, TypeRegistry):
            self.reporter.register_type_names()
        if device_id is not None:
            code = self._runtime.set_device(self.model_id, device_id)
            require(code, f"to register model {self.model_id}", may_be_stopped=True)
            self._is_registered = True

    def collect(self, wanted: bool) -> None:
        self._is_wanted = wanted
        collects = wanted or self._step is not None  # an open step still needs its end mark
        if collects != self._is_collecting and isinstance(self._runtime, Switchable):
            if collects:
                self._runtime.start()
            else:
                self._runtime.stop()
        self._is_collecting = collects

    def begin_step(self, step_id: int, stream: int, points: TracePoints | None) -> None:
        self._step = None
        if not (self.reporter.enabled and self.reporter.switches & Switch.TASK_TIME):
            return  # if the gate opened during the step, there would be an end with no start
        where = self.reporter, self.model_id, step_id, stream
        step = MarkedStep(*where) if points is None else TracedStep(*where, points)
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
                self.collect(True)  # a stopped collector would ignore the call
                code = self._runtime.unset_device(self.model_id, 0)
                require(code, f"to unregister model {self.model_id}", may_be_stopped=True)
        finally:
            self.collect(False)

    def save(self, folder: Path, start_ns: int, end_ns: int) -> Path:
        if self._saver is None:  # the runtime's collector writes the device's part
            return super().save(folder, start_ns, end_ns)
        return self._saver.save(folder)

    def end_capture(self) -> None:
        self._needs_clearing = True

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
        if kernel and (call := self.thread_state.call) is not None:
            reusable: dict[str, Any] = {
                k: tuple(v) if isinstance(v, Iterator) else v for k, v in keywords.items()
            }
            self.reporter.launch(name, op_type, **reusable)  # bad values fail before the op counts
            launch = SplitLaunch(call, partial(self._new_part, name, op_type, reusable))
        elif kernel:
            launch = self.reporter.launch(name, op_type, **keywords)
        if isinstance(step := self._step, TracedStep) and step.is_point(name):
            return step.around(name, stream, launch or nullcontext())
        return launch

    def _new_part(self, name: str, op_type: str, keywords: dict[str, Any]) -> LaunchPart | None:
        if not (self._is_wanted and self.reporter.enabled):
            return None
        launch, saver = self.reporter.launch(name, op_type, **keywords), self._saver
        if saver is None:
            return LaunchPart(launch, lambda: None)
        thread_id, begin = self._runtime.thread_id(), self._runtime.now()
        return LaunchPart(launch, lambda: saver._last_track_tick(thread_id) > begin)
