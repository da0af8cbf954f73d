"""What follows from a layout: the fields that people see, the dtype, and the spare bits."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Field, Layout
from mscodec._lazy import cached_property
from mscodec.errors import FieldTypeError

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


def is_constant(field: Field) -> bool:
    return field.kind == "unsigned" and field.low == field.high


def bit_span(field: Field, size: int | None = None) -> int:
    """The field's bits, or those of its first `size` bytes, in a record read as one integer."""
    if size is None:
        size = field.size * (field.capacity or 1)
    return ((1 << (field.width or 8 * size)) - 1) << (8 * field.offset + field.shift)


class Anatomy:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.tail: Field | None = layout.growing if layout.variable else None
        split = {f.offset: f.shift // 8 for f in reversed(layout.fields) if f.width}  # first bytes
        #: Whole-byte fields, without the trailing array of a variable record.
        self.stored = [f for f in layout.fields if not f.width and f is not self.tail]
        #: Those that bit fields stand for.
        self.words = [f for f in self.stored if split.get(f.offset, 8) < min(f.size, 8)]
        self.shown = {f.name: f for f in layout.fields if not f.hidden and f not in self.words}
        self.counters = [field.counter for field in layout.fields if field.counter]
        self._by_name = {field.name: field for field in layout.fields}

    def field(self, name: str) -> Field:
        if not isinstance(name, str) or name not in self._by_name:
            message = f"{self.layout.name} has no field {name!r}; it has {', '.join(self.shown)}"
            raise FieldTypeError(message, self.layout.name, name)
        return self._by_name[name]

    @cached_property
    def dtype(self) -> np.dtype[np.void]:
        return np.dtype(
            {
                "names": [field.name for field in self.stored],
                "formats": [np.dtype((item_dtype(f), item_shape(f))) for f in self.stored],
                "offsets": [field.offset for field in self.stored],
                "itemsize": self.layout.size,
            }
        )

    @cached_property
    def spare_mask(self) -> NDArray[np.uint8]:
        """For each byte, the bits that belong to no field."""
        size = self.layout.size
        spare = (1 << 8 * size) - 1
        for field in self.layout.fields:
            if field not in self.words and field is not self.tail:
                spare &= ~bit_span(field)
        return np.frombuffer(spare.to_bytes(size, "little"), np.uint8)

    @cached_property
    def spare_bytes(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.spare_mask)

    @cached_property
    def spare_words(self) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """The spare bits as few 8-byte words: their offsets and their masks."""
        last = self.layout.size - 8
        offsets = sorted({min(int(at) // 8 * 8, last) for at in self.spare_bytes if last >= 0})
        masks = [int.from_bytes(self.spare_mask[at : at + 8].tobytes(), "little") for at in offsets]
        return np.array(offsets, np.intp), np.array(masks, np.uint64)
