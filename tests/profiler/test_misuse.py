"""Arguments of the wrong type, and objects that were never set up."""

import copy
from contextlib import nullcontext

import numpy as np
import pytest

import mscodec as ms
from mscodec.reporting import Flags, Node, Profiler, ProfilerManager, TracePointChooser, TracePoints
from mscodec.reporting import choose_trace_points as choose

NODES = [Node("a", "X")]
WRONG = [object(), 1.5, np.zeros(2), np.array(1.5), [[]]]
EVENT = ("module", "event", "stage", "collect", "level", "custom")
LAUNCH = (
    *("op_type", "stream", "kernel", "task_type", "block_dim", "inputs", "outputs", "context_id"),
    *("original_op_names", "input_mem_size", "weight_mem_size", "misspelt"),
)


def calls(profiler):
    """Each function, its right arguments, and those that are tried with wrong values."""
    manager, chooser, event = ProfilerManager(), TracePointChooser(), {"module": "m", "event": "e"}
    settings = ("path", "runtime", "trace_points", "mode", "stream", "model_id", "rank", "options")
    yield Profiler, {}, settings
    yield Profiler().init, {}, ("path", "device_id", "options")
    yield profiler.enable, {}, ("enabled",)
    for step in (profiler.step, profiler.step_begin):
        yield step, {}, ("step_id", "stream")
    for op in (profiler.op, profiler.op_begin):
        yield op, {"name": "a"}, ("name", *LAUNCH)
    yield profiler.op_end, {}, ("name",)
    yield profiler.span, event, EVENT
    for owner in (profiler, manager):
        yield owner.event, event, (*EVENT, "edge")
    yield profiler.sample_memory, {}, ("allocated", "reserved", "active")
    for name in ("flags", "mode", "trace_points", "launch_time"):
        yield lambda value, name=name: setattr(profiler, name, value), {}, ("value",)
    yield Flags, {}, ("sync", "op_time")
    yield ProfilerManager, {}, ("mode",)
    yield manager.get, {}, ("name",)
    yield manager.register, {"name": "CPU", "profiler": profiler}, ("name", "profiler")
    yield Node, {"name": "a", "type": "X"}, ("name", "type", "inputs")
    yield TracePoints, {}, ("bp_end", "communication")
    yield choose, {"nodes": NODES}, ("nodes", "communication_types", "environ")
    yield TracePointChooser, {}, ("communication_types", "environ")
    yield chooser.choose, {"graph_id": 1}, ("nodes",)


@pytest.mark.parametrize("state", ["host", "runtime", "not started"])
def test_a_wrong_type_is_a_usage_error(state, npu):
    profiler = Profiler(runtime=npu if state == "runtime" else None)
    with nullcontext() if state == "not started" else profiler:
        for call, right, names in calls(profiler):
            for name in names:
                for value in WRONG:
                    with pytest.raises(ms.UsageError):
                        call(**{**right, name: value})
        assert (profiler.ops, profiler.steps) == ({}, [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Profiler(steps=["1"]), "an id in steps"),
        (lambda: Profiler("\ud800"), "path"),
        (lambda: Flags(sync=None), "sync must be True or False"),
        (lambda: Profiler().step(len), "step_id"),
        (lambda: Profiler().op("a", task_type=ms.TaskType.AI_CPU), "numbers differ"),
        (lambda: Profiler().op("a")(None), "cannot be decorated"),
        (lambda: Profiler().step().__exit__(None, None, None), "not entered"),
        (lambda: TracePointChooser().is_first_step([]), "graph_id"),
        (lambda: TracePointChooser().choose({}, []), "graph_id"),
        (lambda: choose(NODES, environ={"PROFILING_BP_END": 1}), "PROFILING_BP_END"),
    ],
)
def test_other_mistakes(call, message):
    with pytest.raises(ms.UsageError, match=message):
        call()


def test_an_iterator_is_read_only_when_it_is_reported(npu):
    tensors = iter(["x"])
    with Profiler(runtime=npu) as profiler:
        op = profiler.op("a", inputs=tensors)
        with pytest.raises(ms.UsageError, match=r"inputs\[0\]"), op:
            pass


def test_an_op_that_no_profiler_made():
    made = Profiler().op("a")
    blank = type(made).__new__(type(made))
    for call in (blank.__enter__, lambda: blank(len), type(made)):
        with pytest.raises(ms.UsageError, match="comes from Profiler.op"):
            call()
    assert blank.__exit__(None, None, None) is made.__exit__(None, None, None) is None
    for original in (made, Profiler()):
        with pytest.raises(TypeError, match="pickle"):
            copy.copy(original)


def test_a_profiler_whose_init_was_not_called():
    profiler = Profiler.__new__(Profiler)
    with profiler.op("a"), profiler.span("module", "event"):
        assert (profiler.enabled, profiler.ops) == (False, {})
    for name in ("init", "start", "stop", "finalize", "step_begin", "step_end", "__enter__"):
        with pytest.raises(ms.UsageError, match="__init__ was not called"):
            getattr(profiler, name)()


def test_a_second_init_does_not_cost_a_run():
    with Profiler() as profiler, profiler.op("a"), pytest.raises(ms.UsageError, match="has a run"):
        profiler.__init__()
    assert list(profiler.last_run.ops) == ["a"]
