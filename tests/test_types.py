"""Type checkers accept a user's sound program, and find each mistake that is planted in it."""

import json
import re
import subprocess
import sys

import pytest

from support import DATA, ROOT

PROGRAM = DATA / "typed_program.txt"


def mypy_errors(path):
    # In the project's folder for its settings, and for the cache that linting has filled.
    command = [sys.executable, "-m", "mypy", path]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "checked 1 source file" in report, report
    return {int(line) for line in re.findall(r"user\.py:(\d+): error", report)}, report


def pyright_errors(path):
    settings = {"extraPaths": [str(ROOT / "src")], "typeCheckingMode": "standard"}
    path.with_name("pyrightconfig.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    report = subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout
    found = json.loads(report)["generalDiagnostics"]
    return {d["range"]["start"]["line"] + 1 for d in found if d["severity"] == "error"}, report


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_each_planted_mistake_is_found_and_nothing_else(checker, tmp_path, monkeypatch):
    pytest.importorskip(checker)
    monkeypatch.setenv("MYPYPATH", "src")
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # or it asks for newer releases
    text = PROGRAM.read_text()
    (tmp_path / "user.py").write_text(text)
    found, report = {"mypy": mypy_errors, "pyright": pyright_errors}[checker](tmp_path / "user.py")
    planted = {n for n, line in enumerate(text.splitlines(), 1) if line.endswith("# wrong")}
    assert found == planted, report
