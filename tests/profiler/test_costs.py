"""What a step, an op or a run costs does not grow with those before it."""

import atexit
import os
import tracemalloc

from mscodec.reporting import Node, Profiler, choose_trace_points


def memory_of(work):
    """The bytes that stay, and the most at any time."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()


def test_a_step_with_a_new_name_does_not_copy_the_old_ones():
    def step(name):
        with profiler.step(), profiler.op(name):
            pass

    with Profiler() as profiler:
        for number in range(5000):
            step(f"op{number}")
        assert min(memory_of(lambda: step(name))[1] for name in "abc") < 8 * 5000  # noqa: B023
    assert profiler.last_run.steps[-1].iter_end == "c"


def test_hooks_in_a_pause_leave_nothing():
    def hooks():
        for number in range(2000):
            profiler.op_begin(f"op{number}")
            profiler.op_end(f"op{number}")

    with Profiler() as profiler:
        profiler.enable(False)
        assert memory_of(hooks)[0] < 10 * 2000


def test_runs_share_an_exit_handler():
    before = atexit._ncallbacks()
    for _ in range(20):
        with Profiler():
            pass
    assert atexit._ncallbacks() <= before + 1


def test_the_next_folder_is_found_without_trying_each(tmp_path, monkeypatch):
    for number in range(1, 301):
        (tmp_path / f"rank_0_run_{number}").mkdir()
    asked = []
    for name in ("mkdir", "lstat"):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda *a, real=real, **k: (asked.append(a), real(*a, **k))[1]
        )
    with Profiler(tmp_path) as profiler:
        assert len(asked) < 50
    assert profiler.last_run.path.parent.name == "rank_0_run_301"


def test_long_lists_are_not_searched():
    compared = []

    def counting(base):
        def equals(self, other):
            compared.append(other)
            return base.__eq__(self, other)

        return type("Counting", (base,), {"__eq__": equals, "__hash__": base.__hash__})

    with Profiler(steps=list(map(counting(int), range(2, 400, 2)))) as profiler:
        for _ in range(100):
            with profiler.step():
                pass
    assert [step.step_id for step in profiler.last_run.steps] == list(range(2, 101, 2))
    types = list(map(counting(str), range(100)))
    nodes = [Node(f"n{number}", str(number)) for number in range(99, 200)]
    assert choose_trace_points(nodes, communication_types=types).communication == ["n99"]
    assert len(compared) < 200
