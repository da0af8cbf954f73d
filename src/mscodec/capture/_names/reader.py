"""Reading the dictionaries, of a finished capture or of one that still grows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mscodec.capture import _limits
from mscodec.capture._names.lines import (
    Entries,
    decode_name,
    format_line,
    is_hash_of,
    lines,
    parse_all,
    parse_lines,
)
from mscodec.capture._recovery.losses import LossAccount
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.capture._streams.slices import Slice
from mscodec.capture._streams.stream import Stream

_BLANKS = " \t\r"
_ODD = (b"\0", b"\r", b" \n", b"\t\n")
_EFFECT = "those names are shown as numbers"


class NameReader:
    """Takes the entries of one dictionary stream, each once."""

    def __init__(self, stream: Stream) -> None:
        self._hashed = stream.tag == "hash_dic"
        self._account = LossAccount(stream._log, _EFFECT, bool(stream.aging))
        self._piece: Slice | None = None
        self._offset = 0
        # The line that has no end yet, and where it starts. Past the limit only its head is kept.
        self._tail = b""
        self._tail_at: tuple[Slice, int] | None = None
        self._bad: list[tuple[Slice, int, str]] = []
        self._bad_count = 0
        self._entries: list[Entries] = []
        #: Those that needed a closer look, and that follow `_entries`, as plain lines.
        self._mended: list[bytes] = []

    def read(self, slices: Sequence[Slice], growing: bool = False) -> dict[Any, str]:
        """The entries that are new since the last call."""
        entries: dict[Any, str] = {}
        for block in self.read_blocks(slices, growing):
            entries.update(block.items())
        return entries

    def read_blocks(self, slices: Sequence[Slice], growing: bool = False) -> list[Entries]:
        for piece in slices:
            if self._piece is None or piece.number > self._piece.number:
                self._enter(piece)
            elif piece.number < self._piece.number:
                continue
            self._piece = piece
            for chunk in SliceReader([piece]).chunks(self._offset):
                self._feed(chunk, piece)
                self._offset += len(chunk)
        if not growing:
            self._leave(None)
            if self._bad:
                piece, offset, reason = self._bad[0]
                more = f", and {self._bad_count - 1:,} more are bad" if self._bad_count > 1 else ""
                where = (piece, offset, self._bad_count)
                self._account.report("bad_dictionary_line", reason + more, _EFFECT, *where)
            self._account.close()
        self._take_mended()
        entries, self._entries = self._entries, []
        return entries

    def _take_mended(self) -> None:
        if self._mended and (found := parse_all(b"".join(self._mended), self._hashed)):
            self._entries.append(found)
        self._mended = []

    def _enter(self, piece: Slice) -> None:
        expected = self._piece.number + 1 if self._piece else 0
        self._leave(piece if piece.number == expected else None)
        self._account.missing_before(piece, expected)
        self._offset = 0

    def _leave(self, following: Slice | None) -> None:
        """Take the last line of a slice, unless it goes on in the `following` one."""
        if not (piece := self._piece):
            return
        if self._tail_at and not (following and self._goes_on(piece, following)):
            tail, (start, offset) = self._tail, self._tail_at
            self._tail, self._tail_at = b"", None
            whole = self._hash_matches(tail) or (piece.stated is not None and piece.excess >= -1)
            if whole or not tail.strip() or len(tail) > _limits.DICTIONARY_LINE_BYTES:
                self._take_line(tail, start, offset)
            else:
                reason = "the file ends inside a line"
                self._account.lost_bytes("truncated", reason, start, offset, len(tail), 0)
        if _is_short(piece) and not (self._bad and self._bad[-1][0].number == piece.number):
            self._account.check_sizes([piece], 0)

    def _goes_on(self, piece: Slice, following: Slice) -> bool:
        rest = SliceReader([following]).read(0, _limits.DICTIONARY_LINE_BYTES).partition(b"\n")[0]
        if self._hash_matches(self._tail + rest):
            return True
        starts_anew = self._hash_matches(rest) or (b":" in self._tail and self._parse(rest))
        return not starts_anew and piece.excess >= 0

    def _feed(self, chunk: bytes, piece: Slice) -> None:
        start, end = 0, chunk.rfind(b"\n") + 1
        if self._tail_at and end:
            start = chunk.find(b"\n") + 1
            self._take_line(self._tail + chunk[: start - 1], *self._tail_at)
            self._tail, self._tail_at = b"", None
        if not self._take_all(chunk[start:end], piece):
            for line in chunk[start:end].split(b"\n")[:-1]:
                self._take_line(line, piece, self._offset + start)
                start += len(line) + 1
        if end < len(chunk):
            self._tail = (self._tail + chunk[end:])[: _limits.DICTIONARY_LINE_BYTES + 1]
            self._tail_at = self._tail_at or (piece, self._offset + end)

    def _take_all(self, block: bytes, piece: Slice) -> bool:
        """Take a whole block at once. False if a line in it needs a closer look."""
        block = block.replace(b"\r\n", b"\n") if b"\r" in block else block
        # A search for one byte is many times as fast as one for two.
        if _is_short(piece) or any(odd[0] in block and odd in block for odd in _ODD):
            return False
        if (found := parse_all(block, self._hashed)) is None:
            return False
        self._take_mended()
        self._entries.append(found)
        return True

    def _take_line(self, line: bytes, piece: Slice, offset: int) -> None:
        may_be_damaged = b"\0" in line or (self._hashed and _is_short(piece))
        if len(line) > _limits.DICTIONARY_LINE_BYTES:
            reason = f"a line is longer than the limit of {_limits.DICTIONARY_LINE_BYTES:,} bytes"
        elif b"\r" in line[:-1] and not self._hash_matches(line):  # then CR is a line end
            for part in line.split(b"\r"):
                self._take_line(part, piece, offset)
                offset += len(part) + 1
            return
        elif not (entry := self._parse(line)):
            if not decode_name(line).strip("\ufeff\x1a \t\r"):
                return
            reason = "a line is not of the form <key>:<name>"
        elif may_be_damaged and not self._hash_matches(line):
            reason = "a name is damaged"
        else:
            key, name = entry
            self._mended.append(format_line(key, name.encode("utf-8", "surrogateescape")))
            return
        self._bad[1:] = [(piece, offset, reason)]  # the first and the latest
        self._bad_count += 1

    def _parse(self, line: bytes) -> tuple[Any, str] | None:
        for key, name in parse_lines(line.removesuffix(b"\r"), self._hashed):
            # Blanks at the end are an editor's, unless they are in the hash.
            return key, name if self._hashed and is_hash_of(name, key) else name.rstrip(_BLANKS)
        return None

    def _hash_matches(self, line: bytes) -> bool:
        """Whether the line's key is the hash of its name, which shows that the line is whole."""
        entry = self._parse(line) if self._hashed else None
        return entry is not None and is_hash_of(entry[1], entry[0])


def odd_names(stream: Stream, names: Mapping[int, str]) -> Iterator[tuple[int, str, int]]:
    """The key, name and position of each line that differs from `names`, or has a wrong hash."""
    position = 0
    for line in lines(stream.chunks()):
        for key, name in parse_lines(line.rstrip(b"\r\n"), hashed=True):
            if key in names and not (name == names[key] and is_hash_of(name, key)):
                yield key, name, position
        position += len(line)


def _is_short(piece: Slice) -> bool:
    """Whether a slice has lost bytes. An editor may add some, or remove the last line end."""
    return piece.excess < -1
