"""Captured graphs and direct launches: kernels that no launch span describes."""

import pytest
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec import records as r
from mscodec.capture import CaptureSettings

STREAM, MS = 100, 10**6


def describe(scene, time, model, name):
    ids = {"device_id": scene.device, "stream_id": STREAM, "task_id": 0}
    scene.info(r.CaptureOpInfo, time, model_id=model, op_name=scene.name(name), **ids)


def capture(scene, time, model, name, has_stream_info=True, **track):
    """A graph of one kernel, which then runs twice."""
    scene.aging = False
    if has_stream_info:
        ids = {"device_id": scene.device, "model_stream_id": STREAM, "model_id": model}
        scene.info(r.CaptureStreamInfo, time, **ids)
    scene.track(time + 5, 0, STREAM, kernel=f"{name}_kernel", **track)
    describe(scene, time + 5, model, name)
    scene.aging = True
    for start in (time + 100, time + 300):
        scene.run(start, start + 50, 0, STREAM)


def eager(scene, time, name):
    scene.track(time, 0, STREAM, kernel=name)
    scene.run(time + 100, time + 150, 0, STREAM)


def destroy(scene, time):
    scene.host_flip(time, 0xFFFF, 0xFFFF, STREAM)
    scene.device_flip(time + 5, 0xFFFF, 0xFFFF, STREAM)


@pytest.mark.parametrize("has_stream_info", [True, False])
@pytest.mark.parametrize(
    "models", [(40, 41), (40, 40), (40, 41, 40), (None, 40, None), (40, None, 41)], ids=str
)
def test_each_use_of_a_stream_id_keeps_its_names(scene, models, has_stream_info):
    """None stands for kernels outside a graph."""
    expected = []
    for turn, model in enumerate(models):
        time, name = (turn + 1) * MS, f"Op{turn}"
        if model is None:
            eager(scene, time, name)
            expected.append([(name, None)])
        else:
            capture(scene, time, model, name, has_stream_info)
            expected.append([(name, model)] * 2)
        destroy(scene, time + MS // 2)
    whole = scene.load(strict=True).operators
    assert rows(whole, "name", "model_id") == [row for own in expected for row in own]
    for turn, own in enumerate(expected):
        start = EPOCH + (turn + 1) * MS
        window = ms.load(scene.path, start=start, end=start + 1000, strict=True)
        assert rows(window.operators, "name", "model_id") == own


def test_two_devices_with_the_same_stream_id(scene):
    for turn in range(4):
        scene.device = turn % 2
        capture(scene, (turn + 1) * MS, 40 + turn // 2, f"Op{turn}")
        destroy(scene, (turn + 1) * MS + 1000)
    expected = [(turn % 2, f"Op{turn}", 40 + turn // 2) for turn in (0, 0, 2, 2, 1, 1, 3, 3)]
    assert rows(scene.load(strict=True).operators, "device", "name", "model_id") == expected


def test_an_updated_task_has_its_last_description_and_keeps_to_its_graph(scene):
    capture(scene, MS, 40, "First")
    describe(scene, MS + 50, 40, "Updated")
    destroy(scene, MS + 1000)
    capture(scene, 2 * MS, 41, "Second")
    assert rows(scene.load(strict=True).operators, "name") == ["Updated"] * 2 + ["Second"] * 2


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("in_graph", [False, True])
@pytest.mark.parametrize(
    ("task_type", "ratio"), [(ms.TaskType.AI_CORE, 0), (ms.TaskType.MIX_AIC, 2)]
)
def test_a_track_gives_its_blocks(tmp_path, level, in_graph, task_type, ratio):
    npu = ms.FakeRuntime(settings=CaptureSettings(level=level))
    graph = npu.graph()
    kernel = {"task_type": task_type, "block_dim": ratio << 16 | 4, "counters": {"mac": 0.2}}
    npu.launch(name="bare", stream=graph.streams[0] * in_graph, duration_ns=10_000, **kernel)
    for _ in range(2 * in_graph):
        graph.run()
    found = ms.load(npu.save(tmp_path), strict=True).operators
    assert rows(found, "blocks", "mix_blocks") == [(4, 4 * ratio)] * (1 + in_graph)
    assert set(rows(found, "aicore_time_ns", "aic_mac_time_ns")) == {(10_000, 2_000)}


def test_a_tracks_blocks_come_before_those_of_the_graphs_record(tmp_path):
    scene = Scene(tmp_path)
    capture(scene, MS, 40, "Op", data_len=40, ext_info=r.KernelInfo(num_blocks=7).pack())
    assert rows(scene.load().operators, "blocks") == [7, 7]
