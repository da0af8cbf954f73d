"""A child that is forked while another thread analyses can use the same objects."""

import subprocess
import sys

import pytest

from support import SAMPLE

# The thread stops inside `held`, with whatever locks it has by then, and the child is forked.
PROGRAM = """
import os, signal, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
import mscodec as ms
from mscodec.capture._metadata import values as _values
from mscodec.capture._streams import slice_reader as _reading

reached, parent = threading.Event(), os.getpid()

def held(function):
    def slow(*arguments):
        if os.getpid() == parent and not reached.is_set():
            reached.set()
            time.sleep(0.3)
        return function(*arguments)
    return slow

class SlowImport:
    def find_spec(self, name, *rest):
        if name.startswith("pyarrow."):
            held(int)()

profile = ms.load(sys.argv[1], executor={executor})
capture = ms.Capture(sys.argv[1])
{hold}
def work():
    return capture.host.clock is not None and profile.tasks.num_rows == 300
threading.Thread(target=work).start()
assert reached.wait(60)
if not (child := os.fork()):
    signal.alarm(30)
    os._exit(not work())
sys.exit(os.waitpid(child, 0)[1] != 0)
"""
READING = "_reading.read_at = held(_reading.read_at)"


@pytest.mark.parametrize(
    ("hold", "executor"),
    [
        (READING, None),
        (READING, "ThreadPoolExecutor(1)"),
        ("_values.read_start_log = held(_values.read_start_log)", None),
        ("sys.meta_path.insert(0, SlowImport())", None),
    ],
    ids=["analysing", "on a pool", "in a cached property", "importing"],
)
def test_the_child_does_not_hang(hold, executor):
    program = PROGRAM.format(hold=hold, executor=executor)
    subprocess.run([sys.executable, "-W", "ignore", "-c", program, SAMPLE], check=True)
