"""`load` reads a fake NPU with no folder of the user's."""

import gc
import pickle
import tempfile
from concurrent.futures import ProcessPoolExecutor

import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.export import write_csv


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def launch(npu, name):
    with ms.Reporter(npu).launch(name, "Add"):
        npu.launch(duration_ns=1500)
    return npu


def test_it_gives_the_tables_of_the_saved_capture(tmp_path):
    npu = launch(ms.FakeRuntime(settings=CaptureSettings(rank=3)), "first")
    profile = ms.load(npu, strict=True)
    npu.save(tmp_path)
    assert profile.operators == ms.load(tmp_path).operators
    assert profile.operators.select(["name", "rank"]).to_pylist() == [{"name": "first", "rank": 3}]
    write_csv(profile, tmp_path / "tables")
    assert "first" in (tmp_path / "tables" / "op_summary.csv").read_text()


def test_it_holds_what_the_npu_had_at_the_call():
    npu = launch(ms.FakeRuntime(), "first")
    before = ms.load(npu)
    after = ms.load(launch(npu, "second"))
    assert before.operators["name"].to_pylist() == ["first"]
    assert after.operators["name"].to_pylist() == ["first", "second"]


def test_the_copy_lasts_as_long_as_it_is_needed(scratch):
    (capture,) = ms.load(launch(ms.FakeRuntime(), "first")).captures.values()
    gc.collect()
    assert "first" in pickle.loads(pickle.dumps(capture)).names.values()
    del capture
    gc.collect()
    assert not list(scratch.iterdir())


def test_workers_in_other_processes():
    with ProcessPoolExecutor(1) as pool:
        assert len(ms.load(launch(ms.FakeRuntime(), "first"), executor=pool).tasks) == 1


def test_the_class_is_no_path():
    with pytest.raises(ms.UsageError, match="path must be"):
        ms.load(ms.FakeRuntime)
