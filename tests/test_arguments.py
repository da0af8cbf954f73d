"""An argument of the wrong type gets a UsageError at once, in capture, analysis and export."""

import inspect
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings, Clock, find_captures
from mscodec.export import write_csv, write_parquet, write_timeline

from support import SAMPLE

NEVER = [object(), [[1], [2, 3]], 1.5j]
PATH = [None, 3, "a\0b", "\ud800"]
FLAG = ["no", 2, 0.5, [], np.ones(2)]
NUMBER = ["3", 1.5, b"1", np.ones(2)]
TEXT = [3, b"a", ["a"]]
CLASS = [3, "Api", int, ms.Api(), (ms.Api, 3)]
FIELDS = [3, [3], b"level"]
SECONDS = ["x", [1], float("nan"), -1]
WHERE = {"tag": TEXT, "device": NUMBER, "aging": FLAG}
PLACE = {"aging": FLAG, "device": NUMBER}
PROFILE = [None, str(SAMPLE)]
NUMBERS = [*NUMBER, "", ["1"]]
MOMENT = [1.5, b"1s", np.ones(2)]
SETTINGS = {
    name: [None] * (name != "rank") + ([3, "a"] if name in ("info", "sample") else ["a", [1]])
    for name in inspect.signature(CaptureSettings).parameters
}
#: For each call: arguments that work, and the wrong values of every parameter.
CALLS = {
    "load": (
        {"path": SAMPLE},
        {
            **{"path": PATH, "strict": FLAG, "jobs": NUMBER, "start": MOMENT, "end": MOMENT},
            **dict.fromkeys(("step", "device", "rank"), NUMBERS),
            "executor": [3, "threads", ThreadPoolExecutor],
            "range": [3, b"name", [None]],
        },
    ),
    "find_captures": ({"path": SAMPLE}, {"path": PATH}),
    "profile.summary": ({}, {"top": [None, *NUMBER], "name": (3, b"a", [3]), "by_type": FLAG}),
    "profile.kernel_stats": (
        {},
        {
            **dict.fromkeys(("name", "exclude"), (3, b"a", [3])),
            **{"warmup": [None, -1, *NUMBER[:3]], "by_type": FLAG},
            "percentiles": [None, 50, "50", ["50"], [101]],
        },
    ),
    "write_csv": (
        {"folder": "out"},
        {"profile": PROFILE, "folder": PATH, "sub_tasks": FLAG, "force": FLAG},
    ),
    "write_parquet": ({"folder": "out"}, {"profile": PROFILE, "folder": PATH, "force": FLAG}),
    "write_timeline": (
        {"path": "out.json"},
        {"profile": PROFILE, "path": PATH, "vendor": FLAG, "layers": [3, [3], b"cann"]},
    ),
    "Capture": ({"path": SAMPLE}, {"path": PATH, "strict": FLAG}),
    "capture.records": ({}, {"cls": [None, *CLASS], **WHERE}),
    "capture.columns": ({"cls": ms.Api}, {"cls": [None, *CLASS], "fields": FIELDS, **WHERE}),
    "capture.iter_columns": ({"cls": ms.Api}, {"cls": [None, *CLASS], "fields": FIELDS, **WHERE}),
    "capture.follow": (
        {},
        {
            "cls": CLASS,
            "timeout": SECONDS,
            "interval": [None, float("inf"), *SECONDS],
            "on_name": [3],
        },
    ),
    "stream.records": ({}, {"cls": CLASS}),
    "stream.blocks": ({}, {"cls": CLASS}),
    "stream.iter_columns": ({"cls": ms.Api}, {"cls": [None, *CLASS], "fields": FIELDS}),
    "Clock": (
        {"frequency": Fraction(50)},
        {"frequency": [None, "x", 0], "anchor_tick": [None, *NUMBER], "anchor_ns": NUMBER},
    ),
    "clock.to_unix_ns": ({"ticks": 1}, {"ticks": [None, *NUMBER]}),
    "clock.duration_ns": ({"ticks": 1}, {"ticks": [None, *NUMBER]}),
    "clock.to_ticks": ({"unix_ns": 1}, {"unix_ns": [None, *NUMBER]}),
    "CaptureSettings": ({}, SETTINGS),
    "CaptureWriter": (
        {"path": "new"},
        {"path": PATH, "settings": [{}, 0, "a"], "slice_bytes": [None, *NUMBER]},
    ),
    "writer.add": ({"record": ms.Api()}, {"record": [None, b"a", ms.Api], **PLACE}),
    "writer.extend": ({"records": [ms.Api()]}, {"records": [None, 3, "", ms.Api()], **PLACE}),
    "writer.write": (
        {"data": b"", "family": "compact"},
        {"data": [None, 3, "a"], "family": [None, *TEXT], "tag": TEXT, "check": FLAG, **PLACE},
    ),
    "writer.add_name": ({"name": "a"}, {"name": [None, 3]}),
    "writer.add_type_name": (
        {"level": 1, "type": 1, "name": "a"},
        {"level": [None, *NUMBER], "type": [None, *NUMBER], "name": [None, 3]},
    ),
    "writer.add_device": ({"device": 0}, {"device": [None, *NUMBER]}),
    "writer.copy_metadata": ({"capture": ms.Capture(SAMPLE)}, {"capture": [None, SAMPLE]}),
    "writer.close": ({}, {"killed": FLAG}),
}


@pytest.fixture
def things(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    capture = ms.Capture(SAMPLE)
    functions = (ms.load, find_captures, write_csv, write_parquet, write_timeline)
    classes = (ms.Capture, Clock, CaptureSettings, ms.CaptureWriter)
    return {
        **{thing.__name__: thing for thing in (*functions, *classes)},
        "profile": ms.load(SAMPLE),
        "capture": capture,
        "stream": next(stream for stream in capture.streams if stream.family == "api_event"),
        "clock": capture.host.clock,
        "writer": ms.CaptureWriter("written"),
    }


@pytest.mark.parametrize("name", CALLS)
def test_every_parameter_refuses_what_it_cannot_use(things, name):
    owner, _, method = name.partition(".")
    call = getattr(things[owner], method) if method else things[owner]
    good, wrong = CALLS[name]
    if "profile" in wrong:
        good = {**good, "profile": things["profile"]}
    assert wrong.keys() >= inspect.signature(call).parameters.keys() - {"where"}
    let_through = []
    for parameter, values in wrong.items():
        for value in (*values, *NEVER):
            try:
                let_through.append((parameter, value, call(**{**good, parameter: value})))
            except ms.UsageError:
                pass
            except Exception as error:
                let_through.append((parameter, value, error))
    assert let_through == []
    call(**good)  # the refusals have spoilt nothing


def test_the_table_has_every_method_that_takes_an_argument(things):
    methods = {
        f"{owner}.{name}"
        for owner in ("profile", "capture", "stream", "clock", "writer")
        for name, method in inspect.getmembers(type(things[owner]), inspect.isfunction)
        if not name.startswith("_") and len(inspect.signature(method).parameters) > 1
    }
    assert methods <= CALLS.keys()


def test_a_writers_settings_are_checked_when_they_are_replaced(things):
    with pytest.raises(ms.UsageError, match="settings"):
        things["writer"].settings = {"level": 0}


def test_what_stands_for_the_right_type_is_taken(things):
    assert ms.load(SAMPLE, strict=1, jobs=np.int64(1), device=np.array([0])).tasks.num_rows == 300
    assert len(things["profile"].summary(np.int32(2), by_type=np.True_)["kernels"]) == 2
    capture, clock = things["capture"], Clock(50, 10, 1000)
    counts = [len(list(capture.records(cls))) for cls in (ms.Api, ms.Event)]
    for both in ((ms.Api, ms.Event), ms.Api | ms.Event):
        assert len(list(capture.records(both))) == sum(counts)
    assert clock.to_ticks(np.array([1000, 1040])).tolist() == [10, 12]
    things["writer"].add(ms.Api(), aging=None, device=None)


def test_a_devices_tag_cannot_make_its_file_the_hosts(things):
    with pytest.raises(ms.UsageError, match="pass for the host's"):
        things["writer"].write(b"1", "device", "aging.compact.task_track")
