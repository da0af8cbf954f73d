"""Problems as text, and their remedies."""

import re

import pytest

import mscodec as ms
from mscodec.analysis._checks.findings import Finding
from mscodec.capture import Problem
from mscodec.capture._problem_kinds import KINDS

from support import ROOT, SAMPLE


def documented(*headings):
    """The kinds in the manual's tables that have these first columns."""
    tables = re.findall(r"^\| (\w+) \|.*\n((?:\|.*\n)+)", MANUAL, re.MULTILINE)
    rows = "".join(body for heading, body in tables if heading in headings)
    return set(re.findall(r"^\| `(\w+)` \|", rows, re.MULTILINE))


MANUAL = (ROOT / "docs" / "problems.md").read_text()


def test_the_manual_has_exactly_the_declared_kinds():
    assert documented("Kind", "Error", "Warning", "Note") == KINDS.keys()


def test_each_kind_has_the_severity_that_the_manual_gives():
    errors = documented("Kind", "Error")
    listed = {
        "error": errors,
        "warning": documented("Warning"),
        "note": documented("Note") - errors,
    }
    for severity, kinds in listed.items():
        assert {Finding(kind=kind, message="").severity for kind in kinds} == {severity}


@pytest.mark.parametrize("kind", sorted(documented("Kind", "Error", "Warning")))
def test_whatever_is_no_note_has_a_remedy(kind):
    assert Problem(kind=kind, message="").remedy.endswith(".")


def test_a_kind_that_is_not_declared_cannot_be_reported():
    capture = ms.Capture(SAMPLE)
    with pytest.raises(ValueError, match="'made_up' is not a declared kind"):
        capture._log.add(Problem(kind="made_up", message=""))
    with pytest.raises(ValueError, match="'made_up' is not a declared kind"):
        Finding(kind="made_up", message="")
    assert capture.problems == ()


def test_a_problem_prints_safely_and_may_have_its_own_remedy():
    problem = Problem(kind="truncated", message="a", effect="b", file="\x1b", offset=0, remedy="c")
    assert (str(problem), problem.remedy) == ("\\x1b at offset 0: a; b", "c")
