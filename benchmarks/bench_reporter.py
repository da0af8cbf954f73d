"""The reporter on the fake NPU, beside one written with struct. All forms send the same bytes."""

import tempfile
import time
from argparse import Namespace
from pathlib import Path

import numpy as np

import mscodec as ms
from benchmarks.harness import Report, best_times, seconds
from benchmarks.plain_reporter import EmptyReporter, PlainReporter
from mscodec.records import TENSOR_DTYPE
from mscodec.reporting import simulate

INPUTS = [((4096, 4096), 27, 2), ((4096, 11008), 27, 29), ((11008,), 0, 2)]
OUTPUTS = [((4096, 11008), 27, 2)]
KEYWORDS = "op_type='MatMulV2', task_type=0, block_dim=24, thread_id=777"
SINGLE = (
    "for name, begin in rows: {0}.task(op_name=name, " + KEYWORDS + ", launch_begin=begin, "
    "inputs={1}, outputs={2})"
)
BATCH = (
    "ours.tasks(op_name=op_names, " + KEYWORDS + ", launch_begin=begins, inputs={0}, outputs={1})"
)
FORMS = {
    "struct": SINGLE.format("plain", "plain_inputs", "plain_outputs"),
    "plain": SINGLE.format("ours", "Tensor.many(plain_inputs)", "Tensor.many(plain_outputs)"),
    "single": SINGLE.format("ours", "inputs", "outputs"),
    "arrays": BATCH.format("input_array", "output_array"),
    "lists": BATCH.format("input_lists", "output_lists"),
}


def run(report: Report, options: Namespace) -> None:
    scale = 100 if options.quick else 1
    check_that_all_agree()
    for count in (5000 // scale, 50_000 // scale):
        tasks(report, count, judged=True)
    tasks(report, 500_000 // scale, judged=False)
    closed_gate(report, 200_000 // scale)
    simulation(report, 500_000 // scale)


def workload(count: int) -> dict:
    npu = ms.FakeRuntime()
    inputs, outputs = ([ms.Tensor(*values) for values in side] for side in (INPUTS, OUTPUTS))
    distinct = [f"model/layer{layer}/mlp/MatMulV2" for layer in range(100)]
    op_names = [distinct[row % 100] for row in range(count)]
    begins = 86_415_000_000_000 + 1000 * np.arange(count)
    return {
        "Tensor": ms.Tensor,
        "npu": npu,
        "ours": ms.Reporter(npu),
        "plain": PlainReporter(npu),
        "op_names": op_names,
        "begins": begins,
        "rows": list(zip(op_names, begins.tolist(), strict=True)),
        "inputs": inputs,
        "outputs": outputs,
        "plain_inputs": INPUTS,
        "plain_outputs": OUTPUTS,
        "input_lists": [list(inputs) for _ in range(count)],
        "output_lists": [list(outputs) for _ in range(count)],
        "input_array": as_array(inputs, count),
        "output_array": as_array(outputs, count),
    }


def as_array(tensors: list, count: int) -> np.ndarray:
    row = [(0, tensor.format, tensor.data_type, tensor.raw_shape) for tensor in tensors]
    return np.tile(np.array(row, TENSOR_DTYPE), (count, 1))


def check_that_all_agree() -> None:
    results = []
    for statement in FORMS.values():
        names = workload(300)
        exec(statement, names)
        results.append(names["npu"].records())
    assert len(results[0]) == 900 and all(result == results[0] for result in results)


def tasks(report: Report, count: int, judged: bool) -> None:
    where = "" if judged else ", which outgrow the memory limit and go to disk"
    report.heading(f"Report {count:,} tasks with four tensors{where}")
    # After `clear` the fake NPU uses its memory again, as it does in a long run.
    statements = {form: f"npu.clear()\n{statement}" for form, statement in FORMS.items()}
    times = best_times(statements, workload(count), rounds=45 if judged else 3)
    for label, fast, slow, target in (
        ("task from plain shapes, as fast as struct", "plain", "struct", 5),
        ("not equal work: our tensors are ready", "single", "struct", 8),
        ("tasks from arrays, as fast as task", "arrays", "single", 3),
        ("tasks from lists of Tensor, as fast as task", "lists", "single", None),
    ):
        detail = f"{seconds(times[fast] / count)} : {seconds(times[slow] / count)}"
        report.ratio(label, times[slow] / times[fast], detail, at_least=target if judged else None)


def closed_gate(report: Report, count: int) -> None:
    report.heading("Report a task behind a closed gate")
    names = {**workload(1), "empty": EmptyReporter()}
    names["ours"].switches = 0
    call = ".task(op_name='a', " + KEYWORDS + ", launch_begin=1, inputs=inputs, outputs=outputs)"
    times = best_times({who: who + call for who in ("ours", "empty")}, names, count, rounds=15)
    detail = f"{seconds(times['ours'])} : {seconds(times['empty'])}"
    report.ratio("the time of an empty method", times["ours"] / times["empty"], detail, at_most=2)


def simulation(report: Report, count: int) -> None:
    report.heading(f"Simulate {count:,} tasks")
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        (capture,) = simulate(folder, tasks=count)
        middle = time.perf_counter()
        for number, path in enumerate(sorted(capture.rglob("*.slice_*[0-9]"))):
            Path(folder, str(number)).write_bytes(path.read_bytes())
        ours, copy = middle - start, time.perf_counter() - middle
    report.ratio(
        "the time of copying its capture", ours / copy, f"{seconds(ours)} : {seconds(copy)}"
    )
