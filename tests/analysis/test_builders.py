"""Results are built once, whichever threads ask, and problems come in one order."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import mscodec as ms
from mscodec._parallel import limited_threads
from mscodec.analysis._analysis import result

from support import SAMPLE


@pytest.fixture
def analysis():
    return next(ms.load(SAMPLE)._analyses)


def test_a_builder_runs_once_and_holds_up_no_other(analysis):
    began, may_end, calls = threading.Event(), threading.Event(), []

    @result
    def slow(analysis):
        calls.append("slow")
        began.set()
        return may_end.wait(60)

    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(slow, analysis) for _ in range(3)]
        began.wait(60)
        assert result(lambda analysis: "quick")(analysis) == "quick"
        may_end.set()
    assert ([future.result() for future in waiting], calls) == ([True] * 3, ["slow"])


def test_a_builder_that_fails_is_tried_again(analysis):
    divisors = iter([0, 2])
    half = result(lambda analysis: 1 / next(divisors))
    with pytest.raises(ZeroDivisionError):
        half(analysis)
    assert half(analysis) == half(analysis) == 0.5


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize("found", ["abc", "cab"])
def test_problems_have_one_order_whichever_thread_is_first(analysis, monkeypatch, found):
    monkeypatch.setattr(analysis.reader, "_is_large", True)
    with limited_threads(1):
        analysis.reader.run(*(partial(analysis.reader.report, "truncated", m, "") for m in found))
    assert [problem.message for problem in analysis.capture.problems] == ["a", "b", "c"]
