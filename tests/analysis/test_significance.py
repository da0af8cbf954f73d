"""The test and its correction, against other implementations and against counting."""

import json
from itertools import combinations

import numpy as np
import pytest

from mscodec._columns import offsets_of
from mscodec.analysis._diff.significance import MOST_EXACT, can_tell, holm, mann_whitney
from mscodec.analysis._kernels.samples import Samples

from support import DATA

CASES = json.loads((DATA / "mann_whitney.json").read_text())["cases"]


def samples(lists):
    values = np.array([value for own in lists for value in sorted(own)], np.int64)
    return Samples(offsets_of(np.array(list(map(len, lists)))), values)


def test_p_is_scipys_and_the_correction_that_of_statsmodels():
    for case in CASES:
        is_exact = len(case["first"]) * len(case["second"]) <= MOST_EXACT
        assert is_exact == (case["method"] == "exact")
    first, second = (samples([case[side] for case in CASES]) for side in ("first", "second"))
    for p in (mann_whitney(first, second).p, mann_whitney(second, first).p):
        assert p == pytest.approx([case["p"] for case in CASES], rel=1e-9, abs=0)
        assert holm(p) == pytest.approx([case["holm"] for case in CASES], rel=1e-9, abs=0)


@pytest.mark.parametrize(("m", "n"), [(1, 1), (1, 6), (3, 3), (4, 7), (6, 5)])
def test_p_is_the_share_of_orders_that_are_as_extreme(m, n):
    firsts = list(combinations(range(m + n), m))
    seconds = [set(range(m + n)) - set(first) for first in firsts]
    leads = [
        sum(np.sign(b - a) for a in x for b in y) for x, y in zip(firsts, seconds, strict=True)
    ]
    expected = [np.mean(np.abs(leads) >= abs(lead)) for lead in leads]
    tested = mann_whitney(samples(firsts), samples(seconds))
    assert tested.p == pytest.approx(expected)
    assert tested.least_p == pytest.approx(min(expected))
    assert tested.direction.tolist() == np.sign(leads).tolist()


def test_equal_values_prove_no_more_than_their_number_allows():
    tested = mann_whitney(samples([[7] * 90, [7] * 3000]), samples([[7] * 90, [8]]))
    assert tested.p == pytest.approx([1, 2 / 3001])


def test_samples_that_are_too_small_do_not_count_as_tests():
    least = np.array([0.1] * 1000 + [0.002] * 3 + [1e-9] * 2)
    assert can_tell(least, 0.01).tolist() == [False] * 1000 + [True] * 5
    assert can_tell(np.append(least, [0.002]), 0.01).sum() == 2
