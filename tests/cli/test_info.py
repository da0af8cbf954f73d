"""`info`, against the sizes of the files themselves."""

import json
import os
import re
import shutil

from support import SAMPLE, cli

SIZES = {"api_event": 40, "compact": 64, "additional": 256, "stars_soc": 64, "ts_track": 40}


def captures(path):
    return json.loads(cli("info", path, "--json").stdout)["captures"]


def test_streams_and_counts():
    (info,) = captures(SAMPLE)
    expected = {}
    for path in SAMPLE.glob("*/*/data/*.slice_0"):
        data, size = path.read_bytes(), next(n for kind, n in SIZES.items() if kind in path.name)
        counts = (None, data.count(b"\n")) if "_dic" in path.name else (len(data) // size, None)
        expected[path.stem] = (len(data), *counts)
    assert {s["name"]: (s["bytes"], s["records"], s["lines"]) for s in info["streams"]} == expected
    assert info["records"] == sum(records or 0 for _, records, _ in expected.values())
    assert (info["chip"], info["devices"], info["problems"]) == ("910B", [0], [])


def test_for_a_person():
    result = cli("info", SAMPLE)
    assert (result.exit_code, result.stderr) == (0, "")
    assert re.search(r"^chip +910B$", result.stdout, re.MULTILINE)
    assert re.search(r"^stars_soc\.data\.0 +1 +38,400 +600$", result.stdout, re.MULTILINE)


def test_the_dictionary_of_formats_holds_no_names(sample_copy):
    (sample_copy / "host/data/unaging.additional.data_format_dic.slice_0").write_text("1_2:x\n")
    assert re.search(r"data_format_dic +1 +6 +not decoded", cli("info", sample_copy).stdout)


def test_several_captures(sample_copy, tmp_path):
    other = shutil.copytree(sample_copy, tmp_path / "rank_1" / "PROF_2")
    assert [info["path"] for info in captures(tmp_path)] == [str(sample_copy), str(other)]


def test_damage(sample_copy):
    path = sample_copy / "device_0/data/stars_soc.data.0.slice_0"
    path.write_bytes(path.read_bytes()[:-7])
    result = cli("info", sample_copy)
    assert result.exit_code == 0 and path.name in result.stderr
    (info,) = captures(sample_copy)
    assert info["records"] == captures(SAMPLE)[0]["records"] - 1
    assert "truncated" in [problem["kind"] for problem in info["problems"]]
    assert cli("info", sample_copy, "--strict").exit_code == 1


def test_no_metadata_and_files_that_are_not_decoded(tmp_path):
    (data := tmp_path / "device_0" / "data").mkdir(parents=True)
    (data / "dvpp.data.0.slice_0").write_bytes(b"1234")
    text = cli("info", tmp_path).stdout
    assert re.search(r"chip +unknown", text) and re.search(r"dvpp\S+ +1 +4 +not decoded", text)


def test_no_capture(tmp_path):
    result = cli("info", tmp_path)
    assert (result.exit_code, result.stdout) == (2, "") and "holds no capture" in result.stderr


def test_a_tree_names_its_captures_and_goes_on_past_a_bad_one(sample_copy, tmp_path, monkeypatch):
    for rank in "abc":
        shutil.copytree(sample_copy, tmp_path / "run" / rank)

    def forbidding(path, listdir=os.listdir):  # a file mode would not stop root
        if path == tmp_path / "run/a/host/data":
            raise PermissionError(13, "Permission denied", str(path))
        return listdir(path)

    monkeypatch.setattr(os, "listdir", forbidding)
    result = cli("info", tmp_path / "run", "--strict", "--json")
    report = json.loads(result.stdout)
    assert [info["capture"] for info in report["captures"]] == ["b", "c"]
    assert [(bad["capture"], bad["kind"]) for bad in report["failed"]] == [("a", "failed_capture")]
    assert result.exit_code == 1
    checked = cli("check", tmp_path / "run")
    assert checked.exit_code == 1 and re.search(r"^a: 1 error.*\n\n.*denied", checked.stdout)

    os.truncate(tmp_path / "run/c/device_0/data/ts_track.data.0.slice_0", 473)
    result = cli("info", tmp_path / "run")
    assert result.exit_code == 0
    assert re.search(r"warning: a: .*denied.*\n.*warning: c: device_0/data/ts_track", result.stderr)


def test_an_archive_is_shown_under_its_own_path(sample_copy, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, sample_copy.name)
    assert [info["path"] for info in captures(archive)] == [f"{archive}/{sample_copy.name}"]
