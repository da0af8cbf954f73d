"""CannRuntime against the fake NPU's C library. A spy in front of it sees each call."""

import ctypes
import gc
import itertools
import os
import struct
import subprocess
import sys
import threading
from ctypes import CFUNCTYPE, c_char_p, c_int32, c_size_t, c_uint16, c_uint32, c_uint64, c_void_p

import pytest
from cann import CALLBACK, INIT, LEVEL_0, LEVEL_1, START, STOP, Cann

import mscodec as ms
from mscodec.capture import CaptureSettings
from mscodec.reporting import Profiler
from mscodec.runner import _journal, _libraries
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry, _cann

from runtimes import VECTORS, replay
from support import ROOT

SUBSCRIBE = 4
LIBRARIES = _libraries._FOLDER
PROFAPI = LIBRARIES / "libprofapi.so"
#: The spied functions: the result, and the arguments.
SIGNATURES = {
    "MsprofSysCycleTime": (c_uint64,),
    "MsprofGetHashId": (c_uint64, c_void_p, c_size_t),
    "MsprofReportApi": (c_int32, c_uint32, c_void_p),
    "MsprofReportEvent": (c_int32, c_uint32, c_void_p),
    "MsprofReportCompactInfo": (c_int32, c_uint32, c_void_p, c_uint32),
    "MsprofReportAdditionalInfo": (c_int32, c_uint32, c_void_p, c_uint32),
    "MsprofRegTypeInfo": (c_int32, c_uint16, c_uint32, c_char_p),
    "MsprofSetDeviceIdByGeModelIdx": (c_int32, c_uint32, c_uint32),
    "MsprofUnsetDeviceIdByGeModelIdx": (c_int32, c_uint32, c_uint32),
    "MsprofRegisterCallback": (c_int32, c_uint32, c_void_p),
    "aclrtProfTrace": (c_int32, c_void_p, c_int32, c_void_p),
}
#: A binding lives as long as the process, and so must the functions that it calls.
spies = []


def private_copy(folder):
    """The library with a state of its own: the loader tells libraries apart by their names."""
    shared, own = b"libmscodec_state.so", b"lib%013d.so" % len(spies)
    for name, new_name in ((shared.decode(), own.decode()), ("libruntime.so", "copy.so")):
        (folder / new_name).write_bytes((LIBRARIES / name).read_bytes().replace(shared, own))
    return ctypes.CDLL(str(folder / "copy.so"))


class Library:
    def __init__(self, folder):
        self.folder, self.real = folder, Cann(private_copy(folder))
        self.real.MsprofGetPath()  # the first call reads the settings
        self.uses, self.is_as_in_the_vectors = 0, False
        self.names, self.types, self.registrations = {}, [], []
        self.answer_with()
        self._spies = {name: self._spy(name) for name in SIGNATURES}
        spies.append(self._spies)

    def __getitem__(self, name):
        return ctypes.cast(self._spies[name], CFUNCTYPE(c_int32))

    def _spy(self, name):
        def call(*values):
            self.uses += name != "MsprofRegisterCallback"
            return getattr(self, f"_on_{name}")(getattr(self.real, name), *values)

        return CFUNCTYPE(*SIGNATURES[name])(call)

    def _on_MsprofSysCycleTime(self, real):
        return next(self._ticks) if self.is_as_in_the_vectors else real()

    def _on_MsprofGetHashId(self, real, text, size):
        name = ctypes.string_at(text, size)
        self.names[name] = real(name, size)
        return ms.hash_name(name) if self.is_as_in_the_vectors else self.names[name]

    def _on_MsprofReportApi(self, real, aging, data):
        return self._report("api", real(aging, data), aging, data, 40)

    def _on_MsprofReportEvent(self, real, aging, data):
        return self._report("event", real(aging, data), aging, data, 40)

    def _on_MsprofReportCompactInfo(self, real, aging, data, size):
        return self._report("compact", real(aging, data, size), aging, data, 64)

    def _on_MsprofReportAdditionalInfo(self, real, aging, data, size):
        return self._report("additional", real(aging, data, size), aging, data, size)

    def _on_MsprofRegTypeInfo(self, real, level, kind, name):
        self.types.append(f"{level}_{kind}:{name.decode()}")
        return real(level, kind, name)

    def _on_MsprofSetDeviceIdByGeModelIdx(self, real, model, device):
        return self._log(real(model, device), call="set_device", model_id=model, device_id=device)

    def _on_MsprofUnsetDeviceIdByGeModelIdx(self, real, model, device):
        return self._log(real(model, device), call="unset_device", model_id=model, device_id=device)

    def _on_MsprofRegisterCallback(self, real, module, callback):
        self.registrations.append((module, CALLBACK(callback)))
        return 5 if module == 999 else real(module, callback)

    def _on_aclrtProfTrace(self, real, data, size, stream):
        """The tests make up their handles, so the library gets the default stream."""
        text = ctypes.string_at(data, size).hex()
        return self._log(real(data, size, None), call="trace", stream=stream or 0, hex=text)

    def _report(self, family, code, aging, data, size):
        return self._log(
            code, call=family, aging=aging == 1, hex=ctypes.string_at(data, size).hex()
        )

    def _log(self, code, **call):
        self.calls.append(call)
        return next(self._codes, 0) or code

    def answer_with(self, *codes):
        """The coming calls give these codes, where they are not 0."""
        self._codes, self._ticks, self.calls = iter(codes), itertools.count(1_000_000, 10), []

    def send(self, number, word=0, kind=1, size=5424):
        """A command that the library would not send."""
        command = struct.pack("<QQ67I5140x", word, 0, 1, *[0] * 64, 2**32 - 1, number)
        return self.registrations[0][1](kind, command, size)

    def initialise(self):
        self.real.aclprofInit(b"x", 1)

    def begin(self, word=LEVEL_1, device=0):
        self.initialise()
        self.types.clear()
        assert self.real.rtSetDevice(device) == 0
        assert self.real.aclprofStart(self.real.config(word & 0x802, device)) == 0

    def stop(self, device):
        assert self.real.aclprofStop(self.real.config(0x802, device)) == 0

    def stop_on_a_new_thread(self):
        """From a thread that Python does not know."""
        system, thread = ctypes.CDLL(None), c_void_p()
        stop, config = self.real._library.aclprofStop, c_void_p(self.real.config(0x802))
        assert system.pthread_create(ctypes.byref(thread), None, stop, config) == 0
        system.pthread_join(thread, None)

    def kept_names(self):
        kept = (name for name, key in self.names.items() if self.real.MsprofId2Str(key) == name)
        return [name.decode() for name in kept if name]

    def saved(self):
        """How many records are in the journal, and whether the clock was read too early."""
        entries = (e for path in self.folder.glob("journal-*") for e in _journal.entries(path))
        return sum(kind < _journal.Kind.TASK for kind, *_ in entries), self.is_clock_spoilt()

    def is_clock_spoilt(self):
        notices, _ = _journal.read_status(self.folder / "settings")
        return _journal.Notice.CLOCK_READ_EARLY in notices

    def runtime(self, cls=ms.CannRuntime, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_cann, "_load", lambda *_: self)
            return cls(**options)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A copy of its own, whose back end is not loaded."""
    settings = _journal.pack_settings(CaptureSettings(), LEVEL_1, [0, 5, 63], 0, {}, tmp_path)
    (tmp_path / "settings").write_bytes(settings)
    monkeypatch.setenv("MSCODEC_RUN", str(tmp_path / "settings"))
    return Library(tmp_path)


@pytest.fixture
def cann(library):
    runtime = library.runtime()
    library.begin()
    return runtime


@pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["name"])
def test_the_vendors_bytes(cann, library, case):
    library.answer_with(*case["codes"])
    library.is_as_in_the_vectors = True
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
    assert library.calls == expected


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


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("cls", [ms.CannRuntime, Subclass])
@pytest.mark.parametrize("opened", ["never", "by keyword", "by attribute"])
def test_nothing_reaches_the_collector_before_its_start(library, is_loaded, cls, opened):
    if is_loaded:
        library.real.aclInit(None)
    cann = library.runtime(cls)
    reporter = ms.Reporter(cann, switches=Switch.ALL if opened == "by keyword" else None)
    if opened == "by attribute":
        reporter.switches = Switch.ALL
    library.send(INIT, LEVEL_1)
    use_everything(reporter)
    assert (reporter.enabled, library.uses) == (False, 0)
    with reporter.model_load(1), reporter.step(1, 1), reporter.launch("a", "b"):
        library.begin()
        library.answer_with()
    assert (reporter.enabled, library.calls, library.kept_names()) == (True, [], [])
    with reporter.launch("a", "b"):
        pass
    assert library.saved() == (2, False)


def test_a_range_reaches_the_collector_and_its_stream(cann, library):
    library.answer_with()
    with ms.Reporter(cann).range("forward", stream=0x1234):
        pass
    *marks, record = (bytes.fromhex(call["hex"]) for call in library.calls)
    marker = ms.unpack(record)
    assert (marker.message, marker.process_id) == (b"forward", os.getpid())
    mark = ms.records.TraceUserData(id=marker.mark_id, model_id=2**32 - 1, tag_id=11)
    assert marks == [mark.pack()] * 2


def test_a_profiler_waits_for_the_collector_too(library):
    profiler = Profiler(runtime=library.runtime(), device_id=0)
    with profiler, profiler.step(), profiler.op("a"):
        pass
    assert (list(profiler.last_run.ops), library.calls) == (["a"], [])
    assert not library.is_clock_spoilt()


@pytest.mark.parametrize("cls", [ms.CannRuntime, Subclass])
def test_a_start_by_the_program_waits_while_the_back_end_is_not_loaded(library, cls):
    cann = library.runtime(cls)
    reporter = ms.Reporter(cann)
    cann.start()
    use_everything(reporter)
    assert (reporter.enabled, library.uses) == (False, 1)  # the question
    library.begin()
    with reporter.launch("a", "b"):
        pass
    assert library.saved() == (2, False)


def test_a_start_by_the_program_needs_no_command_once_the_back_end_is_loaded(library):
    cann = library.runtime()
    reporter = ms.Reporter(cann)
    cann.hash_name("early"), cann.register_type(7, 1, "mine"), cann.set_device(1, 2)
    cann.start()
    library.initialise()
    cann.start(), cann.stop(), cann.start()
    with reporter.launch("a", "b"):
        pass
    assert [call["call"] for call in library.calls] == ["set_device", "compact", "api"]
    assert library.kept_names() == ["mscodec", "early", "a", "b"]
    assert (library.types, library.is_clock_spoilt()) == (["7_1:mine"], False)


def test_names_and_models_wait_for_the_start(library):
    cann = library.runtime()
    early = [cann.hash_name(name) for name in ("ab", "é", "", "ab")]
    assert (cann.now(), cann.report("api", True, bytes(40)), cann.trace(b"\0")) == (0, 6, 6)
    assert [cann.set_device(1, 2), cann.set_device(3, 4), cann.unset_device(1, 0)] == [0, 0, 0]
    assert library.uses == 0
    library.begin()
    assert library.kept_names() == ["ab", "é"]
    assert early == [cann.hash_name(name) for name in ("ab", "é", "", "ab")]
    assert library.calls == [
        {"call": "unset_device", "model_id": 1, "device_id": 0},
        {"call": "set_device", "model_id": 3, "device_id": 4},
    ]


def test_each_start_gets_the_type_names_before_a_gate_opens(library):
    library.runtime().register_type(7, 1, "old")
    cann, seen = library.runtime(), []
    cann.register_type(7, 1, "new")
    cann.subscribe(lambda word: word and seen.append(library.types.copy()))
    library.begin()
    assert cann.register_type(65535, 2**32 - 1, "late") == 0
    both = ["7_1:new", "65535_4294967295:late"]
    assert library.types == both
    library.stop(0)
    library.begin()
    assert seen == [["7_1:new"], both]


def test_the_collectors_commands_work_the_gates(cann, library):
    assert all(isinstance(cann, kind) for kind in (Runtime, Switchable, TypeRegistry))
    assert [module for module, _ in library.registrations] == [33]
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
    library.real.aclprofFinalize()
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


def test_a_late_registration_gets_its_start(library):
    library.begin(LEVEL_0)
    reporter = ms.Reporter(library.runtime())
    reporter.register_type_names()
    assert (reporter.switches, "10000_65542:step_info") == (
        LEVEL_0,
        library.types[-1],
    )


def test_runtimes_share_one_callback_which_outlives_them(library):
    first, second = (ms.Reporter(library.runtime()) for _ in range(2))
    library.begin()
    assert first.enabled and second.enabled and ms.Reporter(library.runtime()).enabled
    assert len(library.registrations) == 1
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
        uses = library.uses
        with not_entered:
            if starts_again:
                library.begin()
    assert library.uses == uses


def test_stream_handles_and_odd_lengths(cann, library):
    assert (cann.trace(b"\1", 2**47 + 8), cann.report("compact", True, b"\2")) == (0, 0)
    assert library.calls == [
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
    assert library.calls == []


def test_what_is_missing_is_named(library, tmp_path):
    with pytest.raises(ms.LibraryError, match="libprofapi.so.*absent.*FakeRuntime"):
        ms.CannRuntime(profapi=tmp_path / "absent.so")
    with pytest.raises(ms.LibraryError, match="has no aclrtProfTrace"):
        ms.CannRuntime(profapi=tmp_path / "copy.so", acl=next(tmp_path.glob("lib*.so")))
    with pytest.raises(ms.ReportError, match="MsprofRegisterCallback failed with code 5"):
        library.runtime(module_id=999)


def test_it_is_found_under_the_toolkit_and_survives_a_command_at_exit():
    code = f"""
import ctypes, mscodec as ms
from cann import Cann
reporter = ms.Reporter(ms.CannRuntime())
before, library = reporter.enabled, ctypes.CDLL({str(PROFAPI)!r})
c = Cann(library)
c.aclprofInit(b"x", 1), c.rtSetDevice(0), c.aclprofStart(c.config(2))
ctypes.CDLL(None).__cxa_atexit(library.aclFinalize, None, None)
print(before, reporter.enabled)
"""
    environment = {**os.environ, "ASCEND_HOME_PATH": str(LIBRARIES.parent), "LD_LIBRARY_PATH": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=environment, cwd=ROOT / "tests"
    )
    assert printed == b"False True\n"
