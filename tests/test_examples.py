"""The programs in examples/ run, and their own tests pass."""

import subprocess
import sys

import pytest

import mscodec as ms

from support import ROOT

EXAMPLES = ROOT / "examples"


def run(*arguments, cwd):
    result = subprocess.run(
        [sys.executable, "-B", *map(str, arguments)], cwd=cwd, text=True, capture_output=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize(("name", "count"), [("kernel_profiler", 4), ("native_launcher", 3)])
def test_each_folder_passes_its_own_tests(name, count, tmp_path):
    options = "-p", "no:cacheprovider", "--import-mode=prepend"
    assert f"{count} passed" in run("-m", "pytest", *options, EXAMPLES / name, cwd=tmp_path)


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_each_script_leaves_a_sound_capture_in_the_folder_it_is_given(script, tmp_path):
    run(script, tmp_path / "out", cwd=tmp_path)
    profile = ms.load(tmp_path / "out", strict=True)
    assert len(profile.operators) > 0 == len(profile.problems)
