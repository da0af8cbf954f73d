"""Ops in coroutines and generators, which take turns on one thread."""

import asyncio
import gc
import threading
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mscodec as ms
from mscodec.reporting import Profiler, TracePoints

from runtimes import RecordingRuntime


@pytest.fixture
def profiler(tmp_path, npu):
    with Profiler(tmp_path, npu) as started:
        yield started


def kernel(npu, blocks):
    """Its block count tells it from the others. It has no name of its own."""
    npu.launch(block_dim=blocks, duration_ns=1000 * blocks)


def named(profiler):
    """The op's name for each kernel, from a capture that has no error."""
    profile = ms.load(profiler.stop().path, strict=True)
    (report,) = profile.check()["captures"]
    assert [found for found in report["findings"] if found["severity"] != "note"] == []
    return [(row["name"], row["duration_ns"] // 1000) for row in profile.operators.to_pylist()]


def together(*coroutines):
    async def main():
        return await asyncio.gather(*coroutines, return_exceptions=True)

    return asyncio.run(main())


def test_coroutines_keep_their_names_and_times(profiler, npu):
    async def work(blocks):
        await asyncio.sleep(0)
        kernel(npu, blocks)
        npu.advance(10**6)
        await asyncio.sleep(0)
        return blocks

    jobs = [profiler.op(name)(work)(blocks) for blocks, name in enumerate("ABC", 1)]
    assert together(*jobs) == [1, 2, 3]
    assert named(profiler) == [("A", 1), ("B", 2), ("C", 3)]
    assert [(op.count, op.total_ns // 10**6) for op in profiler.last_run.ops.values()] == [
        (1, 3)
    ] * 3


def test_nested_ops_keep_their_own_shapes(profiler, npu, rows, tmp_path):
    def op(name, size):
        return profiler.op(name, inputs=iter([ms.Tensor((size,), ms.DataType.FLOAT)]))

    @op("inner", 3)
    async def inner():
        await asyncio.sleep(0)
        kernel(npu, 3)

    @op("middle", 2)
    async def middle():
        await inner()
        with op("block", 4):
            await asyncio.sleep(0)
            kernel(npu, 4)
        kernel(npu, 2)

    @op("outer", 1)
    async def outer():
        kernel(npu, 1)
        await middle()
        kernel(npu, 1)

    @profiler.op("other")
    async def other():
        for _ in range(2):
            kernel(npu, 9)
            await asyncio.sleep(0)

    assert together(outer(), other()) == [None, None]
    names = ["outer", "other", "inner", "other", "block", "middle", "outer"]
    assert named(profiler) == list(zip(names, [1, 9, 3, 9, 4, 2, 1], strict=True))
    shapes = [[[1]], None, [[3]], None, [[4]], [[2]], [[1]]]
    assert rows(tmp_path, "operators", "input_shapes") == shapes


def test_exceptions_and_cancellation(profiler, npu):
    @profiler.op("fails")
    async def fails():
        kernel(npu, 1)
        raise KeyError

    @profiler.op("cancelled")
    async def cancelled():
        try:
            await asyncio.Event().wait()
        finally:
            kernel(npu, 2)

    async def main():
        task = asyncio.create_task(cancelled())
        await asyncio.sleep(0)
        with pytest.raises(KeyError):
            await fails()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert [len(op.runs) for op in profiler.ops.values()] == [1, 1]
    assert named(profiler) == [("fails", 1), ("cancelled", 2)]


def test_a_generator_is_sent_to_thrown_into_and_closed(profiler, npu):
    @profiler.op("source")
    def source():
        try:
            kernel(npu, (yield "first"))
            yield "second"
        except KeyError:
            kernel(npu, 3)
            return (yield "caught")
        finally:
            kernel(npu, 5)

    ends, closed = source(), source()
    assert (next(ends), next(closed), ends.send(1)) == ("first", "first", "second")
    with profiler.op("user"):
        kernel(npu, 2)
    assert ends.throw(KeyError()) == "caught"
    with pytest.raises(StopIteration, match="result"):
        ends.send("result")
    closed.close()
    assert named(profiler) == [("source", 1), ("user", 2), ("source", 3), *[("source", 5)] * 2]


def test_a_generator_may_move_to_another_thread(profiler, npu):
    @profiler.op("source")
    def source():
        yield kernel(npu, 1)
        kernel(npu, 2)

    next(items := source())
    (thread := threading.Thread(target=list, args=[items])).start()
    thread.join()
    assert named(profiler) == [("source", 1), ("source", 2)]


@pytest.mark.parametrize("end", ["exhausted", "closed", "dropped", "left to the loop"])
def test_an_async_generator(profiler, npu, end, caplog):
    @profiler.op("source")
    async def source():
        try:
            await asyncio.sleep(0)
            kernel(npu, (yield "first"))
            yield "second"
        except KeyError:
            yield "caught"
        finally:
            await asyncio.sleep(0)
            kernel(npu, 3)

    async def main():
        items = source()
        assert [await anext(items), await items.asend(1)] == ["first", "second"]
        with profiler.op("user"):
            kernel(npu, 2)
        assert await items.athrow(KeyError()) == "caught"
        if end == "exhausted":
            assert [item async for item in items] == []
        elif end == "closed":
            await items.aclose()
        elif end == "dropped":
            items = None
            gc.collect()
            for _ in range(4):
                await asyncio.sleep(0)
        return items

    asyncio.run(main())
    assert (caplog.records, len(profiler.ops["source"].runs)) == ([], 1)
    assert named(profiler) == [("source", 1), ("user", 2), ("source", 3)]


def test_on_the_host_alone_each_call_is_one_run():
    profiler = Profiler()

    @profiler.op("numbers")
    def numbers():
        yield from range(3)

    @profiler.op("source")
    async def source():
        for number in numbers():
            await asyncio.sleep(0)
            yield number

    @profiler.op("sink")
    async def sink():
        return [number async for number in source()]

    with profiler:
        assert together(sink(), sink()) == [[0, 1, 2]] * 2
        assert [len(op.runs) for op in profiler.ops.values()] == [2, 2, 2]


def test_an_object_with_an_async_call(profiler, npu):
    class Layer:
        async def __call__(self):
            await asyncio.sleep(0)
            kernel(npu, 1)

    together(profiler.op("layer")(Layer())())
    assert named(profiler) == [("layer", 1)]


def test_marks_make_no_launch_of_the_op_around_them(profiler, npu):
    profiler.trace_points = TracePoints("inner", "inner", "inner")

    @profiler.step()
    @profiler.op("outer")
    async def outer():
        with profiler.op("inner"):
            await asyncio.sleep(0)
            kernel(npu, 1)

    together(outer())
    assert named(profiler) == [("inner", 1)]
    assert [api.item_id for api in npu.records(ms.Api) if api.type == 5] == [ms.hash_name("inner")]


PROGRAMS = st.recursive(
    st.lists(st.sampled_from(["kernel", "wait"]), max_size=3),
    lambda body: st.lists(
        st.sampled_from(["kernel", "wait"])
        | st.tuples(st.sampled_from(["call", "block", "holder"]), body),
        max_size=3,
    ),
    max_leaves=8,
)


@settings(max_examples=40)
@given(st.lists(PROGRAMS, min_size=1, max_size=3))
def test_each_kernel_has_the_name_of_its_innermost_op(tmp_path_factory, programs):
    npu, expected = ms.FakeRuntime(memory_limit=1 << 16), []
    (profiler := Profiler(tmp_path_factory.mktemp("turns"), npu)).start()

    async def play(name, program):
        await asyncio.sleep(0)
        for at, action in enumerate(program):
            if action == "kernel":
                expected.append((name, len(expected) + 1))
                kernel(npu, len(expected))
            elif action == "wait":
                await asyncio.sleep(0)
            elif action[0] == "call":
                await profiler.op(f"{name}.{at}")(play)(f"{name}.{at}", action[1])
            elif action[0] == "holder":
                await profiler.op("holder", kernel=False)(play)(name, action[1])
            else:
                with profiler.op(f"{name}.{at}"):
                    await play(f"{name}.{at}", action[1])

    programs = [["kernel"], *programs]  # or no device would have data
    jobs = [profiler.op(f"job{n}")(play)(f"job{n}", each) for n, each in enumerate(programs)]
    assert together(*jobs) == [None] * len(jobs)
    assert named(profiler) == expected


def launches(runtime):
    apis = [ms.unpack(bytes.fromhex(c["hex"])) for c in runtime.calls if c["call"] == "api"]
    return [(api.begin_time, api.end_time) for api in apis]


def test_a_runtime_that_cannot_tell_gets_a_span_for_each_resume():
    runtime, ticks = RecordingRuntime(), []

    async def work():
        await asyncio.sleep(0)
        ticks.append(runtime.now())

    with Profiler(runtime=runtime) as profiler:
        together(profiler.op("A")(work)(), profiler.op("B")(work)())
    spans = launches(runtime)
    assert all(first[1] < second[0] for first, second in combinations(spans, 2))
    assert [[begin < tick <= end for tick in ticks] for begin, end in spans] == [
        *([False, False], [False, False], [True, False], [False, True])
    ]


def test_a_closed_gate_keeps_a_resume_from_the_clock_and_the_names():
    runtime = RecordingRuntime()
    with Profiler(runtime=runtime, trace_points=TracePoints("A", "A", "A")) as profiler:
        profiler.reporter.switches, tick = 0, runtime.tick
        profiler.step_begin()
        items = profiler.op("A")(lambda: (yield from range(2)))()
        next(items), next(items)
        assert (runtime.tick, runtime.names, runtime.calls) == (tick, [], [])
        profiler.reporter.switches = ms.runtime.Switch.ALL
        assert list(items) == []
    # The step had no start, so it has no other mark.
    assert [call["call"] for call in runtime.calls] == ["compact", "api"]


def test_blocks_that_end_out_of_order_have_true_times(profiler, npu):
    times = {}

    async def work(name):
        begin = npu.time_ns()
        with profiler.op(name):
            await asyncio.sleep(0)
            npu.advance(10**6)
            kernel(npu, 1)
        times[name] = begin, npu.time_ns()

    together(work("A"), work("B"))
    spans = [api for api in npu.records(ms.Api) if api.type == 5]
    assert [span.item_id for span in spans] == [ms.hash_name("A"), ms.hash_name("B")]
    assert spans[0].begin_time < spans[1].begin_time < spans[0].end_time < spans[1].end_time
    for name, op in profiler.ops.items():
        ((start, duration, _),) = op.runs.tolist()
        assert (start, start + duration) == times[name]
    assert profiler.launch_time == times["B"]


def test_a_track_that_the_program_reports_counts_for_its_own_thread(profiler, npu):
    @profiler.op("a")
    def pieces():
        for thread_id in (npu.thread_id(), npu.thread_id() + 1):
            npu.report("compact", True, ms.RuntimeTrack(thread_id=thread_id, timestamp=npu.now()))
            yield

    list(pieces())
    assert len(npu.records(ms.NodeBasicInfo)) == 1
