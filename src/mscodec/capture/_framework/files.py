"""One file of FRAMEWORK, read a block at a time. Every whole record is kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mscodec import _progress
from mscodec._lazy import cached_property
from mscodec.capture import _limits
from mscodec.capture._framework.layouts import FORMATS, ITEM_HEADER, Layout
from mscodec.capture._problems import Problem, ProblemLog, counted
from mscodec.capture._recovery.losses import LossAccount
from mscodec.capture._streams.slice_reader import BLOCK_BYTES, SliceReader
from mscodec.capture._streams.slices import Slice

if TYPE_CHECKING:
    from mscodec.capture._framework.items import Scanner

_Array = NDArray[Any]
_PASSED_OVER, _UNKNOWN = -1, -2


class Block(NamedTuple):
    #: Where each record starts and ends in the file.
    bounds: _Array
    fixed: _Array
    #: For each record, the code of each text that was asked for.
    codes: _Array


class FrameworkFile:
    def __init__(self, path: Path, name: str, size: int, log: ProblemLog) -> None:
        self.path, self.name, self.size, self._log = path, name, size, log
        self.tag = name.removeprefix("torch.")
        #: None for a file that is not decoded.
        self.format = FORMATS.get(name)
        self._piece = Slice(path, 0, size)
        self.reader = SliceReader([self._piece])

    @cached_property
    def layout(self) -> Layout:
        """Nothing states it, so it is the one that finds the most in the first block with any."""
        layouts = FORMATS[self.name].layouts
        if len(layouts) == 1:
            return layouts[0]
        trials = [self._whole_records(layout) for layout in layouts]
        for counts in zip(*trials, strict=False):
            if any(counts):
                return layouts[counts.index(max(counts))]
        return layouts[0]

    def count(self) -> int:
        return sum(len(block.bounds) for block in self.blocks())

    def columns(self, names: Sequence[str]) -> tuple[dict[str, _Array], list[str]]:
        """Those of `names` that the layout has. A text is its place in the list, or -1."""
        layout = self.layout
        fields = [name for name in names if name in (layout.fixed.names or ())]
        texts = [name for name in names if name in layout.texts.values()]
        scanner = _scanner(layout, texts)
        parts: dict[str, list[_Array]] = {
            name: [np.zeros(0, layout.fixed[name])] for name in fields
        }
        parts |= {name: [np.zeros(0, np.int32)] for name in texts}
        for block in self.blocks(scanner):
            for name in fields:
                parts[name].append(block.fixed[name].copy())
            for name, codes in zip(texts, block.codes.T, strict=True):
                parts[name].append(codes.copy())
        found = scanner.texts()
        if odd := sum(not _is_utf8(text) for text in found if not text.isascii()):
            message = f"it has {counted(odd, 'text')} with bytes that are not UTF-8"
            self.report("bad_text", message, r"they read \xNN", odd)
        return {name: np.concatenate(parts.pop(name)) for name in list(parts)}, found

    def blocks(self, scanner: Scanner | None = None) -> Iterator[Block]:
        """All sound records. What lies between them is reported."""
        account, end = LossAccount(self._log, "those records are lost", ages=False), 0
        scanner = scanner or _scanner(self.layout, ())
        with _progress.task(f"reading {self.name}", self.size) as advance:
            for block in filter(lambda block: len(block.bounds), self._scan(self.layout, scanner)):
                starts, ends = block.bounds[:, 0], np.append([end], block.bounds[:, 1])
                for row in np.flatnonzero(starts != ends[:-1]).tolist():
                    self._lose(account, int(ends[row]), int(starts[row]))
                advance(int(ends[-1]) - end)
                end = int(ends[-1])
                yield block
        if end < self.size:
            self._lose(account, end, self.size)
        account.close()
        if count := scanner.unknown_texts:
            message = f"it has {counted(count, 'text')} with a tag that is not known"
            self.report("unknown_tag", message, "their records are read without them", count)

    def report(self, kind: str, message: str, effect: str, count: int) -> None:
        file = self._log.relative(self.path)
        self._log.add(Problem(kind=kind, message=message, effect=effect, file=file, count=count))

    def _whole_records(self, layout: Layout) -> Iterator[int]:
        """For each block, how many records have that layout's tag, size and first text."""
        scanner = _scanner(layout, list(layout.texts.values())[:1])
        for block in self._scan(layout, scanner):
            yield int((block.codes >= 0).all(axis=1).sum())

    def _scan(self, layout: Layout, scanner: Scanner) -> Iterator[Block]:
        position, buffer = 0, np.empty(min(BLOCK_BYTES, self.size), np.uint8)
        while position < self.size:
            data = buffer[: self.reader.read_into(buffer.data, position)]
            if layout.tag is None:
                bounds, fixed, codes, used = _plain_records(data, layout.fixed.itemsize)
            else:
                bounds, fixed, codes, used = scanner.feed(data, self.size - position)
            yield Block(bounds + position, fixed.view(layout.fixed), codes)
            position += used
            if 2 * used < len(buffer):  # a long record; without more room, reading is not linear
                buffer = np.empty(min(2 * len(buffer), self.size - position), np.uint8)

    def _lose(self, account: LossAccount, start: int, end: int) -> None:
        head, layout = self.reader.read(start, ITEM_HEADER.size), self.layout
        tag, length = ITEM_HEADER.unpack(head.ljust(ITEM_HEADER.size, b"\0"))
        is_cut = end == self.size and (
            len(head) < ITEM_HEADER.size or (tag == layout.tag and start + len(head) + length > end)
        )
        if layout.tag is None or (is_cut and length <= _limits.FRAMEWORK_RECORD_BYTES):
            kind, reason = "truncated", "the file ends inside a record"
        elif not any(head):
            kind, reason = "zero_filled", "zeros stand in the place of records"
        elif tag != layout.tag:
            kind, reason = "malformed", f"a record has the unknown tag {tag}"
        elif length > _limits.FRAMEWORK_RECORD_BYTES:
            limit = f"{_limits.FRAMEWORK_RECORD_BYTES:,}"
            kind, reason = "malformed", f"a record's length of {length:,} is past the limit {limit}"
        else:
            kind, reason = "malformed", f"a record's fields do not fit its length of {length:,}"
        account.lost_bytes(kind, reason, self._piece, start, end - start, 0)


def _scanner(layout: Layout, wanted: Sequence[str]) -> Scanner:
    from mscodec.capture._framework.items import Scanner  # most captures can do without

    slots = np.full(1 << 16, _UNKNOWN, np.int8)
    for tag, name in layout.texts.items():
        slots[tag] = wanted.index(name) if name in wanted else _PASSED_OVER
    size = layout.fixed.itemsize
    limit = _limits.FRAMEWORK_RECORD_BYTES
    return Scanner(layout.tag or 0, size, slots, len(wanted), limit)


def _plain_records(data: _Array, size: int) -> tuple[_Array, _Array, _Array, int]:
    count = len(data) // size
    bounds = np.add.outer(np.arange(count) * size, [0, size])
    return bounds, data[: count * size], np.zeros((count, 0), np.int32), count * size or len(data)


def _is_utf8(text: str) -> bool:
    return text == text.encode(errors="replace").decode()
