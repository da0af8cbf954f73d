from collections import defaultdict

import pytest

import mscodec as ms
from mscodec.records import StarsLog
from mscodec.reporting import simulate

from support import cli


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("tasks", "steps"),
    [(1, None), (5, None), (6, None), (53, 1), (54, 1), (55, 1), (200, None), (999, 7), (5000, 1)],
)
def test_the_counts_are_exact(tmp_path, tasks, steps):
    (path,) = simulate(tmp_path, tasks=tasks, steps=steps)
    assert len(list(ms.Capture(path).records(StarsLog))) == 2 * tasks
    profile = ms.load(path, strict=True)
    assert (len(profile.tasks), len(profile.problems)) == (tasks, 0)
    assert steps in (None, len(profile.steps))


def test_equal_seeds_give_equal_bytes(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert cli("simulate", tmp_path / name, "--ranks", 2, "--tasks", 300, "--seed", seed).stdout
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_ranks_meet_at_every_collective(tmp_path):
    printed = cli("simulate", tmp_path, "--ranks", 3, "--tasks", 900, "--steps", 2).stdout.split()
    for rank, path in enumerate(printed):
        assert path.startswith(str(tmp_path / f"rank_{rank}" / "PROF_"))
        assert (tmp_path / f"rank_{rank}" / f"profiler_info_{rank}.json").is_file()
        assert ms.Capture(path).host.info["rank_id"] == rank
    profile = ms.load(tmp_path, strict=True)
    assert sorted(profile.tasks["rank"].to_pylist()) == [0] * 900 + [1] * 900 + [2] * 900
    ops, last = defaultdict(list), defaultdict(int)
    for op in profile.communication_ops.to_pylist():
        ops[op["name"]].append(op)
    for parts in ops.values():
        assert len(parts) == 3
        assert len({op["start_ns"] + op["duration_ns"] for op in parts}) == 1
        last[max(parts, key=lambda op: op["start_ns"])["rank"]] += 1
    assert max(last.values()) > 0.6 * len(ops) > 10


def test_steps_have_phases_and_communication_overlaps_compute(tmp_path):
    profile = ms.load(simulate(tmp_path)[0])
    steps = profile.steps.to_pylist()
    assert len(steps) == 3
    for step in steps:
        end = step["start_ns"] + step["duration_ns"]
        assert step["start_ns"] < step["fp_start_ns"] < step["bp_end_ns"] < end
        assert len(step["reduces"]) == 8
    kernels = profile.operators.to_pylist()
    ops = profile.communication_ops.to_pylist()
    hidden = [
        op
        for op in ops
        if any(0 < kernel["start_ns"] - op["start_ns"] < op["duration_ns"] for kernel in kernels)
    ]
    assert len(ops) / 2 < len(hidden) < len(ops)


def test_progress_adds_up(tmp_path):
    done = []
    simulate(tmp_path, tasks=1234, progress=done.append)
    assert sum(done) == 1234


def test_a_capture_is_never_written_over(tmp_path):
    simulate(tmp_path, tasks=10, ranks=1)
    before = contents(tmp_path)
    result = cli("simulate", tmp_path)
    assert (result.exit_code, contents(tmp_path)) == (2, before)
    assert "already holds a capture" in result.stderr


def test_a_rank_that_cannot_be_saved_leaves_no_other(tmp_path):
    (tmp_path / "rank_1").touch()
    with pytest.raises(ms.CaptureError, match="rank_1"):
        simulate(tmp_path, tasks=10, ranks=2)
    assert [path.name for path in tmp_path.iterdir()] == ["rank_1"]


@pytest.mark.parametrize(
    "options", [("--tasks", 0), ("--ranks", 10**6), ("--tasks", 20, "--steps", 4), ("--seed", -1)]
)
def test_wrong_use(tmp_path, options):
    assert cli("simulate", tmp_path / "out", *options).exit_code == 2
    assert list(tmp_path.iterdir()) == []
