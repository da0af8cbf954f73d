"""Gaps, their causes, and the parts of a step."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from pytorch.jobs import BACKWARD, TORCH_SAMPLE, Job
from scenes import Scene, rows

import mscodec as ms
from mscodec.analysis._gaps.sweeps import cover
from mscodec.records import RuntimeTaskType
from mscodec.reporting import simulate

from support import SAMPLE, shared_captures

US = 1000
IDLE = [f"idle_{cause}_ns" for cause in ("host", "wait", "pause", "unknown")]
PARTS = ["computing_ns", "overlapped_ns", "exposed_ns", "other_ns", *IDLE]


def plain_gaps(work):
    """Of (start, end) pairs, the (start, duration) of what lies between them."""
    found, latest = [], None
    for start, end in sorted(work):
        if latest is not None and start > latest:
            found.append((latest, start - latest))
        latest = max(latest or end, end)
    return found


def random_run(seed):
    """Kernels, copies and collectives on three streams of two devices, in three steps."""
    rng, npu = random.Random(seed), ms.FakeRuntime(devices=2)
    reporter, world = ms.Reporter(npu), npu.group("world")
    npu.set_device(1, 0)
    work, last = [], None
    for step in range(3):
        with reporter.step(1, step):
            for _ in range(40):
                npu.advance(rng.choice([0, 0, 3 * US, 200 * US]))
                on = {"device": rng.randrange(2), "stream": rng.randrange(3)}
                lasts, choice = rng.randrange(US, 150 * US), rng.random()
                if choice < 0.1:
                    parts = world.run("AllReduce", 1024, duration_ns=lasts)
                    work += [("communication", p.last.device, p.start_ns, p.end_ns) for p in parts]
                elif choice < 0.25 and last:
                    npu.wait(last, **on)
                else:
                    is_copy = choice < 0.4
                    if is_copy:
                        last = npu.copy(1024, duration_ns=lasts, **on)
                    else:
                        with reporter.launch("add", "Add"):
                            last = npu.launch(duration_ns=lasts, **on)
                    kind = "copy" if is_copy else "kernel"
                    work.append((kind, last.device, last.start_ns, last.end_ns))
    return npu, work


@pytest.mark.parametrize("seed", range(5))
def test_gaps_are_what_lies_between_work(seed):
    npu, work = random_run(seed)
    profile = ms.load(npu)
    expected = [
        (device, *gap)
        for device in (0, 1)
        for gap in plain_gaps([(start, end) for _, own, start, end in work if own == device])
    ]
    assert rows(profile.gaps, "device", "start_ns", "duration_ns") == expected
    idle = [device["idle_ns"] for device in profile.summary()["captures"][0]["devices"]]
    assert idle == [sum(ns for own, _, ns in expected if own == device) for device in (0, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_a_steps_parts_are_those_of_a_plain_sweep(seed):
    npu, work = random_run(seed)
    steps = ms.load(npu).step_times.to_pylist()
    assert len(steps) == 3
    for step in steps:
        own = [row for row in work if row[1] == step["device"]]
        low, high = step["start_ns"], step["start_ns"] + step["duration_ns"]
        edges = sorted({low, high, *(ns for row in own for ns in row[2:] if low < ns < high)})
        expected = Counter()
        for start, end in pairwise(edges):
            running = {kind for kind, _, begin, stop in own if begin <= start < stop}
            if "communication" in running:
                part = "overlapped_ns" if "kernel" in running else "exposed_ns"
            else:
                part = "computing_ns" if "kernel" in running else "other_ns" if running else "idle"
            expected[part] += end - start
        found = Counter({name: step[name] for name in PARTS[:4]}, idle=sum(map(step.get, IDLE)))
        assert found == expected


def kernel(npu, name, **options):
    with ms.Reporter(npu).launch(name, "Type"):
        return npu.launch(**{"duration_ns": 100 * US, **options})


def test_a_late_launch_is_the_hosts_gap():
    npu = ms.FakeRuntime()
    first = kernel(npu, "first")
    npu.advance(900 * US)
    second = kernel(npu, "second", stream=3)
    kernel(npu, "third", stream=3)
    profile = ms.load(npu)
    gap, pause = profile.gaps.to_pylist()
    assert (pause["cause"], pause["next_name"], pause["host_call"]) == ("pause", "third", None)
    assert (gap["start_ns"], gap["duration_ns"]) == (first.end_ns, second.start_ns - first.end_ns)
    assert (gap["cause"], gap["previous_name"], gap["next_name"]) == ("host", "first", "second")
    assert (gap["next_stream"], gap["next_task"]) == (3, second.task_id)
    for table in (profile.tasks, profile.operators):
        delays = rows(table, "launch_delay_ns")
        assert delays == [start - ns for start, ns in rows(profile.tasks, "start_ns", "launch_ns")]
        assert 5 * US <= delays[1] < 10 * US and delays[2] > 100 * US


@pytest.mark.parametrize(("host_us", "cause"), [(0, "wait"), (300, "wait"), (800, "host")])
def test_a_wait_for_another_device_competes_with_the_host(host_us, cause):
    npu = ms.FakeRuntime(devices=2)
    kernel(npu, "first")
    other = kernel(npu, "other", device=1, duration_ns=1000 * US)
    npu.wait(other)
    npu.advance(host_us * US)
    kernel(npu, "second")
    assert rows(ms.load(npu).gaps, "device", "cause") == [(0, cause)]


def test_a_wait_on_another_stream_explains_nothing():
    npu = ms.FakeRuntime(devices=2)
    kernel(npu, "first")
    other = kernel(npu, "other", device=1, duration_ns=1000 * US)
    npu.wait(other, stream=5)
    kernel(npu, "second", after=other)
    assert rows(ms.load(npu).gaps, "cause") == ["unknown"]


@pytest.mark.parametrize("held", [False, True])
def test_a_graphs_run_is_launched_when_it_is_run(held):
    npu = ms.FakeRuntime(devices=2)
    graph = npu.graph()
    with ms.Reporter(npu).model_load(7, "net"):
        kernel(npu, "conv", stream=graph.streams[0])
    for _ in range(3):
        if held:
            npu.wait(kernel(npu, "other", device=1, duration_ns=1000 * US))
        else:
            npu.advance(1000 * US)
        graph.run()
    profile = ms.load(npu, device=0)
    assert rows(profile.gaps, "cause") == ["wait" if held else "host"] * 2
    assert held or all(0 < ns < 10 * US for ns in rows(profile.operators, "launch_delay_ns"))


@pytest.mark.parametrize("skews", [[0], [-45 * US], [190 * US], [-40 * US, 0, 60 * US]])
def test_skew_between_the_clocks_changes_no_cause(tmp_path, skews):
    """Each second has its own skew. A kernel lasts 10 us, and two are launched every 30."""
    scene, task = Scene(tmp_path, duration_ns=4 * 10**9), 0
    for second, skew in enumerate(skews):
        for time in range(second * 10**9 + 100 * US, second * 10**9 + 190 * US, 30 * US):
            for launch, start in ((time, time + 5 * US), (time + US, time + 16 * US)):
                scene.launch(launch, "add", task := task + 1)
                scene.run(start + skew, start + skew + 10 * US, task)
    assert rows(scene.load().gaps, "cause") == (["pause", "host"] * 3 * len(skews))[:-1]


def late_kernel(scene):
    """The device is free from 20 us, and its next kernel is launched at 100 us."""
    scene.launch(10 * US, "first", 1)
    scene.run(10 * US + 5, 20 * US, 1)
    scene.launch(100 * US, "second", 2)
    scene.run(100 * US + 5, 110 * US, 2)


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([("load", 30, 90), ("step", 1, 200)], ("load", 60)),
        ([("aclrtLaunchKernel", 40, 102), ("aclnnAdd", 30, 103)], ("aclnnAdd", 70)),
        ([("sync", 11, 45), ("malloc", 50, 60)], ("sync", 25)),
        ([("before", 11, 19), ("after", 101, 150)], ("launch", 0)),
    ],
)
def test_a_host_gap_names_the_call_that_filled_it(tmp_path, calls, expected):
    scene = Scene(tmp_path)
    late_kernel(scene)
    for name, begin, end in calls:
        scene.call(name, begin * US, end * US)
    scene.thread = 99
    scene.call("elsewhere", 20 * US, 100 * US)
    profile = scene.load()
    ((name, ns, call),) = rows(profile.gaps, "host_call", "host_call_ns", "connection_id")
    assert (name, round(ns / US)) == expected
    assert dict(rows(profile.apis, "connection_id", "name"))[call] == name


@pytest.mark.parametrize("seed", range(20))
def test_the_span_that_fills_a_window_is_that_of_a_plain_search(seed):
    rng = random.Random(seed)
    edges = [sorted(rng.sample(range(1, 300), 2 * count)) for count in (12, 0, 5)]
    windows = [
        (g, *pair) for g, e in enumerate(edges) for pair in zip(e[::2], e[1::2], strict=True)
    ]
    groups, ranks = [0, 0, 1, 2, 2, -1], [0, 1, 0, 1, 0, 0]
    spans = [(b := rng.randrange(1, 300), b + n, rng.randrange(6)) for n in range(1, 50)]
    rng.shuffle(spans)
    low, high = np.array([w[1:] for w in windows], np.uint64).T.copy()
    begin, end, code = np.array(spans, np.uint64).T.copy()
    small = [np.array(values, np.int32) for values in ([0, 12, 12, 17], code, groups, ranks)]
    chosen, overlap, totals = cover(low, high, small[0], begin, end, *small[1:])
    sums = [0] * 6
    for place, (group, low, high) in enumerate(windows):
        found = []
        for row, (begin, end, code) in enumerate(spans):
            if groups[code] == group and (ns := min(end, high) - max(begin, low)) > 0:
                sums[code] += ns
                found.append((-min(ns, (high - low) // 2 + 1), ranks[code], end - begin, row, ns))
        assert (chosen[place], overlap[place]) == min(found, default=(-1, 0))[-2:]
    assert totals.tolist() == sums


@pytest.mark.parametrize("thread", ["main", "backward", "held in the queue"])
def test_a_host_gap_names_pytorchs_op(tmp_path, thread):
    job = Job(tmp_path)
    job.op("ProfilerStep#1", 1, 200 * US)
    job.op("forward", 2, 190 * US)
    job.op("aten::add", 7 * US, 9 * US)
    job.queued(8 * US, 10 * US, 10 * US + 5, 20 * US)
    job.op("aten::item", 25 * US, 90 * US)
    asked = (12 if thread == "held in the queue" else 98) * US
    on = {"thread": BACKWARD} if thread == "backward" else {}
    job.op("aten::mul", asked - US, asked + US, **on)
    job.queued(asked, 100 * US, 100 * US + 5, 110 * US, **on)
    profile = job.load()
    expected = (None, None) if thread == "held in the queue" else ("aten::item", 65 * US)
    assert rows(profile.gaps, "cause", "torch_op", "torch_op_ns") == [("host", *expected)]
    (step,) = profile.step_times.to_pylist()
    assert step["idle_host_ns"] + step["computing_ns"] == step["duration_ns"] == 200 * US - 1


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_without_launches_no_gap_is_the_hosts(tmp_path):
    scene = Scene(tmp_path)
    scene.mark(10, 0)
    scene.run(100, 200, 1)
    scene.run(50 * US, 60 * US, 2)
    scene.mark(70 * US, 1)
    profile = scene.load()
    assert rows(profile.gaps, "cause", "host_call") == [("unknown", None)]
    assert rows(profile.tasks, "launch_delay_ns") == [None, None]
    assert rows(profile.step_times, *IDLE) == [(None, 0, None, 60 * US - 110)]


def test_an_event_is_no_work(tmp_path):
    scene = Scene(tmp_path)
    late_kernel(scene)
    scene.track(50 * US, 3, 2, RuntimeTaskType.EVENT_RECORD)
    scene.run(51 * US, 52 * US, 3, 2, kind=4)
    assert rows(scene.load().gaps, "start", "duration_ns") == [(20 * US, 80 * US + 5)]


@pytest.mark.parametrize("source", ["graph", "torch", "simulated"])
def test_a_step_alone_has_the_rows_that_it_has_in_the_whole(tmp_path, source):
    path = {"graph": SAMPLE, "torch": TORCH_SAMPLE}.get(source) or simulate(tmp_path, tasks=400)[0]
    whole = ms.load(path)
    for step in whole.step_times.to_pylist():
        part, low = ms.load(path, step=step["step"]), step["start_ns"]
        assert part.step_times.to_pylist() == [step]
        gaps, high = part.gaps.to_pylist(), low + step["duration_ns"]
        assert [g for g in gaps if low < g["start_ns"] < high - g["duration_ns"]] == [
            g for g in whole.gaps.to_pylist() if low < g["start_ns"] < high - g["duration_ns"]
        ]
        (device,) = part.summary()["captures"][0]["devices"]
        assert device["judged_ns"] == step["duration_ns"]
        for name in IDLE:
            in_gaps = sum(g["duration_ns"] for g in gaps if name == f"idle_{g['cause']}_ns")
            assert device[name] == in_gaps == step[name]
        delays = [set(rows(p.tasks, "start_ns", "launch_delay_ns")) for p in (part, whole)]
        assert delays[0] <= delays[1]


def loading():
    """Before each of six steps the host loads data for 3 ms."""
    npu = ms.FakeRuntime()
    for step in range(1, 7):
        npu.advance(3000 * US)
        with ms.Reporter(npu).step(1, step):
            for _ in range(10):
                kernel(npu, "add")
        npu.synchronize()
    return npu


@pytest.mark.parametrize(
    ("steps", "loads"), [(None, 5), (range(2, 6), 3), ([2, 3, 5], 1), ([2, 4], 0), (3, 0)]
)
def test_the_time_between_steps_counts_where_both_are_selected(steps, loads):
    profile = ms.load(loading(), step=steps)
    summary = profile.summary()
    (device,) = summary["captures"][0]["devices"]
    gaps = rows(profile.gaps, "cause", "duration_ns")
    assert [cause for cause, ns in gaps if ns > 2900 * US] == ["host"] * loads
    assert device["idle_host_ns"] == sum(ns for cause, ns in gaps if cause == "host")
    assert summary["verdict"][0].startswith("Bound by the host") == (loads > 0)
    if steps is not None:  # the released figures leave that time out
        assert device["span_ns"] <= sum(rows(profile.steps, "duration_ns"))
        assert device["busy_ns"] == 1000 * US * len(profile.steps)
    for step, ns in rows(profile.step_times, "step", "since_previous_ns"):
        assert ns is None if step == 1 else ns == pytest.approx(3000 * US, rel=0.01)


def test_the_idle_ends_of_a_step_have_no_work_beyond_them():
    gaps = ms.load(loading(), step=3).gaps.to_pylist()
    assert [gaps[0][f"previous_{key}"] for key in ("name", "stream", "task")] == [None] * 3
    assert gaps[0]["next_name"] == gaps[-1]["previous_name"] == "add"


@pytest.mark.parametrize("seed", range(5))
def test_gaps_hold_the_idle_time_of_any_selection(seed):
    (npu, work), rng = random_run(seed), random.Random(seed)
    for steps in (None, 1, [1, 2], [1, 3]):
        low, high = sorted(rng.sample(range(work[0][2], work[-1][3]), 2))
        for cut in ({}, {"start": low}, {"end": high}, {"start": low, "end": high}):
            profile = ms.load(npu, step=steps, device=0, **cut)
            try:
                (device,) = profile.summary()["captures"][0]["devices"]
            except ms.UsageError:  # the step is not in that time
                continue
            gaps = rows(profile.gaps, "start_ns", "duration_ns")
            assert all(start + ns <= later for (start, ns), (later, _) in pairwise(gaps))
            if device["span_ns"]:
                assert sum(map(device.get, IDLE)) == sum(ns for _, ns in gaps) >= device["idle_ns"]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    "folder",
    [*shared_captures("made-[gmr]*"), *shared_captures("made-[ct]*", more=True), SAMPLE],
)
def test_the_parts_add_up_to_each_step(folder):
    steps = ms.load(folder).step_times.to_pylist()
    assert steps
    for step in steps:
        assert min(map(step.get, PARTS)) >= 0
        assert sum(map(step.get, PARTS)) == step["duration_ns"]
