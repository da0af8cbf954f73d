"""The L2 cache's counters and the samples of the cores, packed by hand."""

import csv
import struct

import pytest
from export.traces import drawn
from scenes import EPOCH, Scene, rows, tick

import mscodec as ms
from mscodec import records as r

from support import cli

STARS_EVENTS = "0xF6,0xFB,0xFC,0xBF,0x90,0x91,0x9C,0x9D"


def exported(scene, name):
    cli("export", scene.save(), "-o", scene.path.parent / "out")
    with (scene.path.parent / "out" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def cache_scene(folder, events=STARS_EVENTS, platform=5):
    return Scene(folder, platform=platform, sample={"l2CacheTaskProfilingEvents": events})


def cache_record(scene, task, *counts):
    data = struct.pack("<HHH2x8Q", 0, 1, task, *counts, *[0] * (8 - len(counts)))
    scene.writer.write(data, "device", "l2_cache")


@pytest.mark.parametrize("first_has_a_record", [True, False])
def test_after_a_wrap_each_record_finds_its_kernel(tmp_path, first_has_a_record):
    scene = cache_scene(tmp_path)
    for batch, kind in enumerate(["KERNEL_AICORE", "MEMCPY_ASYNC", "KERNEL_AIVEC"]):
        scene.launch(1000 * batch + 100, f"op{batch}", 7, kind=r.RuntimeTaskType[kind])
        scene.run(1000 * batch + 200, 1000 * batch + 300, 7)
        scene.host_flip(1000 * batch + 900, batch + 1)
        scene.device_flip(1000 * batch + 900, batch + 1)
    if first_has_a_record:
        cache_record(scene, 7, 9, 60, 40, 9, 20, 5, 10)
    cache_record(scene, 7, 9, 2, 1, 9, 1, 1, 1)
    expected = [("op0", 200, 100, 0.25, 0.1), ("op2", 2200, 3, 2 / 3, 1 / 3)]
    names = "name", "start", "requests", "hit_rate", "victim_rate"
    assert rows(scene.load(strict=True).l2_cache, *names) == expected[not first_has_a_record :]
    window = ms.load(scene.path, start=EPOCH + 2000)
    assert rows(window.l2_cache, *names) == expected[1:]
    points = drawn(window, tmp_path / "t.pftrace", layers="l2_cache").counters
    assert [value for *_, value in points] == pytest.approx([2 / 3, 1 / 3])
    assert exported(scene, "l2_cache")[-1]["Victim Rate"] == "0.333333"


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    ("platform", "events", "rates", "cells"),
    [
        (1, "0x5b,0x59,0x5c", (0.25, 0.5), ("0.25", "0.5")),
        (4, "0x78,0x79,0x71,0x6a", (0, 0.4), ("0.0", "0.4")),
        (7, "0xfb,0xfc,0x90,0x91", (0.4, None), ("N/A", "N/A")),
        (5, "0x9c,0x90,0x91,0xfb,0xfc", (None, None), ("N/A", "0.0")),
        (5, "", (None, None), ("N/A", "N/A")),
    ],
)
def test_each_chip_has_its_events(tmp_path, platform, events, rates, cells):
    scene = cache_scene(tmp_path, events, platform)
    cache_record(scene, 7, 10, 40, 20)
    found = rows(scene.load().l2_cache, "name", "start_ns", "hit_rate", "victim_rate")
    assert found == [(None, None, *rates)]
    (line,) = exported(scene, "l2_cache")
    assert (line["Hit Rate"], line["Victim Rate"]) == cells and "Op Name" not in line


def test_the_950_has_its_cache_counters_in_socpmu(tmp_path):
    scene = cache_scene(tmp_path, "0x00,0x81,0x82,0x83,0x74,0x75", 15)
    for place, task in enumerate([7, 0x10007]):
        scene.launch(100 + 20 * place, f"op{place}", task, stream=9)
        for end in (0, 1):
            count = 2 * place + end
            scene.note(r.WideStarsLog, 200 + count, task_id=task, function=end, counter=count)
    for kind in (2, 1, 4):
        data = struct.pack("<6xH2xHI8Q", kind, 0, 0x10007, 100, 1, 2, 3, 4, 5, 0, 0)
        scene.writer.write(data, "device", "socpmu")
    found = rows(scene.load(strict=True).l2_cache, "name", "stream", "task", "hits", "victims")
    assert found == [("op1", 9, 0x10007, 85, 9)]


def sampled_scene(folder, platform, metrics, events, **settings):
    sample = {"ai_core_profiling_mode": "sample-based"}
    for side in ("ai_core", "aiv"):
        sample |= {f"{side}_metrics": metrics, f"{side}_profiling_events": events}
    return Scene(folder, platform=platform, sample=sample | settings)


def core_sample(scene, time, core, cycles, *counts, mode=1, tag="ffts_profile"):
    slots = 10 if scene.writer.settings.platform == 15 else 8
    values = *counts, *[0] * (slots - len(counts)), cycles, tick(time), slots, core
    scene.writer.write(struct.pack(f"<B7x{slots + 2}QBB6x", mode, *values), "device", tag)


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    ("platform", "events", "cube", "vector"),
    [
        (5, "0x8,0xa", 24, 25),
        (15, "0x501,0x301", 35, 36),
        (7, "0x8,0xa", 0, 1),
        (4, "0x8,0xa", 3, 3),
    ],
)
def test_samples_of_both_kinds_of_core(tmp_path, platform, events, cube, vector):
    scene = sampled_scene(tmp_path, platform, "PipeUtilization", events)
    tags = ("aicore", "aiVectorCore") if platform == 4 else ("ffts_profile",) * 2
    core_sample(scene, 1000, cube, 100, 10, 50, tag=tags[0])
    core_sample(scene, 1000, vector, 0, 10, tag=tags[1])
    core_sample(scene, 2000, cube, 77, mode=0, tag=tags[0])
    core_sample(scene, 3000, cube, 300, 30, 30, tag=tags[0])
    core_sample(scene, 1000, vector, 10, 5, tag=tags[1])
    profile = scene.load()
    names = "core_kind", "core_id", "utilization", "vec_ratio", "mte2_ratio"
    assert sorted(rows(profile.core_samples, *names), key=lambda row: row[0]) == [
        ("cube", cube, None, 0.1, None),
        ("cube", cube, 15, 0.1, None),
        ("vector", vector, None, 0, None),
        ("vector", vector, None, 0.5, None),
    ]
    assert sorted(rows(profile.core_samples, "time_ns")) == [EPOCH + 1000] * 3 + [EPOCH + 3000]
    assert ("malformed", 1) in rows(profile.problems, "kind", "count")
    late = ms.load(scene.path, start=EPOCH + 2500).core_samples
    assert rows(late, "utilization", "mac_ratio") == [(15, 0.1)]
    core, mean = exported(scene, "ai_core_utilization")
    assert (core["Core ID"], core["mac_ratio"], mean["mac_ratio"]) == (f"Core{cube}", "0.2", "0.2")
    last = ["icache_miss_rate", *["fixpipe_ratio"] * (platform == 15), "memory_bound"]
    assert list(core)[-len(last) :] == last


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(("time", "cycles"), [(2**58, 100), (3000, 2**63 + 5)])
def test_a_corrupt_core_sample_costs_that_sample(tmp_path, time, cycles):
    scene = sampled_scene(tmp_path, 5, "PipeUtilization", "0x8")
    for sample in [(1000, 0, 100), (2000, 0, 100), (time, 0, cycles), (4000, 0, 100)]:
        core_sample(scene, *sample, 50)
    core_sample(scene, 5000, 0, 200, 50)
    profile = scene.load()
    # The cycles of the third row cover only half of the time since the second.
    assert rows(profile.core_samples, "time_ns", "utilization", "vec_ratio") == [
        (EPOCH + 1000, None, 0.5),
        (EPOCH + 2000, 10, 0.5),
        (EPOCH + 4000, None, 0.5),
        (EPOCH + 5000, 20, 0.25),
    ]
    assert ("malformed", 1) in rows(profile.problems, "kind", "count")


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_a_wrapped_count_costs_its_record_unless_its_slot_is_unused(tmp_path):
    scene = sampled_scene(tmp_path / "a", 5, "PipeUtilization", "0x8")
    core_sample(scene, 1000, 0, 100, 2**64 - 5)
    core_sample(scene, 2000, 0, 100, 50, 2**64 - 5)
    profile = scene.load()
    assert rows(profile.core_samples, "utilization", "vec_ratio") == [(10, 0.5)]
    assert ("malformed", 1) in rows(profile.problems, "kind", "count")

    scene = cache_scene(tmp_path / "b")
    for task, count in enumerate([2**64 - 5, 60]):
        scene.launch(1000 * task + 100, f"op{task}", task)
        scene.run(1000 * task + 200, 1000 * task + 300, task)
        cache_record(scene, task, 9, count, 40)
    profile = scene.load()
    assert rows(profile.l2_cache, "name", "requests") == [("op1", 100)]
    assert rows(profile.problems, "kind", "count") == [("malformed", 1)]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_many_samples_of_both_kinds_keep_their_own_counts(tmp_path):
    scene = sampled_scene(tmp_path, 5, "PipeUtilization", "0x8", aiv_profiling_events="0x9")
    numbers = range(40_000)
    for i in numbers:
        core_sample(scene, 1000 + i, 30 * (i % 3 == 0), 2**16, i)
    assert rows(scene.load().core_samples, "vec_ratio", "scalar_ratio") == [
        (i / 2**16, None) if i % 3 else (None, i / 2**16) for i in numbers
    ]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_vector_cores_have_their_own_events(tmp_path):
    scene = sampled_scene(tmp_path, 5, "PipeUtilization", "0x8", aiv_profiling_events="0x9,0x8")
    for core in (30, 0):
        core_sample(scene, 1000, core, 100, 10, 50)
    assert rows(scene.load().core_samples, "vec_ratio", "scalar_ratio") == [(0.5, 0.1), (0.1, None)]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_the_910b_weighs_and_orders_its_samples_differently(tmp_path):
    scene = sampled_scene(tmp_path / "a", 5, "MemoryUB", "0x43,0x44")
    core_sample(scene, 1000, 0, 1000, 2**20, 2**20)
    line = exported(scene, "ai_core_utilization")[0]
    assert [line[f"ub_{way}_bw_vector(GB/s)"] for way in ("read", "write")] == [
        "31250.0",
        "15625.0",
    ]
    scene = sampled_scene(tmp_path / "b", 5, "Memory", "0xf")
    core_sample(scene, 1000, 0, 1000)
    header = list(exported(scene, "ai_core_utilization")[0])
    assert [name[:2] for name in header[-4:]] == ["l2", "l2", "ma", "ma"]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize("suffix", [".json", ".pftrace"])
def test_each_core_and_their_mean_are_drawn(tmp_path, suffix):
    scene = sampled_scene(tmp_path, 5, "PipeUtilization", "0x8")
    for time in (1000, 2000):
        for core, cycles in [(0, 100), (1, 300), (30, 900)]:
            core_sample(scene, time, core, cycles)
    points = drawn(scene.load(), tmp_path / f"t{suffix}", layers="cores").counters
    expected = [("Average", 20), ("Core 0", 10), ("Core 1", 30), ("Average", 90), ("Core 30", 90)]
    assert [(name.split(" Util")[0], value) for _, name, _, value in points] == expected
