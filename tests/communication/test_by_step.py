"""analysis.db, and the JSON files of PyTorch's layout."""

import pytest
from communication import reference as plain
from communication.files import read_json, torch_files
from communication.reference import SIZE, SPEED, TIME, Task, add_op, assert_close, key_of
from database.reading import query, tables
from pytorch.jobs import OUTPUT, Job

import mscodec as ms
from mscodec.export import write_torch

HASH = ms.hash_name("world")
EMPTY = {"p2p": {}, "collective": {}}


def copy(start, ns, size=1000, **more):
    return [Task("Memcpy", start, start + ns, size, **more)]


def steps(job, count):
    for number in range(count):
        job.op(f"ProfilerStep#{number + 1}", 10_000 * number + 10, 10_000 * number + 9000)


@pytest.fixture
def home(tmp_path):
    """Step 1 computes and communicates, step 2 only communicates, and step 3 does nothing."""
    steps(job := Job(tmp_path / "in"), 3)
    job.kernel(100, 1000, 3000)
    add_op(job, 200, "hcom_receive_", copy(2000, 2000))
    add_op(job, 300, "hcom_allReduce_", copy(5000, 1000, link="UB"))
    add_op(job, 9100, "hcom_allReduce_", copy(9500, 100))  # between two steps
    add_op(job, 10_100, "hcom_reduceScatter_", copy(11_000, 500))
    add_op(job, 10_200, "Own__kind_", copy(12_000, 500))
    return job.save()


def test_the_time_of_each_step(home, tmp_path):
    path = torch_files(ms.load(home), tmp_path / "out")["analysis.db"]
    assert query(path, "SELECT * FROM StepTraceTime") == [
        (0, "1", 2, 2, 1, 3, 1, 3, 2, 0, 0.99),
        (0, "2", 0, 1, 0, 1, 0.5, 1.5, 0, 1, 0.99),
        (0, "3", 0, 0, 0, 0, 0, 0, 0, 0, 0),
    ]


def test_ops_go_to_their_step_and_type(home, tmp_path):
    files = torch_files(ms.load(home), tmp_path / "out")
    totals = "SELECT step, type, hccl_op_name FROM CommAnalyzerMatrix WHERE op_name = ''"
    assert query(files["analysis.db"], totals) == [
        ("step1", "p2p", "receive-total"),
        ("step1", "collective", "allreduce-total"),
        ("step2", "collective", "reduce-total"),  # its op starts exactly with the window
        ("step2", "collective", "Own-total"),
    ]
    found = read_json(files["communication.json"])
    assert (found["step3"], found["step2"]["p2p"]) == (EMPTY, {})
    ops, key = found["step1"]["collective"], key_of("hcom_allReduce_", 1)
    assert list(ops) == [key, "Total Op Info"]
    assert_close(ops[key], plain.info_of([("", copy(5000, 1000, link="UB"))]))
    assert ops["Total Op Info"]["Communication Bandwidth Info"]["SDMA"] == {
        TIME: 0.001,
        SIZE: 0.001,
        "Size Distribution": {"0.001": [1, 0.001]},
    }


def test_a_selection_leaves_only_its_steps(home, tmp_path):
    files = torch_files(ms.load(home, step=2), tmp_path / "out")
    assert list(read_json(files["communication_matrix.json"])) == ["step2"]
    assert query(files["analysis.db"], "SELECT step FROM StepTraceTime") == [("2",)]
    assert query(files["analysis.db"], "SELECT step FROM CommAnalyzerTime") == [("step2",)] * 2


def test_the_matrix_is_condensed_link_by_link(tmp_path):
    steps(job := Job(tmp_path / "in"), 1)
    for index, ns in enumerate([200, 100, 500, 100, 400, 250]):
        more = copy(1000 * index + 1600, 50, remote=2) if index == 2 else []
        add_op(job, 100 * index + 100, "hcom_allGather_", copy(1000 * index + 1000, ns) + more)
    files = torch_files(ms.load(job.save()), tmp_path / "out")

    def entry(ns, index=None, size=1000):
        own = {"Transport Type": "HCCS", SIZE: size / 1e6, TIME: ns / 1e6}
        name = {} if index is None else {"Op Name": key_of("hcom_allGather_", index).split("@")[0]}
        return own | {SPEED: round(size / ns, 4)} | name

    picks = {
        "top1": {"0-1": entry(100, 1), "0-2": entry(50, 2)},
        "middle": {"0-1": entry(250, 5), "0-2": entry(50, 2)},
        "bottom1": {"0-1": entry(500, 2), "0-2": entry(50, 2)},
        "bottom2": {"0-1": entry(400, 4)},
        "bottom3": {"0-1": entry(250, 5)},
        "total": {"0-1": entry(1550, size=6000), "0-2": entry(50)},
    }
    expected = {f"allgather-{pick}@{HASH}": links for pick, links in picks.items()}
    assert read_json(files["communication_matrix.json"]) == {
        "step1": {"p2p": {}, "collective": expected}
    }


def test_windows_that_overlap_give_an_op_to_the_first(tmp_path):
    steps(job := Job(tmp_path / "in"), 2)
    job.kernel(100, 15_000, 18_000)
    add_op(job, 10_100, "early_", copy(11_000, 100))
    add_op(job, 10_200, "shared_", copy(18_000, 100))
    path = torch_files(ms.load(job.save()), tmp_path / "out")["analysis.db"]
    found = query(path, "SELECT substr(hccl_op_name, 1, 5), step FROM CommAnalyzerTime")
    assert sorted(found) == [("early", "step2"), ("share", "step1")]
    assert query(path, "SELECT computing, communication FROM StepTraceTime") == [(3, 0), (3, 0.2)]


def test_with_no_steps_there_is_one_window_on_each_device(tmp_path):
    job = Job(tmp_path / "in")
    job.op("aten::add", 50, 900)
    for job.device in (0, 1):
        add_op(job, 100 + 100 * job.device, "hcom_send_", copy(1000, 1000 + 1000 * job.device))
    files = torch_files(ms.load(job.save()), tmp_path / "out")
    figures = "SELECT deviceId, step, communication, preparing FROM StepTraceTime"
    assert query(files["analysis.db"], figures) == [(0, None, 1, 0.95), (1, None, 2, 0.95)]
    times = "SELECT step, type, transit_time FROM CommAnalyzerTime"
    assert query(files["analysis.db"], times) == [("step", "p2p", 0.001)]
    assert query(files["analysis.device_1.db"], times) == [("step", "p2p", 0.002)]
    assert list(read_json(files["communication.device_1.json"])) == ["step"]


def test_ops_that_no_record_describes_get_no_files(tmp_path):
    steps(job := Job(tmp_path / "in"), 1)
    add_op(job, 100, "op_", copy(1000, 100), described=False)
    files = torch_files(ms.load(job.save()), tmp_path / "out")
    assert list(files) == ["analysis.db"]
    assert tables(files["analysis.db"]) == {"StepTraceTime"}


@pytest.mark.parametrize(("level", "count"), [("Level0", 0), ("Level1", 2)])
def test_the_torch_format_has_the_json_files_from_level_1(home, tmp_path, level, count):
    info = home / "profiler_info.json"
    info.write_text(info.read_text().replace("Level1", level))
    write_torch(ms.load(home), tmp_path / "out")
    assert len(list((tmp_path / "out").glob(f"*/{OUTPUT}/communication*.json"))) == count


def test_a_step_whose_window_overlaps_another_stands_alone_with_the_same_times(tmp_path):
    steps(job := Job(tmp_path / "in"), 3)
    job.kernel(100, 1000, 13_000)
    add_op(job, 200, "first_", copy(13_000, 3000))
    job.kernel(10_100, 13_100, 17_000)
    add_op(job, 10_200, "second_", copy(16_000, 2000))
    home, times = job.save(), "SELECT * FROM StepTraceTime"
    whole = query(torch_files(ms.load(home), tmp_path / "out")["analysis.db"], times)
    assert len(whole) == 3
    for step, row in enumerate(whole, 1):
        files = torch_files(ms.load(home, step=step), tmp_path / "out")
        assert query(files["analysis.db"], times) == [row]
        if step < 3:
            labels = query(files["analysis.db"], "SELECT step FROM CommAnalyzerTime")
            assert labels == [(f"step{step}",)]
            assert list(read_json(files["communication.json"])) == [f"step{step}"]
