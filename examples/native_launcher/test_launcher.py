"""Tests the profiling of launcher.cpp on any Linux machine: pytest examples/native_launcher"""

import subprocess
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.runner import link_flags, run_program

SOURCE = Path(__file__).with_name("launcher.cpp")


def build(folder, *flags):
    program = folder / "launcher"
    subprocess.run(["c++", SOURCE, "-o", program, *flags, *link_flags()], check=True)
    return program


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build"))


def test_names_shapes_and_times(launcher, tmp_path):
    result = run_program([launcher], tmp_path, duration_ns=3000, durations_ns={"matmul": 250_000})
    assert result.ok, result.findings
    matmul, relu = ms.load(tmp_path).operators.to_pylist()
    assert (matmul["name"], matmul["task_type"], matmul["blocks"]) == ("matmul", "AI_CORE", 24)
    assert (relu["name"], relu["task_type"], relu["blocks"]) == ("relu", "AI_VECTOR_CORE", 48)
    assert matmul["input_shapes"] == [[64, 512], [512, 128]]
    assert matmul["output_shapes"] == relu["input_shapes"] == [[64, 128]]
    assert (matmul["duration_ns"], relu["duration_ns"]) == (250_000, 3000)
    assert relu["start_ns"] > matmul["start_ns"] + matmul["duration_ns"]


def test_at_level_0_it_reports_no_shapes(launcher, tmp_path):
    result = run_program([launcher], tmp_path, level=0)
    assert result.ok, result.findings
    assert ms.load(tmp_path).operators["name"].to_pylist() == ["matmul", "relu"]
    assert list(ms.Capture(result.captures[0]).records(ms.TensorInfo)) == []


def test_check_explains_the_planted_mistake(tmp_path):
    result = run_program([build(tmp_path, "-DPLANT_MISTAKE")], tmp_path / "out")
    assert (result.exit_code, result.ok) == (0, False)
    errors = {finding["kind"] for finding in result.findings if finding["severity"] == "error"}
    assert errors == {"launch_without_task"}
