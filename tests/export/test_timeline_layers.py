"""What each layer draws, on captures written record by record."""

import pytest
from export.traces import drawn
from scenes import EPOCH, NONE, Scene, nameless, tick

import mscodec as ms
from mscodec import records as r

HARDWARE = "Ascend Hardware"
COPY = r.RuntimeTaskType.MEMCPY_ASYNC


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


@pytest.fixture(params=[".json", ".pftrace"])
def draw(request, scene, tmp_path):
    return lambda **cut: drawn(scene.load(**cut), tmp_path / f"t{request.param}")


@nameless
def test_calls_are_named_by_their_level(scene, draw):
    scene.call("aclrtFree", 10, 20)
    scene.call("MemCopy", 30, 40, level=5000)
    scene.call("Mystery", 50, 60, level=1234)
    scene.span(10000, 0x10006, 70, 80, item=60000)
    scene.model(9, 90, 100)
    scene.run(0, 1, task=1)
    keys = "Mode", "level", "id", "item_id", "connection_id"
    assert [(s.lane, s.name, *map(s.args.get, keys)) for s in draw().of("CANN")] == [
        ("Thread 7", "AscendCL@aclrtFree", "ACL_RTS", "acl", "aclrtFree", "0", 0),
        ("Thread 7", "Runtime@MemCopy", "MemCopy", "runtime", "0", "0", 1),
        ("Thread 7", "Api@Mystery", "Mystery", "", "0", "0", 2),
        ("Thread 7", "Node@step_info", "step_info", "node", "0", "60000", 3),
        ("Thread 7", "Model@ModelLoad", "ModelLoad", "model", "0", "9", 5),
    ]


@nameless
def test_physical_streams_share_their_logical_lane(scene, draw):
    scene.info(r.LogicStreamInfo, 1, logic_stream_id=70, physic_stream_ids=[3, 4])
    for stream in (3, 4, 5):
        scene.run(stream * 100, stream * 100 + 50, task=1, stream=stream)
    found = [(s.lane, s.args["Physic Stream Id"]) for s in draw().of(HARDWARE)]
    assert found == [("Stream 5", 5), ("Stream 70", 3), ("Stream 70", 4)]


def test_only_copies_have_sizes_and_only_simt_kernels_dims(scene, draw):
    scene.track(10, task=1, kind=COPY)
    scene.info(r.MemcpyInfo, 10, data_size=1000, max_size=4096, direction=1)
    scene.track(20, task=2, kind=COPY)
    dims = r.SimtKernelInfo(grid_dim=r.Dim3(x=1, y=2, z=3), block_dim=r.Dim3(x=4, y=5, z=6))
    scene.launch(30, "Add", task=3)
    scene.track(50, task=4, kind=r.RuntimeTaskType.KERNEL_SIMT, kernel="simt", ext_info=dims)
    for task, kind in ((1, 11), (2, 11), (3, 0), (4, 0)):
        scene.run(task * 1000, task * 1000 + 400, task, kind=kind)
    found = draw().of(HARDWARE)
    usual = found[2].args
    assert len(usual) == 7
    assert [(s.name, {k: v for k, v in s.args.items() if k not in usual}) for s in found] == [
        ("MEMCPY_ASYNC", {"size(B)": 1000, "bandwidth(GB/s)": 2.5, "operation": "host to device"}),
        ("MEMCPY_ASYNC", {"size(B)": 0, "bandwidth(GB/s)": 0, "operation": "other"}),
        ("Add", {}),
        ("simt", {"Grid Dim": "1,2,3", "Block Dim": "4,5,6"}),
    ]
    assert found[0].args["Task Type"] == "SDMA_SQE"


@nameless
@pytest.mark.parametrize("contexts", [(0, 1, 2), (2, 1, 0)])
def test_sub_tasks_hide_their_outer_task_whichever_starts_first(scene, draw, contexts):
    scene.run(100, 900, task=1)
    for place, context in enumerate(contexts):
        scene.run(200 + place * 100, 250 + place * 100, task=1, context=context)
    assert tuple(s.args["Subtask Id"] for s in draw().of(HARDWARE)) == contexts


@nameless
def test_a_sub_task_hides_nothing_on_another_device(scene, draw):
    scene.run(100, 900, task=1)
    scene.run(200, 800, task=1, context=0)
    scene.device = 1
    scene.run(100, 900, task=1)
    found = [(s.label, s.args["Subtask Id"]) for s in draw().of(HARDWARE)]
    assert found == [("NPU 0", 0), ("NPU 1", NONE)]


def test_an_operator_without_a_kernel_name_keeps_its_own(scene, draw):
    scene.launch(10, "Add", task=1)
    scene.launch(30, "Mul", task=2, kernel="mul_kernel_0")
    scene.run(999, 1000, task=1)
    scene.run(1000, 1001, task=2)
    assert [s.name for s in draw().of(HARDWARE)] == ["Add", "Mul"]


def test_of_two_descriptions_it_takes_the_one_that_the_tables_take(scene, tmp_path):
    scene.launch(10, "First", task=1)
    scene.basic(20, "Second")
    scene.run(100, 200, task=1)
    profile = scene.load()
    names = [s.name for s in drawn(profile, tmp_path / "t.json").of(HARDWARE)]
    assert names == profile.operators["name"].to_pylist() == ["Second"]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_lost_logs_make_no_negative_duration(scene, draw):
    scene.log(100, task=1, is_end=True)
    scene.run(200, 300, task=1)
    scene.log(400, task=1)
    assert [(s.start, s.end) for s in draw().of(HARDWARE)] == [(200, 300)]


@nameless
def test_turns_are_cut_into_phases_beside_their_stream(scene, draw):
    moments = ("server_start", "wait", "orchestration", "launch", "launch_done", "execution_done")
    server = {f"{name}_time": tick(100 + 10 * i) for i, name in enumerate((*moments, "server_end"))}
    ids = {"stream_word": 4, "task_word": 9}
    scene.note(r.AicpuServerTurn, 1, turn=2, **server, **ids)
    scene.note(r.AicpuComputeTurn, 1, turn=3, wait_time=tick(200), start_time=tick(210), **ids)
    scene.note(r.AicpuComputeTurn, 1, turn=4, start_time=tick(310), end_time=tick(320), **ids)
    scene.run(105, 400, task=9, stream=4)
    kernel, *turns = draw().of(HARDWARE)
    assert (kernel.lane, {s.lane for s in turns}) == ("Stream 4", {"Stream 4 turns"})
    assert all(s.args == {"Physic Stream Id": 4, "Task Id": 9} for s in turns)
    assert [(s.name, s.start, s.end) for s in turns] == [
        ("StartServer 2", 100, 110),
        ("TaskWaitRequest 2", 110, 120),
        ("TaskOrchestration 2", 120, 130),
        ("TaskLaunch 2", 130, 140),
        ("TaskExecute 2", 140, 150),
        ("Finalize 2", 150, 160),
        ("WaitCompute 3", 200, 210),
        ("Compute 4", 310, 320),
    ]


def test_a_turn_that_runs_backwards_is_left_out_and_reported(scene, draw):
    times = {"wait_time": tick(200), "start_time": tick(100), "end_time": tick(300)}
    scene.note(r.AicpuComputeTurn, 1, **times)
    scene.run(0, 1, task=1, kind=r.EntryType.EVENT_RECORD_SQE)
    with pytest.warns(ms.CaptureWarning, match="1 events of Ascend Hardware have an impossible"):
        assert [s.name for s in draw().of(HARDWARE)] == ["Compute 0", "EVENT_RECORD_SQE"]


@nameless
@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ({}, [(0, 1650), (500, 800), (900, 1650), (10**7, 1650)]),
        ({"start": EPOCH + 600, "end": EPOCH + 950}, [(600, 800), (900, 1650), (950, 1650)]),
    ],
)
def test_the_frequency_follows_its_history(scene, draw, cut, expected):
    history = [(-5000, 800), (-100, 1650), (500, 800), (900, 1650), (10**8, 800)]
    samples = [r.PowerSample(timestamp=tick(time), value=mhz) for time, mhz in history]
    scene.writer.add(r.PowerHistory(samples=samples))
    scene.run(700, 800, task=1)
    assert draw(**cut).counters == [("NPU 0", "AI Core Freq MHz", *point) for point in expected]


@nameless
def test_without_end_info_the_frequency_lasts_until_the_last_task(tmp_path):
    scene = Scene(tmp_path, core_frequency="1200.5")
    scene.run(700, 800, task=1)
    (scene.save() / "device_0" / "end_info.0").unlink()
    for name in ("t.json", "t.pftrace"):
        counters = drawn(ms.load(scene.path), tmp_path / name).counters
        assert [point[2:] for point in counters] == [(0, 1200.5), (800, 1200.5)]


@nameless
def test_steps_lead_the_streams_and_show_their_phases(scene, draw):
    for base in (1000, 2000):
        marks = {0: 0, 10: 20000, 20: 20001, 100: 2, 500: 10000, 600: 3, 700: 10001, 800: 4}
        for time, tag in marks.items():
            scene.mark(base + time, tag, model=3)
    scene.run(1100, 1200, task=1)
    trace, lane = draw(), "Step Trace(Model ID:3)"
    assert [(s.lane, s.name, s.start, s.end) for s in trace.of(HARDWARE) if s.start < 2000] == [
        (lane, "Iteration 1", 1000, 1800),
        (lane, "FP_BP Time 1", 1100, 1600),
        (lane, "Iteration Refresh 1", 1600, 1800),
        (f"{lane} reduces", "Reduce_1_0", 1500, 1700),
        (f"{lane} data", "GetNext", 1010, 1020),
        ("Stream 1", "AI_CORE", 1100, 1200),
    ]
    assert trace.named("Reduce_2_0").args == {
        "Iteration ID": 2,
        "Reduce Start 0": "1700000000000002.500",
        "Reduce End 0": "1700000000000002.700",
    }
    assert next(s for s in trace.slices if s.category == "GetNext Time").args == {
        "GetNext Start": "1700000000000001.010",
        "GetNext End": "1700000000000001.020",
        "GetNext Time(us)": 0.01,
    }
    assert [(a.name, b.name) for a, b in trace.arrows] == [("Iteration Refresh 1", "FP_BP Time 2")]
    assert trace.named("FP_BP Time 2").args["Data_aug Bound(us)"] == 0.3
