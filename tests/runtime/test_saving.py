"""Saved captures: their form, their faults, long runs and many threads."""

import json
import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import StarsLog

X = ms.Tensor((8, 128))


def run(count=20, **options):
    npu = ms.FakeRuntime(**options)
    reporter = ms.Reporter(npu)
    for i in range(count):
        with reporter.launch(f"op{i % 50}", "Op", inputs=[X]):
            npu.launch(stream=i % 3)
    return npu


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_everything_reads_back_and_equal_input_gives_equal_bytes(tmp_path):
    npu = run(devices=2)
    capture = ms.Capture(npu.save(tmp_path / "a"), strict=True)
    assert list(capture.records()) == npu.records()
    assert (capture.names, capture.type_names) == (npu.names, npu.type_names)
    assert list(capture.devices) == [0, 1]
    assert capture.start_ns < npu.time_ns() < capture.end_ns
    npu.save(tmp_path / "b")
    run(devices=2).save(tmp_path / "c")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == contents(tmp_path / "c")


def test_slices_close_at_two_mebibytes(tmp_path):
    data = run(9000).save(tmp_path) / "host" / "data"
    sizes = [path.stat().st_size for path in sorted(data.glob("*tensor_info.slice_?"))]
    assert sizes == [2 << 20, 9000 * 256 - (2 << 20)]
    assert len(list(data.glob("*.done"))) == len(list(data.glob("*.slice_?")))


def test_a_rank_is_named_beside_the_capture(tmp_path):
    path = run(settings=CaptureSettings(rank=3)).save(tmp_path)
    assert json.loads((tmp_path / "profiler_info_3.json").read_text()) == {"rank_id": 3}
    assert json.loads((path / "host" / "info.json").read_text())["rank_id"] == 3


def test_save_never_overwrites(tmp_path):
    path = run().save(tmp_path)
    before = contents(tmp_path)
    for target in (tmp_path, path):
        with pytest.raises(ms.CaptureError, match="already holds a capture"):
            run(clock="real").save(target)
    with pytest.raises(ms.CaptureError, match="cannot write"):
        run().save(path / "host" / "info.json")
    assert contents(tmp_path) == before


def test_lost_records_are_missing_and_the_counter_shows_it(tmp_path):
    npu = run()
    capture = ms.Capture(npu.save(tmp_path, lose={"stars_soc": [3, 4], "api_event": -1}))
    logs = npu.records(StarsLog)
    assert [log.counter for log in logs] == [i % 16 for i in range(40)]
    assert list(capture.records(StarsLog)) == logs[:3] + logs[5:]
    assert list(capture.records(ms.Api)) == npu.records(ms.Api)[:-1]


@pytest.mark.parametrize("lose", [{"hccl_info": 0}, {"task_track": [20]}, ["task_track"]])
def test_a_loss_that_cannot_happen_is_refused(tmp_path, lose):
    with pytest.raises(ms.Error, match="task_track"):
        run().save(tmp_path, lose=lose)
    assert list(tmp_path.iterdir()) == []


def test_a_kill_costs_the_last_record_of_each_stream(tmp_path):
    npu = run()
    path = npu.save(tmp_path, killed=True)
    assert [*path.rglob("end_info*"), *path.rglob("*.slice_0.done")] == []
    capture = ms.Capture(path)
    with pytest.warns(ms.CaptureWarning):
        assert list(capture.records(ms.RuntimeTrack)) == npu.records(ms.RuntimeTrack)[:-1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(ms.load(path).operators) in range(17, 20)


def test_a_long_run_takes_bounded_memory(tmp_path):
    tracemalloc.start()
    try:
        npu = run(40_000, memory_limit=1 << 20, spool_dir=tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(tmp_path.iterdir()) == []
    spooled, kept = contents(npu.save(tmp_path / "a")), contents(run(40_000).save(tmp_path / "b"))
    assert peak < 2 << 20 < sum(map(len, spooled.values())) // 10
    assert [path for path in kept if spooled[path] != kept[path] and "stars" not in path.name] == []
    assert ms.load(tmp_path / "a").tasks.drop_columns("capture") == (
        ms.load(tmp_path / "b").tasks.drop_columns("capture")
    )


def test_a_spool_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(ms.CaptureError, match="cannot spool records to .*absent"):
        run(1000, memory_limit=1 << 16, spool_dir=tmp_path / "absent")


@pytest.mark.parametrize("clock", ["virtual", "real"])
def test_eight_threads_at_once(tmp_path, clock):
    npu = ms.FakeRuntime(clock=clock, first_task_id=65_000, memory_limit=1 << 18)
    reporter, barrier = ms.Reporter(npu), Barrier(8)

    def work(thread):
        barrier.wait()
        truth = []
        for i in range(1500):
            with reporter.launch(f"t{thread}/{i}", "Op", inputs=[X] * 7):
                task = npu.launch(stream=i % 2, duration_ns=20 * i)
            truth.append((task.start_ns, task.stream, f"t{thread}/{i}", 20 * i))
        return truth

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = pool.map(work, range(8))
            npu.save(tmp_path / "meanwhile")
            truth = sorted(row for rows in results for row in rows)
    finally:
        sys.setswitchinterval(interval)
    profile = ms.load(npu.save(tmp_path / "after"), strict=True)
    rows = profile.operators.to_pylist()
    assert sorted((r["start_ns"], r["stream"], r["name"], r["duration_ns"]) for r in rows) == truth
    assert {len(row["input_shapes"]) for row in rows} == {7}
    assert len(profile.problems) == 0
    assert len({node.thread_id for node in npu.records(ms.NodeBasicInfo)}) == 8
