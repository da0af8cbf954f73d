"""Tests of that profiler, with no NPU: pytest examples/kernel_profiler"""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_profiler import KernelProfiler

import mscodec as ms
from mscodec import testing


def test_a_kernel_gets_its_name_and_shape(fake_npu, tmp_path):
    with KernelProfiler(fake_npu).kernel("Softmax", [ms.Tensor((8, 128))]):
        fake_npu.launch(duration_ns=1500)
    (row,) = ms.load(fake_npu.save(tmp_path)).operators.to_pylist()
    assert (row["name"], row["input_shapes"], row["duration_ns"]) == ("Softmax", [[8, 128]], 1500)


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_one_tick_too_late_would_lose_the_kernel(fake_npu, tmp_path):
    class Late(KernelProfiler):
        def stamp(self, begin, end):
            return end + 1

    with Late(fake_npu).kernel("Softmax", []):
        fake_npu.launch()
    assert "Softmax" not in ms.load(fake_npu.save(tmp_path)).operators["op_type"].to_pylist()


def test_a_refused_record_is_counted(fake_npu):
    profiler = KernelProfiler(fake_npu)
    fake_npu.fail_call(2)
    with profiler.kernel("Softmax", []):
        fake_npu.launch()
    assert profiler.dropped == 1


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(testing.tensors(), max_size=12))
def test_no_tensor_is_lost(tensors):
    npu = ms.FakeRuntime()
    with KernelProfiler(npu).kernel("Concat", tensors):
        npu.launch()
    assert [t for record in npu.records(ms.TensorInfo) for t in record.tensors] == tensors
