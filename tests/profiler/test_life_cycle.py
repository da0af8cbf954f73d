"""The order of calls, flags, the registry, and where results go."""

import subprocess
import sys

import pytest

import mscodec as ms
from mscodec.reporting import Flags, Profiler, ProfilerManager


def one_op(profiler, name="Add"):
    with profiler.op(name):
        pass


def test_the_host_back_end(tmp_path, rows):
    profiler = Profiler()
    assert (profiler.initialized, profiler.enabled, profiler.path) == (False, False, None)
    profiler.init(tmp_path, 3, '{"depth": 2}')
    assert (profiler.initialized, profiler.enabled) == (True, False)
    assert (profiler.path, profiler.device_id, profiler.options) == (tmp_path, 3, {"depth": 2})
    one_op(profiler, "early")
    profiler.start()
    assert profiler.enabled
    with profiler.step():
        one_op(profiler)
    assert (list(profiler.ops), len(profiler.steps)) == (["Add"], 1)
    run = profiler.stop()
    one_op(profiler, "late")
    assert (profiler.initialized, profiler.enabled) == (False, False)
    assert (profiler.ops, profiler.steps, profiler.last_run) == ({}, [], run)
    assert rows(run.path, "host_ops", "name") == list(run.ops) == ["Add"]
    profiler.finalize()
    assert profiler.last_run is None


def test_the_runtime_back_end_starts_and_stops_the_collector(npu):
    npu.stop()
    profiler = Profiler(runtime=npu)
    profiler.init()
    assert not npu.running
    profiler.start()
    assert npu.running and profiler.enabled and profiler.reporter.runtime is npu
    profiler.stop()
    assert (npu.running, profiler.enabled, profiler.initialized) == (False, False, True)
    profiler.finalize()
    assert (profiler.reporter, profiler.initialized) == (None, False)


@pytest.mark.parametrize("over_runtime", [False, True])
@pytest.mark.parametrize(
    ("calls", "message"),
    [
        ("start", r"start\(\) is out of order.*call init\(\)"),
        ("stop", "not initialised"),
        ("finalize", "not initialised"),
        ("init init", "initialised already"),
        ("init stop", "has not started"),
        ("init step_begin", "has not started"),
        ("init enable", "has not started"),
        ("init close_step", "has not started"),
        ("init start start", "is running"),
        ("init start init", "is running"),
        ("init start finalize", r"call stop\(\) first"),
        ("init start step_end", "no step is open"),
        ("init start step_begin step_begin", "step 1 is still open"),
        ("init start step_begin close_step", "step_end.. must close it"),
        ("init start stop stop", "has stopped"),
        ("init start stop step_begin", "has stopped"),
        ("init start stop finalize init", "finalised"),
        ("init finalize start", "finalised"),
        ("init finalize finalize", "finalised"),
    ],
)
def test_a_call_out_of_order(calls, message, over_runtime, npu):
    profiler = Profiler(runtime=npu if over_runtime else None)
    *good, bad = (getattr(profiler, name) for name in calls.split())
    for call in good:
        call()
    with pytest.raises(ms.UsageError, match=message):
        bad()
    profiler.__exit__(None, None, None)


@pytest.mark.parametrize("over_runtime", [False, True])
def test_each_run_has_a_capture_of_its_own(tmp_path, over_runtime, npu, rows):
    profiler = Profiler(tmp_path, npu if over_runtime else None)
    for name in ("first", "second"):
        with profiler, profiler.step(), profiler.op(name):
            npu.launch()
    for folder, name in (("rank_0_run_1", "first"), ("rank_0_run_2", "second")):
        assert rows(tmp_path / folder, "host_ops", "name", "step") == [(name, 1)]
        assert not over_runtime or rows(tmp_path / folder, "operators", "name") == [name]


def test_with_an_empty_path_nothing_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Profiler("") as profiler:
        one_op(profiler)
        profiler.event("module", "event")
    assert (profiler.last_run.path, list(tmp_path.iterdir())) == (None, [])
    assert (list(profiler.last_run.ops), len(profiler.last_run.events)) == (["Add"], 1)


def test_a_relative_path_stays_where_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Profiler("out") as profiler:
        monkeypatch.chdir(tmp_path / "out")
    assert profiler.last_run.path.parent.parent == tmp_path / "out"


@pytest.mark.parametrize("blocked", ["out", "out/below", "events"])
def test_an_unwritable_folder_fails_at_start(tmp_path, blocked, npu):
    (tmp_path / "events").mkdir()
    obstacle = tmp_path / ("events/host_info" if blocked == "events" else "out")
    obstacle.touch()
    npu.stop()
    profiler = Profiler(tmp_path / blocked, npu)
    with pytest.raises(ms.OutputError, match=f"cannot write.*{blocked}"):
        profiler.start()
    assert not (profiler.enabled or npu.running or list(tmp_path.rglob("rank_*")))
    obstacle.unlink()
    profiler.start()
    assert profiler.stop().path.is_dir()


def test_a_start_that_the_runtime_refuses_leaves_nothing(tmp_path, npu):
    npu.fail_call()
    with pytest.raises(ms.ReportError, match="register model 1"):
        Profiler(tmp_path, npu, device_id=0).start()
    assert not (npu.running or list(tmp_path.iterdir()))


def test_a_run_that_cannot_be_saved_is_still_at_hand(tmp_path):
    profiler = Profiler(tmp_path)
    with pytest.raises(ms.Error, match="cannot write"), profiler:
        one_op(profiler)
        (tmp_path / "rank_0_run_1").rmdir()
        (tmp_path / "rank_0_run_1").touch()
    assert (profiler.enabled, list(profiler.last_run.ops)) == (False, ["Add"])


@pytest.mark.parametrize("over_runtime", [False, True])
def test_an_exception_closes_op_and_step_and_all_is_saved(tmp_path, over_runtime, npu, rows):
    profiler = Profiler(tmp_path, npu if over_runtime else None)
    with pytest.raises(KeyError), profiler, profiler.step(), profiler.span("net", "forward"):
        with profiler.op("good"):
            npu.launch()
        with profiler.op("bad"):
            raise KeyError
    assert rows(tmp_path, "host_ops", "name", "step") == [("good", 1), ("bad", 1)]
    assert rows(tmp_path, "host_steps", "iter_end") == ["bad"]
    assert rows(tmp_path, "host_events", "edge") == ["start", "end"]
    assert not over_runtime or rows(tmp_path, "steps", "step") == [1]


def test_a_stop_closes_what_is_open(tmp_path, npu, rows):
    with Profiler(tmp_path, npu) as profiler, profiler.step(), profiler.op("open"):
        npu.advance(5000)
        run = profiler.stop()
        npu.advance(10**9)
    (duration,) = rows(tmp_path, "host_ops", "duration_ns")
    assert 5000 <= duration == run.ops["open"].total_ns < 10_000
    assert rows(tmp_path, "steps", "step") == rows(tmp_path, "host_steps", "step") == [1]


def test_a_program_that_dies_without_a_stop_is_saved(tmp_path, rows):
    code = (
        "import sys; from mscodec.reporting import Profiler\n"
        "p = Profiler(sys.argv[1]); p.start(); p.step_begin(); p.op_begin('fatal'); 1 / 0"
    )
    result = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert result.stderr.endswith("ZeroDivisionError: division by zero\n")
    assert rows(tmp_path, "host_ops", "name", "step") == [("fatal", 1)]


def test_a_run_that_ctrl_c_kept_from_being_saved_is_saved_at_exit(tmp_path, rows):
    code = """if True:
        import signal, sys
        import mscodec as ms
        from mscodec.reporting import Profiler
        class Interrupted(ms.FakeRuntime):
            def save(self, folder):
                del Interrupted.save
                super().save(folder)
                signal.default_int_handler(signal.SIGINT, None)
        npu = Interrupted()
        with Profiler(sys.argv[1], npu) as profiler, profiler.op("Add"):
            npu.launch()
    """
    result = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert result.stderr.endswith("KeyboardInterrupt\n")
    assert rows(tmp_path, "host_ops", "name") == rows(tmp_path, "operators", "name") == ["Add"]


def test_each_run_is_saved_before_the_exit_handlers_that_came_before_it(tmp_path):
    code = """if True:
        import atexit, sys
        from mscodec.reporting import Profiler
        with Profiler():
            pass
        atexit.register(lambda: print(profiler.last_run.path.name))
        (profiler := Profiler(sys.argv[1])).start()
    """
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]) == b"host_profile\n"


@pytest.mark.parametrize(
    ("variable", "given", "of_npu", "rank"),
    [("", None, None, None), ("5", None, None, 5), ("5", 2, None, 2), ("5", None, 7, 7)],
)
def test_the_rank(tmp_path, monkeypatch, variable, given, of_npu, rank, rows):
    monkeypatch.setenv("RANK_ID", variable)
    npu = of_npu and ms.FakeRuntime(settings=ms.capture.CaptureSettings(rank=of_npu))
    with Profiler(tmp_path, npu, rank=given) as profiler:
        profiler.event("module", "event")
    assert (tmp_path / "host_info" / f"host_info_{rank or 0}.csv").exists()
    assert rows(tmp_path / f"rank_{rank or 0}_run_1", "host_events", "rank") == [rank]


def test_a_rank_that_cannot_be(monkeypatch):
    with pytest.raises(ms.UsageError, match="settings say 7"):
        Profiler(runtime=ms.FakeRuntime(settings=ms.capture.CaptureSettings(rank=7)), rank=2)
    monkeypatch.setenv("RANK_ID", "worker")
    with pytest.raises(ms.UsageError, match="RANK_ID must be a number"):
        Profiler()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"options": "{depth"}, "not JSON"),
        ({"options": "[1]"}, "JSON object"),
        ({"path": ms.FakeRuntime()}, "path must be that of a folder"),
        ({"runtime": "npu"}, "no Runtime"),
        ({"steps": 3}, "collection of ids"),
        ({"steps": iter([1])}, "collection of ids"),
        ({"mode": "both"}, "mode is"),
        ({"trace_points": ["a"]}, "choose_trace_points"),
        ({"device_id": -1}, "device_id"),
        ({"rank": "0"}, "rank"),
    ],
)
def test_bad_arguments(keywords, message):
    with pytest.raises(ms.Error, match=message):
        Profiler(**keywords)


def test_flags():
    profiler = Profiler()
    flags = profiler.flags
    assert flags == Flags(False, False, False, False, False, sync=True)
    for name in ("data_process", "host_stack", "parallel_strategy", "sync"):
        for value in (True, False):
            setattr(flags, name, value)
            assert getattr(flags, name) is value
    for name in ("op_time", "profile_memory"):
        setattr(flags, name, True)
        with pytest.raises(ms.UsageError, match="only be switched on"):
            setattr(flags, name, False)
        assert getattr(flags, name)
    with pytest.raises(ms.UsageError, match="True or False"):
        flags.sync = "off"
    with pytest.raises(ms.UsageError, match="not sink"):
        flags.sink = True


def test_the_host_stack_needs_its_flag_and_an_enabled_profiler():
    with Profiler() as profiler:
        assert not profiler.host_stack
        profiler.flags.host_stack = True
        assert profiler.host_stack
        profiler.enable(False)
        assert not profiler.host_stack


def test_the_registry():
    manager, first = ProfilerManager(), Profiler()
    assert manager.register("CPU", first) is True
    with pytest.warns(UserWarning, match="'CPU' already"):
        assert manager.register("CPU", Profiler()) is True
    assert (manager.get("CPU"), manager.get("GPU"), ProfilerManager().get("CPU")) == (
        first,
        None,
        None,
    )
    manager.clear()
    assert manager.get("CPU") is None
    with pytest.raises(ms.UsageError, match="a name and a Profiler"):
        manager.register(first, "CPU")


def test_whom_the_manager_asks(tmp_path):
    manager = ProfilerManager()
    assert (manager.enabled, manager.path, manager.options) == (False, None, {})
    with Profiler(tmp_path / "CPU", options={"of": "CPU"}) as host:
        manager.register("CPU", host)
        manager.register("other", Profiler(tmp_path / "other"))
        assert (manager.enabled, manager.path.name, manager.options) == (True, "CPU", {"of": "CPU"})
        for name in ("Ascend", "GPU"):
            manager.register(name, profiler := Profiler(tmp_path / name, options={"of": name}))
            assert (manager.enabled, manager.path.name) == (False, name)
            assert manager.options == {"of": "Ascend"}
        with profiler:
            assert manager.enabled


def test_the_manager_closes_a_step_only_while_enabled():
    manager = ProfilerManager()
    assert manager.close_step() is None
    with Profiler() as profiler:
        manager.register("GPU", profiler)
        one_op(profiler)
        profiler.enable(False)
        assert (manager.close_step(), profiler.steps) == (None, [])
        profiler.enable()
        assert manager.close_step().iter_end == "Add"


def test_dynamic_shape_can_only_be_set():
    manager = ProfilerManager()
    assert manager.dynamic_shape is False
    manager.dynamic_shape = True
    with pytest.raises(ms.UsageError, match="only be switched on"):
        manager.dynamic_shape = False
    assert manager.dynamic_shape is True


@pytest.mark.parametrize(
    ("mode", "answers"),
    [("all", "111"), ("time", "101"), ("memory", "011"), ("NULL", "000"), (None, "000")],
)
def test_modes(mode, answers):
    manager = ProfilerManager()
    assert manager.mode == "all"
    manager.mode = mode
    found = manager.wants_time, manager.wants_memory, manager.collects_host
    assert found == tuple(answer == "1" for answer in answers)
