"""ASCEND_PROFILER_OUTPUT, and the timeline."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from export.traces import drawn, read
from pytorch.jobs import HOME, OUTPUT, TORCH_SAMPLE, Job, copy_of_home, generated, item, read_csv

import mscodec as ms
from mscodec.export import write_csv, write_torch

from support import SAMPLE, SHARED, cli, needs_shared, shared_captures


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def exported(path, out, *options):
    result = cli("export", path, "-o", out, "--format", "torch", *options)
    assert result.exit_code == 0, result.stderr
    (output,) = out.glob(f"*_ascend_pt/{OUTPUT}")
    return output


@pytest.mark.parametrize("folder", shared_captures("*torch*", more=True))
def test_the_comparer_finds_no_difference(folder, tmp_path):
    output = exported(folder, tmp_path, "--strict")
    command = [sys.executable, SHARED / "tools" / "compare_torch.py", folder / "expected", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    tables = [{path.name for path in own.glob("*.csv")} for own in (output, folder / "expected")]
    assert tables[0] == tables[1]


def test_the_files_and_their_form(tmp_path):
    files = write_torch(ms.load(TORCH_SAMPLE), tmp_path)
    home, expected = tmp_path / HOME.name, TORCH_SAMPLE / "expected"
    assert sorted(files) == sorted(path for path in home.rglob("*") if path.is_file())
    assert (home / OUTPUT / "analyse.done").read_bytes() == b""
    for name in ("profiler_info.json", "profiler_metadata.json"):
        assert json.loads((home / name).read_text()) == json.loads((HOME / name).read_text())
    for name in ("task_time.csv", "memory_record.csv", "operator_memory.csv"):
        assert (home / OUTPUT / name).read_bytes() == (expected / name).read_bytes()
    events = json.loads((home / OUTPUT / "trace_view.json").read_text())
    arrow = next(event for event in events if event.get("cat") == "async_task_queue")
    assert (
        arrow.items() >= {"name": "enqueue_to_dequeue", "id": 5001, "pid": 4242, "bp": "e"}.items()
    )
    assert not any(event.get("cat") == "HostToDevice" for event in events)  # at level 0


def test_in_place_it_adds_only_the_output(tmp_path):
    home = copy_of_home(tmp_path, "renamed")
    before = contents(tmp_path)
    for _ in range(2):
        write_torch(ms.load(home), tmp_path)
    after = contents(tmp_path)
    assert after.items() >= before.items()
    assert {path.parent.as_posix() for path in after.keys() - before.keys()} == {
        f"renamed/{OUTPUT}"
    }
    with pytest.raises(ms.UsageError, match="inside the capture"):
        write_torch(ms.load(home), home / "FRAMEWORK")


@pytest.mark.parametrize("format", ["torch", "db"])
def test_the_capture_itself_as_the_folder_is_its_usual_place(tmp_path, monkeypatch, format):
    usual = exported(copy_of_home(tmp_path / "usual"), tmp_path / "usual", "--format", format)
    monkeypatch.chdir(home := copy_of_home(tmp_path / "own"))
    before = set(home.iterdir())
    result = cli("export", ".", "-o", ".", "--format", format)
    assert (result.exit_code, result.stderr) == (0, "")
    assert set(home.iterdir()) - before == {home / OUTPUT}
    assert contents(home / OUTPUT) == contents(usual)


@pytest.mark.parametrize("format", ["torch", "db"])
def test_a_selection_says_that_it_replaces_the_files_of_the_whole(tmp_path, format):
    home = copy_of_home(tmp_path / "job")

    def warns(folder, *options):
        result = cli("export", home, "-o", folder, "--format", format, *options)
        assert result.exit_code == 0
        return "replaced by those of a selection" in result.stderr

    assert not warns(home.parent, "--step", 10)  # there were none
    assert not warns(home.parent)
    assert warns(home.parent, "--step", 10)
    assert not any(warns(tmp_path / "elsewhere", "--step", 10) for _ in range(2))


def lose(home, pattern):
    """A folder is deleted, and files are emptied."""
    for path in home.glob(pattern):
        shutil.rmtree(path) if path.is_dir() else path.write_bytes(b"")


@pytest.mark.parametrize("format", ["torch", "db"])
@pytest.mark.parametrize(
    "part",
    [
        *("FRAMEWORK", "FRAMEWORK/*", "FRAMEWORK/*.op_range", "FRAMEWORK/*.memory_usage"),
        *("PROF_*", "PROF_*/host", "PROF_*/device_*", "PROF_*/device_*/data"),
    ],
)
def test_what_cannot_be_rebuilt_stays(tmp_path, part, format):
    home = copy_of_home(tmp_path)
    output = exported(home, tmp_path, "--format", format)
    (output / "notes.txt").write_text("mine")
    before = contents(output)
    lose(home, part)
    result = cli("export", home, "-o", tmp_path, "--format", format, "--force")
    assert contents(output) == before
    assert result.exit_code == 0 and "keeps its" in result.stderr
    assert ("trace_view.json" if format == "torch" else "profiler.db") in result.stderr


def test_what_an_incomplete_capture_gave_is_rebuilt_until_it_loses_more(tmp_path):
    lose(home := copy_of_home(tmp_path), "FRAMEWORK")
    kernels = exported(home, tmp_path, "--to", "3ms") / "kernel_details.csv"
    assert len(read_csv(kernels)) < 90
    exported(home, tmp_path)
    assert len(read_csv(kernels)) == 90
    lose(home, "PROF_*/device_*")
    exported(home, tmp_path)
    assert len(read_csv(kernels)) == 90


def test_two_captures_never_share_a_folder(tmp_path):
    for name in ("run", "run_ascend_pt"):
        copy_of_home(tmp_path / "in", name)
    result = cli("export", tmp_path / "in", "-o", tmp_path / "out", "--format", "torch")
    assert (result.exit_code, "would both be written to" in result.stderr) == (2, True)


def test_a_link_leads_to_the_captures_own_folder(tmp_path):
    home = copy_of_home(tmp_path / "real")
    (tmp_path / "link").symlink_to(home)
    assert exported(tmp_path / "link", home.parent) == home / OUTPUT


def test_a_step_has_the_figures_that_it_has_among_all(tmp_path):
    whole = read_csv(exported(HOME, tmp_path) / "step_trace_time.csv")
    for row in whole:
        output = exported(HOME, tmp_path, "--step", row["Step"])
        assert read_csv(output / "step_trace_time.csv") == [row]


def test_canns_files_need_nothing_of_pytorchs(tmp_path):
    next((home := copy_of_home(tmp_path)).glob("profiler_info*")).unlink()
    assert cli("export", home, "-o", tmp_path / "out", "--strict").exit_code == 0
    assert cli("timeline", home, "-o", tmp_path / "t.json", "--vendor", "--strict").exit_code == 0


def test_a_step_leaves_no_rows_of_an_earlier_export(tmp_path):
    exported(HOME, tmp_path)
    output = exported(HOME, tmp_path, "--step", 10)
    for name, column in (("kernel_details", "Step Id"), ("step_trace_time", "Step")):
        assert {row[column] for row in read_csv(output / f"{name}.csv")} == {"10"}
    told = [row for row in read_csv(TORCH_SAMPLE / "truth.csv") if row["step"] == "10"]
    assert len(read_csv(output / "task_time.csv")) == len(told)


def test_a_tree_keeps_its_folders_and_is_not_taken_for_lost_ranks(tmp_path):
    for rank, node in enumerate(("a", "b")):
        home = copy_of_home(tmp_path / node)
        (home / "profiler_info.json").rename(home / f"profiler_info_{rank}.json")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        write_torch(ms.load(tmp_path, executor=pool), tmp_path / "out")
    infos = sorted(path.relative_to(tmp_path / "out") for path in tmp_path.glob("out/*/*/*info*"))
    assert list(map(str, infos)) == [
        f"{'ab'[n]}/{HOME.name}/profiler_info_{n}.json" for n in (0, 1)
    ]
    again = cli("export", tmp_path, "-o", tmp_path / "out", "--format", "torch", "--strict")
    assert (again.exit_code, "skipped 2 of 2" in again.stderr) == (0, True)


def test_a_bare_prof_folder_gets_a_folder_of_its_own(tmp_path):
    output = exported(SAMPLE, tmp_path)
    assert output.parent.name == f"{next(SAMPLE.glob('PROF_*')).name}_ascend_pt"
    info = json.loads((output.parent / "profiler_info.json").read_text())
    assert info["config"]["experimental_config"] == {"_profiler_level": "Level1"}
    ours, theirs = (
        read_csv(output / "op_statistic.csv"),
        read_csv(SAMPLE / "expected/op_statistic.csv"),
    )
    assert [(row["OP Type"], row["Count"]) for row in ours] == [
        (r["OP Type"], r["Count"]) for r in theirs
    ]


@needs_shared
def test_canns_memory_joins_pytorchs(tmp_path):
    folder = SHARED / "more-captures" / "made-samples"
    output, expected = exported(folder, tmp_path), folder / "expected"
    ours = read_csv(output / "memory_record.csv")
    process = [row for row in read_csv(expected / "npu_mem.csv") if row["event"] == "APP"]
    engine = read_csv(expected / "memory_record.csv")
    assert [row["Component"] for row in ours] == ["APP"] * len(process) + ["GE", "PTA+GE"] * len(
        engine
    )
    reserved = [float(row["memory(KB)"]) for row in process]
    reserved += [float(row["Total Reserved(KB)"]) for row in engine for _ in range(2)]
    assert [1024 * float(row["Total Reserved(MB)"]) for row in ours] == pytest.approx(
        reserved, abs=1
    )
    assert Counter(row["Name"] for row in read_csv(output / "operator_memory.csv")) == Counter(
        f"cann::{row['Name']}" for row in read_csv(expected / "operator_memory.csv")
    )
    modules = [read_csv(own / "npu_module_mem.csv") for own in (output, expected)]
    assert [
        1024 * float(row["Total Reserved(MB)"] or -1 / 1024) for row in modules[0]
    ] == pytest.approx([float(row["Total Reserved(KB)"]) for row in modules[1]], abs=1)
    assert (output / "pcie.csv").exists() and (output / "hccs.csv").exists()


def test_the_sum_has_the_latest_of_both_allocators(tmp_path):
    job = Job(tmp_path)
    job.usage(100, 0, 0xA0)
    job.info(ms.MemoryInfo, 200, size=8, total_allocate_memory=10, total_reserve_memory=20)
    job.usage(300, 1, 0xA0)
    found = read_csv(exported(job.save(), tmp_path / "out") / "memory_record.csv")
    assert [
        (row["Component"], round(float(row["Total Reserved(MB)"]) * 2**20)) for row in found
    ] == [*[("PTA", 2), ("PTA+GE", 2), ("GE", 20), ("PTA+GE", 22), ("PTA", 2), ("PTA+GE", 22)]]


@needs_shared
def test_with_several_streams_each_kernel_has_its_step(tmp_path):
    folder = generated(tmp_path / "job", "--awkward", "--hccl")
    steps = {row["start_ns"]: row["step"] for row in read_csv(folder / "truth.csv")}
    kernels = read_csv(exported(folder, tmp_path / "out") / "kernel_details.csv")
    starts = [row["Start Time(us)"].strip().replace(".", "") for row in kernels]
    assert [row["Step Id"] for row in kernels] == [steps[start] for start in starts]


def test_names_stay_text(tmp_path):
    job = Job(tmp_path)
    job.op('=cmd|"a",\x1b', 100, 200, more=item(8, "@f(1): a;g"))
    output = exported(job.save(), tmp_path / "out")
    (row,) = read_csv(output / "operator_details.csv")
    assert (row["Name"], row["Call Stack"]) == ('\'=cmd|"a",\\x1b', "'@f(1): a;\r\ng")
    assert [s.name for s in read(output / "trace_view.json").of("Python")] == ['=cmd|"a",\x1b']


def test_canns_own_files_stay_as_they_are(tmp_path):
    alone = shutil.copytree(next(HOME.glob("PROF_*")), tmp_path / "PROF")
    for name, path in (("alone", alone), ("beside", HOME)):
        write_csv(ms.load(path), tmp_path / name)
        assert cli("timeline", path, "--vendor", "-o", tmp_path / name / "t.json").exit_code == 0
    assert contents(tmp_path / "alone") == contents(tmp_path / "beside")


@pytest.mark.parametrize("name", ["t.json", "t.pftrace"])
def test_the_timeline_has_every_layer_and_its_arrows(tmp_path, name):
    trace = drawn(ms.load(HOME), tmp_path / name)
    assert {s.lane for s in trace.of("Python")} == {
        *("Thread 4242 Python", "Thread 4242 ops", "Thread 4454 ops"),
        *(f"Thread {thread} queue" for thread in (4242, 4299, 4454)),
    }
    assert trace.of("CANN") and trace.named("Step 10").lane == "Step Trace(PyTorch)"
    launched = [
        (a.name, trace.origin + b.start)
        for a, b in trace.arrows
        if a.category == "cpu_op" and b.process == "Ascend Hardware"
    ]
    told = read_csv(TORCH_SAMPLE / "truth.csv")
    assert sorted(launched) == sorted((row["op"], int(row["start_ns"])) for row in told)
    assert {(a.name, b.name) for a, b in trace.arrows if b.category == "cpu_op"} == {
        *[("aten::t", "TBackward0"), ("aten::matmul", "MatmulBackward0")],
        *[("aten::gelu", "GeluBackward0"), ("aten::add", "AddBackward0")],
    }
    assert sum(b.category == "dequeue" for _, b in trace.arrows) == len(told)
    assert "NPU 0 allocated bytes" in {counter[1] for counter in trace.counters}
