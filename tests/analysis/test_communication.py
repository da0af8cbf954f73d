import gzip
import json
from decimal import Decimal

import pytest
from scenes import Scene, nameless, rows, tick

import mscodec as ms
from mscodec import records as r
from mscodec.analysis import load

from support import SAMPLE, shared_captures


def suffix(group):
    return str(ms.hash_name(group))[-3:]


def test_an_op_spans_its_master_tasks(scene):
    sized = {"data_size": 600, "link_type": r.LinkType.HCCS, "rank_size": 8}
    transfers = [(1, 1, sized), (1, 2, {"plane_id": 1}), (2, 1, sized)]
    scene.collective(100, "hcom_allReduce_", transfers, count=2**40, relay=True, data_type=3)
    scene.run(200, 300, 1)
    scene.run(150, 900, 1, stream=2)
    scene.run(400, 700, 2)
    profile = scene.load()
    columns = "name", "start", "duration_ns", "count", "relay", "data_type", "rank_size", "group"
    assert rows(profile.communication_ops, *columns) == [
        (f"hcom_allReduce__{suffix('world')}_0_1", 200, 500, 2**40, True, "FP16", 8, "world")
    ]
    assert rows(profile.communication_tasks, "plane", "is_master", "bandwidth", "link_type") == [
        (1, False, 0, None),
        (0, True, 6, "HCCS"),
        (0, True, 2, "HCCS"),
    ]
    assert profile.operators.num_rows == 0


def test_ops_count_by_group_and_those_before_collection_do_not(scene):
    for task, (group, start) in enumerate([("a", -50), ("a", 200), ("b", 300), ("a", 400)]):
        scene.collective(-900 + 100 * task, f"op{task}_", [(task, 1, {})], group)
        scene.run(start, start + 60, task)
    assert rows(scene.load().communication_ops, "index", "group") == [(0, "a"), (0, "b"), (1, "a")]


@pytest.mark.parametrize(("name", "closing"), [("hcom_send_", 3), ("hcom_allReduce_", 5)])
def test_rdma_payloads_are_timed_to_the_task_that_confirms_them(scene, name, closing):
    payload = {"rdma_type": r.RdmaType.RDMA_SEND_PAYLOAD, "data_size": 500}
    fields = [payload, payload, {}, {}, {}, {}, payload]
    scene.collective(1, name, [(task, 1, own) for task, own in enumerate(fields)])
    for task in range(len(fields)):
        scene.run(1000 + 100 * task, 1010 + 100 * task, task)
    shared = 1000 / (100 * closing + 10)
    assert rows(scene.load().communication_tasks, "bandwidth") == [shared, shared, 0, 0, 0, 0, 50]


@nameless
def test_a_range_of_contexts_is_never_expanded(scene):
    scene.span(10000, 5, 100, 150, "hcom_")
    scene.span(5500, 65537, 110, 140, "hcom_")
    scene.info(ms.ContextIdInfo, 120, level=5500, context_ids=[2, 2**32 - 2])
    scene.info(ms.HcclInfo, 120, ctx_id=3, item_id=scene.name("Reduce_Inline"))
    scene.track(115, 1, kind=r.RuntimeTaskType.FFTS_PLUS)
    scene.run(200, 300, 1)
    for context in (1, 2, 3):
        scene.run(200 + context, 290, 1, context=context)
    assert rows(scene.load().communication_tasks, "context", "name", "plane") == [
        (2, None, None),
        (3, "Reduce_Inline", 0),
    ]


def test_a_wild_plane_is_reported(scene):
    scene.collective(100, "op_", [(1, 1, {"plane_id": 2**31})])
    scene.run(200, 300, 1)
    with pytest.warns(ms.CaptureWarning, match="plane above"):
        assert rows(scene.load().communication_tasks, "plane") == [None]


def test_the_older_op_record_names_its_algorithm_by_stages(scene):
    scene.span(10000, 5, 100, 150, "op_")
    scene.span(5500, 65537, 110, 140)
    scene.track(115, 1, kind=r.RuntimeTaskType.NOTIFY_WAIT)
    old = ms.HcclOpInfoLegacy(
        thread_id=7, timestamp=tick(150), alg_type=0x21, group_name=scene.name("g")
    )
    scene.writer.write(old, "compact", "hccl_op_info")
    scene.run(200, 300, 1)
    assert rows(scene.load().communication_ops, "algorithm", "group") == [("MESH-RING", "g")]


def test_exposed_communication_is_what_no_kernel_hides(tmp_path):
    scene = Scene(tmp_path)
    scene.collective(1, "op_", [(1, 2, {"data_size": 800, "link_type": r.LinkType.ROCE})])
    scene.run(100, 500, 1, stream=2)
    for task, (begin, end) in enumerate([(50, 200), (400, 450), (900, 1050)]):
        scene.launch(30 + 15 * task, "kernel", task)
        scene.run(begin, end, task)
    (capture,) = scene.load().summary()["captures"]
    (device,) = capture["devices"]
    figures = [
        device[f"{n}_ns"] for n in ("busy", "idle", "communication", "exposed_communication")
    ]
    assert figures == [600, 400, 400, 250]
    assert capture["links"] == [
        {"link_type": "ROCE", "count": 1, "bytes": 800, "bandwidth_gb_s": 2}
    ]


@pytest.mark.parametrize(
    "folder", [SAMPLE, *shared_captures("made-mc2"), *shared_captures("made-rdma-mix")]
)
def test_tables_hold_what_the_vendors_timeline_draws(folder):
    events = json.loads(gzip.decompress((folder / "expected" / "msprof.json.gz").read_bytes()))
    threads = {
        (e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"
    }
    ops, tasks = [], []
    for event in (e for e in events if e["ph"] == "X"):
        thread, start = threads[event["pid"], event["tid"]], int(Decimal(event["ts"]) * 1000)
        if thread.startswith("Plane"):
            tasks.append((start, event["name"], int(thread[6:]), event["args"]["bandwidth(GB/s)"]))
        elif thread.startswith("Group"):
            ops.append((start, event["name"], round(event["dur"] * 1000), "Aicpu" in thread))
    profile = load(folder)
    assert rows(profile.communication_ops, "start_ns", "name", "duration_ns", "is_mc2") == sorted(
        ops
    )
    ours = sorted(rows(profile.communication_tasks, "start_ns", "name", "plane", "bandwidth"))
    assert ours == [(*task[:3], pytest.approx(task[3])) for task in sorted(tasks)]
