"""Markers, operator memory and AI CPU times against the vendor analyser's files."""

import subprocess
import sys

import pytest
from export.traces import strict_json

import mscodec as ms
from mscodec.export import write_csv, write_timeline

from support import SHARED, needs_shared

pytestmark = needs_shared
MARKERS, SAMPLES = (SHARED / "more-captures" / name for name in ("made-markers", "made-samples"))
TIMELINE = MARKERS / "expected/msprof.json.gz"


def compare(tool, *arguments):
    command = [sys.executable, SHARED / "tools" / tool, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("capture", "tables"),
    [(MARKERS, ()), (SAMPLES, ("memory_record", "operator_memory", "static_op_mem", "aicpu"))],
    ids=["markers", "samples"],
)
def test_tables_match(capture, tables, tmp_path):
    write_csv(ms.load(capture, strict=True), tmp_path)
    compare("compare_exports.py", capture / "expected", tmp_path, *tables)


def test_slices_and_arrows_match(tmp_path):
    ours = write_timeline(ms.load(MARKERS, strict=True), tmp_path / "t.json", vendor=True)
    compare("compare_timeline.py", TIMELINE, ours)

    def arrows(path):
        events = (e for e in strict_json(path) if e.get("cat") == "MsTx")
        return sorted((e["id"], e["ph"], e["pid"], e["tid"]) for e in events)

    assert arrows(ours) == arrows(TIMELINE) != []


def test_a_range_in_a_graph_selects_every_replay():
    names = ms.load(MARKERS, range="decode layer").operators["name"].to_pylist()
    assert [names.count(name) for name in ("MatMulV2_graph", "Add_graph")] == [3, 3]
