"""Single records, tensors, and the choice of a class."""

import gc
import inspect
import pickle
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

import mscodec as ms
from mscodec.records import KernelInfo, StarsLog, WideStarsLog

TENSOR = ms.Tensor((8, 128), ms.DataType.FLOAT16, ms.Format.ND)


def test_lengths_of_new_records():
    for n in range(1, 6):
        assert ms.TensorInfo(tensors=[TENSOR] * n).data_len == 56 + 44 * (n - 1)
    for n in range(1, 9):
        assert ms.FusionOpInfo(fusion_op_ids=range(n)).data_len == 52 + 8 * n
    assert ms.RuntimeTrack(ext_info=KernelInfo(num_blocks=1)).data_len == 40


def test_a_length_follows_its_array_unless_the_record_had_its_own():
    assert ms.TensorInfo(tensors=[TENSOR] * 3).replace(tensors=[TENSOR]) == ms.TensorInfo(
        tensors=[TENSOR]
    )
    real = ms.TensorInfo(data_len=232, tensors=[TENSOR])
    assert real.data_len == real.replace(tensors=[TENSOR] * 2).data_len == 232


@pytest.mark.parametrize("count", range(7))
def test_a_captured_operator_is_variable_from_four_tensors(count):
    record = ms.CaptureOpInfo(tensors=[TENSOR] * count)
    assert record.data_len == 64 + 44 * count
    assert len(record.pack()) == (256 if count <= 3 else 88 + 44 * count)
    assert record.record_family == ("additional" if count <= 3 else "variable")
    assert ms.unpack(record.pack()) == ms.unpack(record.pack(), "capture_op_info") == record


def test_a_variable_record_grows_and_shrinks():
    four, nine = (ms.CaptureOpInfo(op_name=1, tensors=[TENSOR] * n) for n in (4, 9))
    assert four.replace(tensors=nine.tensors) == nine
    assert nine.replace(tensors=iter(four.tensors)) == four
    assert len(four.replace(data_len=2**20).pack()) == 24 + 2**20
    short = ms.ShapeInfo(data=b"abcdef").replace(data=b"x")
    assert ms.unpack(short.pack()) == short == ms.ShapeInfo(data=b"x")


def test_the_tag_picks_the_class_before_level_and_type():
    data = ms.TensorInfo().pack()
    assert type(ms.unpack(data, tag="hccl_info")) is ms.HcclInfo
    assert type(ms.unpack(data, tag="invalid")) is ms.TensorInfo
    assert type(ms.unpack(ms.TensorInfo(type=77).pack())) is ms.AdditionalInfo
    assert type(ms.unpack(ms.NodeBasicInfo(level=1).pack())) is ms.CompactInfo
    assert ms.unpack(StarsLog().pack(), "stars_soc.data") == StarsLog()
    assert ms.unpack(WideStarsLog().pack(), "stars_soc", platform=16) == WideStarsLog()


def test_apis_and_events_share_a_stream():
    records = [ms.Api(end_time=2**64 - 2), ms.Event(timestamp=5), ms.Api(), ms.Event()]
    assert ms.unpack_many(ms.pack_many(records), "api_event") == records


def test_enumerations_and_unknown_values():
    assert ms.NodeBasicInfo(task_type=np.uint8(4)).task_type is ms.TaskType.MIX_AIC
    assert type(ms.NodeBasicInfo(task_type=99).task_type) is int
    assert ms.HcclOpInfo(retry=np.True_).retry is True


def test_blocks():
    node = ms.NodeBasicInfo(block_dim=0x20018)
    assert (node.blocks, node.mix_blocks) == (24, 48)


def test_a_keyword_that_was_put_together_at_run_time():
    assert ms.Api(**{"_".join(["thread", "id"]): 7}).thread_id == 7


def test_records_cannot_change():
    record = ms.Api()
    for change in (
        lambda: setattr(record, "type", 1),
        lambda: setattr(record, "other", 1),
        lambda: delattr(record, "type"),
    ):
        with pytest.raises(AttributeError):
            change()
    assert record.__replace__(type=1) == ms.Api(type=1) != record


def test_the_same_bytes_in_another_class_are_another_record():
    node = ms.NodeBasicInfo()
    assert len({node, ms.CompactInfo.unpack(node), ms.NodeBasicInfo()}) == 2


def test_repr_and_signature():
    data = ms.AttrInfo(thread_id=7, op_name=3).pack()[:44] + b"\xff".ljust(20, b"\0")
    assert repr(ms.unpack(data)) == (
        "AttrInfo(level=Level.NODE, type=9, thread_id=7, data_len=20, timestamp=0, op_name=3, "
        r"attr_type=0, hash_id=0, spare=b'\xff')"
    )
    assert str(inspect.signature(ms.TraceUserData)) == "(*, id=0, model_id=0, tag_id=0)"


def test_pickles_name_the_public_module():
    assert b"cmscodec.records\nApi\n" in pickle.dumps(ms.Api(), 0)


def through_a_record(tensor):
    return ms.TensorInfo(tensors=[tensor]).tensors[0]


@pytest.mark.parametrize(
    ("given", "read", "raw"),
    [
        ((), (), ()),
        ((-1, -2, 3), (-1, -2, 3), (2**32 - 1, 2**32 - 2, 3)),
        ((2**32 - 1, 2**32 - 3), (-1, 2**32 - 3), (2**32 - 1, 2**32 - 3)),
        ((2, 0, 3), (2,), (2, 0, 3)),
        (np.arange(1, 9), tuple(range(1, 9)), tuple(range(1, 9))),
    ],
)
def test_shapes(given, read, raw):
    tensor = through_a_record(ms.Tensor(given))
    assert (tensor.shape, tensor.raw_shape) == (read, (*raw, *[0] * (8 - len(raw))))
    assert tensor == ms.Tensor(given) and hash(tensor) == hash(ms.Tensor(given))
    copy = pickle.loads(pickle.dumps(tensor))
    assert (copy.shape, copy.raw_shape) == (tensor.shape, tensor.raw_shape)
    assert tensor.replace(data_type=3) == ms.Tensor(given, 3)


def test_a_tensor_holds_what_no_record_can():
    tensor = ms.Tensor([2**40, -7, *range(1, 9)], data_type=-1)
    assert (tensor.shape[:2], len(tensor.shape), tensor.data_type) == ((2**40, -7), 10, -1)
    assert pickle.loads(pickle.dumps(tensor)) == tensor
    assert ms.Tensor([2**32 + 1]) != ms.Tensor([1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: ms.Tensor(3),
        lambda: ms.Tensor(np.array(3)),
        lambda: ms.Tensor("12"),
        lambda: ms.Tensor([1.0]),
        lambda: ms.Tensor([1], ms.Format.ND),
        lambda: TENSOR.replace(dims=[1]),
    ],
)
def test_bad_tensors(call):
    with pytest.raises(ms.FieldTypeError, match="Tensor"):
        call()


def test_nothing_leaks():
    big, data = 2**63 + 1, ms.CaptureOpInfo(tensors=[TENSOR] * 4).pack()
    calls = [
        lambda: repr(ms.unpack(ms.TensorInfo(op_name=big, tensors=[TENSOR]).pack())),
        lambda: ms.CaptureOpInfo(op_name=big, tensors=[TENSOR] * 5).replace(tensors=[TENSOR]),
        lambda: hash(ms.HcclOpInfo(relay=True, count=big).replace(data_len=1)),
        lambda: ms.Decoder("variable").feed(bytearray(data * 2)[:-1]),
        lambda: ms.ShapeInfo.from_columns(**ms.ShapeInfo.to_columns(data)),
        lambda: ms.TensorInfo(tensors=[TENSOR, big]),
        lambda: ms.TensorInfo(thread_id=big),
        lambda: ms.TensorInfo(other=big),
        lambda: ms.unpack(data[:99]),
        lambda: ms.unpack_many(data + bytes(9), "variable"),
    ]
    watched = [big, data, TENSOR, ms.TensorInfo, ms.VariableCaptureOpInfo, ms.Level.NODE]

    def held_after(rounds):
        for call in calls * rounds:
            with suppress(ms.Error):
                call()
        gc.collect()
        return tracemalloc.get_traced_memory()[0], list(map(sys.getrefcount, watched))

    tracemalloc.start()
    try:
        (memory, references), (later_memory, later_references) = held_after(150), held_after(400)
    finally:
        tracemalloc.stop()
    assert later_references == references
    assert later_memory - memory < 24 * 400  # less than the smallest object, once a round
