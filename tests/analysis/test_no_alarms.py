"""Healthy captures have no problems, wherever collection starts and stops."""

import asyncio
import random

import pytest
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import RuntimeTaskType, TaskType
from mscodec.reporting import Profiler

from support import SAMPLE, shared_captures

US = 1000
SEEDS = range(20)


def assert_sound(path, **selection):
    assert rows(ms.load(path, strict=True, **selection).problems, "message") == []


def cut_job(folder, seed):
    """A job that is under way at time 0, when collection starts, and at `stop`."""
    rng = random.Random(seed)
    pace, length = rng.choice([1, 5, 50]) * US, rng.choice([2, 20, 200]) * US
    stop, streams, devices = rng.randint(20, 200) * pace, rng.randint(1, 4), rng.randint(1, 2)
    scene = Scene(folder, duration_ns=stop)
    free, ids, now = {}, {}, -rng.randint(0, 150) * pace
    while (now := now + rng.randint(20, 2 * pace) + (rng.random() < 0.01) * 30 * pace) < stop:
        lane = scene.device, stream = rng.randrange(devices), rng.randint(1, streams)
        task = ids[lane] = ids.get(lane, 0) + 1
        begin = max(now + 3 * US, free.get(lane, now) + US)
        is_wait, is_long = rng.random() < 0.05, rng.random() < 0.02
        if is_wait:
            end = max([begin, *free.values()])
        else:
            end = begin + rng.randint(1, length) * (100 if is_long else 1)
        if begin <= 0:  # a stream with no log at all cannot be told from one that has lost them
            end = min(end, stop // 2)
        free[lane] = end
        if now > 0 and is_wait:
            scene.track(now, task, stream, RuntimeTaskType.EVENT_WAIT)
        elif now > 0:
            scene.launch(now, f"Long{task}" if is_long else "Op", task, stream)
        for time, is_end in ((begin, False), (end, True)):
            if 0 < time < stop:
                scene.log(time, task, stream, is_end, kind=5 * is_wait)
    for scene.device in range(devices):  # the collector's own task, as in every real capture
        scene.track(1, 0, 60, RuntimeTaskType.PROFILING_ENABLE if seed % 2 else 2)
        scene.run(2, 3, 0, 60, kind=3)
    return scene.save(), stop


@pytest.mark.parametrize("seed", [*SEEDS, 23, 54, 97, 166])  # the last four start between two tasks
def test_collection_cuts_into_a_running_job(tmp_path, seed):
    path, stop = cut_job(tmp_path, seed)
    assert_sound(path)
    assert_sound(path, start=EPOCH, end=EPOCH + stop // 2)
    assert [f for f in ms.load(path).check()["captures"][0]["findings"] if f["remedy"]] == []


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_the_fake_npu_with_pauses(tmp_path, seed):
    rng = random.Random(seed)
    settings = CaptureSettings(level=seed % 2)
    first_id = rng.choice([0, 65500])
    npu = ms.FakeRuntime(devices=2, settings=settings, first_task_id=first_id)
    reporter, group = ms.Reporter(npu), npu.group(streams=[5])
    graph, unused = npu.graph(), npu.graph(device=1)
    for own in (graph, unused):
        for _ in range(12):
            with reporter.launch("InGraph", "T"):
                npu.launch(stream=own.streams[0], device=own.device)
    types = [TaskType.AI_CORE, TaskType.AI_CPU, TaskType.MIX_AIC]

    def kernel(name=None, task_type=TaskType.AI_CORE):
        where = {"stream": rng.randrange(2), "device": rng.randrange(2)}
        npu.launch(**where, name=name, task_type=task_type, duration_ns=10 ** rng.randint(3, 6))

    def operator():
        task_type = rng.choice(types)
        with reporter.launch("Op", "T"):
            kernel(task_type=task_type)

    actions = {
        operator: 30,
        kernel: 10,
        lambda: kernel("direct", rng.choice(types)): 10,
        lambda: npu.copy(4096): 3,
        lambda: group.run("AllReduce", 64): 2,
        graph.run: 2,
        lambda: npu.advance(10**6): 2,
        npu.synchronize: 1,
        lambda: npu.stop() if npu.running else npu.start(): 2,
    }
    for action in rng.choices(list(actions), list(actions.values()), k=300):
        action()
    assert_sound(npu.save(tmp_path))


def test_steps_before_and_after_the_logs_were_on(scene):
    for step in range(5):
        scene.mark(1000 * step + 100, 0)
        scene.mark(1000 * step + 900, 1)
    for task, kind in enumerate(("PROFILING_ENABLE", "PROFILING_DISABLE")):
        scene.track(2000 + 950 * task, task, kind=RuntimeTaskType[kind])
        scene.run(2010 + 950 * task, 2020 + 950 * task, task, kind=3)
    scene.aging = False
    scene.track(10, 0, stream=9, kernel="InGraph")
    scene.run(2200, 2300, 0, stream=9)
    assert_sound(scene.save())


def test_a_profiler_with_ops_and_coroutines_that_launch_nothing(tmp_path):
    async def both():
        await asyncio.gather(serve(), serve())

    with Profiler(tmp_path) as profiler:

        @profiler.op("serve")
        async def serve():
            for _ in range(12):
                await asyncio.sleep(0)
                with profiler.op("tokenize"):
                    pass

        asyncio.run(both())
    assert_sound(tmp_path)


@pytest.mark.parametrize(
    "folder",
    [
        pytest.param(SAMPLE, id="sample"),
        *(p for p in shared_captures() if "host-only" not in p.id),
        *shared_captures(more=True),
    ],
)
def test_windows_steps_and_devices(folder):
    whole, rng = ms.load(folder, strict=True), random.Random(0)
    starts = rows(whole.tasks, "start_ns")
    assert whole.problems.num_rows == 0
    for _ in range(2):
        start, end = sorted(rng.choices(starts, k=2))
        assert_sound(folder, start=start, end=end + 1)
    for name, table in (("step", whole.steps), ("device", whole.tasks)):
        for number in set(rows(table, name)):
            assert_sound(folder, **{name: number})
