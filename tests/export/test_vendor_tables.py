"""The CSV files against the vendor analyser's."""

import csv
import subprocess
import sys

import pytest

from support import SAMPLE, SHARED, cli, shared_captures

#: These have more expected files, which are of exports that we do not write.
SOME_TABLES = {
    "910b-2026-l2-cache": ("task_time", "op_summary", "op_statistic", "api_statistic"),
    "910b-2026-torch-npu-only": ("task_time",),
}


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "folder",
    [
        *(p for p in shared_captures() if "host-only" not in p.values[0].name),
        *shared_captures("910b-*", more=True),
    ],
)
def test_the_comparer_finds_no_difference(folder, tmp_path):
    result = cli("export", folder, "-o", tmp_path, "--strict")
    assert (result.exit_code, result.stderr) == (0, "")
    comparer = [sys.executable, SHARED / "tools" / "compare_exports.py"]
    compared = subprocess.run(
        [*comparer, folder / "expected", tmp_path, *SOME_TABLES.get(folder.name, ())],
        capture_output=True,
        text=True,
    )
    assert compared.returncode == 0, compared.stdout + compared.stderr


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
