"""The fuzzers' checks hold for their seeds, and for seeds with a few bytes changed."""

import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT

TARGETS = runpy.run_path(str(ROOT / "fuzz" / "targets.py"))["TARGETS"]
pytestmark = [pytest.mark.usefixtures("quiet"), pytest.mark.parametrize("name", TARGETS)]


@given(data=st.data())
def test_changed_seeds(name, data):
    check, seeds = TARGETS[name]
    seed = data.draw(st.sampled_from(list(seeds())))
    at, removed = data.draw(st.integers(0, len(seed))), data.draw(st.integers(0, 70))
    check(seed[:at] + data.draw(st.binary(max_size=9)) + seed[at + removed :])
