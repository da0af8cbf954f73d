"""What an export does to the files of an earlier one, ours or the vendor's."""

import json
import shutil

import pytest
from database.reading import column, tables, written
from pytorch.jobs import HOME, OUTPUT, copy_of_home
from scenes import Scene

import mscodec as ms
from mscodec.capture import find_captures
from mscodec.reporting import simulate

from support import cli


def export(path, out, *options, format="db"):
    return cli("export", path, "-o", out, "--format", format, *options)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def names(folder, pattern):
    return sorted(path.name for path in folder.rglob(pattern))


@pytest.mark.parametrize("is_in_place", [True, False])
@pytest.mark.parametrize("part", ["device_0/data", "device_0", "host/data", "host"])
def test_what_cannot_be_rebuilt_stays(sample_copy, tmp_path, part, is_in_place):
    out = sample_copy.parent if is_in_place else tmp_path / "out"
    path = written(ms.load(sample_copy), out)
    path.with_name(f"{path.name}-wal").write_text("of a viewer")
    shutil.rmtree(sample_copy / part)
    before = files(path.parent)
    result = export(sample_copy, out)
    assert before.items() <= files(path.parent).items()
    assert (result.exit_code, result.stdout) == (0, "")
    assert "keeps its" in result.stderr and "error" not in result.stderr


def test_the_vendors_analysis_stays_beside_a_database_of_what_is_left(sample_copy):
    (sample_copy / "analyze").mkdir()
    for name in (
        "communication.json",
        "communication_analyzer.db",
        "communication_analyzer.db-wal",
    ):
        (sample_copy / "analyze" / name).write_text("the vendor's")
    before = files(sample_copy / "analyze")
    shutil.rmtree(sample_copy / "device_0/data")
    counts = []
    for options in (["--to", "3ms"], []):  # its own database it can write again
        assert export(sample_copy, sample_copy.parent, *options).exit_code == 0
        (path,) = sample_copy.glob("msprof_*.db")
        counts += column(path, "SELECT count(*) FROM CANN_API")
    assert counts[0] < counts[1] == 363 and files(sample_copy / "analyze") == before


def test_choosing_another_device_does_not_hide_a_loss(tmp_path):
    scene = Scene(tmp_path / "in")
    for scene.device in (0, 1):
        scene.launch(100 + 50 * scene.device, "Add", 1)
        scene.run(200, 300, 1)
    path = written(scene.load(), tmp_path / "in")
    shutil.rmtree(scene.path / "device_1")
    assert "keeps its" in export(scene.path, tmp_path / "in", "--device", 0).stderr
    assert sorted(column(path, "SELECT deviceId FROM TASK")) == [0, 1]


def test_kept_files_that_are_deleted_are_written_anew(tmp_path):
    homes = [copy_of_home(tmp_path / rank) for rank in "ab"]
    export(tmp_path, tmp_path)
    for home in homes:
        shutil.rmtree(home / "FRAMEWORK")
    result = export(tmp_path, tmp_path)
    assert (result.exit_code, result.stdout) == (0, "") and "error" not in result.stderr
    shutil.rmtree(homes[0] / OUTPUT)
    export(tmp_path, tmp_path)
    ours, kept = (tables(home / OUTPUT / "ascend_pytorch_profiler.db") for home in homes)
    assert "TASK" in ours and "STEP_TIME" in kept - ours


@pytest.mark.parametrize("format", ["db", "torch"])
def test_elsewhere_nothing_of_another_rank_is_left(tmp_path, format):
    home, out = copy_of_home(tmp_path / "in"), tmp_path / "out"
    export(home, out, format=format)
    (out / home.name / "profiler_info_notes.json").write_text("the user's")
    (home / "profiler_info.json").rename(home / "profiler_info_2.json")
    export(home, out, format=format)
    assert names(out, "profiler_info*") == ["profiler_info_2.json", "profiler_info_notes.json"]
    assert names(out, "ascend_*.db") == ["ascend_pytorch_profiler_2.db"] * (format == "db")


def test_a_capture_keeps_its_other_databases_and_rank_files(tmp_path):
    home = copy_of_home(tmp_path)
    (home / OUTPUT).mkdir()
    (vendor := home / OUTPUT / "ascend_pytorch_profiler.db").write_text("the vendor's")
    vendor.with_suffix(".db-wal").write_text("of a viewer")
    shutil.copy(home / "profiler_info.json", home / "profiler_info_2.json")
    before = files(home)
    assert f"would take {vendor}" in export(home, tmp_path).stderr
    assert export(home, tmp_path, format="torch").exit_code == 0
    assert before.items() <= files(home).items()
    assert (home / OUTPUT / "ascend_pytorch_profiler_2.db").is_file()


@pytest.mark.parametrize(("is_torch", "format"), [(False, "db"), (True, "db"), (True, "torch")])
def test_a_capture_with_nothing_selected_keeps_its_files(tmp_path, is_torch, format):
    simulate(tree := tmp_path / "run", tasks=200, ranks=2)
    other = find_captures(tree)[0].parent
    if is_torch:
        (other / "profiler_metadata.json").write_text("{}")
    export(tree, tree, format=format)
    before = files(other)
    assert any(path.name == "communication.json" for path in before)
    result = export(tree, tree, "--device", 1, format=format)
    assert result.exit_code == 0 and str(other) not in result.stdout
    assert files(other) == before


def test_the_advisor_finds_the_cores_of_a_job(tmp_path):
    (raw,) = HOME.glob("PROF_*/device_*/info.json.?")
    export(copy_of_home(tmp_path), tmp_path / "out")
    (ours,) = (tmp_path / "out" / HOME.name).rglob("info.json.*")
    assert json.loads(ours.read_text())["DeviceInfo"] == json.loads(raw.read_text())["DeviceInfo"]
    assert len(ms.load(tmp_path, strict=True).captures) == 1


def test_a_lost_rank_is_counted_and_named_once(tmp_path):
    simulate(tree := tmp_path / "run", tasks=200, ranks=3)
    shutil.rmtree(next(tree.glob("rank_1/PROF_*")))
    export(tree, tmp_path / "out")
    said = export(tree, tmp_path / "out").stderr
    assert "skipped 2 of 3" in said and said.count("rank_1") == 1
