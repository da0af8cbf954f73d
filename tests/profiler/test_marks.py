"""What the profiler tells a runtime, and the steps that come of it."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.reporting import Profiler, TracePoints
from mscodec.runtime import Switch

from runtimes import RecordingRuntime

POINTS = TracePoints("fp", "bp", "end", ["sum1", "sum2"])


def marks(runtime):
    """Each as its step, model, tag and stream."""
    calls = [call for call in runtime.calls if call["call"] == "trace"]
    return [(*struct.unpack("<QQH", bytes.fromhex(c["hex"])), c["stream"]) for c in calls]


def kernels(profiler, npu, names, stream=0):
    tasks = []
    for name in names:
        with profiler.op(name, stream=stream):
            tasks.append(npu.launch(stream=stream, duration_ns=100_000))
    return tasks


def test_a_plain_step_has_only_the_applications_marks():
    runtime = RecordingRuntime()
    with Profiler(runtime=runtime, stream=4, model_id=9) as profiler:
        with profiler.step(70) as first:
            pass
        with profiler.step(stream=5) as second:
            pass
    assert (first, second, len(runtime.calls)) == (70, 71, 4)
    assert marks(runtime) == [
        (70, 9, 60000, 4),
        (70, 9, 60001, 4),
        (71, 9, 60000, 5),
        (71, 9, 60001, 5),
    ]


def test_a_traced_step_has_only_the_models_marks():
    runtime = RecordingRuntime()
    with Profiler(runtime=runtime, trace_points=POINTS, stream=2) as profiler:
        with profiler.op("fp"):  # outside any step
            pass
        with profiler.step(7):
            for name in ("fetch", "fp", "sum1", "bp", "sum2", "end"):
                with profiler.op(name, stream=3 if name == "sum2" else None):
                    pass
    tags = [(0, 2), (2, 2), (10000, 2), (10001, 2), (3, 2), (10002, 3), (10003, 3), (4, 2), (1, 2)]
    assert marks(runtime) == [(7, 1, *tag) for tag in tags]
    assert [call["call"] for call in runtime.calls].count("event") == 2


def test_ops_are_reported_with_their_type_and_tensors(tmp_path, npu, rows):
    x = ms.Tensor((8, 128), ms.DataType.FLOAT16)
    with Profiler(tmp_path, npu) as profiler, profiler.op("layer", kernel=False):
        with profiler.op("Default/net/Conv2D-op1", block_dim=24, inputs=[x]):
            npu.launch()
        with profiler.op("residual", "Add"):
            npu.launch()
    assert rows(tmp_path, "operators", "name", "op_type", "blocks", "input_shapes") == [
        ("Default/net/Conv2D-op1", "Conv2D", 24, [[8, 128]]),
        ("residual", "Add", 1, None),
    ]
    assert "layer" not in npu.names.values()


def test_phases_and_reduces_lie_around_their_kernels(tmp_path, npu, rows):
    names, ran = ["fetch", "fp", "sum1", "bp", "sum2", "end"], []
    with Profiler(tmp_path, npu, trace_points=POINTS) as profiler:
        for _ in range(3):
            with profiler.step():
                ran.append(kernels(profiler, npu, names))

    def just_before(earlier, later):
        return 0 < later - earlier < 1000

    for step, (_, fp, sum1, bp, sum2, end) in zip(rows(tmp_path, "steps"), ran, strict=True):
        assert just_before(step["fp_start_ns"], fp.start_ns)
        assert just_before(bp.end_ns, step["bp_end_ns"])
        assert just_before(end.end_ns, step["start_ns"] + step["duration_ns"])
        for reduce, task in zip(step["reduces"], (sum1, sum2), strict=True):
            assert just_before(reduce["start_ns"], task.start_ns)
            assert just_before(task.end_ns, reduce["start_ns"] + reduce["duration_ns"])
    assert rows(tmp_path, "operators", "name") == names * 3
    assert rows(tmp_path, "host_steps", "iter_start", "fp_start") == [("fetch", "fp")] * 3
    assert rows(tmp_path, "problems") == []


def test_the_first_forward_op_is_the_trace_point():
    with Profiler(trace_points=POINTS) as profiler:
        for names in (["a", "b", "fp"], ["a", "b", "c"]):
            with profiler.step():
                kernels(profiler, ms.FakeRuntime(), names)
    assert [step.fp_start for step in profiler.last_run.steps] == ["fp", "b"]


NAMES = st.sampled_from(["a", "b", "c", "d"])
ANY_POINTS = st.builds(TracePoints, *[NAMES | st.just("")] * 3, st.lists(NAMES, unique=True))


@given(st.lists(st.tuples(st.none() | ANY_POINTS, st.lists(NAMES, max_size=8)), max_size=5))
def test_a_step_is_one_row_whatever_runs_in_it(tmp_path_factory, steps):
    folder, npu, spans = tmp_path_factory.mktemp("steps"), ms.FakeRuntime(), []
    with Profiler(folder, npu) as profiler:
        for profiler.trace_points, names in steps:
            with profiler.step():
                for stream, name in enumerate(names):
                    kernels(profiler, npu, [name], stream % 2)
            npu.synchronize()
            spans.append((profiler.steps[-1].start_ns, npu.time_ns()))
    found = ms.load(folder, strict=True).steps.to_pylist()
    for step, (start, end) in zip(found, spans, strict=True):
        assert start < step["start_ns"] < step["start_ns"] + step["duration_ns"] <= end
        assert (step["fp_to_bp_ns"] or 0) >= 0


@pytest.mark.parametrize("chosen", [range(3, 6, 2), {3, 5}, lambda step: step in (3, 5)])
@pytest.mark.parametrize(("points", "numbers"), [(None, [3, 5]), (POINTS, [1, 2])])
def test_only_chosen_steps_are_collected(tmp_path, npu, chosen, points, numbers, rows):
    with Profiler(tmp_path, npu, steps=chosen, trace_points=points, device_id=0) as profiler:
        kernels(profiler, npu, ["setup"])
        npu.synchronize()
        for number in range(1, 7):
            with profiler.step():
                kernels(profiler, npu, [f"op{number}"])
                npu.synchronize()
    assert npu.models == {}
    for table in ("host_ops", "operators"):
        assert rows(tmp_path, table, "name") == ["setup", "op3", "op5"]
        assert rows(tmp_path, table, "name", step=numbers[1]) == ["op5"]
    assert rows(tmp_path, "steps", "step") == numbers
    assert rows(tmp_path, "host_steps", "step", "step_id") == list(
        zip(numbers, [3, 5], strict=True)
    )


def test_a_pause_within_a_step_does_not_cost_its_end(tmp_path, npu, rows):
    with Profiler(tmp_path, npu) as profiler:
        with profiler.step():
            profiler.enable(False)
            kernels(profiler, npu, ["paused"])
        assert not npu.running
        with profiler.step():
            profiler.enable(True)
            kernels(profiler, npu, ["resumed"])
    assert rows(tmp_path, "steps", "step") == rows(tmp_path, "host_steps", "step") == [1]
    assert rows(tmp_path, "host_ops", "name", "step") == [("resumed", None)]


def test_a_step_id_is_used_once(npu):
    with Profiler(runtime=npu) as profiler:
        with profiler.step(0):
            pass
        with pytest.raises(ms.UsageError, match="has had a step 0"):
            profiler.step_begin(0)
        assert profiler.step_begin() == 1


def test_steps_are_marked_on_the_given_device(tmp_path, rows):
    npu = ms.FakeRuntime(devices=2)
    with Profiler(tmp_path, npu, device_id=1) as profiler, profiler.step():
        npu.launch(device=0)
    assert rows(tmp_path, "steps", "device") == [1]


def test_a_refused_mark_raises_and_the_run_is_saved(tmp_path, npu, rows):
    profiler = Profiler(tmp_path, npu)
    with pytest.raises(ms.ReportError, match="mark 60001 of step 1"), profiler:
        profiler.step_begin()
        npu.fail_call()
    assert (npu.running, rows(tmp_path, "host_steps", "step")) == (False, [1])


def test_no_mark_is_made_behind_a_closed_gate():
    runtime = RecordingRuntime()
    with Profiler(runtime=runtime, trace_points=POINTS) as profiler:
        profiler.reporter.switches = Switch.OP_DETAIL
        with profiler.step(), profiler.op("fp"):
            pass
    assert [call["call"] for call in runtime.calls] == ["compact", "api"]


def test_host_times_and_the_virtual_clock_are_one_axis(tmp_path, npu, rows):
    with Profiler(tmp_path, npu) as profiler:
        npu.advance(10**9)
        with profiler.step(), profiler.op("Add"):
            npu.advance(7000)
            npu.launch()
    (op,), (step,) = rows(tmp_path, "host_ops"), rows(tmp_path, "host_steps")
    (call,) = (row for row in rows(tmp_path, "apis") if row["name"] == "launch")
    assert npu.settings.start_ns + 10**9 == step["start_ns"] < op["start_ns"]
    assert 0 <= call["start_ns"] - op["start_ns"] <= 200
    assert op["start_ns"] + op["duration_ns"] == call["start_ns"] + call["duration_ns"]
    assert op["thread_id"] == call["thread_id"]


def test_over_a_runtime_that_cannot_save_the_hosts_part_is_saved(tmp_path, rows):
    with Profiler(tmp_path, RecordingRuntime()) as profiler, profiler.step(), profiler.op("Add"):
        pass
    assert rows(tmp_path, "host_ops", "name", "step", "thread_id") == [("Add", 1, 4242)]
