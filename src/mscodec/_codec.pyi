from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import Any, Protocol, SupportsIndex, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Buffer, Self, dataclass_transform

from mscodec.errors import DecodeError

_Bytes = Buffer | NDArray[Any]

def flat_bytes(buffer: _Bytes, /) -> memoryview: ...
def hash_name(name: str | bytes | bytearray | memoryview, *, signed: bool = False) -> int: ...
def is_sequence(value: object, /) -> bool: ...
def join_variable(layout: Layout, heads: bytes, items: _Bytes, slack: _Bytes, /) -> bytes: ...
def split_variable(layout: Layout, buffer: _Bytes, /) -> tuple[bytearray, bytearray, bytearray]: ...
def name_tensor_values(
    part: str, enum: type[IntEnum], reader: Callable[[object], int | None]
) -> None: ...
def pack_many(records: Iterable[RecordBase], /) -> bytes: ...

# A dtype of PyTorch has no name in common with numpy's.
class _TorchType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...

class _Array(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...

_Shape = Iterable[SupportsIndex]
_DataType = int | str | np.dtype[Any] | type[np.generic] | _TorchType
_Arguments = (
    tuple[_Shape]
    | tuple[_Shape, _DataType]
    | tuple[_Shape, _DataType, int | str]
    | tuple[_Shape, _DataType, int | str, int | str]
)

@final
class Tensor:
    def __new__(
        cls,
        shape: _Shape = (),
        data_type: _DataType = 0,
        format: int | str = 2,
        tensor_type: int | str = 0,
    ) -> Self: ...
    @staticmethod
    def like(array: _Array, format: int | str = 2, tensor_type: int | str = 0) -> Tensor: ...
    @staticmethod
    def many(items: Iterable[_Arguments | _Array | Tensor], /) -> list[Tensor]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def raw_shape(self) -> tuple[int, ...]: ...
    @property
    def _stored_shape(self) -> tuple[int, ...]: ...
    @property
    def data_type(self) -> int: ...
    @property
    def format(self) -> int: ...
    @property
    def tensor_type(self) -> int: ...
    def replace(
        self,
        *,
        shape: _Shape = ...,
        data_type: _DataType = ...,
        format: int | str = ...,
        tensor_type: int | str = ...,
    ) -> Tensor: ...

@final
class Field:
    name: str
    kind: str
    offset: int
    size: int
    capacity: int
    shift: int
    width: int
    low: int
    high: int
    default: Any
    enum: Any
    item_type: Any
    is_name: bool
    is_flag: bool
    hidden: bool
    grows: bool
    count: str | None
    unit: int
    counter: Field | None
    def __new__(
        cls,
        kind: str,
        offset: int,
        size: int,
        *,
        capacity: int = 0,
        shift: int = 0,
        width: int = 0,
        limits: tuple[int, int] | None = None,
        default: object = None,
        enum: type[IntEnum] | None = None,
        item_type: type[RecordBase] | None = None,
        is_name: bool = False,
        is_flag: bool = False,
        hidden: bool = False,
        grows: bool = False,
        count: str | None = None,
        unit: int = 1,
    ) -> Self: ...
    def bind(self, name: str, counter: Field | None) -> None: ...

class RecordClass(type):
    _layout: Layout

@dataclass_transform(kw_only_default=True, frozen_default=True)
class RecordBase:
    def pack(self) -> bytes: ...
    def astuple(self) -> tuple[Any, ...]: ...
    def asdict(self) -> dict[str, Any]: ...
    def replace(self, **changes: Any) -> Self: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Layout:
    cls: Any
    name: str
    fields: tuple[Field, ...]
    size: int
    length_origin: int
    length: Field | None
    growing: Field | None
    variable: bool
    template: bytes
    def __new__(
        cls,
        record_class: RecordClass,
        size: int,
        fields: tuple[Field, ...],
        defaults: dict[str, Any],
        length: Field | None,
        length_origin: int,
        length_limit: int | None,
        /,
    ) -> Self: ...
    def show(self, names: tuple[str, ...]) -> None: ...
    def unpack(self, data: _Bytes, /) -> Any: ...
    def unpack_from(self, buffer: _Bytes, offset: int = 0) -> Any: ...

@final
class Schema:
    classes: tuple[Any, ...]
    stride: int
    def __new__(
        cls,
        default: type[RecordBase],
        choices: dict[int, Any] | None = None,
        key_offset: int = 0,
        key_size: int = 8,
        key_mask: int = ...,
        older_forms: dict[Any, Any] | None = None,
    ) -> Self: ...
    def unpack(self, data: _Bytes, /) -> Any: ...
    def decode(self, buffer: _Bytes, /) -> tuple[list[Any], int]: ...
    def scan(self, buffer: _Bytes, /, cls: type[RecordBase] | None = None) -> tuple[int, int]: ...
    def select(self, buffer: _Bytes, cls: type[RecordBase]) -> bytes: ...
    def error_at(self, buffer: _Bytes, at: int) -> DecodeError: ...

@final
class Transposer:
    output: bytes
    saw_spare: bool
    def __new__(
        cls,
        layout: Layout,
        rows: int,
        columns: Sequence[tuple[NDArray[Any], int, int, int]],
        buffer: _Bytes | None,
        template: bytes,
        spare_offsets: NDArray[np.intp],
        spare_masks: NDArray[np.uint64],
    ) -> Self: ...
    def gather(self, first: int, last: int) -> bool: ...
    def scatter(self, first: int, last: int) -> bool: ...
