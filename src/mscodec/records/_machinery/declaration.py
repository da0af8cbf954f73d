"""From a class statement to a record class: its fields, its size, its defaults, its layout."""

from __future__ import annotations

from typing import Any

from mscodec import _arguments
from mscodec._codec import Field, Layout, RecordClass, Schema
from mscodec.errors import UsageError
from mscodec.records._machinery import declaration_checks as checks
from mscodec.records._machinery.anatomy import Anatomy
from mscodec.records._machinery.registry import FAMILIES, INFO_FAMILIES, SIZE_OF_FAMILY

#: The most `data_len` that a variable record may have. The collector stops at 65,512.
VARIABLE_LIMIT = 1 << 20
PAYLOAD_OFFSET = 24


class Declaration:
    """It stands first in the body of a class, and finishes the class when it is given its name.

    Python does that before it calls any `__init_subclass__`, which so sees a working class.
    """

    def __init__(self, keywords: dict[str, Any]) -> None:
        self._size, self._family = keywords.pop("size", None), keywords.pop("family", None)
        tag = keywords.pop("tag", None)
        self.tags: tuple[str, ...] = (
            tag if isinstance(tag, tuple) else () if tag is None else (tag,)
        )
        #: The chips on which a device's class is chosen. Empty for all.
        self.platforms: tuple[int, ...] = ()
        self._values = keywords
        #: The level and type for which the class is chosen.
        self.identity: tuple[int, int] | None = None
        self.error: Exception | None = None

    def __set_name__(self, cls: Any, name: str) -> None:
        delattr(cls, name)
        try:
            self._finish(cls)
        except Exception as error:
            self.error = error
            raise

    def _finish(self, cls: Any) -> None:
        parents = _parents(cls)
        inherited, own = _inherited_and_own(cls, parents)
        fields = inherited | own
        checks.check_names(cls, fields, own)
        for name, field in own.items():
            if field.count and field.count not in fields:
                raise UsageError(f"{cls.__name__}.{name}: no count field {field.count!r}")
            field.bind(name, fields.get(field.count or ""))
        if "platforms" in self._values.keys() - fields.keys():
            self.platforms = checks.platforms_of(cls, self._values.pop("platforms"))
        if unknown := self._values.keys() - fields.keys():
            raise UsageError(f"{cls.__name__}: unknown class keyword {unknown.pop()!r}")
        ordered = tuple(sorted(fields.values(), key=lambda f: (f.offset, f.width > 0, f.shift)))

        family, size = self._family_and_size(cls, parents[0], ordered)
        length = fields.get("data_len") if family in INFO_FAMILIES else None
        defaults = {
            name: value
            for parent in reversed(parents)
            for name, value in parent._defaults.items()
            if name in fields and name not in own
        }
        if length and (own or len(parents) > 1):
            defaults["data_len"] = _payload_length(ordered, size)
        defaults |= {name: f.default for name, f in own.items() if f.default} | self._values

        limit = VARIABLE_LIMIT if family == "variable" else None
        layout = Layout(cls, size, ordered, defaults, length, PAYLOAD_OFFSET, limit)
        anatomy = Anatomy(layout)
        layout.show(tuple(anatomy.shown))
        derived = {
            "record_size": size,
            "record_family": family,
            "record_tag": next(filter(None, self.tags), parents[0].record_tag),
            "record_fields": tuple(anatomy.shown),
            "_defaults": defaults,
            "_anatomy": anatomy,
            "_schema": Schema(cls),
            # Bound once here, these cost no method lookup on each call.
            "unpack": layout.unpack,
            "unpack_from": layout.unpack_from,
        }
        for name, value in derived.items():
            if vars(cls).get(name, value) != value:
                raise UsageError(f"{cls.__name__}.{name} follows from the declaration: remove it")
            setattr(cls, name, value)
        checks.check_overlaps(anatomy)
        checks.check_enumerations(cls, own)
        if family in ("api_event", *INFO_FAMILIES):
            checks.check_header(cls, inherited, own, self._values)
        if family in INFO_FAMILIES and "type" in self._values and defaults.get("level"):
            self.identity = int(defaults["level"]), int(defaults["type"])
            checks.check_identity(layout, *self.identity)

    def _family_and_size(
        self, cls: Any, parent: Any, fields: tuple[Field, ...]
    ) -> tuple[str | None, int]:
        name = cls.__name__
        for keyword, value in (("family", self._family), *(("tag", tag) for tag in self.tags)):
            if value is not None:
                _arguments.instance(f"the {keyword} of {name}", value, str)
        if self._family not in (None, *FAMILIES):
            known = ", ".join(FAMILIES)
            raise UsageError(f"{name}: a family is one of {known}; not {self._family!r}")
        family, size = self._family or parent.record_family, parent.record_size
        if family != "device" and (self.platforms or len(self.tags) > 1):
            raise UsageError(f'{name}: only family="device" takes platforms, or several tags')
        if self._size is not None:
            if parent.record_family in ("api_event", *INFO_FAMILIES):
                raise UsageError(f"{name} has the size of its family: leave `size` out")
            size = min(_arguments.integer(f"the size of {name}", self._size), 2**31) or size
        if family == "variable" and fields:
            size = fields[-1].offset
        if size <= 0:
            raise UsageError(f"{name} needs a size: class {name}(Record, size=...)")
        if size != SIZE_OF_FAMILY.get(family, size):
            wanted = SIZE_OF_FAMILY[family]
            raise UsageError(f"{name} has {size} bytes, and a record of {family} has {wanted}")
        return family, size


def _fields_of(cls: Any) -> tuple[Field, ...]:
    return tuple(cls._layout.fields) if cls._layout else ()


def _parents(cls: Any) -> list[Any]:
    """The record classes that it takes fields from; if there is none, one to take a size from."""
    bases: list[Any] = [base for base in cls.__bases__ if isinstance(base, RecordClass)]
    if not bases:
        raise UsageError(f"{cls.__name__} must derive from Record")
    parents = [base for base in bases if _fields_of(base)] or bases[:1]
    if len({(parent.record_family, parent.record_size) for parent in parents}) > 1:
        names = " and ".join(parent.__name__ for parent in parents)
        raise UsageError(f"{cls.__name__} cannot be both {names}: they differ in size or family")
    return parents


def _inherited_and_own(cls: Any, parents: list[Any]) -> tuple[dict[str, Field], dict[str, Field]]:
    """Its own fields are those of its body, and of bases that are no records."""
    inherited = {f.name: f for parent in reversed(parents) for f in _fields_of(parent)}
    own: dict[str, Field] = {}
    for base in reversed(cls.__mro__):
        fields = {name: value for name, value in vars(base).items() if isinstance(value, Field)}
        if any(base in parent.__mro__ for parent in parents):
            inherited |= {n: f for n, f in fields.items() if n in inherited and f.name == n}
            own = {name: field for name, field in own.items() if name not in fields}
        elif base is cls or not isinstance(base, RecordClass):
            own |= fields
    # Declared fields take the place of a family's opaque payload.
    if own or not all(inherited.get("data") in _fields_of(parent) for parent in parents):
        inherited.pop("data", None)
    return inherited, own


def _payload_length(fields: tuple[Field, ...], size: int) -> int:
    end = min(max(f.offset + f.size * (f.capacity or 1) for f in fields), size)
    counted = [f.capacity * f.unit for f in fields if f.count == "data_len"]
    return min([max(0, end - PAYLOAD_OFFSET), *counted])
