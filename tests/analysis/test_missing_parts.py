"""Without one part, `load` gives all that can still be known, and says what it cannot."""

import re
import shutil

import pytest
from scenes import rows

import mscodec as ms
from mscodec import records as r

from support import SAMPLE, cli

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")

IDS = ("stream", "task", "batch", "start_ns", "duration_ns")


@pytest.fixture(scope="module")
def clean():
    return ms.load(SAMPLE)


def drop(root, pattern):
    paths = list(root.glob(pattern))
    assert paths
    for path in paths:
        path.unlink()


def drop_record(root, name, cls, is_it):
    """As if it had never been written, so that no marker tells."""
    (path,) = root.glob(f"*/data/{name}*.slice_0")
    data, size = path.read_bytes(), cls.record_size
    tag = "ts_track" if name == "ts_track" else None
    chunks = (data[at : at + size] for at in range(0, len(data), size))
    records = [ms.unpack(chunk, tag=tag) if tag else cls.unpack(chunk) for chunk in chunks]
    index = next(i for i, x in enumerate(records) if isinstance(x, cls) and is_it(i, x))
    path.write_bytes(data[: index * size] + data[(index + 1) * size :])
    drop(path.parent, f"{path.name}.done")
    return records[index]


@pytest.mark.parametrize(
    "file",
    [
        *("host/info.json", "host/sample.json", "host/start_info", "host/host_start.log"),
        *("device_0/info.json.0", "device_0/sample.json", "device_0/start_info.0"),
        *("device_0/host_start.log.0", "device_0/dev_start.log.0"),
    ],
)
def test_any_one_metadata_file(sample_copy, clean, file):
    drop(sample_copy, f"{file}*")
    profile = ms.load(sample_copy)
    for table in ("tasks", "operators", "apis"):
        ours, theirs = getattr(profile, table), getattr(clean, table)
        assert rows(ours, "name", "duration_ns") == rows(theirs, "name", "duration_ns")
        if re.fullmatch(r"device_0/.*\.log\.0", file) and table != "apis":
            assert set(rows(ours, "start_ns")) == {None}
        else:
            assert rows(ours, "start_ns") == pytest.approx(
                rows(theirs, "start_ns"), abs=20_000, rel=0
            )
    assert ("missing_metadata", file) in rows(profile.problems, "kind", "file")
    assert cli("check", sample_copy).exit_code == 1


def test_end_info_is_not_needed(sample_copy, clean):
    drop(sample_copy, "*/end_info*")
    assert ms.load(sample_copy, strict=True).operators == clean.operators
    assert cli("check", sample_copy).exit_code == 0


def test_hash_dic(sample_copy, clean):
    drop(sample_copy, "host/data/*hash_dic*")
    profile = ms.load(sample_copy)
    assert rows(profile.tasks, *IDS) == rows(clean.tasks, *IDS)
    hashes = [name and str(ms.hash_name(name)) for name in rows(clean.tasks, "name")]
    assert rows(profile.tasks, "name") == hashes
    assert set(rows(profile.problems, "kind")) == {"unnamed_hash"}
    with pytest.raises(ms.DamageError, match="hash_dic is missing"):
        _ = ms.load(sample_copy, strict=True).operators


def test_type_info_dic(sample_copy, clean):
    drop(sample_copy, "host/data/*type_info_dic*")
    profile = ms.load(sample_copy)
    for table in ("tasks", "operators", "communication_ops", "communication_tasks"):
        assert getattr(profile, table) == getattr(clean, table)
    assert rows(profile.apis, "duration_ns") == rows(clean.apis, "duration_ns")
    assert rows(profile.problems, "kind") == ["missing_type_names"]
    assert cli("check", sample_copy).exit_code == 1


@pytest.mark.parametrize("name", ["task_track", "api_event", "node_basic_info"])
def test_a_whole_stream(sample_copy, clean, name):
    drop(sample_copy, f"host/data/*.{name}.*")
    profile = ms.load(sample_copy)
    assert rows(profile.tasks, *IDS) == rows(clean.tasks, *IDS)
    ((kind, message),) = rows(profile.problems, "kind", "message")
    assert kind == "missing_stream" and f"no {name} stream" in message


@pytest.mark.parametrize("stream", [2, 10])
@pytest.mark.parametrize("side", ["host", "device"])
def test_a_flip(sample_copy, clean, side, stream):
    if side == "host":
        flip = (stream, r.RuntimeTaskType.FLIP_TASK)
        name, cls = "aging.compact.task_track", ms.RuntimeTrack
        drop_record(sample_copy, name, cls, lambda _, x: (x.stream_id, x.task_type) == flip)
    else:
        drop_record(sample_copy, "ts_track", r.TaskFlip, lambda _, x: x.stream_id == stream)
    profile = ms.load(sample_copy)
    assert profile.tasks == clean.tasks
    assert rows(profile.problems, "kind") == ["flip_mismatch"]
    starts = rows(clean.tasks, "start_ns")
    for first in range(0, 300, 50):
        window = {"start": starts[first], "end": starts[first + 49]}
        ours, theirs = ms.load(sample_copy, **window), ms.load(SAMPLE, **window)
        assert ours.tasks.to_pylist() == theirs.tasks.to_pylist()
        assert ours.communication_ops.to_pylist() == theirs.communication_ops.to_pylist()


def test_many_flips(scene):
    for batch in range(10):
        for task in (200, 1000):
            time = 10_000_000 * batch + 1000 * task
            scene.launch(time, f"Op{batch}_{task}", task)
            scene.run(time + 20, time + 30, task)
        scene.host_flip(time + 100, batch + 1)
    scene.save()
    for batch in (0, 4, 9):
        window = {"start": f"{10 * batch}ms", "end": f"{10 * batch + 2}ms"}
        names = rows(ms.load(scene.path, **window).tasks, "name")
        assert names == [f"Op{batch}_200", f"Op{batch}_1000"]


@pytest.mark.parametrize("after", [0, 300, 590])
@pytest.mark.parametrize("function", [0, 1], ids=["begin", "end"])
def test_a_begin_or_an_end(sample_copy, clean, function, after):
    lost = drop_record(
        sample_copy, "stars_soc", r.StarsLog, lambda i, x: i > after and x.function == function
    )
    profile, tick = ms.load(sample_copy), ("start_tick", "end_tick")[function]
    key = (lost.stream_word, lost.timestamp)
    expected = [row for row in clean.tasks.to_pylist() if (row["stream"], row[tick]) != key]
    assert profile.tasks.to_pylist() == expected and len(expected) == 299
    assert rows(profile.problems, "kind", "count") == [("counter_gap", 1)]


@pytest.mark.parametrize("part", ["device_5", "device_5/data"])
def test_one_device_of_eight(scene, part):
    for scene.device in range(8):
        scene.launch(100 + 20 * scene.device, f"Op{scene.device}", 1)
        scene.run(500, 600 + scene.device, 1)
    shutil.rmtree(scene.save() / part)
    profile = ms.load(scene.path)
    expected = [(device, f"Op{device}", 100 + device) for device in range(8) if device != 5]
    assert rows(profile.operators, "device", "name", "duration_ns") == expected
    ((kind, message),) = rows(profile.problems, "kind", "message")
    assert kind == "no_device_data" and "device_5" in message
    assert cli("check", scene.path).exit_code == 1
