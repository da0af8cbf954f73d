"""The table `markers`, and selecting the time of a marked range."""

import csv
import random
import warnings

import pytest
from scenes import EPOCH, NONE, Scene, rows, tick

import mscodec as ms
from mscodec import records as r
from mscodec.export import write_csv, write_parquet, write_timeline

from support import cli

MARK, PUSH, RANGE, EXTENDED = range(4)
quiet = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")


class Marked(Scene):
    def record(self, message, start, end, mark_id, event_type, info_type=1, **fields):
        fields.setdefault("domain", self.name("default"))
        return ms.TxInfo(
            info_type=info_type,
            inner_thread_id=self.thread,
            event_type=event_type,
            start_time=tick(start),
            end_time=tick(end),
            mark_id=mark_id,
            message=message,
            **fields,
        )

    def marker(self, *values, **fields):
        self.writer.add(self.record(*values, **fields))

    def reach(self, mark_id, *times, tag=12, stream=1):
        for time in times:
            self.mark(time, tag, NONE, mark_id, stream)

    def kernel(self, name, launch, begin, end, stream=1):
        self.count = getattr(self, "count", 0) + 1
        self.launch(launch, name, self.count, stream)
        self.run(begin, end, self.count, stream)


@pytest.fixture
def scene(tmp_path):
    scene = Marked(tmp_path)
    scene.kernel("so that the capture is not host-only", 90000, 91000, 92000)
    return scene


def on_device(profile):
    table = profile.markers.select(["name", "device_start_ns", "device_duration_ns"]).to_pylist()
    return [(name, ns and ns - EPOCH, length) for name, ns, length in map(dict.values, table)]


def problems(profile):
    return rows(profile.problems, "kind", "count")


def kernels(path, **selection):
    return rows(ms.load(path, **selection).operators, "name")


def test_pieces_are_joined_in_order_before_they_are_decoded(scene):
    text = "ab" + "前向" * 80
    data = text.encode()
    pieces = [(n, data[at : at + 155]) for n, at in enumerate(range(0, len(data), 155))]
    for number, piece in reversed(pieces):
        scene.marker(piece, 10 + number, 20, 1, RANGE, res0=number)
        scene.marker("stamp", 30, 30, 1, MARK, info_type=0)
    profile = scene.load(strict=True)
    assert rows(profile.markers, "name", "start", "mark_id") == [
        (text, 10, 1),
        *[("stamp", 30, None)] * len(pieces),
    ]


@quiet
def test_a_lost_piece_is_reported_and_the_rest_kept(scene):
    scene.marker("a" * 155, 10, 10, 1, MARK)
    scene.marker("c", 10, 10, 1, MARK, res0=2)
    scene.marker("tail", 20, 20, 2, MARK, res0=1)
    profile = scene.load()
    assert rows(profile.markers, "name") == ["a" * 155 + "c", "tail"]
    assert problems(profile) == [("missing_piece", 2)]


def test_what_a_call_leaves_unset_is_not_read(scene):
    data = bytearray(scene.record("ex", 10, 10, 1, EXTENDED, res0=77, domain=12345).pack())
    data[104:110] = b"litter"
    scene.writer.add(ms.TxInfo.unpack(bytes(data)))
    profile = scene.load(strict=True)
    assert rows(profile.markers, "name", "domain", "category") == [("ex", None, None)]


@pytest.mark.parametrize("range_tag", [11, 12])
def test_each_replay_is_a_row(scene, range_tag):
    scene.marker("layer", -900, -800, 1, RANGE)
    scene.marker("point", -850, -850, 2, MARK)
    scene.reach(1, 300, 380, 100, 150, tag=range_tag)
    scene.reach(2, 120, 320, tag=11)
    profile = scene.load(strict=True)
    assert on_device(profile) == [
        *[("layer", 100, 50), ("layer", 300, 80)],
        *[("point", 120, 0), ("point", 320, 0)],
    ]
    assert rows(profile.markers, "replay") == [0, 1, 0, 1]
    assert profile.steps.num_rows == 0
    assert on_device(ms.load(scene.path, start=EPOCH + 310)) == [
        ("layer", 300, 80),
        ("point", 320, 0),
    ]


@quiet
@pytest.mark.parametrize("tasks", [(7, 9), (65535, 1)])
@pytest.mark.parametrize(
    ("lost", "starts"), [([0], [200, 300]), ([0, 5], [200]), ([3], [100, 300])]
)
def test_a_lost_mark_costs_only_its_replay(scene, tasks, lost, starts):
    scene.marker("layer", -900, -800, 1, RANGE)
    for i, time in enumerate([100, 130, 200, 230, 300, 330]):
        if i not in lost:
            ids = {"stream_id": 1, "task_id": tasks[i % 2]}
            scene.note(r.StepMark, time, tag_id=12, model_id=NONE, index_id=1, **ids)
    profile = scene.load()
    assert on_device(profile) == [("layer", start, 30) for start in starts]
    assert problems(profile) == [("unpaired_mark", len(lost))]


@quiet
@pytest.mark.parametrize("ticks", [{"start_time": 0}, {"end_time": 2**63}])
def test_a_range_with_an_absurd_time_has_none(scene, ticks):
    scene.writer.add(scene.record("layer", 10, 20, 1, RANGE).replace(**ticks))
    profile = scene.load()
    assert rows(profile.markers, "name", "duration_ns") == [("layer", None)]
    assert problems(profile) == [("impossible_time", 1)]


def test_the_wide_step_mark_keeps_all_bits_of_its_ids(tmp_path):
    scene = Marked(tmp_path, platform=15)
    scene.marker("wide", 10, 20, 1, RANGE)
    for time in (100, 200):
        ids = {"stream_id": 40000, "task_id": 70000 + time}
        scene.note(r.WideStepMark, time, tag_id=12, model_id=NONE, index_id=1, **ids)
    found = rows(scene.load().markers, "stream", "task", "device_duration_ns")
    assert found == [(40000, 70100, 100)]


@quiet
def test_marks_without_a_partner_or_a_name_are_reported(scene, tmp_path):
    scene.marker("known", 10, 20, 1, RANGE)
    scene.reach(1, 100, 150, 300)
    scene.reach(9, 400, 450)
    profile = scene.load()
    assert on_device(profile) == [("known", 100, 50), (None, 400, 50)]
    assert rows(profile.markers, "mark_id", "start") == [(1, 10), (9, None)]
    assert problems(profile) == [("unpaired_mark", 1), ("unnamed_marker", 1)]
    write_csv(profile, tmp_path / "out")
    assert len((tmp_path / "out/msprof_tx.csv").read_text().splitlines()) == 2


@quiet
def test_markers_that_share_an_id_are_all_kept(scene):
    scene.marker("first", 10, 10, 1, MARK)
    scene.marker("second", 20, 20, 1, MARK)
    scene.reach(1, 100, tag=11)
    profile = scene.load()
    assert on_device(profile) == [("first", None, None), ("second", 100, 0)]
    assert problems(profile) == [("ambiguous_marker", 1)]


@quiet
def test_wrong_host_times_are_null_and_the_devices_stay(scene):
    scene.marker("backward", 20, 10, 1, RANGE)
    scene.marker("cycles", 10**15, 10**15, 2, EXTENDED)
    scene.reach(2, 100, tag=11)
    profile = scene.load()
    assert rows(profile.markers, "start", "duration_ns") == [(None, None)] * 2
    assert on_device(profile)[1] == ("cycles", 100, 0)
    assert problems(profile) == [("impossible_time", 1), ("marker_clock", 1)]


def test_a_message_stays_one_cell_of_text(scene, tmp_path):
    scene.marker('two\nlines, "quoted"', 10, 10, 1, MARK)
    scene.marker("=1+1", 20, 20, 0, MARK, info_type=0, payload=2**64 - 1)
    write_csv(scene.load(), tmp_path / "out")
    with (tmp_path / "out/msprof_tx.csv").open(newline="") as file:
        found = [(row["message"], row["payload_value"]) for row in csv.DictReader(file)]
    assert found == [('two\nlines, "quoted"', "N/A"), ("'=1+1", str(2**64 - 1))]


def test_choosing_a_device_leaves_out_the_markers_of_others(scene):
    for device in (0, 1):
        scene.device = device
        scene.marker(f"on {device}", 10, 10, device + 1, MARK)
        scene.reach(device + 1, 100, tag=11)
    scene.marker("host", 20, 20, 3, MARK)
    assert rows(scene.load(device=1).markers, "name", "device") == [("on 1", 1), ("host", None)]


@quiet
def test_records_of_noise_break_nothing(tmp_path):
    chance = random.Random(3)
    scene = Marked(tmp_path)
    scene.kernel("k", 10, 100, 200)
    for cls in (ms.TxInfo, ms.MemoryInfo, ms.StaticOpMem, r.AicpuOperatorTime):
        for _ in range(200):
            noise = bytes(chance.choice(b"\0\0\0\0\1\2\xff") for _ in range(232))
            scene.writer.add(cls.unpack(cls().pack()[:24] + noise), device=0)
    for mark_id in range(50):
        scene.reach(mark_id % 3, chance.randrange(2**63), tag=chance.choice([11, 12]))
    path = scene.save()
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        for selection in ({}, {"range": "*"}, {"start": "0s"}):
            profile = ms.load(path, **selection)
            write_csv(profile, tmp_path / "csv")
            write_parquet(profile, tmp_path / "parquet")
            write_timeline(profile, tmp_path / "t.pftrace")
            write_timeline(profile, tmp_path / "t.json", vendor=True)
    assert ms.load(path).markers.num_rows > 50


@pytest.fixture
def lagging(scene):
    """Three layers. The device runs each kernel long after the host has left its range."""
    for layer in range(3):
        host, device = 100 * layer, 1000 + 200 * layer
        scene.marker(f"layer[{layer}]", host, host + 60, 10 + layer, RANGE)
        scene.marker("attention", host + 5, host + 25, 20 + layer, RANGE)
        scene.kernel(f"attend{layer}", host + 10, device + 10, device + 50)
        scene.reach(20 + layer, device, device + 60)
        scene.kernel(f"mlp{layer}", host + 40, device + 100, device + 150)
    scene.marker("idle", 1000, 1200, 30, RANGE)
    scene.marker("a point", 1020, 1020, 31, MARK)
    return scene


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"range": "attention"}, ["attend0", "attend1", "attend2"]),
        ({"range": "layer[1]"}, ["attend1", "mlp1"]),
        ({"range": ["layer[2]", "layer[0]"]}, ["attend0", "mlp0", "attend2", "mlp2"]),
        ({"range": "*[1]"}, ["attend1", "mlp1"]),
        ({"range": ["l*[*0*", "l*y*2]"]}, ["attend0", "mlp0", "attend2", "mlp2"]),
        ({"range": "attention", "start": EPOCH + 1100}, ["attend1", "attend2"]),
        ({"range": "attention", "step": 2}, ["attend1"]),
        ({"range": "idle"}, []),
    ],
    ids=str,
)
def test_a_range_selects_the_kernels_launched_in_it(lagging, selection, expected):
    for step in range(3):
        lagging.mark(990 + 200 * step, 0)
        lagging.mark(1160 + 200 * step, 1)
    assert kernels(lagging.save(), **selection) == expected


def test_a_range_selects_the_calls_and_markers_in_it(lagging):
    lagging.call("inside", 130, 135)
    lagging.call("while the device works", 1210, 1220)
    profile = lagging.load(range="layer[1]")
    assert rows(profile.apis, "name") == ["launch", "launch", "inside"]
    assert rows(profile.markers, "name") == ["layer[1]", "attention"]
    (device,) = profile.summary()["captures"][0]["devices"]
    assert (device["span_ns"], device["busy_ns"]) == (140, 90)


def test_launches_of_other_threads_count_but_an_early_wait_does_not(scene):
    scene.marker("second", 100, 200, 1, PUSH, info_type=0)
    scene.thread = 8
    scene.kernel("first", 10, 150, 1000)
    scene.kernel("second", 110, 1000, 1100)
    scene.track(130, 1, stream=2, kind=r.RuntimeTaskType.EVENT_WAIT)
    scene.run(140, 1100, 1, stream=2)
    assert kernels(scene.save(), range="second") == ["second"]


@pytest.mark.parametrize("name", ["", "attn", "a point", "layer?1?"])
def test_an_unknown_name_lists_the_ranges(lagging, name):
    result = cli("summary", lagging.save(), "--range", name)
    assert result.exit_code == 2
    known = "'attention', 'layer[0]', 'layer[1]', 'layer[2]', 'idle'"
    assert f"no such range; the ranges are {known}" in " ".join(result.stderr.split())


def test_the_list_of_names_is_short_and_safe_to_print(scene):
    for number in range(100):
        scene.marker(f"\x1b{number} {'x' * 140}", number, 200, number, RANGE)
    with pytest.warns(ms.CaptureWarning, match=r"are '\\x1b0 x+\*', .* and more$") as caught:
        assert scene.load(range="none").markers.num_rows == 0
    assert len(str(caught[0].message)) < 1200


@pytest.mark.parametrize("wrong", [3, b"forward", range(3), ["forward", None]], ids=repr)
def test_a_range_is_named_by_text(lagging, wrong):
    with pytest.raises(ms.errors.UsageError, match="name of a marked range"):
        lagging.load(range=wrong)


def test_ranks_have_their_own_ranges_and_another_name_exports_anew(tmp_path):
    for rank, names in enumerate(["ab", "ba", "c"]):
        scene = Marked(tmp_path / "run" / f"rank{rank}", rank=rank)
        for place, name in enumerate(names):
            scene.marker(name, 100 * place, 100 * place + 50, place, RANGE)
            scene.kernel(f"{name}{rank}", 100 * place + 10, 500 + 100 * place, 550 + 100 * place)
        scene.save()

    def export(*names):
        options = (f"--range={name}" for name in names)
        result = cli("export", tmp_path / "run", "-o", tmp_path / "out", *options)
        files = sorted(tmp_path.glob("out/*/*/op_summary.csv"))
        found = [row["Op Name"] for f in files for row in csv.DictReader(f.read_text().split("\n"))]
        return found, result.exit_code, "skipped" in result.stderr

    assert export("a") == (["a0", "a1"], 0, False)
    assert export("a") == (["a0", "a1"], 0, True)
    assert export("c", "b") == (["b0", "b1", "c2"], 0, False)
    assert export("b", "c") == (["b0", "b1", "c2"], 0, True)
    assert export("d") == (["b0", "b1", "c2"], 2, False)
