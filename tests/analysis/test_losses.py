"""Kernels that lose their row or their name are a problem with a count, even in sound files."""

import subprocess
import sys

import pytest
from analysis.editing import copy_of, field, keep_records, restoring, slices, without
from scenes import rows

import mscodec as ms
from mscodec import records as r

from support import SAMPLE, SHARED, needs_shared, shared_captures

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")

PARTS = {
    "head": (0, 0.3),
    "most": (0, 0.9),
    "middle": (0.4, 0.6),
    "tail": (0.7, 1),
    "rest": (0.1, 1),
}


def operators(profile):
    return set(rows(profile.operators, "device", "stream", "task", "start_ns", "name", "state"))


def problems(path):
    return rows(ms.load(path).problems, "kind", "count")


def assert_told(root, clean, exactly=False):
    profile = ms.load(root)
    lost, counts = len(clean - operators(profile)), rows(profile.problems, "count")
    assert lost and counts
    if exactly:  # a cut may fall between the two logs of a task
        assert max(counts) == pytest.approx(lost, abs=1)
    with pytest.raises(ms.DamageError):
        _ = ms.load(root, strict=True).operators


def every_part_is_told(root, name, exactly):
    clean, path = operators(ms.load(root)), slices(root, name)[0]
    for part in PARTS.values():
        with restoring([path]):
            keep_records(path, without(*part))
            assert_told(root, clean, exactly)


@pytest.mark.parametrize("name", ["task_track", "stars_soc."])
@pytest.mark.parametrize(
    "folder", [*shared_captures("910b-2026-*"), *shared_captures("910b-*-only", more=True)]
)
def test_a_part_of_the_tracks_or_logs_of_a_real_capture(folder, name, tmp_path):
    every_part_is_told(copy_of(folder, tmp_path), name, exactly=False)


@pytest.mark.parametrize("name", ["task_track", "stars_soc.", "api_event", "node_basic_info"])
@pytest.mark.parametrize("folder", shared_captures("910b-2026-level1"))
def test_the_count_is_that_of_the_lost_operators(folder, name, tmp_path):
    root = copy_of(folder, tmp_path)
    # Only the launches, as the other calls fill whole parts of that file.
    keep_records(slices(root, "api_event")[0], lambda own: field(own, 2, "<u2") == r.Level.NODE)
    every_part_is_told(root, name, exactly=True)


@pytest.mark.parametrize("name", ["task_track", "stars_soc.", "api_event", "node_basic_info"])
def test_a_part_of_a_capture_with_a_graph(name, tmp_path):
    every_part_is_told(copy_of(SAMPLE, tmp_path), name, exactly=False)


@pytest.mark.parametrize("is_empty", [False, True])
@pytest.mark.parametrize("half", ["aging", "unaging"])
@pytest.mark.parametrize("name", ["task_track", "api_event", "node_basic_info"])
def test_half_of_a_stream(name, half, is_empty, tmp_path):
    clean = operators(ms.load(root := copy_of(SAMPLE, tmp_path)))
    (path,) = (path for path in slices(root, name) if path.name.startswith(half))
    path.write_bytes(b"") if is_empty else path.unlink()
    assert_told(root, clean)
    assert ("missing_stream" in dict(problems(root))) != is_empty


@pytest.mark.parametrize("stream", [2, 4])
@pytest.mark.parametrize(("name", "offset"), [("task_track", 26), ("stars_soc.", 4)])
def test_one_stream_id(name, offset, stream, tmp_path):
    clean = operators(ms.load(root := copy_of(SAMPLE, tmp_path)))
    keep_records(slices(root, name)[0], lambda own: field(own, offset, "<u2") != stream)
    assert_told(root, clean)


@pytest.mark.parametrize("name", ["task_track", "stars_soc.data.1"])
def test_one_device(name, tmp_path):
    npu = ms.FakeRuntime(devices=2)
    for turn in range(40):
        npu.launch(name="Add", device=turn % 2)
    clean = operators(ms.load(root := npu.save(tmp_path)))
    root = copy_of(root.parent, tmp_path / "copy")
    keep_records(
        slices(root, name)[0], lambda own: (field(own, 24, "<u2") == 0) & ("track" in name)
    )
    assert_told(root, clean, exactly=True)


def test_the_launches_of_a_small_graph(scene):
    scene.launch(100, "Eager", 1)
    scene.run(200, 210, 1)
    scene.aging = False
    for task in (1, 2):
        scene.span(10000, 5, 20 * task, 20 * task + 10, "InGraph")
        scene.track(20 * task + 5, task, stream=9)
        scene.run(300 + 20 * task, 310 + 20 * task, task, stream=9)
    assert problems(scene.save()) == [("missing_stream", 2)]


@pytest.mark.parametrize(("is_marked", "count"), [(True, 6), (False, 2)])
def test_whole_runs_of_a_graph(scene, is_marked, count):
    """With step marks the kernels are counted; else the runs."""
    for run in range(6):
        time = 1000 * (run + 1)
        scene.track(time, run, kind=r.RuntimeTaskType.MODEL_EXECUTE)
        if is_marked:
            scene.mark(time + 20, 0)
            scene.mark(time + 500, 1)
        if run not in (2, 3):
            scene.run(time + 5, time + 10, run, kind=3)
            for task in range(3):
                scene.run(time + 100 * task + 50, time + 100 * task + 90, task, stream=9)
    scene.aging = False
    for task in range(3):
        scene.track(10 + task, task, stream=9, kernel="InGraph")
    assert problems(scene.save()) == [("track_without_task", count)]


@pytest.mark.parametrize("last", ["Add", "NeverSeen"])
def test_logs_that_end_in_a_kernel(scene, last):
    """Only of a kernel that has run before do we know that it should have ended."""
    for task in range(20):
        scene.launch(100_000 * task + 100, last if task == 5 else "Add", task)
        if task < 5:
            scene.run(100_000 * task + 200, 100_000 * task + 300, task)
    scene.log(500_200, 5)
    assert problems(scene.save()) == [("track_without_task", 15)] * (last == "Add")


@pytest.mark.parametrize("is_gone", [False, True])
def test_host_data_with_no_records(tmp_path, is_gone):
    npu = ms.FakeRuntime()
    for _ in range(3):
        npu.launch(name="Add")
    npu.save(tmp_path)
    root = copy_of(tmp_path, tmp_path / "copy")
    for path in root.glob("host/data/*"):
        path.unlink() if is_gone else path.write_bytes(b"")
    assert [p for p in problems(root) if p[0] != "missing_type_names"] == [("no_host_data", 3)]


@needs_shared
def test_a_lost_slice_blames_no_other_stream(tmp_path):
    generate = [sys.executable, SHARED / "tools/gen_capture.py", tmp_path, "--hccl"]
    subprocess.run([*generate, "--tasks", "80000"], check=True, capture_output=True)
    next(tmp_path.rglob("aging.compact.task_track.slice_1")).unlink()
    kinds = dict(problems(tmp_path))
    assert "missing_slice" in kinds and "missing_stream" not in kinds


def with_each_bit_changed(path, offsets):
    sound = path.read_bytes()
    with restoring([path]):
        for at in offsets:
            for bit in range(8):
                path.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << bit]) + sound[at + 1 :])
                yield at, bit


def assert_each_bit_is_cheap(root, path, offsets):
    clean = operators(ms.load(root))
    costly = [b for b in with_each_bit_changed(path, offsets) if operators(ms.load(root)) != clean]
    assert costly == []


@pytest.fixture(params=["destroyed", "wrapped"])
def flipped(request, scene):
    """Two rounds of a stream, with the same task ids."""
    ids = (0xFFFF, 0xFFFF) if request.param == "destroyed" else (1, 0)
    for turn in range(24):
        time, task = 200_000 * turn + 100, 1 + 100 * (turn % 12)
        scene.launch(time, f"Op{turn}", task)
        scene.run(time + 100, time + 200, task)
        if turn == 11:
            scene.host_flip(time + 100_000, *ids)
            scene.device_flip(time + 100_100, *ids)
    return scene.save()


def test_each_bit_of_a_flip_on_the_device(flipped):
    assert_each_bit_is_cheap(flipped, *slices(flipped, "ts_track"), range(24))


def test_each_bit_of_a_flip_on_the_host(flipped):
    (path,) = slices(flipped, "task_track")
    assert_each_bit_is_cheap(flipped, path, range(12 * 64 + 16, 12 * 64 + 34))


def test_each_bit_of_the_id_packing(scene, tmp_path):
    scene.info(r.StreamExpandSpecInfo, 1, expand_status=1)
    for task in range(12):
        scene.launch(100 * task + 100, f"Op{task}", task, stream=46)
        # With bit 15 set, the two words of a log change places.
        scene.run(100 * task + 150, 100 * task + 160, task=46, stream=0x8000 | task)
    assert problems(scene.save()) == []
    (path,) = slices(root := copy_of(tmp_path, tmp_path / "copy"), "expand_stream_spec")
    assert_each_bit_is_cheap(root, path, [*range(8), 24])
    path.unlink()
    assert problems(root) == [("wrong_id_packing", 1)]
    assert rows(ms.load(root).operators, "name") == [f"Op{task}" for task in range(12)]


@pytest.mark.parametrize("folder", shared_captures("910b-2026-direct-launch"))
def test_each_bit_of_a_kernels_type_name(folder, tmp_path):
    real = copy_of(folder, tmp_path)
    (path,) = (p for p in slices(real, "type_info_dic") if b":KERNEL_AIVEC" in p.read_bytes())
    at = path.read_bytes().index(b"5000_66:KERNEL_AIVEC\n")
    assert_each_bit_is_cheap(real, path, range(at, at + 21))


def test_a_context_record_over_a_kernel_that_is_no_mix(scene):
    for task in range(3):
        scene.launch(100 * task + 100, "Add", task)
        scene.run(100 * task + 150, 100 * task + 160, task)
    scene.info(ms.ContextIdInfo, 210, level=10000, op_name=scene.name("Add"), context_ids=[0])
    assert problems(scene.save()) == [("stray_context", 1)]
    assert not ms.load(scene.path).check()["ok"]


def test_a_kernel_whose_track_has_another_type(scene):
    scene.track(100, 1, kernel="Add", kind=r.RuntimeTaskType.EVENT_RECORD)
    scene.run(200, 300, 1)
    assert problems(scene.save()) == [("wrong_task_type", 1)]


@pytest.mark.parametrize(("end", "expected"), [(180, []), (220, [("overlapping_launches", 1)])])
def test_launches_that_overlap_without_nesting(scene, end, expected):
    for task, (name, begin, until) in enumerate([("First", 100, 200), ("Second", 150, end)]):
        scene.span(10000, 5, begin, until, name)
        scene.basic(begin + 1, name)
        scene.track(begin + 5, task)
        scene.run(300 + 20 * task, 310 + 20 * task, task)
    assert problems(scene.save()) == expected


def test_tasks_dated_before_their_launch_keep_their_rows(scene):
    for task in range(3):
        scene.launch(1_000_000 + 100 * task, f"Op{task}", task)
        scene.run(100 * task - 5000, 100 * task - 4950, task)
    profile = scene.load()
    assert rows(profile.operators, "name") == ["Op0", "Op1", "Op2"]
    assert rows(profile.problems, "kind", "count") == [("clock_mismatch", 3)]
