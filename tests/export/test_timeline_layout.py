"""Lanes, arrows, the time axis, and several captures in one file."""

import os
import tempfile
import threading
import weakref
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import pytest
from export.traces import drawn, read, strict_json
from hypothesis import example, given
from hypothesis import strategies as st
from scenes import EPOCH, Scene, nameless

import mscodec as ms
from mscodec.analysis._internal import selected_tasks
from mscodec.export import write_timeline
from mscodec.export.timeline._layers import LAYERS

from support import SAMPLE

crossing = pytest.mark.filterwarnings("ignore:.*began inside another:mscodec.CaptureWarning")
each_format = pytest.mark.parametrize("name", ["t.json", "t.pftrace"])


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def calls_drawn(extents, name):
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(Path(folder))
        for number, (start, end) in enumerate(extents):
            scene.span(10000, 5, start, end, str(number))
        scene.run(0, 1, task=1)
        return drawn(scene.load(), Path(folder, name)).of("CANN")


@nameless
@crossing
@each_format
def test_only_what_does_not_nest_gets_another_lane(name):
    found = calls_drawn([(10, 20), (10, 50), (20, 50), (40, 60), (50, 70), (55, 65)], name)
    assert [(s.lane, s.start, s.end) for s in found] == [
        *(("Thread 7", *extent) for extent in [(10, 50), (10, 20), (20, 50), (50, 70), (55, 65)]),
        ("Thread 7 (2)", 40, 60),
    ]


@nameless
@crossing
@each_format
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted), max_size=40))
@example([[i, i + 50] for i in range(200)])
@example([[i, 600 - i] for i in range(300)])
@example([[5, 5]] * 3 + [[5, 9]] * 3 + [[9, 9]])
def test_slices_of_a_lane_nest_and_keep_their_times(name, extents):
    found, lanes = calls_drawn(extents, name), defaultdict(list)
    assert {int(s.args["item_id"]): [s.start, s.end] for s in found} == dict(enumerate(extents))
    for own in found:
        lanes[own.track].append(own)
    for lane in lanes.values():
        assert not any(a.start < b.start < a.end < b.end for a, b in combinations(lane, 2))
        assert all(sum(a.start < b.start < a.end for a in lane) < 100 for b in lane)


@each_format
def test_each_task_and_op_has_an_arrow_from_its_call(name, tmp_path):
    trace = drawn(profile := ms.load(SAMPLE), tmp_path / name)
    tables = profile.tasks, profile.communication_ops
    ids = [id for table in tables for id in table["connection_id"].drop_null().to_pylist()]
    assert max(Counter(ids).values()) > 1
    assert sorted(head.args["connection_id"] for _, head in trace.arrows) == sorted(ids)
    assert len({id(head) for _, head in trace.arrows}) == len(ids)
    for tail, head in trace.arrows:
        assert (tail.process, tail.args["connection_id"]) == ("CANN", head.args["connection_id"])


def test_times_and_ids_are_small_numbers(tmp_path):
    events = strict_json(write_timeline(ms.load(SAMPLE), tmp_path / "t.json"))["traceEvents"]
    ids = [event["id"] for event in events if event["ph"] == "s"]
    assert sorted(ids) == list(range(1, len(ids) + 1))
    assert min(event["ts"] for event in events if "ts" in event) == 0


@each_format
def test_an_arrow_never_points_back_in_time(scene, name, tmp_path):
    scene.launch(100, "Early", task=1)
    scene.launch(200, "Late", task=2)
    scene.run(90, 150, task=1)
    scene.run(300, 350, task=2)
    trace = drawn(scene.load(), tmp_path / name)
    assert sorted((a.start, b.start) for a, b in trace.arrows) == [(90, 100), (200, 300)]


@each_format
def test_a_call_may_have_very_many_arrows(scene, name, tmp_path):
    scene.aging = False
    scene.launch(1, "Add", task=1)
    for run in range(9000):
        scene.run(100 + 2 * run, 101 + 2 * run, task=1)
    trace = drawn(scene.load(), tmp_path / name, layers="cann,hardware")
    assert [(a.start, b.start) for a, b in trace.arrows] == [(1, t) for t in range(100, 18100, 2)]


@nameless
@each_format
@pytest.mark.parametrize(("begin", "origin"), [(40, 0), (-300, -300)])
def test_the_origin_is_the_start_or_the_earliest_event(scene, name, tmp_path, begin, origin):
    scene.call("aclInit", begin, 50)
    scene.run(100, 200, task=1)
    trace = drawn(scene.load(), tmp_path / name)
    assert trace.origin == EPOCH + origin
    assert trace.named("AscendCL@aclInit").start == begin - origin
    assert trace.named("AI_CORE").start == 100 - origin


@each_format
def test_a_device_with_no_anchor_is_marked_and_gets_no_arrows(scene, name, tmp_path):
    for scene.device in (0, 1):
        scene.launch(10 + 20 * scene.device, f"Op{scene.device}", task=1)
        scene.run(5000, 5200, task=1)
    (scene.save() / "device_1" / "dev_start.log.1").unlink()
    with pytest.warns(ms.CaptureWarning):
        trace = drawn(profile := ms.load(scene.path), tmp_path / name)
    found = [(s.label, s.start, s.end) for s in trace.of("Ascend Hardware")]
    assert found == [("NPU 0", 5000, 5200), ("NPU 1, start time unknown", 0, 200)]
    assert [head.name for _, head in trace.arrows] == ["Op0"]
    assert "unplaced_clock" in profile.problems["kind"].to_pylist()
    with pytest.raises(ms.DamageError):
        write_timeline(ms.load(scene.path, strict=True), tmp_path / f"strict{name}")


def test_a_clock_with_no_frequency_is_left_out_and_reported(scene, tmp_path):
    scene.launch(10, "Add", task=1)
    scene.run(5000, 5200, task=1)
    for info in scene.save().glob("*/info.json*"):
        info.write_text(info.read_text().replace('"Frequency"', '"Unknown__"'))
    with pytest.warns(ms.CaptureWarning):
        trace = drawn(profile := ms.load(scene.path), tmp_path / "t.json")
    assert {s.process for s in trace.slices} == {"Ascend Hardware", "Overlap Analysis"}
    assert "the timeline leaves its events out" in profile.problems["effect"].to_pylist()


@each_format
def test_with_no_anchor_at_all_the_origin_is_unknown(scene, name, tmp_path):
    scene.launch(10, "Add", task=1)
    scene.run(5000, 5200, task=1)
    for file in scene.save().glob("*/start_info*"):
        file.unlink()
    with pytest.warns(ms.CaptureWarning):
        trace = drawn(ms.load(scene.path), tmp_path / name)
    assert trace.origin is None
    assert all(s.start == 0 and s.label.endswith("start time unknown") for s in trace.slices)


def cluster(folder, ranks, early=0):
    """Equal captures that start 1 ms apart. The last has a call that begins `early` ns sooner."""
    for place, rank in enumerate(ranks):
        scene = Scene(folder / f"node{place}", rank=rank, start_ns=EPOCH + place * 10**6)
        scene.call("aclInit", 1 - early * (place == len(ranks) - 1), 5)
        scene.launch(10, f"Op{place}", task=1)
        scene.run(100, 200, task=1)
        scene.save()
    return folder


@pytest.mark.parametrize(
    ("name", "vendor"), [("t.json", False), ("t.pftrace", False), ("t.json", True)]
)
def test_captures_share_one_axis_and_nothing_else(name, vendor, tmp_path):
    folder = cluster(tmp_path / "job", [4, None, 5, 5])
    trace = drawn(ms.load(folder), tmp_path / name, vendor=vendor)
    owners = ["rank 4", "node1/PROF_1", "rank 5, node2/PROF_1", "rank 5, node3/PROF_1"]
    assert [(a.label, b.label, b.name, b.start + (trace.origin or 0)) for a, b in trace.arrows] == [
        (f"{owner}, CPU", f"{owner}, NPU 0", f"Op{place}", EPOCH + place * 10**6 + 100)
        for place, owner in enumerate(owners)
    ]


def test_a_chosen_rank_is_named_where_a_viewer_shows_it(tmp_path):
    profile = ms.load(cluster(tmp_path / "job", [0, 1]), rank=1)
    events = strict_json(write_timeline(profile, tmp_path / "t.json", layers="cann"))["traceEvents"]
    assert [e["args"]["name"] for e in events if e["name"] == "process_name"] == [
        "CANN (rank 1, CPU)"
    ]


@pytest.mark.parametrize("name", ["t.json.gz", "t.pftrace"])
def test_a_later_capture_may_hold_the_earliest_event(name, tmp_path):
    profile = ms.load(cluster(tmp_path / "job", [0, 1], early=3 * 10**6 + 1))
    trace = drawn(profile, tmp_path / name)
    assert trace.origin == EPOCH - 2 * 10**6
    assert [s.start for s in trace.slices if s.name[:2] == "Op"] == [2000100, 3000100]

    pipe, copy = tmp_path / f"pipe.{name}", tmp_path / f"copy.{name}"
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: copy.write_bytes(pipe.read_bytes()), daemon=True)
    reader.start()
    write_timeline(profile, pipe)
    reader.join()
    assert read(copy) == trace


def test_captures_are_analysed_once_and_one_at_a_time(tmp_path, monkeypatch):
    seen = []

    def watch(analysis, vendor):
        assert not any(earlier() for earlier in seen)
        seen.append(weakref.ref(selected_tasks(analysis).start))
        return []

    monkeypatch.setitem(LAYERS, "watch", watch)
    write_timeline(ms.load(cluster(tmp_path / "job", [0, 1, 2])), tmp_path / "t.json")
    assert len(seen) == 3


@nameless
def test_the_vendors_pids_do_not_collide_on_high_devices(scene, tmp_path):
    scene.call("aclInit", 1, 5)
    for scene.device in (0, 31, 32):
        scene.run(100, 200, task=1)
    trace = drawn(scene.load(), tmp_path / "t.json", vendor=True)
    assert [s.label for s in trace.of("Ascend Hardware")] == ["NPU 0", "NPU 31", "NPU 32"]
