"""Which class a record has, given what is known of the file that it came from."""

from __future__ import annotations

import re
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from mscodec._arguments import wrong_type
from mscodec._codec import Schema, flat_bytes
from mscodec._warning import warn
from mscodec.errors import DecodeError, UsageError, _ArgumentTypeError
from mscodec.records._machinery.anatomy import is_constant

if TYPE_CHECKING:
    from mscodec._codec import _Bytes

INFO_FAMILIES = ("compact", "additional", "variable")
FAMILIES = ("api_event", *INFO_FAMILIES, "device")
SIZE_OF_FAMILY: dict[str | None, int] = {"api_event": 40, "compact": 64, "additional": 256}
#: Files with these tags hold text.
#: The dictionaries that are read.
NAME_TAGS = ("hash_dic", "type_info_dic")
DICTIONARY_TAGS = (*NAME_TAGS, "data_format_dic")

#: A class of a device's stream, its platform or None for all, and the value of the field that
#: selects it or None for the stream's default class.
_Claim = tuple[Any, int | None, int | None]

#: Every record class by name, which is how a dump refers to it.
classes: WeakValueDictionary[str, Any] = WeakValueDictionary()
#: The schema for a family's records when no tag is known.
family_schemas: dict[str, Schema] = {}
#: The same by a record's size, since `unpack` would spend a third of its time on a dict.
schemas_by_size: list[Schema | None] = [None] * 257
#: By tag, in the order of declaration.
device_claims: dict[str, tuple[_Claim, ...]] = {}
#: The class that takes the place of another where info.json has the version 2.0.
second_versions: dict[Any, Any] = {}
#: By tag, the classes whose records a built-in one has taken, with the value that selects those.
_outranked: dict[str, WeakKeyDictionary[Any, int | None]] = {}

_plain: dict[str, Any] = {}
_by_tag: dict[tuple[str, str], Any] = {}
_by_id: dict[str, dict[int, Any]] = {family: {} for family in INFO_FAMILIES}
_older_forms: dict[Any, Any] = {}
_schemas_of_both_forms: dict[Any, Schema] = {}
_FAMILY_OF_SIZE = {size: family for family, size in SIZE_OF_FAMILY.items()}
_DEVICE_TAG = r"(?!(un)?aging\.)\w[\w.-]{0,199}"
_LEVEL_AND_TYPE = 0xFFFF_FFFF_FFFF_0000


def _is_built_in(cls: Any) -> bool:
    return cls is not None and str(cls.__module__).startswith("mscodec.")


def register(
    cls: Any, tags: tuple[str, ...], identity: tuple[int, int] | None, platforms: tuple[int, ...]
) -> None:
    """A user's class replaces an earlier one of theirs, but never one of the vendor's."""
    if cls.record_family in INFO_FAMILIES:
        _claim(cls, tags[0] if tags else None, identity)
    elif cls.record_family == "device":
        _claim_device_streams(cls, tags, platforms)
    if not _is_built_in(classes.get(cls.__name__)):
        classes[cls.__name__] = cls


def _claim(cls: Any, tag: str | None, identity: tuple[int, int] | None) -> None:
    family = cls.record_family
    claims: list[tuple[dict[Any, Any], Any, str]] = []
    if tag in DICTIONARY_TAGS:
        raise UsageError(f"{cls.__name__} cannot take the tag {tag!r}: those files hold text")
    if tag:
        claims.append((_by_tag, (family, tag), f"the tag {tag!r}"))
    if identity:
        key = identity[0] << 16 | identity[1] << 32
        claims.append((_by_id[family], key, f"level {identity[0]:d}, type {identity[1]:d}"))
    for table, key, what in claims:
        if _is_built_in(table.get(key)):
            raise UsageError(f"{cls.__name__} cannot take {what}: {table[key].__name__} has it")
    for table, key, what in claims:
        if key in table and not _is_successor(cls, table[key]):
            warn(f"{cls.__name__} takes {what} from {table[key].__name__}")
    for table, key, _ in claims:
        table[key] = cls
    if _plain.setdefault(family, cls) is cls or identity:
        _renew_schema(family)


def _claim_device_streams(cls: Any, tags: tuple[str, ...], platforms: tuple[int, ...]) -> None:
    """Without a tag of its own, a class joins its base's stream for some chips or one constant."""
    key, selector = None, cls._framing.chosen_by
    is_own_kind = selector in vars(cls)
    if not tags and selector and is_constant(field := cls._anatomy.field(selector)):
        key = field.low
    elif not tags and selector and field.width and selector in cls._defaults:
        key = cls._defaults[selector] << field.shift  # bits cannot be a constant
        is_own_kind = cls._defaults[selector] != cls.__base__._defaults.get(selector)
    if not tags and (platforms or (key is not None and is_own_kind)):
        tags = (cls.record_tag or "",)
    for tag in tags:
        if device_tag(tag) in (*DICTIONARY_TAGS, "data") or not re.fullmatch(_DEVICE_TAG, tag):
            raise UsageError(f"{cls.__name__} needs the tag of a device's files; not {tag!r}")
    for tag in map(device_tag, tags):
        claims = device_claims.get(tag, ())
        rivals = [other for other, _, other_key in claims if other_key == key]
        hosts = [_by_tag.get((family, tag)) for family in INFO_FAMILIES]
        if not _is_built_in(cls) and (owner := next(filter(_is_built_in, [*rivals, *hosts]), None)):
            # Only a warning, so that a new built-in class breaks no program that had its own.
            warn(f"{cls.__name__} is not chosen for the tag {tag!r}: {owner.__name__} has it")
            keep_reading(cls, tag, key)
            continue
        if key is not None and claims and cls.record_size != claims[0][0].record_size:
            warn(f"{cls.__name__} is not chosen: the records of {tag!r} have another size")
        places = [(platform, key) for platform in platforms or (None,)]
        for other in {claim[0] for claim in claims if claim[1:] in places}:
            if not _is_successor(cls, other):
                warn(f"{cls.__name__} takes the tag {tag!r} from {other.__name__}")
        kept = [claim for claim in claims if claim[1:] not in places]
        device_claims[tag] = (*kept, *((cls, *place) for place in places))


def keep_reading(cls: Any, tag: str, key: int | None) -> None:
    """A program that asks for `cls` by name still gets the records that another class has taken."""
    _outranked.setdefault(tag, WeakKeyDictionary())[cls] = key


def schema_kept_for(cls: Any, tag: str, platform: int | None) -> Schema | None:
    if cls is None or cls not in _outranked.get(tag, ()):
        return None
    if (key := _outranked[tag][cls]) is None:
        own: Schema = cls._schema
        return own
    return _device_schema((*device_claims[tag], (cls, platform, key)), platform)


@lru_cache
def _device_schema(claims: tuple[_Claim, ...], platform: int | None) -> Schema | None:
    """A class for this very chip replaces the one for all chips."""
    by_key: dict[Any, Any] = {
        key: cls for chip in (None, platform) for cls, own, key in claims if own == chip
    }
    if (default := by_key.pop(None, None)) is None:
        return None
    # A kind of another size could not be cut from the stream; one of another base is outdated.
    size = default.record_size
    kinds = {k: c for k, c in by_key.items() if issubclass(c, default) and c.record_size == size}
    if not kinds:
        return Schema(default)
    field = default._anatomy.field(default._framing.chosen_by)
    mask = (1 << (field.width or 64)) - 1 << field.shift
    return Schema(default, kinds, field.offset, field.size, mask)


def _is_successor(cls: Any, earlier: Any) -> bool:
    """A subclass; or the same statement run again, perhaps edited or in a renamed module."""
    is_alike = cls.__module__ == earlier.__module__ or cls.dtype == earlier.dtype
    return issubclass(cls, earlier) or (cls.__qualname__ == earlier.__qualname__ and is_alike)


def add_older_form(cls: Any, older: Any) -> None:
    """Wherever `cls` is chosen, a record with a `data_len` that suits `older` becomes that."""
    older.record_tag = cls.record_tag
    _older_forms[cls] = older
    _schemas_of_both_forms[cls] = Schema(cls, older_forms=_older_forms)
    _renew_schema(cls.record_family)


def add_second_version(cls: Any, second: Any) -> None:
    second.record_tag = cls.record_tag
    second_versions[cls] = second


def _renew_schema(family: str) -> None:
    schema = Schema(_plain[family], _by_id[family], 0, 8, _LEVEL_AND_TYPE, _older_forms)
    set_family_schema(family, schema)


def set_family_schema(family: str, schema: Schema) -> None:
    family_schemas[family] = schema
    if schema.stride:
        schemas_by_size[schema.stride] = schema


def schema_for(family: str, tag: str | None = None, platform: int | None = None) -> Schema:
    """A known tag picks the class; else level and type do; else it is the family's plain one."""
    if not isinstance(family, str):
        raise wrong_type("family", "a string such as 'compact'", family)
    _check_tag(tag)
    if platform is not None and (isinstance(platform, bool) or not isinstance(platform, Integral)):
        raise wrong_type("platform", "an integer", platform)
    if family in ("api", "event"):
        family = "api_event"
    if family == "device":
        if schema := _device_schema(device_claims.get(device_tag(tag or ""), ()), platform):
            return schema
        known = ", ".join(t for t in device_claims if stream_schema(family, t, platform))
        raise UsageError(f"a device tag is one of {known}; not {tag!r}")
    if family not in FAMILIES:
        raise UsageError(f"a family is one of {', '.join(FAMILIES)}; not {family!r}")
    cls = _by_tag.get((family, tag or ""))
    return _schemas_of_both_forms.get(cls, cls._schema) if cls else family_schemas[family]


def stream_schema(family: str, tag: str, platform: int | None) -> Schema | None:
    """As `schema_for`, but None for a file of text, or of records that no class declares."""
    if family == "device":
        return _device_schema(device_claims.get(tag, ()), platform)
    return None if tag in DICTIONARY_TAGS else schema_for(family, tag)


def _check_tag(tag: object) -> None:
    if tag is not None and not isinstance(tag, str):
        raise _ArgumentTypeError(f"a tag is a string such as 'task_track'; not {tag!r}")


def device_tag(name: str) -> str:
    return name.removesuffix(".data")


def family_of(tag: str | None, size: int) -> str | None:
    """The family of a lone record: from its tag where that tells, else from a fixed size."""
    _check_tag(tag)
    if tag and device_tag(tag) in device_claims:
        return "device"
    if tag == "data":
        return "api_event"
    by_size = _FAMILY_OF_SIZE.get(size)
    if (by_size, tag) in _by_tag:
        return by_size
    tagged = [family for family in INFO_FAMILIES if (family, tag) in _by_tag]
    if "variable" in tagged and size > 256:
        return "variable"
    return tagged[0] if tagged else by_size


def fixed_class_of(data: bytes) -> Any:
    """The class of fixed size that a header's level and type name, if they name no other."""
    key = int.from_bytes(data[:8], "little") & _LEVEL_AND_TYPE
    if len(data) < 8 or key in _by_id["variable"]:
        return None
    return _by_id["compact"].get(key) or _by_id["additional"].get(key)


def first_error(schema: Schema, buffer: _Bytes) -> DecodeError:
    return schema.error_at(buffer, schema.scan(buffer)[1])


def decode_all(schema: Schema, buffer: _Bytes) -> list[Any]:
    # A view left in a traceback would keep the caller from closing an mmap.
    with flat_bytes(buffer) as data:
        records, end = schema.decode(data)
        if end < len(data):
            error = schema.error_at(data, end)
            error.records = records
            raise error
    return records
