"""`diff` finds the causes that were planted on the fake NPU, and nothing else."""

import random
import statistics
from itertools import pairwise

import pytest
from scenes import rows
from tuning import KERNELS, Bench, benchmark

import mscodec as ms
from mscodec.runtime import Group

from support import SAMPLE, shared_captures

SLOW = ("softmax", 1024)
STEP = "step of model 1"


def changes(table):
    """All rows but those that are the same, as {(name, first dim): verdict}."""
    found = rows(table, "name", "input_shapes", "verdict")
    return {(n, s[0][0]) if s else n: verdict for n, s, verdict in found if verdict != "same"}


def training(
    folder, seed, *, steps=12, ranks=2, host_ns=0, link_ns=300_000, gemm_ns=400_000, slow=None
):
    """Each step waits for its input, computes, and then reduces. Rank `slow` computes slowly."""
    rng, benches = random.Random(seed), [Bench(rank=rank) for rank in range(ranks)]
    world = Group("world", [bench.npu for bench in benches])

    def noisy(ns):
        return round(ns * rng.lognormvariate(0, 0.01))

    for step in range(steps):
        for bench in benches:
            bench.npu.advance(noisy(100_000 + host_ns))
        with_steps = [bench.reporter.step(1, step) for bench in benches]
        for own in with_steps:
            own.__enter__()
        tasks = [
            bench.run("gemm", noisy(gemm_ns) * (1 + (rank == slow)), (64, 64))
            for rank, bench in enumerate(benches)
        ]
        parts = world.run("AllReduce", count=1024, after=tasks, duration_ns=noisy(link_ns))
        for bench, part, own in zip(benches, parts, with_steps, strict=True):
            bench.npu.wait(part.last)
            own.__exit__(None, None, None)
            bench.npu.synchronize()
    for rank, bench in enumerate(benches):
        bench.npu.save(folder / f"rank_{rank}")
    return folder


@pytest.mark.parametrize("seed", range(5))
def test_one_kernel_slower_at_one_shape(seed):
    before, after = benchmark(seed), benchmark(seed + 100, factors={SLOW: 1.15})
    table = ms.diff(before, after)
    assert changes(table) == {SLOW: "slower"}
    assert changes(ms.diff(after, before)) == {SLOW: "faster"}
    runs = [
        [
            row["duration_ns"]
            for row in ms.load(npu).operators.to_pylist()
            if (row["name"], row["input_shapes"][0][0]) == SLOW
        ]
        for npu in (before, after)
    ]
    old, new = map(statistics.median, runs)
    row = table.to_pylist()[0]
    assert (row["before_median_ns"], row["after_median_ns"]) == (old, new)
    assert (row["before_count"], row["after_count"]) == (20, 20)
    assert row["change"] == pytest.approx(new / old - 1)
    assert row["effect_ns"] == sum(runs[1]) - sum(runs[0])


def noisy_tables(noise, runs, count):
    profiles = [ms.load(benchmark(seed, runs, noise, pause=30_000)) for seed in range(count + 1)]
    return [ms.diff(*pair) for pair in pairwise(profiles)]


@pytest.mark.parametrize("noise", [0.01, 0.04])
def test_noise_alone_is_no_change(noise):
    assert [changes(table) for table in noisy_tables(noise, 20, 30)] == [{}] * 30


def test_noise_far_above_the_threshold_is_seldom_taken_for_a_change():
    """The level is one comparison in a hundred. With no test, all of them would show a change."""
    tables = noisy_tables(0.3, 12, 100)
    assert all("within the noise" in table["note"].to_pylist() for table in tables)
    assert sum(bool(changes(table)) for table in tables) <= 3


def test_many_kernels_raise_the_bar():
    kernels = {(f"k{number}", 8): 10_000 for number in range(400)}
    table = ms.diff(*(benchmark(seed, 12, 0.2, kernels=kernels) for seed in (1, 2)))
    assert changes(table) == {}


@pytest.mark.parametrize(
    "path", [*shared_captures("910b-2026-*"), *shared_captures("910b-2026-*", more=True)]
)
def test_the_halves_of_a_real_capture_are_alike(path):
    starts = ms.load(path).operators["start_ns"].to_pylist()
    middle = sorted(starts)[len(starts) // 2]
    table = ms.diff(ms.load(path, end=middle), ms.load(path, start=middle))
    often = {row[0] for row in rows(table, "verdict", "before_count") if row[1] > 5}
    assert often == {"same"}
    assert set(table["verdict"].to_pylist()) <= {"same", None}


def test_changes_are_ranked_by_their_effect_on_the_total():
    factors = {("add", 256): 3, ("matmul", 1024): 0.8, ("softmax", 8192): 1.1}
    factors["matmul", 8192] = 1.04
    before, after = benchmark(0, noise=0.005), benchmark(1, noise=0.005, factors=factors)
    assert list(changes(ms.diff(before, after)).items()) == [
        (("softmax", 8192), "slower"),
        (("matmul", 1024), "faster"),
        (("add", 256), "slower"),
    ]
    assert list(changes(ms.diff(before, after, threshold=3))) == list(factors)[::-1]
    assert list(changes(ms.diff(before, after, threshold=50))) == [("add", 256)]


def test_a_kernel_with_two_speeds_has_not_changed_when_its_median_jumps():
    def run(quick, slow, factor):
        bench = Bench()
        for ns in [2000] * quick + [8000] * slow:
            bench.run("k", ns * factor)
        return bench.npu

    (row,) = ms.diff(run(101, 99, 1), run(99, 101, 1.02), name="k", exclude="idle").to_pylist()
    assert row["change"] > 3
    assert row["p_value"] < 0.001
    assert row["verdict"] == "same"


def test_added_and_removed():
    fused = {key: ns for key, ns in KERNELS.items() if key != SLOW} | {("fused", 1024): 4000}
    table = ms.diff(benchmark(0, noise=0), benchmark(0, noise=0, kernels=fused))
    assert changes(table) == {SLOW: "removed", ("fused", 1024): "added"}
    removed, added = table.to_pylist()[:2]
    assert removed["after_median_ns"] is removed["change"] is added["before_median_ns"] is None
    assert removed["effect_ns"] <= -20 * 22_480 < 20 * 4000 <= added["effect_ns"]
    assert ("idle per kernel", "other kernels ran") in rows(table, "name", "note")


@pytest.mark.parametrize("runs", [1, 2, 5])
def test_too_few_runs_to_tell(runs):
    table = ms.diff(benchmark(0, runs, 0), benchmark(0, runs, 0, factors={SLOW: 2}), exclude="idle")
    assert changes(table) == {SLOW: None}
    assert set(rows(table, "note", "p_value")) == {("too few runs to tell", None)}


def test_one_run_says_nothing_of_its_noise():
    table = ms.diff(benchmark(0, 300, kernels={SLOW: 1000}), benchmark(0, 1, kernels={SLOW: 9000}))
    assert changes(table) == {SLOW: None}


def test_shapes_that_ran_once_do_not_hide_a_change():
    def run(ns):
        bench = Bench()
        for size in range(1, 300):
            bench.run("attention", 5000, (size,))
        for _ in range(6):
            bench.run("gemm", ns, (8,))
        return bench.npu

    assert changes(ms.diff(run(1000), run(1200))) == {("gemm", 8): "slower"}


def test_warm_up_and_flushes_are_left_out():
    def run(cold_ns, flush_ns):
        bench = Bench()
        for number in range(30):
            bench.run("flush_l2", flush_ns)
            bench.run("gemm", cold_ns if number < 20 else 5000)
        return bench.npu

    before, after = run(9000, 50_000), run(20_000, 70_000)
    assert changes(ms.diff(before, after)) == {"flush_l2": "slower", "gemm": "slower"}
    table = ms.diff(before, after, warmup=20, exclude="flush")
    assert changes(table) == {}
    assert ("gemm", 10) in rows(table, "name", "after_count")


def test_a_kernel_is_followed_to_another_core_and_by_its_type():
    def run(name, ns, kind):
        bench = Bench()
        for _ in range(10):
            bench.run(name, ns, (8,), op_type="Gelu", kind=kind)
        return bench.npu

    before = run("gelu_1", 9000, ms.TaskType.AI_VECTOR_CORE)
    table = ms.diff(before, run("gelu_1", 5000, ms.TaskType.AI_CORE))
    assert changes(table) == {("gelu_1", 8): "faster"}
    renamed = run("gelu_2", 5000, ms.TaskType.AI_CORE)
    assert changes(ms.diff(before, renamed, by_type=True)) == {"Gelu": "faster"}
    with pytest.warns(ms.CaptureWarning, match="no kernel in common"):
        assert set(changes(ms.diff(before, renamed)).values()) == {"added", "removed"}


def test_a_slow_host_without_steps():
    small = {key: ns for key, ns in KERNELS.items() if key[1] == 256}
    before, after = (benchmark(ns, 40, kernels=small, pause=ns) for ns in (20_000, 40_000))
    table = ms.diff(before, after)
    assert changes(table) == {"idle per kernel": "slower"}
    assert table["effect_ns"][0].as_py() == pytest.approx(120 * 20_000, rel=0.05)


def test_waiting_longer_because_of_a_faster_kernel_is_no_slowdown():
    def run(ns):
        bench = Bench()
        for _ in range(40):
            bench.run("gemm", ns)
            bench.npu.advance(100_000)
        return bench.npu

    table = ms.diff(run(80_000), run(40_000))
    assert changes(table) == {"gemm": "faster"}
    assert ("idle per kernel", "little effect on the total") in rows(table, "name", "note")


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ({}, set()),
        ({"host_ns": 200_000}, {f"idle per {STEP}"}),
        ({"gemm_ns": 500_000}, {("gemm", 64), STEP}),
        (
            {"link_ns": 500_000},
            {"hcom_allReduce_ 1024 FP16", f"exposed communication per {STEP}", STEP},
        ),
    ],
)
def test_what_slowed_a_step(tmp_path, cause, expected):
    table = ms.diff(training(tmp_path / "old", 0), training(tmp_path / "new", 1, **cause))
    assert changes(table) == dict.fromkeys(expected, "slower")
    added = sum(cause.values()) - {"gemm_ns": 400_000, "link_ns": 300_000}.get(*cause or [0], 0)
    effects = table["effect_ns"].to_pylist()[: len(expected)]
    assert effects == pytest.approx([2 * 12 * added] * len(expected), rel=0.1)


def test_a_step_on_many_ranks_is_one_sample_and_repeats_are_more(tmp_path):
    for repeat in range(3):
        training(tmp_path / "old" / str(repeat), repeat, steps=3, ranks=4)
        training(tmp_path / "new" / str(repeat), repeat + 9, steps=3, ranks=4, gemm_ns=600_000)

    def found(*path):
        table = ms.diff(*(tmp_path.joinpath(side, *path) for side in ("old", "new")))
        return {row[0]: row[1:] for row in rows(table, "name", "after_count", "verdict")}

    once, thrice = found("0"), found()
    assert (once["gemm"], once[STEP]) == ((12, "slower"), (3, None))
    assert (thrice["gemm"], thrice[STEP]) == ((36, "slower"), (9, "slower"))


@pytest.mark.parametrize("ranks", [2, 4])
def test_a_slow_rank_is_named_and_waiting_for_it_is_not_communication(tmp_path, ranks):
    old = training(tmp_path / "old", 0, ranks=ranks)
    new = training(tmp_path / "new", 1, ranks=ranks, slow=1)
    for runs, verdict in (((old, new), "slower"), ((new, old), "faster")):
        found = rows(ms.diff(*runs), "name", "rank", "after_count", "verdict")
        changed = [row for row in found if row[-1] != "same"]
        assert changed == [(STEP, None, 12, verdict), ("gemm", 1, 12, verdict)]
        assert ("gemm", None, 12 * (ranks - 1), "same") in found


def test_more_steps_are_no_change(tmp_path):
    runs = training(tmp_path / "old", 0, steps=10), training(tmp_path / "new", 1, steps=60)
    for warmup in (0, 4):
        assert changes(ms.diff(*runs, warmup=warmup)) == {}
        assert changes(ms.diff(*runs[::-1], warmup=warmup)) == {}


def test_level_0_is_matched_by_name():
    small = {key: ns for key, ns in KERNELS.items() if key[1] == 1024}
    before, after = benchmark(0, kernels=small), benchmark(1, 20, 0.03, {SLOW: 1.2}, small, level=0)
    with pytest.warns(ms.CaptureWarning, match="matched by name"):
        assert changes(ms.diff(before, after)) == {"softmax": "slower"}


def test_different_chips_are_named():
    with pytest.warns(ms.CaptureWarning, match="different chips: 910B before, 950 after"):
        assert changes(ms.diff(benchmark(0), benchmark(1, chip="950"))) == {}


def test_no_kernels():
    with pytest.warns(ms.CaptureWarning) as caught:
        table = ms.diff(benchmark(0, 0), benchmark(0, 0))
    assert "before: no kernel ran" in str(caught[-1].message)
    assert not table.num_rows
    assert table.schema == ms.diff(SAMPLE, SAMPLE).schema


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize("path", [*shared_captures(), *shared_captures(more=True)])
def test_a_capture_equals_itself_and_any_two_can_be_compared(path):
    profile = ms.load(path)
    assert set(rows(ms.diff(profile, profile), "verdict", "change")) <= {("same", 0)}
    assert "nan" not in str(rows(ms.diff(profile, SAMPLE), "change", "p_value"))


@pytest.mark.parametrize(
    "wrong",
    [
        *({"threshold": value} for value in (-1, float("nan"), float("inf"), "5", None, True)),
        *({"warmup": -1}, {"name": [3]}, {"exclude": b"a"}, {"by_type": "no"}, {"after": 3}),
    ],
    ids=str,
)
def test_wrong_arguments(wrong):
    with pytest.raises(ms.UsageError):
        ms.diff(**{"before": SAMPLE, "after": SAMPLE, **wrong})
