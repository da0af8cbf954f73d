"""Ops, their tree, and the op and step of each task."""

import csv

import pytest
from pytorch.jobs import BACKWARD, MAIN, QUEUE, TORCH_SAMPLE, Job, generated, item, read_csv
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec.records import RuntimeTaskType

from support import SAMPLE, needs_shared

EVERYTHING = ("--hccl", "--memory", "--shapes", "--stack", "--gc")


def origins(profile):
    return sorted(rows(profile.tasks, "start_ns", "stream", "torch_op", "step"))


def truth(folder):
    told = read_csv(folder / "truth.csv")
    return sorted(
        (int(r["start_ns"]), int(r["stream_id"]), r["op"], int(r["step"]) if r["step"] else None)
        for r in told
    )


def parents(profile):
    names = dict(rows(profile.torch_ops, "torch_op_id", "name"))
    return {
        name: names.get(parent) for name, parent in rows(profile.torch_ops, "name", "parent_id")
    }


def test_each_task_of_the_sample_has_its_op_and_step():
    assert origins(ms.load(TORCH_SAMPLE, strict=True)) == truth(TORCH_SAMPLE)


@needs_shared
@pytest.mark.parametrize(
    "options",
    [
        *(("--layout", layout, "--awkward") for layout in range(1, 7)),
        ("--no-queue",),
        ("--no-queue", "--awkward", "--level", 2, "--layout", 2),
        ("--steps", 0, "--level", 0),
    ],
    ids=lambda options: " ".join(map(str, options)),
)
def test_generated_jobs_give_their_truth(tmp_path, options):
    folder = generated(tmp_path / "job", *EVERYTHING, *options)
    profile, expected = ms.load(folder, strict=True), truth(folder)
    assert origins(profile) == expected
    assert profile.check()["ok"]
    ops = profile.torch_ops.to_pylist()
    assert all(0 <= op["self_duration_ns"] <= op["duration_ns"] for op in ops)
    assert {op["parent_id"] for op in ops if op["name"] == "aten::pin_memory"} <= {None}
    linear = next(op for op in ops if op["name"] == "aten::linear")
    assert linear["input_shapes"][0] == [2048, 1024] and linear["input_types"][2] == "None"
    assert linear["stack"].endswith(";train.py(88): <module>")
    assert "aten::matmul" in profile.torch_allocations["name"].to_pylist()
    for step in {row[3] for row in expected} - {None}:
        assert origins(ms.load(folder, step=step)) == [row for row in expected if row[3] == step]


def test_the_ops_times_are_those_of_the_vendor():
    expected = read_csv(TORCH_SAMPLE / "expected" / "operator_details.csv")
    ops = [op for op in ms.load(TORCH_SAMPLE).torch_ops.to_pylist() if "#" not in op["name"][:13]]
    columns = {
        "duration_ns": "Host Total",
        "self_duration_ns": "Host Self",
        "device_ns": "Device Total",
        "self_device_ns": "Device Self",
    }
    assert [[op[name] for name in columns] for op in ops] == [
        [round(1000 * float(row[f"{name} Duration(us)"])) for name in columns.values()]
        for row in expected
    ]


def test_each_thread_has_its_own_tree_and_backward_hangs_in_the_main_one(tmp_path):
    job = Job(tmp_path)
    job.op("inner", 100, 150)
    job.op("same start", 100, 200)
    job.op("touches", 200, 250)
    job.op("loader", 120, 130, thread=20)
    job.op("short", 310, 330)
    job.op("grad", 320, 340, BACKWARD, sequence=5, forward=1)
    job.op("accumulate", 350, 360, BACKWARD)
    job.op("backward", 300, 400)
    job.op("ProfilerStep#3", 50, 500)
    job.op("epoch", 10, 900)
    profile = job.load()
    assert parents(profile) == {
        **{"epoch": None, "ProfilerStep#3": "epoch", "loader": None, "inner": "same start"},
        **dict.fromkeys(("same start", "touches", "backward"), "ProfilerStep#3"),
        **dict.fromkeys(("short", "grad", "accumulate"), "backward"),
    }
    assert dict(rows(profile.torch_ops, "name", "step"))["loader"] == 3
    assert rows(profile.steps, "step", "is_torch", "model_id") == [(3, True, None)]


def test_a_launch_is_matched_by_its_thread(tmp_path):
    job = Job(tmp_path)
    job.op("queued", 100, 120)
    job.op("direct", 195, 230)
    job.op("later child", 220, 225)
    job.queued(110, 200, 300, 400)
    job.kernel(201, 400, 450)
    job.kernel(500, 600, 650, QUEUE)
    profile = job.load()
    assert rows(profile.tasks, "torch_op") == ["queued", "direct", None]
    assert rows(profile.torch_ops, "self_device_ns") == [100, 50, 0]


def test_marks_pair_with_the_latest_start(tmp_path):
    job = Job(tmp_path)
    job.op("abandoned", 90, 99)
    job.op("asked", 100, 120)
    job.queue_mark(50, 1, 77, MAIN)
    job.queue_mark(95, 0, 0, MAIN)
    job.queued(110, 200, 300, 400)
    assert rows(job.load().tasks, "torch_op") == ["asked"]


def test_a_graphs_kernels_belong_to_the_op_that_replays_it(tmp_path):
    job = Job(tmp_path)
    job.op("capture", 10, 50)
    job.aging = False
    job.launch(20, "in graph", 1, stream=5)
    job.aging = True
    for step, time in ((1, 1000), (2, 2000)):
        job.op(f"replay{step}", time, time + 50)
        job.op(f"ProfilerStep#{step}", time - 10, time + 60)
        job.track(time + 20, step, kind=RuntimeTaskType.MODEL_EXECUTE)
        job.run(time + 100, time + 400, step)
        job.run(time + 200, time + 300, 1, stream=5)
    assert rows(job.load().operators, "torch_op", "step") == [("replay1", 1), ("replay2", 2)]


@pytest.fixture
def ahead(tmp_path):
    """The host is a step ahead of the device, and a side stream is later still."""
    job = Job(tmp_path)
    for step, time in ((1, 100), (2, 200)):
        job.op(f"op{step}", time + 10, time + 60)
        job.op(f"ProfilerStep#{step}", time, time + 90)
    job.queued(120, 130, 150, 400)
    job.queued(140, 150, 450, 480, stream=2)
    job.queued(220, 230, 400, 700)
    job.op("ProfilerStep#3", 1000, 1300)
    job.queued(1100, 1110, 1200, 1250)
    return job.save()


def test_a_step_runs_from_the_end_of_the_last_until_both_sides_are_done(ahead):
    assert rows(ms.load(ahead).steps, "step", "start", "duration_ns") == [
        (1, 100, 380),
        (2, 400, 300),
        (3, 1000, 300),
    ]


def test_a_step_selects_what_it_launched(ahead):
    profile = ms.load(ahead, step=2)
    assert rows(profile.tasks, "start", "step") == [(400, 2)]
    assert rows(profile.torch_ops, "name") == ["ProfilerStep#2", "op2"]
    assert rows(profile.steps, "step") == [2]
    assert rows(ms.load(ahead, step=1, start=EPOCH + 440).tasks, "start") == [450]
    with pytest.warns(ms.CaptureWarning, match="the steps are 1, 2, 3"):
        assert not len(ms.load(ahead, step=4).tasks)


def test_a_window_keeps_the_ops_that_launched_its_tasks_with_their_whole_times(ahead):
    profile = ms.load(ahead, start=EPOCH + 160, end=EPOCH + 170)
    assert rows(profile.torch_ops, "name", "device_ns") == [("ProfilerStep#1", 280), ("op1", 280)]
    assert rows(ms.load(ahead, start=EPOCH + 600, end=EPOCH + 610).torch_ops, "name") == ["op2"]


def test_steps_that_the_device_marks_are_in_the_column_too():
    profile = ms.load(SAMPLE)
    steps = rows(profile.steps, "step", "start_ns", "duration_ns")
    for table in (profile.tasks, profile.operators, profile.communication_ops):
        expected = [
            next((step for step, start, ns in steps if start <= time < start + ns), None)
            for time in rows(table, "start_ns")
        ]
        assert rows(table, "step") == expected
        assert table["torch_op_id"].null_count == len(table)
    assert set(rows(profile.tasks, "step")) >= {1, 5}


def test_of_overlapping_steps_a_task_takes_that_of_its_model(tmp_path):
    scene = Scene(tmp_path)
    scene.model(1, 5, 50)
    scene.launch(10, "of the model", 1)
    scene.launch(60, "of none", 2)
    for model, number, start, end in ((1, 7, 100, 900), (2, 8, 200, 800)):
        scene.mark(start, 60000, model, number)
        scene.mark(end, 60001, model, number)
    scene.run(300, 400, 1)
    scene.run(400, 500, 2)
    assert rows(scene.load().tasks, "step") == [7, 8]


def test_a_backward_op_leads_to_its_forward_op(tmp_path):
    job = Job(tmp_path)
    job.op("aten::mm", 110, 120, sequence=4)
    job.op("aten::linear", 100, 130, sequence=4)
    job.op("MmBackward", 210, 220, BACKWARD, 4, 1)
    job.op("evaluate", 200, 230, BACKWARD, 4, 1)
    assert rows(job.load().torch_ops, "is_backward", "forward_id") == [
        *[(False, None)] * 2,
        *[(True, None), (True, 1)],
    ]


def test_odd_shapes_and_step_names_are_no_error(tmp_path):
    job = Job(tmp_path)
    job.op("ProfilerStep#x", 100, 200, more=item(4, "2,3;;(1,2);-1") + item(3, ""))
    job.op(f"ProfilerStep#{'9' * 30}", 300, 400)
    profile = job.load()
    assert rows(profile.torch_ops, "input_shapes", "input_types", "step") == [
        ([[2, 3], [], None, [-1]], [""], None),
        (None, None, None),
    ]


def test_very_deep_stacks(tmp_path):
    depth, job, stack = 20_000, Job(tmp_path), ";".join(["a.py(1): f"] * 200_000)
    job.op("innermost", depth, depth + 50, more=item(8, stack))
    for start in range(depth - 1, 0, -1):
        job.op("outer", start, 2 * depth + 50 - start)
    job.kernel(depth + 10, 10**5, 10**5 + 70)
    ops = job.load(strict=True).torch_ops
    assert rows(ops, "parent_id") == [None, *range(depth - 1)]
    assert set(rows(ops, "device_ns")) == {70}
    assert ops["stack"][-1].as_py() == stack


def test_a_block_lives_until_a_kind_repeats(tmp_path):
    job = Job(tmp_path)
    job.op("empty_tensor", 105, 115)
    job.op("aten::add", 100, 130)
    job.usage(50, 1, 0xA0)
    for time, kind, device in [(110, 0, 0), (111, 0, 1), (200, 2, 0), (210, 1, 0), (220, 1, 0)]:
        job.usage(time, kind, 0xA0, device=device)
    for time, kind in [(300, 0), (310, 1), (320, 1), (330, 2)]:
        job.usage(time, kind, 0xA0)
    job.usage(400, 0, 0xB0, allocator=1)
    assert rows(
        job.load().torch_allocations, "device", "name", "start", "duration_ns", "active_ns"
    ) == [
        (0, "aten::add", 110, 100, 90),
        (1, "aten::add", 111, None, None),
        (0, None, 300, 10, None),
    ]


def test_python_calls_nest_and_modules_are_numbered(tmp_path):
    job = Job(tmp_path)
    job.python(5, 1)
    job.python(10, 0, "main")
    for time, identity in ((20, 77), (40, 33), (60, 77)):
        job.python(time, 0, f"Linear######{identity}")
        job.python(time + 5, 3)
    job.python(30, 2, "len", thread=20)
    calls = job.load().python_calls
    assert rows(calls, "name", "call_id", "parent_id", "start", "duration_ns", "is_builtin") == [
        ("main", 1, None, 10, 55, False),
        ("nn.Module: Linear_0", 2, 1, 20, 5, False),
        ("nn.Module: Linear_1", 4, 1, 40, 5, False),
        ("nn.Module: Linear_0", 6, 1, 60, 5, False),
        ("len", 0, None, 30, 0, True),
    ]


def test_the_summary_ranks_operators_by_device_time():
    with (TORCH_SAMPLE / "truth.csv").open() as file:
        ran = list(csv.DictReader(file))
    products = [int(row["duration_ns"]) for row in ran if row["op"] == "aclnnMm"]
    ops = ms.load(TORCH_SAMPLE).summary(100)["torch_ops"]
    assert [ops[0][key] for key in ("name", "count", "device_ns")] == [
        "aten::mm",
        len(products),
        sum(products),
    ]
    assert sum(op["device_ns"] for op in ops) == sum(int(row["duration_ns"]) for row in ran)


def test_a_number_that_both_kinds_of_step_have_selects_pytorchs(tmp_path):
    job = Job(tmp_path)
    for index, time in enumerate((0, 1000, 2000), 1):
        job.op(f"ProfilerStep#{index + 1}", time + 1, time + 999)
        job.kernel(time + 20, time + 300, time + 400)
        job.mark(time + 200, 0, index=index)
        job.mark(time + 500, 1, index=index)
    home = job.save()
    assert rows(ms.load(home, step=2).tasks, "name") == ["kernel1"]
    assert rows(ms.load(home, step=2).steps, "is_torch") == [True]
    assert rows(ms.load(home, step=1).tasks, "name") == ["kernel1"]  # only the device has a 1


def test_a_collective_that_is_fetched_ahead_counts_in_its_step(tmp_path):
    job = Job(tmp_path)
    job.op("ProfilerStep#1", 1, 999)
    job.kernel(20, 200, 10_000)
    job.op("ProfilerStep#2", 1000, 1999)
    job.collective(1020, "hcom_allGather_", [(50, 5, {})])
    job.run(2000, 9000, 50, 5)
    job.kernel(1220, 10_000, 12_000)
    (capture,) = ms.load(job.save(), step=2).summary()["captures"]
    assert capture["devices"][0]["communication_ns"] == 7000
