"""The profiler's file, and the tables and the timeline that are made from it."""

import json
import shutil
import struct
import zlib

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.analysis._summary.capture import op_totals
from mscodec.capture._host_profile import is_host_profile, read_host_profile
from mscodec.export import write_timeline
from mscodec.reporting import Profiler

from support import DATA, SAMPLE, cli

#: Written by the first release. It must open for ever, so it is never made anew.
STORED = DATA / "host-profile-v1"
FILE = "host/mscodec_profile.bin"
TABLES = ("host_ops", "host_steps", "host_events", "memory_samples")
T = 1_750_000_000_000_000_000


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED, tmp_path / "copy")


def block(kind, payload, version=1):
    checked = struct.pack("<II8s", version, len(payload), kind) + payload
    return b"\xffMSP" + struct.pack("<I", zlib.crc32(checked)) + checked


def values(rows, path, table, **selection):
    return [tuple(row.values())[2:] for row in rows(path, table, **selection)]


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_the_stored_file_opens(tmp_path, archive, rows):
    path = shutil.make_archive(tmp_path / "packed", archive, STORED) if archive else STORED
    assert values(rows, path, "host_ops") == [
        ("warm up", None, 4242, T, 50),
        ("MatMul", 7, 4242, T + 1100, 300),
        ("Relu", 7, 4242, T + 1400, 100),
        ("MatMul", 8, 4242, T + 2100, 500),
        ("Relu", 8, 4242, T + 2600, 100),
    ]
    assert values(rows, path, "host_steps") == [
        (7, 7, 4242, T + 1000, 600, "MatMul", "Relu", "Relu"),
        (8, 8, 4242, T + 2000, 800, "MatMul", "Relu", "Relu"),
    ]
    assert values(rows, path, "host_events") == [
        ("data", "load", "decode", "start", 1, 7, 4242, T + 1000, 1 << 20, '{"n": "1"}'),
        ("data", "load", "decode", "end", 1, 7, 4242, T + 1100, 1 << 20, '{"n": "1"}'),
        ("pool", "trim", "", None, 0, 8, 4242, None, 1 << 20, None),
    ]
    assert values(rows, path, "memory_samples") == [
        (7, T + 1500, 70, 1024, 7),
        (8, T + 2700, 80, 1024, 8),
    ]


def test_the_documented_layout_is_the_one_that_is_written(tmp_path, npu):
    with Profiler(tmp_path, npu) as profiler, profiler.op("Add", kernel=False):
        npu.advance(70)
    info = {"model_id": 1, "counts": {"ops": 1, "steps": 0, "events": 0, "memory": 0, "texts": 1}}
    assert (profiler.last_run.path / FILE).read_bytes() == (
        block(b"info", json.dumps(info).encode())
        + block(b"texts", b'["Add"]')
        + block(b"ops", struct.pack("<qqiI", T, 70, 0, npu.thread_id()))
    )


def test_only_the_profilers_own_bare_capture_is_known_as_such(tmp_path, npu):
    with Profiler(tmp_path) as host, Profiler(tmp_path, npu) as device:
        pass
    captures = [ms.Capture(path) for path in (host.last_run.path, device.last_run.path, SAMPLE)]
    assert list(map(is_host_profile, captures)) == [True, False, False]
    assert (captures[0].chip, captures[0].level) == (None, None)


def test_tables_have_one_schema_with_rows_or_without():
    for name in TABLES:
        full, empty = (getattr(ms.load(path), name) for path in (STORED, SAMPLE))
        assert (full.schema, len(empty)) == (empty.schema, 0)
        full.validate(full=True)
        assert {field.type for field in full.schema if field.name.endswith("_ns")} == {pa.int64()}


@pytest.mark.parametrize(
    ("selection", "ops", "steps", "events", "samples"),
    [
        ({"step": 8}, [2100, 2600], [8], ["trim"], [80]),
        ({"step": 9}, [], [], [], []),
        ({"start": "1050ns", "end": "1400ns"}, [1100], [7], ["load"], []),
        ({"start": "1450ns"}, [1400, 2100, 2600], [7, 8], [], [70, 80]),
        ({"step": 7, "start": "1450ns"}, [1400], [7], [], [70]),
        ({"device": 3}, [0, 1100, 1400, 2100, 2600], [7, 8], ["load", "load", "trim"], [70, 80]),
    ],
)
def test_selections(selection, ops, steps, events, samples, rows):
    assert [start - T for start in rows(STORED, "host_ops", "start_ns", **selection)] == ops
    assert rows(STORED, "host_steps", "step", **selection) == steps
    assert rows(STORED, "host_events", "event", **selection) == events
    assert rows(STORED, "memory_samples", "allocated_bytes", **selection) == samples


def test_the_host_alone_raises_no_alarm(tmp_path):
    profile = ms.load(STORED, step=8, strict=True)
    assert [len(getattr(profile, name)) for name in TABLES] == [2, 1, 1, 1]
    assert len(profile.problems) == len(profile.tasks) == 0
    assert cli("summary", STORED, "--strict").exit_code == 0
    assert (
        cli("timeline", STORED, "--step", 8, "--strict", "-o", tmp_path / "t.json").exit_code == 0
    )
    with pytest.warns(ms.CaptureWarning, match="the steps are 7, 8"):
        assert len(ms.load(STORED, step=9).host_ops) == 0


def test_damage_is_among_the_problems(copy):
    (copy / FILE).write_bytes((copy / FILE).read_bytes()[:-7])
    with pytest.warns(ms.CaptureWarning):
        assert ms.load(copy).problems["kind"].to_pylist() == ["truncated"]


def test_op_totals(analyse):
    assert op_totals(analyse(STORED)) == [
        {"name": "MatMul", "count": 2, "total_ns": 800, "mean_ns": 400, "max_ns": 500},
        {"name": "Relu", "count": 2, "total_ns": 200, "mean_ns": 100, "max_ns": 100},
        {"name": "warm up", "count": 1, "total_ns": 50, "mean_ns": 50, "max_ns": 50},
    ]
    assert [row["total_ns"] for row in op_totals(analyse(STORED, step=7))] == [300, 100]
    assert op_totals(analyse(SAMPLE)) == []


def test_the_timeline(tmp_path):
    path = write_timeline(ms.load(STORED), tmp_path / "trace.json", layers="host")
    events = json.loads(path.read_text())["traceEvents"]
    lanes = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = {(lanes[e["tid"]], e["name"], e["ts"], e["dur"]) for e in events if e["ph"] == "X"}
    assert slices == {
        ("Steps", "Step 7", 1, 0.6),
        ("Steps", "Step 8", 2, 0.8),
        ("Thread 4242 ops", "warm up", 0, 0.05),
        ("Thread 4242 ops", "MatMul", 1.1, 0.3),
        ("Thread 4242 ops", "Relu", 1.4, 0.1),
        ("Thread 4242 ops", "MatMul", 2.1, 0.5),
        ("Thread 4242 ops", "Relu", 2.6, 0.1),
        ("Thread 4242 events", "data/load/decode", 1, 0.1),
    }
    counters = {}
    for event in (e for e in events if e["ph"] == "C"):
        counters.setdefault(event["name"], []).append((event["ts"], event["args"]["bytes"]))
    assert counters == {
        "Resident memory": [(1, 1 << 20), (1.1, 1 << 20)],
        "Pool allocated": [(1.5, 70), (2.7, 80)],
        "Pool reserved": [(1.5, 1024), (2.7, 1024)],
        "Pool active": [(1.5, 7), (2.7, 8)],
    }


def salvaged(folder):
    capture = ms.Capture(folder)
    with pytest.warns(ms.CaptureWarning, match="mscodec_profile.bin"):
        profile = read_host_profile(capture)
    (problem,) = capture.problems
    return profile, problem


@pytest.mark.parametrize(("harm", "kind"), [("cut", "truncated"), ("flip", "malformed")])
def test_damage_costs_only_its_block(tmp_path, harm, kind, rows):
    with Profiler(tmp_path) as profiler:
        for _ in range(3 * 4096):
            with profiler.op("Add"):
                pass
    path, size = profiler.last_run.path / FILE, 24 + 4096 * 24
    data = bytearray(path.read_bytes())
    offset = len(data) - (size if harm == "cut" else 2 * size)
    if harm == "cut":
        del data[-7:]
    else:
        data[offset + 15] ^= 0x40  # its size
    path.write_bytes(data)
    profile, problem = salvaged(tmp_path)
    assert (problem.kind, problem.file, problem.offset, problem.count) == (kind, FILE, offset, 4096)
    assert len(profile.rows["ops"]) == 2 * 4096
    with pytest.raises(ms.DamageError, match="lost 4096 of its ops"):
        rows(tmp_path, "host_ops")


def test_no_cut_and_no_changed_byte_goes_unnoticed(copy):
    data, whole = (copy / FILE).read_bytes(), read_host_profile(ms.Capture(STORED))
    for at in range(len(data)):
        for harmed in (data[:at], data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]):
            (copy / FILE).write_bytes(harmed)
            profile, _ = salvaged(copy)
            for kind, found in profile.rows.items():
                assert found.tolist() in ([], whole.rows[kind].tolist())


def test_lost_names_show_as_numbers(copy):
    (copy / FILE).write_bytes((copy / FILE).read_bytes().replace(b"warm up", b"warm-up"))
    with pytest.warns(ms.CaptureWarning, match="of its texts"):
        ops = ms.load(copy).host_ops
    assert ops["name"].to_pylist() == ["0", "1", "2", "1", "2"]


def test_what_a_later_release_may_write(copy, rows):
    data = (copy / FILE).read_bytes()
    (copy / FILE).write_bytes(data + block(b"stacks", b"?"))
    assert len(rows(copy, "host_ops")) == 5
    (copy / FILE).write_bytes(block(b"ops", bytes(24), version=2))
    profile, problem = salvaged(copy)
    assert (len(profile.rows["ops"]), problem.message) == (0, "its version is 2, not 1")
    assert "later release" in problem.remedy


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        (b"ops", bytes(25)),
        (b"ops", struct.pack("<qqiI", T, -1, 0, 0)),
        (b"ops", struct.pack("<qqiI", 2**63 - 1, 1, 0, 0)),
        (b"texts", b"[1]"),
        (b"texts", b"[" * 100_000),
        (b"info", b"[]"),
        (b"info", b'{"model_id": null, "counts": {"ops": "many"}}'),
    ],
    ids=range(7),
)
def test_a_sound_block_with_bad_content(copy, kind, payload):
    (copy / FILE).write_bytes((copy / FILE).read_bytes() + block(kind, payload))
    profile, problem = salvaged(copy)
    assert (problem.kind, len(profile.rows["ops"]), profile.text(0)) == ("malformed", 5, "warm up")


def test_a_folder_in_place_of_the_file(copy):
    (copy / FILE).unlink()
    (copy / FILE).mkdir()
    assert salvaged(copy)[1].kind == "bad_metadata"


SMALL = st.integers(0, 3).map(lambda n: struct.pack("<q", n)) | st.binary(min_size=8, max_size=8)
ROWS = {b"ops": 3, b"steps": 5, b"events": 6, b"memory": 4}


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@given(st.data())
def test_any_rows_give_tables_and_a_timeline(tmp_path_factory, analyse, data):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("any") / "copy")
    with (folder / FILE).open("ab") as file:
        for kind, words in ROWS.items():
            row = data.draw(st.lists(SMALL, min_size=words, max_size=words))
            file.write(block(kind, b"".join(row)))
    for name in TABLES:
        table = getattr(ms.load(folder), name)
        table.validate(full=True)
        assert len(table) >= 2
    trace = write_timeline(ms.load(folder), folder.parent / "trace.json", layers="host")
    assert "MatMul" in json.dumps(json.loads(trace.read_text()))
