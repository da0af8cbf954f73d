"""Reporter: the graph engine's reporter, byte for byte."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mscodec._arguments import U32_MAX, in_range
from mscodec.errors import UsageError
from mscodec.records import Api, Event, GraphIdInfo, Level, Record, TraceUserData
from mscodec.records._internal import PlainInt, type_names
from mscodec.reporting import _markers
from mscodec.reporting._codes import require
from mscodec.reporting._columns import task_columns
from mscodec.reporting._hot import TaskReporter, send_columns
from mscodec.reporting._task_types import ModelTaskType
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry
from mscodec.runtime._internal import ReportFamily, as_native, as_saving, name_bytes

_METHODS = ("now", "thread_id", "hash_name", "report", "trace", "set_device", "unset_device")


class Reporter(TaskReporter):
    """Tells a runtime about models, steps and operators. Any thread may use it.

    Each operation has a gate: bits of the switch word, one of which must be on. The word is
    `switches` if given, or else that of a `Switchable` runtime, or else has all bits on. With CANN,
    no gate opens before the first start.
    Data types from `data_type_max` up are sent as DT_UNDEFINED.
    """

    _unsubscribe: Callable[[], object] | None = None

    def __init__(
        self, runtime: Runtime, *, switches: int | None = None, data_type_max: int = 43
    ) -> None:
        if isinstance(runtime, type):
            raise UsageError(f"a reporter takes an instance: {runtime.__name__}(), not the class")
        if missing := [name for name in _METHODS if not callable(getattr(runtime, name, None))]:
            raise UsageError(f"{type(runtime).__name__} is no Runtime: it has no {missing[0]}()")
        super().__init__(as_native(runtime), in_range("data_type_max", data_type_max, 0, U32_MAX))
        if self._unsubscribe is not None:  # from an earlier __init__
            self._unsubscribe()
        self._runtime = runtime
        self.switches = Switch.ALL if switches is None else switches
        if switches is None and isinstance(runtime, Switchable):
            self._follow(runtime)

    @property
    def runtime(self) -> Runtime:
        return self._runtime

    @property
    def switches(self) -> int:
        """The switch word. An operation does nothing if its gate is closed."""
        return self._switches

    @switches.setter
    def switches(self, word: int) -> None:
        self._set_switches(in_range("switches", word))

    @property
    def enabled(self) -> bool:
        """Whether any gate is open."""
        return self._is_open(Switch.ALL | _markers.GATE)

    def tasks(
        self,
        op_name: Any,
        op_type: Any,
        *,
        task_type: ModelTaskType | PlainInt | Iterable[ModelTaskType | PlainInt] = 0,
        block_dim: Any = 1,
        thread_id: Any = None,
        launch_begin: Any = 0,
        launch_end: Any = None,
        inputs: Any = (),
        outputs: Any = (),
        original_op_names: Any = None,
        input_mem_size: Any = 0,
        output_mem_size: Any = 0,
        workspace_mem_size: Any = 0,
        weight_mem_size: Any = 0,
        core_type: Any = None,
    ) -> None:
        """`task` for each row. An argument is a column, or one value for all rows.

        Names may be a uint64 array of the runtime's ids, and tensors an array of TENSOR_DTYPE with
        a row for each task. `launch_end` replaces the clock's reading: give it for past launches.
        """
        if not self._wants_tasks():
            return
        arguments = dict(locals())  # there are no other local names yet
        del arguments["self"]
        if thread_id is None:
            arguments["thread_id"] = self._native.thread_id()
        for name in ("launch_end", "core_type"):
            if arguments[name] is None:
                del arguments[name]
        send_columns(self, *task_columns(arguments))

    def model_load_begin(self, model_id: int, model_name: str | bytes | None = None) -> None:
        """Open a model's load. The same thread must close it."""
        if self._is_open(Switch.MODEL_LOAD):
            model_id = _model_id(model_id)
            name_bytes(model_name, "model_name")
            self._load_event(model_id, self._native.now())

    def model_load_end(self, model_id: int, model_name: str | bytes | None = None) -> None:
        """Name the model, and close its load."""
        if self._is_open(Switch.MODEL_LOAD):
            model_id, name = _model_id(model_id), name_bytes(model_name, "model_name")
            tick = self._native.now()
            info = GraphIdInfo(
                thread_id=self._native.thread_id(),
                timestamp=tick,
                model_name=self._native.hash_name(name),
                graph_id=U32_MAX,
                model_id=model_id,
            )
            self._send("additional", False, info, "a graph_id_map record")
            self._load_event(model_id, tick)

    @contextmanager
    def model_load(self, model_id: int, model_name: str | bytes | None = None) -> Iterator[None]:
        """A `with` block around a model's load. It is closed even if the block raises."""
        if opened := self._is_open(Switch.MODEL_LOAD):
            self.model_load_begin(model_id, model_name)
        try:
            yield
        finally:
            if opened:  # a lone Event would pair with the next one
                self.model_load_end(model_id, model_name)

    def step_begin(self, model_id: int, step_id: int, stream: int | None = 0) -> None:
        """Open a step on the host, and mark its start on the stream."""
        if self._is_open(Switch.TASK_TIME):
            self._step(model_id, step_id, stream, 0)

    def step_end(self, model_id: int, step_id: int, stream: int | None = 0) -> None:
        """Close a step on the host, and mark its end on the stream."""
        if self._is_open(Switch.TASK_TIME):
            self._step(model_id, step_id, stream, 1)

    @contextmanager
    def step(self, model_id: int, step_id: int, stream: int | None = 0) -> Iterator[None]:
        """A `with` block around a step. It is closed even if the block raises."""
        if opened := self._is_open(Switch.TASK_TIME):
            self.step_begin(model_id, step_id, stream)
        try:
            yield
        finally:
            if opened:
                self.step_end(model_id, step_id, stream)

    def mark(
        self, message: str | bytes, *, stream: int | None = None, domain: str | bytes = "default"
    ) -> None:
        """Mark this moment on the host, and with `stream` the moment that the stream gets here."""
        if self._is_open(_markers.GATE):
            _markers.mark(self._runtime, message, stream, domain)

    @contextmanager
    def range(
        self, message: str | bytes, *, stream: int | None = None, domain: str | bytes = "default"
    ) -> Iterator[None]:
        """A `with` block that is marked as a range. It is closed even if the block raises."""
        if not self._is_open(_markers.GATE):
            yield
            return
        yield from _markers.around(self._runtime, message, stream, domain)

    def register_model(self, model_id: int, device_id: int) -> None:
        """Say where a model runs. Unlike a report, this fails with any code but 0."""
        ids = _model_id(model_id), in_range("device_id", device_id, 0, U32_MAX)
        require(self._runtime.set_device(*ids), f"to register model {model_id}")

    def unregister_model(self, model_id: int) -> None:
        code = self._runtime.unset_device(_model_id(model_id), 0)
        require(code, f"to unregister model {model_id}")

    def register_type_names(self) -> None:
        """Name the types of loads and steps. The graph engine and the fake NPU do so themselves."""
        if not isinstance(self._runtime, TypeRegistry):
            raise UsageError(f"{type(self._runtime).__name__} has no register_type()")
        for (level, kind), name in type_names.registered_by("reporter").items():
            code = self._runtime.register_type(level, kind, name)
            require(code, f"the type name {name}")

    def __repr__(self) -> str:
        return f"<Reporter to {self._runtime!r}>"

    def _follow(self, runtime: Switchable) -> None:
        alive = weakref.ref(self)  # the runtime must not keep its reporters alive

        def set_switches(word: int) -> None:
            if (reporter := alive()) is not None:
                reporter.switches = word

        if callable(unsubscribe := runtime.subscribe(set_switches)):
            self._unsubscribe = weakref.finalize(self, unsubscribe)

    def _load_event(self, model_id: int, tick: int) -> None:
        event = self._event(type_names.MODEL_LOAD, model_id, 0, tick)
        self._send("event", False, event, "a ModelLoad event")

    def _step(self, model_id: int, step_id: int, stream: int | None, tag: int) -> None:
        model_id, step_id = _model_id(model_id), in_range("step_id", step_id)
        stream = 0 if stream is None else in_range("stream", stream)
        if (saver := as_saving(self._runtime)) is not None:
            saver._trace_queue(model_id, stream)  # a wrong stream fails before the first record
        tick = self._native.now()
        event = self._event(type_names.MODEL_EXECUTE, model_id, step_id & U32_MAX, tick)
        self._send("event", True, event, "a ModelExecute event")
        begin = self._native.now()
        self._runtime.trace(TraceUserData(id=step_id, model_id=model_id, tag_id=tag).pack(), stream)
        span = Api(
            level=Level.NODE,
            type=type_names.STEP_INFO,
            thread_id=event.thread_id,
            begin_time=begin,
            end_time=self._native.now(),
            item_id=tag,
        )
        self._send("api", True, span, "a step_info record")

    def _event(self, kind: int, model_id: int, request_id: int, tick: int) -> Event:
        return Event(
            level=Level.MODEL,
            type=kind,
            thread_id=self._native.thread_id(),
            request_id=request_id,
            timestamp=tick,
            item_id=model_id,
        )

    def _send(self, family: ReportFamily, aging: bool, record: Record, what: str) -> None:
        require(self._native.report(family, aging, record.pack()), what, may_be_stopped=True)


def _model_id(value: int) -> int:
    return in_range("model_id", value, 0, U32_MAX)
