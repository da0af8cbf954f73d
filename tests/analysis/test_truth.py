"""What went into a capture comes back out."""

import csv
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given
from scenes import NONE, rows

from mscodec.analysis import load
from mscodec.records import DataType, format_name
from mscodec.testing import workloads

from support import SAMPLE, SHARED, needs_shared


def assert_equals_truth(folder):
    with (folder / "truth.csv").open(newline="") as file:
        truth = list(csv.DictReader(file))
    profile = load(folder, strict=True)
    ids = "start_ns", "stream", "task", "batch"
    transfers = {
        row[:4]: row[4:]
        for row in rows(profile.communication_tasks, *ids, "group", "plane", "op_name")
    }
    ours = []
    for row in rows(profile.tasks, *ids, "duration_ns", "model_id", "name", "op_type", "task_type"):
        *numbers, model, name, op_type, task_type = row
        group, plane, op_name = transfers.get(row[:4], ("", -1, None))
        if op_name:
            op_type, task_type = op_name.rsplit("_", 3)[0], "COMMUNICATION"
        ours.append(
            (
                *numbers,
                NONE if model is None else model,
                plane,
                name or "",
                op_type or "",
                task_type,
                group,
            )
        )
    numbers = "start_ns", "stream_id", "task_id", "batch_id", "duration_ns", "model_id", "plane"
    texts = "name", "op_type", "task_type", "group"
    assert ours == sorted(
        (*(int(row[n]) for n in numbers), *(row[n] for n in texts)) for row in truth
    )


def test_the_sample():
    assert_equals_truth(SAMPLE)


@needs_shared
@pytest.mark.parametrize("options", [[], ["--hccl", "--graph"]], ids=["eager", "mixed"])
def test_200_000_generated_tasks(tmp_path, options):
    generator = SHARED / "tools" / "gen_capture.py"
    subprocess.run([sys.executable, generator, tmp_path, "--tasks", "200000", *options], check=True)
    assert_equals_truth(tmp_path)


def as_text(name):
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


@given(workloads())
def test_any_workload_on_the_fake_npu(tmp_path_factory, workload):
    npu = workload.runtime()
    runs = sorted(
        workload.run(npu), key=lambda run: (run.device, run.start_ns, run.stream, run.task_id)
    )
    operators = load(npu.save(tmp_path_factory.mktemp("run")), strict=True).operators
    operators.validate(full=True)
    expected = [
        {
            **{
                name: getattr(run, name) for name in ("device", "stream", "start_ns", "duration_ns")
            },
            **{"task": run.task_id, "batch": run.batch, "model_id": run.model_id},
            **{"name": as_text(run.name), "op_type": as_text(run.op_type)},
            **{"task_type": str(run.task_type), "blocks": run.block_dim & 0xFFFF},
            **{
                f"{side}_{column}": [show(t) for t in tensors]
                if run.inputs or run.outputs
                else None
                for side, tensors in (("input", run.inputs), ("output", run.outputs))
                for column, show in (
                    ("shapes", lambda tensor: list(tensor.shape)),
                    ("data_types", lambda tensor: DataType.label_of(tensor.data_type)),
                    ("formats", lambda tensor: format_name(tensor.format)),
                )
            },
        }
        for run in runs
    ]
    assert operators.select(list(expected[0]) if runs else []).to_pylist() == expected


def test_column_types():
    profile = load(SAMPLE)
    name = pa.dictionary(pa.int32(), pa.string())
    for table in (
        "tasks",
        "operators",
        "apis",
        "communication_ops",
        "communication_tasks",
        "steps",
    ):
        schema = getattr(profile, table).schema
        getattr(profile, table).validate(full=True)
        assert [schema.field(n).type for n in ("capture", "rank", "start_ns", "duration_ns")] == [
            name,
            *[pa.int64()] * 3,
        ]
    assert profile.operators.schema.field("name").type == name
    assert profile.operators.schema.field("input_shapes").type == pa.list_(pa.list_(pa.int64()))
    assert profile.tasks is profile.tasks


def test_every_launched_task_leads_to_a_call_that_holds_its_launch():
    profile = load(SAMPLE)
    calls = {
        id: rest
        for id, *rest in rows(profile.apis, "connection_id", "thread_id", "start_ns", "duration_ns")
    }
    assert len(calls) == profile.apis.num_rows
    for id, thread, launched in rows(profile.tasks, "connection_id", "thread_id", "launch_ns"):
        assert calls[id][0] == thread
        assert calls[id][1] < launched <= calls[id][1] + calls[id][2]
