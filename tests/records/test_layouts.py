"""Sizes, offsets, bit fields and identities, against the vendor's headers and the reference."""

import numpy as np
import pytest
from records.generators import class_of, each_struct
from records.reference import CODES, LAYOUTS, PAYLOADS, STRUCTS, class_name

import mscodec as ms
from mscodec.records import TENSOR_DTYPE, stream_and_task

from support import ROOT


def test_the_reference_has_every_class_and_every_struct_of_the_vendor():
    public = [getattr(ms.records, name) for name in ms.records.__all__]
    classes = {c.__name__ for c in public if isinstance(c, type) and issubclass(c, ms.Record)}
    assert classes - {"Record"} == STRUCTS.keys()
    # The first has a test of its own, and the second is flattened into TxInfo.
    assert set(map(class_name, LAYOUTS)) - STRUCTS.keys() == {"tensor", "StampInfo"}


def test_a_tensor():
    layout = LAYOUTS["MsrofTensorData"]
    assert TENSOR_DTYPE.itemsize == layout["size"]
    assert TENSOR_DTYPE.names == ("tensor_type", "format", "data_type", "shape")
    found = [(kind.base, kind.itemsize // 4, at) for kind, at in TENSOR_DTYPE.fields.values()]
    assert found == [(np.dtype("<u4"), f["count"], f["offset"]) for f in layout["fields"]]


def item_dtype(slot):
    if slot.type in CODES:
        return np.dtype("<" + CODES[slot.type])
    if slot.type in STRUCTS:
        return class_of(STRUCTS[slot.type]).dtype
    return np.dtype({"raw": "u1", "text": f"S{slot.length}", "tensor": TENSOR_DTYPE}[slot.type])


@each_struct
def test_sizes_offsets_and_types(ref):
    cls = class_of(ref)
    assert cls.record_size == cls.dtype.itemsize == len(cls().pack()) == ref.size
    expected = {
        s.name: (item_dtype(s), s.item_size * s.length, s.offset) for s in ref.slots if s.length
    }
    found = {name: (kind.base, kind.itemsize, at) for name, (kind, at) in cls.dtype.fields.items()}
    assert found == expected


BIT_FIELDS = [
    pytest.param(ref, slot, *bits, id=f"{ref.name}.{bits[0]}")
    for ref in STRUCTS.values()
    for slot in ref.slots
    for bits in slot.bits
]


@pytest.mark.parametrize(("ref", "word", "name", "shift", "width"), BIT_FIELDS)
def test_bit_fields(ref, word, name, shift, width):
    cls, ones, full = class_of(ref), 2**width - 1, word.range[1]
    assert getattr(cls(**{name: ones, word.name: 0}), word.name) == ones << shift
    assert getattr(cls(**{name: 0, word.name: full}), word.name) == full - (ones << shift)


@pytest.mark.parametrize("vendor_name", [name for name in LAYOUTS if class_name(name) in PAYLOADS])
def test_a_new_payload_has_its_level_type_and_length(vendor_name):
    name = class_name(vendor_name)
    family, tag, level, kind = PAYLOADS[name]
    record = getattr(ms, name)()
    assert (record.record_family, record.record_tag) == (family, tag)
    assert (record.level, record.type) == (level, kind)
    unusual = {"NodeBasicInfo": 0, "RuntimeTrack": 24, "TensorInfo": 12, "FusionOpInfo": 52}
    assert record.data_len == unusual.get(name, LAYOUTS[vendor_name]["size"])
    if tag:
        assert type(ms.unpack(record.replace(level=1, type=2).pack(), tag)) is type(record)
    if tag and level:
        assert ms.unpack(record.pack()) == record


@pytest.mark.parametrize(
    ("words", "options", "ids"),
    [
        ((0x8001, 0x002E), {"expand_status": 1}, (46, 1)),
        ((0x8001, 0x802E), {"expand_status": 1}, (46, 0x8001)),
        ((0x8001, 0x002E), {"expand_status": 1, "entry_type": 3}, (1, 46)),
        ((0x8001, 0x002E), {"expand_status": 1, "entry_type": 4}, (1, 46)),
        ((0x3005, 0x0007), {"expand_status": 1}, (0x3005, 7)),
        ((0x3005, 0x0007), {}, (5, 0x2007)),
        ((0x2123, 0xA009), {}, (9, 0xA123)),
        ((0x8805, 0xFFFF), {}, (5, 0xFFFF)),
    ],
)
def test_stream_and_task_words(words, options, ids):
    assert stream_and_task(*words, **options) == ids


@each_struct
def test_the_manual_lists_every_class(ref):
    page = (ROOT / "docs" / "records.md").read_text(encoding="utf-8").partition("## The classes")[2]
    (row,) = [
        line
        for line in page.splitlines()
        if f"`{ref.name}`" in line.partition(" | ")[0] and line[0] == "|"
    ]
    if ref.name in PAYLOADS:
        family, tag, level, kind = PAYLOADS[ref.name]
        identity = [str(level), str(kind)] if level else ["", ""]
        assert [cell.strip(" `") for cell in row.split("|")[2:6]] == [family, tag or "", *identity]
