"""Records, and the durations of kernels, as one would get them without mscodec."""

import ctypes
import json
import struct
from bisect import bisect_right
from collections import defaultdict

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
NODE_VALUES = struct.Struct(NODE_STRUCT.format.replace("<H", "<2x"))  # without the magic number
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


_HEAD = struct.Struct("<HHIIIQQI").pack
_TENSOR_OF_RANK = [struct.Struct(f"<{3 + rank}I{32 - 4 * rank}x").pack for rank in range(9)]
_UNUSED = [bytes(44 * (5 - count)) for count in range(6)]
_DIMS = struct.Struct("<32xI" + "12x8I" * 5).unpack


def pack_tensor_info(thread_id, timestamp, op_name, tensors):
    """From tuples (shape, data type, format, tensor type). One call for all of them is slower."""
    count = len(tensors)
    record = _HEAD(0x5A5A, 10000, 1, thread_id, 12 + 44 * count, timestamp, op_name, count)
    for shape, data_type, format, tensor_type in tensors:
        record += _TENSOR_OF_RANK[len(shape)](tensor_type, format, data_type, *shape)
    return record + _UNUSED[count]


class PackByRanks(dict):
    """For a caller that knows how many tensors it has: a struct for each list of their ranks."""

    def __missing__(self, ranks):
        tensors = "".join(f"{3 + rank}I{32 - 4 * rank}x" for rank in ranks)
        self[ranks] = struct.Struct(f"<HHIIIQQI{tensors}{44 * (5 - len(ranks))}x").pack
        return self[ranks]


def unpack_shapes(data):
    values = _DIMS(data)
    return [
        values[at : at + 8] if values[at + 7] else values[at : values.index(0, at)]
        for at in range(1, 1 + 8 * values[0], 8)
    ]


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


_API, _TRACK = struct.Struct("<2xHI4x4xQQQ"), struct.Struct("<16xQ2xHH34x")
_LOG = struct.Struct("<H2xHHQ48x")
_NODE_LEVEL = 10000


def kernel_durations(folder):
    """By name, the durations in ns: the script that a tuner writes for one thread on one 910B.

    It checks nothing, and knows no shapes, counters, clocks or wraps of ids.
    """

    def read(pattern):
        return b"".join(path.read_bytes() for path in sorted(folder.glob(f"PROF_*/{pattern}")))

    lines = read("host/data/*hash_dic.slice_*[0-9]").decode().splitlines()
    names = {int(key): name for key, _, name in (line.partition(":") for line in lines)}
    tick_ns = 1000 / float(
        json.loads(read("device_*/info.json.?"))["DeviceInfo"][0]["hwts_frequency"]
    )
    calls = _API.iter_unpack(read("host/data/*api_event.data.slice_*[0-9]"))
    spans = sorted(
        (begin, end, item) for level, _, begin, end, item in calls if level == _NODE_LEVEL
    )
    begins, launched = [span[0] for span in spans], {}
    for tick, stream, task in _TRACK.iter_unpack(read("host/data/*task_track.slice_*[0-9]")):
        begin, end, item = spans[bisect_right(begins, tick) - 1]
        if begin <= tick <= end:
            launched[stream, task] = names[item]
    began, durations = {}, defaultdict(list)
    for word, stream, task, tick in _LOG.iter_unpack(read("device_*/data/stars_soc*slice_*[0-9]")):
        if word & 0x3F == 0:
            began[stream, task] = tick
        elif (stream, task) in launched:
            durations[launched[stream, task]].append((tick - began[stream, task]) * tick_ns)
    return durations
