"""Starting the program, and waiting for it and its children."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mscodec._locks import try_lock
from mscodec.errors import UsageError

#: So long we wait for processes that outlive the program.
GRACE_SECONDS = 5


class Ending(NamedTuple):
    exit_code: int
    timed_out: bool
    stdout: str | None = None
    stderr: str | None = None


def run_process(
    command: list[str],
    env: Mapping[str, str],
    cwd: Path | None,
    timeout: float | None,
    capture_output: bool,
    forward_signals: bool,
) -> Ending:
    with ExitStack() as stack:
        # Files, not pipes: a child that outlives the program would hold a pipe open.
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(2 * capture_output)]
        stdout, stderr = files or (None, None)
        try:
            # What we inherited, such as a shell's `3>file`, is the program's too.
            process = subprocess.Popen(
                command, env=env, cwd=cwd, stdout=stdout, stderr=stderr, close_fds=False
            )
        except OSError as error:
            raise _cannot_start(command[0], cwd, error) from None
        timed_out = False
        try:
            with _forwarding_signals(process) if forward_signals else ExitStack():
                process.wait(timeout)
        except subprocess.TimeoutExpired:
            timed_out = True
        finally:
            process.kill()
            process.wait()
        for file in files:
            file.seek(0)
        texts = (file.read().decode(errors="replace") for file in files)
        return Ending(process.returncode, timed_out, *texts)


def wait_for_others(settings_file: Path) -> bool:
    """False if some still run. Each process that has called our libraries locks this file."""
    deadline = time.monotonic() + GRACE_SECONDS
    with settings_file.open("r+b") as file, suppress(OSError):  # a file system without locks
        while not try_lock(file.fileno()):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


def _cannot_start(program: str, cwd: Path | None, error: OSError) -> UsageError:
    if cwd is not None and not cwd.is_dir():
        return UsageError(f"cannot start {program} in {cwd}: {error.strerror}")
    is_here = "/" not in program and Path(cwd or "", program).is_file()
    hint = f"; for the file in this folder, write ./{program}" if is_here else ""
    return UsageError(f"cannot start {program}: {error.strerror}{hint}")


@contextmanager
def _forwarding_signals(process: subprocess.Popen[bytes]) -> Iterator[None]:
    def forward(number: int, frame: object) -> None:
        # Ctrl-C reaches the program without us.
        if number != signal.SIGINT or not _is_in_the_foreground():
            process.send_signal(number)

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.signal(number, forward))
        yield


def _is_in_the_foreground() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
