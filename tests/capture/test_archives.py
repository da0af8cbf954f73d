"""Captures in .zip and .tar.gz files."""

import gc
import io
import pickle
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.capture import _limits, find_captures
from mscodec.capture._discovery.places import locate
from mscodec.reporting import simulate

from support import cli

each_format = pytest.mark.parametrize("form", ["zip", "gztar", "tar"])
SLICE = "PROF/host/data/aging.api_event.data.slice_0"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def content(capture):
    return {s.name: b"".join(s.chunks()) for s in capture.streams}, capture.host.clock


def pack(form, folder, base="."):
    return Path(shutil.make_archive(folder.parent / "packed", form, folder, base))


def tar_of(path, *members):
    with tarfile.open(path, "w:gz") as archive:
        for name, attributes in members:
            info = tarfile.TarInfo(name)
            for key, value in attributes.items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(bytes(info.size)))
    return path


@each_format
def test_an_archive_reads_as_its_folder(sample_copy, scratch, form):
    (sample_copy / "host" / "sqlite").mkdir()
    (sample_copy / "host" / "sqlite" / "large.db").write_bytes(b"left by the analyser")
    archive = pack(form, sample_copy)
    capture = ms.Capture(archive, strict=True)
    assert content(capture) == content(ms.Capture(sample_copy))
    assert capture.path.name == "packed"
    assert not list(scratch.rglob("*.db"))

    stream, pickled = capture.streams[0], pickle.dumps(capture)
    del capture
    gc.collect()
    assert stream.count() > 0
    del stream
    gc.collect()
    assert not list(scratch.iterdir())
    assert content(pickle.loads(pickled)) == content(ms.Capture(sample_copy))


@each_format
def test_several_captures_with_their_ranks(sample_copy, tmp_path, scratch, form):
    for rank in (9, 10):
        shutil.copytree(sample_copy, tmp_path / "job" / f"w{rank}_ascend_pt" / "PROF")
        (tmp_path / "job" / f"w{rank}_ascend_pt" / f"profiler_info_{rank}.json").write_text("{}")
    archive = pack(form, tmp_path / "job")
    found = [(name, ms.Capture(folder).rank) for name, folder, _ in locate(archive)]
    assert found == [("w9_ascend_pt/PROF", 9), ("w10_ascend_pt/PROF", 10)]
    assert len(find_captures(archive)) == 2
    assert len(list(scratch.iterdir())) == 1
    with pytest.raises(ms.CaptureError, match="holds 2 captures"):
        ms.Capture(archive)


def test_found_captures_go_with_the_process(sample_copy, scratch):
    code = "import sys, mscodec.capture as c; print(*c.find_captures(sys.argv[1]))"
    command = [sys.executable, "-c", code, pack("zip", sample_copy)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        assert subprocess.check_output(command, text=True).startswith(str(scratch))
    assert not list(scratch.iterdir())


def test_windows_separators_and_problems_under_the_archives_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(SLICE.replace("/", "\\"), ms.Api().pack()[:30])
    with pytest.raises(ms.DamageError, match=r"a\.zip/PROF: host/data/aging"):
        list(ms.Capture(tmp_path / "a.zip", strict=True).records())


@pytest.mark.parametrize(
    ("name", "attributes", "reason"),
    [
        ("../../host/info.json", {}, "leads out of it"),
        ("PROF/host/data", {"type": tarfile.SYMTYPE, "linkname": "../../.."}, "is a link"),
        (SLICE, {"type": tarfile.LNKTYPE, "linkname": "elsewhere"}, "is a link"),
        (SLICE, {"type": tarfile.FIFOTYPE}, "special file"),
        ("x" * 100_000, {}, "header is past the limit"),
    ],
    ids=["parent", "symlink", "hard link", "fifo", "long name"],
)
def test_members_that_are_refused(tmp_path, scratch, name, attributes, reason):
    archive = tar_of(tmp_path / "a.tar.gz", (name, attributes))
    with pytest.raises(ms.CaptureError, match=reason):
        ms.Capture(archive)
    assert sorted(tmp_path.rglob("*")) == [archive, scratch]


def test_an_absolute_member_stays_inside(tmp_path, scratch):
    capture = ms.Capture(tar_of(tmp_path / "a.tgz", (f"{tmp_path}/{SLICE}", {})))
    assert capture.path.is_relative_to(scratch)
    assert not (tmp_path / "PROF").exists()


def test_too_many_members(tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "ARCHIVE_MEMBERS", 2)
    with pytest.raises(ms.CaptureError, match="limit of 2 members"):
        ms.Capture(tar_of(tmp_path / "a.tgz", ("a", {}), ("b", {}), ("c", {})))


@each_format
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_cut_archive_is_refused(sample_copy, scratch, form, share):
    archive = pack(form, sample_copy)
    archive.write_bytes(archive.read_bytes()[: int(archive.stat().st_size * share) // 512 * 512])
    with pytest.raises(ms.CaptureError, match="cannot unpack"):
        ms.Capture(archive)
    assert not list(scratch.iterdir())


def test_another_file_is_no_archive(tmp_path):
    (tmp_path / "notes.zip").write_text("hello")
    with pytest.raises(ms.CaptureError, match="is not a folder, a .zip or a .tar.gz"):
        find_captures(tmp_path / "notes.zip")


def test_following_an_archive_does_not_wait_for_it_to_grow(tmp_path, monkeypatch):
    writer = ms.CaptureWriter(tmp_path / "PROF")
    writer.add(ms.Api(begin_time=5))
    (writer.close() / "host" / "end_info").unlink()
    naps = iter(range(5))
    monkeypatch.setattr(time, "sleep", lambda seconds: next(naps))
    followed = ms.Capture(pack("zip", writer.path)).follow()
    assert [record.begin_time for _, record in followed] == [5]


@pytest.fixture
def job(tmp_path):
    """An archive of two ranks. While it is in use, only counting references frees anything."""
    simulate(tmp_path / "job", tasks=100, ranks=2)
    gc.disable()
    yield pack("zip", tmp_path / "job")
    gc.enable()


def test_the_copy_goes_with_its_last_user(job, scratch):
    profile = ms.load(job)
    assert profile.tasks.num_rows == 200
    capture = next(iter(profile.captures.values()))
    del profile
    stream = next(stream for stream in capture.streams if stream.has_records)
    del capture
    assert stream.count() > 0
    del stream
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    "use",
    [
        lambda job: ms.load(job, rank=0).operators,
        lambda job: ms.load(job, rank=7),
        lambda job: ms.load(job, step=99).summary(),
        lambda job: ms.Capture(job),
        lambda job: cli("info", job),
        lambda job: cli("export", job, "-o", job.parent / "out"),
        lambda job: cli("timeline", job, "-o", job.parent / "out.json"),
        lambda job: find_captures(tar_of(job.parent / "a.tgz", ("profiler_info_0.json", {}))),
    ],
)
def test_no_use_leaves_a_copy(job, scratch, use):
    with suppress(ms.Error):
        use(job)
    gc.collect()
    assert not list(scratch.iterdir())


def test_a_pickled_rank_outlives_the_copy_and_unpacks_only_itself(job, scratch, monkeypatch):
    monkeypatch.chdir(job.parent)
    _, capture = ms.load(job.name).captures.values()
    expected, pickled = content(capture), pickle.dumps(capture)
    del _, capture
    assert not list(scratch.iterdir())
    monkeypatch.chdir(scratch)
    capture = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert (content(capture), capture.rank) == (expected, 1)
    assert len(list(scratch.rglob("host"))) == 1
    del capture
    assert not list(scratch.iterdir())


BESIDE = ["FRAMEWORK/torch.op_range", "profiler_info.json", "profiler_metadata.json"]


@each_format
def test_an_archive_keeps_what_a_framework_wrote_beside_the_capture(tmp_path, scratch, form):
    def unpacked(name):
        return sorted(path.read_text() for path in scratch.rglob(name))

    simulate(tmp_path / "job", tasks=100, ranks=2)
    for rank, capture in enumerate(find_captures(tmp_path / "job")):
        for name in (*BESIDE, "ASCEND_PROFILER_OUTPUT/trace_view.json"):
            (capture.parent / name).parent.mkdir(exist_ok=True)
            (capture.parent / name).write_text(f"of {rank}")
    _, capture = ms.load(pack(form, tmp_path / "job")).captures.values()
    assert [unpacked(name) for name in BESIDE] == [["of 0", "of 1"]] * 3
    assert unpacked("trace_view.json") == []

    pickled = pickle.dumps(capture)
    del _, capture
    gc.collect()
    capture = pickle.loads(pickled)
    assert [unpacked(name) for name in BESIDE] == [["of 1"]] * 3
    assert (capture.path.parent / BESIDE[0]).is_file()


def test_a_link_among_a_frameworks_files_is_left_out(tmp_path, scratch):
    link = {"type": tarfile.SYMTYPE, "linkname": "elsewhere"}
    capture = ms.Capture(tar_of(tmp_path / "a.tgz", (SLICE, {}), (BESIDE[0], link)))
    assert [path.name for path in capture.path.parent.iterdir()] == ["PROF"]


FORKS = """
import multiprocessing, os, sys
from concurrent.futures import ProcessPoolExecutor
import mscodec as ms
job, scratch = sys.argv[1], os.environ["TMPDIR"]

with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
    assert len(ms.load(job, executor=pool).summary()["captures"]) == 2
    assert not os.listdir(scratch), "a worker has kept the copy"

profile, (wait, go) = ms.load(job), os.pipe()
if not (child := os.fork()):
    os.read(wait, 1)
    os._exit(bool(profile.summary()["failed"]))
del profile
os.write(go, b"1")
assert os.waitpid(child, 0)[1] == 0, "the child has lost the copy"
ms.load(job)
assert not os.listdir(scratch)
"""


def test_a_forked_child_keeps_the_copy_and_a_worker_does_not(job, scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    subprocess.run([sys.executable, "-c", FORKS, job], check=True)
