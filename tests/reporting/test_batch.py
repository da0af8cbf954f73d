"""`tasks` sends what `task` sends for each row; the vectors pin that."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec import testing
from mscodec.records import TENSOR_DTYPE

from runtimes import RecordingRuntime

TENSORS = st.lists(st.none() | testing.tensors(), max_size=7)
ROW = st.fixed_dictionaries(
    {
        "op_name": testing.names(),
        "op_type": st.sampled_from(["Add", b"Mul", "", None]),
        "task_type": st.sampled_from([0, 1, 5, ms.ModelTaskType.DSA, 39, 1000]),
        "block_dim": st.integers(0, 2**32 - 1),
        "thread_id": st.integers(0, 2**32 - 1),
        "launch_begin": st.sampled_from([0, 5, 2**64 - 1]),
        "inputs": TENSORS,
        "outputs": TENSORS,
        "original_op_names": st.none() | st.just("a;;b") | st.lists(testing.names(), max_size=9),
        "weight_mem_size": st.integers(0, 2**64 - 1),
        "workspace_mem_size": st.integers(0, 9),
    }
)


@given(st.lists(ROW, min_size=1, max_size=4))
def test_columns_equal_rows(rows):
    single, batch = ms.FakeRuntime(keep_calls=True), ms.FakeRuntime(keep_calls=True)
    for row in rows:
        ms.Reporter(single).task(**row)
    ms.Reporter(batch).tasks(**{name: [row[name] for row in rows] for name in rows[0]})
    assert batch.calls == single.calls
    assert list(batch.names.items()) == list(single.names.items())


@pytest.mark.parametrize("column", [np.array, pa.array, tuple, iter])
def test_arrays_of_every_kind(column):
    single, batch = RecordingRuntime(), RecordingRuntime()
    names = [f"op{row % 1500}" for row in range(3000)]
    tensors = np.zeros((3000, 8), TENSOR_DTYPE)
    tensors["shape"][..., 0] = np.arange(3000)[:, None] + np.arange(8)
    tensors["data_type"] = 40 + np.arange(8)
    reporter = ms.Reporter(single)
    for row, name in enumerate(names):
        listed = [ms.Tensor((row + k,), 40 + k, 0) for k in range(8)]
        reporter.task(name, "T", block_dim=row, inputs=listed[:6:2], outputs=listed[5:])
    ms.Reporter(batch).tasks(
        column(names),
        np.full(3000, ms.hash_name("T"), np.uint64),
        block_dim=column(range(3000)),
        inputs=tensors[:, :6:2],
        outputs=tensors[:, 5:],
    )
    assert batch.calls == single.calls


def test_whole_blocks_give_the_same_streams_and_count_as_calls():
    single, batch = (ms.FakeRuntime(memory_limit=1 << 18) for _ in range(2))
    rows = [
        {
            "op_name": f"op{row % 300}",
            "launch_begin": row % 5,
            "inputs": [ms.Tensor((row, k)) for k in range(row % 13)],
            "original_op_names": None if row % 7 else "a;b",
        }
        for row in range(5000)
    ]
    reporter = ms.Reporter(single)
    for row in rows:
        reporter.task(op_type="T", **row)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    ms.Reporter(batch).tasks(op_type="T", **columns)
    assert batch.records() == single.records()
    batch.clear()
    batch.fail_call(3)
    with pytest.raises(ms.ReportError, match="tensor_info"):
        ms.Reporter(batch).tasks(op_type="T", **{**columns, "original_op_names": None})
    assert len(batch.records()) == 2


def test_past_launches_get_their_names(fake_npu, tmp_path):
    ticks = [fake_npu.now()]
    for _ in range(3):
        fake_npu.launch()
        ticks.append(fake_npu.now())
    ms.Reporter(fake_npu).tasks(list("abc"), "Add", launch_begin=ticks[:-1], launch_end=ticks[1:])
    assert ms.load(fake_npu.save(tmp_path)).operators["name"].to_pylist() == ["a", "b", "c"]


def test_no_rows(fake_npu):
    ms.Reporter(fake_npu).tasks([], [], block_dim=[], inputs=np.zeros((0, 2), TENSOR_DTYPE))
    assert fake_npu.calls == []


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"op_name": ["a", "b\n"]}, r"op_name\[1\].*line break"),
        ({"op_name": np.array([1, 2])}, r"op_name\[0\] must be str"),
        ({"block_dim": [1, 2, 3]}, "op_name has 2, block_dim has 3"),
        ({"block_dim": [1]}, "differ in length"),
        ({"block_dim": np.array([1, -1])}, r"block_dim\[1\] must be from"),
        ({"block_dim": np.array([1, 2**32], np.uint64)}, r"block_dim\[1\] must be from"),
        ({"block_dim": np.array([1.0, 2.0])}, "must be an integer"),
        ({"block_dim": np.ones((2, 1), int)}, "one dimension"),
        ({"block_dim": pa.array([1, None])}, r"block_dim\[1\] must be an integer"),
        ({"block_dim": b"ab"}, "must be a column"),
        ({"thread_id": [1, 2**32]}, r"thread_id\[1\]"),
        ({"task_type": [0, ms.TaskType.AI_CPU]}, "takes a ModelTaskType"),
        ({"inputs": [[], [5]]}, r"inputs\[1\]\[0\] must be a Tensor"),
        ({"inputs": np.zeros((2, 44), np.uint8)}, "TENSOR_DTYPE"),
        ({"launch_begin": [5, 9], "launch_end": [6, 8]}, r"launch_end\[1\] is before"),
    ],
)
def test_a_bad_last_row_sends_nothing(fake_npu, bad, message):
    with pytest.raises(ms.FieldError, match=message):
        ms.Reporter(fake_npu).tasks(**{"op_name": ["a", "b"], "op_type": "T", **bad})
    assert (fake_npu.calls, fake_npu.names) == ([], {})
