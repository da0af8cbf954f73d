"""Any buffer will do, and none is kept or written to."""

import array
import contextlib
import ctypes
import mmap

import numpy as np
import pytest

import mscodec as ms

Node = ms.NodeBasicInfo
ONE = Node(thread_id=7, timestamp=2**63).pack()
READERS = {
    "unpack": lambda data: ms.unpack(data).pack(),
    "class unpack": lambda data: Node.unpack(data).pack(),
    "unpack_from": lambda data: Node.unpack_from(data).pack(),
    "unpack_many": lambda data: ms.pack_many(ms.unpack_many(data, "compact")),
    "class unpack_many": lambda data: ms.pack_many(Node.unpack_many(data)),
    "view": lambda data: Node.view(data).tobytes(),
    "to_columns": lambda data: Node.from_columns(**Node.to_columns(data)),
    "feed": lambda data: ms.pack_many(ms.Decoder("compact").feed(data)),
}
each_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)


def mapped(data):
    memory = mmap.mmap(-1, len(data))
    memory.write(data)
    return memory


BUFFERS = {
    "bytes": bytes,
    "bytearray": bytearray,
    "memoryview": memoryview,
    "misaligned": lambda data: memoryview(b"." + data)[1:],
    "reversed": lambda data: memoryview(data[::-1])[::-1],
    "mmap": mapped,
    "array": lambda data: array.array("I", data),
    "ctypes": lambda data: (ctypes.c_uint16 * 32).from_buffer_copy(data),
    "uint64": lambda data: np.frombuffer(data, np.uint64),
    "matrix": lambda data: np.frombuffer(data, np.uint8).reshape(8, 8),
    "fortran": lambda data: np.asfortranarray(np.frombuffer(data, np.uint8).reshape(8, 8)),
    "strided": lambda data: np.frombuffer(data, np.uint8).repeat(2)[::2],
    "structured": Node.view,
    "row": lambda data: Node.view(data)[0],
    "record": Node.unpack,
    "view of another class": ms.RuntimeTrack.view,
    "some fields in place": lambda data: Node.view(data)[["thread_id", "op_name"]],
    "a struct of one's own": lambda data: np.frombuffer(data, [("head", "V24"), ("data", "V40")]),
}


@each_reader
@pytest.mark.parametrize("make", BUFFERS.values(), ids=BUFFERS)
def test_every_kind(read, make):
    assert read(make(ONE)) == ONE


def test_some_rows_of_a_view_keep_their_padding():
    data = b"".join(Node(thread_id=i).pack()[:-1] + b"\xee" for i in range(4))
    assert ms.pack_many(Node.unpack_many(Node.view(data)[::2])) == data[:64] + data[128:192]


@each_reader
@pytest.mark.parametrize("value", ["text", 64, None, [ONE], np.array([None] * 8)], ids=type)
def test_what_is_no_buffer(read, value):
    with pytest.raises(ms.FieldTypeError, match="expected bytes or another buffer"):
        read(value)


def converted(dtype):
    """The values of ONE in another dtype, field by field."""
    source, result = Node.view(ONE), np.zeros(1, dtype)
    for name in set(source.dtype.names) & set(result.dtype.names):
        result[name] = source[name]
    return result


def retyped(**changes):
    parts = dict(sorted({**Node.dtype.fields, **changes}.items(), key=lambda item: item[1][1]))
    formats, offsets = zip(*parts.values(), strict=True)
    return np.dtype({"names": list(parts), "formats": formats, "offsets": offsets, "itemsize": 64})


SWAPPED = converted(Node.dtype.newbyteorder(">"))
MISLEADING = {
    "big-endian": SWAPPED,
    "its row": SWAPPED[0],
    "its memoryview": memoryview(SWAPPED),
    "big-endian, strided": SWAPPED.repeat(2)[::2],
    "big-endian words": np.frombuffer(ONE, "<u4").astype(">u4"),
    "big-endian subarray": np.zeros(1, [("words", ">u4", 16)]),
    "big-endian ctypes": (ctypes.c_uint32.__ctype_be__ * 16)(),
    "no padding": converted([(name, Node.dtype[name]) for name in Node.dtype.names]),
    "some fields": converted([("timestamp", "u8"), ("op_name", "u8")]).repeat(4),
    "one more field": converted([("rank", "u4"), *((n, Node.dtype[n]) for n in Node.dtype.names)]),
    "moved": converted(retyped(op_name=("u8", 36), op_type=("u8", 24))),
    "moved, in a memoryview": memoryview(converted(retyped(op_flag=("u4", 56)))),
    "floats": converted(retyped(timestamp=("f8", 16))),
    "objects in a memoryview": memoryview(np.array([None] * 8)),
    "text": np.str_("x" * 16),
    "a number": np.uint64(0x5A5A),
}


@each_reader
@pytest.mark.parametrize("value", MISLEADING.values(), ids=MISLEADING)
def test_what_would_be_misread(read, value):
    with pytest.raises(ms.FieldTypeError, match=r"big-endian|not in their places|expected bytes"):
        read(value)


@pytest.mark.parametrize("values", [np.array([7, 8], ">u2"), memoryview(np.array([7, 8], ">u8"))])
def test_a_big_endian_column_keeps_its_values(values):
    assert Node.from_columns(thread_id=values) == Node.from_columns(thread_id=[7, 8])


@each_reader
def test_a_closed_mmap(read):
    with mapped(ONE) as memory:
        pass
    with pytest.raises(ms.UsageError, match="mmap cannot be read"):
        read(memory)


@each_reader
@pytest.mark.parametrize("data", [bytes(65), bytes(64), ONE[:50]], ids=["long", "bad", "short"])
def test_an_error_does_not_keep_an_mmap_open(read, data):
    with contextlib.suppress(ms.DecodeError), mapped(data) as memory:
        read(memory)
    assert memory.closed


def test_a_view_shares_the_bytes_and_nothing_else_does():
    data = bytearray(ONE)
    record, columns, view = Node.unpack(data), Node.to_columns(data), Node.view(data)
    view["thread_id"] = 9
    assert Node.unpack(data).thread_id == 9
    assert record.thread_id == columns["thread_id"][0] == 7
    assert not Node.view(ONE).flags.writeable and memoryview(record).readonly


def test_nothing_gives_nothing():
    assert Node.unpack_many(b"") == [] and len(Node.view(b"")) == 0
    assert Node.to_columns(b"")["op_name"].shape == (0,)
    assert Node.from_columns(thread_id=[]) == ms.pack_many([]) == b""
