"""Captures that lack something, and folders as people keep them."""

import json
import shutil

import pytest
from scenes import rows

import mscodec as ms
from mscodec.analysis import load

from support import SAMPLE, cli


@pytest.fixture(scope="module")
def clean():
    return load(SAMPLE)


def but_for_the_name(table):
    return table.drop_columns("capture").to_pylist()


def test_a_host_only_capture_gives_its_calls_and_says_why_it_has_no_tasks(
    sample_copy, clean, tmp_path
):
    shutil.rmtree(sample_copy / "device_0")
    profile = load(sample_copy)
    assert profile.apis == clean.apis
    with pytest.warns(ms.CaptureWarning, match="device_0/ is missing"):
        assert profile.tasks.schema == clean.tasks.schema
    assert profile.operators.num_rows == profile.communication_ops.num_rows == 0
    result = cli("export", sample_copy, "-o", tmp_path / "out")
    assert result.exit_code == 0
    assert "no tasks" in result.stderr
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {"api_statistic", "fusion_op"}


def test_a_device_only_capture_keeps_its_times(sample_copy, clean):
    shutil.rmtree(sample_copy / "host")
    with pytest.warns(ms.CaptureWarning, match="host"):
        tasks = load(sample_copy).tasks
    assert rows(tasks, "start_ns", "task") == rows(clean.tasks, "start_ns", "task")
    assert set(rows(tasks, "name")) == {None}


def test_an_unknown_chip_is_named_and_still_read(sample_copy, clean):
    for path in sample_copy.glob("*/info.json*"):
        if path.suffix == ".done":
            path.unlink()
        else:
            path.write_text(json.dumps(json.loads(path.read_text()) | {"platform_version": "42"}))
    with pytest.warns(ms.CaptureWarning, match="42"):
        assert load(sample_copy).operators == clean.operators


def test_an_older_format_is_named(sample_copy):
    for data in sample_copy.glob("*/data"):
        shutil.rmtree(data)
        data.mkdir()
        (data / "Framework.task_desc_info.0.slice_0").write_bytes(bytes(256))
    result = cli("summary", sample_copy)
    assert "Framework.task_desc_info" in result.stderr
    assert "older" in result.stderr


def test_without_its_clock_log_a_device_gives_durations_but_no_times(sample_copy, clean, tmp_path):
    (sample_copy / "device_0" / "dev_start.log.0").unlink()
    with pytest.warns(ms.CaptureWarning, match="dev_start.log"):
        operators = load(sample_copy).operators
    assert set(rows(operators, "start_ns")) == {None}
    assert rows(operators, "name", "duration_ns") == rows(clean.operators, "name", "duration_ns")
    assert cli("export", sample_copy, "-o", tmp_path / "out").exit_code == 0
    assert (tmp_path / "out" / "task_time.csv").read_text().splitlines()[1].endswith(",N/A,N/A")
    assert cli("export", sample_copy, "-o", tmp_path / "refused", "--strict").exit_code == 1
    assert not (tmp_path / "refused").exists()


def test_input_is_left_alone_however_it_is_reached(sample_copy, clean, tmp_path):
    odd = tmp_path / "a [b] *,'\"ü\n" / "rank_ascend_pt" / "x"
    odd.parent.mkdir(parents=True)
    sample_copy.rename(odd)
    (tmp_path / "link").symlink_to(odd.parent)
    before = {path: path.stat().st_mtime_ns for path in odd.parent.rglob("*")}
    assert but_for_the_name(load(tmp_path / "link").operators) == but_for_the_name(clean.operators)
    for kind in ("csv", "parquet"):
        assert (
            cli("export", odd.parent.parent, "-o", tmp_path / kind, "--format", kind).exit_code == 0
        )
    refused = cli("export", odd, "-o", tmp_path / "link" / "x" / "host" / "out")
    assert refused.exit_code == 2
    assert "inside the capture" in refused.stderr
    assert {path: path.stat().st_mtime_ns for path in odd.parent.rglob("*")} == before


@pytest.mark.parametrize("age", ["aging", "unaging"])
@pytest.mark.parametrize(
    "stream", ["compact.task_track", "api_event.data", "compact.node_basic_info"]
)
def test_half_a_stream_that_is_gone_with_its_markers_is_missed(sample_copy, age, stream):
    for path in (sample_copy / "host" / "data").glob(f"{age}.{stream}.*"):
        path.unlink()
    with pytest.raises(ms.DamageError, match=f"there is no {age}.{stream}"):
        _ = load(sample_copy, strict=True).tasks
