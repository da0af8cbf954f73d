"""Host events, their CSV file, and samples of a memory pool."""

import csv
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.reporting import MemorySample, Profiler, ProfilerManager

HEADER = (
    "tid,pid,parent_pid,module_name,event,stage,level,start_end,custom_info,"
    "memory_usage(kB),time_stamp(us)"
)


def written(folder):
    path = folder / "host_info" / "host_info_0.csv"
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        header, *lines = csv.reader(file, strict=True)
    assert ",".join(header) == HEADER
    return lines


def test_a_row_is_on_disk_at_once(tmp_path, npu):
    with Profiler(tmp_path, npu, mode="time") as profiler:
        npu.advance(42_990)
        profiler.event("Runtime", "Compile", "Parse")
        profiler.event("Data", "Load", "", level=1, edge="end", custom={"z": 1, "a": "x,y"})
        who = f"{threading.get_ident()},{os.getpid()},{os.getppid()}"
        assert (tmp_path / "host_info" / "host_info_0.csv").read_bytes().decode() == (
            f"{HEADER}\n"
            f"{who},Runtime,Compile,Parse,0,2,,0,1750000000000042\n"
            f'{who},Data,Load,,1,1,"{{{{a:x,y}}{{z:1}}}}",0,1750000000000042\n'
        )


@pytest.mark.parametrize("text", ["a,b", 'say "x"', "two\nlines", "back\rward", "阶段"])
def test_any_text_survives(tmp_path, text, rows):
    with Profiler(tmp_path) as profiler:
        profiler.event(text, text, text, custom={"k": text})
    ((*_, module, event, stage, _, _, custom, _, _),) = written(tmp_path)
    assert (module, event, stage, custom) == (text, text, text, "{{k:" + text + "}}")
    assert rows(tmp_path, "host_events", "module", "event", "stage") == [(text, text, text)]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("=1+1", "'=1+1"),
        (' @SUM("a",1)', """' @SUM("a",1)"""),
        ("-2", "'-2"),
        ("\tx", "'\tx"),
        ("nul\0 \x1b[2J", "nul\\x00 \\x1b[2J"),
        ("raw\udcff \ud800", "raw\\xff \\ud800"),
    ],
)
def test_text_stays_text(tmp_path, text, shown, rows):
    with Profiler(tmp_path) as profiler:
        profiler.event(text, text, text, custom={text: text})
    ((*_, module, event, stage, _, _, custom, _, _),) = written(tmp_path)
    inner = shown.removeprefix("'")
    assert (module, event, stage, custom) == (*[shown] * 3, "{{" + f"{inner}:{inner}" + "}}")
    kept = shown if "raw" in text else text
    assert list(map(json.loads, rows(tmp_path, "host_events", "custom"))) == [{kept: kept}]


def test_the_memory_is_the_resident_size(tmp_path):
    def resident_kb():
        return int(re.search(r"VmRSS:\s*(\d+) kB", Path("/proc/self/status").read_text())[1])

    with Profiler(tmp_path) as profiler:
        profiler.event("module", "event")
        assert int(written(tmp_path)[0][-2]) == pytest.approx(resident_kb(), abs=4096)


@pytest.mark.parametrize("through_manager", [False, True])
@pytest.mark.parametrize("collect", ["all", "time", "memory"])
@pytest.mark.parametrize("mode", ["all", "time", "memory", "NULL"])
def test_a_value_needs_both_the_mode_and_the_call(tmp_path, mode, collect, through_manager, rows):
    manager = ProfilerManager(mode)
    with Profiler(tmp_path, mode="all" if through_manager else mode) as profiler:
        manager.register("CPU", profiler)
        (manager if through_manager else profiler).event("module", "event", collect=collect)
    wanted = tuple({mode, collect} <= {"all", what} for what in ("memory", "time"))
    expected = [wanted] if any(wanted) else []
    assert [(line[-2] != "0", line[-1] != "0") for line in written(tmp_path)] == expected
    stored = rows(tmp_path, "host_events", "resident_bytes", "time_ns")
    assert [(size is not None, time is not None) for size, time in stored] == expected


def test_nothing_is_noted_while_the_profiler_is_off(tmp_path):
    ProfilerManager().event("module", "no profiler")
    profiler = Profiler(tmp_path)
    profiler.event("module", "before")
    with profiler:
        profiler.enable(False)
        profiler.event("module", "paused")
        profiler.sample_memory(1, 2, 3)
        with profiler.span("module", "begun in a pause"):
            profiler.enable()
    profiler.event("module", "after")
    assert written(tmp_path) == profiler.last_run.events == profiler.last_run.memory_samples == []


def test_only_the_first_write_of_a_process_empties_the_file(tmp_path):
    (tmp_path / "host_info").mkdir()
    (tmp_path / "host_info" / "host_info_0.csv").write_text("of an earlier process\n")
    for name in ("first", "second"):
        with Profiler(tmp_path) as profiler:
            profiler.event("module", name)
    assert [line[4] for line in written(tmp_path)] == ["first", "second"]


def test_a_forked_worker_adds_its_rows_and_saves_nothing(tmp_path, rows):
    code = """if True:
        import os, sys
        from mscodec.reporting import Profiler
        with Profiler(sys.argv[1]) as profiler:
            for name in ("early", "late"):
                if not os.fork():
                    profiler.event("worker", name)
                    sys.exit()
                os.wait()
                profiler.event("main", name)
    """
    (tmp_path / "host_info").mkdir()
    (tmp_path / "host_info" / "host_info_0.csv").write_text("of an earlier process\n")
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    lines = written(tmp_path)
    assert [line[3] for line in lines] == ["worker", "main"] * 2
    assert lines[0][2] == lines[1][1]
    assert rows(tmp_path, "host_events", "module") == ["main"] * 2


def test_a_span_is_a_start_and_an_end(tmp_path):
    profiler = Profiler(tmp_path)
    load = profiler.span("data", "load", level=1)(lambda: "batch")
    with profiler:
        assert load() == "batch"
    assert [line[3:8] for line in written(tmp_path)] == [["data", "load", "", "1", n] for n in "01"]


@pytest.mark.parametrize(
    "keywords", [{"stage": None}, {"level": 2}, {"collect": 0}, {"edge": 0}, {"custom": "a:b"}]
)
def test_bad_arguments(keywords):
    with Profiler() as profiler, pytest.raises(ms.Error, match=next(iter(keywords))):
        profiler.event("module", "event", **keywords)


def test_memory_samples(tmp_path, npu, rows):
    t = npu.time_ns()
    with Profiler(tmp_path, npu) as profiler:
        profiler.sample_memory()
        npu.advance(500)
        with pytest.raises(ms.FieldError, match="active"):
            profiler.sample_memory(1, 2, -3)
        profiler.sample_memory(allocated=10, reserved=2**64 - 1, active=30)
    expected = [(t, 0, 0, 0), (t + 500, 10, 2**64 - 1, 30)]
    assert profiler.last_run.memory_samples == expected
    columns = "time_ns", "allocated_bytes", "reserved_bytes", "active_bytes"
    assert rows(tmp_path, "memory_samples", *columns) == expected
    assert MemorySample() == (0, 0, 0, 0)
