"""Hypothesis strategies over the reference, and the bridge from its plain values to objects."""

import math
import random
import struct

import pytest
from hypothesis import strategies as st
from records.reference import CODES, EVENT_FLAG, STRUCTS

import mscodec as ms

each_struct = pytest.mark.parametrize("ref", STRUCTS.values(), ids=STRUCTS)
# One draw seeds a whole record: a draw for each field would take ten times as long.
randoms = st.integers(0, 2**64).map(random.Random)


def class_of(ref):
    return getattr(ms.records, ref.name)


def _integer(rng, low, high):
    """Often a bound, or next to a power of two."""
    power = 2 ** rng.randrange(high.bit_length()) + rng.choice((-1, 0))
    return rng.choice((low, high, power, rng.randint(low, high), rng.randint(low, high)))


def _item(rng, slot):
    if slot.type == "f64":
        return rng.choice((-0.0, math.inf, math.nan, 5e-324, rng.uniform(-1e9, 1e9)))
    if slot.type in CODES:
        return _integer(rng, *slot.range)
    if slot.type == "raw":
        return rng.randbytes(slot.length or rng.choice((0, 16, 40, rng.randrange(400))))
    if slot.type == "text":
        size = rng.choice((0, slot.length, rng.randrange(slot.length)))
        return rng.randbytes(size).replace(b"\0", b"\xe9")
    if slot.type == "tensor":
        words = [_integer(rng, 0, 2**32 - 1) for _ in range(3 + rng.randint(0, 8))]
        return (*words, *[0] * (11 - len(words)))
    return random_values(rng, STRUCTS[slot.type])


def random_values(rng, ref):
    """A value for each field that a constructor takes."""
    values = {}
    for slot in ref.slots:
        if slot.bits:
            values |= {name: rng.randrange(2**width) for name, _, width in slot.bits}
        elif slot.is_array:
            most = slot.length or 9
            count = rng.choice((0, most, rng.randint(0, most))) if slot.counter else most
            values[slot.name] = [_item(rng, slot) for _ in range(count)]
        elif slot.constant is None:
            values[slot.name] = _item(rng, slot)
        if slot.length == 0:
            used = slot.offset - 24 + len(values[slot.name]) * slot.item_size
            values["data_len"] = used + rng.choice((0, 0, rng.randrange(100)))
        if slot.counter:
            values[slot.counter] = len(values[slot.name]) * slot.unit
    if ref.name == "Api":
        values["end_time"] = min(values["end_time"], EVENT_FLAG - 1)
    return values


def random_record(rng, ref):
    """The bytes of a sound record, with garbage wherever the format allows it."""
    clean = ref.pack(random_values(rng, ref))
    data = bytearray(rng.randbytes(len(clean)))
    kept = {slot.counter for slot in ref.slots} | ({"data_len"} if ref.variable else set())
    for slot in ref.slots:
        if slot.constant is not None or slot.name in kept or rng.random() < 0.2:
            end = slot.offset + slot.item_size * (slot.length or len(clean))
            data[slot.offset : end] = clean[slot.offset : end]
    return bytes(data)


def values_of(ref):
    return randoms.map(lambda rng: random_values(rng, ref))


def sound_bytes(ref):
    return randoms.map(lambda rng: random_record(rng, ref))


@st.composite
def any_bytes(draw, ref):
    """Noise, or a record that was cut, lengthened or hit in a few bytes."""
    if draw(st.integers(0, 4)) == 0:
        return draw(st.binary(max_size=ref.size + 8))
    data = bytearray(draw(sound_bytes(ref)))
    checked = [s.offset for s in ref.slots if s.constant or s.name in ("data_len", "end_time")]
    checked += [ref.slot(slot.counter).offset for slot in ref.slots if slot.counter]
    for offset in draw(st.lists(st.sampled_from([0, *checked]), max_size=2)):
        data[offset + draw(st.integers(0, 1))] = draw(st.integers(0, 255))
    size = draw(st.just(len(data)) | st.integers(0, len(data) + 8))
    return bytes(data.ljust(size, b"\xff")[:size])


def keywords(ref, values):
    """The plain values as the objects that a constructor takes."""
    result = dict(values)
    for slot in ref.slots:
        if slot.type == "tensor":
            result[slot.name] = [ms.Tensor(t[3:], t[2], t[1], t[0]) for t in values[slot.name]]
        elif inner := STRUCTS.get(slot.type):
            items = values[slot.name] if slot.is_array else [values[slot.name]]
            built = [class_of(inner)(**keywords(inner, item)) for item in items]
            result[slot.name] = built if slot.is_array else built[0]
    return result


def plain(value):
    """A field's value, from either side, in a form that compares bit for bit."""
    if isinstance(value, ms.Tensor):
        return [value.tensor_type, value.format, value.data_type, *value.raw_shape]
    if isinstance(value, ms.Record):
        return {name: plain(getattr(value, name)) for name in value.record_fields}
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items() if name != "flags"}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return struct.pack("<d", value) if isinstance(value, float) else value
