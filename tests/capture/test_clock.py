"""Ticks to nanoseconds, against exact fractions and the vendor's exports."""

import csv
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mscodec as ms
from mscodec.capture import Clock
from mscodec.records import StarsLog

from support import SAMPLE, shared_captures

frequencies = st.sampled_from(["50", "49.999001", "47.999001", "1000", "2600.123456789012"])


@settings(max_examples=200)
@given(frequencies, st.integers(2**50, 2**64 - 2**50), st.lists(st.integers(-(2**49), 2**49)))
def test_times_are_exact_and_rounded_down(frequency, anchor_tick, steps):
    anchor_ns = 1_784_171_285_718_535_005
    clock = Clock(Fraction(frequency), anchor_tick, anchor_ns)
    ticks = [anchor_tick + step for step in steps]
    lengths = [math.floor(step * 1000 / Fraction(frequency)) for step in steps]
    times = [anchor_ns + length for length in lengths]
    assert [clock.to_unix_ns(tick) for tick in ticks] == times
    assert clock.to_unix_ns(np.array(ticks, np.uint64)).tolist() == times
    assert clock.duration_ns(np.array(steps, np.int64)).tolist() == lengths
    for time in times:
        assert clock.to_unix_ns(clock.to_ticks(time) - 1) < time
        assert clock.to_unix_ns(clock.to_ticks(time)) == time


@pytest.mark.parametrize("frequency", ["50", "49.999001", "0.000000007", "1e12"])
@pytest.mark.parametrize("anchor_ns", [-(2**62), 0, 2**63 - 1])
def test_arrays_are_exact_up_to_the_limits_of_64_bits(frequency, anchor_ns):
    clock = Clock(Fraction(frequency), 2**63, anchor_ns)
    edges = [clock.to_ticks(ns) for ns in (1 - 2**63, 2**63 - 1)]
    for tick in {min(max(edge + step, 0), 2**64 - 1) for edge in edges for step in range(-2, 3)}:
        time = anchor_ns + math.floor((tick - 2**63) * 1000 / Fraction(frequency))
        ticks = np.array([[2**63, 0], [tick, 0]], np.uint64)[:, :1]
        if abs(time) < 2**63:
            assert clock.to_unix_ns(ticks).tolist() == [[anchor_ns], [time]]
        else:
            with pytest.raises(ms.UsageError, match="does not fit"):
                clock.to_unix_ns(ticks)


def test_what_cannot_be_converted():
    with pytest.raises(ms.CaptureError, match="no anchor"):
        Clock(Fraction(50)).to_unix_ns(1)
    with pytest.raises(ms.UsageError, match="does not fit"):
        Clock(Fraction(50), 0, 0).to_unix_ns(np.array([2**63], np.uint64))
    with pytest.raises(ms.UsageError, match="integers"):
        Clock(Fraction(50)).duration_ns(np.array([1.5]))


@pytest.mark.parametrize("folder", [SAMPLE, *shared_captures("910b-*")])
def test_tasks_start_when_the_vendor_says(folder):
    capture = ms.Capture(folder)
    ours = capture.devices[0].clock.to_unix_ns(capture.columns(StarsLog)["timestamp"])
    with (folder / "expected" / "task_time.csv").open() as file:
        theirs = [int(Fraction(row["task_start(us)"]) * 1000) for row in csv.DictReader(file)]
    # The vendor keeps part of the sum in a double.
    assert max(np.abs(ours - time).min() for time in theirs) <= 1
