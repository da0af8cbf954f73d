"""A full disk, Ctrl-C, a killed process and a fork leave nothing that passes for whole."""

import csv
import os
import resource
import signal
import sys
import threading
import warnings
from contextlib import contextmanager
from itertools import count

import pytest

import mscodec as ms
from mscodec.reporting import Profiler, TracePointChooser, TracePoints

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
CSV = "host_info/host_info_0.csv"


@contextmanager
def full_disk(size):
    """No file can grow past `size`."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def fork(work):
    if not (pid := os.fork()):
        code = 1
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            work()
            code = 0
        finally:
            os._exit(code)
    return pid


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def at_line(number, action, call, files="_profiling"):
    """Do `action` before that line of the profiler's code. False if `call` ends earlier."""
    lines, tracer = count(1), sys.gettrace()

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            action()
        return trace if files in frame.f_code.co_filename else None

    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(tracer)
    return next(lines) > number


def busy(folder, npu, ops=1, **keywords):
    """A profiler in an open step."""
    profiler = Profiler(folder, npu, **keywords)
    profiler.start()
    profiler.step_begin()
    with profiler.op("kernel"):
        npu and npu.launch()
    for _ in range(ops - 1):
        with profiler.op("host", kernel=False):
            pass
    return profiler


def found(folder):
    """The numbers of host ops, host steps and kernels, and whether a loss is reported."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ms.CaptureWarning)
        profile = ms.load(folder)
        tables = profile.host_ops, profile.host_steps, profile.operators, profile.problems
    return *map(len, tables[:3]), bool(len(tables[3]))


@pytest.mark.parametrize("rank", [None, 3])
@pytest.mark.parametrize("over_runtime", [False, True])
@pytest.mark.parametrize("size", [0, 100, 20_000])
def test_a_full_disk_is_reported_and_a_second_stop_saves(tmp_path, size, over_runtime, rank, npu):
    busy(tmp_path, None, rank=rank).stop()
    profiler = busy(tmp_path, npu if over_runtime else None, 1000, rank=rank)
    for _ in range(2):
        with pytest.raises(ms.OutputError, match=r"call stop\(\) to try again"), full_disk(size):
            profiler.stop()
    assert (profiler.last_run.path, found(tmp_path)) == (None, (1, 1, 0, True))
    run = profiler.stop()
    assert found(tmp_path) == (1001, 2, over_runtime, False)
    beside = [path.name for path in run.path.parent.iterdir() if path != run.path]
    assert beside == ["profiler_info_3.json"] * bool(rank)
    with pytest.raises(ms.UsageError, match="has stopped"):
        profiler.stop()


@pytest.mark.parametrize("call", ["start", "finalize"])
def test_going_on_saves_the_last_run_first(tmp_path, npu, call):
    profiler = busy(tmp_path, npu)
    with pytest.raises(ms.CaptureError), full_disk(0):
        profiler.stop()
    getattr(profiler, call)()
    assert found(tmp_path / "rank_0_run_1") == (1, 1, 1, False)
    profiler.__exit__(None, None, None)


def test_a_run_that_is_given_up_does_not_reach_the_next(tmp_path, npu):
    profiler = busy(tmp_path, npu)
    with full_disk(0):
        with pytest.raises(ms.OutputError):
            profiler.stop()
        with pytest.warns(UserWarning, match="given up"):
            profiler.start()
    profiler.stop()
    assert found(tmp_path) == (0, 0, 0, True)


def interrupt():
    raise KeyboardInterrupt


def test_ctrl_c_at_any_line_of_a_stop_loses_nothing(tmp_path):
    for number in count(1):
        profiler = busy(folder := tmp_path / str(number), None)
        try:
            assert not at_line(number, interrupt, profiler.stop)
            break
        except KeyboardInterrupt:
            for capture in folder.glob("*/host_profile"):
                assert (capture / "host" / "mscodec_profile.bin").exists()
        if profiler._lock._is_owned():  # only a tracer can raise just before a lock is released
            profiler._lock.release()
        if not (profiler.last_run and profiler.last_run.path):
            profiler.stop()
        profiler.finalize()
        assert found(folder) == (1, 1, 0, False)
    assert number > 50


def test_a_process_that_is_killed_in_a_stop_leaves_a_sign(tmp_path):
    def killed(number):
        profiler = busy(folder, ms.FakeRuntime())
        at_line(number, lambda: os.kill(os.getpid(), signal.SIGKILL), profiler.stop, "mscodec")

    for number in count(30, 250):
        busy(folder := tmp_path / str(number), None).stop()
        code = exit_code(fork(lambda: killed(number)))  # noqa: B023
        assert found(folder) in [(2, 2, 1, False), *[(1, 1, 0, True)] * bool(code)]
        if code != -signal.SIGKILL:
            break
    assert (code, number > 500) == (0, True)


def events(folder):
    with (folder / CSV).open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    assert header[0] == "tid" and {len(row) for row in rows} <= {len(header)}
    return [row[4] for row in rows]


@pytest.mark.parametrize("before", [[], ["first"]])
def test_a_short_write_is_taken_back(tmp_path, before):
    with Profiler(tmp_path) as profiler:
        for name in before:
            profiler.event("module", name)
        size = (tmp_path / CSV).stat().st_size if before else 0
        with pytest.raises(ms.OutputError, match="host_info"), full_disk(size + 20):
            profiler.event("module", "torn")
        assert (tmp_path / CSV).stat().st_size == size
        profiler.event("module", "next")
    assert events(tmp_path) == [*before, "next"]


def test_a_row_that_another_process_tore_does_not_join_the_next(tmp_path):
    row = b'1,2,3,module,"a ""b"",0,1\n1,2,3,c\n",,0,2,,0,1\n'
    with Profiler(tmp_path) as profiler:
        profiler.event("module", "first")
        for size in range(len(row)):
            with (tmp_path / CSV).open("ab") as file:
                file.write(row + row[:size])
            profiler.event("module", "next")
    assert events(tmp_path) == ["first", *['a "b",0,1\n1,2,3,c\n', "next"] * len(row)]


def test_a_file_that_was_replaced_keeps_its_rows(tmp_path):
    with Profiler(tmp_path) as profiler:
        profiler.event("module", "first")
        header = (tmp_path / CSV).read_text().splitlines()[0]
        (tmp_path / CSV).write_text(f'{header}\n1,2,3,m,"{"x," * 500}",,0,2,,0,1\n')
        profiler.event("module", "next")
    assert [name[:4] for name in events(tmp_path)] == ["x,x,", "next"]


def test_processes_and_threads_add_whole_rows(tmp_path):
    text = "two\nlines," * 1000

    def write():
        for _ in range(50):
            profiler.event("module", text)

    with Profiler(tmp_path) as profiler:
        threads = [threading.Thread(target=write) for _ in range(2)]
        for thread in threads:
            thread.start()
        assert list(map(exit_code, [fork(write) for _ in range(3)])) == [0] * 3
        for thread in threads:
            thread.join()
    assert events(tmp_path) == [text] * 250


def test_a_child_goes_on_wherever_another_thread_was(tmp_path):
    profiler, chooser = Profiler(tmp_path, ms.FakeRuntime()), TracePointChooser()
    profiler.trace_points = TracePoints("a", "a", "a")

    def work():
        chooser.is_first_step(1)
        with profiler.step(), profiler.op("a"):
            profiler.event("module", "event")
        with profiler.op("b"):
            pass
        profiler.close_step()

    def pause():
        reached.set()
        forked.wait()

    def paused_work(number):
        was_reached.append(at_line(number, pause, work, "reporting"))
        reached.set()

    with profiler:
        for number in count(1, 11):
            reached, forked, was_reached = threading.Event(), threading.Event(), []
            (thread := threading.Thread(target=paused_work, args=[number])).start()
            reached.wait()
            pid = fork(lambda: (work(), profiler.stop()))
            forked.set()
            thread.join()
            assert exit_code(pid) == 0
            if was_reached != [True]:
                break
        assert number > 200
        assert list((tmp_path / "rank_0_run_1").iterdir()) == []


def test_a_childs_own_run_has_none_of_its_parents_work(tmp_path, npu, rows):
    def own_run():
        profiler.stop()
        with profiler, profiler.op("child"):
            npu.launch()

    profiler = busy(tmp_path, npu)
    assert exit_code(fork(own_run)) == 0
    profiler.stop()
    assert [rows(tmp_path / f"rank_0_run_{n}", "operators", "name") for n in (1, 2)] == [
        ["kernel"],
        ["child"],
    ]


def test_a_childs_op_has_the_childs_thread():
    def own_op():
        with profiler.op("child"):
            pass
        assert profiler.ops["child"].runs["thread_id"].tolist() == [os.getpid()]

    with Profiler() as profiler, profiler.op("parent"):
        assert exit_code(fork(own_op)) == 0
