"""What the vectors do not show: gates, `with` forms, errors and bad input."""

import gc
import inspect
import pickle
import weakref

import numpy as np
import pytest

import mscodec as ms
from mscodec.runtime import Switch

from runtimes import RecordingRuntime

X = ms.Tensor((8, 128), ms.DataType.FLOAT16)


@pytest.fixture
def reporter(fake_npu):
    return ms.Reporter(fake_npu)


@pytest.mark.parametrize(
    ("word", "opens"),
    [
        (0x8000000000000000, {"load"}),
        (0x800, {"step", "task"}),
        (0x2, {"task"}),
        (0x80000000, {"task"}),
        (0x1000000, set()),
        (0x4, set()),
    ],
)
def test_each_bit_opens_its_gates(word, opens):
    operations = {
        "load": lambda r: r.model_load_begin(1),
        "step": lambda r: r.step_begin(1, 1),
        "task": lambda r: r.task("a", "b"),
    }
    for name, operation in operations.items():
        runtime = RecordingRuntime()
        reporter = ms.Reporter(runtime, switches=word)
        operation(reporter)
        assert bool(runtime.calls) == (runtime.tick >= 1_000_000) == (name in opens)
        assert reporter.enabled == (word != 0x4)


def test_gates_follow_the_runtime_unless_given(fake_npu, reporter):
    fixed = ms.Reporter(fake_npu, switches=Switch.TASK_TIME)
    fake_npu.stop()
    assert (reporter.switches, ms.Reporter(fake_npu).switches, fixed.switches) == (0, 0, 0x800)
    with reporter.launch("a", "b"), reporter.step(1, 1), reporter.model_load(1):
        reporter.tasks(["a"], "b")
    assert fake_npu.calls == []
    fixed.task("a", "b")
    assert [call.code for call in fake_npu.calls] == [0]
    fake_npu.start(Switch.MODEL_LOAD)
    assert reporter.switches == 1 << 63


def test_a_runtime_does_not_keep_its_reporters(fake_npu):
    alive = weakref.ref(ms.Reporter(fake_npu))
    gc.collect()
    assert alive() is None


def test_launch_equals_a_clock_read_and_task():
    ours, theirs = RecordingRuntime(), RecordingRuntime()
    arguments = {"block_dim": 3, "inputs": [X] * 6, "original_op_names": "p;q"}
    with ms.Reporter(ours).launch("a", "b", context_id=0, **arguments):
        assert ours.calls == []
    reporter = ms.Reporter(theirs)
    reporter.task("a", "b", launch_begin=theirs.now(), **arguments)
    reporter.context_id("a", 0, 1_000_010)
    assert ours.calls == theirs.calls
    assert len(ours.calls) == 6


def test_outputs_may_be_filled_in_the_block(fake_npu, reporter):
    outputs = []
    with reporter.launch("a", "b", outputs=outputs):
        outputs.append(X)
    assert fake_npu.records(ms.TensorInfo)[0].tensors == (X.replace(tensor_type=1),)


def test_a_failed_launch_reports_nothing(fake_npu, reporter):
    with pytest.raises(ms.UsageError, match="no stream 99"), reporter.launch("a", "b"):
        fake_npu.launch(stream=99)
    assert (fake_npu.records(), fake_npu.names) == ([], {})


@pytest.mark.parametrize(("name", "arguments"), [("step", (7, 3, 5)), ("model_load", (7, "m"))])
def test_blocks_are_closed_after_an_exception(name, arguments):
    ours, theirs = RecordingRuntime(), RecordingRuntime()
    with pytest.raises(KeyError), getattr(ms.Reporter(ours), name)(*arguments):
        raise KeyError
    for edge in ("begin", "end"):
        getattr(ms.Reporter(theirs), f"{name}_{edge}")(*arguments)
    assert ours.calls == theirs.calls


def test_a_block_that_began_behind_a_closed_gate_leaves_no_lone_event(fake_npu, reporter):
    fake_npu.stop()
    with reporter.step(1, 1), reporter.model_load(1), reporter.launch("a", "b"):
        fake_npu.start()
    assert fake_npu.calls == []


def test_a_launch_across_a_pause_leaves_no_span_without_a_kernel(fake_npu, reporter):
    with reporter.launch("a", "b"):
        fake_npu.stop()
        fake_npu.launch()
        fake_npu.start()
    assert fake_npu.records() == []


def test_models_are_registered_while_the_collector_is_stopped(fake_npu, reporter):
    fake_npu.stop()
    reporter.register_model(1, 0)
    assert fake_npu.models == {1: 0}
    reporter.unregister_model(1)
    assert fake_npu.models == {}


def test_fused_names_as_a_list_are_not_split(fake_npu, reporter):
    reporter.task("a", "b", original_op_names=["x;y", b"z", ""])
    (record,) = fake_npu.records(ms.FusionOpInfo)
    assert record.fusion_op_ids == (ms.hash_name("x;y"), ms.hash_name("z"), 2**64 - 1)
    assert list(fake_npu.names.values()) == ["a", "b", "x;y", "z"]


def test_the_largest_data_type_is_a_setting(fake_npu):
    ms.Reporter(fake_npu, data_type_max=42).task(
        "a", "b", inputs=[ms.Tensor((1,), t) for t in (41, 42)]
    )
    assert [tensor.data_type for tensor in fake_npu.records(ms.TensorInfo)[0].tensors] == [41, 28]


def test_numpy_integers_iterators_and_undecodable_names(fake_npu, reporter):
    reporter.task("a\udcff", np.str_("b"), block_dim=np.uint8(7), inputs=iter([X]), outputs=None)
    (node,) = fake_npu.records(ms.NodeBasicInfo)
    assert (node.op_name, node.block_dim) == (ms.hash_name(b"a\xff"), 7)
    assert fake_npu.records(ms.TensorInfo)[0].tensors == (X,)


@pytest.mark.parametrize("form", ["task", "launch", "tasks"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"op_name": "a\nb"}, "line break"),
        ({"op_type": b"a\r"}, "line break"),
        ({"op_name": "\ud800"}, "UTF-8"),
        ({"op_name": 5}, "op_name must be"),
        ({"original_op_names": "a;b\n"}, "line break"),
        ({"original_op_names": [3]}, "original_op_names must be"),
        ({"block_dim": -1}, "block_dim must be from 0 to 4294967295"),
        ({"block_dim": 2**32}, "block_dim must be from"),
        ({"block_dim": 1.0}, "block_dim must be an integer"),
        ({"block_dim": True}, "block_dim must be an integer"),
        ({"weight_mem_size": 2**64}, "weight_mem_size must be from"),
        ({"task_type": ms.TaskType.AI_CPU}, "takes a ModelTaskType"),
        ({"task_type": -1}, "task_type must be from"),
        ({"outputs": [X] * 7 + [(1, 2)]}, r"outputs\[7\] must be a Tensor"),
        ({"inputs": X}, "inputs must be a"),
    ],
)
def test_a_bad_task_sends_nothing(fake_npu, reporter, form, bad, message):
    with pytest.raises(ms.FieldError, match=message):
        getattr(reporter, form)(**{"op_name": "a", "op_type": "b", "inputs": [X], **bad})
    assert (fake_npu.calls, fake_npu.names) == ([], {})


@pytest.mark.parametrize(
    ("operation", "arguments", "message"),
    [
        ("step_begin", (1, 1, 64), "no stream 64"),
        ("step_end", (1, -1), "step_id"),
        ("step_end", (2**32, 1), "model_id"),
        ("model_load_begin", (1, "a\n"), "line break"),
        ("model_load_end", (1, "a\n"), "line break"),
        ("register_model", (1, 1), "no device 1"),
        ("context_id", ("a", 2**32, 5), "context_id"),
    ],
)
def test_other_bad_operations_send_nothing(fake_npu, reporter, operation, arguments, message):
    with pytest.raises(ms.Error, match=message):
        getattr(reporter, operation)(*arguments)
    assert (fake_npu.calls, fake_npu.names) == ([], {})


def test_a_failure_carries_its_code(fake_npu, reporter):
    fake_npu.fail_call(2, 1)
    with pytest.raises(ms.ReportError, match=r"tensor_info record with code 1 \(NO_MEM") as caught:
        reporter.task("a", "b", inputs=[X], launch_begin=1)
    assert pickle.loads(pickle.dumps(caught.value)).code == 1
    assert [type(record) for record in fake_npu.records()] == [ms.NodeBasicInfo]


@pytest.mark.parametrize("method", ["now", "thread_id", "hash_name", "report"])
def test_a_runtime_that_answers_nonsense_is_named(method):
    runtime = RecordingRuntime()
    setattr(runtime, method, lambda *arguments: None)
    with pytest.raises(ms.FieldTypeError, match=rf"result of {method}\(\)"):
        ms.Reporter(runtime).task("a", "b")


@pytest.mark.parametrize("runtime", [object(), ms.FakeRuntime])
def test_what_is_no_runtime_is_refused(runtime):
    with pytest.raises(ms.UsageError, match="no Runtime|not the class"):
        ms.Reporter(runtime)


def test_a_subclass_of_the_fake_npu_is_heard():
    families = []

    class Listening(ms.FakeRuntime):
        def report(self, family, aging, data):
            families.append(family)
            return super().report(family, aging, data)

    ms.Reporter(Listening()).task("a", "b", launch_begin=1)
    assert families == ["compact", "api"]


def test_type_names_are_registered_on_request():
    runtime, registered = RecordingRuntime(), {}
    with pytest.raises(ms.UsageError, match="register_type"):
        ms.Reporter(runtime).register_type_names()
    runtime.register_type = lambda level, kind, name: registered.update({name: (level, kind)}) or 0
    ms.Reporter(runtime).register_type_names()
    assert registered == {
        "ModelExecute": (15000, 1),
        "ModelLoad": (15000, 2),
        "step_info": (10000, 0x10006),
    }


def test_the_three_forms_show_the_same_keywords(reporter):
    task, launch, tasks = (
        set(inspect.signature(form).parameters)
        for form in (reporter.task, reporter.launch, reporter.tasks)
    )
    assert tasks - task == {"launch_end"}
    assert task ^ launch == {"thread_id", "launch_begin", "context_id"}
