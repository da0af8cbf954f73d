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
        ("before once --fail-above 10", 0),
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


def test_damage_is_put_down_to_its_run():
    assert cli("diff", "before", "damaged").stderr.startswith("mscodec: warning: after: ")
