"""Halves, archives, trees and damage, through every command."""

import json
import pickle
import shutil
import struct
from pathlib import Path

import pytest
from pytorch.jobs import HOME, Job, copy_of_home, generated, item, split_items
from scenes import rows

import mscodec as ms

from support import cli, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
OPS = "FRAMEWORK/torch.op_range"
RECORDS = split_items((HOME / OPS).read_bytes())


@pytest.fixture
def home(tmp_path):
    return copy_of_home(tmp_path / "job")


def without_prof(home, activities=("CPU",)):
    shutil.rmtree(next(home.glob("PROF_*")))
    info = json.loads((path := home / "profiler_info.json").read_text())
    info["config"]["common_config"]["activities"] = [f"ProfilerActivity.{a}" for a in activities]
    path.write_text(json.dumps(info))
    return home


def every_command(path, out):
    results = [
        *(cli(command, path) for command in ("info", "dump", "summary")),
        *(cli("export", path, "-o", out / name, "--format", name) for name in ("torch", "parquet")),
        cli("timeline", path, "-o", out / "t.pftrace"),
    ]
    assert [result.exit_code for result in results] == [0] * len(results), results[-1].stderr
    return cli("check", path)


def problems(profile):
    return rows(profile.problems, "kind", "file")


def test_framework_alone_has_the_clock_of_profiler_info(home, tmp_path):
    whole = ms.load(HOME).torch_ops
    profile = ms.load(without_prof(home), strict=True)
    names = ("name", "parent_id", "step", "duration_ns")
    assert rows(profile.torch_ops, *names) == rows(whole, *names)
    info = json.loads((home / "profiler_info.json").read_text())
    start, end = info["start_info"], info["end_info"]
    first = min(struct.unpack_from("<q", record, 6)[0] for record in RECORDS)
    wall = end["collectionTimeEnd"] - end["MonotonicTimeEnd"] + start["start_monotonic"]
    assert rows(profile.torch_ops, "start_ns")[0] == wall + 10 * (first - start["start_cnt"])
    assert set(rows(profile.torch_ops, "device_ns")) == {None}
    assert rows(profile.steps, "device", "step") == [(None, 9), (None, 10), (None, 11)]
    assert set(rows(ms.load(home, step=10).torch_ops, "step")) == {10}
    assert rows(ms.load(home, start="0ms", end="1us").steps, "step") == []
    assert every_command(home, tmp_path / "out").exit_code == 0


def test_a_prof_folder_that_was_recorded_is_missed(home):
    profile = ms.load(without_prof(home, ("CPU", "NPU")))
    assert problems(profile) == [("no_device_data", None)]
    assert (len(profile.torch_ops), profile.check()["ok"]) == (len(RECORDS), False)


def test_prof_alone_is_sound(home, tmp_path):
    shutil.rmtree(home / "FRAMEWORK")
    checked = every_command(home, tmp_path / "out")
    assert (checked.exit_code, "[no_framework]" in checked.stdout) == (0, True)
    assert not len(ms.load(home, strict=True).torch_ops)


@pytest.mark.parametrize("part", ["FRAMEWORK", "PROF_*", "PROF_*/host"])
def test_any_part_leads_to_the_whole(part):
    profile = ms.load(next(HOME.glob(part)))
    assert (len(profile.torch_ops), len(profile.tasks)) == (len(RECORDS), 93)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_of_ranks(tmp_path, kind):
    for rank in range(2):
        home = copy_of_home(tmp_path / "job", f"renamed{rank}")
        without_prof(home) if rank else None
        (home / "profiler_info.json").rename(home / f"profiler_info_{rank}.json")
    archive = shutil.make_archive(str(tmp_path / "packed"), kind, tmp_path / "job")
    profile = ms.load(archive, strict=True)
    assert rows(profile.torch_ops, "rank") == [0] * len(RECORDS) + [1] * len(RECORDS)
    assert len(ms.load(archive, rank=1).torch_ops) == len(RECORDS)
    pickled = pickle.dumps(profile.captures["renamed1"])
    del profile
    assert pickle.loads(pickled).rank == 1


def test_only_the_first_of_two_prof_folders_has_the_ops(home):
    shutil.copytree(prof := next(home.glob("PROF_*")), prof.with_name("PROF_000002_1_A"))
    assert set(rows(ms.load(home).torch_ops, "capture")) == {prof.name}


def test_info_counts_the_records():
    (capture,) = json.loads(cli("info", HOME, "--json").stdout)["captures"]
    counts = {stream["name"]: stream["records"] for stream in capture["streams"]}
    assert (counts["torch.op_range"], counts["torch.gc_record"]) == (len(RECORDS), 3)


def test_dump_shows_the_fields():
    first = json.loads(cli("dump", HOME, "--tag", "op_range").stdout.splitlines()[0])
    start, end = struct.unpack_from("<2q", RECORDS[0], 6)
    assert first.items() >= {"stream": "torch.op_range", "start": start, "end": end}.items()
    assert first["name"].encode() in RECORDS[0] and first["stack"].startswith("train.py(41)")


def packs_back(path):
    dumped = cli("dump", path)
    assert cli("pack", input=dumped.stdout_bytes).stdout_bytes == path.read_bytes()
    return {json.loads(line)["record"] for line in dumped.stdout_bytes.splitlines()}


@needs_shared
@pytest.mark.parametrize("layout", range(1, 7))
def test_each_layout_packs_back(tmp_path, layout):
    folder = generated(tmp_path / "job", "--layout", layout, "--memory", "--stack", "--gc")
    unread = []
    for path in folder.glob("*/FRAMEWORK/*"):
        if path.name.endswith("_call"):
            unread.append(f"the file {path.name} is passed over")
        else:
            assert "Bytes" not in packs_back(path)
    assert len(unread) == 2 * (layout in (2, 3))
    assert all(text in cli("check", folder).stdout for text in unread)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"start": 2**63}, "TorchOpRange.start must be an integer"),
        ({"name": 5}, "name must be a text"),
        ({"layout": 1, "scope": 0}, "no field 'scope' in layout 1"),
        ({"layout": [5]}, "layout must be one of"),
    ],
)
def test_pack_refuses_what_does_not_fit(line, message):
    result = cli("pack", input=json.dumps({"record": "TorchOpRange", **line}))
    assert (result.exit_code, message in result.stderr) == (2, True)


def with_length(record, length):
    return record[:2] + struct.pack("<I", length) + record[6:]


#: What becomes of one record, and the problem.
DAMAGE = {
    "a huge length": (lambda r, _: with_length(r, 2**32 - 1), "malformed"),
    "a length of 0": (lambda r, _: with_length(r, 0), "malformed"),
    "a length that takes in the next": (lambda r, n: with_length(r, len(r + n) - 6), "malformed"),
    "a huge text": (lambda r, _: r[:64] + with_length(r[64:], 10**9), "malformed"),
    "an unknown tag": (lambda r, _: b"\x63\0" + r[2:], "malformed"),
    "zeros": (lambda r, _: bytes(len(r)), "zero_filled"),
    "no time": (lambda r, _: r[:6] + bytes(8) + r[14:], "impossible_time"),
    "an end in a century": (lambda r, _: r[:20] + b"\x7f" + r[21:], "impossible_time"),
}


@pytest.mark.parametrize("place", [0, 200])
@pytest.mark.parametrize(("change", "kind"), DAMAGE.values(), ids=DAMAGE)
def test_damage_costs_one_record(home, change, kind, place):
    damaged = [*RECORDS[:place], change(*RECORDS[place : place + 2]), *RECORDS[place + 1 :]]
    (home / OPS).write_bytes(b"".join(damaged))
    profile = ms.load(home)
    assert problems(profile) == [(kind, f"../{OPS}")]
    found = rows(profile.torch_ops, "name", "start_ns", "duration_ns")
    assert "Bytes" in packs_back(home / OPS) or kind == "impossible_time"
    (home / OPS).write_bytes(b"".join(RECORDS[:place] + RECORDS[place + 1 :]))
    assert found == rows(ms.load(home).torch_ops, "name", "start_ns", "duration_ns")


def test_a_killed_job(home, tmp_path):
    """Its files are cut, and it wrote no profiler_info."""
    whole = rows(ms.load(home).torch_ops, "name", "start_ns")
    files = sorted(home.glob("FRAMEWORK/*"))
    for path in files:
        path.write_bytes(path.read_bytes()[:-7])
    (home / "profiler_info.json").unlink()
    profile = ms.load(home)
    assert set(problems(profile)) >= {
        *(("truncated", f"../FRAMEWORK/{path.name}") for path in files),
        ("missing_metadata", "../profiler_info.json"),
    }
    assert rows(profile.torch_ops, "name", "start_ns") == [
        op for op in whole if op[0] != "ProfilerStep#11"
    ]
    assert every_command(home, tmp_path / "out").exit_code == 1
    assert (
        cli("export", home, "-o", tmp_path / "no", "--format", "torch", "--strict").exit_code == 1
    )


def test_the_monotonic_clock_is_inferred_too(tmp_path):
    job = Job(tmp_path)
    job.op("op", 100, 200)
    (job.save() / "profiler_info.json").write_text("{cut")
    profile = ms.load(job.home)
    assert rows(profile.torch_ops, "start", "duration_ns") == [(100, 100)]
    assert rows(profile.problems, "kind") == ["bad_metadata", "missing_metadata"]


def test_with_no_clock_at_all_the_tree_stays(home, tmp_path):
    (without_prof(home) / "profiler_info.json").unlink()
    ops = ms.load(home).torch_ops
    assert set(rows(ops, "start_ns", "duration_ns")) == {(None, None)}
    assert rows(ops, "parent_id") == rows(ms.load(HOME).torch_ops, "parent_id")
    assert set(rows(ms.load(home).steps, "start_ns", "duration_ns")) == {(None, None)}
    assert set(rows(ms.load(home, step=10).torch_ops, "step")) == {10}
    assert cli("export", home, "-o", tmp_path / "out", "--format", "torch").exit_code == 0


def test_odd_texts_keep_their_record(tmp_path):
    job = Job(tmp_path)
    job.op(b"\xd6\xd0 op", 100, 200)
    job.op("newer", 300, 400, more=item(77, "field") + item(8, "first") + item(8, "last"))
    profile = job.load()
    assert rows(profile.torch_ops, "name", "stack") == [(r"\xd6\xd0 op", None), ("newer", "last")]
    assert set(rows(profile.problems, "kind")) == {"bad_text", "unknown_tag"}
    assert profile.check()["ok"]
    assert packs_back(job.home / OPS) == {"TorchOpRange", "Bytes"}


def test_a_lost_queue_is_missed(home):
    (home / "FRAMEWORK/torch.op_mark").unlink()
    assert problems(ms.load(home)) == [("missing_stream", None)]


def test_empty_files_and_noise(home, tmp_path):
    for path in home.glob("FRAMEWORK/*"):
        path.write_bytes(b"")
    assert "op_range is missing or empty" in every_command(home, tmp_path / "empty").stdout
    for path in home.glob("FRAMEWORK/*"):
        path.write_bytes(struct.pack("<HI", 1, 900_000) * 400_000)
    assert every_command(home, tmp_path / "noise").exit_code == 1


def test_zeros_cost_only_their_own_records_even_if_they_are_the_most(home):
    (next(home.glob("profiler_info*"))).unlink()
    starts = rows(ms.load(HOME).torch_ops, "start_ns")
    pauses = home / "FRAMEWORK/torch.gc_record"
    pauses.write_bytes(pauses.read_bytes()[:24] + bytes(24 * 10_000))
    profile = ms.load(home)
    assert rows(profile.torch_ops, "start_ns") == starts
    assert rows(profile.gc_pauses, "start_ns") == rows(ms.load(HOME).gc_pauses, "start_ns")[:1]


@pytest.mark.parametrize("name", ["op_range", "op_mark"])
@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_check_misses_a_file_without_which_no_task_has_an_op(home, name, lose):
    lose(home / f"FRAMEWORK/torch.{name}")
    result = cli("check", home)
    assert result.exit_code == 1
    assert "[missing_stream]" in result.stdout and name in result.stdout


def test_a_file_that_is_not_decoded_packs_back(tmp_path):
    (path := tmp_path / "torch.param_tensor_info").write_bytes(bytes(range(200)))
    assert cli("pack", input=cli("dump", path).stdout).stdout_bytes == bytes(range(200))


def test_following_ends_with_pytorchs_records():
    followed = cli("dump", HOME, "--follow", "--timeout", 0).stdout.splitlines()
    assert sum('"TorchOpRange"' in line for line in followed) == len(RECORDS)
