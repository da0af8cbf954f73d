"""CaptureWriter, checked against the files that it leaves."""

import gc
import json
import struct

import numpy as np
import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import StarsLog, WideStarsLog, fields

from support import SAMPLE


class Untagged(ms.CompactInfo, level=4321, type=8):
    value: int = fields.u32(24)


def apis(count):
    return b"".join(struct.pack("<HHIIIQQQ", 0x5A5A, 20000, 1, 7, 0, i, i, 0) for i in range(count))


def files(folder, pattern="*"):
    found = (path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "PROF_1"


def test_the_metadata_has_what_the_vendors_analyser_needs(path):
    with ms.CaptureWriter(path, CaptureSettings(pid=42, level=0, duration_ns=1500)) as writer:
        writer.add_device(np.int64(3))
    written = files(path)
    for name, data in written.items():
        assert name.endswith(".done") or written[f"{name}.done"] == b"filesize:%d\n" % len(data)
        assert "_start.log" in name or name.endswith(".done") or b"\n" not in data
    for folder, suffix, device, sampled in (("host", "", "", "64"), ("device_3", ".3", "3", "3")):
        info = json.loads(written[f"{folder}/info.json{suffix}"])
        wanted = {"version": "1.0", "platform_version": "5", "drvVersion": 467473, "pid": "42"}
        assert info.items() >= {**wanted, "devices": device, "netCard": [], "rank_id": -1}.items()
        assert (info["CPU"][0]["Frequency"], len(info["DeviceInfo"])) == ("100.000000", len(device))
        assert {"hostname", "memoryTotal"} <= info.keys()
        sample = json.loads(written[f"{folder}/sample.json"])
        assert (sample["devices"], sample["profLevel"]) == (sampled, "l0")
        assert {"llc_profiling", "ai_core_profiling_mode"} <= sample.keys()
        begin, end = (json.loads(written[f"{folder}/{e}_info{suffix}"]) for e in ("start", "end"))
        assert int(end["collectionTimeEnd"]) - int(begin["collectionTimeBegin"]) == 2
        assert int(end["clockMonotonicRaw"]) - int(begin["clockMonotonicRaw"]) == 2000
    chip = {"hwts_frequency": "50", "aic_frequency": "1800", "ai_core_num": 24, "aiv_num": 48}
    assert info["DeviceInfo"][0].items() >= chip.items()
    assert written["host/host_start.log"].startswith(b"[Host]\nclock_monotonic_raw: ")
    assert written["device_3/host_start.log.3"].startswith(b"[Device3]\n")
    assert written["device_3/dev_start.log.3"].endswith(b"\ncntvct: 50000000000\n")


def test_the_clocks_start_where_the_settings_say(path):
    settings = CaptureSettings(start_ns=1_700_000_000_000_000_123, host_tick=5000, device_tick=7000)
    with ms.CaptureWriter(path, settings) as writer:
        writer.add_device(0)
    host, device = ms.Capture(path).folders
    assert host.clock.to_unix_ns(5002) == device.clock.to_unix_ns(7001) == settings.start_ns + 20


def test_each_record_goes_to_its_stream(path):
    with ms.CaptureWriter(path) as writer:
        writer.extend([ms.Api(), ms.Event(), ms.NodeBasicInfo(), Untagged()])
        writer.add(ms.TensorInfo(), aging=False)
        writer.add(ms.CaptureOpInfo(tensors=[ms.Tensor()] * 4))
        writer.add(StarsLog(), device=2)
        writer.add_type_name(4321, 8, "mine")
        writer.add(Untagged())
        assert writer.add_name("ab") == writer.add_name(memoryview(b"ab")) == 12502649811461
        assert not path.exists()
    assert {name: len(data) for name, data in files(path, "*.slice_0").items()} == {
        "host/data/aging.api_event.data.slice_0": 80,
        "host/data/aging.compact.node_basic_info.slice_0": 64,
        "host/data/aging.compact.invalid.slice_0": 64,
        "host/data/aging.compact.mine.slice_0": 64,
        "host/data/unaging.additional.tensor_info.slice_0": 256,
        "host/data/unaging.variable.capture_op_info.slice_0": 24 + 64 + 4 * 44,
        "host/data/unaging.additional.hash_dic.slice_0": len("12502649811461:ab\n"),
        "host/data/unaging.additional.type_info_dic.slice_0": len("4321_8:mine\n"),
        "device_2/data/stars_soc.data.2.slice_0": 64,
    }


@pytest.mark.parametrize("batch", [1, 7, 20_000])
def test_slices_end_at_the_first_whole_record_past_their_size(path, batch):
    data = apis(20_000)
    with ms.CaptureWriter(path, slice_bytes=300_001) as writer:
        for start in range(0, len(data), 40 * batch):
            writer.write(data[start : start + 40 * batch], "api_event")
    written = files(path / "host" / "data")
    slices = [written.pop(f"aging.api_event.data.slice_{n}") for n in range(3)]
    assert [len(piece) for piece in slices] == [300_040, 300_040, 199_920]
    assert b"".join(slices) == data
    assert written == {
        f"aging.api_event.data.slice_{n}.done": b"filesize:%d\nstarttime:0\nendtime  :0\n" % size
        for n, size in enumerate(map(len, slices))
    }


def test_a_dictionary_is_cut_only_after_a_line(path):
    with ms.CaptureWriter(path, slice_bytes=6) as writer:
        for piece in (b"1:a\n2:long", b"er\n3:c\n4:d\n5:e"):
            writer.write(piece, "additional", "hash_dic", aging=False)
    pieces = [data for _, data in sorted(files(path, "*.slice_?").items())]
    assert pieces == [b"1:a\n2:longer\n", b"3:c\n4:d\n", b"5:e"]


def test_a_copy_has_the_same_records_and_metadata(path):
    source = ms.Capture(SAMPLE)
    with ms.CaptureWriter(path) as writer:
        writer.copy_metadata(source)
        for s in source.streams:
            data = b"".join(map(bytes, s.chunks()))
            writer.write(data, s.family, s.tag, aging=bool(s.aging), device=s.device or 0)
    assert files(path) == files(source.path)


def test_copied_metadata_must_cover_every_device(path):
    writer = ms.CaptureWriter(path)
    writer.copy_metadata(ms.Capture(SAMPLE))
    writer.add(StarsLog(), device=1)
    with pytest.raises(ms.CaptureError, match="no device 1"):
        writer.close()


@pytest.mark.parametrize("count", [3, 4])
def test_a_killed_writer_leaves_half_a_record(path, count):
    writer = ms.CaptureWriter(path, slice_bytes=80)
    writer.write(apis(count), "api_event")
    writer.close(killed=True)
    written = files(path / "host" / "data")
    assert sorted(name.rpartition("_")[2] for name in written) == ["0", "0.done", "1"]
    assert written["aging.api_event.data.slice_1"] == apis(count)[80:-20]
    assert files(path, "end_info*") == {}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.write(apis(2)[:-1], "api_event"), "offset 40"),
        (lambda w: w.write(bytes(64), "device", "stars_soc"), "magic"),
        (lambda w: w.write(b"", "host"), "a family is one of"),
        (lambda w: w.write(b"", "compact", "../up"), "file's name"),
        (lambda w: w.write(b"", "compact", "x" * 300), "file's name"),
        (lambda w: w.add(b"bytes"), "host and device records"),
        (lambda w: w.add(ms.TraceUserData()), "host and device records"),
        (lambda w: w.add(WideStarsLog()), "32 bytes, but on platform 5"),
        (lambda w: w.add(StarsLog(), device=-1), "a device is a number"),
        (lambda w: w.add_name("a\nb"), "line break"),
        (lambda w: w.add_type_name(1, 1, 5), "str or bytes"),
        (lambda w: w.add_type_name(2**16, 1, "a"), "level"),
    ],
)
def test_a_refused_call_leaves_no_trace(path, call, message):
    with ms.CaptureWriter(path) as writer, pytest.raises(ms.Error, match=message):
        call(writer)
    assert ([p.name for p in path.iterdir()], files(path, "*.slice_*")) == (["host"], {})


@pytest.mark.parametrize(
    "bad",
    [
        {"start_ns": 1.7e18},
        {"start_ns": 5},
        {"rank": -1},
        {"level": "l1"},
        {"host_frequency": "fast"},
        {"device_tick": 0},
        {"info": {"key": object()}},
        {"sample": ["on"]},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ms.UsageError, match=next(iter(bad))):
        CaptureSettings(**bad)


def test_nothing_is_left_after_an_error_or_a_forgotten_close(path):
    with pytest.raises(KeyError), ms.CaptureWriter(path) as writer:
        writer.write(apis(10_000), "api_event")
        raise KeyError
    for call in (writer.close, lambda: writer.add(ms.Api())):
        with pytest.raises(ms.CaptureError):
            call()
    ms.CaptureWriter(path).add(ms.Api())
    gc.collect()
    assert list(path.parent.iterdir()) == []


def test_nothing_is_written_over(path):
    first, second = ms.CaptureWriter(path), ms.CaptureWriter(path)
    assert first.close() == first.close() == path
    second.add(ms.Api())
    for call in (second.close, lambda: ms.CaptureWriter(path)):
        with pytest.raises(ms.CaptureError, match="exists"):
            call()
    with pytest.raises(ms.CaptureError, match="cannot write"):
        ms.CaptureWriter(path / "host" / "info.json" / "below")
    assert (list(path.parent.iterdir()), files(path, "*.slice_*")) == ([path], {})


def test_settings_of_another_type_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ms.UsageError, match="settings must be CaptureSettings, not dict"):
        ms.CaptureWriter(tmp_path / "PROF", {"level": 0})
    assert list(tmp_path.iterdir()) == []


def test_the_longest_name_is_read_back_and_a_longer_one_refused(tmp_path):
    longest = "z" * 1_048_555
    with ms.CaptureWriter(tmp_path / "capture") as writer:
        for add in (writer.add_name, lambda name: writer.add_type_name(65535, 2**32 - 1, name)):
            add(longest)
            with pytest.raises(ms.FieldError, match="the limit is 1048555"):
                add(longest + "z")
    capture = ms.Capture(writer.path, strict=True)
    assert list(capture.names.values()) == [longest] == [capture.type_names[65535, 2**32 - 1]]
