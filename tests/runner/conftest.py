import inspect
import itertools
import sys
import textwrap

import pytest

from mscodec.runner import run_program

from support import ROOT

HEAD = f"""
import ctypes, os, resource, signal, struct, sys, threading, time
sys.path.insert(0, {str(ROOT / "tests")!r})
import cann
"""


@pytest.fixture
def command_of():
    """The command that calls a function with a `Cann`, and with literal values, in a new Python."""

    def command_of(function, *values):
        source = textwrap.dedent(inspect.getsource(function))
        code = f"{HEAD}{source}{function.__name__}(cann.Cann(), *{values!r})"
        return [sys.executable, "-S", "-B", "-c", code]

    return command_of


@pytest.fixture
def run(command_of, tmp_path):
    """Runs such a function on the fake NPU. Its own assertions must hold."""
    numbers = itertools.count()

    def run(function, *values, exit_code=0, timeout=60, **options):
        folder, command = tmp_path / f"out{next(numbers)}", command_of(function, *values)
        result = run_program(command, folder, capture_output=True, timeout=timeout, **options)
        assert (result.exit_code, result.stderr) == (exit_code, "")
        assert sorted(folder.iterdir()) == result.captures
        return result

    return run
