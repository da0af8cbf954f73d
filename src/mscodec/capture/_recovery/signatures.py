"""What marks the start of a record, in each kind of stream."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from mscodec._codec import Schema
from mscodec.capture import _limits
from mscodec.capture._recovery.framing import Framing, Style
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.records._internal import (
    DEVICE_MAGIC,
    MAGIC,
    AiCoreProfile,
    FftsProfile,
    HwtsLog,
    PowerHistory,
    StarsLog,
    TsTrack,
    WideStarsLog,
)

Scanner = Callable[[memoryview], tuple[int, int]]

_SECOND_WORD = 0xFFFF_0000
_SAMPLED_RECORDS = 64


def _log(counter_shift: int, functions: Iterable[int]) -> partial[Framing]:
    usual = sum(1 << function for function in functions)
    return partial(Framing, Style.LOG, counter_shift=counter_shift, functions=usual)


_WITH_MAGIC = {
    StarsLog: _log(6, (0, 1, 34, 35)),
    WideStarsLog: _log(6, (0, 1, 34, 35)),
    HwtsLog: _log(4, (value for value in range(64) if value % 16 < 2)),
}
#: The format promises these no magic number, but their second word is the same in every file seen.
_BY_HABIT = {
    FftsProfile: (_log(6, (40, 41)), DEVICE_MAGIC),
    AiCoreProfile: (_log(4, range(0, 64, 16)), DEVICE_MAGIC),
    TsTrack: (partial(Framing, Style.TRACK), TsTrack.record_size),
}


def framing_of(schema: Schema, reader: SliceReader, start: int) -> tuple[Framing, Scanner]:
    """The framing, and the one pass that checks records: the schema's, if it knows the mark."""
    cls, stride = schema.classes[-1], schema.stride
    if cls in _WITH_MAGIC:
        return _WITH_MAGIC[cls](stride, _SECOND_WORD, DEVICE_MAGIC << 16), schema.scan
    if cls is PowerHistory:
        wary = (reader.size - start) % stride != 0
        framing = Framing(Style.POWER, stride, 0xFFFF_FFC0, 0, wary=wary)
    elif cls in _BY_HABIT:
        make, habit = _BY_HABIT[cls]
        word = _second_word(reader.read(start, _SAMPLED_RECORDS * stride), stride, habit)
        framing = make(stride, _SECOND_WORD, word << 16)
    else:
        limit = _limits.VARIABLE_BYTES
        return Framing(Style.HOST, stride, 0xFFFF, MAGIC, length_limit=limit), schema.scan
    return framing, framing.scan


def _second_word(head: bytes, stride: int, habit: int) -> int:
    """The habit, unless the stream's first records agree on another word."""
    records = [head[at : at + stride] for at in range(0, len(head) - stride + 1, stride)]
    words = [int.from_bytes(record[2:4], "little") for record in records if any(record)]
    if len(set(words)) != 1 or (len(words) == 1 and words[0]):
        return habit
    pair = habit.to_bytes(2, "little")
    shifted = any(all(r[at : at + 2] == pair for r in records) for at in range(stride - 1))
    return habit if shifted else words[0]
