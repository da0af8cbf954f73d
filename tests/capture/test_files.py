"""The native reading of files and folders, against Python's own."""

import fcntl
import os
import subprocess
import sys

import pytest

from mscodec._files import entries, read_at


def test_a_folder_lists_files_with_their_size_and_time(tmp_path):
    odd = os.fsdecode(b"caf\xe9" + b"x" * 200)
    (tmp_path / odd).write_bytes(b"abc")
    (tmp_path / "link").symlink_to(odd)
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    stamp = 3, (tmp_path / odd).stat().st_mtime_ns
    assert entries(bytes(tmp_path)) == {
        odd: stamp,
        "link": stamp,
        "dangling": "other",
        "folder": "folder",
        "pipe": "other",
    }
    for name, error in (("absent", FileNotFoundError), ("pipe", NotADirectoryError)):
        with pytest.raises(error, match=name):
            entries(bytes(tmp_path / name))


def test_a_piece_of_a_file_is_read_and_anything_else_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(b"abcdef")
    os.mkfifo(tmp_path / "pipe")
    buffer = bytearray(b"....")
    assert (read_at(bytes(tmp_path / "file"), buffer, 4), buffer) == (2, b"ef..")
    for name in ("absent", "pipe", "."):
        with pytest.raises(OSError):
            read_at(bytes(tmp_path / name), buffer, 0)


@pytest.mark.skipif(not hasattr(fcntl, "F_SETLEASE"), reason="only Linux has leases")
def test_a_file_is_read_once_its_lease_is_given_up(tmp_path):
    (tmp_path / "file").write_bytes(b"abc")
    holder = (
        "import fcntl, os, signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO]);"
        "fcntl.fcntl(os.open(sys.argv[1], os.O_RDWR), fcntl.F_SETLEASE, fcntl.F_WRLCK);"
        "print(flush=True); signal.sigtimedwait([signal.SIGIO], 60)"
    )
    command, buffer = [sys.executable, "-c", holder, tmp_path / "file"], bytearray(3)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        if not child.stdout.readline():
            pytest.skip("this file system has no leases")
        assert (read_at(bytes(tmp_path / "file"), buffer, 0), buffer) == (3, b"abc")


@pytest.mark.skipif(not os.access("/proc/self/smaps", os.R_OK), reason="needs Linux's /proc")
def test_reading_goes_on_after_a_short_read():
    buffer = bytearray(20_000)  # this file gives about a page at a time
    assert read_at(b"/proc/self/smaps", buffer, 0) == len(buffer)
