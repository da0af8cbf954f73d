"""The timeline against the vendor's."""

import subprocess
import sys
from collections import Counter

import pytest
from export.traces import drawn, ns, read_json, strict_json

from mscodec.analysis import load
from mscodec.export import write_timeline

from support import SAMPLE, SHARED, shared_captures

EXPECTED = "expected/msprof.json.gz"
WITH_TIMELINES = [
    own
    for own in shared_captures()
    if (own.values[0] / EXPECTED).exists() or not own.values[0].exists()
]
#: No call launched any of its kernels, so the arrows that the vendor draws lead from nowhere.
WITHOUT_ARROWS = shared_captures("910b-2026-l2-cache", more=True)
each_capture = pytest.mark.parametrize(
    "capture", [pytest.param(SAMPLE, id="sample"), *WITH_TIMELINES, *WITHOUT_ARROWS]
)


@pytest.mark.parametrize(
    "capture", [*WITH_TIMELINES, *WITHOUT_ARROWS, *shared_captures("made-950", more=True)]
)
def test_slices_match(capture, tmp_path):
    ours = write_timeline(load(capture), tmp_path / "t.json.gz", vendor=True)
    tool = SHARED / "tools" / "compare_timeline.py"
    done = subprocess.run([sys.executable, tool, capture / EXPECTED, ours], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def both(capture, tmp_path):
    ours = write_timeline(load(capture), tmp_path / "t.json", vendor=True)
    assert b"\n" not in ours.read_bytes()
    return strict_json(capture / EXPECTED), strict_json(ours)


def communication_pids(events):
    named = (e for e in events if e["name"] == "process_name")
    return {e["pid"] for e in named if e["args"]["name"] == "Communication"}


@each_capture
def test_pids_tids_and_their_names_match(both):
    """But for the lanes of groups, which the vendor numbers in no order."""

    def names(events):
        apart = communication_pids(events)
        return {
            (e["name"], e["pid"], e["tid"], *e["args"].items())
            for e in events
            if e["ph"] == "M" and not (e["pid"] in apart and e["name"].startswith("thread"))
        }

    theirs, ours = map(names, both)
    assert ours == theirs


@pytest.mark.parametrize("capture", [pytest.param(SAMPLE, id="sample"), *WITH_TIMELINES])
def test_keys_and_args_come_in_the_vendors_order(both):
    def shapes(events):
        return {
            (*e, *(e.get("args", ()) if "cat" not in e else ()))
            for e in events
            if e.get("cat") != "Data_aug Bound"
        }

    theirs, ours = map(shapes, both)
    assert ours == theirs
    assert all(isinstance(event["ts"], str) for event in both[1] if event["ph"] != "M")


@each_capture
def test_the_frequency_matches(both):
    theirs, ours = (
        sorted({(ns(e["ts"]), e["args"]["MHz"]) for e in events if e["ph"] == "C"})
        for events in both
    )
    assert [mhz for _, mhz in ours] == [mhz for _, mhz in theirs]
    for place, ((our_time, mhz), (their_time, _)) in enumerate(zip(ours, theirs, strict=True)):
        # Where the vendor only restates the value at the device's start, it can be a tick early.
        assert abs(our_time - their_time) <= (20 if place == 1 and mhz == ours[0][1] else 1)


@each_capture
def test_arrows_join_the_same_calls_and_tasks(both):
    def arrows(events):
        flows = [e for e in events if e.get("cat") == "HostToDevice"]
        assert all(
            e["name"] == f"HostToDevice{e['id']}" and not int(e["id"]) % 2**32 for e in flows
        )
        tails = {e["id"]: ns(e["ts"]) for e in flows if e["ph"] == "s"}
        # For a task that no call launched, the vendor makes up an id.
        calls = {e["args"]["connection_id"] for e in events if "Thread Id" in e.get("args", ())}
        heads = [e for e in flows if e["ph"] == "f" and int(e["id"]) >> 32 in calls]
        found = [(e["pid"], ns(e["ts"]), tails.get(e["id"])) for e in heads]
        return set(tails.values()), sorted(found, key=lambda head: (*head[:2], head[2] or 0))

    (their_tails, theirs), (our_tails, ours) = map(arrows, both)
    # The vendor has heads with no tail, for kernels that no node span launched.
    added = {a[2] for a, b in zip(ours, theirs, strict=True) if b[2] is None}
    assert our_tails == their_tails | added
    for (pid, head, tail), (their_pid, their_head, their_tail) in zip(ours, theirs, strict=True):
        assert pid == their_pid and abs(head - their_head) <= 1 and their_tail in (tail, None)


@each_capture
def test_step_args_match(both):
    """The vendor prints a reduce's times in ns, and counts reduces on from step to step."""

    def steps(events):
        return {
            e["name"]: e for e in events if e["ph"] == "X" and e.get("cat", "Reduce") != "Reduce"
        }

    theirs, ours = map(steps, both)
    assert ours.keys() == theirs.keys()
    for name, event in ours.items():
        event["args"].pop("Data_aug Bound(us)", None)
        assert event == theirs[name]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize("capture", [pytest.param(SAMPLE, id="sample"), *shared_captures()])
@pytest.mark.parametrize("suffix", [".json", ".pftrace"])
def test_our_layout_holds_the_same_slices(capture, suffix, tmp_path):
    def content(trace, origin):
        return Counter(
            (
                *(s.process, s.name, s.category, s.start + origin, s.end + origin),
                *sorted((k, f"{v:.9g}" if isinstance(v, float) else v) for k, v in s.args.items()),
            )
            for s in trace.slices
        )

    profile = load(capture)
    vendors = read_json(write_timeline(profile, tmp_path / "vendor.json", vendor=True))
    ours = drawn(profile, tmp_path / f"ours{suffix}")
    assert ours.slices
    assert content(ours, ours.origin) == content(vendors, 0)
    assert [(*c[:2], c[2] + ours.origin, c[3]) for c in ours.counters] == vendors.counters
