"""What is unknown is null in typed tables. The vendor's files keep the vendor's values."""

import csv

import pytest
from export.traces import strict_json
from scenes import rows

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.export import write_csv, write_timeline

from support import shared_captures


def exported(profile, folder):
    def read(path):
        with path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return {path.stem: read(path) for path in write_csv(profile, folder / "csv")}


@pytest.fixture
def level_0():
    return ms.FakeRuntime(settings=CaptureSettings(level=0))


def test_a_collective_at_level_0(level_0, tmp_path):
    level_0.group(size=4).run("AllReduce", 64)
    for path in level_0.save(tmp_path).glob("host/data/*.hccl_info.*"):
        path.unlink()  # CANN writes none at this level
    profile = ms.load(tmp_path, strict=True)
    tables = exported(profile, tmp_path)
    assert [row["OP Type"] for row in tables["op_summary"]] == ["hcom_allReduce_"]
    assert "communication_statistic" not in tables
    assert rows(profile.communication_ops, "rank_size") == [None]
    unknown = ("bytes", "bandwidth", "estimated_us", "plane", "local_rank", "link_type")
    assert set(rows(profile.communication_tasks, *unknown)) == {(None,) * len(unknown)}
    events = strict_json(write_timeline(profile, tmp_path / "t.json", vendor=True))
    assert [e["args"]["rank_size"] for e in events if "rank_size" in e.get("args", ())] == [0]


def test_a_kernel_at_level_0(level_0, tmp_path):
    with ms.Reporter(level_0).launch("Add", "Add"):
        level_0.launch(task_type=ms.TaskType.AI_VECTOR_CORE, counters={"vec": 0.5})
    profile = ms.load(level_0.save(tmp_path), strict=True)
    (row,), (theirs,) = profile.operators.to_pylist(), exported(profile, tmp_path)["op_summary"]
    assert row["task_type"] == rows(profile.tasks, "task_type")[0] == "KERNEL_AIVEC"
    unknown = ("op_type", "blocks", "mix_blocks", "hf32", "aiv_time_ns", "aiv_vec_time_ns")
    assert [row[name] for name in unknown] == [None] * len(unknown)
    assert row["aiv_vec_ratio"] == pytest.approx(0.5)
    assert (theirs["Task Type"], float(theirs["aiv_time(us)"])) == ("N/A", 0)


@pytest.mark.parametrize("folder", shared_captures("910b-2026-l2-cache", more=True))
def test_mix_kernels_with_no_block_count(folder):
    operators = ms.load(folder).operators
    for name in ("blocks", "aicore_time_ns", "aiv_time_ns", "aiv_total_cycles"):
        assert set(rows(operators, name)) == {None}
    assert all(rows(operators, "aic_total_cycles"))


def test_a_fusion_outside_a_model(tmp_path):
    npu = ms.FakeRuntime()
    with ms.Reporter(npu).launch("k", "T", original_op_names=["a", "b"]):
        npu.launch()
    profile = ms.load(npu.save(tmp_path), strict=True)
    found = rows(profile.fusions, "name", "original_ops", "model_id", "model_name")
    assert found == [("k", ["a", "b"], None, None)]
    assert "fusion_op" not in exported(profile, tmp_path)
    assert profile.check()["ok"]
