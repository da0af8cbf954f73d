"""Fields of 32-bit floats, against `struct`."""

import json
import math
import struct

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.records import fields
from mscodec.records._machinery.json_form import from_json, to_json
from mscodec.testing import records


class Shares(ms.Record, size=12):
    share: float = fields.f32(0, default=0.5)
    more: tuple = fields.array(fields.f32(4), 2)


@given(value=st.floats(allow_nan=False) | st.floats(width=32, allow_nan=False) | st.integers())
@example(value=3.4028235e38)  # rounds down to the largest
@example(value=3.4028236e38)
def test_a_value_is_rounded_or_refused(value):
    column = np.array([float(value)])
    try:
        expected = struct.pack("<f8x", float(value))
    except OverflowError:
        for call in (lambda: Shares(share=value), lambda: Shares.from_columns(share=column)):
            with pytest.raises(ms.FieldError, match="share must fit a 32-bit float, up to 3.4e38"):
                call()
    else:
        assert Shares(share=value).pack() == Shares.from_columns(share=column) == expected
        assert Shares.unpack(expected).share == struct.unpack("<f8x", expected)[0]


@given(data=st.binary(min_size=12, max_size=12))
@example(data=struct.pack("<3I", 0x7F800001, 0xFFC00123, 0xFF800000))  # two NaNs, and -inf
def test_every_bit_survives_values_columns_and_json(data):
    record = Shares.unpack(data)
    assert Shares(**record.asdict()).pack() == data
    assert Shares.from_columns(**Shares.to_columns(data)) == data
    text = json.dumps(to_json(record, lambda *_: None), allow_nan=False)
    assert from_json(Shares, json.loads(text)).pack() == data


@given(record=records(Shares))
def test_the_strategy_gives_values_that_fit(record):
    assert Shares.view(record)["share"].tobytes() == record.pack()[:4]
    assert Shares.dtype["share"] == "<f4"


def test_a_default_and_a_nan_whose_bits_do_not_fit():
    assert Shares().share == 0.5
    (nan,) = struct.unpack("<d", struct.pack("<Q", 0x7FF0000000000001))
    assert math.isnan(Shares(share=nan).share)
