"""Columns beyond what holds for every record type: sizes, kinds of array, and single values."""

import numpy as np
import pytest

import mscodec as ms
from mscodec.records import TENSOR_DTYPE, HwtsLog, KernelInfo, StarsLog
from mscodec.records._machinery import columns as _columns

Node = ms.NodeBasicInfo


@pytest.mark.parametrize("rows", [1, 127, 128, 129, 5003])
def test_many_blocks_and_threads(rows, monkeypatch):
    monkeypatch.setattr(_columns, "_BYTES_PER_TURN", 64 * 300)
    expected = np.random.default_rng(rows).integers(256, size=(rows, 64), dtype=np.uint8)
    expected[:, :2], expected[:, 52:], expected[-1, -1] = 0x5A, 0, 1
    columns = Node.to_columns(expected)
    assert columns["op_type"].tobytes() == expected[:, 36:44].tobytes()
    assert Node.from_columns(**columns) == expected.tobytes()
    expected[[rows // 2, -1], 0] = 0
    with pytest.raises(ms.MalformedError, match=f"offset {rows // 2 * 64}:"):
        Node.to_columns(expected)


@pytest.mark.parametrize(
    "column",
    [
        range(3),
        (0, 1, 2),
        iter([0, 1, 2]),
        memoryview(b"\0\1\2"),
        np.arange(3, dtype=np.int8),
        np.arange(3, dtype=">u4"),
        np.arange(3, dtype=object),
        np.array([2, 1, 0], np.uint32)[::-1],
    ],
    ids=lambda column: type(column).__name__,
)
def test_kinds_of_column(column):
    expected = ms.pack_many(Node(thread_id=i, type=5) for i in range(3))
    assert Node.from_columns(thread_id=column, type=np.int64(5)) == expected


def test_chosen_fields():
    data = StarsLog(function=35, counter=9, timestamp=4).pack()
    columns = StarsLog.to_columns(data, ["timestamp", "head", "counter"])
    found = {name: column.tolist() for name, column in columns.items()}
    assert found == {"timestamp": [4], "head": [35 | 9 << 6], "counter": [9]}
    assert list(StarsLog.to_columns(data, "function")) == ["function"]
    with pytest.raises(ms.FieldTypeError, match="no field 'tick'"):
        StarsLog.to_columns(data, ["tick"])


def test_a_single_bit_field_is_set_over_its_word_and_over_spare_bits():
    packed = HwtsLog.from_columns(head=np.array([0xFF, 0]), kind=1)
    assert [log.head for log in HwtsLog.unpack_many(packed)] == [0xF9, 0x01]
    columns = HwtsLog.to_columns(packed) | {"kind": 2}
    assert HwtsLog.view(HwtsLog.from_columns(**columns))["head"].tolist() == [0xFA, 0x02]


def test_a_narrow_matrix_gives_the_counts_and_lengths():
    ids = np.arange(6).reshape(2, 3)
    expected = ms.pack_many(ms.FusionOpInfo(fusion_op_ids=row) for row in ids)
    assert ms.FusionOpInfo.from_columns(fusion_op_ids=ids) == expected
    assert ms.FusionOpInfo.from_columns(fusion_op_ids=ids, fusion_op_num=3) == expected


def test_ext_info_gives_the_length():
    info = KernelInfo(num_blocks=3)
    packed = ms.RuntimeTrack.from_columns(ext_info=[info, b""])
    assert ms.RuntimeTrack.view(packed)["data_len"].tolist() == [40, 24]
    packed = ms.RuntimeTrack.from_columns(ext_info=bytearray(info), task_id=[1, 2])
    assert ms.RuntimeTrack.view(packed)["data_len"].tolist() == [40, 40]


def test_the_items_of_variable_records_in_each_form():
    cls, tensors = ms.VariableCaptureOpInfo, np.zeros((2, 4), TENSOR_DTYPE)
    tensors["shape"][..., 0] = np.arange(1, 9).reshape(2, 4)
    rows = [[ms.Tensor([dim], format=0) for dim in range(first, first + 4)] for first in (1, 5)]
    expected = ms.pack_many(cls(tensors=row) for row in rows)
    assert cls.from_columns(tensors=rows) == expected
    assert cls.from_columns(tensors=tensors) == expected
    assert cls.from_columns(tensors=tensors.ravel(), tensor_num=[4, 4]) == expected
    assert cls.from_columns(tensors=tensors.ravel(), tensor_num=4, op_flag=[0, 0]) == expected
    assert cls.to_columns(expected)["tensors"].tobytes() == tensors.tobytes()
    twice = ms.ShapeInfo(data=b"abc").pack() * 2
    assert ms.ShapeInfo.from_columns(data=b"abc", type=[0, 0]) == twice


def test_bytes_after_the_last_item_of_a_variable_record_are_spare():
    cls = ms.VariableCaptureOpInfo
    data = cls(data_len=67).pack()[:-3] + b"abc"
    assert cls.unpack(data).spare == cls.to_columns(data)["spare"].tobytes() == b"abc"
    assert cls.from_columns(**cls.to_columns(data * 2)) == data * 2
    assert cls.from_columns(data_len=67, type=[805, 805]) == (data[:-3] + bytes(3)) * 2
