"""Profiler: what a framework calls between a start and a stop."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mscodec._arguments import U32_MAX, in_range, instance
from mscodec.errors import UsageError
from mscodec.reporting._profiling import events
from mscodec.reporting._profiling.arguments import step_chooser
from mscodec.reporting._profiling.backends import HostBackend, RuntimeBackend
from mscodec.reporting._profiling.decorating import Block, decorate
from mscodec.reporting._profiling.events import Collect, Edge, Mode
from mscodec.reporting._profiling.flags import Flags
from mscodec.reporting._profiling.lifecycle import LifeCycle, Options
from mscodec.reporting._profiling.run import OpInfo, Run, StepInfo
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._trace_points import TracePoints
from mscodec.runtime import Runtime

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from mscodec.reporting._keywords import OpKeywords

_F = TypeVar("_F", bound=Callable[..., Any])
_MAX_NS = 2**63 - 1


class _OpenStep(NamedTuple):
    id: int
    thread: int
    #: None if the step is not collected.
    start_ns: int | None = None
    first_op: int = 0
    fp_start: str | None = None


class Profiler(LifeCycle):
    """Times ops, steps and events on the host. With a `runtime`, it reports them to that too.

    The order of calls is `init`, `start`, steps, `stop`, `finalize`. Giving a `path` here calls
    `init`, and a `with` block calls `start` and `stop`. `steps` has the ids of the steps to
    collect, or is a function that tests an id. By default all steps are collected. `mode` limits
    what events carry.
    """

    _step: _OpenStep | None = None
    _mode: Collect | None = None
    #: An open step whose thread does not exist in this forked child.
    _orphaned_step: _OpenStep | None = None

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        runtime: Runtime | None = None,
        *,
        steps: Container[int] | Callable[[int], bool] | None = None,
        trace_points: TracePoints | None = None,
        mode: Mode = "all",
        stream: int = 0,
        model_id: int = 1,
        rank: int | None = None,
        device_id: int | None = None,
        options: Options = None,
    ) -> None:
        model_id = in_range("model_id", model_id, 0, U32_MAX)
        super().__init__(
            HostBackend() if runtime is None else RuntimeBackend(runtime, model_id), rank
        )
        self._is_chosen = step_chooser(steps)
        self._stream = in_range("stream", stream)
        self.trace_points, self.mode, self.flags = trace_points, mode, Flags()
        self._configure(path, device_id, options)
        if path is not None:
            self.init()

    # Steps.

    def step(self, step_id: int | None = None, *, stream: int | None = None) -> Block[int]:
        """A `with` block, or a decorator, for one step. The block gets the step's id."""
        for value, what in ((step_id, "step_id"), (stream, "stream")):
            if value is not None:
                in_range(what, value)
        return Block(lambda: self._stepping(step_id, stream), self._backend.thread_state)

    def step_begin(self, step_id: int | None = None, *, stream: int | None = None) -> int:
        """Open a step, and return its id: by default 1 more than the last, from 1."""
        with self._lock:
            run = self._require_running("step_begin")
            self._end_orphaned_step()
            if self._step is not None:
                raise UsageError(f"step {self._step.id} is still open, and steps do not nest")
            step = _OpenStep(run._new_step_id(step_id), threading.get_ident())
            stream = self._stream if stream is None else in_range("stream", stream)
            if self._is_chosen is not None:
                self._set_enabled(bool(self._is_chosen(step.id)))
            if self.enabled:
                points = self._trace_points
                fp_start = points.fp_start if points else None
                step = _OpenStep(step.id, step.thread, run._log.now(), run._log.count, fp_start)
                self._backend.begin_step(step.id, stream, points)
            self._step, run._next_step = step, step.id + 1
            return step.id

    def step_end(self) -> None:
        with self._lock:
            run, step = self._require_running("step_end"), self._step
            if step is None:
                raise UsageError("step_end() is out of order: no step is open")
            try:
                self._backend.end_step()
            finally:
                if step.start_ns is not None:
                    run._add_step(step.id, step.start_ns, step.first_op, step.fp_start)
                self._step = None  # last, so that a stop can finish what Ctrl-C interrupts

    def close_step(self) -> StepInfo | None:
        """End a step that was never opened: find its limits from the names of the ops so far.

        Ops at the end that repeat earlier ones wait for the next step. The device gets no marks.
        """
        with self._lock:
            run = self._require_running("close_step")
            self._end_orphaned_step()
            if self._step is not None:
                raise UsageError(f"step {self._step.id} was opened, so step_end() must close it")
            return run._infer_step()

    # Ops, events and memory. While the profiler is off, these do nothing.

    def op_begin(
        self, name: str, op_type: str | None = None, **keywords: Unpack[OpKeywords]
    ) -> None:
        """The start of an `op` block, for a framework that has hooks before and after an op."""
        op = self.op(name, op_type, **keywords)
        if (run := self._run) is not None:  # also in a pause, so that each end finds its own begin
            op.__enter__()
            run._open_ops.setdefault((threading.get_ident(), name), []).append(op)

    def op_end(self, name: str) -> None:
        """End this thread's latest open op of that name. If there is none, do nothing."""
        key = threading.get_ident(), instance("name", name, str)
        if (run := self._run) and (opened := run._open_ops.get(key)):
            op = opened.pop()
            if not opened:
                run._open_ops.pop(key, None)
            op.__exit__(None, None, None)

    def event(
        self,
        module: str,
        event: str,
        stage: str = "",
        *,
        collect: Collect = "all",
        level: int = 0,
        edge: Edge = None,
        custom: Mapping[str, object] | None = None,
    ) -> None:
        """Record the time, the resident memory or both. `level`: 0 for developers, 1 for users."""
        entry = events.checked_event(module, event, stage, level, edge, custom)
        wanted, run, step = events.narrowed(collect, self._mode), self._run, self._step
        if run is None or not self.enabled or wanted is None:
            return
        entry = entry._replace(
            time_ns=None if wanted == "memory" else run._log.now(),
            resident_bytes=None if wanted == "time" else events.resident_bytes(),
            thread_id=run._log.thread_id(),
            step_id=step.id if step else None,
        )
        if entry.time_ns or entry.resident_bytes:
            run.events.append(entry)
            if self._events is not None:
                self._events.write(entry)

    def span(
        self,
        module: str,
        event: str,
        stage: str = "",
        *,
        collect: Collect = "all",
        level: int = 0,
        custom: Mapping[str, object] | None = None,
    ) -> Block[None]:
        """A `with` block, or a decorator, that records an `event` at its start and at its end."""
        events.checked_event(module, event, stage, level, None, custom)
        events.narrowed(collect, None)

        @contextmanager
        def block() -> Iterator[None]:
            keywords: dict[str, Any] = {"collect": collect, "level": level, "custom": custom}
            was_enabled = self.enabled
            self.event(module, event, stage, edge="start", **keywords)
            try:
                yield
            finally:
                if was_enabled:
                    self.event(module, event, stage, edge="end", **keywords)

        return Block(block, self._backend.thread_state)

    def sample_memory(self, allocated: int = 0, reserved: int = 0, active: int = 0) -> None:
        """Record how many bytes a memory pool has handed out, holds, and has in use."""
        sizes = {"allocated": allocated, "reserved": reserved, "active": active}
        if (run := self._run) is not None and self.enabled:
            run._memory.fromlist([run._log.now(), *map(in_range, sizes, sizes.values())])
        elif not type(allocated) is type(reserved) is type(active) is int:
            for what, size in sizes.items():
                in_range(what, size)

    # Settings, and what the current run holds.

    @property
    def flags(self) -> Flags:
        return self._flags

    @flags.setter
    def flags(self, flags: Flags) -> None:
        self._flags = instance("flags", flags, Flags)

    @property
    def host_stack(self) -> bool:
        """Whether the framework is to collect call stacks now."""
        return self.flags.host_stack and self.enabled

    @property
    def reporter(self) -> Reporter | None:
        """The reporter to the runtime, for model loads and the like."""
        return self._backend.reporter

    @property
    def mode(self) -> Mode:
        return self._mode

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._mode = events.checked_mode(mode)

    @property
    def trace_points(self) -> TracePoints | None:
        """The ops around which phases and reduces are marked, from the next step on."""
        return self._trace_points

    @trace_points.setter
    def trace_points(self, points: TracePoints | None) -> None:
        if not isinstance(points, TracePoints | None):
            raise UsageError(f"trace_points come from choose_trace_points; {points!r} does not")
        self._trace_points = points

    @property
    def launch_time(self) -> tuple[int, int]:
        """The start and end of the op that ended last, or the values that were set after that."""
        return self._launch_start, self._launch_end

    @launch_time.setter
    def launch_time(self, times: tuple[int, int]) -> None:
        if not isinstance(times, tuple | list) or len(times) != 2:
            raise UsageError(f"launch_time is a start and an end, not {times!r}")
        start = in_range("the start of launch_time", times[0], 0, _MAX_NS)
        end = in_range("the end of launch_time", times[1], start, _MAX_NS)
        self._launch_start, self._launch_end = start, end

    @property
    def ops(self) -> dict[str, OpInfo]:
        """The ops of the current run. After a stop, see `last_run`."""
        return run.ops if (run := self._run) else {}

    @property
    def steps(self) -> list[StepInfo]:
        """The steps of the current run. After a stop, see `last_run`."""
        return run.steps.copy() if (run := self._run) else []

    def _decorate(self, function: _F, block: Callable[[], AbstractContextManager[Any]]) -> _F:
        return decorate(function, block, self._backend.thread_state)

    def _after_fork(self) -> None:
        super()._after_fork()
        if self._step is not None and self._step.thread != threading.get_ident():
            self._orphaned_step = self._step

    def _end_run(self, run: Run) -> None:
        self._step = None
        super()._end_run(run)

    def _end_orphaned_step(self) -> None:
        if self._step is self._orphaned_step:
            self._end_open_step()

    def _end_open_step(self) -> None:
        if self._step is not None:
            self.step_end()

    @contextmanager
    def _stepping(self, step_id: int | None, stream: int | None) -> Iterator[int]:
        with self._lock:
            self._require_running("step")
            step_id, step = self.step_begin(step_id, stream=stream), self._step
        try:
            yield step_id
        finally:
            with self._lock:
                if self._step is step:  # a stop in the block has closed it
                    self.step_end()
