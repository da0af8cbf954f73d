"""Bad values name the field and the limit. Bad bytes name the offset, and whether more would do."""

import itertools
import pickle

import numpy as np
import pytest
from records.generators import class_of, each_struct
from records.reference import CODES, STRUCTS

import mscodec as ms
from mscodec import testing
from mscodec.records import Dim3, KernelInfo, PowerHistory, SimtKernelInfo, StarsLog, fields

NODE = ms.NodeBasicInfo(thread_id=7).pack()
TENSOR = ms.Tensor((2, 3))


def patched(data, offset, value, size=4):
    return data[:offset] + value.to_bytes(size, "little") + data[offset + size :]


def integer_fields(ref):
    counters = {slot.counter for slot in ref.slots} | ({"data_len"} if ref.variable else set())
    for slot in ref.slots:
        yield from ((name, False, 0, 2**width - 1) for name, _, width in slot.bits)
        free = slot.constant is None and slot.name not in counters
        if free and slot.type in CODES.keys() - {"f64"}:
            low, high = slot.range
            yield slot.name, slot.is_array, low, high - (ref.name == "Api" and slot.offset == 24)


@each_struct
def test_no_integer_wraps(ref):
    cls = class_of(ref)
    for name, is_array, low, high in integer_fields(ref):
        for number in (low, high):
            value = getattr(cls(**{name: [number] if is_array else number}), name)
            assert (value[0] if is_array else value) == number
        for number in (low - 1, high + 1, 2**64 + low, -(2**64), 2**90 + 1):
            if low <= number <= high:
                continue
            value = [number] if is_array else number
            message = f"{ref.name}.{name} must be from {low} to {high}, not {number}"
            with pytest.raises(ms.FieldError) as caught:
                cls(**{name: value})
            assert (str(caught.value), caught.value.field) == (message, name)
            with pytest.raises(ms.FieldError, match=message):
                cls().replace(**{name: value})
            with pytest.raises(ms.FieldError, match=rf"{message} \(row 0\)"):
                cls.from_columns(**{name: [value]})
            with pytest.raises(ms.FieldError, match=f"{ref.name}.{name} "):
                cls.from_columns(**{name: np.array([value])})


@each_struct
@pytest.mark.parametrize("value", [None, 1j, object()], ids=["None", "complex", "object"])
def test_no_field_takes_just_anything(ref, value):
    cls = class_of(ref)
    for name in cls.record_fields:
        for build in (cls, cls.from_columns):
            with pytest.raises(ms.FieldTypeError, match=f"{ref.name}.{name} must be"):
                build(**{name: value})


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [
        *[(ms.Api, "thread_id", v) for v in (1.0, "1", b"\1", True, np.True_, np.float64(1), [1])],
        *[(ms.HcclInfo, "duration_estimated", v) for v in ("1", np.str_("1"), True, np.ones(1))],
        *[(ms.CompactInfo, "data", v) for v in ("ab", 3, np.int64(3), [1], np.array([None]))],
        *[(ms.ContextIdInfo, "context_ids", v) for v in (1, "1", b"1", {1}, [1.0], np.array(1))],
        *[(ms.TensorInfo, "tensors", v) for v in (TENSOR, [(2, 3)], [None])],
        (ms.NodeBasicInfo, "op_name", "Add"),
        (ms.NodeBasicInfo, "task_type", ms.records.RuntimeTaskType.KERNEL_AIVEC),
        (ms.HcclInfo, "data_type", ms.DataType.FLOAT16),
        (SimtKernelInfo, "grid_dim", (1, 2, 3)),
        (SimtKernelInfo, "grid_dim", KernelInfo()),
        (ms.Api, "timestamp", 1),
    ],
)
def test_wrong_types(cls, name, value):
    with pytest.raises(ms.FieldTypeError, match=name) as caught:
        cls(**{name: value})
    assert isinstance(caught.value, TypeError)
    assert (caught.value.record, caught.value.field) == (cls.__name__, name)


@pytest.mark.parametrize(
    ("cls", "fields", "message"),
    [
        (ms.TensorInfo, {"tensors": [TENSOR] * 6}, "tensors has 6 items, and the limit is 5"),
        (ms.TensorInfo, {"tensors": [ms.Tensor([1] * 9)]}, "shape has 9 dims, and the limit is 8"),
        (ms.TensorInfo, {"tensors": [ms.Tensor([-3])]}, "shape must be from -2 to 4294967295"),
        (ms.TensorInfo, {"tensors": [ms.Tensor([2**32])]}, "shape must be from -2 to 4294967295"),
        (ms.TensorInfo, {"tensors": [ms.Tensor(format=-1)]}, "format must be from 0 to"),
        (ms.FusionOpInfo, {"fusion_op_ids": range(9)}, "ids has 9 items, and the limit is 8"),
        (ms.ContextIdInfo, {"context_ids": range(56)}, "ids has 56 items, and the limit is 55"),
        (ms.ContextIdInfo, {"ctx_id_num": 3}, "ctx_id_num is 3, but context_ids holds 0"),
        (ms.ContextIdInfo, {"ctx_id_num": 2, "context_ids": [1]}, "is 2, but context_ids holds 1"),
        (ms.CompactInfo, {"data": bytes(41)}, "data has 41 bytes, and the limit is 40"),
        (ms.TxInfo, {"message": "é" * 79}, "message has 158 bytes, and the limit is 156"),
        (ms.TxInfo, {"message": b"a\0b"}, "message ends at a NUL"),
        (ms.TxInfo, {"message": "\ud800"}, "message has no UTF-8 form"),
        (ms.HcclInfo, {"duration_estimated": 10**400}, "must fit a 64-bit float"),
        (ms.Api, {"item_id": 10**5000}, "not a number of 16610 bits"),
        (ms.Api, {"magic_number": 1}, "magic_number must be 23130, not 1"),
        (ms.ShapeInfo, {"data": bytes(2**20 + 1)}, "and the limit is 1048576"),
        (ms.ShapeInfo, {"data_len": 4, "data": b"abc"}, "data_len is 4, but data holds 3"),
        (ms.VariableCaptureOpInfo, {"data_len": 107, "tensors": [TENSOR]}, "data_len.* 107"),
        (ms.VariableCaptureOpInfo, {"data_len": 2**20 + 1}, "data_len.* 1048576"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(cls, fields, message):
    with pytest.raises(ms.FieldError, match=message):
        cls(**fields)
    with pytest.raises(ms.FieldError, match=message):
        cls.from_columns(**{name: [value] for name, value in fields.items()})


@pytest.mark.parametrize(
    ("cls", "columns", "message"),
    [
        (ms.Api, {"type": [1], "level": np.arange(2)}, "differ in length: type has 1, level has 2"),
        (ms.Api, {"type": np.ones(2)}, "type must hold integers, not float64"),
        (ms.Api, {"type": np.ones(2, bool)}, "type must hold integers, not bool"),
        (ms.Api, {"type": np.ones((2, 2), int)}, "type must be an array of 1 dimensions"),
        (ms.Api, {"type": np.array([0, 1, -1])}, r"not -1 \(row 2\)"),
        (ms.Api, {"type": np.ma.array([1, 2], mask=[0, 1])}, "type has masked values"),
        (ms.Api, {"type": {1, 2}}, "type must be an integer, not set"),
        (ms.Api, {"end_time": np.array([0, 2**64 - 1], "u8")}, r"end_time is .* \(row 1\)"),
        (ms.Api, {"kind": [1]}, "Api has no field 'kind'; it has level, type"),
        (ms.TensorInfo, {"tensors": np.zeros((1, 5), int)}, "must have the dtype TENSOR_DTYPE"),
        (ms.ContextIdInfo, {"context_ids": np.zeros((1, 56), int)}, "the limit is 55"),
        (ms.ContextIdInfo, {"ctx_id_num": [[1], 2]}, "must be an integer, not list"),
        (ms.TxInfo, {"message": np.array([b"x" * 157])}, "limited to 156 bytes"),
        (ms.NodeBasicInfo, {"type": [1], "spare": 0}, r"spare must be .* \(1, 12\)"),
        (ms.ShapeInfo, {"data": np.zeros(3, "u1")}, "that data_len counts"),
        (ms.ShapeInfo, {"data": np.zeros(3, "u1"), "data_len": [1, 1]}, "that data_len counts"),
        (ms.VariableCaptureOpInfo, {"spare": np.ones(3, "u1")}, r"spare must be .* \(0,\)"),
        (ms.VariableCaptureOpInfo, {"data_len": np.array([64, 63])}, r"63 \(row 1\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_columns(cls, columns, message):
    with pytest.raises(ms.FieldError, match=message):
        cls.from_columns(**columns)


def test_fields_go_by_keyword():
    for cls in (ms.Api, ms.CaptureOpInfo):
        with pytest.raises(ms.FieldTypeError, match=r"by keyword; for bytes use \w+\.unpack"):
            cls(NODE)


@each_struct
def test_every_short_buffer_is_truncated(ref):
    cls = class_of(ref)
    data = cls().pack()
    for size in range(ref.size):
        with pytest.raises(ms.TruncatedError, match=f"needs {ref.size} bytes.* after {size}$"):
            cls.unpack(data[:size])
    for read in (cls.unpack_many, cls.to_columns, *[cls.view] * (not ref.variable)):
        with pytest.raises(ms.TruncatedError) as caught:
            read(data * 3 + data[:-1])
        assert caught.value.offset == 3 * ref.size


@pytest.mark.parametrize(
    "record", [ms.NodeBasicInfo(), ms.RuntimeTrack(), ms.TensorInfo(tensors=[TENSOR])]
)
def test_a_cut_record_is_not_taken_for_a_variable_one(record):
    data = record.pack()
    for size in set(range(len(data))) - {40, 64}:  # those two are the sizes of other families
        with pytest.raises(ms.TruncatedError):
            ms.unpack(data[:size])
    for size in range(len(data)):
        with pytest.raises(ms.TruncatedError):
            ms.unpack(data[:size], record.record_tag)


def test_a_cut_span_with_its_tag():
    with pytest.raises(ms.TruncatedError, match="Api at offset 0: it needs 40 bytes"):
        ms.unpack(ms.Api().pack()[:24], "data")


@pytest.mark.parametrize("read", [ms.unpack, ms.NodeBasicInfo.unpack])
@pytest.mark.parametrize("count", [2, 5])
def test_more_than_one_record(read, count):
    with pytest.raises(ms.MalformedError, match="unpack_many reads several"):
        read(NODE * count)


@pytest.mark.parametrize("size", [2, 39, 40, 64, 100, 256])
def test_bad_magic_is_malformed_however_short(size):
    with pytest.raises(ms.MalformedError, match="magic_number is 0x0101, not 0x5a5a"):
        ms.unpack(b"\1" * size)


def test_bad_magic_among_many():
    data = NODE * 1000 + b"\0" + NODE[1:] + NODE
    for read in (ms.NodeBasicInfo.unpack_many, ms.NodeBasicInfo.to_columns):
        with pytest.raises(ms.MalformedError, match="NodeBasicInfo at offset 64000: magic_number"):
            read(data)
    with pytest.raises(ms.MalformedError) as caught:
        ms.unpack_many(data, "compact")
    assert ms.pack_many(caught.value.records) == NODE * 1000
    with pytest.raises(ms.MalformedError, match="0x6bd3"):
        StarsLog.unpack(bytes(64))


COUNTED = [(ref, s) for ref in STRUCTS.values() for s in ref.slots if s.counter and s.length]


@pytest.mark.parametrize(("ref", "array"), COUNTED, ids=lambda value: value.name)
def test_a_count_past_its_array(ref, array):
    cls, at = class_of(ref), ref.slot(array.counter).offset
    full = patched(cls().pack(), at, array.length * array.unit)
    assert len(getattr(cls.unpack(full), array.name)) == array.length
    for count in ((array.length + 1) * array.unit, 2**31, 2**32 - 1):
        for read in (cls.unpack_many, cls.to_columns):
            with pytest.raises(ms.MalformedError, match=f"is {count}, and the limit is") as caught:
                read(full + patched(full, at, count))
            assert (caught.value.offset, caught.value.field) == (ref.size, array.counter)


def test_a_variable_record_with_a_wrong_length():
    data = ms.CaptureOpInfo(tensors=[TENSOR] * 4).pack()
    for read in (ms.VariableCaptureOpInfo.unpack_many, ms.VariableCaptureOpInfo.to_columns):
        with pytest.raises(ms.MalformedError, match="tensor_num is 5, but data_len is only 240"):
            read(patched(data, 84, 5))
        with pytest.raises(ms.MalformedError, match="data_len is 4294967295, and the limit"):
            read(patched(data, 12, 2**32 - 1))
        with pytest.raises(ms.TruncatedError, match="offset 264: it needs 265 bytes"):
            read(data + patched(data, 12, 241))


def test_an_event_is_no_api():
    with pytest.raises(ms.MalformedError, match=r"end_time .* another kind of record"):
        ms.Api.unpack(ms.Event().pack())
    with pytest.raises(ms.MalformedError, match="event_flag"):
        ms.Event.unpack(ms.Api().pack())


def test_offsets():
    assert ms.NodeBasicInfo.unpack_from(NODE * 2, np.int64(64)).pack() == NODE
    for offset in (1 + 64, 128, 2**70):
        with pytest.raises(ms.TruncatedError, match=f"offset {offset}:"):
            ms.NodeBasicInfo.unpack_from(bytes(65) + NODE[:63], offset)
    with pytest.raises(ms.UsageError, match="negative"):
        ms.NodeBasicInfo.unpack_from(NODE, -64)
    with pytest.raises(ms.FieldTypeError, match="offset must be an integer"):
        ms.NodeBasicInfo.unpack_from(NODE, 0.5)


def test_a_field_of_a_larger_class_reads_nothing_out_of_bounds():
    for field in (ms.HcclInfo.reserve2, PowerHistory.samples, ms.TensorInfo.tensors):
        with pytest.raises(AttributeError):
            field.__get__(Dim3(x=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.Decoder("tiny"), "a family is one of api_event, compact"),
        (lambda: ms.Decoder("device", "dvpp"), "a device tag is one of"),
        (lambda: ms.unpack(NODE, 0), "a tag is a string"),
        (lambda: ms.ShapeInfo.view(b""), "use to_columns"),
        (lambda: ms.Record(), "no layout"),
        (lambda: ms.Record.unpack(NODE), "no layout"),
        (lambda: ms.Record.unpack_many(NODE), "no layout"),
        (lambda: ms.Record.to_columns(NODE), "no layout"),
        (lambda: ms.pack_many([NODE]), "takes records, not bytes"),
        (lambda: ms.pack_many(ms.Api()), "takes records"),
    ],
)
def test_wrong_use(call, message):
    with pytest.raises(ms.Error, match=message):
        call()


#: Calls that work, and whose every argument is then given wrongly.
CALLS = [
    (ms.unpack, {"data": NODE, "tag": "node_basic_info", "family": "compact", "platform": 5}),
    (lambda platform: ms.unpack(ms.ShapeInfo(), platform=platform), {"platform": 5}),
    (lambda platform: ms.unpack(NODE, platform=platform), {"platform": 5}),
    (ms.unpack_many, {"buffer": NODE, "family": "compact", "tag": "x", "platform": 5}),
    (ms.Decoder, {"family": "device", "tag": "stars_soc", "platform": 15}),
    (ms.Decoder("compact").skip, {"count": 0}),
    (lambda fields: ms.Api.to_columns(b"", fields), {"fields": ["type"]}),
    (lambda signed: ms.hash_name("a", signed=signed), {"signed": True}),
    (ms.join_tensors, {"records": []}),
    (ms.split_tensors, {"tensors": [], "op_name": 1}),
    (ms.Tensor, {"shape": [1], "data_type": 1, "format": 2, "tensor_type": 0}),
    (ms.records.format_name, {"value": 2}),
    (ms.Level.label_of, {"value": 2}),
    (ms.records.CopyDirection.label_of, {"value": 2}),
    (
        ms.records.stream_and_task,
        {"stream_word": 1, "task_word": 2, "expand_status": 0, "entry_type": 3},
    ),
    (fields.u8, {"offset": 0, "enum": ms.TaskType, "default": 1}),
    (fields.constant, {"field": fields.u8(0), "value": 1, "hidden": True}),
    (fields.bits, {"word": fields.u8(0), "shift": 0, "width": 1}),
    (fields.raw, {"offset": 0, "size": 1, "grows": True}),
    (fields.nested, {"offset": 0, "record_class": Dim3}),
    (fields.array, {"item": fields.u8(0), "capacity": 2, "count": "n", "unit": 1}),
    (testing.names, {"max_size": 2}),
    (testing.tensors, {"tensor_type": 1}),
]


@pytest.mark.parametrize(("call", "arguments"), CALLS)
def test_arguments_of_a_wrong_type(call, arguments):
    call(**arguments)
    for name, right in arguments.items():
        for wrong in (1.5, object(), list, 7 if isinstance(right, str) else "15"):
            with pytest.raises((ms.UsageError, ms.FieldTypeError)):
                call(**{**arguments, name: wrong})


def test_an_endless_array_is_refused_at_once():
    with pytest.raises(ms.FieldError, match="has over 55 items"):
        ms.ContextIdInfo(context_ids=itertools.count())


def test_errors_cross_processes_whole():
    for call in (lambda: ms.unpack_many(NODE + bytes(64), "compact"), lambda: ms.Api(type=-1)):
        with pytest.raises(ms.Error) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy)) == (type(caught.value), str(caught.value))
        assert vars(copy) == vars(caught.value)


def test_none_stands_for_off_or_for_zero():
    class Plain(ms.Record, size=16):
        number: int = fields.u32(0, default=None)
        rest: bytes = fields.raw(4, 4, grows=None)
        share: float = fields.f64(8, default=None)

    assert Plain().pack() == bytes(16)
    assert ms.hash_name("é", signed=None) == ms.hash_name("é") != ms.hash_name("é", signed=1)
    assert ms.records.stream_and_task(1, 2, expand_status=None) == (1, 2)
