"""No misuse of the engine ends the interpreter."""

import subprocess
import sys
from pathlib import Path


def test_the_interpreter_survives():
    script = Path(__file__).with_name("misuse.py")
    # The development mode makes a write past an allocation, or a use after it is freed, fatal.
    result = subprocess.run([sys.executable, "-X", "dev", script], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "alive\n"), result.stderr
