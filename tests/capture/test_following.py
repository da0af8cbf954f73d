"""A capture that is still being written. The writer takes its steps while the reader sleeps."""

import shutil
import time
from types import SimpleNamespace

import pytest

import mscodec as ms
from mscodec.capture import _following

from support import SAMPLE

APIS = [ms.Api(level=10000, begin_time=i, end_time=i + 1, item_id=5) for i in range(6)]
DATA = ms.pack_many(APIS)
STEM = "host/data/aging.api_event.data"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "host" / "data").mkdir(parents=True)
    return tmp_path


@pytest.fixture
def steps(monkeypatch, root):
    """Each sleep appends one {file: bytes} of this list; None deletes the file."""
    waiting, clock = [], SimpleNamespace(now=100.0)

    def sleep(seconds):
        clock.now += seconds
        assert clock.now < 1000, "it does not end"
        for name, data in waiting.pop(0).items() if waiting else ():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("ab") as file:
                (root / name).unlink() if data is None else file.write(data)

    fake = SimpleNamespace(sleep=sleep, monotonic=lambda: clock.now)
    monkeypatch.setattr(_following, "time", fake)
    return waiting


def test_a_record_comes_as_soon_as_it_is_whole(root, steps):
    steps += [{f"{STEM}.slice_{at // 100}": DATA[at : at + 1]} for at in range(len(DATA))]
    capture = ms.Capture(root, strict=True)
    seen = [(record, len(DATA) - len(steps)) for _, record in capture.follow(timeout=1)]
    assert seen == [(api, 40 * (i + 1)) for i, api in enumerate(APIS)]


def test_a_whole_capture_written_bit_by_bit(root, steps):
    whole = ms.Capture(SAMPLE)
    files = {
        p.relative_to(whole.path): p.read_bytes() for p in whole.path.rglob("*") if p.is_file()
    }
    slices = {name: files.pop(name) for name in list(files) if name.suffix == ".slice_0"}
    last = {n: files.pop(n) for n in list(files) if n.suffix == ".done" or "end_info" in n.name}
    parts = [{n: data[at : at + 999] for n, data in slices.items()} for at in range(0, 99_900, 999)]
    steps += [files, *parts, last]
    capture = ms.Capture(root, strict=True)
    seen = list(capture.follow())
    for stream in filter(lambda stream: stream.has_records, whole.streams):
        assert [r for s, r in seen if s.name == stream.name] == list(stream.records())
    assert (capture.names, capture.type_names) == (whole.names, whole.type_names)
    assert capture.devices[0].clock == whole.devices[0].clock


def test_late_names(root, steps):
    names = "host/data/unaging.additional.hash_dic.slice_0"
    steps += [{f"{STEM}.slice_0": DATA[:40], names: b"5:Mat"}, {names: b"Mul\n6:"}]
    steps += [{f"{STEM}.slice_0": DATA[40:80]}, {names: b"Add\n"}]
    capture, told = ms.Capture(root, strict=True), []
    following = capture.follow(ms.Api, timeout=1, on_name=lambda *entry: told.append(entry))
    assert [capture.names.get(api.item_id) for _, api in following] == [None, "MatMul"]
    assert told == [(5, "MatMul"), (6, "Add")]


def test_slices_that_age_out(root, steps, quiet):
    steps += [
        {f"{STEM}.slice_0": DATA[:80], f"{STEM}.slice_0.done": b"filesize:80\n"},
        {f"{STEM}.slice_0": None, f"{STEM}.slice_0.done": None, f"{STEM}.slice_1": DATA[80:130]},
        {f"{STEM}.slice_1": None, f"{STEM}.slice_2": DATA[200:]},
    ]
    capture = ms.Capture(root)
    assert [record for _, record in capture.follow(timeout=1)] == [*APIS[:3], APIS[5]]
    assert [(p.kind, p.count) for p in capture.problems] == [("missing_slice", 1)]


def test_data_that_comes_after_end_info_and_a_record_that_never_ends(root, steps):
    steps += [{f"{STEM}.slice_0": DATA[:40], "host/end_info": b'{"collectionTimeEnd":"1"}'}]
    steps += [{}, {}, {f"{STEM}.slice_0": DATA[40:90]}]
    capture = ms.Capture(root)
    with pytest.warns(ms.CaptureWarning, match="truncated"):
        assert [record for _, record in capture.follow()] == APIS[:2]


def test_a_finished_capture_ends_by_itself():
    capture = ms.Capture(SAMPLE, strict=True)
    assert [record for _, record in capture.follow(interval=0.001)] == list(capture.records())


def test_the_timeout_is_real_time(root):
    start = time.monotonic()
    assert list(ms.Capture(root).follow(timeout=0.05, interval=0.01)) == []
    assert time.monotonic() - start >= 0.05


def test_wrong_use_and_a_folder_that_goes(root):
    capture = ms.Capture(root)
    with pytest.raises(ms.UsageError, match="interval"):
        capture.follow(interval=0)
    shutil.rmtree(root)
    with pytest.raises(ms.CaptureError, match="cannot read"):
        next(capture.follow())
