"""`Reporter.mark` and `Reporter.range`."""

import json
from types import SimpleNamespace

import pytest
from scenes import rows

import mscodec as ms
from mscodec.export import write_timeline
from mscodec.reporting import Profiler

METHODS = ("now", "thread_id", "hash_name", "report", "trace", "set_device", "unset_device")


@pytest.fixture
def npu():
    return ms.FakeRuntime(keep_calls=True)


def kernel(npu, name, stream=2):
    with ms.Reporter(npu).launch(op_name=name, op_type="Op"):
        npu.launch(stream=stream, duration_ns=50_000)


@pytest.mark.parametrize("plain", [False, True], ids=["fake", "seven methods"])
def test_markers_arrive_with_their_times(npu, plain, tmp_path):
    runtime = SimpleNamespace(**{name: getattr(npu, name) for name in METHODS}) if plain else npu
    reporter, long = ms.Reporter(runtime), "a" + "层\n" * 200
    kernel(npu, "before")
    with reporter.range("forward", stream=2, domain="model"):
        kernel(npu, "inside")
        ms.Reporter(runtime).mark(long)
    reporter.mark(b"done", stream=0)
    kernel(npu, "after")
    profile = ms.load(npu.save(tmp_path), strict=True)
    assert rows(profile.markers, "name", "domain", "event_type", "stream") == [
        ("forward", "model", "start/end", 2),
        (long, "default", "marker", None),
        ("done", "default", "marker", 0),
    ]
    assert 50_000 <= rows(profile.markers, "device_duration_ns")[0] < 51_000
    assert rows(ms.load(tmp_path, range="forward").operators, "name") == ["inside"]
    assert profile.check()["ok"]
    assert [c.host.sample["msproftx"] for c in profile.captures.values()] == ["on"]
    assert "".join(record.message.decode() for record in npu.records(ms.TxInfo)[:-2]) == long


def test_equal_input_gives_equal_bytes():
    first, second = ms.FakeRuntime(), ms.FakeRuntime()
    for npu in (first, second):
        ms.Reporter(npu).mark("m")
    assert first.records(ms.TxInfo) == second.records(ms.TxInfo) != []


@pytest.mark.parametrize(("word", "count"), [(0, 0), (0x2, 0), (0x80, 2), (0x800, 2)])
def test_the_gate_is_that_of_markers_or_of_task_times(npu, word, count):
    reporter = ms.Reporter(npu, switches=word)
    with reporter.range("r"):
        reporter.mark("m")
    assert len(npu.calls) == count
    assert reporter.enabled == bool(word)


def test_a_range_is_sent_whole_or_not_at_all(npu):
    reporter = ms.Reporter(npu, switches=0)
    with reporter.range("begun too early", stream=1):
        reporter.switches = 0x80
    with pytest.raises(KeyError), reporter.range("raises", stream=1):
        raise KeyError
    assert [call.kind for call in npu.calls] == ["trace", "trace", "additional"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"message": 3}, "message"),
        ({"message": "a\0b"}, "NUL"),
        ({"message": "\ud800"}, "UTF-8"),
        ({"message": "x" * (9 << 20)}, "limit"),
        ({"message": "m", "domain": 3}, "domain"),
        ({"message": "m", "stream": -1}, "stream"),
        ({"message": "m", "stream": 999}, "stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_arguments_send_nothing(npu, arguments, named):
    with pytest.raises(ms.Error, match=named), ms.Reporter(npu).range(**arguments):
        pytest.fail("the block ran")
    assert npu.calls == []


@pytest.mark.parametrize("call", [1, 2])
def test_a_refusal_is_raised(npu, call):
    npu.fail_call(call)
    with pytest.raises(ms.errors.ReportError):
        ms.Reporter(npu).mark("m", stream=1)


def test_ranges_select_the_replays_of_a_graph(npu, tmp_path):
    reporter, graph = ms.Reporter(npu), npu.graph()
    (stream,) = graph.streams
    with reporter.range("attention", stream=stream):
        kernel(npu, "attend", stream)
    kernel(npu, "mlp", stream)
    for name in ("warm-up", "decode", "decode"):
        with reporter.range(name):
            graph.run()
    npu.save(tmp_path)
    assert rows(ms.load(tmp_path, range="attention").operators, "name") == ["attend"] * 3
    everything = rows(ms.load(tmp_path).operators, "name", "start_ns")
    assert rows(ms.load(tmp_path, range="decode").operators, "name", "start_ns") == everything[2:]


def test_overlapping_ranges_get_lanes_of_their_own_and_arrows(npu, tmp_path):
    reporter = ms.Reporter(npu)
    first, second = (reporter.range(name, stream=2) for name in "ab")
    for request in (first, second):
        request.__enter__()
        kernel(npu, "k")
    for request in (first, second):
        request.__exit__(None, None, None)
        kernel(npu, "k")
    path = write_timeline(ms.load(npu.save(tmp_path)), tmp_path / "t.json", layers="markers")
    events = json.loads(path.read_text())["traceEvents"]
    lanes = [(e["pid"], e["tid"]) for e in events if e["ph"] == "X"]
    assert len(set(lanes)) == len(lanes) == 4
    assert sorted((e["pid"], e["tid"]) for e in events if e["ph"] in "sf") == sorted(lanes)


def test_a_range_cuts_the_host_profilers_rows_too(npu, tmp_path):
    reporter = ms.Reporter(npu)
    with Profiler(tmp_path, npu) as profiler:
        for name in ("outside", "inside"):
            with reporter.range(name), profiler.op(name):
                kernel(npu, name)
    assert rows(ms.load(tmp_path, range="inside").host_ops, "name") == ["inside"]
