"""The two dictionaries: text files with a line `<key>:<name>` for each name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

from mscodec._codec import hash_name
from mscodec.capture import _limits
from mscodec.capture._names.plain import plain_names, plain_type_names
from mscodec.errors import FieldError

_NAME = re.compile(r"^\ufeff?([0-9]{1,20}):(.*)$", re.MULTILINE)
_TYPE_NAME = re.compile(r"^\ufeff?([0-9]{1,5})_([0-9]{1,10}):(.*)$", re.MULTILINE)
#: The longest key and its colon share the line.
_LONGEST_NAME = _limits.DICTIONARY_LINE_BYTES - len(f"{2**64}:")


def decode_name(name: bytes) -> str:
    """Bytes that are not UTF-8 survive as surrogates, which `hash_name` turns back."""
    return name.decode("utf-8", "surrogateescape")


def encode_name(name: str | bytes) -> bytes:
    """A name as a dictionary holds it. The format has no escape for a line break."""
    data = name.encode("utf-8", "surrogateescape") if isinstance(name, str) else name
    if len(data) > _LONGEST_NAME:
        raise FieldError(f"a name has {len(data)} bytes; the limit is {_LONGEST_NAME}")
    if b"\n" in data or b"\r" in data:
        raise FieldError(f"the name {name!r} has a line break, which a dictionary cannot hold")
    return data


def is_hash_of(name: str, key: object) -> bool:
    return key == hash_name(name) or key == hash_name(name, signed=True)


def parse_lines(data: bytes, hashed: bool) -> list[tuple[Any, str]]:
    """The key and name of each well-formed line. A key is a hash, or else a (level, type)."""
    text = decode_name(data)
    if hashed:
        return [(key, name) for digits, name in _NAME.findall(text) if (key := int(digits)) < 2**64]
    found = (((int(level), int(kind)), name) for level, kind, name in _TYPE_NAME.findall(text))
    return [(key, name) for key, name in found if key[0] < 2**16 and key[1] < 2**32]


class HashedNames(NamedTuple):
    """Lines of hash_dic, with no Python object for each."""

    data: bytes
    hashes: NDArray[Any]
    #: Where each name starts and ends in `data`.
    bounds: NDArray[Any]

    def items(self) -> Iterator[tuple[int, str]]:
        names = (decode_name(self.data[start:end]) for start, end in self.bounds.tolist())
        return zip(self.hashes.tolist(), names, strict=True)


#: Some entries of either dictionary.
Entries = HashedNames | dict[tuple[int, int], str]


def parse_all(data: bytes, hashed: bool) -> Entries | None:
    """The entries of whole lines, or None if any of them needs a closer look."""
    if not hashed:
        return plain_type_names(data)
    return (found := plain_names(data)) and HashedNames(data, *found)


def format_line(key: int | tuple[int, int], name: bytes) -> bytes:
    return b"%d_%d:%s\n" % (*key, name) if isinstance(key, tuple) else b"%d:%s\n" % (key, name)


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The lines with their ends. Only LF ends one; one past the limit comes in pieces."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from (line + b"\n" for line in whole)
        if len(rest) > _limits.DICTIONARY_LINE_BYTES:
            yield rest
            rest = b""
    if rest:
        yield rest
