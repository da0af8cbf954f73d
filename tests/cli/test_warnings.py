"""Only our own warnings are printed under our name."""

import subprocess
import sys

from support import SAMPLE

PROGRAM = """
import sys, warnings
from mscodec.cli import _info, main

def warn(**_):
    warnings.warn("The global interpreter lock (GIL) has been enabled to load x", RuntimeWarning)
    warnings.warn("of numpy", RuntimeWarning)
    warnings.warn("of ours", UserWarning)

_info.command.callback = warn
main(["info", sys.argv[1]])
"""


def test_other_warnings_do_not_pass_for_ours():
    done = subprocess.run([sys.executable, "-c", PROGRAM, SAMPLE], capture_output=True, text=True)
    assert "RuntimeWarning: of numpy" in done.stderr
    assert [line for line in done.stderr.splitlines() if "mscodec:" in line] == [
        "mscodec: warning: of ours"
    ]
    assert "to load x" not in done.stderr
