"""Reading needs only what every system has, and waits for no special file."""

import fcntl
import os
import shutil
import subprocess
import sys

import pytest

import mscodec as ms
from mscodec.capture._streams import slice_reader

from support import SAMPLE

WITHOUT_POSIX = """
import os, sys
os.supports_dir_fd.clear()  # as on Windows; shutil asks when it is imported
import tempfile
sys.modules["fcntl"] = sys.modules["resource"] = None
for name in "fork register_at_fork pread sched_getaffinity O_NONBLOCK O_CLOEXEC".split():
    vars(os).pop(name, None)
import mscodec as ms
for path in sys.argv[1:]:
    assert sum(1 for _ in ms.Capture(path).records()) == 1472
    profile = ms.load(path, strict=True)
    assert profile.tasks.num_rows == 300 and profile.check()["ok"] and profile.summary()
del profile
assert not os.listdir(tempfile.gettempdir())
"""


def test_folders_and_archives_are_read_without_the_calls_of_posix(tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "packed", "zip", SAMPLE)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    subprocess.run([sys.executable, "-c", WITHOUT_POSIX, SAMPLE, archive], check=True)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_a_slice_that_is_no_longer_a_file_is_refused(sample_copy, make):
    stream = ms.Capture(sample_copy).streams[-1]
    stream.paths[0].unlink()
    make(stream.paths[0])
    with pytest.raises(ms.CaptureError, match="cannot read"):
        stream.count()


@pytest.mark.skipif(not hasattr(fcntl, "F_SETLEASE"), reason="only Linux has leases")
def test_a_slice_is_read_once_its_lease_is_given_up(sample_copy):
    holder = (
        "import fcntl, os, signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO]);"
        "fcntl.fcntl(os.open(sys.argv[1], os.O_RDWR), fcntl.F_SETLEASE, fcntl.F_WRLCK);"
        "print(flush=True); signal.sigtimedwait([signal.SIGIO], 60)"
    )
    stream = ms.Capture(sample_copy).streams[-1]
    command = [sys.executable, "-c", holder, stream.paths[0]]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        if not child.stdout.readline():
            pytest.skip("this file system has no leases")
        assert stream.count() == 12


def test_reading_goes_on_after_a_short_read(monkeypatch):
    def short(path, buffer, offset, read_at=slice_reader.read_at):
        return read_at(path, buffer[:7], offset)

    stream = ms.Capture(SAMPLE).streams[-1]
    monkeypatch.setattr(slice_reader, "read_at", short)
    assert b"".join(stream.blocks()) == stream.paths[0].read_bytes()
