"""The 950. Its records are packed here by hand, and one tick is one ns."""

import json
import struct
from collections import defaultdict

import pytest
from analysis.editing import copy_of
from export.traces import drawn
from scenes import EPOCH, Scene, rows, tick

import mscodec as ms
from mscodec import records as r

from support import SHARED, cli, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
BIG = 0x12340000
PIPES = "0x501,0x301,0x1,0x701,0x202,0x203,0x34,0x35,0x714"
MAIN, MIX, OVERFLOW = 1, 2, 4
MADE = SHARED / "more-captures" / "made-950"


class WideScene(Scene):
    def __init__(self, folder, metrics="PipeUtilization", events=PIPES, platform=15):
        sample = {f"{side}_metrics": metrics for side in ("ai_core", "aiv")}
        sample |= {f"{side}_profiling_events": events for side in ("ai_core", "aiv")}
        super().__init__(folder, platform=platform, sample=sample)
        self._records = defaultdict(list)

    def log(self, time, task, stream=None, is_end=False, kind=0, function=0, rest=b""):
        body = struct.pack("<HIQ16s", 0x6BD3, task, tick(time), rest)
        self._records["stars_soc"].append((time, function + is_end | kind << 10, body))

    def kernel(self, time, name, task, stream=1, lasts=1000, **basic):
        self.launch(time - 50, name, task, stream, **basic)
        self.run(time, time + lasts, task)

    def counters(self, begin, end, task, cycles, counts=(), flags=MAIN, vector=0, block=None):
        body = struct.pack("<HIQxBxxBB", 0x6BD3, task, cycles, flags, vector, 40 + (block or 0))
        body += struct.pack("<4xH4x10Q", block or 0, *counts, *[0] * (10 - len(counts)))
        body += struct.pack("<QQ", tick(begin), tick(end))
        self._records["ffts_profile"].append((end, 42 if block is None else 41, body))

    def save(self):
        while self._records:
            tag, records = self._records.popitem()
            for number, (_, head, body) in enumerate(sorted(records, key=lambda r: r[0])):
                self.writer.write(struct.pack("<H", head | number % 16 << 6) + body, "device", tag)
        return super().save()


@pytest.fixture
def scene(tmp_path):
    return WideScene(tmp_path)


def findings(profile):
    (capture,) = profile.check()["captures"]
    return {f["kind"]: f["count"] for f in capture["findings"] if f["kind"] != "missing_shapes"}


@pytest.mark.parametrize("platform", [15, 16])
def test_ids_that_differ_only_in_their_high_bits(tmp_path, platform):
    scene = WideScene(tmp_path, platform=platform)
    for place, task in enumerate([5, 0x10005, 0xFFFF0005]):
        scene.kernel(2000 * place + 100, f"op{place}", task, stream=40_000 + place, block_dim=4)
        scene.counters(2000 * place + 200, 2000 * place + 900, task, cycles=place + 1)
    block_count = struct.pack("<BBH4xQII16x", 1, 15, 40, 1, 0x10005, 2 << 16 | 7)
    scene.writer.write(block_count, "device", "ts_track")
    profile = scene.load(strict=True)
    assert rows(profile.operators, "name", "stream", "task", "aic_total_cycles", "blocks") == [
        ("op0", 40_000, 5, 1, 4),
        ("op1", 40_001, 0x10005, 2, 7),
        ("op2", 40_002, 0xFFFF0005, 3, 4),
    ]
    assert rows(profile.operators, "mix_blocks") == [0, 14, 0]
    assert not findings(profile)


def test_entry_types_are_its_own_and_unknown_ones_stay(scene):
    for task, kind in enumerate([1, 2, 5, 16, 18]):
        scene.run(100 * task + 100, 100 * task + 150, task, kind=kind)
    expected = ["AIV_SQE", "FUSION", "AICPU_D", "CCU_SQE", "18"]
    assert rows(scene.load().tasks, "device_type") == expected


@pytest.mark.parametrize("aging", [True, False])
def test_a_lost_record_of_a_replay_shifts_no_other(scene, aging):
    scene.aging = aging
    scene.launch(10, "replayed", BIG)
    for run in range(3):
        scene.run(start := 1000 * run + 100, start + 500, BIG)
        if run != 1:
            scene.counters(start + 10, start + 490, BIG, cycles=run + 1)
    found = rows(scene.load(strict=True).operators, "name", "aic_total_cycles")
    assert found == [("replayed", 1), ("replayed", None), ("replayed", 3)]


@pytest.mark.parametrize("stream", [1, 2])
def test_launches_that_share_an_id_are_paired_in_order(scene, stream):
    scene.kernel(100, "first", BIG)
    scene.kernel(2000, "second", BIG, stream)
    profile = scene.load()
    assert rows(profile.tasks, "name", "stream") == [("first", 1), ("second", stream)]
    assert rows(profile.problems, "kind", "count") == [("repeated_task_id", 2)]


def test_or_stay_nameless_if_the_counts_disagree(scene):
    scene.launch(10, "first", BIG)
    scene.kernel(2000, "second", BIG)
    profile = scene.load()
    assert rows(profile.tasks, "name", "stream") == [(None, None)]
    assert "ambiguous_task" in rows(profile.problems, "kind")


@pytest.mark.parametrize(
    ("lost", "expected"),
    [
        ("track", {"task_without_track": 1}),
        ("end", {"unpaired_log": 1, "track_without_task": 1}),
        ("logs", {"track_without_task": 1}),
    ],
)
def test_a_loss_in_the_middle_is_found(scene, lost, expected):
    for place in range(5):
        time, task = 2000 * place + 100, BIG + place
        if place != 2:
            scene.kernel(time, "op", task, stream=7)
        elif lost == "track":
            scene.run(time, time + 1000, task, kind=5)
        else:
            scene.launch(time - 50, "op", task, stream=7)
            if lost == "end":
                scene.log(time, task)
    assert findings(scene.load()) == expected


@pytest.mark.parametrize(
    ("task", "kind"), [(BIG - 1, "edge_task"), (BIG + 1, "task_without_track")]
)
def test_its_id_tells_whether_a_task_was_queued_before_the_start(scene, task, kind):
    scene.log(50, BIG - 2, is_end=True)
    scene.kernel(100, "first", BIG)
    scene.run(500, 1500, task)
    scene.kernel(2000, "last", BIG + 2)
    assert findings(scene.load()) == {"running_task": 1, kind: 1}


def test_a_task_that_never_ends_holds_up_its_stream(scene):
    scene.kernel(100, "before", BIG, stream=7)
    scene.launch(2000, "endless", BIG + 1, stream=7)
    scene.log(2100, BIG + 1)
    scene.launch(2200, "behind", BIG + 2, stream=7)
    scene.kernel(3000, "other", BIG + 3, stream=8)
    scene.run(5_000_000, 5_000_100, BIG + 4, kind=3)
    assert findings(scene.load()) == {"running_task": 1, "queued_task": 2, "edge_task": 1}


def test_each_side_has_its_own_record_and_time(scene, tmp_path):
    counts = [100, 200, 300, 400, 500, 600, 50, 5, 700]
    for place in range(4):
        scene.kernel(10_000 * place + 100, f"op{place}", BIG + place, lasts=9000)
    scene.counters(200, 4204, BIG, 1000, counts, MIX, vector=1)
    scene.counters(200, 8206, BIG, 2000, counts, MAIN | MIX)
    scene.counters(300, 400, BIG, 10**6, counts, MIX, vector=1, block=0)
    scene.counters(10_200, 11_200, BIG + 1, 0, counts, vector=1)
    scene.counters(20_200, 21_200, BIG + 2, 1000, counts, MAIN | MIX)
    scene.counters(30_200, 31_200, BIG + 3, 1000, counts, MIX)
    profile = scene.load(strict=True)
    names = "aicore_time_ns", "aic_mac_ratio", "aiv_time_ns", "aiv_vec_ratio", "aiv_mte3_time_ns"
    assert rows(profile.operators, *names) == [
        (8006, 0.1, 4004, 0.1, 2402),
        (0, 0, 1000, 0, 0),
        (1000, 0.2, None, None, None),
        (None,) * 5,
    ]
    cli("export", scene.path, "-o", tmp_path / "out")
    header, first, *_, last = (tmp_path / "out/op_summary.csv").read_text().splitlines()
    cells = dict(zip(header.split(","), first.split(","), strict=True))
    assert (cells["aicore_time(us)"], cells["aiv_time(us)"]) == ("8.01", "4.0")
    assert last.endswith(",N/A" * 28)


@pytest.mark.parametrize("main_memory", ["0x422,0x423", "0x400,0x401"])
def test_memory_under_both_ids_and_with_its_raw_counts(tmp_path, main_memory):
    scene = WideScene(tmp_path, "Memory", f"{main_memory},0x56f,0x571,0x570,0x572,0x707,0x709")
    scene.kernel(100, "op", BIG)
    scene.counters(200, 900, BIG, 1000, [1, 2, 3, 4, 5, 6, 7, 8], vector=1)
    (row,) = scene.load().operators.to_pylist()
    found = [row[f"aiv_{name}_bw"] for name in ("main_mem_read", "main_mem_write", "ub_read")]
    assert found == pytest.approx([bits * 1e6 / 2**33 for bits in (64, 128, 3 * 1024 + 4 * 256)])
    assert (row["aiv_r571"], row["aiv_r572"]) == (4, 6)


def test_ten_events_of_a_custom_list(tmp_path):
    scene = WideScene(tmp_path, "Custom", ",".join(map(hex, range(12))))
    scene.kernel(100, "op", BIG)
    scene.counters(200, 900, BIG, 1000, range(10, 20))
    table = scene.load().operators
    assert rows(table, "aic_r0", "aic_r9") == [(10, 19)] and "aic_ra" not in table.column_names


def test_a_record_may_end_after_its_task_and_is_reported_if_it_misses_it(scene):
    for i, (begin, end) in enumerate([(10, 1001), (1500, 1600), (10, 900)]):
        scene.kernel(start := 2000 * i + 100, f"op{i}", BIG + i)
        scene.counters(start + begin, start + end, BIG + i, cycles=i + 1)
    scene.counters(20, 500, BIG - 1, cycles=9)  # of a task that began before the collection
    profile = scene.load()
    assert rows(profile.operators, "aic_total_cycles") == [1, None, 3]
    assert rows(profile.problems, "kind", "count") == [("malformed", 1)]


def test_the_ai_cpus_16_bits_of_an_id_lead_to_the_task_that_ran(scene):
    on_cpu = {"kind": r.RuntimeTaskType.KERNEL_AICPU, "task_type": ms.TaskType.AI_CPU}
    scene.kernel(100, "early", 5, stream=2)
    scene.kernel(2000, "Unique", 0x10005, stream=3, **on_cpu)
    for start in (2100, 4000):
        times = {"start_time": tick(start), "end_time": tick(start + 100)}
        scene.note(r.AicpuOperatorTime, start, stream_word=9, task_word=5, **times)
    found = rows(scene.load().ai_cpu_times, "name", "stream", "task")
    assert found == [("Unique", 3, 0x10005), (None, 9, 5)]


def test_nonsense_counters_are_kept_and_finite(scene):
    scene.kernel(100, "huge", BIG)
    scene.counters(200, 900, BIG, 1, [2**64 - 1] * 10, MAIN | OVERFLOW)
    scene.kernel(2000, "backward", BIG + 1)
    scene.counters(2900, 2100, BIG + 1, 1000, [500] * 10)
    scene.counters(2900, 2100, BIG + 1, 1000, block=0)
    profile = scene.load()
    found = rows(profile.operators, "aic_mac_ratio", "aicore_time_ns")
    assert found == [(2.0**64, 700), (0.5, None)]
    assert rows(profile.problems, "kind", "count") == [("counter_overflow", 1), ("malformed", 1)]
    assert "huge" in rows(profile.problems, "message")[0]


@pytest.mark.parametrize("suffix", [".json", ".pftrace"])
def test_blocks_go_to_their_run(scene, tmp_path, suffix):
    scene.launch(10, "op", BIG, stream=3)
    for start in (1000, 5000):
        scene.run(start, start + 3000, BIG)
        for block, (delay, lasts) in enumerate([(20, 2501), (10, 100), (30, 150)]):
            scene.counters(start + delay, start + delay + lasts, BIG, 10, [5, 2], block=block)
    scene.counters(5100, 5200, BIG, 10, [5, 2], vector=1, block=7)
    scene.counters(9000, 9100, BIG, 10, block=0)
    profile = scene.load(strict=True)
    table = profile.blocks.sort_by("start_ns")
    runs = [EPOCH + 1000] * 3 + [EPOCH + 5000] * 4 + [None]
    assert rows(table, "task_start_ns") == runs
    names = "name", "stream", "core_kind", "core_id", "block_id", "mac_ratio", "vec_time_ns"
    assert rows(table, *names)[5:7] == [
        ("op", 3, "cube", 42, 2, 0.2, None),
        ("op", 3, "vector", 47, 7, None, 50),
    ]
    trace = drawn(ms.load(scene.path, start=EPOCH + 7900), tmp_path / f"t{suffix}")
    found = [(s.lane, s.end - s.start, s.args["Core Id"]) for s in trace.of("Block Detail")]
    assert found == [
        *(("AIC Earliest", 100, 41), ("AIC Latest", 150, 42)),
        *(("AIV Earliest", 100, 47), ("AIV Latest", 100, 47)),
    ]


def test_without_counters_the_logs_give_the_blocks(scene):
    scene.kernel(100, "op", BIG)
    for begin, end, vector, block in [(110, 900, 0, 0), (120, 500, 1, 0), (130, 300, 0, 1)]:
        rest = struct.pack("<4xBB4xH", vector, 9, block)
        scene.run(begin, end, BIG, function=36, rest=rest)
    found = rows(scene.load(strict=True).blocks, "name", "core_kind", "block_id", "duration_ns")
    assert found == [("op", "cube", 0, 790), ("op", "vector", 0, 380), ("op", "cube", 1, 170)]


@pytest.mark.parametrize("ends_name_the_part", [True, False])
def test_the_parts_of_a_fused_task(scene, ends_name_the_part):
    scene.track(50, BIG, 4, r.RuntimeTaskType.KERNEL_FUSION, kernel="fused")
    scene.run(100, 1000, BIG, kind=2)
    ends = [900, 800, 700, 600] if ends_name_the_part else [600, 700, 800, 900]
    for place, word in enumerate([0b100, 3 << 5 | 0b10100, 0b1000, 0]):
        rest = struct.pack("<HH", word, 10 + place)
        scene.log(200 + place, BIG, kind=2, function=22, rest=rest)
        scene.log(ends[place], BIG, is_end=True, function=22, rest=rest * ends_name_the_part)
    profile = scene.load(strict=True)
    assert rows(profile.operators, "name", "task_type", "duration_ns") == [("fused", "FUSION", 900)]
    assert rows(profile.fused_parts, "name", "unit", "die", "mission", "accelerator") == [
        ("fused", "AICORE", None, None, 10),
        ("fused", "CCU", 1, 3, 11),
        ("fused", "CCU", 0, 0, 12),
        ("fused", "UNKNOWN", None, None, 13),
    ]
    assert rows(profile.fused_parts, "duration_ns")[:3] == [ends[n] - 200 - n for n in range(3)]


def test_a_step_and_a_window_inside_a_collective(scene):
    scene.collective(10, "hcom_allReduce_", [(BIG, 2, {}), (BIG + 1, 2, {})])
    scene.run(100, 200, BIG, kind=11)
    scene.run(9000, 9100, BIG + 1, kind=11)
    for place in range(1, 8):
        scene.kernel(1000 * place, f"op{place}", BIG + 1 + place, lasts=500)
    for time, tag in [(3900, 60000), (4600, 60001)]:
        scene.note(r.WideStepMark, time, tag_id=tag, index_id=3, task_id=BIG + 20)
    profile = scene.load(step=3)
    assert rows(profile.operators, "name") == ["op4"]
    assert rows(profile.communication_ops, "start", "duration_ns") == [(100, 9000)]


@pytest.mark.parametrize("options", [{}, {"start": EPOCH + 450, "end": EPOCH + 460}])
def test_what_the_ai_cpu_expands(scene, options):
    group = scene.name("world")
    streams = {"aicpu_kfc_stream_id": 5, "comm_stream_ids": [0x2006]}
    scene.info(r.ProfilingDeviceCommResInfo, 5, group_name=group, **streams)
    scene.kernel(100, "allReduceAicpuKernel", BIG, 5, kind=r.RuntimeTaskType.KERNEL_AICPU)
    scene.note(r.AicpuOpInfo, 150, group_name=group, stream_word=99, task_word=BIG, rank_size=8)
    ids = {"kernel_stream_word": 5, "stream_word": 0x2006, "task_word": 1}
    scene.note(r.AicpuOpBoundary, 155, which=0, **ids)
    queued = [r.AicpuTask(group_name=group, stream_word=0x2006, task_word=n) for n in (1, BIG + 2)]
    scene.note(r.AicpuTaskInfo, 160, tasks=queued)
    scene.run(200, 300, 1, kind=11)
    scene.run(400, 500, BIG + 2, kind=11)
    profile = scene.load(strict=True, **options)
    assert rows(profile.communication_tasks, "stream", "task")[-1] == (0x2006, BIG + 2)
    assert rows(profile.communication_ops, "rank_size") == [8]


def test_an_earlier_dump_of_its_logs_packs_to_the_same_bytes():
    line = {"record": "WideStarsLog", "function": 22, "entry_type": "AIV_SQE", "task_id": BIG}
    packed = cli("pack", input=json.dumps(line | {"unused": {"16": "08000a"}})).stdout_bytes
    assert packed == struct.pack("<HHIQHH12x", 22 | 2 << 10, 0x6BD3, BIG, 0, 8, 10)


@needs_shared
def test_a_window_has_the_rows_of_the_whole():
    whole = ms.load(MADE, strict=True)
    starts = rows(whole.tasks, "start_ns")
    for start, end in [(starts[3] + 2000, starts[15]), (starts[56], starts[63])]:
        window = ms.load(MADE, start=start, end=end, strict=True)
        for name in ("operators", "blocks", "fused_parts"):
            expected = [
                row
                for row in getattr(whole, name).to_pylist()
                if row["start_ns"] < end and row["start_ns"] + row["duration_ns"] > start
            ]
            assert getattr(window, name).to_pylist() == expected
        assert window.summary()


@needs_shared
@pytest.mark.parametrize("tag", ["stars_soc", "ffts_profile"])
def test_lost_bytes_cost_the_kernels_there(tmp_path, tag):
    path = (root := copy_of(MADE, tmp_path)) / f"device_0/data/{tag}.data.0.slice_0"
    data = path.read_bytes()
    path.write_bytes(data[: len(data) - 1001] + data[len(data) - 994 :])
    names = "name", "start_ns", "aic_total_cycles", "aiv_total_cycles"
    whole, damaged = (set(rows(ms.load(p).operators, *names)) for p in (MADE, root))
    assert 1 <= len(whole - damaged) <= 2
    assert all(None in row for row in damaged - whole)
    assert "misaligned" in rows(ms.load(root).problems, "kind")


@needs_shared
def test_its_logs_give_it_away_without_info_json(tmp_path):
    for path in (root := copy_of(MADE, tmp_path)).glob("*/info.json*"):
        path.unlink()
    names = "name", "task", "aic_total_cycles", "aiv_vec_ratio"
    assert rows(ms.load(root).operators, *names) == rows(ms.load(MADE).operators, *names)
