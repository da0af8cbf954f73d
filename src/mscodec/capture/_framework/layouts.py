"""The records of each file in FRAMEWORK, in the six layouts that torch_npu has had.

A *framed* record is an item (a u16 tag, a u32 length, the bytes) that holds a fixed part and then
an item for each text. A *plain* record is a fixed part alone.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

ITEM_HEADER = struct.Struct("<HI")
OPS, MARKS, MEMORY = "torch.op_range", "torch.op_mark", "torch.memory_usage"
TRACER, TRACER_NAMES, PAUSES = (
    "torch.python_tracer_func",
    "torch.python_tracer_hash",
    "torch.gc_record",
)


class Layout(NamedTuple):
    #: The first of the six that writes the file in this way.
    number: int
    #: None for a plain file.
    tag: int | None
    fixed: np.dtype[np.void]
    #: By tag. The first is the one that every record has.
    texts: Mapping[int, str]


class FileFormat(NamedTuple):
    #: What `dump` calls its records.
    record: str
    #: The latest first.
    layouts: tuple[Layout, ...]


def _layout(number: int, tag: int | None, fixed: str, texts: str = "", first: int = 0) -> Layout:
    """`fixed` has a `name:type` for each field, and the tags of `texts` count up from `first`."""
    fields = [(name, f"<{kind}") for name, kind in (field.split(":") for field in fixed.split())]
    return Layout(number, tag, np.dtype(fields), dict(enumerate(texts.split(), first)))


_THREAD = "thread_id:u8 process_id:u8"
_OP = "start:i8 end:i8 sequence:i8 process_id:u8 thread_id:u8 end_thread_id:u8 forward_thread:u8"
_SCOPED_OP = f"{_OP} scope:u1 is_async:u1"
_MARK = f"time:i8 kind:u8 correlation_id:u8 {_THREAD}"
_BLOCK = "address:i8 time:i8 size:i8 allocated:i8 reserved:i8"
_DEVICE = "device_type:i1 device_index:i1"
_STREAM_BLOCK = f"{_BLOCK} active:i8 stream:i8 {_DEVICE}"

FORMATS = {
    OPS: FileFormat(
        "TorchOpRange",
        (
            _layout(
                5, 1, _SCOPED_OP, "name types shapes tensors lists scalars stack modules extra", 2
            ),
            _layout(4, 1, _SCOPED_OP, "name types shapes tensors scalars stack modules extra", 3),
            _layout(1, 1, f"{_OP} is_async:u1", "name types shapes stack modules extra", 3),
        ),
    ),
    MARKS: FileFormat(
        "TorchOpMark", (_layout(5, 2, _MARK, "name", 1), _layout(1, 1, _MARK, "name", 2))
    ),
    MEMORY: FileFormat(
        "TorchMemoryUsage",
        (
            _layout(6, 3, f"{_STREAM_BLOCK} component:u1 kind:u1 allocator:u1 {_THREAD}"),
            _layout(5, 3, f"{_STREAM_BLOCK} kind:u1 allocator:u1 {_THREAD}"),
            _layout(3, 1, f"{_STREAM_BLOCK} kind:u1 allocator:u1 {_THREAD}"),
            _layout(2, 1, f"{_STREAM_BLOCK} kind:u1 {_THREAD}"),
            _layout(1, 1, f"{_BLOCK} {_DEVICE} {_THREAD}"),
        ),
    ),
    TRACER: FileFormat("TorchPythonCall", (_layout(4, None, f"time:u8 {_THREAD} key:u8 kind:u1"),)),
    TRACER_NAMES: FileFormat(
        "TorchPythonName", (_layout(5, 4, "key:u8", "name", 1), _layout(4, 1, "key:u8", "name", 2))
    ),
    PAUSES: FileFormat("TorchGcRecord", (_layout(4, None, "process_id:u8 start:u8 end:u8"),)),
}
