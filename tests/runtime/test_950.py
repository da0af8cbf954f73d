"""The fake NPU as a 950. Offsets are those of the format's description."""

import struct

import pytest
from hypothesis import given

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.testing import workloads

MIX, BLOCKS = ms.TaskType.MIX_AIC, 2 << 16 | 32


def raw(capture, tag, layout):
    (path,) = capture.glob(f"device_0/data/{tag}.data.0.slice_0")
    return list(struct.iter_unpack(layout, path.read_bytes()))


def run(npu, name, kind=ms.TaskType.AI_CORE, block_dim=32, **keywords):
    with ms.Reporter(npu).launch(name, "Op", core_type=kind, block_dim=block_dim):
        return npu.launch(task_type=kind, block_dim=block_dim, **keywords)


def test_streams_share_one_counter_of_ids_that_wraps_with_no_flip(tmp_path):
    npu = ms.FakeRuntime(chip="950", first_task_id=2**32 - 2)
    kinds = [ms.TaskType.AI_CORE, ms.TaskType.AI_VECTOR_CORE, MIX, ms.TaskType.AI_CPU]
    tasks = [run(npu, "k", kind, stream=i, duration_ns=101) for i, kind in enumerate(kinds)]
    ids = [2**32 - 2, 2**32 - 1, 0, 1]
    assert [task.task_id for task in tasks] == ids
    assert [track.task_id for track in npu.records(ms.RuntimeTrack)] == ids
    logs = raw(npu.save(tmp_path), "stars_soc", "<HHIQ16x")
    found = [(head & 63, head >> 10, magic, task) for head, magic, task, _ in logs]
    entries = zip((0, 1, 0, 5), ids, strict=True)
    assert found == [(end, entry, 0x6BD3, task) for entry, task in entries for end in (0, 1)]
    assert logs[1][3] - logs[0][3] == 101
    rows = ms.load(tmp_path, strict=True).operators.to_pylist()
    assert [(row["stream"], row["task"], row["task_type"]) for row in rows] == [
        (i, ids[i], kind.name) for i, kind in enumerate(kinds)
    ]


def test_a_mix_kernel_has_a_record_for_each_side(tmp_path):
    npu = ms.FakeRuntime(chip="950", first_task_id=70_000)
    run(npu, "fa", MIX, BLOCKS, duration_ns=2000, counters={"mac": 0.5, "vec": 0.25, "mte2": 0.1})
    cube, vector = raw(npu.save(tmp_path), "ffts_profile", "<H2xIQxB2xB11x10QQQ")
    cycles = 2 * 1650 * 32
    assert (cube[0] & 63, *cube[1:7]) == (42, 70_000, cycles, 0b11, 0, 0, cycles // 2)
    assert vector[1:7] == (70_000, 2 * cycles, 0b10, 1, cycles // 2, 0)
    (row,) = ms.load(tmp_path, strict=True).operators.to_pylist()
    names = "aic_mac_ratio aiv_vec_ratio aic_mte2_ratio aiv_mte2_ratio aicore_time_ns mix_blocks"
    assert [row[name] for name in names.split()] == pytest.approx([0.5, 0.25, 0.1, 0.1, 2000, 64])


def test_another_metric_set():
    sample = {"ai_core_metrics": "ArithmeticUtilization", "ai_core_profiling_events": "0x323,0x324"}
    npu = ms.FakeRuntime(settings=CaptureSettings(platform=16, sample=sample))
    run(npu, "gemm", counters={0x323: 10, 0x324: 1})
    assert ms.load(npu).operators["aic_cube_fops"].to_pylist() == [8192 * 10 + 16384]


def test_steps_markers_graphs_copies_and_collectives():
    npu = ms.FakeRuntime(chip="950", devices=2, first_task_id=65_530)
    reporter, group, graph = ms.Reporter(npu), npu.group(), npu.graph()
    with reporter.model_load(7, "net"):
        run(npu, "replayed", stream=graph.streams[0])
    for step in (1, 2):
        with reporter.step(7, step), reporter.range(f"part {step}", stream=0):
            npu.wait(npu.copy(1000, stream=3))
            parts = group.run("AllReduce", 1024, after=graph.run())
            npu.wait(parts[0].last)
    profile = ms.load(npu, strict=True)
    assert profile.check()["ok"]
    assert (len(profile.steps), len(profile.markers), len(profile.communication_ops)) == (2, 2, 4)
    assert profile.tasks["name"].to_pylist().count("replayed") == 2
    assert ms.load(npu, step=2, device=0).communication_ops["index"].to_pylist() == [1]


@given(workload=workloads())
def test_any_workload_loads_as_it_ran(workload):
    npu = ms.FakeRuntime(chip="950", devices=4)
    runs = [(r.name, r.device, r.stream, r.start_ns, r.duration_ns) for r in workload.run(npu)]
    table = ms.load(npu).operators.select(["name", "device", "stream", "start_ns", "duration_ns"])
    assert sorted(tuple(row.values()) for row in table.to_pylist()) == sorted(runs)


def test_a_log_can_be_lost(tmp_path):
    npu = ms.FakeRuntime(chip="950")
    for name in "abc":
        run(npu, name)
    profile = ms.load(npu.save(tmp_path, lose={"stars_soc": [2, 3]}))
    with pytest.warns(ms.CaptureWarning):
        assert profile.operators["name"].to_pylist() == ["a", "c"]


def test_settings_that_were_given_stay():
    settings = ms.FakeRuntime(chip="950", settings=CaptureSettings(cube_cores=28, level=0)).settings
    assert (settings.platform, settings.cube_cores, settings.vector_cores) == (15, 28, 64)
    assert settings.level == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"task_type": ms.TaskType.DSA_SQE}, "no tasks of type DSA_SQE"),
        ({"counters": {"vec": 0.5}}, "no counter 'vec'"),
        ({"counters": {0x416: 1}}, "no counter 0x416"),
    ],
)
def test_what_a_950_lacks(keywords, message):
    with pytest.raises(ms.FieldError, match=message):
        ms.FakeRuntime(chip="950").launch(**keywords)
