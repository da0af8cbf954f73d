"""CannRuntime against a small C library with the collector's entry points."""

import ctypes
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.runtime import Runtime, Switch, Switchable, TypeRegistry

from runtimes import VECTORS, replay

START, STOP = 1, 2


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
        return self.command(kind, number, ctypes.c_uint64(word), size)

    def calls(self):
        self.logged.restype = ctypes.c_char_p
        return [json.loads(line) for line in self.logged().splitlines()]


@pytest.fixture
def library(path):
    library = Library(str(path))
    library.answer_with()
    return library


@pytest.fixture
def cann(path, library):
    runtime = ms.CannRuntime(profapi=path, acl=path)
    runtime.start()
    return runtime


@pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["name"])
def test_the_vendors_bytes(cann, library, case):
    library.answer_with(*case["codes"])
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


def test_the_collectors_commands_work_the_gates(cann, library):
    assert all(isinstance(cann, kind) for kind in (Runtime, Switchable, TypeRegistry))
    assert ctypes.c_uint32.in_dll(library, "module").value == 33
    reporter = ms.Reporter(cann)
    assert (library.send(START, 1 << 63 | 2), reporter.switches) == (0, 1 << 63 | 2)
    ignored = library.send(STOP, kind=2), library.send(STOP, size=5423), library.send(4, 0x800)
    assert (ignored, reporter.switches) == ((0, -1, 0), 1 << 63 | 2)
    assert (library.send(STOP, 2), reporter.switches, ms.Reporter(cann).switches) == (0, 0, 0)
    cann.start(Switch.TASK_TIME)
    assert reporter.switches == 0x800
    cann.stop()
    assert not reporter.enabled


def test_type_names_and_stream_handles(cann, library):
    assert cann.register_type(65535, 2**32 - 1, "mine") == cann.trace(b"\1", 2**47 + 8) == 0
    assert library.calls() == [
        {"level": 65535, "type": 2**32 - 1, "name": "mine"},
        {"call": "trace", "stream": 2**47 + 8, "hex": "01"},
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
    code = "import mscodec as ms; r = ms.Reporter(ms.CannRuntime()); print(r.enabled)"
    environment = {**os.environ, "ASCEND_HOME_PATH": str(path.parent.parent), "LD_LIBRARY_PATH": ""}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"True\n"
