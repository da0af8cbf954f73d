"""Causes are planted on the fake NPU. The summary must find each, and nothing else."""

import json
import random
import re
import shutil
from statistics import median

import pytest
from pytorch.jobs import Job
from scenes import Scene

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.records import TaskType
from mscodec.reporting import simulate
from mscodec.runtime import Group

from support import SAMPLE, cli, shared_captures

US = 1000
WORDS = {"kernels": "slower kernels", "host": "host", "link": "link"}


def kernel(npu, name, ns, rows=8, **options):
    with ms.Reporter(npu).launch(name, name.title(), block_dim=24, inputs=[ms.Tensor((rows, 128))]):
        return npu.launch(duration_ns=int(ns), **options)


def train(folder, slow=None, rank=2, size=4, seed=0, skew_ns=0):
    """Each step computes, gathers within pairs of ranks, and reduces over all. Times vary by 2%."""
    rng, usual = random.Random(seed), CaptureSettings()
    npus = [ms.FakeRuntime(settings=CaptureSettings(rank=number)) for number in range(size)]
    world = Group("world", npus)
    pairs = [
        Group(f"pair{n}", npus[n : n + 2], first_rank=n, size=size) for n in range(0, size - 1, 2)
    ]
    for _ in range(6):
        done = []
        for number, npu in enumerate(npus):
            factor = 1.15 if (slow, number) == ("kernels", rank) else 1
            for layer in range(8 + 2 * ((slow, number) == ("work", rank))):
                npu.advance(600 * US if (slow, number, layer) == ("host", rank, 1) else 10 * US)
                task = kernel(npu, "matmul", 200 * US * factor * rng.uniform(0.98, 1.02))
            done.append(task)
        for place, pair in enumerate(pairs):
            ns = 100 * US * (4 if (slow, place) == ("link", rank // 2) else 1)
            own = slice(2 * place, 2 * place + 2)
            parts = pair.run("AllGather", 1 << 20, after=done[own], duration_ns=ns)
            done[own] = [part.last for part in parts]
        world.run("AllReduce", 1 << 20, after=done, duration_ns=100 * US)
        for npu in npus:
            npu.synchronize()
    for number, npu in enumerate(npus):
        capture = npu.save(folder / f"rank_{number}")
        for file in capture.glob("*/*_info*") if skew_ns and number == 0 else ():
            if file.suffix != ".done":  # this host's wall clock is ahead
                text = file.read_text()
                for us in set(re.findall(rf"{usual.start_ns // 10**13}\d{{10}}\b", text)):
                    text = text.replace(us, str(int(us) + skew_ns // US))
                file.write_text(text)
    return folder


def stragglers(summary):
    return [(row["rank"], row["reason"]) for run in summary["runs"] for row in run["stragglers"]]


@pytest.mark.parametrize("seed", range(3))
def test_equal_ranks_have_no_late_one(tmp_path, seed):
    summary = ms.load(train(tmp_path, seed=seed)).summary()
    assert stragglers(summary) == []
    assert summary["verdict"][0].startswith("Bound by kernels")
    assert not re.search("late|host|link|rank", " ".join(summary["verdict"]))


@pytest.mark.parametrize(("size", "rank"), [(2, 0), (4, 2), (5, 4)])
@pytest.mark.parametrize("slow", ["kernels", "host"])
def test_a_late_rank_gets_its_reason(tmp_path, slow, size, rank):
    summary = ms.load(train(tmp_path, slow, rank, size)).summary()
    assert stragglers(summary) == [(rank, slow)]
    first = summary["verdict"][0]
    assert f"rank {rank}" in first
    assert [reason for reason, word in WORDS.items() if word in first] == [slow]
    planted = 6 * (8 * 30 if slow == "kernels" else 400) * US
    assert summary["runs"][0]["stragglers"][0]["excess_ns"] == pytest.approx(planted, rel=0.1)


def test_a_slow_link_is_named(tmp_path):
    summary = ms.load(train(tmp_path, "link", rank=2)).summary()
    assert stragglers(summary) == [(2, "link"), (3, "link")]
    assert summary["runs"][0]["stragglers"][0]["excess_ns"] == pytest.approx(6 * 300 * US, rel=0.01)
    first = summary["verdict"][0]
    assert [reason for reason, word in WORDS.items() if word in first] == ["link"]
    assert "rank 2, by a slow link: it sent to rank 3 in pair2 at 5.24 GB/s, against 20.97" in first


@pytest.mark.parametrize(("count", "expected"), [(1 << 20, [(None, "link")]), (1 << 10, [])])
def test_a_link_compares_only_with_transfers_of_its_size(count, expected):
    """One rank alone. With few bytes in the same time, a link only seems slow."""
    npu = ms.FakeRuntime()
    usual, other = npu.group("usual", size=2), npu.group("other", size=2)
    for _ in range(3):
        usual.run("AllReduce", 1 << 20, duration_ns=100 * US)
        other.run("AllReduce", count, duration_ns=(300 if expected else 100) * US)
    summary = ms.load(npu).summary()
    assert stragglers(summary) == expected
    assert summary["verdict"][0].startswith("A slow link: device 0" if expected else "Bound by com")


def test_a_slow_link_makes_no_other_rank_late(tmp_path):
    for rank, ns in enumerate((100 * US, 400 * US)):
        npu = ms.FakeRuntime(settings=CaptureSettings(rank=rank))
        world = Group("world", [npu], size=2, first_rank=rank)
        for _ in range(3):
            world.run("AllReduce", 1 << 20, after=kernel(npu, "add", 100 * US), duration_ns=ns)
        npu.save(tmp_path / str(rank))
    assert stragglers(ms.load(tmp_path).summary()) == [(1, "link")]


def test_a_wait_with_no_reason_is_not_given_one(tmp_path):
    """Rank 1 is held by a second device, which is not in the selection."""
    npus = [ms.FakeRuntime(devices=2, settings=CaptureSettings(rank=rank)) for rank in range(2)]
    done = [kernel(npu, "add", 100 * US) for npu in npus]
    done[1] = npus[1].wait(kernel(npus[1], "other", 900 * US, device=1))
    Group("world", npus).run("AllReduce", 8, after=done)
    for rank, npu in enumerate(npus):
        npu.save(tmp_path / str(rank))
    summary = ms.load(tmp_path, device=0).summary()
    assert stragglers(summary) == [(1, None)]
    assert "no reason" in summary["verdict"][0]


def test_more_kernels_are_not_called_slower_ones(tmp_path):
    summary = ms.load(train(tmp_path, "work")).summary()
    assert stragglers(summary) == [(2, "kernels")]
    assert "60 against 48" in summary["verdict"][0] and "slower" not in summary["verdict"][0]


@pytest.mark.parametrize(("slow", "expected"), [(None, []), ("kernels", [(2, "kernels")])])
def test_a_host_whose_clock_is_ahead_is_not_late(tmp_path, slow, expected):
    summary = ms.load(train(tmp_path, slow, skew_ns=3000 * US)).summary()
    assert summary["captures"][0]["devices"][0]["kept_waiting_ns"] > 6 * 2500 * US
    assert stragglers(summary) == expected


def test_a_rank_that_begins_late_is_said_to(tmp_path):
    npus = [ms.FakeRuntime(settings=CaptureSettings(rank=number)) for number in range(3)]
    npus[1].advance(5000 * US)
    Group("world", npus).run("AllReduce", 8, after=[kernel(npu, "add", 900 * US) for npu in npus])
    for number, npu in enumerate(npus):
        npu.save(tmp_path / str(number))
    summary = ms.load(tmp_path).summary()
    assert stragglers(summary) == [(1, "start")]
    assert "5.0 ms after" in summary["verdict"][0]


@pytest.mark.parametrize(("seed", "ranks", "tasks"), [(0, 4, 600), (1, 2, 600), (2, 8, 400)])
def test_the_straggler_of_a_simulated_run_has_slower_kernels(tmp_path, seed, ranks, tasks):
    simulate(tmp_path, tasks=tasks, ranks=ranks, seed=seed)
    planted = int(random.Random(seed).random() * ranks)
    assert stragglers(ms.load(tmp_path).summary())[0] == (planted, "kernels")


def test_a_slow_host_is_found_with_its_call():
    npu = ms.FakeRuntime()
    for _ in range(50):
        with ms.Reporter(npu).launch("add", "Add"):
            npu.advance(78 * US)
            npu.launch(duration_ns=20 * US)
    first, second = ms.load(npu).summary()["verdict"]
    assert first == (
        "Bound by the host: the device waited for launches 75% of the time, mostly during launch."
    )
    assert second == "Top kernel: add, 100% of kernel time in 50 runs."


@pytest.mark.parametrize(
    ("op_ns", "said"),
    [
        (70 * US, ", mostly during aten::item."),
        (20 * US, ", 25% of that during aten::item."),
        (4 * US, ", and no call took over 5% of that."),
    ],
)
def test_mostly_is_said_only_of_more_than_half(tmp_path, op_ns, said):
    job = Job(tmp_path)
    for time in range(100 * US, 600 * US, 100 * US):
        job.op("aten::item", time - 75 * US, time - 75 * US + op_ns)
        job.kernel(time, time + 5, time + 20 * US + 5)
    assert job.load().summary()["verdict"][0].endswith(f"76% of the time{said}")


def test_one_stall_is_told_from_a_slow_host():
    npu = ms.FakeRuntime()
    for number in range(20):
        npu.advance(9000 * US * (number == 1))
        kernel(npu, "add", 100 * US)
    assert ms.load(npu).summary()["verdict"][0].endswith("mostly in one gap of 8.9 ms.")


@pytest.mark.parametrize("bound", ["kernels", "communication", "copies", "waits"])
def test_each_bound_is_found_alone(bound):
    npu = ms.FakeRuntime(devices=2)
    world = Group("world", [(npu, 0)], size=2)
    for _ in range(5):
        task = kernel(npu, "add", 100 * US, counters={"mte2": 0.9, "mac": 0.2}, block_dim=24)
        if bound == "communication":
            npu.wait(world.run("AllReduce", 8, after=task, duration_ns=2000 * US)[0].last)
        elif bound == "copies":
            npu.copy(8, duration_ns=2000 * US)
        elif bound == "waits":
            npu.wait(kernel(npu, "other", 2000 * US, device=1))
    first, second = ms.load(npu, device=0).summary()["verdict"]
    assert first.startswith(f"Bound by {bound}: ")
    assert second == "Top kernel: add, 100% of kernel time; aic_mte2 is 90% busy."


def tuned(folder, scale=1, **settings):
    npu, truth = ms.FakeRuntime(settings=CaptureSettings(**settings)), {}
    for rows, ns in ((8, 10 * US), (9, 12 * US), (256, 320 * US)):
        tasks = [kernel(npu, "matmul", scale * ns + 200 * n * n, rows) for n in range(5)]
        truth[rows] = [task.duration_ns for task in tasks]
    npu.save(folder)
    return truth


def test_shapes_far_apart_get_rows_of_their_own(tmp_path):
    truth = tuned(tmp_path)
    summary = ms.load(tmp_path).summary()
    (run,), (capture,) = summary["runs"], summary["captures"]
    for own in (summary, run, capture):
        total = sum(map(sum, truth.values()))
        assert [(k["name"], k["count"], k["total_ns"]) for k in own["kernels"]] == [
            ("matmul", 15, total)
        ]
    found = run["kernels_by_shapes"]
    assert [(k["shapes"], k["shape_count"], k["count"], k["median_ns"]) for k in found] == [
        ("256x128", 1, 5, median(truth[256])),
        ("9x128", 2, 10, median(truth[8] + truth[9])),
    ]
    shown = " ".join(cli("summary", tmp_path).stdout.split())
    assert "matmul [256x128] 5 1.606 ms 320.800 us" in shown and "matmul [9x128] +1 10" in shown


@pytest.mark.parametrize(
    "later", [{}, {"start_ns": CaptureSettings().start_ns + 10**11}], ids=["at once", "later"]
)
def test_two_runs_are_kept_apart(tmp_path, later):
    truths = {"after": tuned(tmp_path / "after", 2, **later), "before": tuned(tmp_path / "before")}
    summary = json.loads(cli("summary", tmp_path, "--json", "--top", 1).stdout)
    assert [
        (r["name"], k["median_ns"]) for r in summary["runs"] for k in r["kernels_by_shapes"]
    ] == [(name, median(truth[256])) for name, truth in truths.items()]
    assert [row["count"] for key in ("kernels", "host_calls") for row in summary[key]] == [30, 30]
    assert [line.split()[0] for line in summary["verdict"]] == ["2", "after:", "before:"]
    assert summary["runs"][1]["verdict"] == ms.load(tmp_path / "before").summary()["verdict"]


@pytest.mark.parametrize("layout", ["{run}/{rank}", "{rank}/{run}", "{rank}_{run}"])
def test_ranks_compare_only_within_their_run(tmp_path, layout):
    for run, slow in (("a", "kernels"), ("b", "host")):
        for rank in train(tmp_path / run, slow, 1, 2).iterdir():
            shutil.copytree(rank, tmp_path / "both" / layout.format(run=run, rank=rank.name))
    summary = ms.load(tmp_path / "both").summary()
    assert stragglers(summary) == [(1, "kernels"), (1, "host")]
    assert {row["ranks"] for row in summary["collectives"]} == {2}
    assert [row["count"] for run in summary["runs"] for row in run["kernels"]] == [96, 96]


def test_runs_with_collectives_and_no_rank_are_kept_apart(tmp_path):
    for name in ("before", "after"):
        simulate(tmp_path / name, tasks=200)
    summary = ms.load(tmp_path).summary()
    assert [run["name"] for run in summary["runs"]] == ["after", "before"]
    assert summary["collectives"] == []


def test_different_chips_are_different_runs(tmp_path):
    for rank, chip in enumerate(("910B", "950")):
        npu = ms.FakeRuntime(chip=chip, settings=CaptureSettings(rank=rank))
        kernel(npu, "add", 10 * US)
        npu.save(tmp_path / chip)
    summary = ms.load(tmp_path).summary()
    assert "different chips (910B, 950)" in summary["verdict"][0]
    assert [row["count"] for run in summary["runs"] for row in run["kernels"]] == [1, 1]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("nothing", "No kernel ran"),
        ("one kernel", "Only one kernel ran, for 10.0 us"),
        ("no length", "No kernel took any time"),
        ("level 0", "level 0 has no kernel shapes"),
        ("no anchor", "no launch can be timed"),
        ("no rate", "clock is unknown"),
    ],
)
def test_what_cannot_be_judged_is_said(tmp_path, case, said):
    scene = Scene(tmp_path, level=int(case != "level 0"))
    scene.call("aclInit", 10, 20)
    for task in range({"nothing": 0, "one kernel": 1}.get(case, 3)):
        scene.launch(100 * US * (task + 1), "add", task)
        start = 100 * US * (task + 1) + 20
        scene.run(start, start + 10 * US * (case != "no length"), task)
    capture = scene.save()
    for pattern in {"no anchor": ["*start*"], "no rate": ["*start*", "info.json*"]}.get(case, ()):
        for file in capture.glob(f"*/{pattern}"):
            file.unlink()
    shown, printed = (cli("summary", capture, *options).stdout for options in ([], ["--json"]))
    assert said in " ".join(json.loads(printed)["verdict"]) and said in " ".join(shown.split())
    assert not re.search(r"\b(nan|inf|None)\b", shown, re.IGNORECASE)


def test_the_text_opens_with_the_verdict_of_the_json():
    verdict = json.loads(cli("summary", SAMPLE, "--json").stdout)["verdict"]
    assert cli("summary", SAMPLE).stdout.splitlines()[3:6] == verdict


def test_many_ranks_fit_a_screen_and_the_late_one_is_shown(tmp_path):
    lines = cli("summary", steps(tmp_path, 32, slower=1.15, rank=29)).stdout.splitlines()
    shown = [line.split()[1] for line in lines if line.count("%") == 4]
    assert shown == [*map(str, range(len(shown) - 1)), "29"]
    assert any(line.startswith(f"devices ({len(shown)} of 32)") for line in lines)
    assert any(line.startswith("rank 29, model 1") for line in lines)
    assert len(lines) <= 35 and max(map(len, lines)) <= 100


def steps(folder, size, count=3, noise=0.02, seed=0, slower=1, rank=1, every=10, stall_ns=0):
    """Steps of ten kernels, with a collective after `every`. Only a step's last is waited for."""
    rng = random.Random(seed)
    npus = [ms.FakeRuntime(settings=CaptureSettings(rank=number)) for number in range(size)]
    world = Group("world", npus)
    for step in range(count):
        npus[0].advance(stall_ns * (step == 1))
        for npu in npus:
            ms.Reporter(npu).step_begin(1, step)
        for layer in range(1, 11):
            usual = [100 * US * (slower if number == rank else 1) for number in range(size)]
            done = [
                kernel(npu, f"layer{layer}", ns * rng.gauss(1, noise))
                for npu, ns in zip(npus, usual, strict=True)
            ]
            if layer % every == 0:
                parts = world.run("AllReduce", 8, after=done, duration_ns=30 * US)
        for npu, part in zip(npus, parts, strict=True):
            npu.wait(part.last)
            ms.Reporter(npu).step_end(1, step)
            npu.synchronize()
    for number, npu in enumerate(npus):
        npu.save(folder / f"rank_{number}")
    return folder


@pytest.mark.parametrize(("size", "count", "noise"), [(8, 3, 0.15), (4, 1, 0.1)])
@pytest.mark.parametrize("seed", range(5))
def test_noise_makes_no_rank_late(tmp_path, size, count, noise, seed):
    assert stragglers(ms.load(steps(tmp_path, size, count, noise, seed)).summary()) == []


@pytest.mark.parametrize(("slower", "noise"), [(1.05, 0.02), (1.15, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_slower_rank_is_found_in_noise(tmp_path, slower, noise, seed):
    summary = ms.load(steps(tmp_path, 4, 4, noise, seed, slower)).summary()
    assert stragglers(summary) == [(1, "kernels")]


@pytest.mark.parametrize(("stall_us", "expected"), [(400, []), (4000, [(0, "host")])])
def test_one_stall_makes_a_rank_late_only_if_it_is_long(tmp_path, stall_us, expected):
    summary = ms.load(steps(tmp_path, 3, 8, stall_ns=stall_us * US)).summary()
    assert stragglers(summary) == expected


@pytest.mark.parametrize("every", [1, 10])
@pytest.mark.parametrize(("slower", "expected"), [(1, []), (1.15, [(1, "kernels")])])
def test_the_edges_of_a_stretch_of_time_make_no_difference(tmp_path, every, slower, expected):
    steps(tmp_path, 3, 6, slower=slower, every=every)
    for start in range(1000, 2300, 130):
        summary = ms.load(tmp_path, start=f"{start}us", end=f"{start + 3000}us").summary()
        assert stragglers(summary) == expected
        assert "other kernels" not in summary["verdict"][0]


def test_more_kernels_are_found_in_a_stretch_of_time(tmp_path):
    summary = ms.load(train(tmp_path, "work"), start="1ms", end="12ms").summary()
    assert stragglers(summary) == [(2, "kernels")] and "other kernels" in summary["verdict"][0]


@pytest.mark.parametrize(("saved", "peer"), [(4, "rank 3"), (3, "member 1")])
def test_a_links_peer_is_not_called_by_its_place_in_the_group(tmp_path, saved, peer):
    npus = [ms.FakeRuntime(settings=CaptureSettings(rank=number)) for number in range(4)]
    Group("fast", npus[:2]).run("AllReduce", 1 << 20, duration_ns=100 * US)
    Group("slow", npus[2:]).run("AllReduce", 1 << 20, duration_ns=400 * US)
    for number, npu in enumerate(npus[:saved]):
        npu.save(tmp_path / str(number))
    assert f"rank 2 sent to {peer} in slow" in ms.load(tmp_path).summary()["verdict"][0]


@pytest.mark.parametrize(("stream", "top"), [(1, "AI_CORE"), (0, "AI_CPU")])
def test_the_ai_cpu_beside_a_kernel_of_its_name_is_not_the_top_kernel(tmp_path, stream, top):
    npu = ms.FakeRuntime()
    for kind, on, us in ((TaskType.AI_CPU, stream, 110), (TaskType.AI_CORE, 0, 100)):
        with ms.Reporter(npu).launch("relu", "Relu", core_type=kind):
            npu.launch(duration_ns=us * US, stream=on)
    shown = cli("summary", npu.save(tmp_path)).stdout
    assert f"Top kernel: relu ({top})" in shown
    assert "\nrelu (AI_CPU) " in shown and "\nrelu (AI_CORE) " in shown


def test_the_call_in_the_verdict_is_one_that_gaps_names(tmp_path):
    """Each short call lies in a longer one, so the short ones fill most of the gap and no row."""
    scene = Scene(tmp_path)
    for task, time in enumerate((10 * US, 100 * US)):
        scene.launch(time, "add", task)
        scene.run(time + 5, time + 10 * US, task)
    scene.call("outer", 20 * US, 99 * US)
    for time in range(21, 90, 10):
        scene.call("inner", time * US, (time + 9) * US)
    profile = scene.load()
    assert profile.gaps["host_call"].to_pylist() == ["outer"]
    assert profile.summary()["verdict"][0].endswith("during outer.")


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        pytest.param(*case.values, pattern, id=case.id, marks=case.marks)
        for name, more, pattern in [
            ("910b-2026-torch", False, r"Bound by the host: .* 69% of the time.* aclnnMatmul\."),
            ("910b-2026-level1", False, r"Bound by kernels: .* 99\.5%"),
            ("910b-2026-l2-cache", True, r"Bound by kernels.* 13% .* aclrtSynchronizeStream"),
            ("910b-2026-torch-npu-only", True, r"Bound by kernels and the host.* 60%.* 36%"),
            ("310b-2024-host-only", False, "No kernel"),
        ]
        for case in shared_captures(name, more)
    ],
)
def test_real_captures(folder, pattern):
    assert re.match(pattern, " ".join(ms.load(folder).summary()["verdict"]))
