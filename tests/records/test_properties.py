"""What holds for every record type."""

import copy
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from records.generators import (
    any_bytes,
    class_of,
    each_struct,
    keywords,
    plain,
    random_record,
    random_values,
    randoms,
    sound_bytes,
    values_of,
)
from records.reference import STRUCTS

import mscodec as ms
from mscodec.records._machinery.json_form import from_json, to_json


def fields_of(record, names):
    return {name: plain(getattr(record, name)) for name in names}


@each_struct
@given(data=st.data())
def test_values_to_bytes_to_values(ref, data):
    cls, values = class_of(ref), data.draw(values_of(ref))
    given_fields = list(keywords(ref, values).items())
    data.draw(randoms).shuffle(given_fields)
    record = cls(**dict(given_fields))
    assert record.pack() == ref.pack(values)
    assert fields_of(cls.unpack(record.pack()), values) == plain(values)


@each_struct
@given(data=st.data())
def test_any_bytes_round_trip_or_give_a_clean_error(ref, data):
    cls, raw = class_of(ref), data.draw(any_bytes(ref))
    if (expected := ref.unpack(raw)) is None:
        with pytest.raises(ms.DecodeError, match="at offset 0"):
            cls.unpack(raw)
    else:
        record = cls.unpack(raw)
        assert record.pack() == raw
        assert fields_of(record, expected) == {name: plain(v) for name, v in expected.items()}


@each_struct
@given(data=st.data())
def test_objects_and_columns_refuse_the_same_bytes(ref, data):
    cls, raw = class_of(ref), data.draw(sound_bytes(ref)) + data.draw(any_bytes(ref))
    try:
        count = len(cls.unpack_many(raw))
    except ms.DecodeError as error:
        with pytest.raises(type(error)) as caught:
            cls.to_columns(raw)
        assert str(caught.value) == str(error)
    else:
        assert len(cls.to_columns(raw)[cls.record_fields[0]]) == count


def cells(ref, columns, name):
    """One column as a value for each row, arrays cut to their counts."""
    column, slot = columns[name], next((s for s in ref.slots if s.name == name), None)
    if slot and slot.length == 0:
        column = np.split(column, np.cumsum(columns[slot.counter], dtype=int))[:-1]
    elif slot and slot.counter:
        column = [c[: n // slot.unit] for c, n in zip(column, columns[slot.counter], strict=True)]
    if slot and slot.type == "text":
        return [cell.partition(b"\0")[0] for cell in column.tolist()]
    if slot and slot.type == "raw":
        return [cell.tobytes() for cell in column]
    if slot and slot.type == "tensor":
        return [cell.view("<u4").reshape(-1, 11).tolist() for cell in column]
    if slot and (inner := STRUCTS.get(slot.type)):
        opaque = [cell.view(f"V{inner.size}") for cell in column] if slot.is_array else None
        if opaque is None:
            return [inner.unpack(cell.tobytes()) for cell in column]
        return [[inner.unpack(item.tobytes()) for item in cell] for cell in opaque]
    return [cell.tolist() for cell in column]


@each_struct
@given(rng=randoms, count=st.integers(0, 6))
def test_objects_agree_with_columns(ref, rng, count):
    cls, raw = class_of(ref), b"".join(random_record(rng, ref) for _ in range(count))
    records, columns = cls.unpack_many(raw), cls.to_columns(raw)
    assert columns.keys() - {"spare"} == set(cls.record_fields)
    for name in cls.record_fields:
        assert columns[name].flags.c_contiguous
        assert plain(cells(ref, columns, name)) == [plain(getattr(r, name)) for r in records]
    assert ("spare" in columns) == any(any(record.spare) for record in records)
    assert cls.from_columns(**columns) == ms.pack_many(records) == raw
    if not ref.variable:
        view = cls.view(raw)
        for name in set(view.dtype.names) & columns.keys():
            if not view.dtype[name].base.names:
                assert view[name].tobytes() == columns[name].tobytes()


@each_struct
@given(rng=randoms, count=st.integers(0, 4))
def test_columns_of_python_objects(ref, rng, count):
    rows = [random_values(rng, ref) for _ in range(count)]
    names = random_values(rng, ref).keys()
    if rng.random() < 0.5:  # counts follow from their arrays
        names -= {slot.counter for slot in ref.slots}
    objects = [keywords(ref, row) for row in rows]
    packed = class_of(ref).from_columns(**{name: [row[name] for row in objects] for name in names})
    assert packed == b"".join(map(ref.pack, rows))


@each_struct
@given(rng=randoms)
def test_some_columns_and_some_single_values_give_what_the_constructor_does(ref, rng):
    cls, rows = class_of(ref), [keywords(ref, random_values(rng, ref)) for _ in range(3)]
    free = sorted(rows[0].keys() - {"data_len"} - {slot.counter for slot in ref.slots})
    first, *others = rng.sample(free, rng.randint(1, len(free)))
    single = {n: rows[0][n] for n in others[::2] if not isinstance(rows[0][n], list)}
    varying = [first, *others[1::2]]
    packed = cls.from_columns(**single, **{name: [row[name] for row in rows] for name in varying})
    assert packed == ms.pack_many(cls(**single, **{n: row[n] for n in varying}) for row in rows)


IN_FILES = {name: ref for name, ref in STRUCTS.items() if ref.file}


@pytest.mark.parametrize("ref", IN_FILES.values(), ids=IN_FILES)
@given(rng=randoms, data=st.data())
def test_any_chunking_gives_the_same_records(ref, rng, data):
    family, tag, platform = ref.file
    # A class with no tag of its own needs a header that selects it, or that selects no other.
    header = {"AicTimestampInfo": {"level": 3000, "type": 0}, "TsTrack": {"tag": 99}}
    for name in ("CompactInfo", "AdditionalInfo", "ShapeInfo", "AicpuInfo"):
        header[name] = {"type": 99}
    expected = [
        class_of(ref).unpack(random_record(rng, ref)).replace(**header.get(ref.name, {}))
        for _ in range(4)
    ]
    if tag == "capture_op_info":  # the length selects the form
        least = ref.slot("tensors").offset - 24
        expected = [r.replace(data_len=least + 44 * r.tensor_num) for r in expected]
    raw = ms.pack_many(expected)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(raw)), max_size=12)))
    decoder, records = ms.Decoder(family, tag, platform=platform), []
    for start, end in zip([0, *cuts], [*cuts, len(raw)], strict=True):
        records += decoder.feed(raw[start:end])
        assert decoder.offset == len(ms.pack_many(records)) == end - decoder.pending
    decoder.close()
    assert records == ms.unpack_many(raw, family, tag, platform=platform) == expected
    assert ms.unpack(expected[0].pack(), tag, family=family, platform=platform) == expected[0]


@each_struct
@given(data=st.data())
def test_json_keeps_every_bit(ref, data):
    cls, raw = class_of(ref), data.draw(sound_bytes(ref))
    text = json.dumps(to_json(cls.unpack(raw), lambda *_: "label"), allow_nan=False)
    assert from_json(cls, json.loads(text)).pack() == raw


@each_struct
@given(rng=randoms)
def test_replace_changes_only_that_field(ref, rng):
    raw, values = random_record(rng, ref), random_values(rng, ref)
    tied = {"data_len", *(slot.counter for slot in ref.slots)}
    slot = rng.choice(
        [s for s in ref.slots if s.name in values.keys() - tied and not s.counter] or ref.slots[1:2]
    )
    record = class_of(ref).unpack(raw)
    changed = record.replace(**{slot.name: keywords(ref, values)[slot.name]})
    start, end = slot.offset, slot.offset + slot.item_size * slot.length
    assert changed.pack() == raw[:start] + ref.pack(values)[start:end] + raw[end:]
    assert record.pack() == raw


@each_struct
@given(data=st.data())
def test_records_are_values(ref, data):
    cls, raw = class_of(ref), data.draw(sound_bytes(ref))
    record, twin = cls.unpack(raw), cls.unpack_from(b"..." + raw + b"...", 3)
    assert record == twin and not record != twin and hash(record) == hash(twin)  # noqa: SIM202
    assert (record == cls()) == (raw == cls().pack())
    assert record != raw and bytes(record) == raw
    assert copy.copy(record) == copy.deepcopy(record) == record
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(record, protocol)) == record


@each_struct
@given(data=st.data())
def test_the_repr_of_a_new_record_makes_it_again(ref, data):
    record = class_of(ref)(**keywords(ref, data.draw(values_of(ref))))
    assert eval(repr(record), {**vars(ms.records), "inf": np.inf, "nan": np.nan}) == record


@each_struct
@given(data=st.data())
def test_all_values_at_once(ref, data):
    cls, raw = class_of(ref), data.draw(sound_bytes(ref))
    record, expected = cls.unpack(raw), ref.unpack(raw)
    values = [plain(expected[name]) for name in cls.record_fields]
    assert plain(record.astuple()) == plain(tuple(record.asdict().values())) == values
    assert tuple(record.asdict()) == cls.record_fields
    assert [type(v) for v in record.astuple()] == [
        type(getattr(record, n)) for n in record.asdict()
    ]
