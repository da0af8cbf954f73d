"""`mscodec diff`: what it prints, and when it fails."""

import json

import pytest
from tuning import Bench, benchmark

import mscodec as ms

from support import SAMPLE, cli

SLOW = ("softmax", 1024)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    other = Bench()
    other.run("\x1b[31mconv", 1000)
    for name, npu in {
        "before": benchmark(0, noise=0.005),
        "again": benchmark(1, noise=0.005),
        "after": benchmark(2, noise=0.005, factors={SLOW: 1.15}),
        "a_little": benchmark(3, noise=0.005, factors={SLOW: 1.03}),
        "once": benchmark(4, 1, factors={SLOW: 2}),
        "level_0": benchmark(5, level=0),
        "950": benchmark(6, chip="950"),
        "empty": benchmark(0, 0),
        "other": other.npu,
    }.items():
        npu.save(folder / name)
    benchmark(7).save(folder / "damaged", lose={"stars_soc": [40, 41]})
    return folder


@pytest.fixture(autouse=True)
def among_runs(runs, monkeypatch):
    monkeypatch.chdir(runs)


def test_the_change_comes_first():
    result = cli("diff", "before", "after", "--top", 2)
    assert (result.exit_code, result.stderr) == (0, "")
    lines = result.stdout.splitlines()
    assert lines[0] == "1 slower; 9 the same."
    assert lines[-3].split()[:4] == ["softmax", "1024x1024,", "1024", "20"]
    assert lines[-3].endswith("slower")
    assert lines[-1] == "and 8 more; --top shows them"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("before after --fail-above 10", 1),
        ("before after --fail-above 10% --json --top 1", 1),
        ("before after --fail-above 20", 0),
        ("after before --fail-above 0", 0),
        ("before again --fail-above 0", 0),
        ("before a_little --fail-above 5", 0),
        ("before a_little --fail-above 2", 1),
        ("before after --fail-above 10 --exclude soft", 0),
        ("before after --fail-above 10 --name matmul --name add", 0),
        ("before once --fail-above 10", 2),
        ("before other --fail-above 10", 2),
        ("before after --fail-above 10 --name misspelt", 2),
        ("before after --fail-above 10 --warmup 20", 2),
        ("before after --fail-above nan", 2),
        ("before after --threshold -1", 2),
        ("before after --device 3", 2),
        ("before absent", 2),
        ("before damaged --strict", 1),
    ],
)
def test_exit_codes(arguments, code):
    result = cli("diff", *arguments.split())
    assert result.exit_code == code
    assert bool(result.stderr) == bool(code)


def test_json_has_the_table():
    report = json.loads(cli("diff", "before", "after", "--json", "--fail-above", 9).stdout)
    assert report["rows"] == ms.diff("before", "after").to_pylist()
    assert (report["failed"], report["threshold"], report["notes"]) == (True, 5, [])
    durations = ms.load("after").operators["duration_ns"].to_pylist()
    assert (report["after"]["kernel_runs"], report["after"]["kernel_ns"]) == (180, sum(durations))


def test_both_runs_get_the_selection():
    report = json.loads(cli("diff", SAMPLE, SAMPLE, "--json", "--step", "2-4").stdout)
    steps = [(r["before_count"], r["after_count"]) for r in report["rows"] if r["kind"] == "step"]
    assert steps == [(3, 3)]


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("before", "again", "No change is above 5% and beyond the noise"),
        ("before", "once", "too few runs to tell for 9 of 10 rows; 2 moved by more than 5%"),
        ("once", "once", "Too few runs to tell"),
        ("before", "level_0", "After: level 0 has no shapes"),
        ("before", "950", "Different chips: 910B before, 950 after"),
        ("before", "other", "no kernel in common"),
        ("empty", "before", "Before: no kernel ran"),
        ("empty", "empty", "Nothing can be compared"),
        (".", "after", "Before: 10 runs are pooled"),
    ],
)
def test_it_says_what_its_reader_must_know(before, after, words):
    result = cli("diff", before, after)
    assert result.exit_code == 0
    assert words in result.stdout
    assert not any(text in result.stdout for text in ("nan", "inf", "None", "\x1b"))
    notes = json.loads(cli("diff", before, after, "--json").stdout)["notes"]
    assert all(note[1:] in result.stdout for note in notes)


def test_untested_rows_are_not_called_the_same(tmp_path):
    for name, ns in (("quick", 1000), ("slow", 2000)):
        bench = Bench()
        for size in range(1, 21):
            bench.run("gemm", ns)
            bench.run("attention", 1000, (size,))
        bench.npu.save(tmp_path / name)
    lines = cli("diff", tmp_path / "quick", tmp_path / "slow").stdout.splitlines()
    assert lines[:2] == [
        "1 slower; 1 the same.",
        "There are too few runs to tell for 20 of 22 rows.",
    ]


def test_the_headline_does_not_deny_what_the_totals_show(tmp_path):
    for name, ns in (("old", 100_000), ("new", 300_000)):
        bench = Bench()
        for each in [5000] * 19 + [ns + 5000]:
            bench.run("gemm", each)
        bench.npu.save(tmp_path / name)
    result = cli("diff", tmp_path / "old", tmp_path / "new")
    assert result.stdout.startswith("Kernel time moved by +100.0%, but no row")


def test_a_longer_run_passes_and_is_called_so(tmp_path):
    for name, turns in (("short", 20), ("long", 100)):
        bench = Bench()
        for kernel in ["gemm", "cast"] * turns:
            bench.run(kernel, 5000)
        bench.npu.save(tmp_path / name)
    result = cli("diff", tmp_path / "short", tmp_path / "long", "--fail-above", 5)
    assert result.exit_code == 0
    assert result.stdout.startswith("The runs differ in length. For equal work, no change")


@pytest.mark.parametrize("steps", [3, 4, 8])
def test_a_slow_host_fails_the_gate_however_few_the_steps(tmp_path, steps):
    for name, pause in (("old", 0), ("new", 30_000)):
        bench = Bench()
        for step in range(steps):
            with bench.reporter.step(1, step):
                for _ in range(20):
                    bench.npu.advance(pause)
                    bench.run("gemm", 10_000)
            bench.npu.synchronize()
        bench.npu.save(tmp_path / name)
    result = cli("diff", tmp_path / "old", tmp_path / "new", "--fail-above", 10)
    assert result.exit_code == 1
    assert ("idle per kernel" in result.stdout) == (steps < 8)


def test_a_slow_rank_is_named_though_each_kernel_ran_seldom(tmp_path):
    kernels = {(f"k{number}", 8): 10_000 for number in range(10)}
    for rank in range(4):
        factors = dict.fromkeys(kernels, 2) if rank == 2 else None
        benchmark(rank, 3, kernels=kernels, rank=rank).save(tmp_path / "old" / str(rank))
        benchmark(rank + 9, 3, 0.03, factors, kernels, rank=rank).save(tmp_path / "new" / str(rank))
    report = cli("diff", tmp_path / "old", tmp_path / "new", "--top", 30).stdout
    assert report.count(" on rank 2 ") == report.count(" on rank ") == 10
    assert "No change" not in report


def test_damage_is_put_down_to_its_run():
    assert cli("diff", "before", "damaged").stderr.startswith("mscodec: warning: after: ")
