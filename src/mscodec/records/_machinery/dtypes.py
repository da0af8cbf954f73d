"""A layout in numpy's terms. Records work without numpy, so this is imported on first use."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._codec import Field

TENSOR_DTYPE = np.dtype(
    [("tensor_type", "<u4"), ("format", "<u4"), ("data_type", "<u4"), ("shape", "<u4", (8,))]
)


def item_dtype(field: Field) -> np.dtype[Any]:
    if field.kind == "nested":
        nested: np.dtype[Any] = field.item_type.dtype
        return nested
    if field.kind == "tensor":
        return TENSOR_DTYPE
    if field.kind == "raw":
        return np.dtype("u1")
    code = {"unsigned": "<u", "signed": "<i", "float": "<f", "text": "S"}[field.kind]
    return np.dtype(f"{code}{field.size}")


def item_shape(field: Field) -> tuple[int, ...]:
    if field.capacity:
        return (field.capacity,)
    return (field.size,) if field.kind == "raw" else ()


class Dtypes:
    """Of a record of `size` bytes. `spare` has its bits that belong to no field."""

    def __init__(self, size: int, stored: list[Field], spare: int) -> None:
        self.record: np.dtype[np.void] = np.dtype(
            {
                "names": [field.name for field in stored],
                "formats": [np.dtype((item_dtype(f), item_shape(f))) for f in stored],
                "offsets": [field.offset for field in stored],
                "itemsize": size,
            }
        )
        self.spare_mask = np.frombuffer(spare.to_bytes(size, "little"), np.uint8)
        self.spare_bytes = np.flatnonzero(self.spare_mask)
        offsets = sorted({min(int(at) // 8 * 8, size - 8) for at in self.spare_bytes if size >= 8})
        masks = [int.from_bytes(self.spare_mask[at : at + 8].tobytes(), "little") for at in offsets]
        #: The spare bits as few 8-byte words: their offsets and their masks.
        self.spare_words = np.array(offsets, np.intp), np.array(masks, np.uint64)

    def spare(self, head: bytes | bytearray) -> bytes:
        return bytes((np.frombuffer(head, np.uint8) & self.spare_mask)[self.spare_bytes])
