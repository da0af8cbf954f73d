"""Timing ops, and finding the first and last op of a step."""

import asyncio
import enum
import os
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.reporting import Profiler

from runtimes import RecordingRuntime


class Stopwatch(RecordingRuntime):
    """Time passes only when a test says so."""

    ns = 1_700_000_000_000_000_000

    def time_ns(self):
        return self.ns


def run_ops(profiler, names):
    for name in names:
        with profiler.op(name):
            pass


def test_an_entry_for_each_name():
    watch, t = Stopwatch(), Stopwatch.ns
    with Profiler(runtime=watch) as profiler:
        with profiler.op("outer", kernel=False):
            for duration in (30, 12):
                with profiler.op("inner", stream=7):
                    watch.ns += duration
            outer = profiler.ops["outer"]
            assert (outer.count, outer.total_ns, len(outer.runs)) == (1, 0, 0)
            watch.ns += 100
        outer, inner = profiler.ops.values()
    assert (inner.name, inner.pid, inner.stream, outer.stream) == ("inner", os.getpid(), 7, None)
    assert (inner.count, inner.total_ns, outer.count, outer.total_ns) == (2, 42, 1, 142)
    assert inner.runs.tolist() == [(t, 30, 4242), (t + 30, 12, 4242)]


def test_the_hosts_clock_is_unix_time():
    with Profiler() as profiler:
        before = time.time_ns()
        with profiler.op("sleep"):
            time.sleep(0.01)
        after = time.time_ns()
    ((start, duration, thread),) = profiler.last_run.ops["sleep"].runs.tolist()
    slack = 500_000_000  # the clocks are compared once, and the process may be held up in between
    assert before - slack < start < start + duration < after + slack
    assert duration > 9_900_000
    assert thread == threading.get_native_id()


def test_the_launch_time_is_that_of_the_latest_op_or_as_set():
    watch, t = Stopwatch(), Stopwatch.ns
    with Profiler(runtime=watch) as profiler:
        assert profiler.launch_time == (0, 0)
        for duration in (5, 7):
            with profiler.op("Add"):
                watch.ns += duration
        assert profiler.launch_time == (t + 5, t + 12)
        profiler.launch_time = (3, 4)
        for bad in ((5, 4), (1.5, 2), 3):
            with pytest.raises(ms.Error, match="launch_time"):
                profiler.launch_time = bad
        assert profiler.launch_time == (3, 4)


def test_hooks_before_and_after_an_op():
    watch = Stopwatch()
    with Profiler(runtime=watch) as profiler:
        profiler.op_end("unknown")
        profiler.op_begin("layer")
        watch.ns += 1
        profiler.op_begin("layer")
        watch.ns += 10
        profiler.op_end("layer")
        watch.ns += 100
        profiler.op_end("layer")
        profiler.op_end("layer")
        watch.ns += 1000
    (layer,) = profiler.last_run.ops.values()
    assert layer.runs["duration_ns"].tolist() == [111, 10]


def test_decorators_are_applied_before_the_start_and_time_the_work():
    watch = Stopwatch()
    profiler = Profiler(runtime=watch)

    @profiler.op("plain", "Factorial", block_dim=2)
    def factorial(n):
        """Its text."""
        watch.ns += 1
        return n * factorial(n - 1) if n else 1

    @profiler.op("coroutine")
    async def fetch():
        await asyncio.sleep(0)
        watch.ns += 20
        return "batch"

    @profiler.op("generator")
    def batches():
        watch.ns += 300
        yield 1

    @profiler.step()
    def train():
        return factorial(2), asyncio.run(fetch()), list(batches())

    assert (factorial(3), factorial.__doc__) == (6, "Its text.")
    with profiler:
        assert train() == train() == (2, "batch", [1])
    found = {name: op.runs["duration_ns"].tolist() for name, op in profiler.last_run.ops.items()}
    assert found == {"plain": [3, 2, 1] * 2, "coroutine": [20] * 2, "generator": [300] * 2}
    assert [(s.step_id, s.duration_ns) for s in profiler.last_run.steps] == [(1, 323), (2, 323)]
    assert b"Factorial" in watch.names


def test_a_block_may_be_used_again_but_not_within_itself():
    profiler = Profiler()
    block = profiler.op("Add")
    with profiler:
        with block:
            pass
        with block, pytest.raises(ms.UsageError, match="is open"), block:
            pass
    assert profiler.last_run.ops["Add"].count == 2


def test_names(tmp_path, rows):
    class Kind(str, enum.Enum):
        ADD = "Add"

    names = ["", 'a,"b"\n', "卷积", "raw\udcff", "Add", Kind.ADD]
    with Profiler(tmp_path) as profiler:
        run_ops(profiler, names)
        with pytest.raises(ms.FieldTypeError, match="must be a str, not function"):
            profiler.op(run_ops)
    assert rows(tmp_path, "host_ops", "name") == [*names[:3], "raw\\xff", "Add", "Add"]


def test_an_op_with_bad_arguments_is_not_counted(npu):
    with Profiler(runtime=npu) as profiler:
        for keywords in ({"block_dim": -1}, {"stream": "two"}):
            with pytest.raises(ms.FieldError, match=next(iter(keywords))):
                profiler.op("Add", **keywords).__enter__()
        assert profiler.ops == {}


@pytest.mark.parametrize("over_runtime", [False, True])
def test_ops_from_many_threads_are_all_counted(tmp_path, over_runtime, npu, rows):
    together, interval = threading.Barrier(8), sys.getswitchinterval()

    def work(number):
        together.wait()
        run_ops(profiler, ["shared", f"own{number}"] * 1500)
        together.wait()
        return npu.thread_id() if over_runtime else threading.get_native_id()

    profiler = Profiler(tmp_path, npu if over_runtime else None)
    sys.setswitchinterval(1e-5)
    try:
        with profiler, ThreadPoolExecutor(8) as pool:
            threads = list(pool.map(work, range(8)))
    finally:
        sys.setswitchinterval(interval)
    ops = profiler.last_run.ops
    assert sorted(ops["shared"].runs["thread_id"].tolist()) == sorted(threads * 1500)
    for number, thread in enumerate(threads):
        assert ops[f"own{number}"].runs["thread_id"].tolist() == [thread] * 1500
    starts = rows(tmp_path, "host_ops", "start_ns")
    assert (len(starts), starts) == (24_000, sorted(starts))


def test_a_run_takes_at_most_32_bytes():
    names = ["Add"] * 50_000
    with Profiler() as profiler:
        tracemalloc.start()
        run_ops(profiler, names)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert 16 < peak / len(names) <= 32


def closed(profiler, *names):
    run_ops(profiler, names)
    step = profiler.close_step()
    return step and (step.iter_start, step.fp_start, step.iter_end)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("", None),
        ("A-op0", "A-op0 A-op0 A-op0"),
        ("A-op0 B-op1 C-op2", "A-op0 B-op1 C-op2"),
        ("GetNext-op0 B-op1 C-op2", "GetNext-op0 B-op1 C-op2"),
        ("A B net/GetNext-op2 GetNext-op3 C", "A net/GetNext-op2 C"),
        ("GetNext-op0 B GetNext-op2 C", "GetNext-op0 B C"),
        ("A B GetNext/X-op1 GetNext-x-op2 GetNextV2-op3", "A B GetNextV2-op3"),
        ("A B A C B A", "A B C"),
        ("A A", "A A A"),
    ],
)
def test_closing_a_step_by_names(names, expected):
    with Profiler() as profiler:
        assert closed(profiler, *names.split()) == (expected and tuple(expected.split()))


def test_the_tail_that_repeats_starts_the_next_step():
    fetch, conv, add = "GetNext-op0", "Conv-op1", "Add-op2"
    with Profiler() as profiler:
        assert closed(profiler, fetch, conv, add, fetch) == (fetch, conv, add)
        assert closed(profiler, conv, add, fetch) == (fetch, conv, add)
        assert closed(profiler) == (fetch, fetch, None)
        assert closed(profiler) is None
        fetches, adds = (profiler.ops[name].runs for name in (fetch, add))
        first, second, _ = steps = profiler.steps
    assert [(s.step_id, s.start_ns) for s in steps] == list(enumerate(fetches["start_ns"], 1))
    ends = adds["start_ns"] + adds["duration_ns"]
    assert [step.start_ns + step.duration_ns for step in (first, second)] == ends.tolist()


def plain_close(pending, appended):
    """The rule as it is written down. Gives the step, and what stays pending."""
    v = pending + appended
    if len(v) < 2:
        return (v[0], v[0], v[0] if appended else None) if v else None, []
    fetch = next((i for i, name in enumerate(v) if name.startswith("GetNext-")), 0)
    cut = len(v)
    while v[cut - 1] in v[: cut - 1]:
        cut -= 1
    return (v[0], v[fetch or 1], v[cut - 1]), v[cut:]


@given(st.lists(st.lists(st.sampled_from(["A", "B", "C", "GetNext-1", "GetNext-2"]), max_size=6)))
def test_closing_agrees_with_the_plain_rule(batches):
    pending = []
    with Profiler() as profiler:
        for batch in batches:
            expected, pending = plain_close(pending, batch)
            assert closed(profiler, *batch) == expected


def test_a_step_that_was_opened_has_exactly_its_own_ops():
    with Profiler() as profiler:
        for names in (["GetNext-op0", "MatMul", "Relu", "MatMul"], ["Eval"], []):
            run_ops(profiler, ["between"])
            with profiler.step():
                run_ops(profiler, names)
    assert [step[3:6] for step in profiler.last_run.steps] == [
        ("GetNext-op0", "MatMul", "MatMul"),
        ("Eval", "Eval", "Eval"),
        (None, None, None),
    ]
