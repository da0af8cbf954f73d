"""A record as plain JSON values and back, losing no bit."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from mscodec._codec import Field, Tensor
from mscodec.errors import FieldError, FieldTypeError
from mscodec.records._host.enums import RuntimeTaskType
from mscodec.records._host.tensor_enums import DataType, Format, TensorType
from mscodec.records._machinery.anatomy import Anatomy, bit_span
from mscodec.records._machinery.enumeration import VendorEnum
from mscodec.records._machinery.record import Record

#: Ends the key of a label that stands beside a number. Labels are never packed.
LABEL = "_text"
#: The key of the bits that no field shows, as {offset: hex}.
UNUSED = "unused"

#: Gives the label for a field's value in a record, if it has one.
Labeller = Callable[[Any, Field, Any], Any]

_TENSOR_ENUMS: dict[str, type[VendorEnum]] = {
    "tensor_type": TensorType,
    "format": Format,
    "data_type": DataType,
}


def to_json(record: Record, label: Labeller) -> dict[str, Any]:
    result: dict[str, Any] = {}
    plan = _plan(type(record))
    for name, field, is_plain, has_label in plan.steps:
        value = getattr(record, name)
        if is_plain:
            result[name] = value
        elif field.capacity and field.kind != "raw":
            result[name] = [_item_to_json(field, item, label) for item in value]
        else:
            result[name] = _item_to_json(field, value, label)
        if has_label and (text := label(record, field, value)) is not None:
            result[name + LABEL] = text
    if unused := int.from_bytes(record, "little") & ~_shown_bits(record, plan):
        runs = re.finditer(
            rb"[^\0]+(?:\0{1,7}[^\0]+)*", unused.to_bytes(len(bytes(record)), "little")
        )
        result[UNUSED] = {str(run.start()): run[0].hex() for run in runs}
    return result


def from_json(cls: Any, values: Mapping[str, Any]) -> Record:
    fields = {}
    for name, value in values.items():
        field = cls._anatomy.shown.get(name)
        if field is not None and field.capacity and field.kind != "raw" and type(value) is list:
            fields[name] = [_item_from_json(cls, field, item) for item in value]
        elif field is not None:
            fields[name] = _item_from_json(cls, field, value)
        elif name != UNUSED and name.removesuffix(LABEL) not in cls._anatomy.shown:
            fields[name] = value  # the constructor knows it, or says that it does not
    record: Record = cls(**fields)
    if type(record) is not cls:
        message = f"{cls.__name__} cannot hold this many tensors: use {type(record).__name__}"
        raise FieldError(message, cls.__name__, "tensors")
    return _with_unused(record, values[UNUSED]) if UNUSED in values else record


class _Plan:
    """How the records of one class are shown."""

    def __init__(self, anatomy: Anatomy) -> None:
        #: Each field with its name, whether it is a plain integer, and whether it has a label.
        self.steps: list[tuple[str, Field, bool, bool]] = []
        for name, f in anatomy.shown.items():
            is_plain = f.kind in ("unsigned", "signed") and not f.capacity and not f.enum
            has_label = f.is_name or name == "type" or f.enum is RuntimeTaskType
            self.steps.append((name, f, is_plain, has_label))
        #: The bits that every record shows, and the fields whose extent varies.
        self.fixed_bits = 0
        self.varying: list[Field] = []
        for field in anatomy.layout.fields:
            if field.count or field.kind == "text":
                self.varying.append(field)
            elif field not in anatomy.words:
                self.fixed_bits |= bit_span(field)
        keys = {"record", UNUSED, *(name + LABEL for name, *_, labelled in self.steps if labelled)}
        nested = [field.item_type for field in anatomy.shown.values() if field.kind == "nested"]
        self.is_unambiguous = keys.isdisjoint(anatomy.shown) and all(map(has_json_form, nested))


# Weak, so that a class that was dumped can still be freed.
_plans: WeakKeyDictionary[type, _Plan] = WeakKeyDictionary()


def _plan(cls: Any) -> _Plan:
    return _plans.get(cls) or _plans.setdefault(cls, _Plan(cls._anatomy))


def has_json_form(cls: Any) -> bool:
    """Not if a user's field has a name that means something else in a dump."""
    return _plan(cls).is_unambiguous


def _shown_bits(record: Record, plan: _Plan) -> int:
    bits = plan.fixed_bits
    for field in plan.varying:
        count = len(getattr(record, field.name))
        size = min(count + 1, field.size) if field.kind == "text" else count * field.size
        bits |= bit_span(field, size)
    return bits


def _with_unused(record: Record, runs: Any) -> Record:
    name, size = type(record).__name__, len(bytes(record))
    try:
        image = bytearray(size)
        for offset, digits in runs.items():
            if not offset.isdecimal() or int(offset) + len(digits) // 2 > size:
                raise ValueError
            data = bytes.fromhex(digits)
            image[int(offset) : int(offset) + len(data)] = data
    except (AttributeError, TypeError, ValueError):
        message = f"{name}.{UNUSED} must map offsets within its {size} bytes to hex digits"
        raise FieldError(message, name, UNUSED) from None
    unused = int.from_bytes(image, "little") & ~_shown_bits(record, _plan(type(record)))
    bits = int.from_bytes(record, "little") | unused
    return record.unpack(bits.to_bytes(size, "little"))


def _item_to_json(field: Field, value: Any, label: Labeller) -> Any:
    if field.kind == "tensor":
        names = {name: _enum_to_json(getattr(value, name)) for name in _TENSOR_ENUMS}
        return {**names, "shape": list(value._stored_shape)}
    if field.kind == "nested":
        return to_json(value, label)
    if field.kind == "raw":
        return value.hex()
    if field.kind == "text":
        return value.decode("utf-8", "surrogateescape")
    if field.kind == "float":
        # JSON has no NaN and no infinity, and a NaN has bits of its own to keep.
        return value if math.isfinite(value) else f"0x{struct.pack('>d', value).hex()}"
    # The names of runtime task types move between releases, so these get a label instead.
    return int(value) if field.enum is RuntimeTaskType else _enum_to_json(value)


def _enum_to_json(value: int) -> int | str:
    if isinstance(value, VendorEnum):
        return str(value)
    return getattr(value, "name", value)


def _item_from_json(cls: Any, field: Field, value: Any) -> Any:
    where = f"{cls.__name__}.{field.name}"
    if isinstance(value, dict) and field.kind == "nested":
        return from_json(field.item_type, value)
    if isinstance(value, dict) and field.kind == "tensor":
        if unknown := value.keys() - {"shape", *_TENSOR_ENUMS}:
            message = f"{where}: a tensor has no field {unknown.pop()!r}"
            raise FieldTypeError(message, cls.__name__, field.name)
        enums = {n: _enum_from_json(e, value[n], n) for n, e in _TENSOR_ENUMS.items() if n in value}
        return Tensor(value.get("shape", ()), **enums)
    if field.enum:
        return _enum_from_json(field.enum, value, where)
    try:
        if field.kind == "raw":
            return bytes.fromhex(value)
        if field.kind == "float" and isinstance(value, str) and value.startswith("0x"):
            return struct.unpack(">d", bytes.fromhex(value[2:]))[0]
    except (TypeError, ValueError, struct.error):
        wanted = "pairs of hex digits" if field.kind == "raw" else "a number, or 0x and 16 digits"
        raise FieldError(f"{where} must be {wanted}", cls.__name__, field.name) from None
    return value


@cache
def _vendor_members(enum: Any) -> dict[int | str, int]:
    return {**{_enum_to_json(member): member for member in enum}, **enum.__members__}


def _enum_from_json(enum: Any, value: Any, where: str) -> Any:
    if not isinstance(value, str):
        return value
    members = _vendor_members(enum) if issubclass(enum, VendorEnum) else enum.__members__
    if value not in members:
        names = ", ".join(str(_enum_to_json(member)) for member in list(enum)[:12])
        raise FieldError(f"{where} must be a number or a name such as {names}; not {value!r}")
    return members[value]
