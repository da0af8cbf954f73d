"""Where a database goes, what it replaces, and what it leaves alone."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import pytest
from database.reading import column, query, tables, written
from scenes import Scene

import mscodec as ms
from mscodec.capture import find_captures
from mscodec.export import write_database
from mscodec.export._database.writing import Database
from mscodec.reporting import simulate

from support import SAMPLE, cli

NAME = "msprof_20250615150640.db"


@pytest.fixture
def tree(tmp_path):
    simulate(tmp_path / "run", tasks=200, ranks=2)
    return tmp_path / "run"


def export(path, out, *options):
    return cli("export", path, "-o", out, "--format", "db", *options)


def files(folder):
    found = (p for p in folder.rglob("*") if p.is_file() and p.parent.name != ".mscodec")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_the_clients_find_the_rank_and_the_device(tree, tmp_path):
    write_database(ms.load(tree), out := tmp_path / "out")
    for rank, capture in enumerate(find_captures(tree)):
        folder, (device,) = out / capture.relative_to(tree), ms.Capture(capture).devices
        info = json.loads((folder / f"device_{device}/info.json.{device}").read_text())
        (path,) = folder.glob("msprof_" + "[0-9]" * 14 + ".db")
        assert info["rank_id"] == rank
        assert query(path, "SELECT * FROM RANK_DEVICE_MAP") == [(rank, device)]


def test_any_capture_gets_a_prof_folder(sample_copy, tmp_path):
    path = written(ms.load(sample_copy.rename(tmp_path / "?a #%41")), tmp_path / "o?ut#")
    assert path == tmp_path / "o?ut#" / "PROF_0_0_?a #%41" / NAME
    assert json.loads((path.parent / "device_0/info.json.0").read_text())["rank_id"] == -1


def test_workers_write_the_same_and_finished_ranks_are_skipped(tree, tmp_path):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        write_database(ms.load(tree, executor=pool), tmp_path / "workers")
    assert "skipped" not in export(tree, tmp_path / "out", "--jobs", 1).stderr
    for path in (tmp_path / "out").rglob("msprof_*.db"):
        other = tmp_path / "workers" / path.relative_to(tmp_path / "out")
        sql = "SELECT startNs, text(taskType) FROM TASK"
        assert query(path, sql) == query(other, sql)
    assert "skipped 2 of 2" in export(tree, tmp_path / "out").stderr
    assert "skipped" not in export(tree, tmp_path / "out", "--force").stderr


@pytest.mark.parametrize("is_checked_in", [True, False])
def test_a_database_that_insight_changed_is_replaced_whole(tree, tmp_path, is_checked_in):
    path = write_database(ms.load(tree), out := tmp_path / "out")[0]
    before, stamp, log = files(out), path.stat(), Path(f"{path}-wal")
    with closing(sqlite3.connect(path)) as viewer:
        viewer.executescript(
            "PRAGMA journal_mode = WAL; ALTER TABLE TASK ADD depth; CREATE TABLE status_info (a)"
        )
        pending = log.read_bytes()
    if not is_checked_in:  # as a viewer leaves it that was killed
        path.write_bytes(before[path.relative_to(out).as_posix()])
        os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        log.write_bytes(pending)
    assert "skipped 1 of 2" in export(tree, out).stderr
    assert files(out).keys() == before.keys()
    assert "status_info" not in tables(path)
    assert len(query(path, "SELECT * FROM TASK")[0]) == 11


@pytest.mark.parametrize("is_tree", [True, False])
def test_beside_the_raw_data_it_takes_the_place_of_the_vendors(tree, is_tree):
    capture, raw = find_captures(tree)[0], files(tree)
    (earlier := capture / "msprof_20991231235959.db").write_text("the vendor's")
    (capture / "msprof_notes.db").write_text("the user's")
    result = export(tree, tree) if is_tree else export(capture, capture.parent)
    (path,) = capture.glob("msprof_2*.db")
    assert str(path) in result.stdout.splitlines() and path != earlier
    after = files(tree)
    assert raw.items() <= after.items() and (capture / "msprof_notes.db").exists()
    assert not [name for name in after.keys() - raw.keys() if "/host/" in name or "/device" in name]
    assert ms.load(tree, strict=True).tasks.num_rows


def test_a_database_whose_records_are_gone_stays(sample_copy, tmp_path):
    (vendor := sample_copy / "msprof_20991231235959.db").write_text("the vendor's")
    for folder in sample_copy.glob("*/data"):
        shutil.rmtree(folder)
    result = export(sample_copy, tmp_path)
    assert result.exit_code == 2 and "nothing was written" in result.stderr
    assert list(sample_copy.glob("*.db")) == [vendor]


def test_raw_files_are_never_replaced(sample_copy, tmp_path):
    before = files(tmp_path)
    for result, reason in (
        (export(SAMPLE, tmp_path), "is another capture"),  # which has the same name
        (export(sample_copy, sample_copy), "inside the capture"),
        (export(sample_copy, sample_copy / "host"), "inside the capture"),
    ):
        assert result.exit_code == 2 and reason in result.stderr
    assert files(tmp_path) == before


@pytest.mark.parametrize("is_packed", [False, True])
def test_an_export_is_no_capture(tree, tmp_path, is_packed):
    expected = ms.load(tree).tasks
    write_database(ms.load(tree), tree / "out")
    write_database(ms.load(SAMPLE), tree / "of another job")
    given = shutil.make_archive(tmp_path / "all", "gztar", tree) if is_packed else tree
    assert ms.load(given, strict=True).tasks.equals(expected)
    assert export(given, tree / "out", "--strict").exit_code == 0
    with pytest.raises(ms.CaptureError, match="holds no capture"):
        ms.load(tree / "out")


def test_a_device_that_is_no_longer_chosen_leaves_nothing(tmp_path):
    scene = Scene(tmp_path / "in")
    for scene.device in (0, 1):
        scene.launch(100 + 50 * scene.device, "Add", 1)
        scene.run(200, 300, 1)
    path = written(scene.load(), tmp_path / "out")
    assert column(path, "SELECT id FROM NPU_INFO") == [0, 1]
    assert written(ms.load(scene.path, device=1), tmp_path / "out") == path
    assert {p.name for p in path.parent.iterdir()} == {path.name, "device_1"}
    assert query(path, "SELECT id, deviceId FROM NPU_INFO, TASK") == [(1, 1)]


def test_a_capture_of_the_host_alone(sample_copy, tmp_path):
    shutil.rmtree(sample_copy / "device_0")
    assert export(sample_copy, tmp_path / "out").exit_code == 0
    path = tmp_path / "out" / sample_copy.name / NAME
    assert query(path, "SELECT * FROM NPU_INFO, RANK_DEVICE_MAP") == [(-1, "UNKNOWN", -1, -1)]
    assert "TASK" not in tables(path) and column(path, "SELECT count(*) FROM CANN_API") == [363]


def test_a_full_disk_leaves_the_earlier_database(tmp_path):
    room = written(ms.load(SAMPLE), tmp_path).stat().st_size // 2
    before = files(tmp_path)
    result = subprocess.run(
        [sys.executable, "-B", "-m", "mscodec", "export", SAMPLE, "-o", tmp_path, "--format", "db"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "cannot write" in result.stderr and NAME in result.stderr
    assert files(tmp_path) == before


def test_an_interrupt_leaves_no_file(tmp_path, monkeypatch):
    add = Database.add

    def interrupted(database, table, *arguments):
        if table == "CANN_API":
            assert not list(tmp_path.rglob("*.db"))  # so even a kill leaves none
            raise KeyboardInterrupt
        add(database, table, *arguments)

    monkeypatch.setattr(Database, "add", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_database(ms.load(SAMPLE), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_folder_in_the_place_of_the_database_is_refused(tmp_path):
    (tmp_path / next(SAMPLE.glob("PROF_*")).name / NAME).mkdir(parents=True)
    with pytest.raises(ms.OutputError, match="not a regular file"):
        write_database(ms.load(SAMPLE), tmp_path)
