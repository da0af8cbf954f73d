"""The host's tables of memory, and the times of AI CPU operators."""

import pytest
from scenes import EPOCH, Scene, rows, tick

import mscodec as ms
from mscodec import records as r
from mscodec.export import write_csv


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path)
    scene.launch(9000, "so that the capture is not host-only", 1)
    scene.run(9100, 9200, 1)
    return scene


@pytest.fixture
def allocating(scene):
    for time, name, address, size, device in [
        (50, "a", 1, -1024, 0),
        (5, "orphan", 1, -8, 0),
        (10, "a", 1, 1024, 0),
        (20, "a", 1, 2048, 0),
        (30, "a", 1, 512, 1),
        (40, "b", 1, 256, 0),
        (45, "b", 2, -256, 0),
        (60, "a", 1, 4096, 0),
        (90, "a", 1, -4096, 0),
    ]:
        ids = {"node_id": scene.name(name), "addr": address, "device_id": device}
        scene.info(ms.MemoryInfo, time, size=size, total_allocate_memory=time, **ids)
    return scene


def test_an_allocation_ends_at_the_next_release_of_its_operator_address_and_device(allocating):
    table = allocating.load(strict=True).operator_memory
    assert rows(table, "size_bytes", "start", "duration_ns", "release_allocated_bytes") == [
        (1024, 10, 40, 50),
        (2048, 20, 30, 50),
        (512, 30, None, None),
        (256, 40, None, None),
        (4096, 60, 30, 90),
    ]


def test_a_selection_keeps_the_memory_that_is_held_in_it(allocating):
    profile = allocating.load(start=EPOCH + 55, end=EPOCH + 70, device=0)
    assert rows(profile.operator_memory, "size_bytes", "duration_ns") == [(256, None), (4096, 30)]
    assert rows(profile.memory_records, "size_bytes") == [4096]


def test_static_memory_has_null_where_the_vendor_has_a_special_value(scene):
    scene.info(ms.StaticOpMem, 0, size=1, op_name=scene.name("op"), life_end=2**32 - 2)
    scene.info(ms.StaticOpMem, 0, size=9, dyn_op_name=scene.name("sub"), life_end=4)
    assert rows(scene.load().static_memory, "name", "model_name", "is_total", "last_node") == [
        ("op", None, False, None),
        (None, "sub", True, 4),
    ]


@pytest.mark.filterwarnings("ignore:.*end is before the start")
def test_ai_cpu_times_take_the_name_of_the_task_that_holds_their_end(scene, tmp_path):
    on_cpu = {"kind": r.RuntimeTaskType.KERNEL_AICPU, "task_type": ms.TaskType.AI_CPU}
    scene.launch(10, "Unique", 5, **on_cpu)
    scene.run(100, 200, 5, kind=r.EntryType.AI_CPU)

    def note(start, end, **fields):
        times = {"start_time": start and tick(start), "end_time": tick(end)}
        scene.note(r.AicpuOperatorTime, end, stream_word=1, task_word=5, **times, **fields)

    note(300, 400, compute_start_us=9, copy_start_us=7)
    note(110, 200, compute_start_us=3, copy_start_us=7, submit_time=tick(90), done_time=tick(210))
    note(0, 150)
    note(-50, 150)
    note(600, 500)
    profile = scene.load()
    assert rows(profile.ai_cpu_times, "name", "start", "compute_ns", "copy_ns", "total_ns") == [
        ("Unique", 110, 4000, None, 120),
        (None, 300, None, None, None),
    ]
    assert rows(profile.problems, "kind", "count") == [("impossible_time", 1)]
    assert rows(ms.load(scene.path, end=EPOCH + 120).ai_cpu_times, "name") == ["Unique"]
    write_csv(profile, tmp_path / "out")
    last = (tmp_path / "out/aicpu.csv").read_text().splitlines()[-1]
    assert last.endswith(",N/A,N/A,N/A,0.1,0.0,N/A,1,5")
