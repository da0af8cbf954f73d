"""Against the files of the vendor's analyser and of torch_npu."""

import gzip
import json
import subprocess
import sys

import pytest
from communication.files import plain_files, read_json, torch_files

import mscodec as ms
from mscodec.export import write_torch

from support import SHARED, needs_shared

pytestmark = needs_shared
PLAIN = {"communication.json", "communication_matrix.json", "communication_analyzer.db"}


def layout(value):
    """The order of the keys in one entry, which the comparer passes over."""
    if not isinstance(value, dict):
        return None
    return [(key, layout(own)) for key, own in value.items() if key != "Size Distribution"]


def assert_same(expected, files):
    for name, path in files.items():
        stored = expected / f"{name}.gz"
        command = [sys.executable, SHARED / "tools" / "compare_database.py", stored, path]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        if name.endswith(".json"):
            theirs = json.loads(gzip.decompress(stored.read_bytes()))
            last = list(theirs)[-1]
            assert layout(read_json(path)[last]) == layout(theirs[last])


@pytest.mark.parametrize("name", ["made-hccl-graph", "made-mc2", "made-rdma-mix"])
def test_the_plain_files(name, tmp_path):
    files = plain_files(ms.load(SHARED / "captures" / name), tmp_path)
    assert files.keys() == PLAIN
    assert_same(SHARED / "captures" / name / "expected", files)


@pytest.mark.parametrize("rank", range(4))
def test_the_ranks_of_a_cluster(rank, tmp_path):
    cluster = SHARED / "more-captures" / "made-cluster"
    files = plain_files(ms.load(cluster, rank=rank), tmp_path)
    assert files.keys() == PLAIN
    assert_same(cluster / "expected" / f"rank_{rank}", files)


@pytest.mark.parametrize(("name", "count"), [("made-torch", 1), ("made-torch-hccl", 3)])
def test_the_files_by_step(name, count, tmp_path):
    files = torch_files(ms.load(SHARED / "more-captures" / name), tmp_path)
    assert len(files) == count
    assert_same(SHARED / "more-captures" / name / "expected", files)


def test_the_torch_format_has_the_json_files(tmp_path):
    folder = SHARED / "more-captures" / "made-torch-hccl"
    written = write_torch(ms.load(folder), tmp_path)
    files = {path.name: path for path in written if path.name.startswith("communication")}
    assert len(files) == 2
    assert_same(folder / "expected", files)
