"""The formats, bad input, cutting, and the command."""

import gzip
import json
import math
import os
import sys
import zlib
from functools import partial

import numpy as np
import pytest
from export.traces import drawn, packets, read, strict_json
from hypothesis import example, given
from hypothesis import strategies as st
from scenes import Scene

import mscodec as ms
from mscodec.export import write_timeline
from mscodec.export._text import chunks
from mscodec.export._text.lines import Printer
from mscodec.export.timeline import _deflate, _json, _protobuf
from mscodec.export.timeline._layers import LAYERS
from mscodec.export.timeline._model import Arg, Counter, Lane, Process, Slices, Text

from support import SAMPLE, cli

NAMES = ["t.json", "t.json.gz", "t.pftrace"]
each_format = pytest.mark.parametrize("name", NAMES)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return drawn(ms.load(SAMPLE), tmp_path_factory.mktemp("whole") / "t.json")


@each_format
@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (b'a"b\\c', 'a"b\\c'),
        (b"\x01\t\x1b\x7f", "\x01\t\x1b\x7f"),
        (b"\xff\xfe\xed\xa0\x80", "\\xff\\xfe\\xed\\xa0\\x80"),
        ("卷积\u2028🙂".encode(), "卷积\u2028🙂"),
        (b"%s" * 3000, "%s" * 3000),
    ],
    ids=["quotes", "control", "invalid", "unicode", "long"],
)
def test_any_name_is_written_validly(name, raw, shown, tmp_path):
    scene = Scene(tmp_path)
    scene.span(10000, 5, 10, 20, scene.name(raw))
    scene.basic(20, raw)
    scene.track(15, task=1)
    scene.writer.add_type_name(20000, 1, raw)
    scene.span(20000, 1, 50, 60)
    scene.collective(100, "hcom_", [(2, 1, {})], group=raw)
    scene.run(500, 600, task=1)
    scene.run(700, 800, task=2)
    trace = drawn(scene.load(), tmp_path / name)
    assert trace.of("Ascend Hardware")[0].name == trace.of("CANN")[0].args["item_id"] == shown
    assert trace.named(f"AscendCL@{shown}").args["id"] == shown
    assert trace.of("Communication")[0].lane == f"Group {shown} Communication"


@pytest.mark.parametrize("vendor", [False, True])
@pytest.mark.parametrize("estimate", [math.nan, math.inf, -math.inf])
def test_an_estimate_that_is_no_number_is_null(estimate, vendor, tmp_path):
    scene = Scene(tmp_path)
    scene.collective(100, "hcom_", [(1, 1, {"duration_estimated": estimate})])
    scene.run(700, 800, task=1)
    trace = drawn(scene.load(), tmp_path / "t.json", vendor=vendor)
    assert trace.named("Memcpy").args["duration estimated(us)"] is None


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=20))
@example([0.0, 1.0, 1.5, 100.0, 0.001, 1e-7, 1e14, 1e15, 999.9999999999999, 5e-324, -1e300])
@example([sys.float_info.max, sys.float_info.min, *(10.0**power for power in range(-30, 30))])
def test_floats_print_as_json_with_14_true_digits(values):
    text = bytes(Printer().print([("real", np.array(values), b" ", b"")], len(values)))
    for value, printed in zip(values, map(json.loads, text.split()), strict=True):
        assert isinstance(printed, float) and math.isclose(printed, value, rel_tol=2e-14)


def test_round_floats_print_as_they_are():
    values = [0.0, -1.5, 0.02, 19.3, 224.22, 1165.0, 0.0001]
    text = bytes(Printer().print([("real", np.array(values), b" ", b"")], len(values)))
    assert text.decode().split() == list(map(repr, values))


@each_format
def test_a_new_layer_needs_only_the_model(name, tmp_path, monkeypatch):
    def layer(analysis, vendor):
        process, times = Process("Python", 1), analysis.capture.start_ns + np.array([10, 30])
        second = np.array([False, True])
        args = [
            Arg("first", np.array([-1, -2], np.int8), present=second),
            Arg(Text.of("ab"), np.array([2**64 - 1, 7], np.uint64), present=~second),
            Arg("share", np.array([0.25], np.float32), by_kind=True),
        ]
        kind = np.zeros(2, np.int32)
        yield Slices(
            process, [Lane(1, "Main")], times, times + 5, kind, kind[:1], Text.of("f"), args
        )
        yield Counter(process, "Memory", "bytes", times, np.array([2**40, 0], np.uint64))

    monkeypatch.setitem(LAYERS, "python", layer)
    trace = drawn(ms.load(SAMPLE), tmp_path / name, layers="python")
    assert [(s.start, s.end, {k: v for k, v in s.args.items() if v}) for s in trace.slices] == [
        (10, 15, {"a": 2**64 - 1, "share": 0.25}),
        (30, 35, {"first": -2, "share": 0.25}),
    ]
    assert trace.counters == [("CPU", "Memory bytes", 10, 2**40), ("CPU", "Memory bytes", 30, 0)]


@each_format
def test_neither_chunks_nor_the_compressor_change_the_content(name, tmp_path, monkeypatch):
    usual = drawn(ms.load(SAMPLE), tmp_path / name)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 7)
    monkeypatch.setattr(_deflate, "zlib", zlib)
    assert drawn(ms.load(SAMPLE), tmp_path / name) == usual


def test_gzip_is_one_member_with_the_same_json(tmp_path):
    plain, packed = (write_timeline(ms.load(SAMPLE), tmp_path / name) for name in NAMES[:2])
    member = zlib.decompressobj(wbits=31)
    assert member.decompress(packed.read_bytes()) == plain.read_bytes()
    assert member.eof and not member.unused_data
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()


def test_protobuf_interns_its_names(whole, tmp_path):
    data = write_timeline(ms.load(SAMPLE), tmp_path / "t.pftrace").read_bytes()
    messages = [v for packet in packets(data) for v in (*packet[11], *packet[12])]
    assert sum(s.name == "Node@launch" for s in whole.slices) > 100
    assert b"".join(messages).count(b"Node@launch") == 1


@each_format
@pytest.mark.parametrize("existed", [False, True])
def test_an_interrupted_export_leaves_nothing_new(name, existed, tmp_path, monkeypatch):
    def interrupt(self, placed):  # counters follow the slices
        assert any(file.stat().st_size for file in tmp_path.glob(".*"))
        raise KeyboardInterrupt

    # The buffer of Python 3.14 would hold all of this small file.
    monkeypatch.setattr(os, "fdopen", partial(os.fdopen, buffering=4096))
    for writer in (_json.JsonWriter, _protobuf.ProtobufWriter):
        monkeypatch.setattr(writer, "_counter", interrupt)
    if existed:
        (tmp_path / name).write_text("before")
    result = cli("timeline", SAMPLE, "-o", tmp_path / name)
    assert (result.exit_code, result.stderr) == (130, "mscodec: interrupted\n")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"] * existed


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("t.txt", [], "must end in .json, .json.gz or .pftrace"),
        ("t.pftrace", ["--vendor"], "the vendor's layout is JSON"),
        ("t.json", ["--layers", "cann,gpu"], "there is no layer 'gpu': the layers are"),
        ("t.json", ["--layers", ""], "there is no layer ''"),
        ("t.json", ["--step", "99"], "the selection is empty"),
        ("t.json", ["--device", "3"], "the selection is empty"),
        ("t.pftrace", ["--from", "5s"], "the selection is empty"),
        ("t.json", ["--from", "1us", "--to", "2us"], "the selection is empty"),
        ("t.json", ["--to", "1.5ms", "--layers", "steps"], "the timeline is empty"),
    ],
)
def test_wrong_use_is_named_and_writes_nothing(name, options, message, tmp_path):
    result = cli("timeline", SAMPLE, "-o", tmp_path / name, *options)
    assert result.exit_code == 2 and message in result.stderr, result.stderr
    assert not list(tmp_path.iterdir())


def test_it_writes_neither_into_the_capture_nor_over_a_folder(sample_copy, tmp_path):
    with pytest.raises(ms.UsageError, match="inside the capture"):
        write_timeline(ms.load(sample_copy), sample_copy / "t.json")
    (tmp_path / "t.json").mkdir()
    with pytest.raises(ms.OutputError, match="t.json"):
        write_timeline(ms.load(sample_copy), tmp_path / "t.json")


@pytest.mark.parametrize(
    ("layers", "processes"),
    [
        (["hardware"], {"Ascend Hardware"}),
        (["CANN, overlap"], {"CANN", "Overlap Analysis"}),
        (["communication", "frequency"], {"Communication", "AI Core Freq"}),
    ],
)
def test_layers_are_chosen_by_name(layers, processes, whole, tmp_path):
    file = tmp_path / "t.json"
    result = cli("timeline", SAMPLE, "-o", file, *(f"--layers={names}" for names in layers))
    assert (result.exit_code, result.stdout) == (0, f"{file}\n")
    events = strict_json(file)["traceEvents"]
    assert {e["args"]["name"] for e in events if e["name"] == "process_name"} == processes
    assert not any(event["ph"] in "sf" for event in events)
    assert read(file).slices == [
        s for s in whole.slices if s.process in processes and not s.category
    ]


@pytest.mark.parametrize("by_step", [True, False])
def test_a_cut_holds_what_reaches_into_it_and_the_calls_of_that(by_step, whole, tmp_path):
    step = whole.named("Iteration 2")
    options = ["--step", 2] if by_step else ["--from", f"{step.start}ns", "--to", f"{step.end}ns"]
    assert cli("timeline", SAMPLE, "-o", tmp_path / "t.json", *options).exit_code == 0
    cut = read(tmp_path / "t.json")
    for own in cut.slices:
        own.start, own.end = (time + cut.origin - whole.origin for time in (own.start, own.end))

    def inside(own):
        return own.start < step.end and own.end > step.start

    for process in ("Ascend Hardware", "Communication"):
        assert cut.of(process) == list(filter(inside, whole.of(process)))
    arrows = [(call, task) for call, task in whole.arrows if inside(task)]
    assert arrows and cut.arrows == arrows
    calls = [call for call, _ in arrows]
    assert cut.of("CANN") == [s for s in whole.of("CANN") if inside(s) or s in calls]
    overlap = cut.of("Overlap Analysis")
    assert overlap and all(step.start <= s.start <= s.end <= step.end for s in overlap)


def test_a_device_is_chosen_by_number(tmp_path):
    scene = Scene(tmp_path)
    for scene.device in (0, 1):
        scene.launch(10 + 20 * scene.device, f"Op{scene.device}", task=1)
        scene.run(100, 200, task=1)
    trace = drawn(scene.load(device=1), tmp_path / "t.json")
    assert {s.label for s in trace.slices} == {"CPU", "NPU 1"}
    assert [task.name for _, task in trace.arrows] == ["Op1"]
