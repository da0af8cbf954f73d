"""Record, the base of every record class, and its metaclass."""

from __future__ import annotations

import inspect
import operator
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from mscodec._codec import RecordBase, RecordClass, Schema, split_variable
from mscodec.errors import UsageError
from mscodec.records._machinery import registry
from mscodec.records._machinery.anatomy import Anatomy
from mscodec.records._machinery.declaration import Declaration
from mscodec.records._machinery.framing import Framing

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Self

    from mscodec._codec import _Bytes
    from mscodec.records._machinery.family import Family


class RecordType(RecordClass):
    """Takes the class keywords `size`, `family`, `tag` and `platforms`, and fields' defaults."""

    record_size: int
    record_tag: str | None
    record_fields: tuple[str, ...]
    _defaults: dict[str, Any]
    _anatomy: Anatomy
    _schema: Schema

    def __new__(
        metaclass, name: str, bases: tuple[type, ...], body: dict[str, Any], /, **keywords: Any
    ) -> RecordType:
        # A class made by a call would get this module as its own, and pass for the vendor's.
        body = {"__slots__": (), "__module__": sys._getframe(1).f_globals.get("__name__"), **body}
        if RecordBase in bases:
            return super().__new__(metaclass, name, bases, body)
        declaration = Declaration(keywords)
        try:
            cls = super().__new__(metaclass, name, bases, {"__declaration__": declaration, **body})
        except RuntimeError:  # before 3.12, Python wraps whatever `__set_name__` raises
            if declaration.error is None:
                raise
            raise declaration.error from None
        registry.register(cls, declaration.tags, declaration.identity, declaration.platforms)
        return cls

    def __init__(cls, /, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments)

    def _declared(cls) -> Anatomy:
        if cls._layout is None:
            raise UsageError(f"{cls.__name__} has no layout: use one of the record classes")
        return cls._anatomy

    @property
    def dtype(cls) -> np.dtype[np.void]:
        """The numpy dtype of one record; of a variable record, of its fixed part."""
        return cls._anatomy.dtypes.record

    @property
    def __signature__(cls) -> inspect.Signature:
        """For `help`, and for completion in notebooks."""
        if cls._layout is None:
            return inspect.Signature()
        blank, kind = cls._layout.unpack(cls._layout.template), inspect.Parameter.KEYWORD_ONLY
        return inspect.Signature(
            [inspect.Parameter(n, kind, default=getattr(blank, n)) for n in cls.record_fields]
        )


class Record(RecordBase, metaclass=RecordType):
    """An immutable record. It is its bytes, and reads its fields from them on demand."""

    #: Bytes in one record; in a variable record, before its trailing array.
    record_size: ClassVar[int] = 0
    #: `api_event`, `compact`, `additional`, `variable` or `device`; None for a bare struct.
    record_family: ClassVar[Family | None] = None
    #: The part of a file's name that says it holds these records.
    record_tag: ClassVar[str | None] = None
    #: The fields as reprs, columns and dumps list them.
    record_fields: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _framing: ClassVar[Framing] = Framing()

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
        return registry.decode_all(cls._schema, buffer)

    @classmethod
    def view(cls, buffer: _Bytes, /) -> NDArray[np.void]:
        """A structured array over the bytes, with no copy. Only the length is checked."""
        from mscodec.records._machinery import columns  # late: only columns need it

        return columns.view(cls._declared(), buffer)

    @classmethod
    def to_columns(
        cls, buffer: _Bytes, /, fields: Iterable[str] | None = None
    ) -> dict[str, NDArray[Any]]:
        """Check the records in `buffer`, and give a contiguous array for each field.

        Without `fields`, a column `spare` is added if any bit outside the fields is set,
        so that `from_columns` gives back the same bytes.
        """
        from mscodec.records._machinery import columns

        return columns.to_columns(cls._declared(), buffer, fields)

    @classmethod
    def from_columns(cls, /, **columns: Any) -> bytes:
        """Check the columns and pack them. A single value stands for every row."""
        from mscodec.records._machinery import column_packing

        return column_packing.from_columns(cls._declared(), columns)

    @property
    def spare(self) -> bytes:
        """The bytes that the fields do not fill, with the fields' own bits cleared."""
        anatomy = type(self)._anatomy
        head, _, slack = (
            split_variable(anatomy.layout, self) if anatomy.tail else (bytes(self), b"", b"")
        )
        return anatomy.dtypes.spare(head) + slack

    def __replace__(self, /, **changes: Any) -> Self:
        return self.replace(**changes)

    def __repr__(self) -> str:
        values = [f"{name}={getattr(self, name)!r}" for name in self.record_fields]
        if any(self.spare):
            values.append(f"spare={self.spare.rstrip(bytes(1))!r}")
        return f"{type(self).__name__}({', '.join(values)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.methodcaller("unpack", bytes(self)), (type(self),)
