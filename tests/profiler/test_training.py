"""examples/train_mlp.py, from the training loop to what the commands show of it."""

import csv
import json
import re
import subprocess
import sys
from collections import Counter

import pytest

from support import ROOT, cli

SCRIPT = ROOT / "examples" / "train_mlp.py"
OPS = re.findall(r'^    \("(\w+/\w+-op\d+)"', SCRIPT.read_text(), re.MULTILINE)
KERNELS = [name for name in OPS if "AllReduce" not in name]
STEPS = range(1, 7)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    printed = subprocess.check_output([sys.executable, "-B", SCRIPT, folder], text=True)
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
    assert (len(OPS), len(losses)) == (13, 6)
    assert losses[-1] < losses[0] * 0.6
    return folder


def test_the_tables(trained, rows):
    assert rows(trained, "host_ops", "step", "name") == [(n, op) for n in STEPS for op in OPS]
    assert rows(trained, "operators", "name", step=4) == KERNELS
    assert rows(trained, "host_steps", "iter_start", "fp_start", "iter_end") == 6 * [
        ("data/GetNext-op0", "forward/MatMul-op1", "update/SGD-op12")
    ]
    assert rows(trained, "problems") == []


def test_the_summary(trained):
    (summary,) = json.loads(cli("summary", trained, "--json", "--top", 20).stdout)["captures"]
    assert {row["name"]: row["count"] for row in summary["kernels"]} == dict.fromkeys(KERNELS, 6)
    (steps,) = summary["steps"]
    assert steps["count"] == 6
    assert 0 < steps["median_fp_to_bp_ns"] < steps["median_ns"]


def test_step_trace_csv(trained, tmp_path, rows):
    assert cli("export", trained, "-o", tmp_path).exit_code == 0
    header, *lines = csv.reader((tmp_path / "step_trace.csv").read_text().splitlines())
    reduces = iter(rows(trained, "communication_ops", "duration_ns"))
    assert [line[1] for line in lines] == list(map(str, STEPS))
    for step, line in zip(STEPS, lines, strict=True):
        ran = {row["name"]: row for row in rows(trained, "operators", step=step)}
        first, last = ran["forward/MatMul-op1"], ran["backward/MatMul-op9"]
        passes = last["start_ns"] + last["duration_ns"] - first["start_ns"]
        assert float(line[header.index("FP to BP Time(us)")]) == pytest.approx(passes / 1000, abs=1)
        durations = [
            float(cell) for name, cell in zip(header, line, strict=True) if "Duration" in name
        ]
        assert durations == pytest.approx([next(reduces) / 1000, next(reduces) / 1000], abs=1)


def test_the_timeline(trained, tmp_path):
    assert cli("timeline", trained, "-o", tmp_path / "trace.json").exit_code == 0
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices = Counter(event["name"] for event in events if event["ph"] == "X")
    for n in STEPS:
        for name in (f"Step {n}", f"Iteration {n}", f"FP_BP Time {n}", f"Reduce_{n}_1"):
            assert slices[name] == 1
    assert {slices[name] for name in KERNELS} == {12}  # on the host, and on the device
    assert slices["executor/synchronize"] == 6
    assert {"Pool allocated", "Resident memory"} <= {e["name"] for e in events if e["ph"] == "C"}
