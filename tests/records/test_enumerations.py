"""Enumerations print as the vendor's exports do. Python's own IntEnum changed in 3.11."""

import json
import pickle

import pytest

from mscodec import records
from mscodec.records import CopyDirection, Level, TaskType, format_name

from support import DATA

PRINTED = json.loads((DATA / "enumerations.json").read_text())


@pytest.mark.parametrize("name", PRINTED)
def test_every_value(name):
    enum, expected = getattr(records, name), {int(k): v for k, v in PRINTED[name].items()}
    unprinted = {4500, 4000, 3000} if enum is Level else set()
    assert set(enum) - unprinted == expected.keys()
    for value, text in expected.items():
        member = enum(value)
        assert str(member) == f"{member}" == "%s" % member == enum.label_of(value) == text  # noqa: UP031
        assert json.dumps(member) == f"{member:d}" == str(value)
        assert pickle.loads(pickle.dumps(member)) is eval(repr(member), vars(records)) is member


def test_format_specifications():
    assert f"{Level.NODE:>6}|{Level.NODE:#x}|{Level.NODE:,}" == "  node|0x2710|10,000"


def test_unknown_values():
    assert TaskType.label_of(99) == "99"
    assert CopyDirection.label_of(99) == "other"


@pytest.mark.parametrize(
    ("value", "text"),
    [(2, "ND"), (0x01000204, "FRACTAL_Z:2"), (0x0500001D, "FRACTAL_NZ"), (2**32 - 1, "UNDEFINED")],
)
def test_formats_are_bit_fields(value, text):
    assert format_name(value) == text
