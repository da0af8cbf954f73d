"""The records of FRAMEWORK as JSON objects, and back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mscodec.capture._framework.files import FrameworkFile
from mscodec.capture._framework.layouts import FORMATS, ITEM_HEADER, Layout
from mscodec.capture._streams.slice_reader import BLOCK_BYTES
from mscodec.errors import FieldError, FieldTypeError

#: By the name of their records.
LAYOUTS = {format.record: format.layouts for format in FORMATS.values()}


def framework_entries(file: FrameworkFile) -> Iterator[dict[str, Any] | bytes]:
    """All of the file. What is no record, or would not pack to the same bytes, comes as bytes."""
    done = 0
    for block in file.blocks() if file.format else ():
        first = int(block.bounds[0, 0])
        data = file.reader.read(first, int(block.bounds[-1, 1]) - first)
        for (start, end), values in zip(block.bounds.tolist(), block.fixed.tolist(), strict=True):
            yield from _chunks(file, done, start)
            yield _entry(file, values, data[start - first : end - first])
            done = end
    yield from _chunks(file, done, file.size)


def _chunks(file: FrameworkFile, start: int, end: int) -> Iterator[bytes]:
    return (
        file.reader.read(at, min(BLOCK_BYTES, end - at)) for at in range(start, end, BLOCK_BYTES)
    )


def _entry(file: FrameworkFile, values: tuple[int, ...], data: bytes) -> dict[str, Any] | bytes:
    layout = file.layout
    entry: dict[str, Any] = {"record": FORMATS[file.name].record, "layout": layout.number}
    entry |= zip(_fields(layout), values, strict=True)
    at = layout.fixed.itemsize + ITEM_HEADER.size * (layout.tag is not None)
    while at < len(data):
        tag, size = ITEM_HEADER.unpack_from(data, at)
        at += ITEM_HEADER.size + size
        if tag not in layout.texts or layout.texts[tag] in entry:
            return data
        entry[layout.texts[tag]] = data[at - size : at].decode("utf-8", "surrogateescape")
    return entry


def _fields(layout: Layout) -> list[str]:
    """In a dump, `stream` names the file."""
    return ["stream_id" if name == "stream" else name for name in layout.fixed.names or ()]


def pack_framework(record: str, values: dict[str, Any]) -> bytes:
    """A number that is left out is 0. Texts are packed in the order in which they are given."""
    layouts = {layout.number: layout for layout in LAYOUTS[record]}
    number = values.pop("layout", max(layouts))
    if type(number) is not int or number not in layouts:
        raise FieldError(f"{record}.layout must be one of {sorted(layouts)}")
    layout = layouts[number]
    parts = [
        _number(f"{record}.{name}", values.pop(name, 0), layout.fixed[place])
        for place, name in enumerate(_fields(layout))
    ]
    tags = {name: tag for tag, name in layout.texts.items()}
    for name, text in values.items():
        if name not in tags:
            raise FieldTypeError(f"{record} has no field {name!r} in layout {number}")
        try:
            parts.append(_item(tags[name], str.encode(text, "utf-8", "surrogateescape")))
        except (TypeError, UnicodeError):
            raise FieldTypeError(f"{record}.{name} must be a text that UTF-8 can hold") from None
    return b"".join(parts) if layout.tag is None else _item(layout.tag, b"".join(parts))


def _number(name: str, value: Any, dtype: np.dtype[Any]) -> bytes:
    limits = np.iinfo(dtype)
    if type(value) is not int or not limits.min <= value <= limits.max:
        raise FieldError(f"{name} must be an integer from {limits.min} to {limits.max}")
    return value.to_bytes(dtype.itemsize, "little", signed=limits.min < 0)


def _item(tag: int, data: bytes) -> bytes:
    return ITEM_HEADER.pack(tag, len(data)) + data
