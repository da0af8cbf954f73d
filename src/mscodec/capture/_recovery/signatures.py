"""The signature that shows where the records of a stream start, as their class declares it."""

from __future__ import annotations

from collections.abc import Callable

from mscodec._codec import Schema
from mscodec.capture import _limits
from mscodec.capture._recovery.framing import Finder, Header
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.records._internal import is_constant

Scanner = Callable[[memoryview], tuple[int, int]]

_SAMPLED_RECORDS = 64
_FOUR_BYTES = 0xFFFF_FFFF


def finder_for(schema: Schema, reader: SliceReader, start: int) -> tuple[Finder, Scanner] | None:
    """The finder, and the pass that checks records. None if the records have no signature."""
    cls, stride = schema.classes[-1], schema.stride
    framing = cls._framing
    header = Header[framing.header.upper()] if stride else Header.HOST
    if header == Header.POWER:  # the signature is the high bits of the count, which are 0
        strict = (reader.size - start) % stride != 0
        finder = Finder(header, stride, 0, 0xFFFF_FFC0, 0, strict=strict)
        return finder, finder.scan
    constants = (f for f in cls._layout.fields if is_constant(f) and f.low & _FOUR_BYTES)
    if framing.usual_field:
        field = cls._anatomy.field(framing.usual_field)
        head = reader.read(start, _SAMPLED_RECORDS * stride)
        value = _common_word(head, stride, field.offset, field.default)
    elif field := next(constants, None):
        value = field.low & _FOUR_BYTES
    else:
        return None
    finder = Finder(
        header,
        stride,
        field.offset,
        (256**field.size - 1) & _FOUR_BYTES,
        value,
        length_limit=_limits.VARIABLE_BYTES,
        counter_shift=framing.counter_shift,
        functions=sum(1 << function for function in framing.functions),
    )
    return finder, finder.scan if framing.usual_field else schema.scan


def _common_word(head: bytes, stride: int, offset: int, usual: int) -> int:
    """The `usual` 16 bits at `offset`, unless the stream's first records agree on others."""
    pair = usual.to_bytes(2, "little")
    if head[offset : offset + 2] == pair and any(head[:stride]):
        return usual
    records = [head[at : at + stride] for at in range(0, len(head) - stride + 1, stride)]
    words = [int.from_bytes(r[offset : offset + 2], "little") for r in records if any(r)]
    if len(set(words)) != 1 or (len(words) == 1 and words[0]):
        return usual
    shifted = any(all(r[at : at + 2] == pair for r in records) for at in range(stride - 1))
    return usual if shifted else words[0]
