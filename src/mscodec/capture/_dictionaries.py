"""The two dictionaries: text files with a line `<key>:<name>` for each name."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from mscodec.capture._problems import Problem
from mscodec.capture._stream import Stream
from mscodec.errors import FieldError

NAME_LINE = re.compile(rb"([0-9]{1,20}):(.*?)\r?\n?", re.DOTALL)
TYPE_LINE = re.compile(rb"([0-9]{1,5})_([0-9]{1,10}):(.*?)\r?\n?", re.DOTALL)

#: The type names that the collector registers by itself.
BUILT_IN_TYPE_NAMES = {
    (10000, 0): "node_basic_info",
    (10000, 1): "tensor_info",
    (10000, 2): "fusion_op_info",
    (10000, 4): "context_id_info",
    (10000, 5): "launch",
    (10000, 6): "task_memory_info",
    (10000, 9): "node_attr_info",
    (10000, 11): "static_op_mem",
    (15000, 0): "graph_id_map",
    (15000, 7): "logic_stream_info",
    (15000, 8): "model_exeom",
    (5500, 65537): "master",
    (5500, 65538): "slave",
    (20500, 0): "msproftx",
}


def decode_name(name: bytes) -> str:
    """Bytes that are not UTF-8 survive as surrogates, which `hash_name` turns back."""
    return name.decode("utf-8", "surrogateescape")


def encode_name(name: str | bytes) -> bytes:
    """A name as a dictionary holds it. The format has no escape for a line break."""
    data = name.encode("utf-8", "surrogateescape") if isinstance(name, str) else name
    if b"\n" in data or b"\r" in data:
        raise FieldError(f"the name {name!r} has a line break, which a dictionary cannot hold")
    return data


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The lines with their ends. Only LF ends one."""
    pending: list[bytes] = []
    for chunk in chunks:
        *whole, rest = chunk.split(b"\n")
        for line in whole:
            yield b"".join([*pending, line, b"\n"]) if pending else line + b"\n"
            pending = []
        pending += [rest] if rest else []
    if pending:
        yield b"".join(pending)


def read_names(streams: Iterable[Stream]) -> dict[int, str]:
    return {int(key): decode_name(name) for key, name in _entries(streams, NAME_LINE)}


def read_type_names(streams: Iterable[Stream]) -> dict[tuple[int, int], str]:
    entries = _entries(streams, TYPE_LINE)
    return {(int(level), int(kind)): decode_name(name) for level, kind, name in entries}


def _entries(streams: Iterable[Stream], pattern: re.Pattern[bytes]) -> Iterator[tuple[bytes, ...]]:
    for stream in streams:
        position, bad = 0, []
        for line in lines(stream.chunks()):
            if match := pattern.fullmatch(line.removeprefix(BOM_UTF8)):
                yield match.groups()
            elif line.strip():
                bad.append(position)
            position += len(line)
        if bad:
            piece, offset = stream._reader.locate(bad[0])
            problem = Problem(
                kind="bad_dictionary_line",
                message=f"{len(bad)} lines are not of the form <key>:<name>",
                effect="their names are shown as numbers",
                file=stream._log.relative(piece.path),
                offset=offset,
                count=len(bad),
            )
            stream._log.add(problem)
