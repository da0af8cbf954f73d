"""Timing an op with the host profiler, beside an empty context manager written in Python."""

import tempfile
import time
import tracemalloc
from argparse import Namespace

import mscodec as ms
from benchmarks.harness import Report, best_times, seconds
from mscodec.reporting import Profiler

NAMES = [f"model/layer{layer}/mlp/MatMul-op{layer}" for layer in range(100)]


class Empty:
    def __enter__(self):
        pass

    def __exit__(self, kind, error, traceback):
        pass


def run(report: Report, options: Namespace) -> None:
    scale = 100 if options.quick else 1
    one_op(report, 200 // scale)
    growth(report, 40_000 // scale)
    memory(report, 1_000_000 // scale)


def one_op(report: Report, calls: int) -> None:
    """The yardstick is made once, while the profiler makes a block for each run."""
    npu = ms.FakeRuntime()
    with Profiler() as on, Profiler() as paused, Profiler(runtime=npu) as reporting:
        paused.enable(False)
        profilers = {"on": on, "paused": paused, "idle": Profiler(), "reporting": reporting}
        blocks = {"empty": "empty", **{name: f"{name}.op(name)" for name in profilers}}
        times = best_times(
            {label: f"for name in NAMES:\n with {block}: pass" for label, block in blocks.items()},
            {**profilers, "empty": Empty(), "NAMES": NAMES},
            calls,
            rounds=25,
        )
    assert sum(op.count for op in on.last_run.ops.values()) == 25 * calls * len(NAMES)
    assert paused.last_run.ops == {}

    report.heading("Profiler: the cost of one op, against an empty context manager")
    for label, key, target in (
        ("timed on the host", "on", 3),
        ("paused", "paused", 1.2),
        ("never started", "idle", 1.2),
        ("timed, and reported to the fake NPU", "reporting", None),
    ):
        detail = " : ".join(seconds(times[name] / len(NAMES)) for name in (key, "empty"))
        report.ratio(label, times[key] / times["empty"], detail, at_most=target)


def growth(report: Report, steps: int) -> None:
    def cost(count: int) -> float:
        with Profiler() as profiler:
            start = time.process_time()
            for number in range(count):
                with profiler.step(), profiler.op(f"op{number}"):
                    pass
            return (time.process_time() - start) / count

    many, few = (min(cost(count) for _ in range(3)) for count in (steps, steps // 10))
    report.heading(f"Profiler: a step with a new op name, in {steps:,} steps against a tenth")
    report.ratio("time a step", many / few, f"{seconds(many)} : {seconds(few)}", at_most=1.5)


def memory(report: Report, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tracemalloc.start()
        with Profiler(folder) as profiler:
            for _ in range(runs // 1000):
                with profiler.step():
                    for name in NAMES * 10:
                        with profiler.op(name):
                            pass
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    report.heading(f"Profiler: memory for {runs:,} runs in steps of 1,000, saving included")
    report.ratio("peak, against a byte a run", peak / runs, f"{peak / 1e6:.1f} MB", at_most=32)
