import subprocess
import sys
import tempfile

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import mscodec as ms
from mscodec import testing
from mscodec.records import StarsLog, fields


class Payload(ms.CompactInfo):
    delta: int = fields.i8(24)
    label: bytes = fields.text(25, 8)


@pytest.mark.parametrize("cls", [*testing.RECORD_CLASSES, Payload], ids=lambda cls: cls.__name__)
@settings(max_examples=5)
@given(data=st.data())
def test_every_class_has_valid_records(cls, data):
    record = data.draw(testing.records(cls))
    assert isinstance(record, cls)
    assert type(record).unpack(record.pack()) == record


def test_strategies_reach_the_limits():
    search = settings(max_examples=500, phases=[Phase.generate])
    full = find(testing.records(ms.TensorInfo), lambda r: r.tensor_num == 5, settings=search)
    assert len(full.tensors) == 5
    assert find(testing.records(Payload), lambda r: r.delta < -100, settings=search).delta >= -128
    assert {ms.Api, ms.HcclInfo, StarsLog} < set(testing.RECORD_CLASSES)


@given(testing.records(ms.NodeBasicInfo, thread_id=7, block_dim=st.integers(1, 3)))
def test_fields_can_be_pinned_and_the_identity_stays(record):
    assert (record.thread_id, record.level, record.type) == (7, 10000, 0)
    assert record.block_dim in (1, 2, 3)


def test_wrong_use():
    with pytest.raises(ms.UsageError, match="no field 'colour'"):
        testing.records(ms.Api, colour=1)
    with pytest.raises(ms.UsageError, match="record class"):
        testing.records(int)


@given(testing.workloads())
def test_a_workloads_truth_is_what_the_device_logged(workload):
    npu = workload.runtime()
    runs = workload.run(npu)
    assert len(runs) == len(workload.kernels) + len(workload.graph) * workload.graph_runs
    asked = {
        (k.name, k.inputs, k.outputs, k.duration_ns) for k in workload.kernels + workload.graph
    }
    assert {(r.name, r.inputs, r.outputs, r.duration_ns) for r in runs} == asked
    with tempfile.TemporaryDirectory() as folder:
        capture = ms.Capture(npu.save(folder), strict=True)
        logged = {
            (
                device,
                log.stream_word,
                log.task_word,
                log.function,
                part.clock.to_unix_ns(log.timestamp),
            )
            for device, part in capture.devices.items()
            for log in capture.records(StarsLog, device=device)
        }
        assert {run.name for run in runs} <= set(capture.names.values())
    for run in runs:
        assert (run.device, run.stream, run.task_id, 0, run.start_ns) in logged
        assert (run.device, run.stream, run.task_id, 1, run.start_ns + run.duration_ns) in logged


def test_the_plugin_loads_nothing_until_asked_and_needs_no_hypothesis(tmp_path):
    (tmp_path / "conftest.py").write_text("import sys\nsys.modules['hypothesis'] = None\n")
    (tmp_path / "test_user.py").write_text(
        "import sys, pytest\n"
        "def test_idle():\n"
        "    assert not {'mscodec', 'numpy'} & sys.modules.keys()\n"
        "def test_fixture(fake_npu):\n"
        "    assert fake_npu.launch().task_id == 0\n"
        "    import mscodec.testing\n"
        "    with pytest.raises(ImportError, match='needs hypothesis'):\n"
        "        mscodec.testing.workloads\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", "-p", "no:hypothesispytest"]
    result = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    assert "2 passed" in result.stdout, result.stdout + result.stderr
