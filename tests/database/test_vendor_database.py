"""The plain database has the vendor's rows."""

import csv
import gzip
import subprocess
import sys
from collections import Counter, defaultdict

import pytest
from database.reading import column, query, tables, written

import mscodec as ms
from mscodec.export import write_database

from support import SAMPLE, SHARED, needs_shared, shared_captures

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")


def having(name, captures):
    return [p for p in captures if (p.values[0] / "expected" / name).exists()] or captures[:1]


def assert_same(expected, ours):
    command = [sys.executable, SHARED / "tools" / "compare_database.py", expected, ours]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "not compared" not in result.stdout


@pytest.mark.parametrize("folder", having("msprof.db.gz", shared_captures()))
def test_a_capture(folder, tmp_path):
    assert_same(folder / "expected" / "msprof.db.gz", written(ms.load(folder), tmp_path))


@needs_shared
def test_a_cluster(tmp_path):
    cluster = SHARED / "more-captures" / "made-cluster"
    write_database(ms.load(cluster), tmp_path)
    for rank in range(4):
        (ours,) = tmp_path.glob(f"rank_{rank}/PROF_*/msprof_*.db")
        assert_same(cluster / "expected" / f"rank_{rank}" / "msprof.db.gz", ours)
        assert query(ours, "SELECT * FROM RANK_DEVICE_MAP") == [(rank, rank)]


@pytest.mark.parametrize(
    "folder", having("op_summary.csv", shared_captures() + shared_captures("made-950", more=True))
)
def test_operators_and_counters_are_those_of_the_vendors_csv(folder, tmp_path):
    """Most chips have no database of the vendor's to compare with."""
    path, counters = written(ms.load(folder), tmp_path), defaultdict(dict)
    with (folder / "expected" / "op_summary.csv").open() as file:
        expected = [row for row in csv.DictReader(file) if row["Task ID"] != "N/A"]
    expected.sort(key=lambda row: (row["Task Start Time(us)"], int(row["Stream ID"])))
    source = "COMPUTE_TASK_INFO"
    if "COMMUNICATION_SCHEDULE_TASK_INFO" in tables(path):
        source = f"""(SELECT name, globalTaskId, inputShapes FROM {source} UNION ALL
            SELECT name, globalTaskId, NULL FROM COMMUNICATION_SCHEDULE_TASK_INFO)"""
    ours = query(
        path,
        f"""SELECT globalTaskId, text(name), text(coalesce(inputShapes, name)) FROM {source}
        JOIN TASK USING (globalTaskId) ORDER BY startNs, streamId""",
    )
    if "TASK_PMU_INFO" in tables(path):
        for task, name, value in query(
            path, "SELECT globalTaskId, text(name), value FROM TASK_PMU_INFO"
        ):
            counters[task][name] = value
    assert [name for _, name, _ in ours] == [row["Op Name"] for row in expected]
    for (task, name, shapes), row in zip(ours, expected, strict=True):
        assert shapes in (name, row.get("Input Shapes", "N/A"))
        if "Context ID" not in row:  # the chips before STARS get no counters
            assert not counters
            continue
        headers = list(row)[list(row).index("Context ID") + 1 :]
        shown = {}
        for header in headers:
            key, _, unit = header.partition("(")
            cube = "aic_total_time" if "aiv_time(us)" in row else "total_time"
            key = {"aicore_time": cube, "aiv_time": "aiv_total_time"}.get(key, key)
            if key not in ("cube_utilization", "memory_bound") and row[header] != "N/A":
                factor = {"us)": 1000, "GB/s)": 2**30}.get(unit, 1)
                value = float(row[header]) * factor
                shown[key] = pytest.approx(value, rel=1e-3, abs=0.011 * factor)
        if counters[task]:
            assert counters[task] == shown
        else:
            assert all(value == 0 for value in shown.values())


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """The vendor's database of the sample, and ours."""
    folder = tmp_path_factory.mktemp("sample")
    packed = (SAMPLE / "expected" / "msprof.db.gz").read_bytes()
    (vendor := folder / "vendor.db").write_bytes(gzip.decompress(packed))
    return vendor, written(ms.load(SAMPLE), folder)


def test_the_schema(both):
    vendor, ours = (
        {
            name: sql.replace(" ", "")
            for name, sql in query(path, "SELECT name, sql FROM sqlite_master")
        }
        for path in both
    )
    del vendor["ENUM_MODULE"]
    assert ours == vendor
    assert column(both[1], "PRAGMA integrity_check") == ["ok"]
    assert column(both[1], "PRAGMA user_version") == [0]


@pytest.mark.parametrize(
    "sql",
    [
        """SELECT deviceId, globalPid, text(taskType), contextId, streamId, taskId, modelId
            FROM TASK""",
        """SELECT DISTINCT streamId, taskId, text(name), blockNum, text(i.taskType), text(opType),
            text(inputShapes), text(inputFormats), text(outputDataTypes), text(opState)
            FROM COMPUTE_TASK_INFO i JOIN TASK USING (globalTaskId)""",
        """SELECT streamId, taskId, text(name) FROM TASK JOIN CANN_API USING (connectionId)
            WHERE type = 10000""",
        "SELECT type, globalTid, text(name) FROM CANN_API",
        """SELECT text(opName), text(groupName), relay, retry, dataType, text(algType), count,
            text(opType), rankSize FROM COMMUNICATION_OP""",
        """SELECT text(opName), text(taskType), planeId, notifyId, rdmaType, srcRank, dstRank, size,
            transportType, linkType, isMaster
            FROM COMMUNICATION_TASK_INFO JOIN COMMUNICATION_OP USING (opId)""",
        "SELECT deviceId, type FROM OVERLAP_ANALYSIS",
        "SELECT * FROM SESSION_TIME_INFO, HOST_INFO, NPU_INFO, AICORE_FREQ, META_DATA",
        "SELECT * FROM ENUM_API_TYPE, ENUM_HCCL_DATA_TYPE, ENUM_MEMCPY_OPERATION",
    ],
    ids=lambda sql: sql.split("FROM ")[1].split()[0],
)
def test_the_rows_of_the_sample(both, sql):
    vendor, ours = (Counter(query(path, sql)) for path in both)
    assert vendor and ours == vendor


@pytest.mark.parametrize("table", ["TASK", "CANN_API", "COMMUNICATION_OP", "OVERLAP_ANALYSIS"])
def test_the_times_of_the_sample(both, table):
    for name in ("startNs", "endNs"):
        vendor, ours = (column(path, f"SELECT {name} FROM {table} ORDER BY 1") for path in both)
        assert max(abs(a - b) for a, b in zip(vendor, ours, strict=True)) <= 2


def test_each_run_of_a_graphs_task_has_its_own_id(both):
    sql = "SELECT count(DISTINCT globalTaskId) FROM TASK"
    assert column(both[0], sql) < column(both[1], sql) == [300]
    sql = "SELECT count(*) FROM COMPUTE_TASK_INFO"
    assert column(both[1], sql) == column(both[0], f"{sql} JOIN TASK USING (globalTaskId)")
