"""The CSV files against the vendor analyser's."""

import csv
import json
import subprocess
import sys

import pytest
from analysis.editing import copy_of

from support import SAMPLE, SHARED, cli, needs_shared, shared_captures

#: These have more expected files, which are of exports that we do not write.
SOME_TABLES = {
    "910b-2026-torch-npu-only": ("task_time",),
}
OTHER_SETS_OF_950 = {
    "ArithmeticUtilization": "323 324",
    "Memory": "400 401 56f 571 570 572 707 709",
    "MemoryL0": "304 703 306 705 712 30a 308",
    "MemoryUB": "3 5 70c 206 204 571 572",
    "ResourceConflictRatio": "540 556 502 528",
    "L2Cache": "424 425 426 42a 42b 42c",
}


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "folder",
    [
        *(p for p in shared_captures() if "host-only" not in p.values[0].name),
        *shared_captures("910b-*", more=True),
        *shared_captures("made-950", more=True),
        *shared_captures("made-samples", more=True),
    ],
)
def test_the_comparer_finds_no_difference(folder, tmp_path):
    compare(folder, folder / "expected", tmp_path, SOME_TABLES.get(folder.name, ()))


def compare(capture, expected, output, tables=()):
    result = cli("export", capture, "-o", output, "--strict")
    assert (result.exit_code, result.stderr) == (0, "")
    comparer = [sys.executable, SHARED / "tools" / "compare_exports.py"]
    done = subprocess.run([*comparer, expected, output, *tables], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_shared
@pytest.mark.parametrize(("name", "events"), OTHER_SETS_OF_950.items())
def test_the_other_metric_sets_of_the_950(name, events, tmp_path):
    made = SHARED / "more-captures" / "made-950"
    for path in (root := copy_of(made, tmp_path)).glob("*/sample.json"):
        sample = json.loads(path.read_text())
        for side in ("ai_core", "aiv"):
            sample[f"{side}_metrics"] = name
            sample[f"{side}_profiling_events"] = ",".join(f"0x{e}" for e in events.split())
        path.write_text(json.dumps(sample))
    compare(root, made / "other-sets" / name, tmp_path / "out")


@pytest.mark.parametrize("table", ["task_time", "communication_statistic", "fusion_op"])
def test_some_tables_of_the_sample_are_the_same_to_the_letter(table, tmp_path):
    cli("export", SAMPLE, "-o", tmp_path)
    ours, theirs = (
        (f / f"{table}.csv").read_bytes().split(b"\n") for f in (tmp_path, SAMPLE / "expected")
    )
    assert (ours[0], sorted(ours)) == (theirs[0], sorted(theirs))


def test_op_summary_of_the_sample_is_too_but_for_the_vendors_rounded_waits(tmp_path):
    cli("export", SAMPLE, "-o", tmp_path)
    ours, theirs = (read(folder / "op_summary.csv") for folder in (tmp_path, SAMPLE / "expected"))
    wait = theirs[0].index("Task Wait Time(us)")
    assert sorted(r[:wait] + r[wait + 1 :] for r in ours) == sorted(
        r[:wait] + r[wait + 1 :] for r in theirs
    )
