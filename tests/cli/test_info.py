"""`info`, against the sizes of the files themselves."""

import json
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
    (data / "hbm.data.0.slice_0").write_bytes(b"1234")
    text = cli("info", tmp_path).stdout
    assert re.search(r"chip +unknown", text) and re.search(r"hbm\S+ +1 +4 +not decoded", text)


def test_no_capture(tmp_path):
    result = cli("info", tmp_path)
    assert (result.exit_code, result.stdout) == (2, "") and "holds no capture" in result.stderr
