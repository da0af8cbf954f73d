"""NodeBasicInfo and TensorInfo as one would write them with struct, ctypes, numpy and construct."""

import ctypes
import struct

import construct
import numpy as np

HEADER = [
    ("magic_number", "H"),
    ("level", "H"),
    ("type", "I"),
    ("thread_id", "I"),
    ("data_len", "I"),
    ("timestamp", "Q"),
]
NODE_FIELDS = [
    *HEADER,
    ("op_name", "Q"),
    ("task_type", "I"),
    ("op_type", "Q"),
    ("block_dim", "I"),
    ("op_flag", "I"),
]

NODE_STRUCT = struct.Struct("<" + "".join(code for _, code in NODE_FIELDS) + "12x")
NODE_DTYPE = np.dtype([*((name, "<" + code) for name, code in NODE_FIELDS), ("padding", "V12")])

_CTYPES = {"H": ctypes.c_uint16, "I": ctypes.c_uint32, "Q": ctypes.c_uint64}
_CONSTRUCT = {"H": construct.Int16ul, "I": construct.Int32ul, "Q": construct.Int64ul}
NODE_CONSTRUCT = construct.Struct(
    *(name / _CONSTRUCT[code] for name, code in NODE_FIELDS), construct.Padding(12)
).compile()


class NodeCtypes(ctypes.LittleEndianStructure):
    _pack_ = 1
    _layout_ = "ms"
    _fields_ = (*((n, _CTYPES[code]) for n, code in NODE_FIELDS), ("padding", ctypes.c_char * 12))


_TENSOR_STRUCTS = [struct.Struct(f"<HHIIIQQI{11 * n}I{44 * (5 - n)}x") for n in range(6)]
_ZEROS = [(0,) * (8 - rank) for rank in range(9)]


def pack_tensor_info(thread_id, timestamp, op_name, tensors):
    """One call of a precompiled struct, from tuples (tensor type, format, data type, shape)."""
    values = []
    for tensor_type, format, data_type, shape in tensors:
        values += (tensor_type, format, data_type)
        values += shape
        values += _ZEROS[len(shape)]
    count = len(tensors)
    return _TENSOR_STRUCTS[count].pack(
        0x5A5A, 10000, 1, thread_id, 12 + 44 * count, timestamp, op_name, count, *values
    )


def numpy_to_columns(buffer):
    records = np.frombuffer(buffer, NODE_DTYPE)
    columns = {name: records[name].copy() for name, _ in NODE_FIELDS}
    if (columns.pop("magic_number") != 0x5A5A).any():
        raise ValueError("bad magic")
    return columns


def numpy_from_columns(columns):
    records = np.zeros(len(columns["timestamp"]), NODE_DTYPE)
    records["magic_number"] = 0x5A5A
    for name, column in columns.items():
        records[name] = column
    return records.data
