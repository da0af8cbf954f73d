"""`kernel_stats` against plain statistics of the operators, and against what was planted."""

import statistics
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from scenes import rows
from tuning import KERNELS, Bench, benchmark

import mscodec as ms
from mscodec.analysis._kernels.samples import Samples

from support import SAMPLE, shared_captures

MIX = ms.TaskType.MIX_AIC
PIPES = ("vec", "mac", "scalar", "mte1", "mte2", "mte3", "fixpipe")


def is_pipe(column):
    name = column.removeprefix("aic_").removeprefix("aiv_")
    return name in [f"{pipe}{exe}_ratio" for pipe in PIPES for exe in ("", "_exe")]


def key(row):
    return row["capture"], row["name"], row["op_type"], str(row["input_shapes"])


def assert_plain_statistics(profile):
    # At level 0 `operators` has no task type, so `tasks` tells cores and AI CPUs apart.
    ids = ("capture", "device", "stream", "task", "context", "start_ns")
    types = {row[:-1]: row[-1] for row in rows(profile.tasks, *ids, "task_type")}
    groups = defaultdict(list)
    for row in profile.operators.to_pylist():
        groups[(*key(row), types[tuple(map(row.get, ids))])].append(row)
    found = [row for row in profile.kernel_stats().to_pylist() if row["op_type"] or row["name"]]
    named = {(*key(row), row["task_type"]): row for row in found}
    assert len(named) == len(found)
    assert groups
    for label, runs in groups.items():
        row, ns = named[label], [run["duration_ns"] for run in runs]
        assert (row["count"], row["total_ns"]) == (len(ns), sum(ns))
        assert (row["min_ns"], row["max_ns"]) == (min(ns), max(ns))
        expected = {"mean_ns": statistics.mean(ns), "median_ns": statistics.median(ns)}
        if len(ns) > 1:
            cuts = statistics.quantiles(ns, n=100, method="inclusive")
            expected |= {f"p{p}_ns": cuts[p - 1] for p in (25, 75, 90, 99)}
            expected["std_ns"] = statistics.stdev(ns)
            assert row["spread"] == pytest.approx((cuts[74] - cuts[24]) / cuts[49])
        else:
            assert row["std_ns"] is row["spread"] is None
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.501)
        for column in filter(is_pipe, runs[0]):
            known = [run for run in runs if run[column] is not None]
            time = sum(run["duration_ns"] for run in known)
            mean = sum(run[column] * run["duration_ns"] for run in known) / time if known else None
            assert row.get(column) == pytest.approx(mean)


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    "path",
    [
        SAMPLE,
        *shared_captures("910b-*"),
        *shared_captures("310b-2024-one-kernel"),
        *shared_captures("made-[rh][dw]*"),
        *shared_captures("910b-*", more=True),
        *shared_captures("made-950", more=True),
        *shared_captures("made-cluster", more=True),
    ],
)
def test_the_figures_are_those_of_the_operators(path):
    assert_plain_statistics(ms.load(path))


def test_shapes_far_apart_are_kept_apart_and_the_longest_come_first():
    profile = ms.load(benchmark(0))
    assert_plain_statistics(profile)
    stats = profile.kernel_stats()
    expected = sorted(KERNELS.items(), key=lambda item: -item[1])
    assert rows(stats, "name", "input_shapes") == [(n, [[s, s], [s]]) for (n, s), _ in expected]
    assert stats["median_ns"].to_pylist() == pytest.approx([ns for _, ns in expected], rel=0.03)
    assert sum(stats["share"].to_pylist()) == pytest.approx(1)


def test_shapes_differ_however_their_dims_are_split():
    bench = Bench()
    many = [(1,)] * 6
    shapes = [[(2, 3)], [(2,), (3,)], [(3,), (2,)], [(), (2, 3)], [(-1, 3)], [*many, (2,)], many]
    for place, own in enumerate(shapes):
        for _ in range(2):
            bench.run("k", 9000 - 1000 * place, *own)
    found = rows(ms.load(bench.npu).kernel_stats(), "input_shapes", "count")
    assert found == [([list(shape) for shape in own], 2) for own in shapes]


def test_warm_up_is_skipped_for_each_shape_on_each_device():
    bench = Bench(devices=2)
    for device in (0, 1):
        for size in (8, 64):
            for ns in (50_000, 30_000, 1000 * size, 1000 * size):
                bench.run(f"k{size // 64}", ns, (size,), op_type="K", device=device)
    bench.run("once", 1000)
    profile = ms.load(bench.npu)
    found = rows(profile.kernel_stats(warmup=2), "name", "count", "min_ns", "max_ns")
    assert found == [("k1", 4, 64_000, 64_000), ("k0", 4, 8000, 8000)]
    found = rows(profile.kernel_stats(warmup=2, by_type=True), "name", "input_shapes", "total_ns")
    assert found == [("K", None, 4 * 72_000)]
    assert rows(ms.load(bench.npu, device=1).kernel_stats("k0", warmup=3), "count") == [1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exclude": "FLUSH"}, ["gemm", "gemm_tail", "x[0]"]),
        ({"exclude": ["zeros*", "tail"]}, ["gemm", "x[0]"]),
        ({"name": "g*m", "exclude": "tail"}, ["gemm"]),
        ({"name": ["x[0]", "flush"]}, ["l2_flush", "x[0]"]),
    ],
)
def test_patterns_go_by_name_and_by_type(options, expected):
    bench = Bench()
    bench.run("l2_flush", 9000, op_type="ZerosLike")
    for name, ns in (("gemm", 5000), ("gemm_tail", 3000), ("x[0]", 1000)):
        bench.run(name, ns)
    stats = ms.load(bench.npu).kernel_stats(**options)
    assert stats["name"].to_pylist() == expected
    assert sum(stats["share"].to_pylist()) == pytest.approx(1)


@pytest.mark.parametrize("chip", ["910B", "950"])
def test_pipes_are_weighted_by_time(chip):
    bench = Bench(chip=chip)
    for _ in range(3):
        bench.run("gemm", 10_000, counters={"mac": 0.9, "mte2": 0.1})
    bench.run("gemm", 90_000, counters={"mac": 0.1, "mte2": 0.7})
    bench.run("gelu", 20_000, kind=ms.TaskType.AI_VECTOR_CORE, counters={"vec": 0.6, "mte3": 0.2})
    mix = {"kind": MIX, "block_dim": 2 << 16 | 24}
    bench.run("attention", 9000, counters={"mac": 0.3, "vec": 0.8}, **mix)
    bench.run("idle", 5000, counters={"mac": 0})
    profile = ms.load(bench.npu)
    assert_plain_statistics(profile)
    stats = profile.kernel_stats()
    assert stats["limiting_pipe"].to_pylist() == ["aic_mte2", "aiv_vec", "aiv_vec", None]
    assert stats["limiting_ratio"].to_pylist() == pytest.approx([0.55, 0.6, 0.8, None], abs=1e-3)
    assert rows(stats, "count")[2] == 1  # a MIX kernel's outer task is no second run


def test_a_side_that_ends_at_once_limits_nothing(tmp_path):
    bench = Bench(chip="950")
    bench.run("mm", 100_000, kind=MIX, block_dim=2 << 16 | 24, counters={"mac": 0.6, "vec": 0.9})
    (file,) = bench.npu.save(tmp_path).glob("device_0/data/ffts_profile*slice_0")
    cube, vector = sorted(
        ms.records.WideFftsProfile.unpack_many(file.read_bytes()), key=lambda r: r.core_kind
    )
    assert rows(ms.load(tmp_path).kernel_stats(), "limiting_pipe") == ["aiv_vec"]
    file.write_bytes(cube.pack() + vector.replace(end_time=vector.begin_time + 2000).pack())
    (row,) = ms.load(tmp_path).kernel_stats().to_pylist()
    assert (row["limiting_pipe"], round(row["aiv_vec_ratio"], 2)) == ("aic_mac", 0.9)


@pytest.mark.parametrize("path", shared_captures("910b-2025-one-kernel"))
def test_nonsense_counters_name_no_pipe(path):
    assert rows(ms.load(path).kernel_stats(), "limiting_pipe", "limiting_ratio") == [(None, None)]


def test_runs_in_one_folder_are_kept_apart(tmp_path):
    for name, ns, counters in (("before", 8000, None), ("after", 6000, {"mac": 0.5})):
        bench = Bench()
        bench.run("gemm", ns, counters=counters)
        bench.npu.save(tmp_path / name)
    stats = ms.load(tmp_path).kernel_stats()
    found = rows(stats, "capture", "median_ns", "limiting_pipe")
    assert [(capture.split("/")[0], *rest) for capture, *rest in found] == [
        ("after", 6000, "aic_mac"),
        ("before", 8000, None),
    ]
    with ProcessPoolExecutor(1) as pool:
        assert ms.load(tmp_path, executor=pool).kernel_stats().equals(stats)


def test_level_0_has_no_shapes_and_no_types():
    profile = ms.load(benchmark(0, runs=2, level=0))
    expected = [(name, None, None, 6) for name in ("matmul", "softmax", "add")]
    for by_type in (False, True):
        stats = profile.kernel_stats(by_type=by_type)
        assert rows(stats, "name", "op_type", "input_shapes", "count") == expected


@pytest.mark.parametrize(
    ("runs", "selection", "options", "reason"),
    [
        (0, {}, {}, "no kernel ran"),
        (2, {}, {"warmup": 2}, "no kernel is left after a warm-up of 2"),
        (2, {}, {"warmup": 10**30}, "no kernel is left"),
        (2, {}, {"name": "conv"}, "the patterns"),
        (2, {"device": 5}, {}, "no such device"),
    ],
)
def test_an_empty_table_says_why(runs, selection, options, reason):
    with pytest.warns(ms.CaptureWarning) as caught:
        stats = ms.load(benchmark(0, runs), **selection).kernel_stats(**options)
    assert reason in str(caught[-1].message)
    assert not stats.num_rows
    assert stats.schema == ms.load(benchmark(0, 1)).kernel_stats().schema


def test_any_percentiles():
    bench = Bench()
    for ns in range(1000, 12_000, 1000):
        bench.run("k", ns)
    profile = ms.load(bench.npu)
    stats = profile.kernel_stats(percentiles=[0, 10, 99.5])
    assert rows(stats, "p0_ns", "p10_ns", "p99_5_ns") == [(1000, 2000, 10_950)]
    assert "p25_ns" not in stats.column_names
    for wrong in (101, -1, float("nan")):
        with pytest.raises(ms.UsageError, match="from 0 to 100"):
            profile.kernel_stats(percentiles=[wrong])


@pytest.mark.parametrize("reach", [100, 2**62])
def test_samples_are_sorted_whatever_their_range(reach):
    rng = np.random.default_rng(0)
    group, values = rng.integers(9, size=300, dtype=np.int32), rng.integers(-reach, reach, 300)
    samples = Samples.grouped(group, values, 10)
    pairs = sorted(zip(group.tolist(), values.tolist(), strict=True))
    assert list(zip(samples.owners.tolist(), samples.values.tolist(), strict=True)) == pairs
