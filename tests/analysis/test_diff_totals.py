"""`diff` finds what a row's median misses: a change to some of its runs, or to their number."""

import random
from itertools import pairwise

import pytest
from scenes import rows
from tuning import Bench

import mscodec as ms

SIZES = {128: 5000, 512: 20_000, 1024: 60_000, 4096: 400_000}
ORDERS = {
    "size by size": lambda runs, rng: [size for size in SIZES for _ in range(runs)],
    "in turn": lambda runs, rng: list(SIZES) * runs,
    "at random": lambda runs, rng: rng.choices(list(SIZES), k=4 * runs),
}


def sweep(seed, runs, order, level=0, factors=None):
    """One kernel at four sizes. One run in fifty is disturbed."""
    bench, rng = Bench(level), random.Random(seed)
    for size in ORDERS[order](runs, rng):
        ns = SIZES[size] * (factors or {}).get(size, 1) * rng.lognormvariate(0, 0.02)
        bench.run("gemm", ns * (3 if rng.random() < 0.02 else 1), (size, size))
    return ms.load(bench.npu)


def total(profile):
    return sum(profile.operators["duration_ns"].to_pylist())


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("order", ["size by size", "in turn"])
@pytest.mark.parametrize(
    ("runs", "factors"), [(50, {4096: 3}), (10, dict.fromkeys(SIZES, 1.3)), (50, {4096: 1.3})]
)
def test_a_change_in_a_row_of_several_shapes(level, order, runs, factors):
    before, after = sweep(0, runs, order, level), sweep(1, runs, order, level, factors)
    row = ms.diff(before, after, by_type=True).to_pylist()[0]
    assert (row["verdict"], row["effect_ns"]) == ("slower", total(after) - total(before))
    assert row["change"] == pytest.approx(total(after) / total(before) - 1)
    assert ms.diff(after, before, by_type=True)["verdict"][0].as_py() == "faster"


@pytest.mark.parametrize("order", ORDERS)
def test_a_change_in_a_longer_run(order):
    table = ms.diff(sweep(0, 100, order), sweep(1, 170, order, factors={4096: 3}))
    assert rows(table, "name", "verdict")[0] == ("gemm", "slower")


def test_known_shapes_are_compared_whatever_their_order():
    before, after = sweep(0, 30, "in turn", 1), sweep(1, 30, "at random", 1, {4096: 1.3})
    assert ms.diff(before, after, by_type=True)["verdict"][0].as_py() == "slower"


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("order", ["size by size", "in turn"])
def test_noise_and_length_are_no_change(order, level):
    profiles = [sweep(seed, runs, order, level) for seed, runs in enumerate([10, 10, 15, 40, 90])]
    for before in profiles:
        for after in profiles:
            assert set(ms.diff(before, after, by_type=True)["verdict"].to_pylist()) == {"same"}


@pytest.mark.parametrize("level", [0, 1])
def test_shapes_drawn_at_random_are_seldom_taken_for_a_change(level):
    """The level is one comparison in a hundred."""
    profiles = [sweep(seed, (10, 25, 5)[seed % 3], "at random", level) for seed in range(101)]
    verdicts = [set(ms.diff(*pair)["verdict"].to_pylist()) for pair in pairwise(profiles)]
    assert sum(bool(found & {"slower", "faster"}) for found in verdicts) <= 3


def loop(turns, casts=1, setup=0):
    bench = Bench()
    for name in ["fill"] * setup + (["gemm"] + ["cast"] * casts + ["add"] * (setup > 0)) * turns:
        bench.run(name, 50_000)
    return ms.load(bench.npu)


@pytest.mark.parametrize(("casts", "verdict"), [(5, "slower"), (2, None)])
def test_a_kernel_that_runs_more_often(casts, verdict):
    columns, effect = ("name", "verdict", "note", "effect_ns"), 20 * (casts - 1) * 50_000
    found = rows(ms.diff(loop(20), loop(20, casts)), *columns)
    assert found[0] == ("cast", verdict, "ran more often", effect)
    assert {row[1] for row in found[1:]} == {"same"}
    found = rows(ms.diff(loop(20, casts), loop(20)), *columns)
    assert found[0] == ("cast", verdict and "faster", "ran less often", -effect)


def test_a_longer_run_with_the_same_setting_up_is_no_change():
    short, long = loop(20, setup=100), loop(100, setup=100)
    for table in (ms.diff(short, long), ms.diff(long, short)):
        assert set(rows(table, "verdict", "effect_ns")) == {("same", 0)}
    found = rows(ms.diff(short, loop(100, 3, setup=100)), "name", "verdict", "effect_ns")
    assert found[0] == ("cast", "slower", 200 * 50_000)
