"""LifeCycle: the order of a profiler's calls, and what a start and a stop do."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mscodec._arguments import U32_MAX, flag, in_range
from mscodec._locks import new_lock
from mscodec._warning import warn
from mscodec.errors import UsageError
from mscodec.reporting._profiling import output, process
from mscodec.reporting._profiling.backends import HostBackend
from mscodec.reporting._profiling.event_file import EventFile
from mscodec.reporting._profiling.run import Run
from mscodec.reporting._profiling.timing import OpTimer

if TYPE_CHECKING:
    from typing_extensions import Self

_State = Literal["blank", "new", "ready", "running", "stopped", "finalized"]
Options = str | Mapping[str, Any] | None
_STATE_TEXTS = {
    "blank": "is not set up: its __init__ was not called",
    "new": "is not initialised: call init() first",
    "ready": "has not started: call start() first",
    "running": "is running: call stop() first",
    "stopped": "has stopped",
    "finalized": "is finalised: make a new one",
}


class LifeCycle(OpTimer):
    # Defaults, for a subclass that does not call __init__.
    _state: _State = "blank"
    _lock, _backend = new_lock(), HostBackend()
    _run: Run | None = None
    #: The run that `stop` is ending, until it is saved.
    _unsaved: Run | None = None

    def __init__(self, backend: HostBackend, rank: int | None) -> None:
        if self._run is not None or self._unsaved is not None:
            raise UsageError("__init__() is out of order: the profiler has a run: call stop()")
        self._backend = backend
        given = None if rank is None else output.checked_rank(rank)
        self._rank = output.checked_rank(backend.rank(given))
        self._lock = new_lock()
        self._state = "new"
        self._last_run: Run | None = None
        self._folder: output.RunFolder | None = None
        self._path: Path | None = None
        self._device_id: int | None = None
        self._options: dict[str, Any] = {}

    def init(
        self,
        path: str | os.PathLike[str] | None = None,
        device_id: int | None = None,
        options: Options = None,
    ) -> None:
        """Prepare to start. An omitted argument keeps its value; with path `""`, nothing is saved.

        Steps are marked on `device_id`. `options`, a mapping or JSON, are kept for the framework.
        """
        with self._lock:
            if self._state == "ready":
                raise UsageError("init() is out of order: the profiler is initialised already")
            self._require("init", "new", "stopped")
            self._configure(path, device_id, options)
            self._state = "ready"

    def start(self) -> None:
        """Begin a run. This fails at once if the run could not be saved later."""
        with self._lock, ExitStack() as undo:
            self._require("start", "ready", "stopped")
            self._save_or_give_up()
            self._folder = self._events = None
            if self._path is not None:
                self._folder = output.RunFolder(self._path, self._rank)
                undo.callback(self._folder.path.rmdir)
                self._events = EventFile(self._path, self._rank or 0)
            undo.callback(self._backend.stop)
            self._backend.start(self._device_id)
            self._run = Run(self._backend.new_log())
            undo.pop_all()
            self._state, self._report_op = "running", self._backend.report_op
            process.watch(self)
            self._set_enabled(True)

    def enable(self, enabled: bool = True) -> None:
        """Resume or pause. A step that is being collected still gets its end mark."""
        with self._lock:
            self._require_running("enable")
            self._set_enabled(flag("enabled", enabled, takes_none=False))

    def stop(self) -> Run:
        """End the run, with any open step and ops, and save it if there is a path.

        If saving fails or is interrupted, the run is kept, and another call tries again.
        """
        with self._lock:
            run = self._unsaved = self._unsaved or self._require_running("stop")
            if folder := self._folder_of(run):
                folder.touch_rank_file()
            failure = None
            # Each is done even if the one before it fails, and can be done again after Ctrl-C.
            for finish in (self._end_open_step, partial(self._end_run, run), self._backend.stop):
                try:
                    finish()
                except Exception as error:
                    failure = failure or error
            self._save(run)
            if failure is not None:
                raise failure
            return run

    def finalize(self) -> None:
        """Release the runtime and the last run. The profiler cannot be used again."""
        with self._lock:
            if not (self._state == "new" and self._last_run):
                self._require("finalize", "ready", "stopped")
            self._save_or_give_up()
            self._state, self._backend, self._last_run = "finalized", HostBackend(), None

    def __enter__(self) -> Self:
        with self._lock:
            if self._state == "new":
                self.init()
            self.start()
        return self

    def __exit__(self, *details: object) -> None:
        with self._lock:
            if self._run is not None:
                self.stop()

    @property
    def initialized(self) -> bool:
        return self._state in ("ready", "running", "stopped")

    @property
    def enabled(self) -> bool:
        """Whether the profiler is running and not paused."""
        return self._log is not None

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def rank(self) -> int | None:
        """The rank that was given; or else the fake NPU's; or else the value of RANK_ID."""
        return self._rank

    @property
    def device_id(self) -> int | None:
        return self._device_id

    @property
    def options(self) -> dict[str, Any]:
        return self._options

    @property
    def last_run(self) -> Run | None:
        """The run that `stop` ended last, even if saving it failed."""
        return self._last_run

    def __repr__(self) -> str:
        return f"<Profiler for {self._backend.name}, {self._state}>"

    def _configure(
        self, path: str | os.PathLike[str] | None, device_id: int | None, options: Options
    ) -> None:
        if path is not None and not _is_path(path):
            raise UsageError(f"path must be that of a folder, not {path!r}")
        if device_id is not None:
            device_id = in_range("device_id", device_id, 0, U32_MAX)
        if options is not None:
            self._options = _parsed(options)
        if device_id is not None:
            self._device_id = device_id
        if path is not None:  # the program may change its directory before it stops
            self._path = Path(os.fsdecode(path)).absolute() if path != "" else None

    def _require(self, call: str, *states: _State) -> None:
        if self._state not in states:
            has_run = self._state == "new" and self._last_run is not None
            reason = (
                "has stopped: call init() to use it again" if has_run else _STATE_TEXTS[self._state]
            )
            raise UsageError(f"{call}() is out of order: the profiler {reason}")

    def _require_running(self, call: str) -> Run:
        self._require(call, "running")
        assert self._run is not None
        return self._run

    def _set_enabled(self, enabled: bool) -> None:
        assert self._run is not None
        self._backend.collect(enabled)
        self._log = self._run._log if enabled else None

    def _end_open_step(self) -> None:
        """`Profiler`, which has the steps, overrides this."""

    def _end_run(self, run: Run) -> None:
        if self._state == "running":
            self._state = "new" if self._backend.reporter is None else "stopped"
        self._last_run = run
        self._log = self._report_op = self._run = None
        run._end()

    def _folder_of(self, run: Run) -> output.RunFolder | None:
        """Where to save `run`. None in a forked child, because the parent saves the run."""
        return self._folder if run._pid == os.getpid() else None

    def _save(self, run: Run) -> None:
        if run.end_ns is None:  # the clock has failed
            return
        if folder := self._folder_of(run):
            run.path = folder.save(partial(self._write, run, run.end_ns))
        self._release_run()

    def _write(self, run: Run, end_ns: int, folder: Path) -> Path:
        capture = self._backend.save(folder, run.start_ns, end_ns)
        run._save(capture, self._backend.model_id)
        return capture

    def _save_or_give_up(self) -> None:
        """Try once more to save a run that `stop` could not save. If that fails, drop the run."""
        if self._unsaved is not None:
            try:
                self.stop()
            except Exception as error:
                if self._unsaved is None:
                    raise
                self._release_run()
                warn(f"the last run is not saved, and is given up: {error.__cause__ or error}")

    def _release_run(self) -> None:
        if self._folder is not None:
            self._backend.end_capture()
        self._unsaved = None
        process.forget(self)

    def _at_exit(self) -> None:
        """Save the run when the process ends, as it does after an uncaught exception."""
        if self._run is not None and self._run._pid == os.getpid():
            self.stop()
        elif self._folder is not None and self._folder.path.is_dir():  # not if it was removed
            self._save_or_give_up()

    def _after_fork(self) -> None:
        if self._run is not None:
            self._run._log.forget_thread()


def _is_path(path: Any) -> bool:
    with suppress(TypeError, UnicodeError):
        return not isinstance(path, bytes) and b"\0" not in os.fsencode(path)
    return False


def _parsed(options: str | Mapping[str, Any]) -> dict[str, Any]:
    try:
        parsed = json.loads(options or "{}") if isinstance(options, str) else options
    except (ValueError, RecursionError) as error:
        raise UsageError(f"options are not JSON: {error}") from None
    if not isinstance(parsed, Mapping):
        raise UsageError(f"options must be a mapping or a JSON object, not {options!r}")
    return dict(parsed)
