"""The native reading of files and folders, against Python's own."""

import os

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
