"""A selection holds exactly those rows of a full load that lie in it."""

import random
import tracemalloc
from datetime import timedelta

import pyarrow.compute as pc
import pytest
from scenes import EPOCH, nameless, rows

import mscodec as ms
from mscodec.analysis import load

from support import SAMPLE, cli, shared_captures

TIMED = ("tasks", "operators", "communication_ops", "communication_tasks")


def within(table, low, high):
    def touches(row):
        return row["start_ns"] < high and row["start_ns"] + max(row["duration_ns"], 1) > low

    return [row for row in table.to_pylist() if touches(row)]


def assert_cut_from(full, cut, low, high):
    for name in TIMED:
        assert getattr(cut, name).to_pylist() == within(getattr(full, name), low, high), name
    assert cut.step_times.to_pylist() == within(full.step_times, low, high)
    is_inside = pc.field("start_ns") > low
    is_inside &= pc.field("start_ns") + pc.field("duration_ns") < high
    assert cut.gaps.filter(is_inside).to_pylist() == full.gaps.filter(is_inside).to_pylist()
    launchers = set(rows(cut.tasks, "connection_id"))
    shown = {row["connection_id"] for row in within(full.apis, low, high)} | launchers
    assert cut.apis.to_pylist() == [
        row for row in full.apis.to_pylist() if row["connection_id"] in shown
    ]


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training") / "run"
    assert cli("simulate", folder, "--tasks", 2000, "--steps", 5).exit_code == 0
    return folder


@pytest.mark.parametrize(
    "folder",
    [
        SAMPLE,
        *shared_captures("made-*"),
        *shared_captures("910b-2026-mix*"),
        *shared_captures("310b*kernel"),
    ],
)
def test_windows(folder):
    full, choose = load(folder), random.Random(0).choice
    starts = rows(full.tasks, "start_ns")
    for _ in range(6):
        low = choose(starts) - choose([0, 500])
        high = low + choose([501, 20_000, 300_000])
        assert_cut_from(full, load(folder, start=low, end=high), low, high)


def test_a_step(training):
    full = load(training)
    start, lasted = rows(full.steps, "start_ns", "duration_ns")[2]
    cut = load(training, step=3)
    assert rows(cut.steps, "step") == [3]
    assert cut.communication_ops.num_rows
    assert_cut_from(full, cut, start, start + lasted)


def test_several_steps(training):
    both, first, last = (load(training, step=step).tasks.to_pylist() for step in ([1, 4], 1, 4))
    assert both == first + last


@nameless
def test_a_collective_that_straddles_the_window_keeps_its_extent(scene):
    for first in (1, 3):
        scene.collective(100 * first, "op_", [(first, 1, {}), (first + 1, 1, {})])
    for task, time in enumerate((500, 600, 1000, 5000), 1):
        scene.run(time, time + 10, task)
    scene.run(2000, 2100, 9, stream=4)
    ops = scene.load(start="2us", end="3us").communication_ops
    assert rows(ops, "start", "duration_ns", "index") == [(1000, 4010, 1)]


def test_batches_before_the_window_still_count(scene):
    for batch in range(4):
        time = 10_000 * batch
        for place, task in enumerate((1, 30_000, 65535)):
            scene.launch(time + 100 * place + 1, f"op{batch}", task)
            scene.run(time + 1000 * (place + 1), time + 1000 * (place + 1) + 10, task)
        scene.host_flip(time + 900, batch + 1, task=batch % 2)
        scene.device_flip(time + 9000, batch + 1, task=batch % 2)
    assert rows(scene.load(start="21.5us", end="22.5us").tasks, "name", "batch") == [("op2", 2)]


@nameless
@pytest.mark.parametrize(
    "start", [EPOCH + 2000, str(EPOCH + 2000), "2us", "0.002 ms", timedelta(microseconds=2)]
)
def test_ways_to_give_a_time(scene, start):
    for task in range(4):
        scene.run(1000 * task, 1000 * task + 1000, task)
    assert rows(scene.load(start=start).tasks, "task") == [2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": 1500}, "with a unit"),
        ({"end": "1,5s"}, "with a unit"),
        ({"start": "2ms", "end": "1ms"}, "before its start"),
        ({"step": "two"}, "step must be an integer"),
        ({"rank": 3}, "no capture states its rank"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_a_selection_that_cannot_work(options, message):
    with pytest.raises(ms.UsageError, match=message):
        load(SAMPLE, **options)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("step", 9, "steps are 1, 2, 3, 4, 5"),
        ("device", 3, "devices are 0"),
        ("from", "9s", "in that time"),
    ],
)
def test_an_empty_selection_says_so(tmp_path, option, value, message):
    with pytest.warns(ms.CaptureWarning, match=message):
        assert load(SAMPLE, **{option.replace("from", "start"): value}).tasks.num_rows == 0
    for command in (["summary"], ["export", "-o", tmp_path / "out"]):
        result = cli(*command, SAMPLE, f"--{option}", value)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_memory_follows_the_window(tmp_path):
    def peak(**selection):
        tracemalloc.start()
        try:
            assert load(tmp_path / "run", **selection).operators.num_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert cli("simulate", tmp_path / "run", "--tasks", 200_000, "--steps", 100).exit_code == 0
    assert peak(step=50) < peak() / 4


def test_a_window_judges_gaps_by_the_quickest_launch_outside_it(scene):
    scene.launch(1000, "on a free device", 0)
    scene.run(6000, 306_000, 0)
    for task in range(1, 100):  # the host is a steady 200 us ahead
        time = 298_000 + 10_000 * task
        scene.launch(time - 200_000, "op", task)
        scene.run(time, time + 4000, task)
    assert rows(scene.load(start="600us", end="700us").gaps, "cause") == ["pause"] * 10


def test_a_graph_in_a_window_counts_from_the_launch_of_its_own_run(scene):
    scene.aging = False
    scene.model(3, 100, 900)
    for task in range(3):
        scene.launch(110 + 20 * task, f"op{task}", task, 9)
    scene.aging = True
    for time, stream in ((10_000, 1), (1_000_000, 2)):
        scene.model(3, time, time + 20, 1)
        scene.track(time + 5, 1, stream, ms.records.RuntimeTaskType.MODEL_EXECUTE)
        scene.run(time + 100, time + 150, 1, stream)
        for task in range(3):
            scene.run(time + 205 + 1000 * task, time + 1100 + 1000 * task, task, 9)
    scene.launch(1_000_050, "nearer to the window than the launch", 2, 2)
    scene.run(1_000_160, 1_000_190, 2, 2)
    tasks = scene.load(start=EPOCH + 1_002_500).tasks
    assert rows(tasks, "name", "launch_delay_ns") == [("op2", 2200)]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_a_window_finds_a_flip_that_the_host_lost_before_it(scene):
    for batch in range(4):
        time = 10_000 * batch
        for place, task in enumerate((1000, 30_000, 60_000)):
            scene.launch(time + 100 * place + 1, f"op{batch}", task)
            scene.run(time + 1000 * (place + 1), time + 1000 * (place + 1) + 10, task)
        if batch != 0:
            scene.host_flip(time + 900, batch + 1)
        scene.device_flip(time + 9000, batch + 1)
    assert rows(scene.load(start="31.5us", end="32.5us").tasks, "name", "batch") == [("op3", 3)]


def test_diff_takes_the_idle_time_of_a_cut_step_from_all_of_it(training):
    def idle(**selection):
        profile = load(training, **selection)
        found = ms.diff(profile, profile).to_pylist()
        return [row["before_median_ns"] for row in found if row["name"].startswith("idle per step")]

    start, lasted = rows(load(training).steps, "start_ns", "duration_ns")[2]
    assert idle(start=start + lasted // 2, end=start + lasted // 2 + 1000) == idle(step=3) != []


@pytest.mark.parametrize("launch", ["as events", "ending early", "inside its transfer"])
def test_launches_of_an_unusual_form(scene, launch):
    for task in (1, 2, 3):
        time, item = 1000 * task, scene.name("op_")
        if launch == "as events":
            for edge in (time, time + 20):
                scene.info(ms.Event, edge, level=10000, type=5, item_id=item, request_id=task)
        else:
            scene.span(10000, 5, time + 2 * (launch != "ending early"), time + 6, item)
        scene.basic(time + 6, "op_", "Reduce", task_type=ms.TaskType.COMMUNICATION)
        scene.span(5500, 65537, time + 1, time + 8, "Memcpy")
        scene.track(time + 4, task, kind=ms.records.RuntimeTaskType.MEMCPY_ASYNC)
        scene.run(time + 100, time + 200, task)
    ops = scene.load(start="2us", end="3us").communication_ops
    assert rows(ops, "start", "duration_ns", "index", "op_type") == [(2100, 100, 1, "Reduce")]


def test_memory_does_not_grow_by_the_stream(tmp_path):
    def peak(streams):
        npu = ms.FakeRuntime(streams=streams)
        for task in range(2000):
            npu.launch(stream=task % streams)
        npu.group().run("AllReduce", 8)
        profile = load(npu.save(tmp_path / str(streams)), start="1us")
        tracemalloc.start()
        try:
            assert rows(profile.communication_ops, "index") == [0]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    one = peak(1)
    assert peak(2000) < one + 2000 * 1024
