"""The fake NPU's collector: what it takes, what it refuses, and where records go."""

import struct
import threading
import time

import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import StepMark
from mscodec.runtime import Call, Runtime, Switchable, TypeRegistry


def info(size, level=10000, kind=1):
    return struct.pack("<HHIIIQ", 0x5A5A, level, kind, 1, size - 24, 9).ljust(size, b"\0")


def data_files(npu, folder):
    files = (npu.save(folder) / "host" / "data").glob("*_0")
    return {f.name.removesuffix(".slice_0"): f.read_bytes() for f in files if "_dic" not in f.name}


def test_it_has_every_protocol(fake_npu):
    assert all(isinstance(fake_npu, kind) for kind in (Runtime, Switchable, TypeRegistry))


def test_records_go_to_the_file_of_their_family_type_and_flag(fake_npu, tmp_path):
    api = ms.Api(level=20000, begin_time=1, end_time=2).pack()
    event = ms.Event(level=15000).pack()
    fake_npu.register_type(7, 7, "mine")
    fake_npu.register_type(7, 9, "../away")
    for family, aging, data in [
        ("api", True, api),
        ("api", True, ms.Api(level=0).pack()),
        ("event", 1, event),
        ("api", 2, api),
        ("compact", True, info(64, 7, 7)),
        ("compact", True, info(64, 7, 8)),
        ("compact", True, info(64, 7, 9)),
        ("additional", False, bytearray(info(40))),
        ("additional", True, info(257)),
    ]:
        assert fake_npu.report(family, aging, data) == 0
    assert data_files(fake_npu, tmp_path) == {
        "aging.api_event.data": api + event,
        "unaging.api_event.data": api,
        "aging.compact.mine": info(64, 7, 7),
        "aging.compact.invalid": info(64, 7, 8) + info(64, 7, 9),
        "unaging.additional.tensor_info": info(40) + bytes(216),
        "unaging.variable.capture_op_info": info(257),
    }


def test_a_writers_mistake_is_saved_as_it_is(fake_npu, tmp_path):
    wrong = b"XX" + info(64, kind=0)[2:]
    assert fake_npu.report("compact", True, wrong) == 0
    assert data_files(fake_npu, tmp_path) == {"aging.compact.node_basic_info": wrong}


@pytest.mark.parametrize(
    ("family", "size"),
    [("api", 39), ("event", 41), ("compact", 0), ("additional", 0), ("additional", 65537)],
)
def test_a_wrong_size_is_refused(fake_npu, family, size):
    assert fake_npu.report(family, True, info(max(size, 24))[:size]) == -1
    assert fake_npu.records() == []


@pytest.mark.parametrize("size", [8, 63, 65, 300, 70_000])
def test_a_compact_record_has_64_bytes_whatever_its_length(fake_npu, tmp_path, size):
    data = (info(24, kind=0) + b"x" * size)[:size]
    assert fake_npu.report("compact", True, data) == 0
    expected = data[:64].ljust(64, b"\0")
    assert data_files(fake_npu, tmp_path) == {"aging.compact.node_basic_info": expected}


def test_a_trace_struct_has_1_to_18_bytes(fake_npu):
    assert [fake_npu.trace(data, 0) for data in (struct.pack("QQH6x", 1, 2, 3), b"")] == [
        107000
    ] * 2
    assert fake_npu.records() == []
    assert fake_npu.trace(b"\x07", None) == fake_npu.trace(struct.pack("<QQH", 1, 2, 3), 5) == 0
    marks = [(m.index_id, m.model_id, m.tag_id, m.stream_id) for m in fake_npu.records(StepMark)]
    assert marks == [(7, 0, 0, 0), (1, 2, 3, 5)]


def test_the_dictionary_has_each_name_once(fake_npu, tmp_path):
    # Leading NULs do not change an id, so these two collide.
    ids = [fake_npu.hash_name(name) for name in ("ab", b"", b"\0ab", b"ab", "é")]
    assert ids == [12502649811461, 2**64 - 1, 12502649811461, 12502649811461, 25013889557618]
    with pytest.raises(ms.FieldError, match="line break"):
        fake_npu.hash_name("a\n")
    text = (fake_npu.save(tmp_path) / "host/data/unaging.additional.hash_dic.slice_0").read_bytes()
    assert text == "12502649811461:ab\n12502649811461:\0ab\n25013889557618:é\n".encode()


def test_while_stopped_calls_succeed_and_tasks_run_unseen(fake_npu):
    fake_npu.stop()
    codes = fake_npu.trace(b"\0", 0), fake_npu.set_device(1, 0), fake_npu.set_device(2, 0)
    assert (*codes, fake_npu.unset_device(1, 0)) == (0, 0, 0, 0)
    fake_npu.launch()
    fake_npu.copy(8)
    assert (fake_npu.models, fake_npu.running) == ({2: 0}, False)
    fake_npu.start()
    assert fake_npu.records() == []
    assert fake_npu.launch().task_id == 3


@pytest.mark.parametrize("count", [1, 3000])
def test_reports_while_stopped_are_saved_only_if_a_start_follows(tmp_path, count):
    npu = ms.FakeRuntime(memory_limit=1 << 16)
    before, after = info(64, kind=0), info(64, kind=0)[:-1] + b"x"
    for _ in range(count):
        npu.report("compact", True, before)
    npu.stop()
    assert {npu.report("compact", True, after) for _ in range(count)} == {0}
    assert npu.report("additional", True, info(256)) == 0
    npu.stop()
    assert data_files(npu, tmp_path / "a") == {"aging.compact.node_basic_info": before * count}
    npu.start()
    npu.stop()
    assert data_files(npu, tmp_path / "b") == {
        "aging.compact.node_basic_info": before * count + after * count,
        "aging.additional.tensor_info": info(256),
    }
    npu.clear()
    npu.report("compact", True, after)
    assert npu.records() == []


@pytest.mark.parametrize(("level", "word"), [(0, 0xC000000084000840), (1, 0xC000000084000842)])
def test_listeners_hear_the_word_of_the_level(level, word):
    npu, heard = ms.FakeRuntime(settings=CaptureSettings(level=level)), []
    unsubscribe = npu.subscribe(heard.append)
    npu.stop()
    npu.start()
    npu.start(0x800)
    unsubscribe()
    npu.start(2)
    assert heard == [word, 0, word, 0x800]


def test_a_listener_that_raises_or_stops_leaves_no_other_behind(fake_npu):
    fake_npu.subscribe(lambda word: word == 1 and fake_npu.stop())
    fake_npu.subscribe(lambda word: word == 2 and 1 / 0)
    reporter = ms.Reporter(fake_npu)
    fake_npu.start(1)
    assert (fake_npu.running, reporter.switches) == (False, 0)
    with pytest.raises(ZeroDivisionError):
        fake_npu.start(2)
    assert reporter.switches == 2


def test_a_name_that_no_reader_would_take_is_refused(fake_npu, tmp_path):
    longest = "x" * (2**20 - len("18446744073709551615:"))
    with pytest.raises(ms.FieldError, match="limit"):
        fake_npu.hash_name(longest + "x")
    names = [longest, "=1+1", " 1:2 ", '"a",\x1b\x85\u2028']
    keys = [fake_npu.hash_name(name) for name in names]
    capture = ms.Capture(fake_npu.save(tmp_path), strict=True)
    assert [capture.names[key] for key in keys] == names


def test_a_models_marks_go_to_its_device():
    npu = ms.FakeRuntime(devices=[2, 5])
    reporter = ms.Reporter(npu)
    reporter.register_model(7, 5)
    assert npu.models == {7: 5}
    reporter.step_begin(7, 1)
    reporter.unregister_model(7)
    reporter.step_begin(7, 2)
    assert [[m.index_id for m in npu.records(StepMark, device=d)] for d in (2, 5)] == [[2], [1]]


def test_a_fault_hits_the_nth_call_from_now(fake_npu):
    fake_npu.set_device(1, 0)
    fake_npu.fail_call(2, 3)
    fake_npu.launch()
    assert [fake_npu.report("compact", True, info(64, kind=0)) for _ in range(3)] == [0, 3, 0]
    assert len(fake_npu.records(ms.NodeBasicInfo)) == 2
    assert fake_npu.calls[2] == Call("compact", 3, True, info(64, kind=0))


def test_clear_forgets_records_only(fake_npu):
    fake_npu.launch(name="a")
    fake_npu.set_device(1, 0)
    fake_npu.clear()
    assert (fake_npu.records(), fake_npu.calls, list(fake_npu.names.values())) == ([], [], ["a"])
    fake_npu.launch()
    assert [track.task_id for track in fake_npu.records(ms.RuntimeTrack)] == [1]


def test_the_real_clock_is_the_hosts(tmp_path):
    before = time.time_ns()
    npu = ms.FakeRuntime(clock="real")
    with ms.Reporter(npu).launch("a", "b"):
        task = npu.launch(duration_ns=5_000_000)
    npu.synchronize()
    slack = 1_000_000  # the wall clock and the monotonic one may drift apart
    assert before < task.start_ns < task.end_ns < time.time_ns() + slack
    assert npu.thread_id() == threading.get_native_id()
    (row,) = ms.load(npu.save(tmp_path)).operators.to_pylist()
    assert (row["name"], row["start_ns"]) == ("a", task.start_ns)


@pytest.mark.parametrize(
    "options",
    [
        {"devices": 0},
        {"devices": [1, 1]},
        {"devices": [64]},
        {"streams": 2049},
        {"clock": "wall"},
        {"first_task_id": 65535},
        {"memory_limit": 0},
        {"settings": ms.capture.CaptureSettings(platform=4)},
        {"chip": "910A"},
        {"chip": "910B", "settings": ms.capture.CaptureSettings(platform=15)},
        {"settings": ms.capture.CaptureSettings(device_frequency="49.999")},
    ],
    ids=lambda options: next(iter(options)),
)
def test_bad_options_are_named(options):
    with pytest.raises(ms.Error, match=f"{next(iter(options))[:6]}|device_frequency"):
        ms.FakeRuntime(**options)


def test_a_chip_may_be_spelt_in_either_case(tmp_path):
    assert ms.Capture(ms.FakeRuntime(chip="910b").save(tmp_path)).chip == "910B"


def test_wrong_use():
    with pytest.raises(ms.UsageError, match="keep_calls=True"):
        ms.FakeRuntime().calls  # noqa: B018
    with pytest.raises(ms.UsageError, match="a family is one of"):
        ms.FakeRuntime().report("apis", True, bytes(40))


def test_a_record_may_be_reported_by_its_own_family(fake_npu):
    records = {
        "api": ms.Api(level=ms.Level.NODE),
        "event": ms.Event(level=ms.Level.MODEL),
        "compact": ms.NodeBasicInfo(),
        "additional": ms.VariableCaptureOpInfo(tensors=[ms.Tensor(shape=(2,))] * 6),
    }
    for record in [*records.values(), ms.TensorInfo()]:
        assert fake_npu.report(record.record_family, True, record) == 0
    assert [call.kind for call in fake_npu.calls] == [*records, "additional"]
    assert set(map(bytes, fake_npu.records())) == set(
        map(bytes, [*records.values(), ms.TensorInfo()])
    )
    with pytest.raises(ms.UsageError, match="not 'device'"):
        fake_npu.report("device", True, bytes(64))
