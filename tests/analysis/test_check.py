"""`mscodec check`: silent on healthy captures, and exact about each mistake."""

import json
import os
import re
import shutil

import pytest
from scenes import Scene, tick

import mscodec as ms

from support import DATA, SAMPLE, cli, shared_captures

TENSORS = [ms.Tensor(shape=(2, 3))]


def findings(path):
    result = cli("check", path, "--json")
    report = json.loads(result.stdout)
    found = [finding for capture in report["captures"] for finding in capture["findings"]]
    has_errors = any(finding["severity"] == "error" for finding in found)
    assert (result.exit_code, report["ok"], result.stderr) == (has_errors, not has_errors, "")
    assert all(bool(finding["remedy"]) == (finding["severity"] != "note") for finding in found)
    return found


def verdicts(path):
    return sorted((f["severity"], f["kind"], f["count"]) for f in findings(path))


def only(kind, path):
    (finding,) = (finding for finding in findings(path) if finding["kind"] == kind)
    return finding


@pytest.fixture
def busy(scene):
    """Sound launches of the tasks 0 and 9. The time from 200 to 800 is free."""
    for time, task in ((100, 0), (900, 9)):
        scene.launch(time, f"Op{task}", task)
        scene.tensors(time + 10, f"Op{task}", TENSORS)
        scene.run(time + 20, time + 30, task)
    return scene


@pytest.mark.parametrize("path", [SAMPLE, DATA / "host-profile-v1", *shared_captures()])
def test_healthy_captures_raise_no_alarm(path):
    assert {finding["severity"] for finding in findings(path)} <= {"note"}


@pytest.mark.parametrize("options", [(), ("--ranks", 2, "--tasks", 500)])
def test_a_simulation_is_healthy(tmp_path, options):
    cli("simulate", tmp_path / "run", *options)
    assert findings(tmp_path / "run") == []


def test_a_sound_scene(busy):
    result = cli("check", busy.save())
    assert (result.exit_code, result.stdout) == (0, "PROF_1: ok (12 records)\n")


@pytest.mark.parametrize(
    ("time", "thread", "why"),
    [
        (200, 7, "at the very begin of a span"),
        (211, 7, "is 1 tick after the nearest span"),
        (197, 7, "is 3 ticks before the nearest span"),
        (205, 8, "lies in a span of thread 7"),
    ],
)
def test_info_in_no_launch(busy, time, thread, why):
    busy.span(10000, 5, 200, 210, "Lost")
    busy.track(205, 1)
    busy.run(220, 230, 1)
    busy.thread = thread
    busy.basic(time, "Lost")
    path = busy.save()
    assert verdicts(path) == [
        ("error", "info_outside_span", 1),
        ("error", "launch_without_info", 1),
    ]
    found = only("info_outside_span", path)
    assert found["file"] == "host/data/aging.compact.node_basic_info.slice_0"
    assert found["offset"] == 2 * 64
    assert f"'Lost' on thread {thread} at tick {tick(time)}" in found["example"]
    assert why in found["example"]


@pytest.mark.parametrize("cls", [ms.HcclInfo, ms.HcclOpInfo, ms.FusionOpInfo, ms.ContextIdInfo])
def test_other_infos_in_no_span(busy, cls):
    busy.info(cls, 500)
    assert verdicts(busy.save()) == [("error", "info_outside_span", 1)]


@pytest.mark.parametrize(
    ("differs", "time", "name", "thread"),
    [
        ("name", 210, "Other", 7),
        ("time", 209, "Add", 7),
        ("thread", 210, "Add", 8),
        ("name and time", 209, "Other", 7),
    ],
)
def test_tensors_that_miss_their_node(busy, differs, time, name, thread):
    busy.launch(200, "Add", 1)
    busy.run(220, 230, 1)
    busy.thread = thread
    busy.tensors(time, name, TENSORS * 6)
    found = only("tensor_mismatch", busy.save())
    assert (found["severity"], found["count"], found["offset"]) == ("error", 2, 2 * 256)
    assert f"another {differs} than" in found["message"]


def test_a_hash_with_no_name(busy):
    busy.launch(200, "Add", 1)
    busy.info(ms.NodeBasicInfo, 209, op_name=busy.name("Add"), op_type=12345)
    busy.run(220, 230, 1)
    found = only("unnamed_hash", busy.save())
    assert (found["severity"], found["count"], found["offset"]) == ("error", 1, 3 * 64)
    assert "op_type 12345" in found["example"]


def add_lines(path, text):
    (dictionary,) = path.glob("host/data/*hash_dic.slice_0")
    size = dictionary.stat().st_size
    dictionary.write_bytes(dictionary.read_bytes() + text.encode())
    dictionary.with_name(f"{dictionary.name}.done").unlink()
    return size


def test_names_that_collide(busy):
    # The Thue-Morse word and its mirror image collide under any odd multiplier.
    first, second = ("".join(pair[i.bit_count() % 2] for i in range(128)) for pair in ("ab", "ba"))
    key, path = ms.hash_name(first), busy.save()
    assert key == ms.hash_name(second)
    offset = add_lines(path, f"{key}:{first}\n{key}:{second}\n{key}:{second}\n")
    assert verdicts(path) == [("error", "hash_collision", 1)]
    found = only("hash_collision", path)
    assert found["offset"] == offset and first in found["example"] and second in found["example"]


def test_another_hash_function_is_only_a_warning_and_names_stay_text(busy):
    add_lines(path := busy.save(), "5:[red]\x1b[2J\n")
    assert verdicts(path) == [("warning", "wrong_hash", 1)]
    text = cli("check", path).stdout
    assert "[red]" in text and "\x1b" not in text


def test_an_unpaired_event_and_a_backward_call(busy):
    busy.writer.add_type_name(15000, 2, "ModelLoad")
    busy.model(1, 200, 210)
    busy.info(ms.Event, 300, level=15000, type=2, item_id=1)
    busy.call("aclrtMalloc", 420, 410)
    busy.span(20000, 77, 500, 510)
    path = busy.save()
    assert verdicts(path) == [
        ("error", "backward_span", 1),
        ("error", "unpaired_event", 1),
        ("warning", "unnamed_type", 1),
    ]
    assert only("unpaired_event", path)["offset"] == 4 * 40


def test_a_track_outside_its_launch(busy):
    busy.span(10000, 5, 200, 210, "Add")
    busy.basic(210, "Add")
    busy.track(211, 1)
    busy.run(220, 230, 1)
    assert verdicts(busy.save()) == [("error", "launch_without_task", 1)]


def test_a_task_under_the_wrong_id(busy):
    busy.launch(200, "Add", 1)
    busy.run(220, 230, 2)
    path = busy.save()
    assert verdicts(path) == [
        ("error", "task_without_track", 1),
        ("error", "track_without_task", 1),
    ]
    assert (
        f"stream 1, task 2 at device tick {tick(220)}"
        in only("task_without_track", path)["example"]
    )


def test_a_stream_that_the_host_never_mentions(busy):
    busy.run(950, 960, 0, stream=2)
    assert verdicts(busy.save()) == [("error", "task_without_track", 1)]


@pytest.mark.parametrize("is_end", [False, True])
def test_half_a_task_in_the_middle(busy, is_end):
    busy.log(500, 1, is_end=is_end)
    assert verdicts(busy.save()) == [("error", "unpaired_log", 1)]


@pytest.mark.parametrize("side", ["host_flip", "device_flip"])
def test_a_flip_on_one_side(busy, side):
    getattr(busy, side)(2000)
    assert verdicts(busy.save()) == [("error", "flip_count", 1)]


def test_the_edges_of_a_capture_are_only_notes(busy):
    busy.span(10000, 5, -tick(0), 50, "Early")
    busy.basic(50, "Early")
    busy.log(10, 65534, is_end=True)
    busy.run(20, 30, 65535)
    busy.host_flip(60)
    busy.device_flip(60)
    busy.run(940, 950, 10)
    busy.launch(960, "Late", 11)
    busy.log(980, 11)
    busy.host_flip(2000, 0xFFFF, 0xFFFF)
    assert verdicts(busy.save()) == [
        ("note", "edge_task", 2),
        ("note", "lone_destruction", 1),
        ("note", "queued_task", 1),
        ("note", "running_task", 1),
        ("note", "running_task", 1),
        ("note", "unbegun_span", 1),
    ]


def test_lost_logs(sample_copy):
    path = sample_copy / "device_0/data/stars_soc.data.0.slice_0"
    data = path.read_bytes()
    path.write_bytes(data[: 100 * 64] + data[103 * 64 :])
    found = verdicts(sample_copy)
    assert ("error", "counter_gap", 3) in found and ("error", "size_mismatch", 3) in found


def test_streams_that_no_table_needs_are_read_too(sample_copy):
    (sample_copy / "host/data/aging.compact.private.slice_0").write_bytes(b"ZZ" + bytes(7))
    (sample_copy / "device_0/data/dvpp.data.0.slice_0").write_bytes(b"1234")
    (sample_copy / "device_0/data/dvpp.data.0.slice_0.done").write_text("filesize:5\n")
    assert verdicts(sample_copy) == [
        *[("error", "size_mismatch", 1), ("error", "truncated", 1)],
        *[("note", "unread_stream", 1)] * 2,
    ]


def test_a_tree_and_its_archive(sample_copy, tmp_path):
    for rank in "abc":
        shutil.copytree(sample_copy, tmp_path / "run" / rank)
    os.truncate(tmp_path / "run/b/device_0/data/ts_track.data.0.slice_0", 473)
    result = cli("check", tmp_path / "run", "--jobs", 2)
    assert result.exit_code == 1
    assert re.findall(r"^(\w): (ok|1 error)", result.stdout, re.MULTILINE) == [
        ("a", "ok"),
        ("b", "1 error"),
        ("c", "ok"),
    ]
    assert "ts_track.data.0.slice_0 at offset 440" in result.stdout
    assert result.stdout.endswith("3 captures, 1 with errors\n")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "run")
    assert cli("check", archive).stdout == result.stdout


def test_python_gives_the_same_report_whatever_is_selected():
    assert ms.load(SAMPLE, step=2).check() == json.loads(cli("check", SAMPLE, "--json").stdout)


def test_nothing_readable(tmp_path):
    assert cli("check", tmp_path).exit_code == 2
    (tmp_path / "host/data").mkdir(parents=True)
    (tmp_path / "host/data/aging.api_event.data.slice_0").write_bytes(b"noise" * 99)
    result = cli("check", tmp_path)
    assert result.exit_code == 2 and "no record" in result.stderr


def test_hashes_inside_the_entries_of_a_record(busy):
    entry = ms.records.AicpuTask(item_id=busy.name("Memcpy"), group_name=busy.name("world"))
    empty = ms.records.AicpuTask(item_id=777)  # with no group, the rest is leftover memory
    for second in (empty, entry.replace(item_id=12345), entry.replace(ccl_tag=678)):
        busy.note(ms.records.AicpuTaskInfo, 500, tasks=[entry, second])
    path = busy.save()
    assert verdicts(path) == [("error", "unnamed_hash", 1), ("warning", "unnamed_hash", 1)]
    item, tag = findings(path)
    assert (item["file"], item["offset"]) == ("device_0/data/aicpu.data.0.slice_0", 256)
    assert "item_id 12345" in item["example"]
    assert tag["offset"] == 512 and "ccl_tag 678" in tag["example"]


def test_a_stream_that_nothing_reads_is_a_note(busy):
    (busy.save() / "device_0/data/dvpp.data.0.slice_0").write_bytes(bytes(range(256)))
    assert verdicts(busy.path) == [("note", "unread_stream", 1)]
    assert only("unread_stream", busy.path)["file"] == "device_0/data/dvpp.data.0.slice_0"


def test_records_filed_under_invalid(busy):
    (path,) = busy.save().glob("host/data/*tensor_info.slice_0")
    path.with_name(f"{path.name}.done").unlink()
    path.rename(path.with_name("aging.additional.invalid.slice_0"))
    assert ("error", "unregistered_type", 2) in verdicts(busy.path)


def test_each_reason_for_missing_shapes(busy):
    busy.launch(200, "Plain", 1)
    busy.track(300, 2, kernel="Direct")
    for task in (1, 2):
        busy.run(200 * task, 200 * task + 10, task)
    plain, direct = findings(busy.save())
    assert {(f["severity"], f["kind"], f["count"]) for f in (plain, direct)} == {
        ("note", "missing_shapes", 1)
    }
    assert "no TensorInfo record" in plain["message"] and plain["example"] == "'Plain'"
    assert "launched directly" in direct["message"] and direct["example"] == "'Direct'"


@pytest.mark.parametrize(("level", "reason"), [(0, "at level 0"), (1, "no tensor_info stream")])
def test_a_capture_with_no_shapes_at_all(tmp_path, level, reason):
    scene = Scene(tmp_path, level=level)
    scene.launch(100, "Add", 1)
    scene.run(200, 210, 1)
    assert reason in only("missing_shapes", scene.save())["message"]
