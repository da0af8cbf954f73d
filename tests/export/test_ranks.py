"""Many captures: their layout, workers, failures, and repeated exports."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import duckdb
import pyarrow.parquet as pq
import pytest
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec.analysis import load
from mscodec.capture import CaptureSettings
from mscodec.capture._discovery import walk as _searching
from mscodec.capture._streams import slice_reader as _reading
from mscodec.export import write_csv, write_parquet, write_timeline

from support import SAMPLE, cli

RANKS = 4


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree") / "run"
    assert cli("simulate", folder, "--tasks", 600, "--ranks", RANKS, "--steps", 2).exit_code == 0
    return folder


@pytest.fixture
def own_tree(tree, tmp_path):
    return shutil.copytree(tree, tmp_path / "run")


def contents(folder):
    files = sorted(
        path for path in folder.rglob("*") if path.is_file() and ".mscodec" not in path.parts
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_each_capture_has_its_name_and_rank(tree):
    names = [path.relative_to(tree).as_posix() for path in sorted(tree.glob("*/PROF_*"))]
    counts = Counter(rows(load(tree).tasks, "capture", "rank"))
    assert counts == {(name, rank): 600 for rank, name in enumerate(names)}
    assert set(rows(load(tree, rank=[1, 3]).steps, "rank")) == {1, 3}


def test_csvs_of_several_go_to_a_folder_each_and_equal_a_lone_export(tree, tmp_path):
    write_csv(load(tree), tmp_path / "all")
    write_csv(load(tree, rank=2), tmp_path / "chosen")
    (capture,) = load(tree, rank=2).captures.items()
    write_csv(load(capture[1].path), tmp_path / "lone")
    assert "op_summary.csv" in contents(tmp_path / "lone")
    for folder in ("all", "chosen"):
        assert contents(tmp_path / folder / capture[0]) == contents(tmp_path / "lone")


def test_each_parquet_table_is_one_dataset(tree, tmp_path):
    profile = load(tree)
    write_parquet(profile, tmp_path)
    for name in ("tasks", "operators", "apis", "communication_ops", "communication_tasks", "steps"):
        assert len(list((tmp_path / name).iterdir())) == RANKS
        assert pq.read_table(tmp_path / name).to_pylist() == getattr(profile, name).to_pylist()
        query = f"select rank, sum(duration_ns) from '{tmp_path}/{name}/*.parquet' group by rank"
        totals = Counter()
        for rank, lasted in rows(getattr(profile, name), "rank", "duration_ns"):
            totals[rank] += lasted
        assert dict(duckdb.sql(query).fetchall()) == totals


def test_captures_with_awkward_names_each_get_a_file_that_datasets_see(tmp_path):
    names = ["a/b", "a+b", "_hidden", "长" * 80]
    for name in names:
        shutil.copytree(next(SAMPLE.glob("PROF_*")), tmp_path / "in" / name)
    write_parquet(load(tmp_path / "in"), tmp_path / "out")
    assert set(rows(pq.read_table(tmp_path / "out" / "steps"), "capture")) == set(names)


def late_rank(folder, rank, delays, start_ns=EPOCH):
    """Each rank's counters start elsewhere; only its anchors put it on the common axis."""
    shift = 1000 * rank
    scene = Scene(folder / f"{start_ns}_{rank}", rank=rank, start_ns=start_ns - shift)
    for task, delay in enumerate(delays):
        scene.collective(100 * task + 1, "hcom_allReduce_", [(task, 1, {})])
        scene.run(shift + 10_000 * (task + 1) + delay, shift + 10_000 * (task + 1) + 5000, task)
    scene.save()


def test_summary_says_which_rank_arrives_last_at_each_collective(tmp_path):
    for rank, delays in enumerate([(0, 700, 0), (300, 0, 0), (100, 50, 900)]):
        late_rank(tmp_path, rank, delays)
    late_rank(tmp_path, 0, (0, 0, 0), start_ns=EPOCH + 10**12)  # another run, with the same names
    summary = json.loads(cli("summary", tmp_path, "--json").stdout)
    found = [(row["last_rank"], row["spread_ns"], row["ranks"]) for row in summary["collectives"]]
    assert found == [(1, 300, 3), (0, 700, 3), (2, 900, 3)]
    waits = {
        (c["rank"], c["start_ns"]): c["devices"][0]["kept_waiting_ns"] for c in summary["captures"]
    }
    assert sorted(waits.values()) == [0, 300, 700, 900]
    assert "last to arrive" in cli("summary", tmp_path).stdout


def forbid(monkeypatch, name):
    """A file mode would not stop root."""

    def forbidding(folder, subfolders=_searching.subfolders):
        if folder.name == name:
            raise PermissionError(errno.EACCES, "Permission denied", str(folder))
        return subfolders(folder)

    monkeypatch.setattr(_searching, "subfolders", forbidding)


@pytest.mark.parametrize("loss", ["emptied", "removed", "unlisted"])
def test_what_is_left_of_a_rank_is_named(own_tree, tmp_path, monkeypatch, loss):
    (capture,) = own_tree.glob("rank_1/PROF_*")
    name = f"rank_1/{capture.name}" if loss == "emptied" else "rank_1"
    if loss == "unlisted":
        forbid(monkeypatch, "rank_1")
    else:
        shutil.rmtree(capture)
    if loss == "emptied":
        capture.mkdir()
    result = cli("check", own_tree, "--json")
    assert result.exit_code == 1
    assert [c["capture"] for c in json.loads(result.stdout)["captures"] if not c["ok"]] == [name]
    assert cli("export", own_tree, "-o", tmp_path / "strict", "--strict").exit_code == 1
    profile = load(own_tree)
    with pytest.warns(ms.CaptureWarning, match="left out") as warned:
        assert set(rows(profile.tasks, "rank")) == {0, 2, 3}
    assert warned[0].filename == __file__
    with pytest.warns(ms.CaptureWarning, match="left out"):
        assert [capture.rank for capture in load(own_tree).captures.values()] == [0, 2, 3]
    with pytest.raises(ms.DamageError, match="left out"):
        _ = load(own_tree, strict=True).captures
    assert rows(profile.problems, "capture", "rank") == [(name, 1)]
    result = cli("summary", own_tree, "--rank", 1)
    assert (result.exit_code, name in result.stderr) == (2, True)
    for chosen, is_named in (("0-2", True), ("0,2", False)):
        result = cli("summary", own_tree, "--rank", chosen)
        assert (result.exit_code, "left out" in result.stderr) == (0, is_named)


def test_a_lone_capture_beside_a_lost_one_is_exported_as_a_lone_one(sample_copy, tmp_path):
    shutil.copytree(sample_copy, tmp_path / "run" / "kept")
    (tmp_path / "run" / "PROF_000002_20250615150640123_AAAAAAAA").mkdir()
    result = cli("export", tmp_path / "run", "-o", tmp_path / "out")
    assert "PROF_000002" in result.stderr
    assert (tmp_path / "out" / "op_summary.csv").exists()


def test_an_export_inside_the_tree_is_not_taken_for_lost_ranks(own_tree):
    out = own_tree / "out"
    assert cli("export", own_tree, "-o", out).exit_code == 0
    shutil.rmtree(own_tree / "rank_3")
    for file in out.glob("rank_0/*/*"):  # as a broken-off export leaves it
        file.unlink()
    assert cli("check", own_tree).exit_code == 0
    assert "skipped 2 of 3" in cli("export", own_tree, "-o", out, "--strict").stderr


def test_a_frameworks_forbidden_logs_are_no_lost_rank(own_tree, monkeypatch):
    (own_tree / "rank_1" / "logs").mkdir()
    forbid(monkeypatch, "logs")
    assert cli("check", own_tree).exit_code == 0


def test_a_lost_rank_in_an_archive_is_named_as_its_user_knows_it(own_tree, tmp_path):
    shutil.rmtree(next(own_tree.glob("rank_1/PROF_*")))
    archive = shutil.make_archive(tmp_path / "job", "zip", own_tree)
    assert f"{archive}/rank_1 holds no capture" in cli("summary", archive).stderr


def test_a_rank_that_links_to_a_capture_found_elsewhere_is_not_lost(own_tree):
    (capture,) = own_tree.glob("rank_1/PROF_*")
    capture.symlink_to(capture.rename(own_tree / capture.name))
    assert cli("check", own_tree).exit_code == 0


def test_a_misspelt_scheduler_is_refused_before_a_client_is_made(tree, monkeypatch):
    monkeypatch.delattr(pytest.importorskip("distributed"), "Client")
    result = cli("summary", tree, "--scheduler", "tpc://127.0.0.1:8786")
    assert result.exit_code == 2
    assert "unknown address scheme 'tpc'" in result.stderr


def test_one_bad_rank_is_named_and_the_rest_go_on(own_tree, tmp_path, monkeypatch):
    def fail_on_one_disk(path, buffer, offset):
        if bad in str(path):
            raise OSError(errno.EIO, "Input/output error")
        return read_at(path, buffer, offset)

    bad = sorted(own_tree.glob("*/PROF_*"))[1].relative_to(own_tree).as_posix()
    read_at = _reading.read_at
    monkeypatch.setattr(_reading, "read_at", fail_on_one_disk)
    for command in (
        ["summary"],
        ["export", "-o", tmp_path / "out"],
        ["timeline", "-o", tmp_path / "t.json"],
    ):
        result = cli(*command, own_tree)
        assert result.exit_code == 0
        assert bad in result.stderr
        assert cli(*command, own_tree, "--strict").exit_code == 1
    assert len(list((tmp_path / "out").rglob("op_summary.csv"))) == RANKS - 1
    profile = load(own_tree)
    with pytest.warns(ms.CaptureWarning, match="left out"):
        assert set(rows(profile.tasks, "rank")) == {0, 2, 3}
    assert rows(profile.problems, "capture", "kind") == [(bad, "failed_capture")]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_repeated_export_redoes_only_what_changed(own_tree, tmp_path, kind):
    def export(*options):
        result = cli("export", own_tree, "-o", tmp_path / "out", "--format", kind, *options)
        assert result.exit_code == 0
        return result

    first, expected = export(), contents(tmp_path / "out")
    again = export()
    assert "skipped 4 of 4" in again.stderr
    assert again.stdout == first.stdout
    os.utime(next(own_tree.rglob("stars_soc*slice_0")), ns=(1, 1))
    assert "skipped 3 of 4" in export().stderr
    os.truncate(first.stdout.splitlines()[0], 10)
    assert "skipped 3 of 4" in export().stderr
    assert contents(tmp_path / "out") == expected
    assert "skipped" not in export("--force").stderr + export("--step", 1).stderr


@pytest.mark.parametrize(
    ("name", "skipped"),
    [
        ("FRAMEWORK/torch.op_range", 3),
        ("profiler_info_1.json", 3),
        ("profiler_info.json", 3),
        ("profiler_metadata.json", 3),
        ("{capture}/host/notes.txt", 3),
        ("ASCEND_PROFILER_OUTPUT/kernel_details.csv", 4),
        ("{capture}/host/sqlite/api_event.db", 4),
    ],
)
def test_a_receipt_covers_the_files_of_a_capture_and_no_others(own_tree, tmp_path, name, skipped):
    capture = sorted(own_tree.glob("*/PROF_*"))[1]
    path = capture.parent / name.format(capture=capture.name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("{}")
    cli("export", own_tree, "-o", tmp_path / "out")
    path.write_text("{ }")
    assert f"skipped {skipped} of 4" in cli("export", own_tree, "-o", tmp_path / "out").stderr


def test_a_skipped_rank_still_tells_of_its_damage(own_tree, tmp_path):
    os.truncate(next(own_tree.rglob("stars_soc*slice_0")), 1000)
    first, again = (cli("export", own_tree, "-o", tmp_path / "out").stderr for _ in range(2))
    assert "stars_soc" in first
    assert first in again
    assert cli("export", own_tree, "-o", tmp_path / "out", "--strict").exit_code == 1


def test_any_executor_gives_the_same(tree, tmp_path):
    write_csv(load(tree, jobs=1), tmp_path / "threads")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        profile = load(tree, executor=pool)
        write_csv(profile, tmp_path / "processes")
        assert profile.summary() == load(tree).summary()
        assert profile.steps == load(tree).steps
    assert contents(tmp_path / "processes") == contents(tmp_path / "threads")


FORKED = """
import multiprocessing, sys
from mscodec.analysis import load
from mscodec.capture._discovery import walk as _searching
from mscodec.capture._streams import slice_reader as _reading
def count():
    sys.exit(load(sys.argv[1]).tasks.num_rows != 2400)
load(sys.argv[1]).operators
child = multiprocessing.get_context("fork").Process(target=count, daemon=True)
child.start()
child.join(60)
sys.exit(child.exitcode != 0)
"""


def test_it_works_in_a_daemon_process_after_a_fork(tree):
    subprocess.run([sys.executable, "-W", "ignore", "-c", FORKED, tree], check=True)


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_finishes_although_a_worker_is_killed(tree, tmp_path):
    from distributed import Client, LocalCluster

    for copy in range(6):
        shutil.copytree(tree, tmp_path / "in" / str(copy))
    write_csv(load(tmp_path / "in"), tmp_path / "threads")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": str(tmp_path / "dask"),
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        victim, finished_at_the_kill = next(iter(client.run(os.getpid).values())), []

        def kill_once_under_way():
            deadline = time.monotonic() + 120
            while not list((tmp_path / "dask_out").glob("*/*/*")) and time.monotonic() < deadline:
                time.sleep(0.002)
            os.kill(victim, signal.SIGKILL)
            finished_at_the_kill.append(
                len(list((tmp_path / "dask_out" / ".mscodec").glob("*.json")))
            )

        killer = threading.Thread(target=kill_once_under_way)
        killer.start()
        command = [
            "export",
            tmp_path / "in",
            "-o",
            tmp_path / "dask_out",
            "--scheduler",
            cluster.scheduler_address,
        ]
        subprocess.run([sys.executable, "-m", "mscodec", *command], check=True, capture_output=True)
        killer.join()
    assert finished_at_the_kill[0] < 6 * RANKS
    assert contents(tmp_path / "dask_out") == contents(tmp_path / "threads")


@pytest.mark.parametrize("selection", [{}, {"start": EPOCH + 15_000}], ids=["whole", "window"])
def test_sends_and_receives_do_not_shift_the_collectives_that_are_compared(tmp_path, selection):
    for rank, first in enumerate(["hcom_send_", "hcom_receive_", None]):
        scene = Scene(tmp_path / str(rank), rank=rank)
        for task, name in enumerate([first, *["hcom_allReduce_"] * 3]):
            if name:
                scene.collective(100 * task + 1, name, [(task, 1, {})])
                scene.run(10_000 * (task + 1) + rank, 10_000 * (task + 1) + 500, task)
        scene.save()
    found = load(tmp_path, **selection).summary()["collectives"]
    assert [(row["ranks"], row["last_rank"], row["spread_ns"]) for row in found] == [(3, 2, 2)] * 3


def test_the_tables_of_several_ranks_can_be_grouped_and_joined(tree):
    profile, key = load(tree), ["capture", "connection_id"]
    counts = profile.tasks.group_by("capture").aggregate([("task", "count")])
    assert rows(counts, "task_count") == [600] * RANKS
    calls = profile.apis.select([*key, "level"])
    assert profile.tasks.select([*key, "name"]).join(calls, key).num_rows == 600 * RANKS
    assert profile.operators.group_by("op_type").aggregate([]).num_rows > 1


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_refused_export_leaves_the_last_one_alone(tree, tmp_path, kind):
    command = "export", tree, "-o", tmp_path, "--format", kind
    assert cli(*command).exit_code == 0
    before = contents(tmp_path)
    assert cli(*command, "--step", 99).exit_code == 2
    assert contents(tmp_path) == before
    written = cli(*command, "--device", 1).stdout.splitlines()
    assert sorted(str(tmp_path / name) for name in contents(tmp_path)) == sorted(written)


def test_parquet_of_an_earlier_export_is_warned_of(tree, tmp_path):
    assert cli("export", tree / "rank_0", "-o", tmp_path, "--format", "parquet").stderr == ""
    assert "earlier export" in cli("export", tree, "-o", tmp_path, "--format", "parquet").stderr


def break_one_rank(monkeypatch, failure):
    def failing(path, buffer, offset, read_at=_reading.read_at):
        if "rank_1" in str(path):
            raise failure
        return read_at(path, buffer, offset)

    monkeypatch.setattr(_reading, "read_at", failing)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("failure", [MemoryError(), KeyError("a bug"), ValueError("a bug")])
def test_only_a_ranks_own_files_make_it_a_bad_rank(tree, tmp_path, monkeypatch, failure, strict):
    break_one_rank(monkeypatch, failure)
    for use in (
        lambda profile: profile.tasks,
        lambda profile: profile.problems,
        lambda profile: profile.summary(),
        lambda profile: profile.check(),
        lambda profile: write_csv(profile, tmp_path),
        lambda profile: write_timeline(profile, tmp_path / "t.json"),
    ):
        with pytest.raises(type(failure)):
            use(load(tree, strict=strict))


@pytest.mark.parametrize(
    ("failure", "message"),
    [(MemoryError(), "out of memory"), (OSError(errno.EMFILE, "Too many open files"), "Too many")],
)
def test_a_shortage_ends_each_command_with_a_message(tree, tmp_path, monkeypatch, failure, message):
    break_one_rank(monkeypatch, failure)
    outputs = {"export": ["-o", tmp_path / "out"], "timeline": ["-o", tmp_path / "t.json"]}
    for command in ("info", "summary", "check", "export", "timeline"):
        result = cli(command, tree, *outputs.get(command, []))
        assert (result.exit_code, "left out" in result.stderr) == (2, False)
        assert message in result.stderr


def test_a_broken_pool_is_no_bad_rank(tree):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os._exit, (1,)) as pool, pytest.raises(BrokenExecutor):
        load(tree, executor=pool).summary()


def test_a_dask_worker_that_keeps_dying_ends_the_command(tree, monkeypatch):
    distributed = pytest.importorskip("distributed")

    def dying(*arguments):
        future = Future()
        future.set_exception(distributed.KilledWorker("task", SimpleNamespace(address="worker"), 3))
        return future

    client = MagicMock()
    client.get_executor.return_value.submit = dying
    client.__exit__.return_value = False
    monkeypatch.setattr(distributed, "Client", lambda *arguments, **options: client)
    result = cli("summary", tree, "--scheduler", "tcp://127.0.0.1:1")
    assert (result.exit_code, "did not finish the work" in result.stderr) == (2, True)


@pytest.mark.filterwarnings("ignore:.*host-only")
def test_a_folder_of_many_captures_is_not_listed_once_for_each(tmp_path, monkeypatch):
    def counting(folder, pattern, glob=Path.glob):
        listings[folder] += 1
        return glob(folder, pattern)

    for number in range(20):
        ms.CaptureWriter(tmp_path / "in" / str(number), CaptureSettings(rank=number)).close()
    listings = Counter()
    monkeypatch.setattr(Path, "glob", counting)
    report = load(tmp_path / "in", rank=range(20)).check()
    assert [capture["rank"] for capture in report["captures"]] == list(range(20))
    assert 0 < listings[tmp_path / "in"] < 5
