"""An export that the system breaks off leaves no part of its output."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from support import SAMPLE, cli

COMMAND = [sys.executable, "-m", "mscodec"]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_full_disk_leaves_the_earlier_output_as_it_was(tmp_path, kind):
    arguments = ["export", SAMPLE, "-o", tmp_path, "--format", kind]
    cli(*arguments)
    room = max(map(len, files(tmp_path).values())) - 1  # for every table but the largest
    for path in files(tmp_path):
        path.write_text("earlier")
    before = files(tmp_path)
    result = subprocess.run(
        [*COMMAND, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert "cannot write" in result.stderr and "Traceback" not in result.stderr
    assert files(tmp_path) == before


def test_ctrl_c(tmp_path):
    """A pipe in the place of the second table holds the export once the first is written."""
    cli("simulate", tmp_path / "run", "--tasks", 5000)
    (out := tmp_path / "out").mkdir()
    os.mkfifo(out / "task_time.csv")
    with subprocess.Popen(
        [*COMMAND, "export", tmp_path / "run", "-o", out],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        with (out / "task_time.csv").open("rb") as pipe:
            assert pipe.read(1) and files(out)
            process.send_signal(signal.SIGINT)
            pipe.read()
        assert (process.stderr.read(), process.wait()) == ("mscodec: interrupted\n", 130)
    assert files(out) == {}
