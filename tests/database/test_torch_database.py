"""The databases of an `*_ascend_pt` folder."""

import json
import shutil

import pytest
from database.reading import assert_same, column, query, tables
from pytorch.jobs import (
    HOME,
    MAIN,
    OUTPUT,
    QUEUE,
    TORCH_SAMPLE,
    Job,
    copy_of_home,
    generated,
    read_csv,
)
from scenes import tick

import mscodec as ms
from mscodec.export import write_database

from support import needs_shared, shared_captures

#: Each task's op, by the join that the clients make.
TASKS_OF_OPS = """
    SELECT text(op.name), TASK.startNs FROM PYTORCH_API op
    JOIN CONNECTION_IDS list ON list.id = op.connectionId
    JOIN TASK ON TASK.connectionId = list.connectionId ORDER BY 2, 1"""


def written(path, out, **selection):
    files = write_database(ms.load(path, **selection), out)
    (main,) = (path for path in files if path.name.startswith("ascend_pytorch_profiler"))
    return main


@pytest.mark.parametrize("folder", shared_captures("made-torch*", more=True))
def test_it_has_the_vendors_rows(folder, tmp_path):
    output = written(folder, tmp_path).parent
    expected = [*folder.glob("expected/*.db.gz"), *folder.glob("expected/communication*")]
    assert {path.name for path in output.iterdir()} == {path.stem for path in expected}
    for path in expected:
        assert_same(path, output / path.stem, lacking="hcom_")


@needs_shared
@pytest.mark.parametrize("options", [["--awkward"], ["--no-queue"], ["--layout", 1]])
def test_each_kernel_leads_to_its_op(tmp_path, options):
    folder = generated(tmp_path / "in", *options)
    told = ms.load(folder).operators.select(["torch_op", "start_ns"]).to_pylist()
    linked = set(query(written(folder, tmp_path / "out"), TASKS_OF_OPS))
    assert told and linked >= {tuple(row.values()) for row in told}


def test_a_step_keeps_its_own_ops_tasks_and_links(tmp_path):
    whole, part = written(HOME, tmp_path / "whole"), written(HOME, tmp_path / "part", step=10)
    told = [row for row in read_csv(TORCH_SAMPLE / "truth.csv") if row["step"] == "10"]
    assert column(part, "SELECT count(*) FROM TASK") == [len(told)]
    assert column(part, "SELECT id FROM STEP_TIME") == [10]
    starts = set(column(part, "SELECT startNs FROM TASK"))
    assert query(part, TASKS_OF_OPS) == [r for r in query(whole, TASKS_OF_OPS) if r[1] in starts]
    lists = "SELECT id FROM CONNECTION_IDS EXCEPT SELECT connectionId FROM PYTORCH_API"
    assert not query(part, lists)


def test_a_marker_leads_to_the_op_that_made_it(tmp_path):
    job = Job(tmp_path / "in")
    job.op("mstx_mark_op", 10, 50)
    job.op("aten::mm", 100, 200)
    job.queue_mark(20, 0, 0, job.thread)
    job.queue_mark(21, 1, 1, job.thread)
    job.queue_mark(60, 2, 1, QUEUE)
    job.queue_mark(80, 3, 1, QUEUE)
    for message, time, thread in (("in the queue", 70, QUEUE), ("in another op", 150, MAIN)):
        times = dict.fromkeys(("start_time", "end_time"), tick(time))
        job.writer.add(
            ms.TxInfo(info_type=1, inner_thread_id=thread, mark_id=time, message=message, **times)
        )
    sql = """
        SELECT text(name), text(message) FROM PYTORCH_API op
        JOIN CONNECTION_IDS list ON list.id = op.connectionId
        JOIN MSTX_EVENTS mark ON mark.connectionId = list.connectionId"""
    assert query(written(job.save(), tmp_path / "out"), sql) == [("mstx_mark_op", "in the queue")]


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_names_and_meta_data_stay_text(tmp_path):
    job, name = Job(tmp_path / "in"), "'); DROP TABLE TASK; --"
    job.op(name, 10, 50)
    job.op(b"\xff", 60, 70)
    home = job.save()
    (home / "profiler_metadata.json").write_text(json.dumps({name: {"big": 2**70}, "\ud800": 1}))
    path = written(home, tmp_path / "out")
    assert column(path, "SELECT text(name) FROM PYTORCH_API") == [name, r"\xff"]
    assert json.loads(dict(query(path, "SELECT * FROM META_DATA"))[name]) == {"big": 2**70}


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
@pytest.mark.parametrize(
    ("half", "kept", "lost"),
    [("PROF_*", "PYTORCH_API", "TASK"), ("FRAMEWORK", "TASK", "STEP_TIME")],
)
def test_either_half_is_enough(tmp_path, half, kept, lost):
    shutil.rmtree(next((home := copy_of_home(tmp_path)).glob(half)))
    for _ in range(2):
        path = written(home, tmp_path)
    assert path.parent == home / OUTPUT
    assert tables(path) & {kept, lost} == {kept}
