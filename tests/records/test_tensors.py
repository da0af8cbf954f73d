"""Every way to make a Tensor, against a reference in plain `struct`."""

import enum
import pickle
import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.records import format_name

EDGES = [0, 256, 257, 2**30 - 1, 2**30, 2**32 - 3, 2**32 - 2, 2**32 - 1]
words = st.sampled_from(EDGES) | st.integers(0, 64) | st.integers(0, 2**32 - 1)
shapes = st.lists(words | st.sampled_from([-1, -2]), max_size=8)
PARTS = ("shape", "data_type", "format", "tensor_type")
# From the vendor's list of types, and numpy's.
DTYPES = {
    "float32": 0, "float16": 1, "int8": 2, "int32": 3, "uint8": 4, "int16": 6, "uint16": 7,
    "uint32": 8, "int64": 9, "uint64": 10, "float64": 11, "bool": 12, "complex64": 16,
    "complex128": 17,
}  # fmt: skip


class Size(tuple):
    """As torch.Size."""


class dtype:
    """As torch.dtype, which has no name but prints one."""

    def __init__(self, name):
        self.text = f"torch.{name}"

    def __repr__(self):
        return self.text


def stored(tensor):
    return ms.TensorInfo(tensors=[tensor]).pack()[36:80]


def reference(shape, data_type=0, format=2, tensor_type=0):
    dims = [dim % 2**32 for dim in shape] + [0] * (8 - len(shape))
    return struct.pack("<11I", tensor_type, format, data_type, *dims)


@given(
    shape=shapes,
    parts=st.tuples(words, words, words),
    by_place=st.integers(0, 4),
    holder=st.sampled_from([tuple, list, Size, iter, lambda dims: np.array(dims, np.int64)]),
    number=st.sampled_from([int, np.uint32]),
)
def test_any_call_gives_the_same_tensor(shape, parts, by_place, holder, number):
    values = (holder(shape), *map(number, parts))
    # Not the strings that Python has interned.
    keywords = {"".join(list(name)): value for name, value in zip(PARTS, values, strict=True)}
    tensor = ms.Tensor(*values[:by_place], **dict(reversed(list(keywords.items())[by_place:])))
    assert stored(tensor) == reference(shape, *parts)
    assert tuple(getattr(tensor, name) for name in PARTS) == (tuple(shape), *parts)
    for same in (pickle.loads(pickle.dumps(tensor)), tensor.replace()):
        assert stored(same) == stored(tensor) and len(same.shape) == len(shape)
        assert same == tensor and hash(same) == hash(tensor)


@given(rows=st.lists(st.tuples(shapes, words, words, words), max_size=5), used=st.integers(1, 4))
def test_many_tensors_from_tuples(rows, used):
    tensors = ms.Tensor.many(row[:used] for row in rows)
    assert [stored(tensor) for tensor in tensors] == [reference(*row[:used]) for row in rows]


@given(
    shape=st.lists(st.integers(0, 3), max_size=8),
    name=st.sampled_from(sorted(DTYPES)),
    spell=st.sampled_from([str, str.upper, np.dtype, lambda n: np.dtype(n).type, dtype]),
)
def test_dtypes_and_arrays(shape, name, spell):
    expected = reference(shape, DTYPES[name])
    array = np.zeros(shape, name)
    foreign = SimpleNamespace(shape=Size(shape), dtype=spell(name))
    for _ in range(2):  # the second time, the name is known
        assert stored(ms.Tensor(shape, spell(name))) == expected
        assert stored(ms.Tensor.like(array)) == stored(ms.Tensor.like(foreign)) == expected
    assert [stored(t) for t in ms.Tensor.many([array, foreign, ms.Tensor.like(array)])] == [
        expected
    ] * 3


@given(
    kind=st.sampled_from(ms.DataType),
    format=st.sampled_from([f for f in ms.Format if f < 256]),
    sub_format=st.sampled_from([0, 1, 0xFFFF]),
    side=st.sampled_from(ms.TensorType),
    case=st.sampled_from([str, str.lower]),
)
def test_names_as_the_tables_print_them(kind, format, sub_format, side, case):
    format |= sub_format << 8
    tensor = ms.Tensor([2], case(str(kind)), case(format_name(format)), case(side.name))
    assert stored(tensor) == reference([2], kind, format, side)
    assert tensor.data_type is kind and tensor.tensor_type is side


@pytest.mark.parametrize(
    ("name", "number"),
    [("bfloat16", 27), ("bf16", 27), ("DT_FLOAT", 0), ("float", 0), ("float8_e4m3fn", 36)],
)
def test_other_names_of_data_types(name, number):
    assert ms.Tensor((), name).data_type == ms.Tensor((), dtype(name)).data_type == number


def test_an_array_with_a_format_and_a_dim_that_is_not_known():
    tensor = ms.Tensor.like(SimpleNamespace(shape=[None, 3], dtype="int8"), "FRACTAL_NZ", "output")
    assert stored(tensor) == reference([-1, 3], 2, 29, 1)


def test_a_tensor_keeps_its_shape_when_the_list_changes():
    shape = [1, 2]
    tensor = ms.Tensor(shape)
    shape[0] = 9
    assert tensor.shape == (1, 2)


def test_a_known_name_lets_no_other_type_pass():
    assert ms.Tensor((), np.dtype("float64")).data_type == 11
    for wrong in (float, 1.0, True, None, b"int8", [1], enum.Enum("E", "A").A):
        with pytest.raises(ms.FieldTypeError, match="Tensor.data_type must be an integer"):
            ms.Tensor((), wrong)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.Tensor((), "flaot16"), "data_type has no value named 'flaot16'.* FLOAT16"),
        (lambda: ms.Tensor((), np.dtype("M8[s]")), "data_type has no value named 'datetime64"),
        (lambda: ms.Tensor((), format="NZ"), "format has no value named 'NZ'"),
        (lambda: ms.Tensor((), format="ND:65536"), "format has no value named"),
        (lambda: ms.Tensor((), format=np.dtype("i4")), "format must be an integer"),
        (lambda: ms.Tensor((), tensor_type="in"), "tensor_type has no value named 'in'"),
        (lambda: ms.Tensor(np.ones((2, 2), int)), "use Tensor.like"),
        (lambda: ms.Tensor(np.ones(2)), "use Tensor.like"),
        (lambda: ms.Tensor((), dtype=1), "no field 'dtype'; it has shape, data_type"),
        (lambda: ms.Tensor((), shape=()), "shape is given twice"),
        (lambda: ms.Tensor((), 0, 0, 0, 0), "at most 4 arguments, not 5"),
        (lambda: ms.Tensor.like([1, 2]), "an array, with shape and dtype; not list"),
        (lambda: ms.Tensor.many(np.ones((2, 2))), "takes a list, not ndarray"),
        (lambda: ms.Tensor.many([(8, 128)]), "shape must be a sequence of integers, not int"),
    ],
)
def test_refusals_name_the_field(call, message):
    with pytest.raises(ms.FieldTypeError, match=message):
        call()


def test_a_wrong_data_type_is_told_what_would_do():
    with pytest.raises(ms.FieldTypeError, match="a DataType, a dtype or a name, not float"):
        ms.Tensor((2,), float)
