"""However a program starts, forks and ends, what it reported is saved, or the loss is told."""

import os
import resource
import shlex
import signal
import subprocess
import sys
import time

import pytest

import mscodec as ms
from mscodec.runner import _libraries, _processes, link_flags, run_program

from support import ROOT, cli

MSCODEC = [sys.executable, "-m", "mscodec"]


def names(capture):
    return ms.load(capture).operators["name"].to_pylist()


def one_launch(c, code=0):
    c.rtSetDevice(0)
    c.reported_launch(c.kernel(), b"add")
    sys.exit(code)


def compile_c(*arguments):
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), *arguments], check=True)


@pytest.mark.parametrize(("end", "code"), [("_exit", 3), ("kill", -9), ("timeout", -9)])
def test_no_end_loses_a_record(run, end, code):
    def program(c, end):
        c.rtSetDevice(0)
        os.closerange(3, 1000)
        stub = c.kernel()
        for _ in range(500):
            c.reported_launch(stub, b"add")
        if end == "_exit":
            os._exit(3)
        os.kill(os.getpid(), signal.SIGKILL) if end == "kill" else time.sleep(60)

    result = run(program, end, exit_code=code, timeout=3 if end == "timeout" else 60)
    assert (result.check["ok"], result.ok, names(result.captures[0])) == (
        True,
        False,
        ["add"] * 500,
    )
    assert result.warnings == ["the program was killed after 3 seconds"] * (end == "timeout")


def test_each_process_that_reports_has_a_capture(run, command_of):
    def program(c, spawned):
        c.rtSetDevice(0)
        stub, stream = c.kernel(), c.stream()
        c.reported_launch(stub, b"before", stream)
        for name in (b"child", b"orphan", None):
            if not os.fork():
                time.sleep(0.3 * (name == b"orphan"))
                name and c.reported_launch(stub, name, stream)
                os._exit(0)
        c.reported_launch(stub, b"after", stream)
        os.execv(spawned[0], spawned)

    result = run(program, command_of(one_launch))
    assert result.ok
    assert sorted(map(names, result.captures)) == [
        ["add"],
        ["before", "after"],
        ["child"],
        ["orphan"],
    ]
    for capture in result.captures:
        tasks = ms.load(capture).tasks
        assert set(tasks["kernel_name"].to_pylist()) == {"add"}
        assert set(tasks["thread_id"].to_pylist()) == {int(capture.name[-16:-8])}


def test_a_process_that_stays_is_not_waited_for_for_ever(run, monkeypatch):
    def program(c):
        c.rtSetDevice(0)
        c.reported_launch(c.kernel(), b"add")
        print(os.fork() or time.sleep(60))

    monkeypatch.setattr(_processes, "GRACE_SECONDS", 0.05)
    result = run(program)
    os.kill(int(result.stdout), signal.SIGKILL)
    assert (names(result.captures[0]), len(result.warnings)) == (["add"], 1)
    assert "a process still ran" in result.warnings[0]


def test_eight_threads_that_fork_and_wrap_their_task_ids(tmp_path):
    program = tmp_path / "stress"
    compile_c(ROOT / "tests/runner/stress.c", "-pthread", "-o", program, *link_flags())
    result = run_program([program, "9000"], tmp_path / "out", calls=["acl", "runtime"], timeout=60)
    assert result.ok, result.findings
    assert sorted(len(names(capture)) for capture in result.captures) == [1] * 8 + [72_000]
    tasks = max((ms.load(capture).tasks for capture in result.captures), key=len)
    assert len(set(tasks["thread_id"].to_pylist())) == 8
    assert max(tasks["batch"].to_pylist()) == 1


def test_a_journal_that_cannot_grow_is_reported(command_of, tmp_path):
    def program(c):

        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        c.rtSetDevice(0)
        for _ in range(1000):
            c.reported_launch(c.kernel(), b"add")

    with pytest.raises(ms.CaptureError, match="File too large. The program ran on, .* with 0"):
        run_program(command_of(program), tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("tag", ["--enable-new-dtags", "--disable-new-dtags"])
def test_a_program_that_was_built_against_another_cann(tmp_path, tag):
    """Its RUNPATH leads nowhere, or its RPATH to a CANN that is still there."""
    (tmp_path / "cann.c").write_text("int rtSetDevice(int device) { return 7; }")
    (tmp_path / "main.c").write_text("int rtSetDevice(int); int main() { return rtSetDevice(0); }")
    library, program = tmp_path / "libruntime.so", tmp_path / "main"
    compile_c(tmp_path / "cann.c", "-shared", "-Wl,-soname,libruntime.so", "-o", library)
    compile_c(tmp_path / "main.c", library, f"-Wl,{tag},-rpath,{tmp_path}", "-o", program)
    assert subprocess.run([program]).returncode == 7
    if tag == "--enable-new-dtags":
        library.unlink()
    result = run_program([program], tmp_path / "out")
    assert (result.exit_code, len(result.captures)) == (0, 1)


def test_cann_runtime_finds_the_libraries(tmp_path):
    code = """
import ctypes, mscodec as ms
reporter = ms.Reporter(ms.CannRuntime())
ctypes.CDLL("libascendcl.so").aclrtSetDevice(0)
with reporter.step(1, 7):
    pass
"""
    result = run_program([sys.executable, "-c", code], tmp_path)
    assert result.ok, result
    assert len(ms.load(tmp_path).steps) == 1


def test_the_command_passes_streams_and_the_code_through(command_of, tmp_path):
    script = f'cat; echo "[$OPENBLAS_NUM_THREADS]" >&2; {shlex.join(command_of(one_launch, 5))}'
    options = "-o", "out", "--devices", "3,0", "--duration-ns", "20", "--duration-ns", "add=40"
    done = subprocess.run(
        [*MSCODEC, "run", *options, "sh", "-c", script],
        cwd=tmp_path,
        env={k: v for k, v in os.environ.items() if k != "OPENBLAS_NUM_THREADS"},
        input="hello",
        capture_output=True,
        text=True,
    )
    (capture,) = (tmp_path / "out").iterdir()
    assert (done.returncode, done.stdout) == (5, "hello")
    assert done.stderr.startswith(f"[]\nout/{capture.name}: ok")
    assert ms.load(capture).tasks["duration_ns"].to_pylist() == [40]


def test_a_signal_to_the_command_ends_the_program_and_keeps_the_capture(command_of, tmp_path):
    def program(c):
        c.rtSetDevice(0)
        c.reported_launch(c.kernel(), b"add")
        time.sleep(0.1)
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(60)

    done = subprocess.run(
        [*MSCODEC, "run", "-o", tmp_path, "--", *command_of(program)], capture_output=True
    )
    assert (done.returncode, names(tmp_path)) == (143, ["add"])
    assert b"ended by signal 15" in done.stderr


@pytest.mark.parametrize(
    ("folder", "script"), [("张三", "printf %s $({})"), ("a b", 'eval "printf %s $({})"')]
)
def test_link_flags_pass_through_a_shell(tmp_path, monkeypatch, folder, script):
    monkeypatch.setattr(_libraries, "get_include", lambda: f"/{folder}")
    (tmp_path / "flags").write_text(cli("run", "--print-link-flags").stdout, encoding="utf-8")
    words = subprocess.check_output(["sh", "-c", script.format("cat flags")], cwd=tmp_path)
    assert words.decode() == "".join(link_flags())


def test_programs_that_leave_no_capture_get_a_reason(command_of, tmp_path):
    def sets_no_device(c):
        c.aclInit(None)

    for arguments, code, message in [
        (["--", "true"], 0, "true never called CANN's libraries"),
        (["--", "false"], 1, "false failed before it called"),
        (["--strict", "--", *command_of(sets_no_device)], 1, "profiling never started"),
        (["--", "./absent"], 2, "cannot start ./absent: No such file"),
        (["--", tmp_path], 2, "Permission denied"),
        (["--duration-ns", "a=b", "true"], 2, "neither like 1500"),
        (["--devices", "65", "true"], 2, "devices must be from 1 to 64"),
    ]:
        result = cli("run", "-o", tmp_path, *arguments)
        assert (result.exit_code, message in result.stderr) == (code, True), result.stderr
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"command": "true"},
        {"command": []},
        {"command": ["a\0"]},
        {"level": 2},
        {"duration_ns": -1},
        {"durations_ns": {"": 1}},
        {"durations_ns": {"a": 1.5}},
        {"calls": "acl"},
        {"calls": ["rt"]},
        {"env": {"A": 1}},
        {"cwd": "absent"},
    ],
    ids=str,
)
def test_wrong_arguments(tmp_path, wrong):
    with pytest.raises((ms.UsageError, ms.FieldError)):
        run_program(**{"command": ["true"], "output": tmp_path, **wrong})


def test_a_folder_with_a_capture_is_refused_before_the_program_starts(tmp_path):
    ms.FakeRuntime().save(tmp_path)
    with pytest.raises(ms.CaptureError, match="already holds a capture"):
        run_program(["touch", tmp_path / "ran"], tmp_path)
    assert not (tmp_path / "ran").exists()


def test_absent_libraries_are_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(_libraries, "_FOLDER", tmp_path)
    (tmp_path / "not_built.txt").write_text("no compiler")
    for arguments in (["--print-link-flags"], ["-o", tmp_path, "true"]):
        result = cli("run", *arguments)
        assert (result.exit_code, "no compiler" in result.stderr) == (2, True)
