"""JSON Lines back to the bytes of a slice."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from mscodec._codec import hash_name
from mscodec._warning import warn
from mscodec.capture._json_lines.framework import LAYOUTS, pack_framework
from mscodec.capture._names.lines import encode_name, format_line, is_hash_of
from mscodec.errors import Error, FieldError, FieldTypeError
from mscodec.records import Api
from mscodec.records._internal import LABEL, classes, from_json, has_json_form

_LINE_KEYS = {"Bytes": {"data"}, "Name": {"id", "name"}, "TypeName": {"level", "type", "name"}}


def pack_lines(lines: Iterable[str], source: str) -> Iterator[bytes]:
    """The bytes for each line. `source` names the input in messages."""
    has_warned, files = False, set()
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().lstrip("\ufeff")):  # joined files have a BOM in the middle
            continue
        try:
            entry = _parse(text)
            yield _pack(entry)
        except Error as error:
            record, field = getattr(error, "record", None), getattr(error, "field", None)
            raise FieldError(f"{source}, line {number}: {error}", record, field) from None
        if (kind := _kind_of_file(entry["record"])) and kind not in files:
            files.add(kind)
            if len(files) == 2:
                warn(
                    f"{source}, line {number}: {entry['record']} does not belong in one file with "
                    "the records before it, so no reader can cut the result. Dump one slice, or "
                    "one --tag"
                )
        if not has_warned and (field := _field_unlike_its_label(entry)):
            has_warned = True
            warn(
                f"{source}, line {number}: {field} is not the hash of {field}{LABEL}. Only the "
                "number is packed; some JSON tools round such large numbers"
            )


def can_pack(cls: Any) -> bool:
    """Whether a line that names this class, and gives its fields, packs to a record of it."""
    name = cls.__name__
    is_known = name not in _LINE_KEYS and not name.startswith("_") and classes.get(name) is cls
    return is_known and has_json_form(cls)


def _kind_of_file(name: str) -> tuple[str | None, str | None] | None:
    """What all the records of one file have in common. Plain `Bytes` may be in any."""
    if name in _LINE_KEYS:
        return None if name == "Bytes" else ("dictionary", None)
    if name not in classes:
        return "framework", name
    cls = classes[name]
    return cls.record_family, cls.record_tag if cls.record_family == "device" else None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise FieldError(f"the key {key!r} is given twice")
    return result


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise FieldError(f"{text[:40]} does not fit a 64-bit float")
    return number


_decode = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_float=_finite).decode


def _parse(text: str) -> dict[str, Any]:
    try:
        entry = _decode(text)
    except json.JSONDecodeError as error:
        hint = "each line must be one whole JSON object"
        raise FieldError(f"not JSON at column {error.colno} ({error.msg}); {hint}") from None
    except FieldError:
        raise
    except (ValueError, RecursionError):
        raise FieldError("a number is too long, or the nesting too deep") from None
    if not isinstance(entry, dict) or not isinstance(entry.get("record"), str):
        raise FieldTypeError('each line must be a JSON object with its class under "record"')
    return entry


def _pack(entry: dict[str, Any]) -> bytes:
    name = entry["record"]
    values = {key: value for key, value in entry.items() if key not in ("record", "stream")}
    if name in _LINE_KEYS:
        return _pack_line(name, values)
    if name in LAYOUTS and name not in classes:
        return pack_framework(name, values)
    if name not in classes or name.startswith("_"):
        raise FieldError(f"there is no record class {name!r}")
    if "stream" in entry and "stream" in classes[name].record_fields:
        values["stream"] = entry["stream"]
    return bytes(from_json(classes[name], values))


def _pack_line(kind: str, values: dict[str, Any]) -> bytes:
    if values.keys() != _LINE_KEYS[kind]:
        raise FieldTypeError(f"{kind} has exactly the keys {', '.join(sorted(_LINE_KEYS[kind]))}")
    if kind == "Bytes":
        try:
            return bytes.fromhex(values["data"])
        except (TypeError, ValueError):
            raise FieldError("Bytes.data must be pairs of hex digits") from None
    if not isinstance(values["name"], str):
        raise FieldTypeError(f"{kind}.name must be a string")
    hash_name(values["name"])  # refuses what has no UTF-8 form
    key: int | tuple[int, int]
    try:
        if kind == "Name":
            key = Api(item_id=values["id"]).item_id
        else:
            checked = Api(level=values["level"], type=values["type"])
            key = checked.level, checked.type
    except FieldError as error:
        message = str(error).replace("Api.item_id", "Name.id").replace("Api.", "TypeName.")
        raise FieldError(message) from None
    return format_line(key, encode_name(values["name"]))


def _field_unlike_its_label(entry: dict[str, Any]) -> str | None:
    """A name that was edited in its label alone, or a hash that a tool rounded."""
    cls = classes.get(entry["record"])
    for name, field in cls._anatomy.shown.items() if cls else ():
        keys, texts = entry.get(name), entry.get(name + LABEL)
        if field.is_name and texts is not None:
            lists = isinstance(keys, list) and isinstance(texts, list)
            for key, text in zip(keys, texts, strict=False) if lists else [(keys, texts)]:  # type: ignore[arg-type]
                with suppress(FieldError):  # a text without a UTF-8 form has no hash
                    if not isinstance(text, str) or is_hash_of(text, key):
                        continue
                return str(name)
    return None
