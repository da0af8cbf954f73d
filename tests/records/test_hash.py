"""The name hash, against what the vendor's function returned."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms

from support import DATA

VECTORS = json.loads((DATA / "hash_vectors.json").read_text(encoding="utf-8"))["vectors"]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["hex"][:16])
def test_vectors(vector):
    data = bytes.fromhex(vector["hex"])
    for name in (data, bytearray(data), memoryview(data), data.decode("utf-8", "surrogateescape")):
        assert ms.hash_name(name) == int(vector["unsigned_char"])
        assert ms.hash_name(name, signed=True) == int(vector["signed_char"])


@given(name=st.binary(min_size=1), signed=st.booleans())
def test_the_formula(name, signed):
    values = [byte - 256 * (signed and byte >= 128) for byte in reversed(name)]
    high, low = (sum(v * base**i for i, v in enumerate(values)) % 2**32 for base in (29, 131))
    assert ms.hash_name(name, signed=signed) == high << 32 | low


@pytest.mark.parametrize("name", [None, 7, ["Add"], "\ud800"], ids=ascii)
def test_what_is_no_name(name):
    with pytest.raises(ms.FieldError, match="name"):
        ms.hash_name(name)
