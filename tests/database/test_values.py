"""Values that the vendor's samples do not show: odd names, all 64 bits, and missing records."""

import json

import numpy as np
import pytest
from communication.reference import Task, add_op
from database.reading import column, query, tables, written
from scenes import EPOCH, NONE, Scene, tick

import mscodec as ms
from mscodec import records as r
from mscodec._columns import Numbers
from mscodec.export._database.writing import new_database
from mscodec.export._folder.drafts import Drafts

from support import SAMPLE, SHARED, needs_shared

quiet = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path / "in", pid=77)
    scene.launch(100, "Add", 1)
    scene.run(200, 300, 1)
    return scene


def marker(scene, message, start, mark_id=0, info_type=1, **fields):
    times = {"start_time": tick(start), "end_time": tick(start)}
    fields = {"inner_thread_id": 7, "domain": scene.name("train"), **times, **fields}
    scene.writer.add(ms.TxInfo(info_type=info_type, mark_id=mark_id, message=message, **fields))


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        *[(name, name) for name in ("'); DROP TABLE TASK; --", '?1 :a "b"', "007", "矩阵", "=1")],
        (b"\xff\xfe", r"\xff\xfe"),
    ],
)
def test_a_name_stays_text(tmp_path, name, stored):
    scene = Scene(tmp_path / "in", info={"hostname": stored})
    scene.span(10000, 5, 100, 110, scene.name(name))
    scene.basic(110, name, name)
    scene.track(105, 1)
    scene.run(200, 300, 1)
    path = written(scene.load(), tmp_path / "out")
    assert query(path, "SELECT text(name), text(opType) FROM COMPUTE_TASK_INFO") == [(stored,) * 2]
    assert column(path, "SELECT hostName FROM HOST_INFO") == [stored]
    assert column(path, "SELECT startNs FROM TASK") == [EPOCH + 200]


@quiet
def test_numbers_of_64_bits_survive(scene, tmp_path):
    big = 2**63 - 3
    scene.collective(
        400, "hcom_send_", [(2, 2, {"notify_id": 2**64 - 2, "data_size": big})], count=big
    )
    scene.run(500, 600, 2, 2)
    sizes = {"size": -big, "total_allocate_memory": big, "total_reserve_memory": big - 1}
    scene.thread = NONE
    scene.info(r.MemoryInfo, 700, addr=2**64 - 512, node_id=scene.name("Add"), **sizes)
    path = written(scene.load(), tmp_path / "out")
    assert query(path, "SELECT notifyId, size FROM COMMUNICATION_TASK_INFO") == [(-2, big)]
    assert column(path, "SELECT count FROM COMMUNICATION_OP") == [big]
    sql = "SELECT addr, text(type), size, totalAllocate, totalReserve, globalTid FROM NPU_OP_MEM"
    assert query(path, sql) == [(-512, "release", big, big, big - 1, 77 * 2**32 + NONE)]


@quiet
def test_what_communication_does_not_record(scene, tmp_path):
    told = {"data_type": 255, "link_type": NONE, "transport_type": 77, "rdma_type": 0}
    scene.collective(400, "hcom_send_", [(2, 2, told)])
    scene.span(10000, 5, 1000, 1100, "hcom_receive_")
    scene.span(5500, 65537, 1010, 1020, "Notify_Wait")
    scene.track(1015, 3, 2, r.RuntimeTaskType.NOTIFY_WAIT)
    scene.run(500, 600, 2, 2)
    scene.run(1500, 1600, 3, 2)
    path = written(scene.load(), tmp_path / "out")
    sql = "SELECT {} FROM COMMUNICATION_TASK_INFO ORDER BY globalTaskId"
    enumerations = query(path, sql.format("dataType, linkType, transportType, rdmaType"))
    assert enumerations == [(255, 65535, 77, 0), (65534,) * 4]
    rest = "text(taskType), text(groupName), planeId, srcRank, dstRank, notifyId, size, bandwidth"
    assert query(path, sql.format(rest))[1] == ("N/A", "N/A", NONE, NONE, NONE, -1, -1, 0)
    sql = "SELECT relay, retry, count, dataType, text(algType), rankSize FROM COMMUNICATION_OP"
    assert query(path, f"{sql} ORDER BY startNs")[1] == (-1, -1, -1, 65534, "N/A", 0)


@quiet
def test_attributes_and_tasks_without_a_launch(scene, tmp_path):
    scene.info(r.AttrInfo, 110, op_name=scene.name("Add"), hash_id=scene.name("axis:1"))
    scene.launch(400, "Mul", 2)
    scene.run(500, 600, 2)
    scene.run(700, 800, 9, 5, kind=61)
    scene.call("rtMemcpyAsync", 900, 950, level=5000)
    scene.track(910, 3, kind=r.RuntimeTaskType.MEMCPY_ASYNC)
    scene.run(1000, 1100, 3)
    path = written(scene.load(), tmp_path / "out")
    sql = "SELECT text(attrInfo), text(inputShapes) FROM COMPUTE_TASK_INFO"
    assert query(path, sql) == [("axis:1", "N/A"), ("", "N/A")]
    found = query(path, "SELECT text(taskType), connectionId FROM TASK ORDER BY startNs")
    assert found[2:] == [("Other", -1), ("MEMCPY_ASYNC", -1)]
    assert not tables(path) & {"COMMUNICATION_OP", "MSTX_EVENTS", "TASK_PMU_INFO", "MEMCPY_INFO"}


def test_markers_lead_to_their_replays(scene, tmp_path):
    marker(scene, "before the collection", -500, 1)
    marker(scene, "stamp", 10, info_type=0, category=3)
    marker(scene, "in two ", 20, 2, event_type=3)
    marker(scene, "pieces", 20, 2, event_type=3, res0=1)
    for time in (400, 500):
        scene.mark(time, 11, NONE, 2, stream=4)
    path = written(scene.load(), tmp_path / "out")
    sql = "SELECT text(message), category, text(domainId), connectionId FROM MSTX_EVENTS"
    assert query(path, sql) == [
        ("stamp", 3, "", 4_000_000_000),
        ("in two pieces", NONE, "train", 4_000_000_003),
    ]
    sql = """SELECT t.startNs, text(taskType), streamId, modelId, globalTid >> 32 = globalPid
        FROM TASK t JOIN MSTX_EVENTS USING (connectionId) ORDER BY 1"""
    assert query(path, sql) == [(EPOCH + time, "MsTx", 4, NONE, 1) for time in (400, 500)]
    assert column(path, "SELECT count(DISTINCT globalTaskId) FROM TASK") == [3]


@pytest.mark.parametrize("selection", [{"step": 1}, {"start": "1ms", "end": "4ms"}], ids=str)
def test_a_selection_has_the_rows_of_the_typed_tables(tmp_path, selection):
    profile = ms.load(SAMPLE, **selection)
    path = written(profile, tmp_path)
    assert 0 < profile.tasks.num_rows < 300
    typed = profile.tasks, profile.apis, profile.communication_ops
    for name, table in zip(("TASK", "CANN_API", "COMMUNICATION_OP"), typed, strict=True):
        starts = table["start_ns"].to_pylist()
        assert column(path, f"SELECT startNs FROM {name} ORDER BY 1") == sorted(starts)
    sql = "SELECT count(*) FROM {} JOIN TASK USING (globalTaskId)"
    assert column(path, sql.format("COMPUTE_TASK_INFO")) == [profile.operators.num_rows]
    assert column(path, sql.format("COMMUNICATION_TASK_INFO")) == [len(profile.communication_tasks)]
    launches = "SELECT t.startNs, a.startNs FROM TASK t JOIN CANN_API a USING (connectionId)"
    whole = set(query(written(ms.load(SAMPLE), tmp_path / "whole"), launches))
    starts = set(profile.tasks["start_ns"].to_pylist())
    assert set(query(path, launches)) == {pair for pair in whole if pair[0] in starts}


@quiet
@pytest.mark.parametrize("pattern", ["*/end_info*", "*/start_info*", "*/info.json*", "*/*.log*"])
def test_missing_metadata_costs_no_row(sample_copy, tmp_path, pattern):
    sql = "SELECT endNs - startNs FROM TASK ORDER BY globalTaskId"
    durations = column(written(ms.load(sample_copy), tmp_path / "whole"), sql)
    for file in sample_copy.glob(pattern):
        file.unlink()
    path = written(ms.load(sample_copy), tmp_path / "out")
    ((start, end),) = query(path, "SELECT * FROM SESSION_TIME_INFO")
    if pattern == "*/info.json*":  # with no frequency, no time is known
        assert column(path, sql) == [None] * 300
        assert query(path, "SELECT * FROM HOST_INFO, NPU_INFO") == [("0", "", 0, "UNKNOWN")]
    else:
        assert column(path, sql) == pytest.approx(durations, abs=1)
    if pattern == "*/end_info*":
        assert end - start == 30 * 60 * 10**9
    if pattern == "*/start_info*":
        assert start <= min(column(path, "SELECT startNs FROM TASK")) < end


@quiet
@pytest.mark.parametrize("pid", [-1, 2**40, "x", None, [1]])
def test_an_impossible_pid_is_0(sample_copy, tmp_path, pid):
    for file in (sample_copy / "host/info.json", sample_copy / "device_0/info.json.0"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"pid": pid}))
    path = written(ms.load(sample_copy), tmp_path / "out")
    assert column(path, "SELECT DISTINCT globalPid FROM TASK") == [0]


@needs_shared
@quiet
def test_the_dies_of_a_950_have_their_frequencies(tmp_path):
    profile = ms.load(SHARED / "more-captures" / "made-950")
    path, samples = written(profile, tmp_path), profile.core_frequency.to_pylist()
    expected = [(s["device"], s["time_ns"], s["mhz"], s["die"]) for s in samples if s["die"] < 2]
    assert expected and query(path, "SELECT * FROM AICORE_FREQ") == expected
    assert column(path, "SELECT name FROM NPU_INFO") == ["Ascend950"]
    assert any("," in dims for dims in column(path, "SELECT text(gridDim) FROM COMPUTE_TASK_INFO"))


@pytest.mark.parametrize("count", [1, 499, 500, 2**14, 2**15 + 7])
def test_columns_become_rows_however_they_are_bound(tmp_path, count):
    """Constant stretches, nulls and keys that count up each take a short cut."""
    random, number = np.random.default_rng(count), np.arange(count)
    keys = number + (number > count * 3 // 4) + 1
    wide = random.integers(2**64, size=count, dtype=np.uint64)
    steady = np.where(number < 20000, -(2**63), number)
    real, is_known = random.random(count), (number % 3 == 0) & (number < 2**14)
    texts = [None if n % 5 == 0 else f"n{n % 7}" for n in range(count)]
    drafts, path = Drafts(tmp_path), tmp_path / "final.db"
    with new_database(drafts, path) as database:
        columns = {"id INTEGER PRIMARY KEY": keys, "wide": wide, "steady": steady}
        database.add(
            "T", columns | {"real": Numbers(real, is_known), "a TEXT": texts, "b": texts}, "-"
        )
        database.add("FIXED", {"value": np.full(count, 5)})
        database.add("EMPTY", {"value": number[:0], "name": "unused"})
    texts = [text or "-" for text in texts]
    reals = [value if known else None for value, known in zip(real.tolist(), is_known, strict=True)]
    expected = zip(
        keys.tolist(), wide.view("i8").tolist(), steady.tolist(), reals, texts, texts, strict=True
    )
    path = drafts.files[path]
    assert query(path, "SELECT id, wide, steady, real, a, text(b) FROM T") == list(expected)
    assert column(path, "SELECT * FROM FIXED") == [5] * count
    assert tables(path) == {"T", "FIXED", "STRING_IDS"}
    assert set(column(path, "SELECT value FROM STRING_IDS")) == set(texts)


def test_a_size_that_is_not_set_gives_no_bandwidth(tmp_path):
    scene, unset = Scene(tmp_path / "in"), 2**64 - 1
    sizes = enumerate([unset, 0, 200], 1)
    add_op(scene, 100, "op_", [Task("Memcpy", 1000 * n, 1000 * n + 100, size) for n, size in sizes])
    series = [Task("Payload", 5000, 5100, 100), Task("Payload", 5100, 5200, unset)]
    add_op(scene, 200, "send_", [*series, Task("a", 5200, 5300), Task("b", 5300, 5400)])
    path = written(profile := scene.load(), tmp_path / "out")
    assert profile.communication_tasks["bandwidth"].to_pylist() == [None, 0, 2, None, None, 0, 0]
    assert column(path, "SELECT bandwidth FROM COMMUNICATION_TASK_INFO") == [0, 0, 2e9, 0, 0, 0, 0]
