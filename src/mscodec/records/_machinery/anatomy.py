"""What follows from a layout: the fields that people see, and those that are stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mscodec._codec import Field, Layout
from mscodec._lazy import cached_property
from mscodec.errors import FieldTypeError

if TYPE_CHECKING:
    from mscodec.records._machinery.dtypes import Dtypes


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
    def dtypes(self) -> Dtypes:
        from mscodec.records._machinery.dtypes import Dtypes  # late: it needs numpy

        spare = (1 << 8 * self.layout.size) - 1
        for field in self.layout.fields:
            if field not in self.words and field is not self.tail:
                spare &= ~bit_span(field)
        return Dtypes(self.layout.size, self.stored, spare)
