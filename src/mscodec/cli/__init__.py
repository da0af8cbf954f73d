"""The `mscodec` command. Each subcommand is the `command` of the private module of its name."""

from __future__ import annotations

import gc
import importlib
import os
import stat
import sys
import warnings
from functools import partial
from typing import Any

import click

from mscodec import __version__
from mscodec.cli._bars import progress_bars
from mscodec.cli._terminal import say
from mscodec.errors import CaptureWarning, DamageError, Error

__all__ = ["main"]

_GIL_SWITCH_SECONDS = 3e-4
_COMMANDS = (
    *("check", "diff", "dump", "export", "info"),
    *("pack", "run", "simulate", "summary", "timeline"),
)


class _Commands(click.Group):
    """Loads a command only to run it, and turns errors into messages and exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        # numpy would start a thread for each core, for linear algebra that no command does.
        if cmd_name != "run":  # its program would inherit this
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        command: click.Command = _import_without_gc(f"{__name__}._{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", UserWarning)
                warnings.simplefilter("ignore", CaptureWarning)  # commands list the problems
                # A free-threaded Python says that it takes the GIL for us. Users can do nothing.
                warnings.filterwarnings("ignore", "The global interpreter lock", RuntimeWarning)
                warnings.showwarning = partial(_show_warning, warnings.showwarning)
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except BrokenPipeError:  # the reader has what it wanted, as with `| head`
            _drop_output()
            ctx.exit(0)
        except Error as error:
            say(f"error: {error}")
            ctx.exit(1 if isinstance(error, DamageError) else 2)
        except MemoryError:
            say("error: out of memory: use fewer --jobs, or select less, as with --step")
            ctx.exit(2)
        except OSError as error:
            say(f"error: {error.filename or 'standard output'}: {error.strerror}")
            _drop_output()
            ctx.exit(2)
        except KeyboardInterrupt:
            say("interrupted")
            ctx.exit(130)


def _show_warning(usual: Any, message: Any, category: type[Warning], *where: Any) -> None:
    """Ours are `UserWarning`s. Python's and numpy's must not pass for ours."""
    if issubclass(category, UserWarning):
        say(f"warning: {message}")
    else:
        usual(message, category, *where)


def _import_without_gc(name: str) -> Any:
    """Import with garbage collection off: a module's objects live until the process ends."""
    if name not in sys.modules and gc.isenabled():
        gc.disable()
        try:
            # Deep in a chain of imports, declaring the records takes 15 ms longer: Python then
            # maps and unmaps a piece of its stack for nearly every call.
            importlib.import_module("mscodec.records")
            importlib.import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return importlib.import_module(name)


def _drop_output() -> None:
    """Keep Python from failing again as it flushes on exit."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mscodec")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Read and write the raw profiling captures of Ascend NPUs."""
    # `dump` prints as it reads, so a bar fits only while that goes to a file.
    prints_meanwhile = ctx.invoked_subcommand == "dump" and not _output_is_a_file()
    ctx.with_resource(progress_bars(not prints_meanwhile))
    # A thread between two native loops needs the GIL only briefly, and should not wait 5 ms for it.
    ctx.call_on_close(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(_GIL_SWITCH_SECONDS)


def _output_is_a_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except (OSError, ValueError):
        return False
