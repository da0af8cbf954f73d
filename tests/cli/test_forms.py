"""Captures as people bring them give what clean ones do, through every command."""

import json
import shutil

import pytest

import mscodec as ms
from mscodec.analysis._internal import TABLES

from support import SAMPLE, cli


def rewrite(root, patterns, change):
    for pattern in patterns:
        for path in root.glob(pattern):
            if path.suffix != ".done":
                path.write_bytes(change(path.read_bytes()))
    return root


def retyped(value):
    if isinstance(value, dict):
        return {key: retyped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [retyped(item) for item in value]
    if isinstance(value, str):
        return int(value) if value.isdecimal() else value
    return str(value)


def reformatted(root):
    def change(data):
        return json.dumps(retyped(json.loads(data)) | {"new": [{}]}, indent=2).encode()

    return rewrite(root, ["*/*.json*", "*/*_info*"], change)


def from_windows(root):
    texts = ["*/*.json*", "*/*_info*", "*/*.log*", "host/data/*_dic.*"]
    return rewrite(reformatted(root), texts, lambda b: b"\xef\xbb\xbf" + b.replace(b"\n", b"\r\n"))


def littered(root):
    for path in [path for path in root.rglob("*") if path.is_file()]:
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\x16\7")
        path.with_name(f"{path.name}.bak").write_bytes(path.read_bytes()[:-3])
    for name in ("host/sqlite/a.db", "mindstudio_profiler_output/a.csv", "host/data/a.complete"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).touch()
    (root / "device_0/data/dvpp.data.0.slice_0").write_bytes(b"12345")
    return root


def archived(kind):
    return lambda root: shutil.make_archive(root.parent / "a", kind, root.parent, root.name)


FORMS = {
    "reformatted": reformatted,
    "from_windows": from_windows,
    "littered": littered,
    "zip": archived("zip"),
    "tar_gz": archived("gztar"),
    "all_at_once": lambda root: archived("zip")(littered(from_windows(root))),
}


def outputs(path, out):
    def run(*arguments):
        result = cli(*arguments)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout

    run("export", path, "-o", out, "--strict")
    run("timeline", path, "-o", out / "timeline.json", "--strict")
    (info,) = json.loads(run("info", path, "--json", "--strict"))["captures"]
    (checked,) = json.loads(run("check", path, "--json"))["captures"]
    profile = ms.load(path, strict=True)
    return {
        "info": [info[key] for key in ("chip", "level", "start_ns", "names", "records")],
        "alarms": [finding for finding in checked["findings"] if finding["severity"] != "note"],
        "dump": run("dump", path, "--strict"),
        "summary": run("summary", path, "--json", "--strict"),
        **{name: getattr(profile, name) for name in TABLES},
        **{file.name: file.read_bytes() for file in out.iterdir()},
    }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return outputs(SAMPLE, tmp_path_factory.mktemp("clean"))


@pytest.mark.parametrize("form", FORMS)
def test_a_form_changes_nothing(sample_copy, clean, tmp_path, form):
    found = outputs(FORMS[form](sample_copy), tmp_path / "out")
    assert found.keys() == clean.keys()
    assert [name for name in clean if found[name] != clean[name]] == []


def test_a_new_name_and_unknown_records_change_no_row(sample_copy, clean):
    root = sample_copy.rename(sample_copy.with_name("run 1 (copy)"))
    private = ms.CompactInfo(level=10000, type=999, data=b"new").pack()
    (root / "host/data/aging.compact.invalid.slice_0").write_bytes(private)
    profile = ms.load(root, strict=True)
    for name in TABLES:
        assert getattr(profile, name).drop_columns("capture") == clean[name].drop_columns("capture")
    assert cli("check", root).exit_code == 0
