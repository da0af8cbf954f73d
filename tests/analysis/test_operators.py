"""Spans, and the rules that describe a task."""

import pytest
from scenes import EPOCH, Scene, rows

import mscodec as ms
from mscodec import records as r
from mscodec.analysis._joining import traits
from mscodec.records import RuntimeTaskType as Launched

from support import SAMPLE

OUT = ms.TensorType.OUTPUT


@pytest.mark.filterwarnings("ignore:.*in a launch with no NodeBasicInfo")
@pytest.mark.parametrize(("stamp", "names"), [(100, []), (101, ["op"]), (110, ["op"]), (111, [])])
def test_a_span_holds_its_end_but_not_its_begin(scene, stamp, names):
    scene.span(10000, 5, 100, 110, "op")
    scene.basic(stamp, "op")
    scene.track(105, 1)
    scene.run(200, 300, 1)
    assert rows(scene.load().operators, "name") == names


def test_info_of_another_thread_does_not_attach(scene):
    scene.launch(100, "mine", 1)
    scene.thread = 8
    scene.basic(109, "theirs")
    scene.run(200, 300, 1)
    assert rows(scene.load().operators, "name") == ["mine"]


def test_an_operator_with_all_its_details(scene):
    scene.model(3, 50, 150, kind=1)
    scene.launch(100, "mm", 1, op_type="MatMul", kernel="mm_v2", block_dim=0x20018, op_flag=1)
    scene.info(ms.AttrInfo, 110, hash_id=scene.name("transpose:1"))
    shapes = [(i + 1, 2) for i in range(11)] + [(), (-1, -2), (2, 0, 3)]
    result = ms.Tensor((7,), ms.DataType.DT_BF16, 0x01000204, OUT)
    scene.tensors(110, "mm", [*map(ms.Tensor, shapes), ms.Tensor(tensor_type=5), result])
    scene.run(200, 300, 1)
    (row,) = scene.load().operators.to_pylist()
    assert row.pop("connection_id") is not None
    assert row == {
        **{"capture": "PROF_1", "rank": None, "device": 0, "stream": 1, "task": 1, "batch": 0},
        **{"context": None, "name": "mm", "op_type": "MatMul", "task_type": "AI_CORE"},
        **{"start_ns": EPOCH + 200, "duration_ns": 100, "kernel_name": "mm_v2", "model_id": 3},
        **{"state": "dynamic", "blocks": 24, "mix_blocks": 48, "hf32": True},
        **{"attributes": "transpose:1", "launch_delay_ns": 200 - 105},
        **dict.fromkeys(("step", "torch_op_id", "torch_op")),
        "input_shapes": [*map(list, shapes[:-1]), [2]],
        "input_data_types": ["FLOAT"] * 14,
        "input_formats": ["ND"] * 14,
        "output_shapes": [[7]],
        "output_data_types": ["DT_BF16"],
        "output_formats": ["FRACTAL_Z:2"],
    }


def test_tensor_records_need_not_be_adjacent_and_the_last_list_wins(scene):
    for scene.thread in (7, 8):
        scene.launch(100, f"op{scene.thread}", scene.thread)
        scene.run(200 + scene.thread, 300, scene.thread)
        scene.tensors(102, f"op{scene.thread}", [ms.Tensor((99,))])
    for size in (1, 2):
        for scene.thread in (7, 8):
            scene.tensors(110, f"op{scene.thread}", [ms.Tensor((size, scene.thread))])
    assert rows(scene.load().operators, "input_shapes") == [[[1, 7], [2, 7]], [[1, 8], [2, 8]]]


def test_level_0_keeps_only_the_name(tmp_path):
    scene = Scene(tmp_path, level=0)
    scene.span(10000, 5, 100, 110, "from_the_span")
    scene.basic(110, "from_the_info", block_dim=8)
    scene.track(105, 1)
    scene.run(200, 300, 1)
    columns = "name", "op_type", "task_type", "blocks", "input_shapes"
    expected = [("from_the_span", None, "KERNEL_AICORE", None, None)]
    assert rows(scene.load().operators, *columns) == expected


def test_a_bare_kernel_is_named_by_its_track_and_leads_to_the_outer_call(scene):
    scene.call("inner", 102, 108)
    scene.call("aclrtLaunchKernel", 100, 110)
    scene.track(105, 1, kind=Launched.KERNEL_AIVEC, kernel="add_custom")
    scene.run(200, 300, 1)
    profile = scene.load()
    assert rows(profile.operators, "name", "op_type", "task_type", "state") == [
        ("add_custom", "add_custom", "AI_VECTOR_CORE", None)
    ]
    calls = dict(rows(profile.apis, "connection_id", "name"))
    assert [calls[id] for id in rows(profile.tasks, "connection_id")] == ["aclrtLaunchKernel"]


def test_a_tasks_name_falls_back_to_the_operators(scene):
    scene.launch(100, "op_a", 1, kernel="kernel_a")
    scene.launch(120, "op_b", 2)
    scene.run(200, 210, 1)
    scene.run(220, 230, 2)
    assert rows(scene.load().tasks, "name", "kernel_name") == [("kernel_a",) * 2, ("op_b", None)]


def test_a_hash_with_no_name_shows_in_decimal(scene):
    scene.track(105, 1)
    scene.span(10000, 5, 100, 110)
    scene.info(ms.NodeBasicInfo, 110, op_name=12345, op_type=2**64 - 1)
    scene.run(200, 300, 1)
    with pytest.warns(ms.CaptureWarning, match="12345.*in decimal"):
        assert rows(scene.load().operators, "name", "op_type") == [("12345", "")]


@pytest.mark.parametrize("has_record", [True, False])
def test_a_mix_kernel_is_described_on_its_sub_task(scene, has_record):
    scene.launch(100, "flash", 1, kind=Launched.KERNEL_MIX_AIC, task_type=ms.TaskType.MIX_AIC)
    if has_record:
        scene.info(ms.ContextIdInfo, 110, op_name=scene.name("flash"), context_ids=[0])
    scene.run(200, 300, 1)
    scene.run(210, 290, 1, context=0, kind=r.SubTaskType.MIX_AIC)
    profile = scene.load()
    assert rows(profile.operators, "name", "context", "duration_ns") == [("flash", 0, 80)]
    assert rows(profile.tasks, "task_type", "has_sub_tasks") == [
        ("KERNEL_MIX_AIC", True),
        ("MIX_AIC", False),
    ]


def test_each_operator_of_a_fused_graph_keeps_its_own_description(scene):
    scene.span(10000, 5, 100, 150, "graph")
    scene.track(105, 1, kind=Launched.FFTS_PLUS)
    for time, name, contexts in ((110, "a", [0, 2]), (120, "b", [1])):
        scene.basic(time, name)
        scene.tensors(time, name, [ms.Tensor((time,))])
        scene.info(ms.ContextIdInfo, time, op_name=scene.name(name), context_ids=contexts)
    scene.basic(130, "graph", task_type=ms.TaskType.FFTS_PLUS)
    scene.run(200, 300, 1)
    for context in range(4):
        scene.run(210 + context, 290, 1, context=context, kind=r.SubTaskType.SDMA)
    profile = scene.load()
    assert rows(profile.operators, "name", "context", "input_shapes") == [
        ("a", 0, [[110]]),
        ("b", 1, [[120]]),
        ("a", 2, [[110]]),
    ]
    assert rows(profile.tasks, "task_type", "host_type")[-1] == ("SDMA", None)


def test_a_static_graph_loaded_before_collection_names_every_run(scene):
    scene.aging = False
    scene.model(4, -500, 10)
    scene.launch(-400, "conv", 0)
    scene.call("long_over", -900, -800)
    for time in (100, 200):
        scene.run(time, time + 10, 0)
    profile = scene.load()
    assert rows(profile.operators, "name", "state", "model_id") == [("conv", "static", 4)] * 2
    assert rows(profile.apis, "name") == ["ModelLoad", "launch"]


def test_a_captured_graph_takes_its_description_from_either_size_of_record(scene):
    scene.aging = False
    scene.info(ms.CaptureStreamInfo, 10, model_stream_id=5, model_id=48)
    for task, count in ((0, 2), (1, 6)):
        scene.track(100 + task, task, stream=5, kernel="k")
        names = {"op_name": scene.name(f"op{task}"), "op_type": scene.name("Add")}
        tensors = [ms.Tensor((count,))] * count
        scene.info(
            ms.CaptureOpInfo, 110, model_id=48, stream_id=5, task_id=task, tensors=tensors, **names
        )
        scene.run(200 + task, 300, task, stream=5)
    profile = scene.load()
    assert rows(profile.operators, "name", "input_shapes") == [
        ("op0", [[2]] * 2),
        ("op1", [[6]] * 6),
    ]
    assert rows(profile.tasks, "model_id") == [48, 48]


def test_block_counts_of_the_device_beat_those_of_the_track_which_beat_the_nodes(scene):
    for task in (1, 2):
        scene.span(10000, 5, 100 * task, 100 * task + 10)
        scene.basic(100 * task + 10, "op", block_dim=1)
        scene.track(100 * task + 5, task, ext_info=r.KernelInfo(num_blocks=6, ratio=2))
        scene.run(500 + task, 600, task)
    scene.note(r.BlockCount, 400, stream_id=1, task_id=2, block_dim=0x30004)
    assert rows(scene.load().operators, "blocks", "mix_blocks") == [(6, 12), (4, 12)]


def test_tasks_under_step_info_or_lccl_are_no_operators_of_that_node(scene):
    scene.span(10000, 0x10006, 100, 110)
    scene.basic(110, "not_this")
    scene.track(105, 1)
    scene.launch(200, "LcclAllReduce", 2, kernel="lccl_kernel")
    scene.run(300, 310, 1)
    scene.run(320, 330, 2)
    assert rows(scene.load().operators, "name") == ["lccl_kernel"]


def test_events_pair_by_key_and_an_unclosed_one_is_dropped(scene):
    for time, request in ((10, 1), (20, 2), (35, 1), (50, 2), (60, 1)):
        scene.info(ms.Event, time, level=15000, type=1, request_id=request, item_id=3)
    scene.writer.add(ms.Api(level=20000, begin_time=0, end_time=2**40))
    assert rows(scene.load(device=0).apis, "name", "start", "duration_ns") == [
        ("ModelExecute", 10, 25),
        ("ModelExecute", 20, 30),
    ]


def test_a_copy_is_shared_out_over_its_tasks(scene):
    scene.info(ms.MemcpyInfo, 100, data_size=250, max_size=100, direction=1)
    for task, time in ((3, 100), (1, 100), (2, 100), (4, 150)):
        scene.track(time, task, kind=Launched.MEMCPY_ASYNC)
        scene.run(200 + task, 300, task)
    assert rows(scene.load().tasks, "copy_bytes", "copy_direction") == [
        *[(size, "host to device") for size in (100, 100, 50)],
        (None, None),
    ]


def test_fusions_have_a_model_only_within_its_span(scene):
    scene.model(3, 50, 150)
    scene.info(ms.GraphIdInfo, 60, model_id=3, model_name=scene.name("net"))
    for time in (100, 500):
        fused = [scene.name("a"), scene.name("b")]
        scene.info(
            ms.FusionOpInfo, time, op_name=scene.name("ab"), fusion_op_ids=fused, total_mem_size=9
        )
    columns = "model_name", "name", "original_ops", "total_bytes"
    assert rows(scene.load().fusions, *columns) == [
        (model, "ab", ["a", "b"], 9) for model in ("net", None)
    ]


def test_kinds_are_the_same_however_the_tasks_are_cut_into_blocks(monkeypatch):
    whole = ms.load(SAMPLE)
    expected = whole.tasks, whole.operators
    monkeypatch.setattr(traits, "_BLOCK_ROWS", 7)
    cut = ms.load(SAMPLE)
    assert (cut.tasks, cut.operators) == expected


def test_two_names_that_are_escaped_alike_share_one_category(scene):
    for task, name in enumerate([b"a\xff", b"a\\xff"]):
        time = 100 + 100 * task
        scene.span(10000, 5, time, time + 10, scene.name(name))
        scene.basic(time + 10, name)
        scene.track(time + 5, task)
        scene.run(time + 20, time + 60, task)
    assert scene.load().operators["name"].to_pandas().tolist() == ["a\\xff"] * 2
