import csv
import json
import os
import pty
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from scenes import Scene

from mscodec.cli import _bars
from mscodec.reporting import Profiler

from support import SAMPLE, cli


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
