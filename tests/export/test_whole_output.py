"""Output is whole or says that it is not: with two writers, after a failure, and after a kill."""

import errno
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import mscodec as ms
from mscodec._output import whole_file
from mscodec.export import write_csv, write_parquet, write_timeline
from mscodec.export._folder import locking as _locking
from mscodec.reporting import simulate

from support import cli

NOTICE = "_UNFINISHED.txt"
WRITERS = {"csv": write_csv, "parquet": write_parquet}
each_kind = pytest.mark.parametrize("kind", WRITERS)
each_shape = pytest.mark.parametrize("shape", ["a", "."], ids=["lone", "tree"])


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Two jobs whose captures have the same names, and other tasks."""
    top = tmp_path_factory.mktemp("jobs")
    for seed, job in enumerate(("old", "new")):
        made = simulate(top / "made" / job, tasks=200 + 50 * seed, ranks=2, seed=seed)
        for name, capture in zip("ab", made, strict=True):
            shutil.move(capture, top / job / name)
    return top / "old", top / "new"


def files(folder):
    """All but the receipts, which hold times."""
    found = (p for p in folder.rglob("*") if p.is_file() and p.parent.name != ".mscodec")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def exported(kind, path, folder):
    WRITERS[kind](ms.load(path), folder)
    return files(folder)


class Held(ThreadPoolExecutor):
    """Its work stops before it gives its result, until `go` is set."""

    def __init__(self):
        super().__init__(2)
        self.reached, self.go = threading.Event(), threading.Event()

    def submit(self, work, *arguments):
        def held():
            result = work(*arguments)
            self.reached.set()
            assert self.go.wait(60)
            return result

        return super().submit(held)


def without_locks(monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)


@each_kind
@each_shape
def test_a_second_export_waits_for_the_first(jobs, tmp_path, monkeypatch, kind, shape):
    old, new = (job / shape for job in jobs)
    out, waits, pause = tmp_path / "out", threading.Event(), _locking.time.sleep
    monkeypatch.setattr(_locking.time, "sleep", lambda seconds: (waits.set(), pause(seconds)))
    with Held() as held, ThreadPoolExecutor(2) as pool:
        first = pool.submit(WRITERS[kind], ms.load(old, executor=held), out)
        assert held.reached.wait(60)
        second = pool.submit(cli, "export", new, "-o", out, "--format", kind)
        has_waited = waits.wait(60)
        held.go.set()
        assert has_waited and first.result()
    assert (second.result().exit_code, second.result().stderr.count("waiting for")) == (0, 1)
    assert files(out) == exported(kind, new, tmp_path / "alone")


def test_without_locks_the_later_export_stops_the_earlier(jobs, tmp_path, monkeypatch):
    without_locks(monkeypatch)
    with Held() as held, ThreadPoolExecutor(1) as pool:
        first = pool.submit(write_csv, ms.load(jobs[0] / "a", executor=held), tmp_path / "out")
        assert held.reached.wait(60)
        write_csv(ms.load(jobs[1] / "a"), tmp_path / "out")
        held.go.set()
        with pytest.raises(ms.OutputError, match="another export has taken over"):
            first.result()
    assert files(tmp_path / "out") == exported("csv", jobs[1] / "a", tmp_path / "alone")


@each_kind
@each_shape
def test_a_stop_at_any_rename_leaves_no_mix(jobs, tmp_path, monkeypatch, kind, shape):
    """The folder is looked at before each rename, which is what a kill then would leave."""
    old, new = (exported(kind, job / shape, tmp_path / job.name) for job in jobs)
    out, seen, replace = tmp_path / "old", [], Path.replace

    def watched(source, target):
        seen.append({name: data for name, data in files(out).items() if ".mscodec" not in name})
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    assert exported(kind, jobs[1] / shape, out) == new
    assert len(seen) > len(new)
    for state in seen:
        assert state == old or state.pop(NOTICE)
        for capture in "ab":
            own = {
                (name, data)
                for name, data in state.items()
                if shape == "a" or name.startswith(f"{capture}/") or f"/{capture}." in name
            }
            assert own <= old.items() or own <= new.items()


@pytest.mark.parametrize("failure", [OSError(errno.EIO, "I/O error"), KeyboardInterrupt()])
def test_a_failed_rename_brings_the_earlier_files_back(jobs, tmp_path, monkeypatch, failure):
    old, profile = exported("csv", jobs[0] / "a", tmp_path), ms.load(jobs[1] / "a")
    replace = Path.replace

    def failing(source, target):
        if next(calls) == turn:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    for turn in range(2 * len(old) + 1):
        calls = count()
        with pytest.raises((ms.OutputError, KeyboardInterrupt)):
            write_csv(profile, tmp_path)
        assert files(tmp_path) == old, turn


# Its forked workers outlive it, as the workers of a killed process do.
KILLED = """
import multiprocessing, os, signal, sys
from concurrent.futures import ProcessPoolExecutor
import mscodec as ms
from mscodec.export import write_parquet
def kill(event, arguments):
    if event == "os.rename" and "steps" in str(arguments[1]):
        print(*(child.pid for child in multiprocessing.active_children()), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
write_parquet(ms.load(sys.argv[1], executor=pool), sys.argv[2])
"""


def test_a_killed_export_says_so_and_holds_up_nobody(jobs, tmp_path):
    out = tmp_path / "out"
    exported("parquet", jobs[0], out)
    with subprocess.Popen(
        [sys.executable, "-c", KILLED, jobs[1], out], stdout=subprocess.PIPE
    ) as p:
        worker = int(p.stdout.readline())
    try:
        assert p.returncode == -signal.SIGKILL
        assert (out / NOTICE).read_text().splitlines()[1:] == ["*/a.parquet", "*/b.parquet"]
        assert {path.suffix for path in out.glob("[a-z]*/*")} == {".parquet"}
        command = [sys.executable, "-m", "mscodec", "export", "--format", "parquet", "-o", out]
        subprocess.run([*command, jobs[1] / "a"], check=True, capture_output=True, timeout=60)
        assert (out / NOTICE).read_text().splitlines()[1:] == ["*/b.parquet"]
    finally:
        os.kill(worker, signal.SIGKILL)
    assert exported("parquet", jobs[1], out) == exported("parquet", jobs[1], tmp_path / "alone")


def test_a_link_may_lead_to_another_file_system(jobs, tmp_path, monkeypatch):
    expected = exported("csv", jobs[1] / "a", tmp_path / "alone")
    exported("csv", jobs[0] / "a", tmp_path / "out")
    (link := tmp_path / "out" / "op_summary.csv").symlink_to(link.rename(tmp_path / "far"))

    def near(move):
        def checked(source, target):
            if tmp_path / "far" in (Path(source), Path(target)):
                raise OSError(errno.EXDEV, "Invalid cross-device link")
            return move(source, target)

        return checked

    monkeypatch.setattr(Path, "replace", near(Path.replace))
    monkeypatch.setattr(os, "rename", near(os.rename))
    assert exported("csv", jobs[1] / "a", tmp_path / "out") == expected
    assert link.is_symlink()


def test_a_read_only_folder_matters_only_if_there_is_something_to_write(
    jobs, tmp_path, monkeypatch
):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system")

    written = write_csv(ms.load(jobs[0]), tmp_path)
    monkeypatch.setattr(_locking, "FileIO", refuse)  # a file mode would not stop root
    assert write_csv(ms.load(jobs[0]), tmp_path) == written
    with pytest.raises(ms.OutputError, match="csv: Read-only"):
        write_csv(ms.load(jobs[1]), tmp_path)


def test_a_refused_export_makes_no_folder(jobs, tmp_path):
    assert cli("export", jobs[0], "-o", tmp_path / "a" / "b", "--step", 99).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_locks", [True, False])
def test_two_writers_of_one_file_both_finish(tmp_path, monkeypatch, has_locks):
    if not has_locks:
        without_locks(monkeypatch)
    with whole_file(tmp_path / "file") as first:
        first.write(b"first")
        with whole_file(tmp_path / "file") as second:
            second.write(b"second")
        assert (tmp_path / "file").read_bytes() == b"second"
    assert files(tmp_path) == {"file": b"first"}


def test_a_killed_writers_file_goes_without_a_search(tmp_path, monkeypatch):
    code = (
        "import os, pathlib, sys; from mscodec._output import whole_file\n"
        "with whole_file(pathlib.Path(sys.argv[1])): os._exit(0)"
    )
    with whole_file(tmp_path / "file"):
        subprocess.run([sys.executable, "-c", code, tmp_path / "file"], check=True)
    assert len(files(tmp_path)) == 2
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", None)
        with whole_file(tmp_path / "file") as file:
            file.write(b"whole")
    assert files(tmp_path) == {"file": b"whole"}


def test_any_change_of_the_code_redoes_the_ranks(jobs, tmp_path):
    unneeded = shutil.ignore_patterns("*.c", "__pycache__")
    package = shutil.copytree(
        Path(ms.__file__).parent, tmp_path / "lib" / "mscodec", ignore=unneeded
    )

    def skips():
        command = [sys.executable, "-m", "mscodec", "export", jobs[0], "-o", tmp_path / "out"]
        result = subprocess.run(command, cwd=package.parent, check=True, capture_output=True)
        return b"skipped 2 of 2" in result.stderr

    assert [skips(), skips()] == [False, True]
    changed = package / "_columns" / "arrays.py"
    changed.write_text(changed.read_text() + "# mended\n")
    assert not skips()


@pytest.mark.parametrize("name", ["a\nb", 'a",=b', "*[x]", "%41", os.fsdecode(b"\xff"), "..a"])
def test_a_captures_name_stays_text_in_every_file(jobs, tmp_path, name):
    shutil.copytree(jobs[0] / "a", tmp_path / "in" / name)
    shutil.copytree(jobs[0] / "b", tmp_path / "in" / "A")
    for kind in WRITERS:
        command = "export", tmp_path / "in", "-o", tmp_path / kind, "--format", kind
        assert cli(*command).exit_code == 0
        assert "skipped 2 of 2" in cli(*command).stderr
    assert (tmp_path / "csv" / name / "op_summary.csv").is_file()
    shown = os.fsencode(name).decode(errors="backslashreplace")
    assert set(pq.read_table(tmp_path / "parquet" / "tasks")["capture"].to_pylist()) == {"A", shown}
    for file in ("t.json", "t.pftrace"):
        write_timeline(ms.load(tmp_path / "in"), tmp_path / file)
