"""Pairing logs, ids and batches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import Scene, nameless, rows, tick

import mscodec as ms
from mscodec import records as r
from mscodec.analysis import load


def plain_pairs(begins, ends):
    begins, ends = sorted(begins), sorted(ends)
    if len(begins) == len(ends) and all(b <= e for b, e in zip(begins, ends, strict=True)):
        return list(zip(begins, ends, strict=True))
    pairs = {}
    for end in ends:
        if earlier := [begin for begin in begins if begin <= end]:
            pairs.setdefault(earlier[-1], end)
    return list(pairs.items())


def paired(folder, logs):
    scene = Scene(folder)
    for time, is_end in logs:
        scene.log(time, 1, is_end=is_end)
    scene.run(900, 901, 2)
    tasks = load(scene.save(in_order=False)).tasks
    return [(start, start + lasted) for start, lasted in rows(tasks, "start", "duration_ns")][:-1]


@nameless
@pytest.mark.parametrize(
    ("begins", "ends", "pairs"),
    [
        ([1, 5, 9, 13, 25], [3, 7, 10, 15], [(1, 3), (5, 7), (9, 10), (13, 15)]),
        ([4, 6, 9], [3, 5, 8, 10], [(4, 5), (6, 8), (9, 10)]),
        ([4, 8], [3, 6], [(4, 6)]),  # the first begin and the last end are lost
        ([1, 2], [3, 4], [(1, 3), (2, 4)]),
        ([5], [5], [(5, 5)]),
    ],
)
def test_pairing(tmp_path, begins, ends, pairs):
    logs = sorted([(time, False) for time in begins] + [(time, True) for time in ends])
    assert paired(tmp_path, logs) == pairs


@nameless
@given(st.lists(st.tuples(st.integers(1, 60), st.booleans()), unique_by=lambda log: log[0]))
def test_logs_in_time_order_pair_as_the_format_says(tmp_path_factory, logs):
    expected = plain_pairs(*([time for time, is_end in logs if is_end == side] for side in (0, 1)))
    assert paired(tmp_path_factory.mktemp("logs"), sorted(logs)) == expected


@nameless
def test_an_end_written_before_its_begin_still_pairs(tmp_path):
    assert paired(tmp_path, [(8, True), (5, False), (1, False), (2, True)]) == [(1, 2), (5, 8)]


@nameless
@pytest.mark.parametrize(
    ("status", "words", "entry", "ids"),
    [
        (1, (0x8001, 0x002E), 0, (46, 1)),
        (1, (0x8001, 0x002E), 3, (1, 46)),
        (1, (0x1234, 0x9000), 0, (0x1234, 0x9000)),
        (0, (0x3005, 0x0007), 0, (5, 0x2007)),
        (0, (0x2123, 0xA009), 0, (9, 0xA123)),
        (0, (0x8003, 0x0004), 0, (3, 4)),
    ],
)
def test_stream_and_task_words(scene, status, words, entry, ids):
    scene.info(ms.StreamExpandSpecInfo, 1, expand_status=status)
    scene.run(10, 20, words[1], words[0], kind=entry)
    assert rows(scene.load().tasks, "stream", "task") == [ids]


def test_a_task_with_no_host_record_keeps_its_row(scene):
    scene.run(10, 20, 4, kind=r.EntryType.SDMA_SQE)
    scene.run(30, 40, 5, kind=45)
    columns = "name", "task_type", "connection_id", "model_id", "launch_ns"
    assert rows(scene.load().tasks, *columns) == [
        (None, "SDMA_SQE", None, None, None),
        (None, "45", None, None, None),
    ]


@nameless
def test_what_ended_before_collection_began_is_left_out(scene):
    for task, (begin, end) in enumerate([(-30, -20), (-10, 0), (5, 9)]):
        scene.run(begin, end, task)
    assert rows(scene.load().tasks, "task") == [1, 2]


def wrap(scene, ids, host_flip=None, device_flip=None, flip_task=0, first=0):
    """Launches named by their place; a flip lies before the place given."""
    for place, task in enumerate(ids):
        time = 1000_000 * (place + 1)
        if place == host_flip:
            scene.host_flip(time - 20, task=flip_task)
        if place == device_flip:
            scene.device_flip(time + 100, task=flip_task)
        scene.launch(time, f"op{place}", task)
        if place >= first:
            scene.run(time + 200, time + 300, task)
    return scene.load()


def test_ids_that_wrap_are_told_apart_by_flips(scene):
    tasks = wrap(scene, [1, 65535, 1, 2], 2, 2).tasks
    assert rows(tasks, "name", "batch") == [("op0", 0), ("op1", 0), ("op2", 1), ("op3", 1)]


def test_tasks_that_beat_their_flip_move_into_its_batch(scene):
    tasks = wrap(scene, [1, 65535, 0, 1, 3], 4, 4, flip_task=2).tasks
    assert rows(tasks, "name", "batch") == [(f"op{i}", int(i >= 2)) for i in range(5)]


@pytest.mark.parametrize("flips", [(2, None), (None, 2)], ids=["on the device", "on the host"])
def test_a_lost_flip_is_inferred_and_reported(scene, flips):
    profile = wrap(scene, [1, 65535, 1, 2], *flips)
    with pytest.warns(ms.CaptureWarning, match="flips"):
        assert rows(profile.tasks, "name") == ["op0", "op1", "op2", "op3"]
    assert rows(profile.problems, "kind") == ["flip_mismatch"]


def test_a_device_log_that_starts_after_a_wrap_gets_the_later_names(scene):
    with pytest.warns(ms.CaptureWarning, match="flips"):
        assert rows(wrap(scene, [1, 65535, 1, 2], 2, first=2).tasks, "name") == ["op2", "op3"]


def test_a_destruction_that_only_the_host_saw_is_no_problem(scene):
    scene.host_flip(9000_000, 0xFFFF, 0xFFFF)
    assert wrap(scene, [1, 2]).problems.num_rows == 0


def test_a_stream_id_used_again_after_destruction(scene):
    scene.launch(100, "old", 1)
    scene.host_flip(200, 0xFFFF, 0xFFFF)
    scene.launch(300, "new", 1)
    scene.run(400, 410, 1)
    scene.device_flip(420, 0xFFFF, 0xFFFF)
    scene.run(430, 440, 1)
    assert rows(scene.load().tasks, "name", "batch") == [("old", 0), ("new", 1)]


def test_launches_with_one_key_pair_in_order_when_the_counts_agree(scene):
    assert rows(wrap(scene, [5, 5]).tasks, "name") == ["op0", "op1"]


def test_launches_with_one_key_name_nothing_when_the_counts_differ(scene):
    with pytest.warns(ms.CaptureWarning, match="several launches"):
        assert rows(wrap(scene, [5, 5, 5], first=1).tasks, "name") == [None, None]


def test_an_old_driver_joins_in_order_and_shows_the_stored_batch(tmp_path):
    scene = Scene(tmp_path, driver_version=1)
    scene.launch(100, "first", 3 << 16 | 9)
    scene.launch(200, "second", 4 << 16 | 9)
    scene.launch(220, "single", 10)
    scene.aging = False
    scene.launch(250, "graph", 0, stream=2)
    for time in (300, 400):
        for offset, (task, stream) in enumerate([(9, 1), (10, 1), (0, 2)]):
            scene.run(time + offset, time + 50, task, stream)
    assert rows(scene.load().tasks, "name", "batch") == [
        *[("first", 3), ("single", 0), ("graph", 0)],
        *[("second", 4), (None, None), ("graph", 0)],
    ]


def test_devices_do_not_share_ids(scene):
    for scene.device in (0, 1):
        scene.launch(100 + 50 * scene.device, f"on{scene.device}", 1)
        scene.run(900 - 100 * scene.device, 990, 1)
    path = scene.save()
    assert rows(load(path).tasks, "device", "name") == [(0, "on0"), (1, "on1")]
    assert rows(load(path, device=1).operators, "device", "name") == [(1, "on1")]


def test_short_logs_take_their_stream_from_the_host(tmp_path):
    scene = Scene(tmp_path, platform=15)
    scene.launch(100, "wide", 0x12345678, stream=9)
    for counter, (task, function) in enumerate([(0x12345678, 0), (0x12345678, 1), (7, 0), (7, 1)]):
        scene.note(r.WideStarsLog, 200 + counter, task_id=task, function=function, counter=counter)
    assert rows(scene.load().tasks, "name", "stream", "task", "batch") == [
        ("wide", 9, 0x12345678, 0),
        (None, None, 7, 0),
    ]


def test_the_910_times_ai_cpu_tasks_in_its_scheduler_notes(tmp_path):
    scene = Scene(tmp_path, platform=1)
    scene.launch(100, "Unique", 3, kind=r.RuntimeTaskType.KERNEL_AICPU, task_type=1)
    for time, state in ((200, 0), (210, 1), (260, 2)):
        scene.note(r.TaskState, time, stream_id=1, task_id=3, entry_type=1, state=state)
    for kind in (0, 1):
        scene.note(r.HwtsLog, 300 + kind, stream_id=1, task_id=4, kind=kind, counter=kind)
    assert rows(scene.load().tasks, "name", "task_type", "start", "duration_ns") == [
        ("Unique", "AI_CPU", 210, 50),
        (None, "Other", 300, 1),
    ]


def test_a_jump_of_the_counter_is_reported(scene):
    for counter in (14, 15, 0, 4):
        log = r.StarsLog(counter=counter, function=counter % 2, timestamp=tick(counter))
        scene.writer.add(log)
    with pytest.warns(ms.CaptureWarning, match="at least 3"):
        found = rows(scene.load().problems, "kind", "count")
    assert found == [("counter_gap", 3), ("no_host_data", 1)]


@nameless
def test_attaching_to_a_process_drops_a_graphs_first_run(tmp_path):
    scene = Scene(tmp_path, sample={"dynamic": "on"})
    for time, task in ((10, 1), (20, 2), (30, 1), (40, 1)):
        scene.run(time, time + 5, task)
    assert rows(scene.load().tasks, "start") == [20, 30, 40]


def test_a_lost_destruction_does_not_give_a_round_the_names_of_the_next(scene):
    for round in (0, 1):
        time = 1000_000 * round
        for task in range(3):
            scene.launch(time + 100 * task + 1, f"round{round}", task)
            scene.run(time + 1000 + 10 * task, time + 1005 + 10 * task, task)
        scene.host_flip(time + 5000, 0xFFFF, 0xFFFF)
    scene.device_flip(1006_000, 0xFFFF, 0xFFFF)
    with pytest.warns(ms.CaptureWarning, match="flips"):
        assert rows(scene.load().tasks, "name") == ["round0"] * 3 + ["round1"] * 3


def test_a_last_task_with_no_track_does_not_take_the_name_of_an_earlier_round(scene):
    scene.run(8000_000, 8000_010, 5)
    scene.host_flip(9000_000, 0xFFFF, 0xFFFF)
    tasks = wrap(scene, [5, 65535, 1, 2], 2, 2).tasks
    assert rows(tasks, "name") == ["op0", "op1", "op2", "op3", None]
