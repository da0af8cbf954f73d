"""Problems as text, and their remedies."""

import re

import pytest

from mscodec.capture import Problem
from mscodec.capture._remedies import REMEDIES

from support import ROOT

SOURCE = "".join(path.read_text() for path in (ROOT / "src/mscodec/capture").glob("*.py"))
KINDS = set(re.findall(r'(?:kind=|Loss\(|report\(|lost_bytes\()"(\w+)"', SOURCE))


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_every_kind_has_a_remedy_and_is_explained(kind):
    assert Problem(kind=kind, message="").remedy == REMEDIES[kind]
    assert f"| `{kind}` |" in (ROOT / "docs" / "problems.md").read_text()


def test_a_problem_prints_safely_and_may_have_its_own_remedy():
    problem = Problem(kind="truncated", message="a", effect="b", file="\x1b", offset=0, remedy="c")
    assert (str(problem), problem.remedy) == ("\\x1b at offset 0: a; b", "c")
