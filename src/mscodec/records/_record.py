"""Record, the base of every record class, and the metaclass that turns fields into a layout."""

from __future__ import annotations

import inspect
import operator
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mscodec._codec import Field, Layout, RecordBase, RecordClass, Schema, split_variable
from mscodec.errors import UsageError
from mscodec.records import _registry
from mscodec.records._anatomy import Anatomy, bit_span

if TYPE_CHECKING:
    from typing_extensions import Self

    from mscodec._codec import _Bytes

#: The most `data_len` that a variable record may have. The collector stops at 65,512.
VARIABLE_LIMIT = 1 << 20
PAYLOAD_OFFSET = 24


class RecordType(RecordClass):
    """Takes the class keywords `size`, `tag`, `level`, `type`, `data_len` and `family`."""

    record_size: int
    record_family: str | None
    record_tag: str | None
    record_fields: tuple[str, ...]
    _defaults: dict[str, Any]
    _anatomy: Anatomy
    _schema: Schema

    def __new__(
        metaclass, name: str, bases: tuple[type, ...], body: dict[str, Any], **keywords: Any
    ) -> RecordType:
        # A class made by a call would get this module as its own, and pass for the vendor's.
        body = {"__slots__": (), "__module__": sys._getframe(1).f_globals.get("__name__"), **body}
        cls = super().__new__(metaclass, name, bases, body)
        if RecordBase not in bases:
            cls._declare({k: v for k, v in body.items() if isinstance(v, Field)}, **keywords)
        return cls

    def __init__(cls, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments)

    def _declared(cls) -> Anatomy:
        if cls._layout is None:
            raise UsageError(f"{cls.__name__} has no layout: use one of the record classes")
        return cls._anatomy

    @property
    def dtype(cls) -> np.dtype[np.void]:
        """The numpy dtype of one record; of a variable record, of its fixed part."""
        return cls._anatomy.dtype

    @property
    def __signature__(cls) -> inspect.Signature:
        """For `help`, and for completion in notebooks."""
        blank = cls._layout and cls._layout.unpack(cls._layout.template)
        kind = inspect.Parameter.KEYWORD_ONLY
        return inspect.Signature(
            [inspect.Parameter(n, kind, default=getattr(blank, n)) for n in cls.record_fields]
        )

    def _declare(
        cls,
        own: dict[str, Field],
        size: int | None = None,
        family: str | None = None,
        tag: str | None = None,
        **defaults: int,
    ) -> None:
        parent = next(base for base in cls.__bases__ if isinstance(base, RecordType))
        inherited = parent._layout.fields if parent._layout else ()
        # Declared fields take the place of a family's opaque payload.
        fields = {f.name: f for f in inherited if not (own and f.name == "data")} | own
        for name, field in own.items():
            if hasattr(Record, name) or hasattr(RecordType, name):
                raise UsageError(f"{cls.__name__}.{name}: every record has an attribute so named")
            if field.count and field.count not in fields:
                raise UsageError(f"{cls.__name__}.{name}: no count field {field.count!r}")
            field.bind(name, fields.get(field.count or ""))
        if unknown := defaults.keys() - fields.keys():
            raise UsageError(f"{cls.__name__}: unknown class keyword {unknown.pop()!r}")
        ordered = tuple(sorted(fields.values(), key=lambda f: (f.offset, f.width > 0, f.shift)))

        cls.record_family = family or parent.record_family
        cls.record_tag = tag or parent.record_tag
        variable = cls.record_family == "variable"
        if family not in (None, *_registry.FAMILIES):
            known = ", ".join(_registry.FAMILIES)
            raise UsageError(f"{cls.__name__}: a family is one of {known}; not {family!r}")
        if size is not None and parent.record_family in ("api_event", *_registry.INFO_FAMILIES):
            raise UsageError(f"{cls.__name__} has the size of its family: leave `size` out")
        cls.record_size = ordered[-1].offset if variable and ordered else size or parent.record_size
        if cls.record_size <= 0:
            raise UsageError(f"{cls.__name__} needs a size: class {cls.__name__}(Record, size=...)")
        length = fields.get("data_len") if cls.record_family in _registry.INFO_FAMILIES else None
        cls._defaults = {name: v for name, v in parent._defaults.items() if name not in own}
        if length and own:
            end = max(f.offset + f.size * (f.capacity or 1) for f in ordered)
            cls._defaults["data_len"] = max(0, min(end, cls.record_size) - PAYLOAD_OFFSET)
        cls._defaults |= {name: f.default for name, f in own.items() if f.default} | defaults

        limit = VARIABLE_LIMIT if variable else None
        layout = Layout(cls, cls.record_size, ordered, cls._defaults, length, PAYLOAD_OFFSET, limit)
        cls._anatomy, cls._schema = Anatomy(layout), Schema(layout.cls)
        _refuse_overlaps(cls._anatomy)
        cls.record_fields = tuple(cls._anatomy.shown)
        # Bound once here, these cost no method lookup on each call.
        for method in ("unpack", "unpack_from"):
            setattr(cls, method, getattr(layout, method))
        has_id = "type" in defaults and cls._defaults.get("level")
        _registry.register(cls, tag, (cls._defaults["level"], defaults["type"]) if has_id else None)


def _refuse_overlaps(anatomy: Anatomy) -> None:
    taken = 0
    for field in anatomy.layout.fields:
        if field not in anatomy.words:
            bits = bit_span(field, 1 if field is anatomy.tail else None)
            if taken & bits:
                raise UsageError(
                    f"{anatomy.layout.name}.{field.name} overlaps another field; "
                    "offsets count from the start of the record"
                )
            taken |= bits


class Record(RecordBase, metaclass=RecordType):
    """An immutable record. It is its bytes, and reads its fields from them on demand."""

    #: Bytes in one record; in a variable record, before its trailing array.
    record_size: ClassVar[int] = 0
    #: `api_event`, `compact`, `additional`, `variable` or `device`; None for a bare struct.
    record_family: ClassVar[str | None] = None
    #: The part of a file's name that says it holds these records.
    record_tag: ClassVar[str | None] = None
    #: The fields as reprs, columns and dumps list them.
    record_fields: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}

    @classmethod
    def unpack(cls, data: _Bytes, /) -> Self:
        """The record that `data` holds, whatever its level and type."""
        raise UsageError("Record has no layout: use mscodec.unpack, or a record class")

    @classmethod
    def unpack_from(cls, buffer: _Bytes, offset: int = 0) -> Self:
        """The record that starts at `offset` of `buffer`."""
        raise UsageError("Record has no layout: use mscodec.unpack, or a record class")

    @classmethod
    def unpack_many(cls, buffer: _Bytes, /) -> list[Self]:
        """All the records in `buffer`, each as this class."""
        cls._declared()
        return _registry.decode_all(cls._schema, buffer)

    @classmethod
    def view(cls, buffer: _Bytes, /) -> NDArray[np.void]:
        """A structured array over the bytes, with no copy. Only the length is checked."""
        from mscodec.records import _columns  # as those who only pack records can do without

        return _columns.view(cls._declared(), buffer)

    @classmethod
    def to_columns(
        cls, buffer: _Bytes, /, fields: Iterable[str] | None = None
    ) -> dict[str, NDArray[Any]]:
        """Check the records in `buffer`, and give a contiguous array for each field.

        Without `fields`, a column `spare` is added if any bit outside the fields is set,
        so that `from_columns` gives back the same bytes.
        """
        from mscodec.records import _columns

        return _columns.to_columns(cls._declared(), buffer, fields)

    @classmethod
    def from_columns(cls, /, **columns: Any) -> bytes:
        """Check the columns and pack them. A single value stands for every row."""
        from mscodec.records import _column_packing

        return _column_packing.from_columns(cls._declared(), columns)

    @property
    def spare(self) -> bytes:
        """The bytes that the fields do not fill, with the fields' own bits cleared."""
        anatomy = type(self)._anatomy
        head, _, slack = (
            split_variable(anatomy.layout, self) if anatomy.tail else (self.pack(), b"", b"")
        )
        data = np.frombuffer(head, np.uint8)
        return bytes((data & anatomy.spare_mask)[anatomy.spare_bytes]) + slack

    def __replace__(self, /, **changes: Any) -> Self:
        return self.replace(**changes)

    def __repr__(self) -> str:
        values = [f"{name}={getattr(self, name)!r}" for name in self.record_fields]
        if any(self.spare):
            values.append(f"spare={self.spare.rstrip(bytes(1))!r}")
        return f"{type(self).__name__}({', '.join(values)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.methodcaller("unpack", self.pack()), (type(self),)
