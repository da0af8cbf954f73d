"""run_program: from a command line to checked captures."""

from __future__ import annotations

import os
import platform
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from warnings import catch_warnings, simplefilter

from mscodec import _arguments
from mscodec._arguments import flag, in_range, several
from mscodec.analysis import load
from mscodec.capture import CaptureSettings
from mscodec.capture._internal import UNFINISHED, decode_name
from mscodec.errors import CaptureError, CaptureWarning, UsageError
from mscodec.runner._journal import Notice, pack_settings, read_status
from mscodec.runner._libraries import loader_environment
from mscodec.runner._processes import GRACE_SECONDS, run_process, wait_for_others
from mscodec.runner._replay import Replay
from mscodec.runtime._internal import (
    START_WORDS,
    ChipName,
    chip_settings,
    device_ids,
    name_bytes,
    require_no_capture,
)

#: The bits of the switch word that make each layer report its own calls.
_CALL_BITS = {"acl": 0x1, "runtime": 0x100}
_LONGEST_KERNEL_NS = 3600 * 10**9
#: From this release on, the two ends of a range on a device have a tag of their own.
_CANN_VERSION = "9.1.0"
_WARNINGS = {
    Notice.CLOCK_READ_EARLY: (
        "the program called MsprofSysCycleTime before aclInit or its first SetDevice; with the "
        "real CANN, every host time of that process would then be misread"
    ),
    Notice.RECORD_DROPPED: (
        "records were dropped, because they came before the first SetDevice, which starts "
        "profiling, or after aclFinalize"
    ),
    Notice.DAMAGED_BINARY: (
        "a kernel's binary begins as an ELF file but has no ELF64 symbols that can be read, so its "
        "magic number decided the kernel's type"
    ),
}


@dataclass(frozen=True, kw_only=True)
class ProgramResult:
    """What became of a program that ran on the fake NPU."""

    #: Negative if a signal ended it: -9 for SIGKILL.
    exit_code: int
    #: A PROF folder for each process and each start of profiling.
    captures: list[Path]
    #: What `check` finds in them, as `Profile.check` gives it.
    check: dict[str, Any] = field(repr=False)
    #: What the captures cannot show, such as why there is none.
    warnings: list[str]
    #: The program's output under `capture_output`, or else None.
    stdout: str | None = None
    stderr: str | None = None

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The findings of `check`, of all captures."""
        return [finding for capture in self.check["captures"] for finding in capture["findings"]]

    @property
    def ok(self) -> bool:
        """Whether the program exited with 0 and left records, with no error and no `warnings`."""
        has_records = any(capture["records"] for capture in self.check["captures"])
        return self.exit_code == 0 and has_records and self.check["ok"] and not self.warnings


def run_program(
    command: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    chip: ChipName = "910B",
    level: Literal[0, 1] = 1,
    devices: int | Iterable[int] = 1,
    duration_ns: int = 10_000,
    durations_ns: Mapping[str, int] | None = None,
    calls: Iterable[Literal["acl", "runtime"]] = (),
    env: Mapping[str, str] | None = None,
    cwd: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    capture_output: bool = False,
    forward_signals: bool = False,
) -> ProgramResult:
    """Run a program that uses CANN's libraries on the fake NPU. Save its captures in `output`.

    `devices` is a count or a list of ids. A kernel takes `duration_ns`, unless `durations_ns` has
    its name. `calls` lists the layers whose own calls are recorded. `env`, `cwd`, `timeout` and
    `capture_output` are as in `subprocess.run`, but a program that fails or is killed still gives
    a result. With `forward_signals`, SIGINT, SIGTERM and SIGHUP go to the program.
    """
    words = _command_words(command)
    folder = _arguments.path("output", output).absolute()
    ids, durations = device_ids(devices), _durations(durations_ns)
    switch_word = START_WORDS[in_range("level", level, 0, 1)] | _call_bits(calls)
    kernel_ns = in_range("duration_ns", duration_ns, 0, _LONGEST_KERNEL_NS)
    environment = loader_environment(os.environ if env is None else _variables(env))
    how = (
        None if cwd is None else _arguments.path("cwd", cwd),
        None if timeout is None else _arguments.seconds("timeout", timeout),
        flag("capture_output", capture_output),
        flag("forward_signals", forward_signals),
    )
    settings = chip_settings(chip, _capture_settings(words[0]))
    require_no_capture(folder)

    with _work_folder(folder) as work:
        settings_file = work / "settings"
        settings_file.write_bytes(
            pack_settings(settings, switch_word, ids, kernel_ns, durations, folder)
        )
        ending = run_process(words, {**environment, "MSCODEC_RUN": str(settings_file)}, *how)
        have_all_ended = wait_for_others(settings_file)
        notices, errno = read_status(settings_file)
        if errno:
            raise CaptureError(
                f"cannot write to {folder}: {os.strerror(errno)}. The program ran on, and ended "
                f"with {ending.exit_code}, but no capture is saved"
            )
        replay = Replay(settings, ids, folder, work)
        captures = sorted(filter(None, map(replay.save, work.glob("journal-*"))))

    reports = [_check(capture) for capture in captures]
    warnings = [text for notice, text in _WARNINGS.items() if notice in notices]
    if ending.timed_out:
        warnings.append(f"the program was killed after {timeout} seconds")
    if not have_all_ended:
        warnings.append(
            f"a process still ran {GRACE_SECONDS} seconds after the program had ended; what it "
            "reports from then on is lost"
        )
    if not any(report["records"] for report in reports):
        warnings.append(_why_nothing_is_recorded(words[0], ending.exit_code, notices, captures))
    else:
        warnings += _warnings_of_names(replay, durations)
    return ProgramResult(
        exit_code=ending.exit_code,
        captures=captures,
        check={"ok": all(report["ok"] for report in reports), "captures": reports},
        warnings=warnings,
        stdout=ending.stdout,
        stderr=ending.stderr,
    )


def _command_words(command: Sequence[str | os.PathLike[str]]) -> list[str]:
    words = list(several("command", command, "a list of a program and its arguments"))
    if not words:
        raise UsageError("command is empty: it needs a program")
    for word in words:
        _arguments.path("each word of command", word)  # a Path would lose a leading "./"
    return list(map(os.fsdecode, words))


def _variables(env: Mapping[str, str]) -> Mapping[str, str]:
    if not isinstance(env, Mapping):
        raise _arguments.wrong_type("env", "a mapping", env)
    for name, value in env.items():
        _arguments.path(f"the variable {name!r}", value)
        if "=" in str(_arguments.path("the name of a variable", name)):
            raise UsageError(f"the name of the variable {name!r} has an equals sign")
    return env


def _durations(given: Mapping[str, int] | None) -> dict[bytes, int]:
    if given is not None and not isinstance(given, Mapping):
        raise _arguments.wrong_type("durations_ns", 'a mapping, such as {"add": 1500}', given)
    durations = {}
    for name, duration in (given or {}).items():
        if not (key := name_bytes(name, "a kernel's name")) or b"\0" in key:
            raise UsageError(f"no kernel can have the name {name!r}")
        durations[key] = in_range(f"the duration of {name}", duration, 0, _LONGEST_KERNEL_NS)
    return durations


def _call_bits(calls: Iterable[str]) -> int:
    bits = 0
    for layer in several("calls", calls, 'a list, such as ["runtime"]'):
        if not isinstance(layer, str) or layer not in _CALL_BITS:
            raise UsageError(f"calls may list {' and '.join(_CALL_BITS)}; not {layer!r}")
        bits |= _CALL_BITS[layer]
    return bits


def _capture_settings(program: str) -> CaptureSettings:
    # The sign of `char`, and so the hash of a name, follows `hwtype`.
    info = {"pid_name": Path(program).name, "hwtype": platform.machine()}
    return CaptureSettings(start_ns=time.time_ns(), info={**info, "cannVersion": _CANN_VERSION})


@contextmanager
def _work_folder(output: Path) -> Iterator[Path]:
    """A hidden folder on the disk that the captures go to. The temporary one may be in memory."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            UNFINISHED, ".", output, ignore_cleanup_errors=True
        ) as work:
            yield Path(work)
    except OSError as error:
        raise CaptureError(f"cannot write to {output}: {error.strerror}") from error


def _check(capture: Path) -> dict[str, Any]:
    with catch_warnings():
        simplefilter("ignore", CaptureWarning)  # the findings say the same
        (report,) = load(capture).check()["captures"]
    return {**report, "capture": capture.name}


def _why_nothing_is_recorded(program: str, code: int, notices: Notice, captures: list[Path]) -> str:
    if captures:
        return "profiling started, but the program launched and reported nothing"
    if Notice.WAS_CALLED in notices:
        return (
            "there is no capture, because profiling never started: it starts with the first "
            "SetDevice, or with aclprofStart once the program has called aclprofInit"
        )
    if code:
        return f"there is no capture, because {program} failed before it called CANN's libraries"
    return (
        f"there is no capture, because {program} never called CANN's libraries. If it should have, "
        "it may be linked statically, load them by a full path, or clear its environment"
    )


def _warnings_of_names(replay: Replay, durations: Mapping[bytes, int]) -> Iterator[str]:
    for name in durations:
        if name not in replay.launched:
            yield f"{decode_name(name)!r} has a duration, but no kernel of that name was recorded"
    if replay.odd_names:
        yield (
            f"a dictionary cannot hold the name {replay.odd_names[0]!r}, which has a line break or "
            "is too long, so it was changed; the real CANN would write a damaged dictionary"
        )
