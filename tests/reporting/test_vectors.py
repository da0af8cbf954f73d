"""The bytes that the graph engine's own reporter sent."""

import sys

import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings

from runtimes import VECTORS, RecordingRuntime, replay

CASES = VECTORS["cases"]
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def test_all_cases_are_here():
    assert len(CASES) == 80


@every_case
def test_through_a_python_runtime(case):
    runtime = RecordingRuntime(case["codes"])
    assert replay(case, runtime) == case["ok"]
    assert runtime.calls == case["calls"]


@every_case
def test_through_the_fake_npu(case):
    settings = CaptureSettings(host_tick=1_000_000 - 10, pid=VECTORS["about"]["thread_id"])
    npu = ms.FakeRuntime(devices=4, settings=settings, keep_calls=True)
    for number, code in enumerate(case["codes"], 1):
        npu.fail_call(number, code)
    assert replay(case, npu) == case["ok"]
    assert [as_in_vectors(call) for call in npu.calls] == case["calls"]


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["operation"] == "task"], ids=lambda case: case["name"]
)
def test_through_the_batch_form(case):
    runtime = RecordingRuntime(case["codes"])
    assert replay(case, runtime, "tasks") == case["ok"]
    assert runtime.calls == case["calls"]


def test_the_fake_npu_takes_a_task_without_a_python_call():
    npu = ms.FakeRuntime()
    reporter, tensors, seen = ms.Reporter(npu), [ms.Tensor((2, 3))] * 7, []
    sys.setprofile(lambda frame, event, arg: event == "call" and seen.append(frame.f_code.co_name))
    try:
        reporter.task("a", "b", launch_begin=1, inputs=tensors, original_op_names=["c"])
    finally:
        sys.setprofile(None)
    assert seen == []
    assert len(npu.records()) == 5


def as_in_vectors(call):
    fields = {"call": call.kind, "hex": call.data and call.data.hex(), **call._asdict()}
    return {k: v for k, v in fields.items() if v is not None and k not in ("kind", "code", "data")}
