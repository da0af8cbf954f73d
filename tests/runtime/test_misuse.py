"""Wrong arguments, objects that were never initialised, and callbacks that come back in."""

import copy
import pickle
from contextlib import suppress

import numpy as np
import pytest

import mscodec as ms
from mscodec import testing
from mscodec.reporting import Profiler, simulate
from mscodec.runtime import Graph, Group, Task

from runtimes import RecordingRuntime

X = ms.Tensor((8,))
KERNEL = testing.Kernel(name="a", op_type="b")


def calls(folder):
    """Public functions, each with good values for the arguments that are to be spoiled."""
    npu = ms.FakeRuntime()
    reporter, task = ms.Reporter(npu), npu.launch()
    where = {"stream": 0, "device": 0, "after": task}
    node = {"op_name": "a", "op_type": "b", "task_type": 0, "block_dim": 1, "inputs": [X]}
    node |= {"outputs": [X], "original_op_names": "c", "input_mem_size": 1}
    group = {"name": "g", "planes": 1, "streams": [1], "size": 2, "first_rank": 0}
    model = {"model_id": 1, "device_id": 0}
    yield ms.FakeRuntime, {"devices": 1, "streams": 1, "clock": "real", "settings": None}
    yield ms.FakeRuntime, {"keep_calls": True, "memory_limit": 1 << 20, "spool_dir": folder}
    yield ms.Reporter, {"runtime": npu, "switches": 0, "data_type_max": 1}
    yield npu.launch, {"duration_ns": 1, "name": "a", "task_type": 0, "block_dim": 1, **where}
    yield npu.launch, {"counters": {"mac": 0.5}, "thread_id": 1}
    yield lambda key, value: npu.launch(counters={key: value}), {"key": "mac", "value": 1}
    yield npu.copy, {"size": 1, "direction": 1, "duration_ns": 1, **where}
    yield npu.wait, where
    yield npu.trace, {"data": b"a", "stream": 0}
    yield npu.report, {"family": "api", "aging": True, "data": bytes(40)}
    yield npu.hash_name, {"name": "a"}
    yield npu.register_type, {"level": 1, "type": 1, "name": "a"}
    yield npu.set_device, model
    yield npu.unset_device, model
    yield npu.start, {"switches": 0x8000_0000_0000_0800}
    yield npu.subscribe, {"listener": bool}
    yield npu.fail_call, {"number": 1, "code": 0}
    yield npu.records, {"cls": ms.Api, "tag": "data", "device": 0, "aging": True}
    yield npu.advance, {"duration_ns": 1}
    yield npu.synchronize, {"stream": 0, "device": 0}
    yield npu.graph, {"streams": 1, "device": 0}
    yield npu.graph().run, {"stream": 0, "after": task}
    yield npu.group, {"devices": [0], **group}
    yield Group, {"members": [npu], **group}
    yield npu.group().run, {"kind": "Reduce", "count": 1, "data_type": 0, "after": task}
    yield npu.save, {"path": folder / "saved", "lose": {}, "killed": False}
    yield reporter.task, {"thread_id": 1, "launch_begin": 1, **node}
    yield reporter.tasks, {"thread_id": 1, "launch_begin": 1, "launch_end": 2, **node}
    yield reporter.launch, {"context_id": 0, **node}
    yield reporter.context_id, {"op_name": "a", "context_id": 0, "timestamp": 1, "thread_id": 1}
    yield reporter.model_load_end, {"model_id": 1, "model_name": "a"}
    yield reporter.step_end, {"model_id": 1, "step_id": 1, "stream": 0}
    yield reporter.register_model, model
    yield simulate, {"path": folder / "run", "tasks": 6, "ranks": 1, "seed": 0, "progress": bool}
    yield testing.names, {"max_size": 1}
    yield testing.tensors, {"tensor_type": 0}
    yield testing.workloads, {"max_kernels": 1, "devices": 1, "streams": 1, "steps": True}
    yield testing.Kernel, {"name": "a", "op_type": "b", "task_type": 0, "inputs": [X], "stream": 0}
    yield testing.Workload, {"kernels": [KERNEL], "graph": (), "graph_runs": 1, "steps": 0}
    yield testing.Workload(kernels=(KERNEL,)).run, {"npu": npu}


@pytest.mark.parametrize("bad", [object(), 1.5j, (object(),)], ids=["object", "number", "tuple"])
def test_every_argument_of_a_wrong_type_is_refused(tmp_path, bad):
    for function, good in calls(tmp_path):
        for name in good:
            with pytest.raises(ms.UsageError):
                function(**{**good, name: bad})
        function(**good)


@pytest.mark.parametrize(
    "call",
    [
        lambda npu: npu.launch(after=""),
        lambda npu: npu.launch(after=np.array(1)),
        lambda npu: npu.report(np.array([1, 2]), True, b""),
        lambda npu: npu.report("api", "yes", bytes(40)),
        lambda npu: npu.group(streams=[[1]]),
        lambda npu: npu.save("unused", lose=0),
        lambda npu: npu.save("a\0b"),
        lambda npu: ms.FakeRuntime(keep_calls="no"),
        lambda npu: ms.CannRuntime(profapi=5),
        lambda npu: Graph(None, 1, None),
        lambda npu: npu.__init__(),
    ],
)
def test_other_wrong_uses(fake_npu, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ms.UsageError):
        call(fake_npu)
    assert (fake_npu.records(), list(tmp_path.iterdir())) == ([], [])


def test_objects_that_skipped_init_say_so():
    cann, npu, reporter = (
        cls.__new__(cls) for cls in (ms.CannRuntime, ms.FakeRuntime, ms.Reporter)
    )
    for call in (
        cann.now,
        cann.start,
        lambda: cann.hash_name("a"),
        lambda: cann.report("api", True, bytes(40)),
        lambda: cann.trace(b"a"),
        lambda: [npu.report("compact", True, bytes(64)) for _ in range(100)],
        lambda: ms.Reporter(npu, switches=2).task("a", "b"),
        lambda: reporter.task("a", "b"),
        lambda: reporter.tasks("a", "b"),
        lambda: reporter.launch("a", "b"),
        lambda: reporter.step_begin(1, 1),
        lambda: reporter.context_id("a", 0, 1, thread_id=1),
    ):
        with pytest.raises(ms.UsageError, match="__init__ was not called"):
            call()


def test_copies_and_empty_objects_leave_the_original_working(fake_npu):
    reporter = ms.Reporter(fake_npu)
    for value in (fake_npu, reporter, fake_npu.launch(), reporter.launch("a", "b")):
        for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
            with suppress(TypeError):
                duplicate(value)
    with type(reporter.launch("a", "b"))():
        assert fake_npu.launch(after=Task.__new__(Task)).task_id == 1


def test_a_reporter_that_is_initialised_again_leaves_its_old_runtime(fake_npu):
    reporter = ms.Reporter(fake_npu)
    reporter.__init__(RecordingRuntime())
    fake_npu.stop()
    assert reporter.enabled


@pytest.mark.parametrize("form", ["task", "tasks"])
def test_a_runtime_may_change_everything_in_the_middle_of_a_task(fake_npu, form):
    inputs = [ms.Tensor((n,)) for n in range(1, 20)]

    class Meddling(RecordingRuntime):
        def report(self, family, aging, data):
            if family == "additional":
                inputs.clear()
                reporter.__init__(fake_npu)
                reporter.task("inner", "b")
            return super().report(family, aging, data)

    runtime = Meddling()
    reporter = ms.Reporter(runtime)
    getattr(reporter, form)("a", "b", launch_begin=1, inputs=inputs if form == "task" else [inputs])
    assert [call["call"] for call in runtime.calls] == ["compact", "additional", "api"]
    assert list(fake_npu.names.values()) == ["inner", "b"]


def test_none_stands_for_off_or_for_nothing(tmp_path):
    npu = ms.FakeRuntime(keep_calls=None)
    assert npu.wait(None).duration_ns == 0
    assert npu.group(planes=None, streams=[1]).streams == ((1,),)
    for aging in (None, 2, np.uint8(0)):  # the collector takes all but 1 for unaging
        npu.report("api", aging, ms.Api(level=1).pack())
    assert len(npu.records(ms.Api, aging=False)) == 3
    assert ms.load(npu.save(tmp_path, killed=None), strict=True).tasks.num_rows == 1
    with Profiler(runtime=npu) as profiler, profiler.op("a", kernel=None):
        pass
    assert npu.records(ms.NodeBasicInfo) == []
    kernel = testing.Kernel(name="a", op_type="b", inputs=None)
    assert len(testing.Workload(kernels=[kernel], steps=None).run(ms.FakeRuntime())) == 1
    testing.workloads(steps=None, graphs=0).validate()
    testing.names(max_size=None).validate()
