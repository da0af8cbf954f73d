"""Results on captures whose shape makes the plain way too slow."""

import numpy as np
import pytest
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec._columns.gather import take
from mscodec._columns.search import SpanIndex


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("disorder", [0, 5, 200])
def test_a_tick_finds_its_span_however_deep_the_nest(disorder, closed):
    random = np.random.default_rng(disorder)
    # Three nests on each of two threads. With disorder, spans also cross and stand side by side.
    depth, nest = np.tile(np.arange(600), 3), np.arange(3).repeat(600)
    begin = 1 + 3000 * nest + 2 * depth
    end = 3000 * (nest + 1) - 2 * depth - random.integers(disorder + 1, size=len(depth))
    thread = random.integers(2, size=len(depth), dtype=np.int32)
    index = SpanIndex(begin.astype(np.uint64), end.astype(np.uint64), thread, 2, closed=closed)
    ticks = random.permutation(9100)
    threads = random.integers(2, size=len(ticks), dtype=np.int32)
    expected = [
        np.flatnonzero((thread == own) & (begin - closed < at) & (at <= end)).max(initial=-1)
        for at, own in zip(ticks, threads, strict=True)
    ]
    assert take(index.rows, index.find(ticks.astype(np.uint64), threads)).tolist() == expected


def add_collective(scene, launched, ran, task, **transfer):
    scene.collective(launched, "hcom_allReduce_", [(task, 1, transfer)])
    scene.run(ran, ran + 50, task)


def test_a_window_numbers_the_collectives_of_many_threads(tmp_path):
    scene = Scene(tmp_path)
    for task in range(40):
        scene.thread = 1000 - task
        add_collective(scene, 100 * task + 1, 10_000 + 100 * task, task)
        scene.thread = 2000 + task  # at the same time, but no collective
        scene.launch(100 * task + 2, "op", task, stream=2)
        scene.run(5000 + 100 * task, 5050 + 100 * task, task, stream=2)
    names = rows(scene.load(start="13000ns", end="13300ns").communication_ops, "name")
    assert [name.split("_")[-2] for name in names] == ["30", "31", "32"]


def test_a_window_names_its_tasks_after_more_flips_than_a_key_counts(tmp_path):
    scene = Scene(tmp_path)
    for number in range(0x10000 + 10):
        time = 100 * number
        if number % 0x10000 < 10:
            scene.launch(time + 1, f"op{number}", 200)
            scene.run(time + 30, time + 40, 200)
        scene.host_flip(time + 50, 0xFFFF, 0xFFFF)
        scene.device_flip(time + 50, 0xFFFF, 0xFFFF)
    assert rows(scene.load(end="250ns").operators, "name") == ["op0", "op1", "op2"]


def test_each_link_type_has_its_own_totals(tmp_path):
    scene = Scene(tmp_path)
    for task, (link, size) in enumerate([(2, 100), (0, 50), (2, 300), (1, 1000), (0, 150)]):
        add_collective(
            scene, 100 * task + 1, 1000 * (task + 1), task, link_type=link, data_size=size
        )
    links = scene.load().summary()["captures"][0]["links"]
    assert [(row["link_type"], row["count"], row["bytes"]) for row in links] == [
        (ms.records.LinkType(link).name, count, size)
        for link, count, size in [(1, 1, 1000), (2, 2, 400), (0, 2, 200)]
    ]


def test_ranks_wait_only_for_those_of_their_own_run(tmp_path):
    for run in range(5):
        for rank in range(3):
            scene = Scene(tmp_path / f"{run}-{rank}", start_ns=EPOCH + run * 10**10)
            for task in range(2):
                delay = 10 * (run + 1) if rank == run % 3 else 0
                add_collective(scene, 100 * task + 1, 1000 * (task + 1) + delay, task)
            scene.save()
    summary = ms.load(tmp_path).summary()
    assert [row["ranks"] for row in summary["collectives"]] == [3] * 10
    devices = [capture["devices"][0] for capture in summary["captures"]]
    assert [(row["arrived_last"], row["kept_waiting_ns"]) for row in devices] == [
        (2, 20 * (run + 1)) if rank == run % 3 else (0, 0) for run in range(5) for rank in range(3)
    ]
