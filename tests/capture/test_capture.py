"""Opening a healthy capture: streams, records and columns."""

import os
import pickle
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

import mscodec as ms
from mscodec import records

from support import SAMPLE, shared_captures


def api(time):
    return struct.pack("<HHIIIQQQ", 0x5A5A, 10000, 5, 7, 0, time, time + 1, 0)


def test_slices_come_in_numeric_order_and_unaging_first(capture_of):
    root = capture_of("aging.api_event.data", {n: api(n) for n in range(12)}).path
    (root / "host/data/unaging.api_event.data.slice_0").write_bytes(api(99))
    capture = ms.Capture(root, strict=True)
    assert [record.begin_time for record in capture.records()] == [99, *range(12)]
    assert [record.begin_time for record in capture.records(aging=False)] == [99]
    assert capture.columns(ms.Api, "begin_time", aging=True)["begin_time"].tolist() == [*range(12)]
    assert list(capture.records(device=0)) == list(capture.records(tag="task_track")) == []


def test_columns_of_records_cut_across_slices_and_blocks(capture_of):
    event = struct.pack("<HHIIIQQQ", 0x5A5A, 15000, 1, 7, 3, 12345, 2**64 - 1, 0)
    data = b"".join(api(time) for time in range(40_000)) + event
    slices = {0: data[:7], 1: b"", 2: data[7:600_001], 3: data[600_001:]}
    capture = capture_of("aging.api_event.data", slices, strict=True)
    assert capture.columns(ms.Api)["end_time"].tolist() == list(range(1, 40_001))
    assert capture.columns(ms.Event, ["timestamp"])["timestamp"].tolist() == [12345]
    assert len(list(capture.iter_columns(ms.Api))) > 1
    assert capture.columns(ms.TensorInfo)["tensors"].shape == (0, 5)


def test_streams_can_be_read_from_several_threads():
    streams = [stream for stream in ms.Capture(SAMPLE).streams if stream.has_records] * 3
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda stream: b"".join(stream.blocks()), streams))
    assert read == [b"".join(path.read_bytes() for path in s.paths) for s in streams]


def collective(layout, alg_type):
    head = struct.pack("<HHIIIQ", 0x5A5A, 10000, 10, 7, 0, 1)
    return (head + struct.pack(layout, 0, 3, alg_type, 4096, ms.hash_name("group"))).ljust(
        64, b"\0"
    )


@pytest.mark.parametrize("named", [True, False], ids=["with names", "without"])
@pytest.mark.parametrize(
    ("data", "cls"),
    [
        (collective("<BBQQQ", ms.hash_name("MESH-RING")), ms.HcclOpInfo),
        (collective("<BBHQQ", 0x21), ms.HcclOpInfoLegacy),
    ],
    ids=["current", "legacy"],
)
def test_the_layout_of_collectives_is_recognised(capture_of, named, data, cls):
    root = capture_of("aging.compact.hccl_op_info", data).path
    if named:
        line = f"{ms.hash_name('group')}:group\n"
        (root / "host/data/unaging.additional.hash_dic.slice_0").write_text(line)
    (record,) = ms.Capture(root, strict=True).records()
    assert (type(record), record.count, record.group_name) == (cls, 4096, ms.hash_name("group"))


@pytest.mark.parametrize(("platform", "problems"), [(15, []), (16, []), ("", ["missing_metadata"])])
def test_wide_chips_have_short_logs(capture_of, quiet, platform, problems):
    data = b"".join(struct.pack("<HHIQ16x", 0, 0x6BD3, 70_000 + i, 5) for i in range(3))
    capture = capture_of("stars_soc.data.0", data, platform=platform)
    assert [r.task_id for r in capture.records(records.WideStarsLog)] == [70_000, 70_001, 70_002]
    assert [problem.kind for problem in capture.problems] == problems


@pytest.mark.parametrize(
    ("platform", "mode", "cls"),
    [
        (5, "task-based", records.FftsProfile),
        (15, "task-based", records.WideFftsProfile),
        (5, "sample-based", records.CoreSample),
        (16, "sample-based", records.WideCoreSample),
    ],
)
def test_the_chip_and_the_mode_give_the_layout_of_counters(capture_of, platform, mode, cls):
    root = capture_of("ffts_profile.data.0", cls().pack(), platform=platform).path
    (root / "device_0/sample.json").write_text(f'{{"ai_core_profiling_mode":"{mode}"}}')
    assert list(ms.Capture(root, strict=True).records()) == [cls()]


@pytest.mark.parametrize(
    ("stem", "platform", "kind"),
    [
        ("Framework.task_desc_info.0", 1, "old_format"),
        ("dvpp.data.0", 99, "unknown_chip"),
        ("dvpp.data.0", 0, "unknown_chip"),
    ],
)
def test_what_is_not_covered_is_named(capture_of, stem, platform, kind):
    capture = capture_of(stem, b"12345", platform=platform)
    with pytest.warns(ms.CaptureWarning):
        assert list(capture.records()) == []
    assert [problem.kind for problem in capture.problems] == [kind]


def everything(capture):
    clocks = [folder.clock for folder in capture.folders]
    facts = [capture.chip, capture.level, capture.rank, capture.start_ns, capture.end_ns]
    return list(capture.records()), dict(capture.names), dict(capture.type_names), clocks, facts


@pytest.mark.parametrize("folder", shared_captures())
def test_a_healthy_capture_has_no_problem(folder):
    capture = ms.Capture(folder, strict=True)
    found, _, _, clocks, _ = everything(capture)
    assert found and all(clock.anchor_ns for clock in clocks)
    assert capture.problems == ()


def test_leftovers_and_odd_names_change_nothing(sample_copy):
    expected = everything(ms.Capture(SAMPLE))
    for path in [p for p in sample_copy.rglob("*") if p.is_file()]:
        for name in ("._{}", "{}.bak", "{}.complete", "{}~", "{}.zip"):
            path.with_name(name.format(path.name)).write_bytes(b"\0\5\x16\7")
    (sample_copy / "host/sqlite").mkdir()
    (sample_copy / "mindstudio_profiler_output").mkdir()
    (sample_copy / "host/data/all_file.complete").touch()
    (sample_copy / "device_0/data/dvpp.data.0.slice_0").write_bytes(b"samples")
    (sample_copy / "device_0").rename(sample_copy / "device_3")
    moved = sample_copy.rename(
        sample_copy.with_name(os.fsdecode("副本 [1] *\n".encode() + b"\xff"))
    )
    capture = ms.Capture(moved, strict=True)
    assert everything(capture) == everything(pickle.loads(pickle.dumps(capture))) == expected
    assert list(capture.devices) == [3]


def test_an_unknown_tag_gives_plain_records(capture_of):
    data = struct.pack("<HHIIIQ40s", 0x5A5A, 12345, 77, 7, 3, 1, b"abc")
    (record,) = capture_of("aging.compact.of_tomorrow", data, strict=True).records()
    assert (type(record), record.data[:3]) == (ms.CompactInfo, b"abc")


def test_reading_changes_nothing(sample_copy):
    def state():
        return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in sample_copy.parent.rglob("*")}

    for path in state():
        path.chmod(0o555)
    before = state()
    assert everything(ms.Capture(sample_copy)) == everything(ms.Capture(SAMPLE))
    assert state() == before


def test_fifos_and_link_loops_in_place_of_files(sample_copy, quiet):
    track = sample_copy / "device_0/data/ts_track.data.0.slice_0"
    for path in (track, sample_copy / "host/info.json", sample_copy / "host/host_start.log.done"):
        path.unlink()
        os.mkfifo(path)
    track.with_name("hwts.data.0.slice_0").symlink_to("hwts.data.0.slice_0")
    capture = ms.Capture(sample_copy)
    everything(capture)
    assert {(p.kind, p.file.split("/")[-1]) for p in capture.problems} == {
        ("missing_slice", "ts_track.data.0.slice_0"),
        ("missing_slice", "hwts.data.0.slice_0"),
        ("bad_metadata", "info.json"),
        ("missing_metadata", "info.json"),
    }


def test_files_that_go_while_the_capture_is_open(sample_copy):
    stream = ms.Capture(sample_copy).streams[0]
    stream.paths[0].write_bytes(b"")
    with pytest.raises(ms.CaptureError, match="has shrunk"):
        stream.count()
    shutil.rmtree(sample_copy)
    with pytest.raises(ms.CaptureError, match="cannot read .*slice_0"):
        stream.count()


@pytest.mark.parametrize("method", ["records", "columns", "iter_columns", "follow"])
def test_a_tag_in_the_place_of_a_class(method):
    with pytest.raises(ms.FieldTypeError, match=r"a record class, .* not 'task_track'"):
        list(getattr(ms.Capture(SAMPLE), method)("task_track"))
