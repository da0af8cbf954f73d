import csv
import json
import os
import pty
import shutil
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from scenes import Scene

import mscodec as ms
from mscodec.cli import _bars
from mscodec.records import RuntimeTaskType
from mscodec.reporting import Profiler

from support import DATA, SAMPLE, cli, shared_captures


def summary(*options):
    return json.loads(cli("summary", SAMPLE, "--json", *options).stdout)


def test_the_top_kernels_are_those_of_the_truth():
    total, count = Counter(), Counter()
    with (SAMPLE / "truth.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["task_type"].startswith("AI_"):
                total[row["name"]] += int(row["duration_ns"])
                count[row["name"]] += 1
    expected = [(name, count[name], ns, ns / total.total()) for name, ns in total.most_common(3)]
    kernels = summary("--top", 3)["kernels"]
    assert [(k["name"], k["count"], k["total_ns"], k["share"]) for k in kernels] == expected


def test_the_slowest_calls_are_those_of_the_vendors_table():
    with (SAMPLE / "expected" / "api_statistic.csv").open(newline="") as file:
        theirs = sorted(csv.DictReader(file), key=lambda row: -float(row["Time(us)"]))[:10]
    ours = [
        (call["name"], call["count"], call["total_ns"] / 1000) for call in summary()["host_calls"]
    ]
    assert ours == [(r["API Name"], int(r["Count"]), float(r["Time(us)"])) for r in theirs]


@pytest.mark.parametrize("pattern", ["rmsnorm", "*RmsNorm*", "Rms*orm"])
def test_a_name_keeps_what_matches(pattern):
    found = summary("--name", pattern)
    assert {kernel["op_type"] for kernel in found["kernels"]} == {"RmsNorm"}
    assert [call["name"] for call in found["host_calls"]] == ["aclnnRmsNorm"]


def test_several_names_keep_what_matches_any():
    def types(*options):
        return {kernel["op_type"] for kernel in summary("--top", 100, *options)["kernels"]}

    assert types("--name", "RmsNorm", "--name", "AdamW") == {"RmsNorm", "ApplyAdamW"}
    assert types("--name", "") == types()


def test_types_add_up_as_in_the_vendors_table():
    with (SAMPLE / "expected" / "op_statistic.csv").open(newline="") as file:
        theirs = [
            (r["OP Type"], int(r["Count"]), float(r["Total Time(us)"]))
            for r in csv.DictReader(file)
        ]
    kernels = summary("--by-type", "--top", 100)["kernels"]
    assert [(k["name"], k["count"], k["total_ns"] / 1000) for k in kernels] == theirs


def test_the_host_profilers_ops_are_shown(tmp_path):
    with Profiler(tmp_path) as profiler:
        for _ in range(3):
            with profiler.op("tokenize"):
                pass
    result = cli("summary", tmp_path)
    assert result.stderr == ""
    assert ["tokenize", "3"] in [line.split()[:2] for line in result.stdout.splitlines()]


def test_it_fits_a_screen():
    lines = cli("summary", SAMPLE).stdout.splitlines()
    assert len(lines) <= 32
    assert max(map(len, lines)) <= 100
    assert lines[1].startswith("Ascend 910B, 8.839 ms, 300 tasks")
    assert any(line.split()[:5] == ["device", "0,", "model", "1", "5"] for line in lines)


@pytest.mark.parametrize(
    "folder", [*shared_captures("made-*"), *shared_captures("made-*", more=True)]
)
def test_every_kind_of_capture_fits_a_screen(folder):
    lines = cli("summary", folder).stdout.splitlines()
    assert 0 < len(lines) <= 35 and max(map(len, lines)) <= 100


def test_two_runs_fit_a_screen_and_top_lifts_that(tmp_path):
    for name in ("before", "after"):
        cli("simulate", tmp_path / name, "--tasks", 200, "--ranks", 4)
    lines = cli("summary", tmp_path).stdout.splitlines()
    assert len(lines) <= 35 and max(map(len, lines)) <= 100
    assert cli("summary", tmp_path, "--top", 8).stdout.count(", model 1") == 8


def test_a_column_with_no_figure_is_left_out():
    shown = cli("summary", DATA / "made-torch").stdout
    assert "slowest\n" in shown and "FP to BP" not in shown


def test_what_a_capture_has_none_of_is_said():
    assert "it holds no marked ranges" in cli("summary", SAMPLE, "--range", "x").stderr
    npu = ms.FakeRuntime()
    npu.launch(duration_ns=1000)
    with pytest.raises(ms.UsageError, match="it holds no steps"):
        ms.load(npu, step=1).summary()


def test_names_are_shown_as_text(tmp_path):
    scene = Scene(tmp_path)
    scene.launch(100, "[red]\x1b[2Jop", 1)
    scene.run(200, 300, 1)
    scene.run(400, 450, 2)
    shown = cli("summary", scene.save()).stdout
    assert "[red]\\x1b[2Jop" in shown
    assert "(unnamed AI_CORE)" in shown


IMPATIENT = "from mscodec.cli import _bars, main; _bars._PATIENCE_SECONDS = 0; main()"


def test_short_tasks_within_a_long_one_get_no_bar(monkeypatch):
    now = 0.0
    monkeypatch.setattr(_bars, "time", SimpleNamespace(monotonic=lambda: now))
    bars = _bars._Bars()
    with bars("ranks", 3) as advance:
        now = 60.0
        advance(1)
        with bars("reading", 2) as inner:
            inner(1)
            assert [task.description for task in bars._progress.tasks] == ["ranks"]


def test_progress_shows_on_a_terminal_and_nowhere_else(tmp_path):
    assert cli("simulate", tmp_path / "run", "--tasks", 100, "--ranks", 2).exit_code == 0
    command = [sys.executable, "-c", IMPATIENT, "summary", tmp_path / "run"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    with (
        pytest.raises(OSError),
        os.fdopen(screen, "rb", buffering=0) as file,
    ):  # raises once the child is gone
        while chunk := file.read(4096):
            shown += chunk
    assert child.wait() == 0
    assert b"summing up" in shown


def test_idle_time_runs_from_the_first_work_to_the_last(tmp_path):
    scene = Scene(tmp_path)
    scene.track(10, 0, kind=RuntimeTaskType.PROFILING_ENABLE)
    scene.run(20, 30, 0, kind=3)
    scene.track(100, 1, kind=RuntimeTaskType.MEMCPY_ASYNC)
    scene.run(1000, 1100, 1, kind=11)
    scene.launch(200, "Mix", 2, kind=RuntimeTaskType.KERNEL_MIX_AIC)
    scene.run(1200, 1400, 2)
    scene.run(1200, 1400, 2, context=0, kind=6)
    scene.collective(300, "hcom_allReduce_", [(3, 1, {})])
    scene.run(1700, 2000, 3, kind=11)
    scene.track(400, 4, kind=RuntimeTaskType.EVENT_RECORD)
    scene.run(9000, 9010, 4, kind=4)
    (capture,) = scene.load().summary()["captures"]
    (device,) = capture["devices"]
    assert (device["span_ns"], device["busy_ns"], device["idle_ns"]) == (1000, 600, 400)
    assert capture["tasks"] == device["tasks"] == 5


@pytest.mark.parametrize("folder", shared_captures("910b-2026-level1"))
def test_a_real_device_is_as_busy_as_the_vendors_table_says(folder):
    with (folder / "expected" / "op_summary.csv").open(newline="") as file:
        theirs = sum(float(row["Task Duration(us)"]) for row in csv.DictReader(file))
    (device,) = ms.load(folder).summary()["captures"][0]["devices"]
    assert device["busy_ns"] == pytest.approx(theirs * 1000)
    assert device["idle_ns"] < device["span_ns"] / 100


def test_long_names_that_differ_in_the_middle_stay_apart(tmp_path):
    scene, names = Scene(tmp_path), [f"{'a' * 40}{middle}{'z' * 40}" for middle in "12"]
    for task, name in enumerate([*names, "b" * 90]):
        scene.launch(100 * task + 100, name, task)
        scene.run(100 * task + 150, 100 * task + 160, task)
    shown = cli("summary", scene.save()).stdout
    assert "a1z" in shown and "a2z" in shown and max(map(len, shown.splitlines())) <= 100


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["run/a/PROF_1", "run/b/PROF_1"], ["a", "b"]),
        (["a/PROF_1", "a/PROF_2", "b/PROF_1"], ["a/PROF_1", "a/PROF_2", "b"]),
        (
            [f"{'x' * 40}{n}{'y' * 40}/P" for n in "12"],
            [f"{'x' * 9}...xxx{n}yyyyy...{'y' * 9}" for n in "12"],
        ),
    ],
)
def test_captures_are_labelled_by_what_tells_them_apart(tmp_path, paths, labels):
    for path in paths:
        shutil.copytree(next(SAMPLE.glob("PROF_*")), tmp_path / path)
    lines = cli("summary", tmp_path).stdout.splitlines()
    assert [line.split()[0] for line in lines if line.count("%") == 4] == labels
