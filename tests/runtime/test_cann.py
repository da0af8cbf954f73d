"""CannRuntime against a small C library with the collector's entry points."""

import ctypes
import gc
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.reporting import Profiler
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry

from runtimes import VECTORS, replay

INIT, START, STOP, SUBSCRIBE = 0, 1, 2, 4
LEVEL_0, LEVEL_1 = 0xC000000084000840, 0xC000000084000842
LOADED, INITIALISED, COUNTER = 1, 2, 2


def compile_library(source, target):
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run([*compiler, "-shared", "-fPIC", "-pthread", source, "-o", target], check=True)
    return target


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cann") / "lib64"
    folder.mkdir()
    (folder / "libascendcl.so").symlink_to("libprofapi.so")
    return compile_library(Path(__file__).with_name("collector.c"), folder / "libprofapi.so")


class Library(ctypes.CDLL):
    def answer_with(self, *codes):
        self.reset((ctypes.c_int32 * len(codes))(*codes), len(codes))

    def send(self, number, word=0, kind=1, size=5424):
        return self.command(kind, number, ctypes.c_uint64(word), ctypes.c_uint64(1), size)

    def begin(self, word=LEVEL_1, device=0):
        self.start(ctypes.c_uint64(word), device)

    def variable(self, name):
        return ctypes.c_int32.in_dll(self, name)

    def lines(self, name):
        function = self[name]
        function.restype = ctypes.c_char_p
        return function().decode().splitlines()

    def calls(self):
        return [json.loads(line) for line in self.lines("logged_calls")]

    def runtime(self, cls=ms.CannRuntime, **options):
        return cls(profapi=self._name, acl=self._name, **options)


@pytest.fixture
def library(path, tmp_path):
    """A copy of its own, whose back end is not loaded."""
    library = Library(str(shutil.copy(path, tmp_path)))
    library.answer_with()
    return library


@pytest.fixture
def cann(library):
    runtime = library.runtime()
    library.begin()
    return runtime


@pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["name"])
def test_the_vendors_bytes(cann, library, case):
    library.answer_with(*case["codes"])
    library.variable("as_on_aarch64").value = True
    assert replay(case, cann) == case["ok"]
    # The vectors were made on the thread 4242.
    theirs, ours = (id.to_bytes(4, "little").hex() for id in (4242, threading.get_native_id()))
    expected = [
        {
            **call,
            "hex": call["hex"][:16] + call["hex"][16:24].replace(theirs, ours) + call["hex"][24:],
        }
        if "aging" in call
        else call
        for call in case["calls"]
    ]
    assert library.calls() == expected


class Subclass(ms.CannRuntime):
    def now(self):
        return super().now()


def use_everything(reporter):
    reporter.register_type_names()
    reporter.register_model(1, 0)
    with reporter.model_load(1, "net"), reporter.step(1, 1), reporter.launch("a", "b"):
        reporter.task("c", "d", original_op_names="e;f")
        reporter.tasks(["g"], "h")
        reporter.context_id("i", 0, 5)
    reporter.unregister_model(1)


@pytest.mark.parametrize("state", [0, LOADED])
@pytest.mark.parametrize("cls", [ms.CannRuntime, Subclass])
@pytest.mark.parametrize("opened", ["never", "by keyword", "by attribute"])
def test_nothing_reaches_the_collector_before_its_start(library, state, cls, opened):
    library.variable("state").value = state
    cann = library.runtime(cls)
    reporter = ms.Reporter(cann, switches=Switch.ALL if opened == "by keyword" else None)
    if opened == "by attribute":
        reporter.switches = Switch.ALL
    library.send(INIT, LEVEL_1)
    use_everything(reporter)
    assert (reporter.enabled, library.variable("uses").value) == (False, 0)
    with reporter.model_load(1), reporter.step(1, 1), reporter.launch("a", "b"):
        library.begin()
        library.answer_with()
    assert (reporter.enabled, library.calls(), library.lines("kept_names")) == (True, [], [])
    with reporter.launch("a", "b"):
        pass
    assert (library.variable("saved").value, library.variable("unit").value) == (2, COUNTER)


def test_a_range_reaches_the_collector_and_its_stream(cann, library):
    library.answer_with()
    with ms.Reporter(cann).range("forward", stream=0x1234):
        pass
    *marks, record = (bytes.fromhex(call["hex"]) for call in library.calls())
    marker = ms.unpack(record)
    assert (marker.message, marker.process_id) == (b"forward", os.getpid())
    mark = ms.records.TraceUserData(id=marker.mark_id, model_id=2**32 - 1, tag_id=11)
    assert marks == [mark.pack()] * 2


def test_a_profiler_waits_for_the_collector_too(library):
    profiler = Profiler(runtime=library.runtime(), device_id=0)
    with profiler, profiler.step(), profiler.op("a"):
        pass
    assert (list(profiler.last_run.ops), library.calls()) == (["a"], [])
    assert library.variable("unit").value == 0


@pytest.mark.parametrize("cls", [ms.CannRuntime, Subclass])
def test_a_start_by_the_program_waits_while_the_back_end_is_not_loaded(library, cls):
    cann = library.runtime(cls)
    reporter = ms.Reporter(cann)
    cann.start()
    use_everything(reporter)
    assert (reporter.enabled, library.variable("uses").value) == (False, 1)  # the question
    library.begin()
    with reporter.launch("a", "b"):
        pass
    assert (library.variable("saved").value, library.variable("unit").value) == (2, COUNTER)


def test_a_start_by_the_program_needs_no_command_once_the_back_end_is_loaded(library):
    cann = library.runtime()
    reporter = ms.Reporter(cann)
    cann.hash_name("early"), cann.register_type(7, 1, "mine"), cann.set_device(1, 2)
    cann.start()
    library.variable("state").value = INITIALISED
    cann.start(), cann.stop(), cann.start()
    with reporter.launch("a", "b"):
        pass
    assert [call["call"] for call in library.calls()] == ["set_device", "compact", "api"]
    assert library.lines("kept_names") == ["mscodec", "early", "a", "b"]
    assert (library.lines("kept_types"), library.variable("unit").value) == (["7_1:mine"], COUNTER)


def test_names_and_models_wait_for_the_start(library):
    cann = library.runtime()
    early = [cann.hash_name(name) for name in ("ab", "é", "", "ab")]
    assert (cann.now(), cann.report("api", True, bytes(40)), cann.trace(b"\0")) == (0, 6, 6)
    assert [cann.set_device(1, 2), cann.set_device(3, 4), cann.unset_device(1, 0)] == [0, 0, 0]
    assert library.variable("uses").value == 0
    library.begin()
    assert library.lines("kept_names") == ["ab", "é"]
    assert early == [cann.hash_name(name) for name in ("ab", "é", "", "ab")]
    assert library.calls() == [
        {"call": "unset_device", "model_id": 1, "device_id": 0},
        {"call": "set_device", "model_id": 3, "device_id": 4},
    ]


def test_each_start_gets_the_type_names_before_a_gate_opens(library):
    library.runtime().register_type(7, 1, "old")
    cann, seen = library.runtime(), []
    cann.register_type(7, 1, "new")
    cann.subscribe(lambda word: word and seen.append(library.lines("kept_types")))
    library.begin()
    assert cann.register_type(65535, 2**32 - 1, "late") == 0
    both = ["7_1:new", "65535_4294967295:late"]
    assert library.lines("kept_types") == both
    library.stop(0)
    library.begin()
    assert seen == [["7_1:new"], both]


def test_the_collectors_commands_work_the_gates(cann, library):
    assert all(isinstance(cann, kind) for kind in (Runtime, Switchable, TypeRegistry))
    assert library.variable("module").value == 33
    reporter = ms.Reporter(cann)
    assert (library.send(START, 1 << 63 | 2), reporter.switches) == (0, 1 << 63 | 2)
    ignored = [library.send(STOP, kind=2), library.send(STOP, size=5423)]
    ignored += [library.send(SUBSCRIBE, 0x800), library.send(INIT, 0)]
    assert (ignored, reporter.switches) == ([0, -1, 0, 0], 1 << 63 | 2)
    library.stop_on_a_new_thread()
    assert (reporter.switches, ms.Reporter(cann).switches) == (0, 0)
    cann.start(Switch.TASK_TIME)
    assert reporter.switches == 0x800
    cann.stop()
    assert not reporter.enabled
    library.begin(LEVEL_0)
    assert reporter.switches == LEVEL_0
    library.finalise()
    assert reporter.switches == 0


def test_gates_close_when_the_last_device_stops(cann, library):
    reporter, words = ms.Reporter(cann), []
    library.begin(device=63)
    for device in (5, 0, 63):
        library.stop(device)
        words.append(reporter.switches)
    assert words == [LEVEL_1, LEVEL_1, 0]


def test_result_codes_do_not_work_the_gates(cann, library):
    reporter = ms.Reporter(cann)
    library.answer_with(6)
    reporter.task("a", "b")
    assert reporter.enabled
    library.stop(0)
    assert (cann.report("api", True, bytes(40)), reporter.enabled) == (0, False)


def test_a_late_registration_gets_its_start_on_another_thread(library):
    library.begin(LEVEL_0)
    reporter = ms.Reporter(library.runtime())
    reporter.register_type_names()
    library.wait_for_late_start()
    assert (reporter.switches, "10000_65542:step_info") == (
        LEVEL_0,
        library.lines("kept_types")[-1],
    )


def test_runtimes_share_one_callback_which_outlives_them(library):
    first, second = (ms.Reporter(library.runtime()) for _ in range(2))
    library.begin()
    assert first.enabled and second.enabled and ms.Reporter(library.runtime()).enabled
    assert library.variable("registrations").value == 1
    del first, second
    gc.collect()
    library.stop(0)
    assert not ms.Reporter(library.runtime()).enabled


@pytest.mark.parametrize("starts_again", [False, True])
def test_a_launch_that_a_stop_cuts_is_not_reported(cann, library, starts_again):
    reporter = ms.Reporter(cann)
    not_entered = reporter.launch("a", "b")
    with reporter.launch("a", "b"):
        library.stop(0)
        uses = library.variable("uses").value
        with not_entered:
            if starts_again:
                library.begin()
    assert library.variable("uses").value == uses


def test_stream_handles_and_odd_lengths(cann, library):
    assert (cann.trace(b"\1", 2**47 + 8), cann.report("compact", True, b"\2")) == (0, 0)
    assert library.calls() == [
        {"call": "trace", "stream": 2**47 + 8, "hex": "01"},
        {"call": "compact", "aging": True, "hex": "02" + "00" * 63},
    ]


def test_bad_input_never_reaches_the_library(cann, library):
    assert cann.report("api", True, bytes(39)) == cann.report("compact", True, b"") == -1
    for call in (
        lambda: cann.hash_name("a\n"),
        lambda: cann.register_type(1, 1, "a\0b"),
        lambda: cann.register_type(65536, 1, "a"),
        lambda: cann.set_device(2**32, 0),
        lambda: cann.trace(b"\0", -1),
    ):
        with pytest.raises(ms.FieldError):
            call()
    assert library.calls() == []


def test_what_is_missing_is_named(path, tmp_path):
    with pytest.raises(ms.LibraryError, match="libprofapi.so.*absent.*FakeRuntime"):
        ms.CannRuntime(profapi=tmp_path / "absent.so")
    (tmp_path / "empty.c").write_text("int nothing;")
    with pytest.raises(ms.LibraryError, match="has no aclrtProfTrace"):
        ms.CannRuntime(profapi=path, acl=compile_library(tmp_path / "empty.c", tmp_path / "a.so"))
    with pytest.raises(ms.ReportError, match="MsprofRegisterCallback failed with code 5"):
        ms.CannRuntime(profapi=path, acl=path, module_id=999)


def test_it_is_found_under_the_toolkit_and_survives_a_command_at_exit(path):
    code = (
        "import ctypes, mscodec as ms; r = ms.Reporter(ms.CannRuntime()); before = r.enabled;"
        f"ctypes.CDLL({str(path)!r}).start(ctypes.c_uint64(2), 0); print(before, r.enabled)"
    )
    environment = {**os.environ, "ASCEND_HOME_PATH": str(path.parent.parent), "LD_LIBRARY_PATH": ""}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert printed == b"False True\n"
