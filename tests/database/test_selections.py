"""Under a selection, the clients' joins still hold."""

import json

import pytest
from communication.reference import Task, add_op
from database.reading import column, query, written
from scenes import EPOCH, Scene

import mscodec as ms

from support import shared_captures

BROKEN_JOINS = [
    f"SELECT {key} FROM {one} EXCEPT SELECT {key} FROM {other}"
    for key, one, other in (
        ("opId", "COMMUNICATION_TASK_INFO", "COMMUNICATION_OP"),
        ("opId", "COMMUNICATION_OP", "COMMUNICATION_TASK_INFO"),
        ("globalTaskId", "COMMUNICATION_TASK_INFO", "TASK"),
        ("connectionId", "COMMUNICATION_OP", "TASK"),
        ("connectionId", "COMMUNICATION_OP", "CANN_API"),
    )
]


def broken_joins(path):
    return [sql for sql in BROKEN_JOINS if query(path, sql)]


@pytest.mark.parametrize("time", [1050, 1500, 2500], ids=["a task", "a pause", "after the masters"])
def test_an_op_that_is_cut_is_written_whole(tmp_path, time):
    scene = Scene(tmp_path / "in")
    tasks = [Task("Memcpy", 1000, 1100), Task("Memcpy", 2000, 2100)]
    add_op(scene, 100, "cut_", [*tasks, Task("Memcpy", 2400, 2600, plane=1)])
    add_op(scene, 200, "later_", [Task("Memcpy", 5000, 5100)])
    profile = ms.load(scene.save(), start=EPOCH + time, end=EPOCH + time + 10)
    path = written(profile, tmp_path / "out")
    assert column(path, "SELECT text(opType) FROM COMMUNICATION_OP") == ["cut_"]
    assert column(path, f"SELECT startNs - {EPOCH} FROM TASK ORDER BY 1") == [1000, 2000, 2400]
    assert not broken_joins(path)


@pytest.mark.parametrize(
    "folder", [*shared_captures("made-mc2"), *shared_captures("made-hccl-graph")]
)
def test_a_moment_of_any_op_has_what_the_op_joins(folder, tmp_path):
    whole = written(ms.load(folder), tmp_path / "whole")
    assert not broken_joins(whole)
    for (end,) in query(whole, "SELECT endNs FROM COMMUNICATION_OP")[:8]:
        assert not broken_joins(written(ms.load(folder, start=end - 2, end=end - 1), tmp_path))


@pytest.mark.parametrize(("device", "expected"), [(None, [(4, 0), (5, 1)]), (1, [(5, 1)])])
def test_each_device_has_the_rank_that_it_states(tmp_path, device, expected):
    scene = Scene(tmp_path / "in")
    for scene.device in (0, 1):
        scene.launch(100 + 50 * scene.device, "Add", 1)
        scene.run(200, 300, 1)
    scene.save()
    for number in (0, 1):
        info = scene.path / f"device_{number}/info.json.{number}"
        info.write_text(json.dumps(json.loads(info.read_text()) | {"rank_id": 4 + number}))
    path = written(ms.load(scene.path, device=device), tmp_path / "out")
    assert query(path, "SELECT rankId, deviceId FROM RANK_DEVICE_MAP") == expected
    stand_ins = sorted(path.parent.glob("*/info.json.*"))
    assert [(json.loads(p.read_text())["rank_id"], int(p.name[-1])) for p in stand_ins] == expected
