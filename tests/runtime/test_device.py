"""The fake NPU's devices, read back from the raw records and through `load`."""

import pytest

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import CopyDirection, HcclDataType, StarsLog, TaskFlip
from mscodec.runtime import Group

X = ms.Tensor((8, 128), ms.DataType.FLOAT16)


@pytest.fixture
def load(tmp_path):
    def load(npu):
        profile = ms.load(npu.save(tmp_path), strict=True)
        assert len(profile.problems) == 0
        return profile

    return load


def columns(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def test_five_lines_give_a_named_kernel(load):
    npu = ms.FakeRuntime()
    reporter = ms.Reporter(npu)
    with reporter.launch(op_name="Add", op_type="Add", block_dim=24, inputs=[X], outputs=[X]):
        task = npu.launch(stream=2, duration_ns=1500)
    (span,) = (api for api in npu.records(ms.Api) if api.level == ms.Level.NODE)
    (track,) = npu.records(ms.RuntimeTrack)
    assert span.begin_time < track.timestamp < span.end_time
    assert span.thread_id == track.thread_id
    begin, end = npu.records(StarsLog)
    assert (begin.function, end.function, end.timestamp - begin.timestamp) == (0, 1, 75)
    found = columns(load(npu).operators, "name", "stream", "start_ns", "duration_ns")
    assert found == [("Add", 2, task.start_ns, 1500)]


def test_tasks_queue_on_their_stream_and_wait_for_others(fake_npu):
    first = fake_npu.launch(duration_ns=10**6)
    second, beside = fake_npu.launch(), fake_npu.launch(stream=1)
    held, wait = fake_npu.launch(stream=2, after=[beside, second]), fake_npu.wait(first, stream=3)
    assert beside.end_ns < first.end_ns < second.start_ns < first.end_ns + 1000
    assert held.start_ns == second.end_ns
    assert wait.start_ns < first.end_ns == wait.end_ns
    logs = fake_npu.records(StarsLog)
    assert [log.timestamp for log in logs] == sorted(log.timestamp for log in logs)
    fake_npu.synchronize(stream=1)
    assert beside.end_ns <= fake_npu.time_ns() < first.end_ns
    fake_npu.synchronize()
    assert fake_npu.time_ns() == held.end_ns


@pytest.mark.parametrize(
    ("frequency", "expected"), [("50", [0, 20, 1240]), ("1000", [9, 10, 1234])]
)
def test_durations_are_whole_ticks(load, frequency, expected):
    npu = ms.FakeRuntime(settings=CaptureSettings(device_frequency=frequency))
    assert [npu.launch(duration_ns=ns).duration_ns for ns in (9, 10, 1234)] == expected
    assert load(npu).tasks["duration_ns"].to_pylist() == expected


def test_ids_wrap_with_a_flip_on_both_sides(load):
    npu = ms.FakeRuntime(first_task_id=65533)
    tasks = [npu.launch(name=f"k{i % 7}", duration_ns=0) for i in range(65_538)]
    ids = [(task.batch, task.task_id) for task in tasks]
    assert ids[:3] + ids[-3:] == [(0, 65533), (0, 65534), (1, 1), (1, 65534), (2, 1), (2, 2)]
    tracks = npu.records(ms.RuntimeTrack)
    assert len({track.timestamp for track in tracks}) == len(tracks)
    assert [t.task_id for t in tracks if t.task_type == 98] == [1 << 16, 2 << 16]
    flips, begins = npu.records(TaskFlip), npu.records(StarsLog)[::2]
    assert [(flip.flip_num, flip.task_id) for flip in flips] == [(1, 0), (2, 0)]
    assert begins[1].timestamp < flips[0].timestamp < begins[2].timestamp
    assert columns(load(npu).tasks, "name", "batch", "task", "start_ns") == [
        (task.name, task.batch, task.task_id, task.start_ns) for task in tasks
    ]


def test_a_wrap_during_a_pause_still_starts_a_batch(load):
    npu = ms.FakeRuntime(first_task_id=65534)
    first = npu.launch(name="a")
    npu.stop()
    npu.launch(name="unseen")
    npu.start()
    last = npu.launch(name="b")
    assert (first.batch, last.batch) == (0, 1)
    assert columns(load(npu).tasks, "name", "batch", "task") == [("a", 0, 65534), ("b", 1, 2)]


@pytest.mark.parametrize("clock", ["virtual", "real"])
def test_a_track_follows_its_calls_begin_and_has_its_blocks(clock):
    npu = ms.FakeRuntime(clock=clock, first_task_id=65534)
    for stream in (0, 0, npu.graph().streams[0]):
        npu.launch(stream=stream, task_type=ms.TaskType.MIX_AIC, block_dim=2 << 16 | 24)
    tracks = [track for track in npu.records(ms.RuntimeTrack) if track.task_type != 98]
    begins = [call.begin_time for call in npu.records(ms.Api, aging=True)]
    assert sorted(track.timestamp - 1 for track in tracks) == begins
    assert {(track.data_len, track.pack()[48:53]) for track in tracks} == {(40, b"\x18\0\0\0\2")}


def test_every_kind_of_kernel(fake_npu, load):
    kinds = ["AI_CORE", "AI_VECTOR_CORE", "AI_CPU", "MIX_AIC", "MIX_AIV"]
    tasks = [fake_npu.launch(name=kind, task_type=ms.TaskType[kind]) for kind in kinds]
    found = columns(load(fake_npu).operators, "name", "task_type", "start_ns", "duration_ns")
    assert found == [(task.name, task.name, task.start_ns, 10_000) for task in tasks]


def test_counters_come_back_as_the_shares_that_went_in(fake_npu, load):
    reporter = ms.Reporter(fake_npu)
    for kind, block_dim, context, counters in [
        (ms.TaskType.AI_CORE, 48, None, {"mac": 0.75, "mte2": 0.25}),
        (ms.TaskType.AI_VECTOR_CORE, 5, None, {"vec": 0.5, 0x54: 200, 0x55: 10}),
        (ms.TaskType.MIX_AIC, 0x2_0018, 0, {"mac": 0.6, "vec": 0.3}),
    ]:
        with reporter.launch("op", "Op", block_dim=block_dim, context_id=context):
            fake_npu.launch(task_type=kind, block_dim=block_dim, counters=counters)
    cube, vector, mix = load(fake_npu).operators.to_pylist()
    assert (cube["aic_mac_ratio"], cube["aic_mte2_ratio"], cube["aiv_vec_ratio"]) == (0.75, 0.25, 0)
    assert (vector["aiv_vec_ratio"], vector["aiv_icache_miss_rate"]) == (0.5, 0.05)
    assert (mix["aic_mac_ratio"], mix["aiv_vec_ratio"], mix["context"]) == (0.6, 0.3, 0)
    assert (cube["aic_mac_time_ns"], mix["aiv_vec_time_ns"]) == pytest.approx((7500, 3000))


def test_a_copy_has_its_size_and_direction(fake_npu):
    task = fake_npu.copy(25_000, CopyDirection.DEVICE_TO_HOST, stream=1)
    (track,), (info,) = fake_npu.records(ms.RuntimeTrack), fake_npu.records(ms.MemcpyInfo)
    assert (track.task_type, track.thread_id, track.timestamp) == (
        5,
        info.thread_id,
        info.timestamp,
    )
    assert (info.data_size, info.max_size, info.direction) == (25_000, 25_000, 2)
    assert (task.duration_ns, fake_npu.records(StarsLog)[0].entry_type) == (2000, 11)


def test_a_graph_is_reported_once_and_run_many_times(fake_npu, load):
    reporter, graph = ms.Reporter(fake_npu), fake_npu.graph(streams=2)
    with reporter.model_load(7, "net"):
        plan = None
        for name, stream in zip("ab", graph.streams, strict=True):
            with reporter.launch(name, "Op"):
                plan = fake_npu.launch(stream=stream, after=plan, duration_ns=50_000)
    assert (plan.start_ns, fake_npu.records(StarsLog)) == (None, [])
    with pytest.raises(ms.UsageError, match="belongs to a graph"):
        fake_npu.launch(after=plan)
    with pytest.raises(ms.UsageError, match="belongs to a graph"):
        graph.run(stream=graph.streams[0])
    runs = []
    for step in range(3):
        with reporter.step(7, step):
            runs.append(graph.run())
    assert len(fake_npu.records(ms.RuntimeTrack, aging=False)) == 2
    profile = load(fake_npu)
    assert columns(profile.operators, "name", "model_id", "start_ns") == [
        (name, 7, task.start_ns) for run in runs for name, task in zip("ab", run, strict=True)
    ]
    steps = columns(profile.steps, "start_ns", "duration_ns")
    for (start, duration), (a, b) in zip(steps, runs, strict=True):
        assert start < a.start_ns < a.end_ns == b.start_ns < b.end_ns < start + duration


def test_a_collective_ends_on_all_ranks_at_once(load):
    npu = ms.FakeRuntime(devices=2)
    group = npu.group("world", planes=3, size=8, first_rank=4)
    slow = npu.launch(device=1, duration_ns=10**6)
    early, late = group.run("allreduce", 3000, HcclDataType.FP32, after=slow)
    assert early.start_ns < slow.end_ns == late.start_ns < early.end_ns == late.end_ns
    profile = load(npu)
    assert columns(
        profile.communication_ops, "device", "group", "count", "start_ns", "duration_ns"
    ) == [
        (device, "world", 3000, part.start_ns, part.end_ns - part.start_ns)
        for device, part in enumerate((early, late))
    ]
    infos = [info for info in npu.records(ms.HcclInfo) if info.data_size]
    assert [(i.local_rank, i.rank_size, i.plane_id, i.data_size) for i in infos] == [
        (rank, 8, plane, 4000) for rank in (4, 5) for plane in range(3)
    ]
    assert sorted(profile.communication_tasks["name"].to_pylist()) == sorted(
        ["Notify_Wait", "Reduce_Inline", "Notify_Record"] * 6
    )


def test_a_collective_in_a_graph(fake_npu, load):
    graph = fake_npu.graph(streams=2)
    kernel = fake_npu.launch(stream=graph.streams[0], duration_ns=90_000)
    fake_npu.group(streams=graph.streams[1:], size=2).run("Broadcast", 10, after=kernel)
    ends = [graph.run()[0].end_ns for _ in range(2)]
    assert load(fake_npu).communication_ops["start_ns"].to_pylist() == ends


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda npu: npu.launch(stream=64), "no stream 64, only 0 to 63"),
        (lambda npu: npu.launch(stream=-1), "no stream -1"),
        (lambda npu: npu.launch(stream="2"), "stream must be an integer"),
        (lambda npu: npu.launch(device=1), "no device 1, only 0"),
        (lambda npu: npu.launch(name="a", duration_ns=-1), "duration_ns must be from 0"),
        (lambda npu: npu.launch(duration_ns=2**63), "duration_ns must be from 0"),
        (lambda npu: npu.launch(duration_ns=1.5), "duration_ns must be an integer"),
        (lambda npu: npu.launch(name="a\n"), "line break"),
        (lambda npu: npu.launch(name="a", thread_id=-1), "thread_id"),
        (lambda npu: npu.launch(after=[5]), "after takes tasks"),
        (lambda npu: npu.launch(block_dim=2**19), "block_dim"),
        (lambda npu: npu.launch(task_type=ms.ModelTaskType.KERNEL), "takes a TaskType"),
        (lambda npu: npu.launch(task_type=ms.TaskType.FUSION), "task_type is one of"),
        (lambda npu: npu.launch(counters={"vec": 0.5}), "no counter 'vec'"),
        (lambda npu: npu.launch(counters={"mac": 2}), "from 0 to 1"),
        (lambda npu: npu.launch(task_type=1, counters={}), "has no counters"),
        (lambda npu: npu.copy(-1), "size"),
        (lambda npu: npu.copy(1, 99), "direction"),
        (lambda npu: npu.trace(bytes(18), 64), "no stream 64"),
        (lambda npu: npu.advance(-1), "duration_ns"),
        (lambda npu: npu.graph(streams=2000), "2048 streams"),
        (lambda npu: npu.group("a\n"), "line break"),
        (lambda npu: npu.group(devices=[3]), "no device 3"),
        (lambda npu: npu.group(first_rank=2, size=2), "size must be from 3"),
        (lambda npu: npu.group(streams=[1, 1]), "stream of its own"),
        (lambda npu: Group("g", [npu, npu]), "only once"),
        (lambda npu: npu.group().run("Gossip", 1), "a collective is one of"),
        (lambda npu: npu.group().run("AllReduce", 1, ms.DataType.FLOAT), "HcclDataType"),
        (lambda npu: npu.group().run("Reduce", 1, after=ms.FakeRuntime().launch()), "did not run"),
    ],
)
def test_bad_input_leaves_no_record_and_takes_no_id(fake_npu, call, message):
    with pytest.raises(ms.Error, match=message):
        call(fake_npu)
    assert fake_npu.records() == []
    assert fake_npu.launch().task_id == 0


def test_time_cannot_overflow(fake_npu):
    fake_npu.launch(duration_ns=2**60 - 10**6)
    with pytest.raises(ms.FieldError, match="36 years"):
        fake_npu.launch(duration_ns=10**7)
