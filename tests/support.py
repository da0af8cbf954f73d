"""Where the tests find their data."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from mscodec.cli import main

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
#: A synthetic capture that ships with the tests, with the vendor analyser's answers.
SAMPLE = DATA / "made-hccl-graph"
#: Real captures and the tools that compare with the vendor. They are not part of the project.
SHARED = Path(os.environ.get("MSCODEC_SHARED", ROOT.parent / "shared"))

#: Under CI these tests run, and fail, even without the folder.
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("CI"),
    reason="the folder of real captures is absent: set MSCODEC_SHARED",
)


def shared_captures(pattern="*", more=False):
    """Parameters for a test that takes the folder above each matching shared capture."""
    parent = SHARED / ("more-captures" if more else "captures")
    found = sorted(path for path in parent.glob(pattern) if path.is_dir())
    return [
        pytest.param(path, id=path.name, marks=needs_shared)
        for path in found or [parent / "absent"]
    ]


def cli(*arguments, input=None):
    """Runs the command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
