"""Which folders are captures, what they are called, and their ranks."""

import json
import os
import shutil

import pytest

import mscodec as ms
from mscodec.capture import find_captures
from mscodec.capture._discovery.places import locate


def make(folder, **info):
    (folder / "host").mkdir(parents=True)
    (folder / "host" / "info.json").write_text(json.dumps(info))
    return folder


def test_captures_come_in_natural_order_with_relative_names(tmp_path):
    names = ["rank_2/PROF_1", "rank_9/renamed", "rank_10/PROF_1"]
    folders = [make(tmp_path / name) for name in names]
    make(tmp_path / "__MACOSX" / "rank_2" / "PROF_1")
    make(tmp_path / ".0123.partial")
    assert locate(tmp_path) == list(zip(names, folders, [None] * 3, strict=True))
    assert find_captures(tmp_path) == folders


@pytest.mark.parametrize("path", [".", "host", "host/..", "../PROF_7/"])
def test_a_capture_given_directly_has_its_own_name(tmp_path, monkeypatch, path):
    monkeypatch.chdir(make(tmp_path / "PROF_7"))
    ((name, folder, _),) = locate(path)
    assert (name, folder.resolve()) == ("PROF_7", tmp_path / "PROF_7")


def test_a_way_through_host_and_data_is_no_capture(tmp_path):
    folder = make(tmp_path / "host" / "data" / "PROF_1")
    assert find_captures(tmp_path) == find_captures(tmp_path / "host") == [folder]


def test_link_loops_and_fifos_do_not_hang_the_search(tmp_path):
    folder = make(tmp_path / "a" / "PROF_1")
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to("self")
    (tmp_path / "0_again").symlink_to(tmp_path / "a")
    os.mkfifo(tmp_path / "pipe.zip")
    assert find_captures(tmp_path) == [folder]
    with pytest.raises(ms.CaptureError, match="is not a folder"):
        ms.Capture(tmp_path / "pipe.zip")


def test_none_or_several_are_refused(tmp_path):
    with pytest.raises(ms.CaptureError, match="does not exist"):
        ms.Capture(tmp_path / "absent")
    with pytest.raises(ms.CaptureError, match="holds no capture"):
        ms.Capture(tmp_path)
    shutil.copytree(make(tmp_path / "a"), tmp_path / "b")
    with pytest.raises(ms.CaptureError, match="holds 2 captures"):
        ms.Capture(tmp_path)


@pytest.mark.parametrize(
    ("beside", "rank_id", "rank"),
    [
        (["profiler_info_12.json"], 3, 12),
        (["profiler_info_0.json", "profiler_info_1.json.bak"], 3, 0),
        (["profiler_info.json"], "3", 3),
        (["profiler_info_1.json", "profiler_info_2.json"], 0, 0),
        ([], -1, None),
        ([], None, None),
    ],
)
def test_rank(tmp_path, beside, rank_id, rank):
    folder = make(tmp_path / "PROF_1", rank_id=rank_id)
    for name in beside:
        (tmp_path / name).write_text("{}")
    assert ms.Capture(folder).rank == rank
