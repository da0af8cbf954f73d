"""The vendor's msprof-analyze works on our databases. `.ci/analyze` sets it up.

It exits with 0 when it fails, so only its results count.
"""

import os
import shutil
import subprocess
import zipfile

import pytest
from database.reading import assert_same, column, query
from pytorch.jobs import TORCH_SAMPLE

import mscodec as ms
from mscodec.export import write_database
from mscodec.reporting import simulate

from support import ROOT, SHARED, needs_shared

CLIENT = os.environ.get("MSCODEC_ANALYZE", ROOT / "build" / "analyze" / "bin" / "msprof-analyze")

pytestmark = [
    needs_shared,
    pytest.mark.skipif(
        not shutil.which(CLIENT) and not os.environ.get("CI"),
        reason="needs msprof-analyze: run .ci/analyze",
    ),
]


@pytest.fixture
def analyze(tmp_path):
    """Runs a command, and gives the one file of the results with that name."""
    # A sanitizer's library and our build are not the client's.
    clean = {k: v for k, v in os.environ.items() if k not in ("LD_PRELOAD", "PYTHONPATH")}
    (results := tmp_path / "results").mkdir()

    def run(*arguments, gives="cluster_analysis.db"):
        command = [CLIENT, *arguments, "-o", results]
        done = subprocess.run(command, cwd=tmp_path, env=clean, capture_output=True, text=True)
        found = list(results.rglob(gives))
        assert len(found) == 1, done.stdout + done.stderr
        return found[0]

    return run


def exported(path, out):
    write_database(ms.load(path), out)
    return out


@pytest.fixture
def job(tmp_path):
    out = exported(SHARED / "more-captures" / "made-torch-hccl", tmp_path / "job")
    return next(out.glob("*_ascend_pt"))


def count(path, table):
    return column(path, f"SELECT count(*) FROM {table}")[0]


def test_a_cluster_gives_what_the_vendors_files_give(analyze, tmp_path):
    cluster = SHARED / "more-captures" / "made-cluster"
    out = exported(cluster, tmp_path / "out")
    for recipe in ("all", "cann_api_sum", "compute_op_sum", "hccl_sum", "mstx_sum"):
        result = analyze("cluster", "-d", out, "-m", recipe)
    assert_same(cluster / "expected" / "cluster_analysis.db.gz", result, lacking="")


def test_the_steps_and_the_free_time_of_a_job(analyze, job):
    for recipe in ("all", "cluster_time_summary", "free_analysis"):
        result = analyze("cluster", "-d", job.parent, "-m", recipe)
    tables = ("ClusterStepTraceTime", "ClusterTimeSummary", "FreeAnalysis")
    assert [count(result, table) for table in tables] == [3, 3, 10]
    assert count(result, "ClusterCommunicationMatrix")


def test_two_jobs_compare(analyze, job, tmp_path):
    base = next(exported(TORCH_SAMPLE, tmp_path / "base").glob("*_ascend_pt"))
    book = analyze("compare", "-d", job, "-bp", base, gives="performance_comparison_result_*.xlsx")
    with zipfile.ZipFile(book) as sheets:
        texts = sheets.read("xl/sharedStrings.xml")
    assert b"aten::linear" in texts and b"MatMul" in texts


def test_the_advisor(analyze, job):
    page = analyze("advisor", "all", "-d", job, "-l", "en", gives="mstt_advisor_*.html")
    assert "Computing Time" in page.read_text()


def test_a_simulated_run_has_a_matrix(analyze, tmp_path):
    simulate(tmp_path / "run", tasks=300, ranks=4)
    result = analyze("cluster", "-d", exported(tmp_path / "run", tmp_path / "out"), "-m", "all")
    links = query(result, "SELECT DISTINCT src_rank, dst_rank FROM ClusterCommunicationMatrix")
    assert {int(source) for source, target in links if source != target} == {0, 1, 2, 3}
