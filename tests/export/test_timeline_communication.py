"""The Communication layer, where the vendor's has faults."""

import itertools

import pytest
from export.traces import drawn, strict_json
from scenes import NONE, Scene

import mscodec as ms
from mscodec import records as r
from mscodec.export import write_timeline


class Collectives(Scene):
    def __init__(self, folder, **settings):
        super().__init__(folder, **settings)
        self.file, self._tasks = folder / "t.json", itertools.count(1)

    def op(self, start, group, planes=(0,), info=(), **op):
        """Launched in the order of the calls, to run from `start`."""
        tasks = [(next(self._tasks), {"plane_id": plane, **dict(info)}) for plane in planes]
        transfers = [(task, 1 + place, told) for place, (task, told) in enumerate(tasks)]
        self.collective(tasks[0][0] * 100, "hcom_allReduce_", transfers, group, **op)
        for task, stream, _ in transfers:
            self.run(start, start + 50, task, stream)

    def bare_op(self, start, **info):
        """With no hccl_op_info, and without `info` no hccl_info either."""
        time = (task := next(self._tasks)) * 100
        self.span(10000, 5, time, time + 20, "hcom_send_")
        self.span(5500, 65537, time + 1, time + 9, "Memcpy")
        if info:
            self.info(ms.HcclInfo, time + 9, item_id=self.name("Memcpy"), ctx_id=NONE, **info)
        self.track(time + 5, task, kind=r.RuntimeTaskType.MEMCPY_ASYNC)
        self.run(start, start + 50, task)

    def fused_op(self, start, group):
        key = self.name(group)
        streams = {"aicpu_kfc_stream_id": 20, "comm_stream_ids": [21]}
        self.info(r.ProfilingDeviceCommResInfo, 1, group_name=key, **streams)
        self.launch(5000, "MatmulAllReduce", task=1, stream=20)
        self.run(start, start + 90, task=1, stream=20)
        self.run(start + 10, start + 60, task=1, stream=21, kind=20)

    def draw(self, **cut):
        options = {"vendor": True, "layers": "communication"}
        return drawn(self.load(**cut), self.file, **options).of("Communication")

    def lanes(self):
        self.draw()
        named = (e for e in strict_json(self.file) if e["name"] == "thread_name")
        return [(e["pid"] % 32, e["tid"], e["args"]["name"]) for e in named]


@pytest.fixture
def scene(tmp_path):
    return Collectives(tmp_path)


def test_groups_come_by_first_start_and_each_device_counts_from_0(scene):
    scene.op(9000, "late")
    scene.op(8000, "early", planes=(0, 2))
    scene.device = 1
    scene.op(8500, "late")
    assert scene.lanes() == [
        (0, 0, "Group early Communication"),
        (0, 1, "Plane 0"),
        (0, 3, "Plane 2"),
        (0, 4, "Group late Communication"),
        (0, 5, "Plane 0"),
        (1, 0, "Group late Communication"),
        (1, 1, "Plane 0"),
    ]


@pytest.mark.parametrize(("group", "title"), [("tp", "Group tp "), ("N/A", "")])
def test_mc2_follows_the_ordinary_ops_of_its_group(scene, group, title):
    scene.op(9000, group)
    scene.fused_op(8000, group)
    names = [f"{title}Communication", "Plane 0", f"{title}Aicpu Communication", "Plane 0"]
    assert scene.lanes() == [(0, tid, name) for tid, name in enumerate(names)]


def test_an_op_with_no_op_info_takes_the_group_of_its_rows(scene):
    scene.bare_op(9000, group_name=scene.name("world"), rank_size=8)
    op, row = scene.draw()
    assert (op.lane, row.lane) == ("Group world Communication", "Plane 0")
    assert op.args["rank_size"] == 8


def test_what_is_unknown_of_an_op_reads_as_such(scene):
    scene.bare_op(9000)
    (op,) = scene.draw()
    assert (op.lane, op.name) == ("Communication", "hcom_send__N/A_0_1")
    assert op.args == {
        **{"rank_size": -1, "connection_id": 0, "model id": NONE, "data_type": "N/A"},
        **{"alg_type": "N/A", "count": -1, "relay": "no", "retry": "no"},
    }


def test_an_op_gets_a_lane_when_none_of_its_rows_is_drawn(scene):
    for task, start in ((1, 8000), (2, 9000)):
        scene.run(start, start + 50, task)
    scene.collective(100, "hcom_allReduce_", [(1, 1, {}), (2, 1, {})])
    scene.call("aclrtSynchronizeStream", 8100, 9100)
    (op,) = scene.draw(start="8.2us", end="8.4us")
    assert (op.lane, op.end - op.start) == ("Group world Communication", 1050)


def test_level_0_names_plane_0_and_draws_no_rows(tmp_path):
    scene = Collectives(tmp_path, level=0)
    scene.op(9000, "world")
    assert scene.lanes() == [(0, 0, "Group world Communication"), (0, 1, "Plane 0")]
    assert [e["tid"] for e in strict_json(scene.file) if e["ph"] == "X"] == [0]


def test_wide_numbers_and_unnamed_values_survive(scene):
    info = {"link_type": 77, "transport_type": 78, "data_type": 79, "data_size": 2**64 - 1}
    scene.op(
        9000, "world", info={**info, "notify_id": 2**64 - 1}, count=2**63 + 1, data_type=99, flags=1
    )
    op, row = scene.draw()
    assert [op.args[k] for k in ("count", "data_type", "relay", "retry")] == [
        2**63 + 1,
        "99",
        "yes",
        "no",
    ]
    keys = "link type", "transport type", "data type", "size(Byte)", "notify_id"
    assert [row.args[key] for key in keys] == ["77", "78", "79", 2**64 - 1, str(2**64 - 1)]


@pytest.mark.parametrize("plane", [2**32 - 2, 2**31 - 1])
def test_a_plane_out_of_range_counts_as_none_and_is_reported(scene, plane):
    scene.op(8000, "a", planes=(0, plane))
    scene.op(9000, "b")
    with pytest.warns(ms.CaptureWarning, match="plane above"):
        assert [s.track for s in scene.draw()] == [0, 1, 2, 3]


def test_every_run_of_a_graphs_op_has_an_arrow_from_its_one_call(scene):
    scene.aging = False
    scene.op(8000, "world")
    scene.run(9000, 9050, task=1)
    write_timeline(scene.load(), scene.file, vendor=True, layers=["cann", "communication"])
    flows = [(e["ph"], e["id"]) for e in strict_json(scene.file) if e["ph"] in "sf"]
    assert flows == [("s", "0"), ("f", "0"), ("f", "0")]
