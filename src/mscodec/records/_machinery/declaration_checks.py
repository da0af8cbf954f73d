"""What a declaration must not do. One that works, but may surprise, gets a warning."""

from __future__ import annotations

import inspect
import struct
from collections.abc import Collection, Mapping
from typing import Any

from mscodec import _arguments
from mscodec._codec import Field, Layout, RecordBase, RecordClass
from mscodec._warning import warn
from mscodec.errors import UsageError
from mscodec.records._machinery.anatomy import Anatomy, bit_span, is_constant
from mscodec.records._machinery.enumeration import VendorEnum

_HEADER = ("magic_number", "level", "type", "thread_id", "data_len", "timestamp")
#: Methods that give way to a field of their name.
_YIELDING = ("astuple", "asdict")


def check_names(cls: Any, fields: Mapping[str, Field], own: Collection[str]) -> None:
    root = next(base for base in cls.__mro__ if RecordBase in base.__bases__)
    attributes: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        attributes |= vars(base)
    for name in fields:
        is_taken = hasattr(root, name) or hasattr(type(root), name)
        if name in own and is_taken and name not in _YIELDING:
            raise UsageError(f"{cls.__name__}.{name}: every record has an attribute so named")
        # A field is a descriptor, and so is a property that presents one in another way.
        found = attributes.get(name)
        if inspect.isfunction(found) or not hasattr(type(found), "__get__"):
            raise UsageError(
                f"{cls.__name__}.{name} hides the field so named. To give that a default, "
                f"write class {cls.__name__}(..., {name}=...)"
            )


def check_overlaps(anatomy: Anatomy) -> None:
    """Only a bit field may share its place, and only with the whole of one plain integer."""
    layout = anatomy.layout
    whole = parts = 0
    for field in layout.fields:
        if not field.width:
            span = bit_span(field, 1 if field is anatomy.tail else None)
            if whole & span:
                raise _overlap(layout, field)
            whole |= span
    for field in layout.fields:
        if field.width:
            span = bit_span(field)
            word = next((word for word in anatomy.words if not span & ~bit_span(word)), None)
            if parts & span or (whole & span and word is None):
                raise _overlap(layout, field)
            parts |= span
    for word in anatomy.words:
        follows = word in anatomy.counters or (word is layout.length and layout.growing)
        if follows or not is_plain_integer(word):
            raise UsageError(
                f"{layout.name}.{word.name} cannot have bit fields: it must be one integer, "
                "and neither a constant nor a count"
            )


def is_plain_integer(field: Field) -> bool:
    is_integer = field.kind in ("unsigned", "signed") and not field.capacity and not field.width
    return is_integer and not is_constant(field)


def _overlap(layout: Layout, field: Field) -> UsageError:
    return UsageError(
        f"{layout.name}.{field.name} overlaps another field; "
        "offsets count from the start of the record"
    )


def check_enumerations(cls: RecordClass, fields: Mapping[str, Field]) -> None:
    for name, field in fields.items():
        members = list(field.enum.__members__.values()) if field.enum else []
        if unfit := [member for member in members if not field.low <= member <= field.high]:
            message = (
                f"{cls.__name__}.{name} holds {field.low} to {field.high}, and so never "
                f"{field.enum.__name__}.{unfit[0].name}"
            )
            if len(unfit) == len(members):
                raise UsageError(f"{message} or any other member")
            if not issubclass(field.enum, VendorEnum):  # those serve fields of several widths
                warn(message)


def check_header(
    cls: RecordClass,
    inherited: Mapping[str, Field],
    own: Mapping[str, Field],
    keywords: Collection[str],
) -> None:
    """A field of the header may be declared again, but in its place."""
    for name in _HEADER:
        old, new = inherited.get(name), own.get(name)
        if old and new and (old.offset, old.size) != (new.offset, new.size):
            message = (
                f"{cls.__name__}.{name} hides the header's field of {old.size} bytes at offset "
                f"{old.offset}: call it inner_{name}"
            )
            if name in ("magic_number", "data_len") or name in keywords:
                raise UsageError(message)
            warn(message)


def platforms_of(cls: RecordClass, given: Any) -> tuple[int, ...]:
    what = f"the platforms of {cls.__name__}"
    numbers = _arguments.several(what, given, "a list of platform_version numbers")
    if not (platforms := tuple(_arguments.integer(f"each of {what}", n) for n in numbers)):
        raise UsageError(f"{what} are empty: leave them out for a class of every chip")
    return platforms


def check_identity(layout: Layout, level: int, type: int) -> None:
    if struct.unpack_from("<2xHI", layout.template.ljust(8)) != (level, type):
        raise UsageError(f"{layout.name} must have its level and type where the header has them")
